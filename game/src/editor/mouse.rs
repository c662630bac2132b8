//! What the mouse does on the map, with each tool.

use bevy::prelude::*;
use slipframe_tracks::Point;
use slipframe_tracks::design::{self, Curve, Draft, ItemKind, Location, edits};
use slipframe_tracks::import::LineOfFile;

use super::document::Document;
use super::view::MapView;
use crate::language::Message;

/// How near the mouse must be to a point, or to the road.
const REACH_PX: f64 = 11.0;
/// A hand that clicks moves a little.
const STILL_PX: f32 = 3.0;
const MAX_STROKE_POINTS: usize = 20_000;
/// A click with a surface covers this much.
const DAB_M: f64 = 12.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Draw,
    Points,
    Start,
    Dirt,
    Ice,
    Pad,
    Obstacle,
    /// Makes the track follow another line of the file that it came from.
    Line,
}

impl Tool {
    pub const ALL: [Self; 8] = [
        Self::Draw,
        Self::Points,
        Self::Start,
        Self::Dirt,
        Self::Ice,
        Self::Pad,
        Self::Obstacle,
        Self::Line,
    ];

    pub fn name(self) -> String {
        match self {
            Self::Draw => tr!("tool-draw"),
            Self::Points => tr!("tool-points"),
            Self::Start => tr!("tool-start"),
            Self::Dirt => tr!("tool-dirt"),
            Self::Ice => tr!("tool-ice"),
            Self::Pad => tr!("tool-pad"),
            Self::Obstacle => tr!("tool-obstacle"),
            Self::Line => tr!("tool-line"),
        }
    }
}

/// What a button that is held is doing. A change is made afresh from `before` at each move.
pub enum Gesture {
    Stroke(Vec<Point>),
    Pan(Point),
    Drag { before: Draft, knot: usize, from: Vec2 },
    Paint { before: Draft, kind: ItemKind, from: Location, length_m: f64 },
}

pub struct Mouse {
    pub tool: Tool,
    /// The point that the panel's width is of.
    pub selected: Option<usize>,
    pub obstacle_radius_mm: i64,
    pub gesture: Option<Gesture>,
    pub pixel: Vec2,
    /// The number of a line that has just been clicked.
    pub picked_line: Option<usize>,
    /// The gesture has made its step in the history.
    has_changed: bool,
}

impl Mouse {
    pub fn new(document: &Document) -> Self {
        Self {
            tool: match document.draft().knots.is_empty() {
                true if document.lines.is_empty() => Tool::Draw,
                true => Tool::Line,
                false => Tool::Points,
            },
            picked_line: None,
            selected: None,
            obstacle_radius_mm: 1500,
            gesture: None,
            pixel: Vec2::NEG_ONE,
            has_changed: false,
        }
    }

    pub fn knot_under(&self, draft: &Draft, view: &MapView) -> Option<usize> {
        let distances = edits::places(draft).map(|at| view.in_window(at).distance(self.pixel));
        let nearest = distances.enumerate().min_by(|one, other| one.1.total_cmp(&other.1));
        nearest.filter(|(_, distance)| f64::from(*distance) < REACH_PX).map(|(index, _)| index)
    }

    pub fn road_under(&self, curve: &Curve, view: &MapView) -> Option<Location> {
        let reach = (REACH_PX / 2.0 * view.metres_a_pixel()).max(2.0);
        curve.locate(view.on_map(self.pixel)).filter(|it| it.offset.abs() < it.half_width + reach)
    }

    /// Where two are in reach, one that the track does not follow yet.
    pub fn line_under<'a>(&self, document: &'a Document, view: &MapView) -> Option<&'a LineOfFile> {
        let measured =
            document.lines.iter().map(|line| (line, line.distance(view.on_map(self.pixel))));
        let near = measured.filter(|(_, metres)| *metres < REACH_PX * view.metres_a_pixel());
        let order = |(line, metres): &(&LineOfFile, f64)| (line.is_used, (metres * 1000.0) as u64);
        near.min_by_key(order).map(|(line, _)| line)
    }

    pub fn begin_pan(&mut self, view: &MapView) {
        self.gesture.get_or_insert(Gesture::Pan(view.on_map(self.pixel)));
    }

    /// Away from the road, any tool but the pen pans.
    pub fn press(&mut self, document: &mut Document, view: &MapView) {
        let before = document.draft().clone();
        let (knot, road) =
            (self.knot_under(&before, view), self.road_under(&Curve::of(&before), view));
        (self.has_changed, self.selected, self.gesture) = (false, None, None);
        match (self.tool, knot, road) {
            (Tool::Draw, ..) => self.gesture = Some(Gesture::Stroke(vec![view.on_map(self.pixel)])),
            (Tool::Points, Some(knot), _) => self.grab(before, knot),
            (Tool::Points, None, Some(at)) => {
                let added = edits::add_knot(&before, at);
                self.apply(document, added.clone());
                self.grab(added, at.knot + 1);
            }
            (Tool::Start, _, Some(at)) => document.change(edits::start_at(&before, at)),
            (Tool::Dirt | Tool::Ice, _, Some(from)) => {
                let kind = if self.tool == Tool::Dirt { ItemKind::Dirt } else { ItemKind::Ice };
                self.gesture = Some(Gesture::Paint { before, kind, from, length_m: 0.0 });
            }
            (Tool::Pad | Tool::Obstacle, _, Some(at)) => {
                let radius_mm =
                    Some(self.obstacle_radius_mm).filter(|_| self.tool == Tool::Obstacle);
                document.change(edits::place_item(&before, at, radius_mm));
            }
            (Tool::Line, ..) => match self.line_under(document, view) {
                Some(line) => self.picked_line = Some(line.number),
                None => self.begin_pan(view),
            },
            (_, _, None) => self.begin_pan(view),
        }
    }

    fn grab(&mut self, before: Draft, knot: usize) {
        (self.selected, self.gesture) =
            (Some(knot), Some(Gesture::Drag { before, knot, from: self.pixel }));
    }

    fn apply(&mut self, document: &mut Document, draft: Draft) {
        if self.has_changed {
            document.amend(draft);
        } else if draft != *document.draft() {
            document.change(draft);
            self.has_changed = true;
        }
    }

    /// For every move, so that a slow frame cuts no corner off a stroke.
    pub fn move_to(&mut self, pixel: Vec2, view: &mut MapView) {
        self.pixel = pixel;
        match &mut self.gesture {
            Some(Gesture::Stroke(stroke)) if stroke.len() < MAX_STROKE_POINTS => {
                stroke.push(view.on_map(pixel))
            }
            Some(Gesture::Pan(held)) => view.hold(*held, pixel),
            _ => {}
        }
    }

    /// Once a frame, after its moves.
    pub fn follow(&mut self, document: &mut Document, view: &MapView) {
        let changed = match &mut self.gesture {
            Some(Gesture::Drag { from, .. })
                if !self.has_changed && from.distance(self.pixel) < STILL_PX =>
            {
                return;
            }
            Some(Gesture::Drag { before, knot, from }) => {
                let was = edits::places(before).nth(*knot).expect("it is one of the draft's");
                edits::move_knot(
                    before,
                    *knot,
                    was + (view.on_map(self.pixel) - view.on_map(*from)),
                )
            }
            Some(Gesture::Paint { before, kind, from, length_m }) => {
                let curve = Curve::of(before);
                let Some(to) = curve.locate(view.on_map(self.pixel)) else { return };
                // By the shorter way from where the brush was, so that it can go all round.
                let half_lap = curve.length() / 2.0;
                *length_m += (to.along - from.along - *length_m + half_lap)
                    .rem_euclid(2.0 * half_lap)
                    - half_lap;
                edits::paint(before, *kind, *from, length_m.abs().max(DAB_M).copysign(*length_m))
            }
            _ => return,
        };
        self.apply(document, changed);
    }

    /// An error is advice for the player.
    pub fn release(&mut self, document: &mut Document, view: &MapView) -> Result<(), Message> {
        self.follow(document, view);
        if let Some(Gesture::Stroke(stroke)) = self.gesture.take() {
            let knots = design::sketched(&stroke, view.metres_a_pixel());
            let knots = knots.ok_or_else(|| message!("editor-draw-whole-loop"))?;
            document.change(Draft { knots, items: Vec::new(), ..document.draft().clone() });
            self.tool = Tool::Points;
        }
        Ok(())
    }

    /// Removes the point or the thing under the mouse.
    pub fn erase(&mut self, document: &mut Document, view: &MapView) -> Result<(), Message> {
        let mut draft = document.draft().clone();
        let item =
            edits::item_at(&draft, view.on_map(self.pixel), REACH_PX * view.metres_a_pixel());
        match (self.knot_under(&draft, view), item) {
            (Some(knot), _) if self.tool == Tool::Points => {
                return self.remove_knot(document, knot);
            }
            (_, Some(item)) => drop(draft.items.remove(item)),
            _ => {}
        }
        document.change(draft);
        Ok(())
    }

    pub fn remove_knot(&mut self, document: &mut Document, knot: usize) -> Result<(), Message> {
        if document.draft().knots.len() <= edits::MIN_KNOTS {
            return Err(message!("editor-needs-four-points"));
        }
        document.change(edits::remove_knot(document.draft(), knot));
        self.let_go();
        Ok(())
    }

    /// For a change from elsewhere, after which an index may be another point's.
    pub fn let_go(&mut self) {
        (self.selected, self.gesture) = (None, None);
    }
}
