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

pub use card::card;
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
use crate::ui::{Element, Spot, Ui, column, row};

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
        return;
    }
    let (track, split) = (stage.rules.track(), stage.view == View::Split);
    let markers =
        |view| column().grow().child(markers::markers(&stage, &poses, view, &mut pictures));
    let mut markers: Vec<_> = views.0.iter().map(markers).collect();
    if markers.len() == 2 {
        markers.insert(1, row().width(4.0).fill(INK).picture());
    }
    ui.show_in_scene(row().cover().align(AlignItems::Stretch).children(markers));

    // With large text, the viewer's controls leave room for the standing only.
    let is_brief = ui.has_large_text() && *screen == Screen::Viewer;

    let seats = if split { vec![0, 1] } else { views.0.iter().map(|view| view.seat).collect() };
    let (mut finishes, mut hints) = (Vec::new(), Vec::new());
    for seat in seats {
        // On a split screen, the gauges keep to the outer corners.
        let top = if split && seat == 1 { Spot::TopRight } else { Spot::TopLeft };
        let bottom = if split && seat == 0 { Spot::BottomLeft } else { Spot::BottomRight };
        ui.place(top, (!stage.is_lesson).then(|| gauges::standing(&stage, &poses, seat)));
        ui.place(top, apart::notice(&stage, &poses));
        ui.place(top, announcer::news(&stage, seat));
        let finish = announcer::finish(&stage, seat, &mut pictures);
        // An outage's countdown and the finish need the room of the times.
        let is_crowded = is_brief || ui.has_large_text() && (stage.is_apart() || finish.is_some());
        let has_times = !split && !stage.is_lesson && !stage.rules.is_duel() && !is_crowded;
        ui.place(Spot::TopRight, has_times.then(|| gauges::times(&stage, seat)));
        ui.place(bottom, (!is_brief).then(|| gauges::dashboard(&stage, seat)));
        finishes.push(finish);
        hints.push(announcer::control_hints(&stage, seat, &settings, &layout, ui.prefers_gamepad));
    }
    ui.place(Spot::Top, announcer::start_lights(&stage).or_else(|| duel::scoreboard(&stage)));
    ui.place(Spot::Upper, duel::point_banner(&stage));
    ui.place(Spot::Upper, side_by_side(finishes));
    match split {
        true => ui.place(Spot::Lower, side_by_side(hints)),
        false => ui.place(Spot::Bottom, hints.into_iter().flatten()),
    }

    if is_brief {
        return;
    }
    map.take_if(|map| !map.is_of(track));
    let picture = pictures.map(track, if split { 128.0 } else { 176.0 });
    let map = map.get_or_insert_with(|| Map::of(track)).with_cars(picture, &stage, &poses);
    ui.place(
        if split { Spot::Bottom } else { Spot::BottomLeft },
        [card().pad(8.0, 8.0).picture().child(map)],
    );
}

/// Each in the middle of its own player's share of the window.
fn side_by_side(cards: Vec<Option<Element>>) -> Option<Element> {
    let line = row().gap(8.0).style(|node| node.width = percent(100));
    let share = |card| row().grow().centered().children(card);
    cards.iter().any(Option::is_some).then(|| line.children(cards.into_iter().map(share)))
}
