//! What is written over the race.

mod announcer;
mod apart;
mod card;
mod duel;
mod gauges;
mod map;
mod markers;
mod overlay;
mod pictures;
mod prizes;
mod raster;

use bevy::prelude::*;

pub use card::{MARGIN, card};
use map::Map;
pub use overlay::{Overlay, connection_quality};
pub use pictures::Pictures;
pub use prizes::metal;

use crate::controls::Layout;
use crate::navigation::Screen;
use crate::scene::{CameraViews, Poses};
use crate::stage::{Audience, Stage, View};
use crate::step::Step;
use crate::storage::Settings;
use crate::theme::INK;
use crate::ui::{Ui, column, row};

/// The height that the replay viewer's controls take from the bottom of the window.
pub const VIEWER_BAR_HEIGHT: f32 = 92.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<pictures::Gallery>()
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
    mut pictures: Pictures,
    mut map: Local<Option<Map>>,
    (stage, poses, views): (Res<Stage>, Res<Poses>, Res<CameraViews>),
    (settings, layout): (Res<Settings>, Res<Layout>),
    screen: Res<State<Screen>>,
) {
    if stage.audience == Audience::Nobody {
        return ui.show(row());
    }
    let (track, split) = (stage.rules.track(), stage.view == View::Split);
    let floor = -MARGIN - if *screen == Screen::Viewer { VIEWER_BAR_HEIGHT } else { 0.0 };
    let is_duel = stage.rules.is_duel();
    let picture = |seat: usize| {
        let news = announcer::news(&stage, seat);
        let left = column().gap(8.0).align(AlignItems::Start);
        let left = left
            .children((!stage.is_lesson).then(|| gauges::standing(&stage, &poses, seat)))
            .children(apart::notice(&stage, &poses))
            .children(news);
        let times = (!split && !stage.is_lesson && !is_duel).then(|| gauges::times(&stage, seat));
        // On a split screen, the gauges keep to the outer corners.
        let outer = if split && seat == 0 { MARGIN } else { -MARGIN };
        column()
            .grow()
            .child(left.corner(if split { outer } else { MARGIN }, MARGIN))
            .children(times.map(|times| times.corner(-MARGIN, MARGIN)))
            .child(gauges::dashboard(&stage, seat).corner(outer, floor))
            .children(announcer::finish(&stage, seat, &mut pictures))
            .children(announcer::control_hints(
                &stage,
                seat,
                &settings,
                &layout,
                ui.prefers_gamepad,
            ))
    };
    let seats = if split { vec![0, 1] } else { views.0.iter().map(|view| view.seat).collect() };
    let halves: Vec<_> = seats.into_iter().map(picture).collect();
    let markers =
        |view| column().grow().child(markers::markers(&stage, &poses, view, &mut pictures));
    let mut markers: Vec<_> = views.0.iter().map(markers).collect();
    if markers.len() == 2 {
        markers.insert(1, row().width(4.0).fill(INK));
    }
    map.take_if(|map| !map.is_of(track));
    let picture = pictures.map(track, if split { 128.0 } else { 176.0 });
    let map = map.get_or_insert_with(|| Map::of(track)).with_cars(picture, &stage, &poses);
    let map = card().pad(8.0, 8.0).child(map);
    let map = if split { map.pinned(vec2(0.5, 0.9)) } else { map.corner(MARGIN, floor) };
    let score = || Some(duel::scoreboard(&stage)?.pinned(vec2(0.5, 0.072)));
    let point = duel::point_banner(&stage).map(|banner| banner.pinned(vec2(0.5, 0.21)));
    let shared = [announcer::start_lights(&stage).or_else(score), point, Some(map)];
    let shared = column().cover().children(shared.into_iter().flatten());
    ui.show(
        column()
            .cover()
            .children(
                [markers, halves].map(|it| row().cover().align(AlignItems::Stretch).children(it)),
            )
            .child(shared),
    );
}
