//! The tracks that players have published to the league.

use bevy::prelude::*;
use slipframe_netcode::league::LeagueError;
use slipframe_netcode::league::protocol::{Published, TrackList};

use super::boards::Boards;
use super::membership::Membership;
use crate::background::Job;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove, reset};
use crate::notices::Notices;
use crate::screens::pages::{MENU_WIDTH, drawing, remark, show_menu};
use crate::storage::MAX_NAME_CHARACTERS;
use crate::theme::BAD;
use crate::ui::{Ui, panel};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::PublishedTracks), reset::<Listing>)
        .add_systems(Update, drawing(Screen::PublishedTracks, published_screen))
        .add_systems(OnClose(Screen::PublishedTracks), remove::<Listing>);
}

#[derive(Resource, Default)]
struct Listing {
    after: Option<String>,
    page: Option<Job<Result<TrackList, LeagueError>>>,
    chosen: Option<Job<Result<Boards, LeagueError>>>,
}

fn published_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut listing: ResMut<Listing>,
    mut notices: ResMut<Notices>,
    membership: Res<Membership>,
) {
    let Listing { after, page, chosen } = &mut *listing;
    let asking = page.get_or_insert_with(|| {
        let (league, after) = (membership.league.clone(), after.clone());
        Job::wait_for(move || league.fetch_tracks(after))
    });
    let answer = asking.ready().cloned();
    ui.page(if answer.is_some() { "published tracks" } else { "asking the league" });
    let news = match answer {
        None => remark("Asking the league…"),
        Some(Err(error)) => remark(error.to_string()).color(BAD),
        Some(Ok(TrackList { tracks, next })) => {
            for Published { hash, name, author, length_mm } in tracks {
                let facts = format!(
                    "{} · {}",
                    words::shortened(&author, MAX_NAME_CHARACTERS),
                    words::length(length_mm)
                );
                if ui.button_with(&words::shortened(&name, 22), &facts) {
                    let league = membership.league.clone();
                    let fetch =
                        move || league.fetch_track(hash).map(|it| Boards::of(it.0, Some(it.1)));
                    *chosen = Some(Job::wait_for(fetch));
                }
            }
            let label = if next.is_some() { "Older tracks" } else { "Back to the newest" };
            if (next.is_some() || after.is_some()) && ui.button(label) {
                (*after, *page) = (next, None);
            }
            remark("To add one of your own, choose Publish in the track editor.")
        }
    };
    if let Some(boards) = Job::take_done(chosen).and_then(|fetched| notices.or_report(fetched)) {
        navigator.open_with(Screen::Boards, boards);
    }
    if ui.back("Back") {
        navigator.back();
    }
    let page = panel("Players' tracks").width(MENU_WIDTH + 120.0).child(ui.rows()).child(news);
    show_menu(&mut ui, page);
}
