//! The outlines that an SVG file draws, with north up as a browser shows them.

use std::collections::{HashMap, HashSet};

use kurbo::{Affine, BezPath, Ellipse, PathEl, Point, Rect, Shape};
use slipframe_rules::{MAX_POINTS, TrackError};
use svgtypes::{
    Length, PathParser, PathSegment, PointsParser, SimplePathSegment, SimplifyingPathParser,
};

use super::xml::{self, Element, MAX_DEPTH};
use crate::line::Station;

/// How far a curve's steps may stray from it.
const TOLERANCE_M: f64 = 0.03;
/// A curve of any size takes steps in proportion, so sizes are checked first.
const MAX_COORDINATE: f64 = 1e8;
/// Lettering and scenery may have more points than the circuit.
const MAX_DRAWN_POINTS: usize = 5 * MAX_POINTS;
/// `use` draws an element again, so a small file could ask for any amount of work.
const MAX_DRAWN_BYTES: usize = 32 << 20;
const BYTES_AN_ELEMENT: usize = 32;

struct Drawing<'a> {
    elements: &'a [Element<'a>],
    by_id: HashMap<String, usize>,
    hidden_classes: HashSet<&'a str>,
    lines: Vec<Vec<Station>>,
    points: usize,
    bytes: usize,
}

pub(super) fn lines(text: &str, metres_a_unit: f64) -> Result<Vec<Vec<Station>>, TrackError> {
    let elements = xml::elements(text)?;
    let ids = elements.iter().enumerate().filter_map(|(at, it)| Some((it.attribute("id")?, at)));
    let mut drawing = Drawing {
        elements: &elements,
        by_id: ids.collect(),
        hidden_classes: hidden_classes(text),
        lines: Vec::new(),
        points: 0,
        bytes: 0,
    };
    drawing.draw(0, Affine::FLIP_Y.pre_scale(metres_a_unit), 0)?;
    Ok(drawing.lines)
}

/// Drawing programs hide a layer by a rule such as `.st3{display:none}`. No other rule is read.
fn hidden_classes(text: &str) -> HashSet<&str> {
    let sheets = text.split("<style").skip(1).filter_map(|rest| rest.split("</style").next());
    let rules = sheets.flat_map(|sheet| sheet.split('}')).filter_map(|rule| rule.split_once('{'));
    let hiding = rules.filter(|(_, body)| body.replace(' ', "").contains("display:none"));
    let selectors = hiding.flat_map(|(selectors, _)| selectors.split([',', '>', '[']));
    selectors.filter_map(|selector| selector.trim().strip_prefix('.')).collect()
}

/// Of an `svg` within another.
fn viewport(element: &Element) -> Affine {
    let corner = Affine::translate(point(element, ["x", "y"]).to_vec2());
    let view = element.attribute("viewBox").and_then(|text| text.parse::<svgtypes::ViewBox>().ok());
    match (view, number(element, "width"), number(element, "height")) {
        (Some(view), Some(width), Some(height)) => corner
            .pre_scale((width / view.w).min(height / view.h))
            .pre_translate((-view.x, -view.y).into()),
        _ => corner,
    }
}

fn is_hidden(element: &Element, classes: &HashSet<&str>) -> bool {
    let own = element.attribute("class").unwrap_or_default();
    if own.split_whitespace().any(|class| classes.contains(class)) {
        return true;
    }
    let style = element.attribute("style").unwrap_or_default().replace(' ', "");
    [("display", "none"), ("visibility", "hidden")].iter().any(|(name, value)| {
        element.attribute(name).is_some_and(|own| own.trim() == *value)
            || style.contains(&format!("{name}:{value}"))
    })
}

fn number(element: &Element, name: &str) -> Option<f64> {
    let length: Length = element.attribute(name)?.trim().parse().ok()?;
    let is_usable =
        length.unit != svgtypes::LengthUnit::Percent && length.number.abs() <= MAX_COORDINATE;
    is_usable.then_some(length.number)
}

fn point(element: &Element, [x, y]: [&str; 2]) -> Point {
    Point::new(number(element, x).unwrap_or(0.0), number(element, y).unwrap_or(0.0))
}

impl Drawing<'_> {
    fn draw(&mut self, index: usize, outer: Affine, depth: usize) -> Result<(), TrackError> {
        let element = &self.elements[index];
        self.bytes += element.bytes() + BYTES_AN_ELEMENT;
        if depth > MAX_DEPTH || self.bytes > MAX_DRAWN_BYTES {
            return Err(element.flaw("the drawing reuses its elements too often, or too deeply"));
        } else if is_hidden(element, &self.hidden_classes) {
            return Ok(());
        }
        let own = element
            .attribute("transform")
            .filter(|text| text.trim() != "none")
            .map(|text| text.parse::<svgtypes::Transform>());
        let own = own.transpose().map_err(|_| element.flaw("a transform cannot be read"))?;
        let place =
            own.map_or(outer, |it| outer * Affine::new([it.a, it.b, it.c, it.d, it.e, it.f]));
        match element.name() {
            "svg" if index > 0 => self.draw_children(index, place * viewport(element), depth),
            // A symbol is drawn only by `use`.
            "svg" | "g" | "a" | "switch" => self.draw_children(index, place, depth),
            "use" => {
                let href = element.attribute("href").unwrap_or_default();
                let Some(&used) = href.strip_prefix('#').and_then(|id| self.by_id.get(id)) else {
                    return Ok(());
                };
                let place = place.pre_translate(point(element, ["x", "y"]).to_vec2());
                match self.elements[used].name() {
                    "symbol" => self.draw_children(used, place, depth),
                    _ => self.draw(used, place, depth + 1),
                }
            }
            _ => self.trace(element, place * shape(element)?),
        }
    }

    fn draw_children(
        &mut self,
        index: usize,
        place: Affine,
        depth: usize,
    ) -> Result<(), TrackError> {
        let mut child = index + 1;
        while child < self.elements[index].end {
            self.draw(child, place, depth + 1)?;
            child = self.elements[child].end;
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
                self.lines.push(vec![station(cubic.p0)]);
            }
            let line = self.lines.last_mut().expect("the path has begun");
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

fn is_in_reach(point: Point) -> bool {
    point.x.abs() <= MAX_COORDINATE && point.y.abs() <= MAX_COORDINATE
}

fn too_large(element: &Element) -> TrackError {
    element.flaw("a shape reaches more than 100,000 km from the origin")
}

/// Empty for an element that draws no outline.
fn shape(element: &Element) -> Result<BezPath, TrackError> {
    let size = |name| number(element, name).unwrap_or(0.0);
    let through = |points: &mut dyn Iterator<Item = Point>| {
        let first = points.next().map(PathEl::MoveTo);
        first.into_iter().chain(points.map(PathEl::LineTo)).collect::<BezPath>()
    };
    let round = |radii| Ellipse::new(point(element, ["cx", "cy"]), radii, 0.0).to_path(1e-3);
    Ok(match element.name() {
        "path" => path(element)?,
        "line" => {
            through(&mut [["x1", "y1"], ["x2", "y2"]].map(|it| point(element, it)).into_iter())
        }
        name @ ("polygon" | "polyline") => {
            let text = element.attribute("points").unwrap_or_default();
            let points = || PointsParser::from(text.as_str()).map(Point::from);
            through(&mut points().chain(points().take(usize::from(name == "polygon"))))
        }
        "circle" => round((size("r"), size("r"))),
        "ellipse" => round((size("rx"), size("ry"))),
        // One with square corners is a background or a frame.
        "rect"
            if let Some(radius) =
                number(element, "rx").filter(|it| it * 4.0 > size("width").min(size("height"))) =>
        {
            let rect =
                Rect::from_origin_size(point(element, ["x", "y"]), (size("width"), size("height")));
            rect.to_rounded_rect(radius).to_path(1e-3)
        }
        _ => BezPath::new(),
    })
}

fn path(element: &Element) -> Result<BezPath, TrackError> {
    let text = element.attribute("d").unwrap_or_default();
    let is_huge_arc = |step| match step {
        Ok(PathSegment::EllipticalArc { rx, ry, x, y, .. }) => {
            !(is_in_reach((rx, ry).into()) && is_in_reach((x, y).into()))
        }
        _ => false,
    };
    // The simplifying parser recurses for each step that draws nothing.
    let mut closes = 0;
    let is_idling = |step| {
        closes = if matches!(step, Ok(PathSegment::ClosePath { .. })) { closes + 1 } else { 0 };
        closes > MAX_DEPTH
    };
    if PathParser::from(text.as_str()).any(is_huge_arc) {
        return Err(too_large(element));
    } else if PathParser::from(text.as_str()).any(is_idling) {
        return Err(element.flaw("a path is closed again and again"));
    }
    let mut path = BezPath::new();
    for step in SimplifyingPathParser::from(text.as_str()) {
        let step = match step.map_err(|_| element.flaw("a path's data cannot be read"))? {
            SimplePathSegment::MoveTo { x, y } => PathEl::MoveTo((x, y).into()),
            SimplePathSegment::LineTo { x, y } => PathEl::LineTo((x, y).into()),
            SimplePathSegment::Quadratic { x1, y1, x, y } => {
                PathEl::QuadTo((x1, y1).into(), (x, y).into())
            }
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into())
            }
            SimplePathSegment::ClosePath => PathEl::ClosePath,
        };
        if !step.end_point().is_none_or(is_in_reach) {
            return Err(too_large(element));
        } else if path.elements().len() > MAX_DRAWN_POINTS {
            return Err(TrackError::too_many_points());
        }
        path.push(step);
    }
    Ok(path)
}
