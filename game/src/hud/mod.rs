//! What is written over the race.

mod announcer;
mod apart;
mod card;
mod gauges;
mod map;
mod overlay;

use bevy::prelude::*;

use card::{MARGIN, card};
pub use map::Maps;
pub use overlay::{Overlay, connection_quality};

use crate::navigation::Screen;
use crate::scene::{CameraView, CameraViews, Poses};
use crate::stage::{Audience, Stage, View};
use crate::step::Step;
use crate::storage::Settings;
use crate::theme::{GLASS, INK, SEATS};
use crate::ui::{Element, Ui, column, heading, image, row};

const TAG_OFFSET_M: f32 = 3.8;
/// The height that the replay viewer's controls take from the bottom of the window.
pub const VIEWER_BAR_HEIGHT: f32 = 92.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<Maps>()
        .init_resource::<Overlay>()
        .add_systems(Update, draw_hud.in_set(Step::Hud))
        // After the race menu, so that the overlay's controls come last in its focus order.
        .add_systems(
            Update,
            overlay::draw_overlay
                .run_if(in_state(Screen::Room))
                .after(Step::Screens)
                .before(Step::Notices),
        )
        .add_systems(OnExit(Screen::Room), overlay::hide_overlay);
}

fn draw_hud(
    mut ui: ResMut<Ui>,
    mut maps: ResMut<Maps>,
    mut images: ResMut<Assets<Image>>,
    (stage, poses, views): (Res<Stage>, Res<Poses>, Res<CameraViews>),
    settings: Res<Settings>,
    screen: Res<State<Screen>>,
) {
    if stage.audience == Audience::Nobody {
        return ui.show(row());
    }
    let map = maps.of(stage.rules.track(), &mut images);
    let floor = -MARGIN - if *screen == Screen::Viewer { VIEWER_BAR_HEIGHT } else { 0.0 };
    let picture = |view: &CameraView| {
        column()
            .grow()
            .child(markers(&stage, &poses, view, &map.pointer))
            .child(gauges::standing(&stage, &poses, view.seat).corner(MARGIN, MARGIN))
            .child(gauges::times(&stage, view.seat).corner(-MARGIN, MARGIN))
            .child(gauges::dashboard(&stage, view.seat).corner(-MARGIN, floor))
            .child(card().pad(8.0, 8.0).child(map.with_cars(&stage, &poses)).corner(MARGIN, floor))
            .children(apart::notice(&stage, &poses))
            .child(announcer::announce(&stage, view.seat, &settings, ui.prefers_gamepad))
    };
    let mut pictures: Vec<_> = views.0.iter().map(picture).collect();
    if stage.view == View::Split {
        pictures.insert(1, row().width(4.0).fill(INK));
    }
    ui.show(row().cover().align(AlignItems::Stretch).children(pictures));
}

/// A name over the other car, or an arrow towards it when it is out of the picture.
fn markers(stage: &Stage, poses: &Poses, view: &CameraView, pointer: &Handle<Image>) -> Element {
    let (spectating, on_grid) =
        (stage.audience == Audience::Spectator, stage.state().clock_ms() == 0);
    let labelled = |seat: &usize| !stage.solo && (*seat != view.seat || spectating || on_grid);
    let marker = |seat: usize| {
        let position = poses.cars[seat].pose.position;
        if view.sight().contains(position) {
            let name = if seat == view.seat && !spectating {
                heading("YOU", 20.0)
            } else {
                heading(&stage.names[seat], 13.0)
            };
            // The tags of two cars that are side by side go to opposite sides.
            let other = poses.cars[1 - seat].pose.position;
            let below = position.distance(other) < 9.0 && position.y - other.y < 0.5 - seat as f32;
            let at = view
                .project(position + vec2(0.0, if below { -TAG_OFFSET_M } else { TAG_OFFSET_M }));
            let tag = row()
                .pad(7.0, 1.0)
                .round(6.0)
                .fill(GLASS)
                .child(name.color(SEATS[seat].lighter(0.1)));
            return column().cover().child(tag.pinned(at));
        }
        let outward = view.project(position) - 0.5;
        let at = 0.5 + outward / (outward.abs() / vec2(0.45, 0.42)).max_element();
        let towards = (position - view.sight().center()) * vec2(1.0, -1.0);
        let arrow = image(pointer).color(SEATS[seat]).size(72.0, 72.0).turned(towards.to_angle());
        let distance =
            heading(format!("{:.0}", position.distance(poses.cars[view.seat].pose.position)), 15.0)
                .color(INK);
        column().cover().child(arrow.pinned(at)).child(distance.pinned(at))
    };
    column().cover().children(stage.seats().filter(labelled).map(marker))
}
