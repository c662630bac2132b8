//! The outlines that an SVG file draws, with north up as a browser shows them.

mod shapes;
mod style;

use std::collections::HashMap;

use kurbo::{Affine, BezPath, PathEl};
use slipframe_message::message;
use slipframe_rules::{MAX_POINTS, TrackError};

use self::shapes::{MAX_DRAWN_POINTS, is_in_reach, point, too_large};
use self::style::{Paint, Sheets};
use super::contents::{Contents, FileLine, Kind};
use super::xml::{self, Element, MAX_DEPTH};
use crate::line::{self, Station};

/// How far a curve's steps may stray from it.
const TOLERANCE_M: f64 = 0.03;
/// `use` draws an element again, so a small file could ask for any amount of work.
const MAX_DRAWN_BYTES: usize = 32 << 20;
const BYTES_AN_ELEMENT: usize = 32;
/// A filled shape's stroke is a road, and no mere edge, if it is this share of its length thick.
const ROAD_STROKE_SHARE: f64 = 1.0 / 800.0;

struct Drawing<'a> {
    elements: &'a [Element<'a>],
    by_id: HashMap<String, usize>,
    sheets: Sheets<'a>,
    lines: Vec<FileLine>,
    points: usize,
    bytes: usize,
    /// The largest path that cannot be read to its end, and the size of the largest that can.
    damaged: Option<&'a Element<'a>>,
    largest_bytes: usize,
}

/// What an element gets from those around it.
#[derive(Clone, Copy)]
struct Context {
    place: Affine,
    paint: Paint,
    depth: usize,
}

pub(super) fn read(text: &str, metres_a_unit: f64) -> Result<Contents, TrackError> {
    let elements = xml::elements(text)?;
    let ids = elements.iter().enumerate().filter_map(|(at, it)| Some((it.attribute("id")?, at)));
    let mut drawing = Drawing {
        elements: &elements,
        by_id: ids.collect(),
        sheets: Sheets::of(text),
        lines: Vec::new(),
        points: 0,
        bytes: 0,
        damaged: None,
        largest_bytes: 0,
    };
    let place = Affine::FLIP_Y.pre_scale(metres_a_unit);
    drawing.draw(0, Context { place, paint: Paint::INITIAL, depth: 0 })?;
    let damage = drawing
        .damaged
        .map(|element| element.flaw(message!("svg-bad-path", "a path's data cannot be read")));
    // The largest is most likely the circuit, and nothing else should be taken for it.
    match damage {
        Some(damage) if drawing.damaged.map(Element::bytes) >= Some(drawing.largest_bytes) => {
            Err(damage)
        }
        _ => Ok(Contents { lines: drawing.lines, damage }),
    }
}

impl Drawing<'_> {
    fn draw(&mut self, index: usize, outer: Context) -> Result<(), TrackError> {
        let element = &self.elements[index];
        self.bytes += element.bytes() + BYTES_AN_ELEMENT;
        if outer.depth > MAX_DEPTH || self.bytes > MAX_DRAWN_BYTES {
            return Err(element.flaw(message!(
                "svg-too-large",
                "the drawing is too large, or reuses its elements too often or too deeply"
            )));
        }
        let Some(paint) = self.sheets.paint(element, outer.paint) else { return Ok(()) };
        let own = element
            .attribute("transform")
            .filter(|text| text.trim() != "none")
            .map(|text| text.parse::<svgtypes::Transform>());
        let own = own.transpose().map_err(|_| {
            element.flaw(message!("svg-bad-transform", "a transform cannot be read"))
        })?;
        let place = own.map_or(outer.place, |it| {
            outer.place * Affine::new([it.a, it.b, it.c, it.d, it.e, it.f])
        });
        let within = |place| Context { place, paint, depth: outer.depth + 1 };
        match element.name() {
            "svg" if index > 0 => {
                self.draw_children(index, within(place * shapes::viewport(element)))
            }
            // A symbol is drawn only by `use`.
            "svg" | "g" | "a" | "switch" => self.draw_children(index, within(place)),
            "use" => {
                let href = element.attribute("href").unwrap_or_default();
                let Some(&used) = href.strip_prefix('#').and_then(|id| self.by_id.get(id)) else {
                    return Ok(());
                };
                let inner = within(place.pre_translate(point(element, ["x", "y"]).to_vec2()));
                match self.elements[used].name() {
                    "symbol" => self.draw_children(used, inner),
                    _ => self.draw(used, inner),
                }
            }
            _ => self.draw_shape(index, within(place)),
        }
    }

    fn draw_children(&mut self, index: usize, context: Context) -> Result<(), TrackError> {
        let mut child = index + 1;
        while child < self.elements[index].end {
            self.draw(child, context)?;
            child = self.elements[child].end;
        }
        Ok(())
    }

    fn draw_shape(
        &mut self,
        index: usize,
        Context { place, paint, .. }: Context,
    ) -> Result<(), TrackError> {
        let (element, first, mut is_damaged) = (&self.elements[index], self.lines.len(), false);
        self.trace(element, place * shapes::shape(element, &mut is_damaged)?)?;
        let lines = &mut self.lines[first..];
        if is_damaged && self.damaged.is_none_or(|earlier| earlier.bytes() < element.bytes()) {
            self.damaged = Some(element);
        } else if !is_damaged && !lines.is_empty() {
            self.largest_bytes = self.largest_bytes.max(element.bytes());
        }
        let longest = lines.iter().map(|it| line::length(&it.stations)).fold(0.0, f64::max);
        let stroke_m = paint.stroke_width() * place.determinant().abs().sqrt();
        let is_bold = stroke_m >= longest * ROAD_STROKE_SHARE;
        let area = Kind::Area { shape: first, is_even_odd: paint.is_even_odd };
        for line in lines {
            (line.kind, line.is_bold) =
                (if paint.is_filled && !is_bold { area } else { Kind::Road }, is_bold);
        }
        Ok(())
    }

    /// A line for each of its subpaths.
    fn trace(&mut self, element: &Element, path: BezPath) -> Result<(), TrackError> {
        let station = |at| Station { at, widths: None, line: element.line };
        let mut last = None;
        for step in path.segments() {
            let cubic = step.to_cubic();
            if ![cubic.p0, cubic.p1, cubic.p2, cubic.p3].into_iter().all(is_in_reach) {
                return Err(too_large(element));
            }
            if last.replace(cubic.p3) != Some(cubic.p0) {
                self.lines.push(vec![station(cubic.p0)].into());
            }
            let line = &mut self.lines.last_mut().expect("the path has begun").stations;
            kurbo::flatten([PathEl::MoveTo(cubic.p0), step.as_path_el()], TOLERANCE_M, |flat| {
                if let PathEl::LineTo(to) = flat {
                    line.push(station(to));
                    self.points += 1;
                }
            });
            if line.len() > MAX_POINTS + 1 || self.points > MAX_DRAWN_POINTS {
                return Err(TrackError::too_many_points());
            }
        }
        Ok(())
    }
}
