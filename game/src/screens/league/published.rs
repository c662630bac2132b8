//! The tracks that players have published to the league.

use bevy::prelude::*;
use slipframe_netcode::league::LeagueError;
use slipframe_netcode::league::protocol::{Published, TrackList};

use super::boards::Boards;
use super::membership::Membership;
use crate::background::Job;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove, reset};
use crate::notices::Notices;
use crate::screens::pages::{MENU_WIDTH, drawing, paragraph, remark, show_dialog, show_menu};
use crate::theme::BAD;
use crate::ui::{Ui, panel};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::PublishedTracks), reset::<Listing>)
        .add_systems(Update, drawing(Screen::PublishedTracks, published_screen))
        .add_systems(OnClose(Screen::PublishedTracks), remove::<Listing>);
}

#[derive(Resource, Default)]
pub(super) struct Listing {
    after: Option<String>,
    pub page: Option<Job<Result<TrackList, LeagueError>>>,
    chosen: Option<Job<Result<Boards, LeagueError>>>,
    /// A track of the player's own, which they may open or withdraw.
    own: Option<Published>,
    withdrawing: Option<Job<Result<(), LeagueError>>>,
}

fn fetch(membership: &Membership, hash: u64) -> Job<Result<Boards, LeagueError>> {
    let league = membership.league.clone();
    Job::wait_for(move || league.fetch_track(hash).map(|it| Boards::of(it.0, Some(it.1))))
}

/// Gives whether the page stays open.
fn own_track_page(
    ui: &mut Ui,
    listing: &mut Listing,
    track: &Published,
    membership: &Membership,
) -> bool {
    ui.page("own track");
    let (opens, withdraws) =
        (ui.button(tr!("published-open-its-board")), ui.button(tr!("published-withdraw-it")));
    if opens {
        listing.chosen = Some(fetch(membership, track.hash));
    } else if withdraws {
        let (league, hash) = (membership.league.clone(), track.hash);
        listing.withdrawing = Some(Job::wait_for(move || league.withdraw(hash)));
    }
    let leaves = ui.back(tr!("back"));
    let warning = paragraph(tr!("published-withdrawal-warning"));
    let page =
        panel(words::shortened(&track.name, 22)).width(MENU_WIDTH).child(warning).child(ui.rows());
    show_dialog(ui, page);
    !(opens || withdraws || leaves)
}

fn published_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut listing: ResMut<Listing>,
    mut notices: ResMut<Notices>,
    membership: Res<Membership>,
) {
    if let Some(track) = listing.own.take() {
        listing.own = own_track_page(&mut ui, &mut listing, &track, &membership).then_some(track);
        return;
    }
    let Listing { after, page, chosen, own, withdrawing } = &mut *listing;
    if Job::take_done(withdrawing).and_then(|done| notices.or_report(done)).is_some() {
        notices.tell(message!("published-the-track-is-withdrawn"));
        (*after, *page) = (None, None);
    }
    let asking = page.get_or_insert_with(|| {
        let (league, after) = (membership.league.clone(), after.clone());
        Job::wait_for(move || league.fetch_tracks(after))
    });
    let answer = asking.ready().cloned();
    ui.page(if answer.is_some() { "published tracks" } else { "asking the league" });
    let news = match answer {
        None => remark(tr!("asking-the-league")),
        Some(Err(error)) => remark(error.message()).color(BAD),
        Some(Ok(TrackList { tracks, next })) => {
            for track in tracks {
                let facts =
                    format!("{} · {}", words::name(&track.author), words::length(track.length_mm));
                if !ui.button_with(words::shortened(&track.name, 22), &facts) {
                    continue;
                } else if membership.profile().is_some_and(|profile| profile.name == track.author) {
                    *own = Some(track);
                } else {
                    *chosen = Some(fetch(&membership, track.hash));
                }
            }
            let label = if next.is_some() {
                tr!("published-older-tracks")
            } else {
                tr!("published-back-to-the-newest")
            };
            if (next.is_some() || after.is_some()) && ui.button(label) {
                (*after, *page) = (next, None);
            }
            remark(tr!("published-advice"))
        }
    };
    if let Some(boards) = Job::take_done(chosen).and_then(|fetched| notices.or_report(fetched)) {
        navigator.open_with(Screen::Boards, boards);
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let page = panel(tr!("players-tracks")).width(MENU_WIDTH + 120.0).child(ui.rows()).child(news);
    show_menu(&mut ui, page);
}
