//! The offer to rejoin a race, when the game is started again after a crash.

use bevy::prelude::*;

use super::pages::{MENU_WIDTH, drawing, paragraph, show_dialog};
use crate::navigation::{Navigator, OnClose, Screen, remove, start_on};
use crate::notices::Notices;
use crate::process::Process;
use crate::session::rejoin::InterruptedRace;
use crate::storage::{Folders, Settings};
use crate::ui::{Ui, panel};
use crate::words;

/// Empty once it has been taken.
#[derive(Resource)]
struct Offer(Option<InterruptedRace>);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Rejoin, rejoin_screen))
        .add_systems(OnClose(Screen::Rejoin), remove::<Offer>);
}

/// Has the window start on the offer, if there is a race to rejoin.
pub fn offer_any(app: &mut App) {
    if let Some(race) = InterruptedRace::all(app.world().resource()).next() {
        start_on(app, Screen::Rejoin, Offer(Some(race)));
    }
}

fn rejoin_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut offer: ResMut<Offer>,
    mut notices: ResMut<Notices>,
    (settings, folders, process): (Res<Settings>, Res<Folders>, Res<Process>),
) {
    let Some(race) = offer.0.as_ref().filter(|race| !race.0.time_left().is_zero()) else {
        return navigator.back();
    };
    ui.page("rejoin");
    let news = tr!(
        "rejoin-news",
        name = words::name(race.rival()),
        seconds = race.0.time_left().as_secs() + 1
    );
    if ui.button(tr!("rejoin-rejoin-the-race"))
        && let Some(race) = offer.0.take()
    {
        match notices.or_report(race.rejoin(&settings, &folders, &process)) {
            Some(online) => navigator.move_to(Screen::Room, online),
            // Its port may be free in a moment.
            None => offer.0 = InterruptedRace::all(&folders).next(),
        }
    }
    if ui.back(tr!("rejoin-do-not-rejoin")) {
        offer.0.take().into_iter().for_each(|race| race.0.discard());
    }
    let page = panel(tr!("rejoin-your-race-goes-on"))
        .width(MENU_WIDTH)
        .child(paragraph(news))
        .child(ui.rows());
    show_dialog(&mut ui, page);
}
