//! The editor's map: the road, the points and marks over it, and what is written beside them.

use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use slipframe_tracks::Point;
use slipframe_tracks::design::{Curve, Fault, edits};

use super::state::{BAR_HEIGHT, NOTE, STATUS_BAR};
use crate::editor::{Checked, Editor, Gesture, MapView, Tool};
use crate::language::translate;
use crate::scene::{DIRT, DrawingBoard, ICE, Palette, Shapes};
use crate::theme::{ACCENT, BAD, BOOST, GLASS, INK, PANEL, TEXT};
use crate::ui::{Element, column, heading, row, text};
use crate::words;

/// Of two corners whose speeds would overlap, the slower is shown.
const LABEL_ROOM_PX: f32 = 34.0;
const MAX_LABELS: usize = 40;
const MAX_NOTE_CHARACTERS: usize = 300;
const GRID_STEPS_M: [f64; 5] = [10.0, 50.0, 250.0, 1000.0, 5000.0];
const FINEST_GRID_PX: f64 = 40.0;

fn flat(point: Point) -> Vec2 {
    vec2(point.x as f32, point.y as f32)
}

/// Paints in the window's pixels.
struct Marks<'a> {
    shapes: Shapes,
    view: &'a MapView,
    window: Vec2,
}

pub fn paint_map(
    editor: Res<Editor>,
    mut board: ResMut<DrawingBoard>,
    mut painted: Local<Option<(u64, MapView)>>,
    window: Single<&Window, With<PrimaryWindow>>,
) {
    let Editor { view, checked, .. } = &*editor;
    let on_road = |pixel| flat(view.on_map(pixel) - checked.shift);
    board.ground = Palette::of(editor.document.draft().setting.unwrap_or_default()).ground;
    (board.middle, board.pixels_a_metre) =
        (on_road(window.size() / 2.0), view.metres_a_pixel().recip() as f32);
    if painted.replace((editor.builds, *view)) != Some((editor.builds, *view)) || editor.is_added()
    {
        let sight = Rect::from_corners(on_road(view.canvas.min), on_road(view.canvas.max));
        let road =
            checked.road.as_ref().map(|sketch| sketch.paint(sight, view.metres_a_pixel() as f32));
        board.road = Some(road.unwrap_or_default());
    }
    let mut marks = Marks { shapes: Shapes::default(), view, window: window.size() };
    marks.shapes.fringe = 1.0;
    marks.grid();
    marks.lines_of_file(&editor);
    if let Err(fault) = &checked.road {
        marks.faulty_road(&checked.curve, fault);
    }
    marks.start(&checked.curve);
    marks.tool(&editor);
    board.marks = Some(marks.shapes);
}

fn grid_step_m(view: &MapView) -> f64 {
    let is_coarse = |step: &f64| step / view.metres_a_pixel() >= FINEST_GRID_PX;
    GRID_STEPS_M.into_iter().find(is_coarse).unwrap_or(20_000.0)
}

impl Marks<'_> {
    fn at(&self, point: Point) -> Vec2 {
        (self.view.in_window(point) - self.window / 2.0) * vec2(1.0, -1.0)
    }

    fn grid(&mut self) {
        let (step, color) = (grid_step_m(self.view), Color::srgba(0.55, 0.6, 0.75, 0.3));
        let [top_left, end] =
            [self.view.canvas.min, self.view.canvas.max].map(|it| self.view.on_map(it));
        let lines = |from: f64, to: f64| {
            ((from / step).ceil() as i64..=(to / step) as i64).map(|it| it as f64 * step)
        };
        let upright = lines(top_left.x, end.x).map(|x| [(x, top_left.y), (x, end.y)]);
        for ends in upright.chain(lines(end.y, top_left.y).map(|y| [(top_left.x, y), (end.x, y)])) {
            let [from, to] = ends.map(|end| self.at(end.into()));
            self.shapes.line(from, to, 1.0, color);
        }
    }

    fn trace(&mut self, points: impl Iterator<Item = (Point, f32)>, color: Color) {
        let mut points: Vec<_> = points.map(|(point, half)| (self.at(point), half)).collect();
        points.dedup_by(|next, kept| next.0.distance(kept.0) < 1.5);
        let rung = |(index, (at, half)): (usize, &(Vec2, f32))| {
            let onward =
                points[(index + 1).min(points.len() - 1)].0 - points[index.saturating_sub(1)].0;
            let across = onward.perp().normalize_or_zero() * *half;
            [at + across, at - across]
        };
        self.shapes.ribbon(points.iter().enumerate().map(rung), color);
    }

    fn ring(&mut self, middle: Vec2, radius: f32, color: Color) {
        let rung = |step: u8| {
            let outward = Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 32.0);
            [middle + outward * radius, middle + outward * (radius + 3.0)]
        };
        self.shapes.ribbon((0..=32).map(rung), color);
    }

    fn lines_of_file(&mut self, Editor { document, mouse, .. }: &Editor) {
        let is_picking = mouse.tool == Tool::Line;
        let is_on_map = is_picking && self.view.canvas.contains(mouse.pixel);
        let hovered = is_on_map.then(|| mouse.line_under(document, self.view)).flatten();
        let shows_all = is_picking || !document.is_as_read();
        for line in document.lines.iter().filter(|line| shows_all || !line.is_used) {
            let (half, color) = match hovered {
                Some(hovered) if hovered.number == line.number => (2.0, ACCENT),
                _ => (1.0, INK.with_alpha(if is_picking { 0.8 } else { 0.4 })),
            };
            self.trace(line.points.iter().map(|point| (*point, half)), color);
        }
    }

    /// The rules give no gates for it, so it is the bare curve.
    fn faulty_road(&mut self, curve: &Curve, fault: &Fault) {
        let pixels = |metres: f64| (metres / self.view.metres_a_pixel()).max(1.5) as f32;
        self.trace(curve.points().map(|(at, half)| (at, pixels(half))), INK.with_alpha(0.6));
        if let Some(at) = fault.at.map(|at| self.at(at)) {
            self.shapes.disc(at, 28.0, BAD.with_alpha(0.35));
            self.ring(at, 28.0, BAD);
        }
    }

    /// The line, and an arrow for the way that cars cross it.
    fn start(&mut self, curve: &Curve) {
        let Some(((at, way), (_, half_m))) = curve.at(0.0, 0.0).zip(curve.points().next()) else {
            return;
        };
        let (at, way) = (self.at(at), flat(way.to_point()));
        let across = way.perp() * ((half_m / self.view.metres_a_pixel()) as f32).max(9.0);
        self.shapes.line(at - across, at + across, 3.0, TEXT);
        let arrow = |size: f32| {
            [(1.0, 0.0), (-0.6, 0.75), (-0.6, -0.75)]
                .map(|it| at + way.rotate(Vec2::from(it) * size + Vec2::X * 22.0))
        };
        self.shapes.polygon(&arrow(13.0), INK);
        self.shapes.polygon(&arrow(9.0), ACCENT);
    }

    fn tool(&mut self, Editor { document, mouse, checked, .. }: &Editor) {
        if let Some(Gesture::Stroke(stroke)) = &mouse.gesture {
            return self.trace(stroke.iter().map(|point| (*point, 2.5)), TEXT);
        }
        let is_idle = mouse.gesture.is_none() && self.view.canvas.contains(mouse.pixel);
        let hovered = mouse.knot_under(document.draft(), self.view).filter(|_| is_idle);
        if mouse.tool == Tool::Points {
            for (index, at) in edits::places(document.draft()).enumerate() {
                if self.view.canvas.contains(self.view.in_window(at)) {
                    let radius = if hovered == Some(index) { 6.5 } else { 4.0 };
                    self.shapes.disc(self.at(at), radius + 1.5, INK);
                    self.shapes.disc(
                        self.at(at),
                        radius,
                        if mouse.selected == Some(index) { ACCENT } else { TEXT },
                    );
                }
            }
        }
        let color = match mouse.tool {
            Tool::Draw | Tool::Line => return,
            Tool::Points if hovered.is_some() => return,
            Tool::Points | Tool::Start => ACCENT,
            Tool::Dirt => DIRT,
            Tool::Ice => ICE,
            Tool::Pad => BOOST,
            Tool::Obstacle => BAD,
        };
        if is_idle && mouse.road_under(&checked.curve, self.view).is_some() {
            self.ring(self.at(self.view.on_map(mouse.pixel)), 6.0, color);
        }
    }
}

/// What is written on the map: each corner's speed, or what is wrong. `width` is the map's.
pub fn labels(editor: &Editor, width: f32) -> Element {
    let Editor { view, checked: Checked { road, shift, draft, .. }, mouse, .. } = editor;
    let sheet = column().grow().clip();
    let share = |pixel: Vec2| (pixel - view.canvas.min) / view.canvas.size();
    let room = width - 20.0;
    let card = |width: f32| {
        let card = column().scrolling().width(width.min(room)).gap(4.0).pad(16.0, 12.0).round(10.0);
        card.fill(GLASS).target(NOTE).style(|node| node.max_height = percent(94))
    };
    let (document, is_picking) = (&editor.document, mouse.tool == Tool::Line);
    let has_notes = !document.notes.is_empty() && document.is_as_read();
    let notes = has_notes.then(|| {
        let title = if draft.knots.is_empty() {
            tr!("editor-pick-the-tracks-line")
        } else {
            tr!("editor-how-file-was-read")
        };
        let offer =
            (!is_picking && !document.lines.is_empty()).then_some(tr!("editor-other-lines"));
        let lines = document.notes.iter().map(translate).chain(offer);
        let lines =
            lines.map(|note| text(words::shortened(&note, MAX_NOTE_CHARACTERS), 14.0).wrap());
        card(330.0).child(heading(title, 17.0)).children(lines).corner(12.0, 12.0)
    });
    match road {
        _ if matches!(mouse.gesture, Some(Gesture::Stroke(_))) => sheet,
        _ if draft.knots.is_empty() && has_notes => sheet.children(notes),
        _ if draft.knots.is_empty() => {
            let advice = text(tr!("editor-empty-advice"), 17.0);
            sheet.child(
                card(400.0)
                    .child(heading(tr!("editor-draw-a-loop"), 26.0))
                    .child(advice.wrap())
                    .corner(16.0, 16.0),
            )
        }
        Err(Fault { cause, remedy, at }) => {
            // Out of the way of what it is about.
            let is_left = at.is_some_and(|at| share(view.in_window(at)).x < 0.5);
            let cause = heading(words::capitalized(&translate(cause)), 17.0).color(BAD).wrap();
            let card = card(400.0).edge(2.0, BAD).child(cause).child(text(remedy, 16.0).wrap());
            sheet.child(card.corner(if is_left { -16.0 } else { 16.0 }, 16.0))
        }
        Ok(sketch) => {
            let mut corners: Vec<_> = sketch.corner_speeds().collect();
            corners.sort_by(|one, other| one.speed.total_cmp(&other.speed));
            let (mut taken, size) = (Vec::<Vec2>::new(), view.canvas.height() / 660.0);
            sheet
                .children(corners.into_iter().filter_map(|corner| {
                    let at = view
                        .in_window(Point::new(corner.at.x.into(), corner.at.y.into()) + *shift)
                        + corner.outward * vec2(22.0, -16.0) * size;
                    let has_room = taken.len() < MAX_LABELS
                        && taken.iter().all(|it| it.distance(at) > LABEL_ROOM_PX * size);
                    (has_room && view.canvas.contains(at)).then(|| {
                        taken.push(at);
                        let figure = heading(format!("{:.0}", corner.speed * 3.6), 13.0);
                        row().pad(5.0, 1.0).round(8.0).fill(GLASS).child(figure).pinned(share(at))
                    })
                }))
                .children(notes)
        }
    }
}

pub fn status_bar(Editor { document, checked, mouse, view, .. }: &Editor) -> Element {
    let hint = match mouse.tool {
        Tool::Draw => tr!("tool-draw-advice"),
        Tool::Points => {
            tr!("tool-points-advice")
        }
        Tool::Start => tr!("tool-start-advice"),
        Tool::Dirt | Tool::Ice => {
            tr!("tool-surface-advice")
        }
        Tool::Pad | Tool::Obstacle => tr!("tool-item-advice"),
        Tool::Line if document.lines.is_empty() => {
            tr!("tool-line-needs-map")
        }
        Tool::Line => tr!("tool-line-advice"),
    };
    let author = match document.draft().author_ms {
        Some(ms) => tr!("editor-authors-lap", time = words::time(ms)),
        None => tr!("editor-no-authors-lap"),
    };
    let facts = tr!(
        "editor-facts",
        count = document.draft().knots.len(),
        author,
        metres = grid_step_m(view) as u32
    );
    let length =
        heading(words::length((checked.curve.length() * 1000.0) as u32), 24.0).color(ACCENT);
    let lines = column().grow_from(300.0).child(text(hint, 15.0)).child(text(facts, 14.0).muted());
    let moving = text(tr!("editor-map-advice"), 13.0).muted();
    row()
        .flowing()
        .min_height(BAR_HEIGHT)
        .pad(14.0, 4.0)
        .style(|node| node.column_gap = px(16))
        .target(STATUS_BAR)
        .fill(PANEL)
        .child(length)
        .child(lines)
        .child(moving)
}
