//! Joining a league, and the ways into a ranked race.

use bevy::prelude::*;
use slipframe_netcode::Venue;
use slipframe_netcode::league::protocol::Profile;
use slipframe_netcode::league::{Doubt, LeagueError};
use slipframe_rollback::MAX_NAME_LETTERS;
use slipframe_rollback::RoomCode;

use super::boards::Boards;
use super::membership::Membership;
use super::week::WeekRow;
use crate::navigation::Screen;
use crate::notices::Notices;
use crate::screens::garage;
use crate::screens::pages::{
    MENU_WIDTH, Recovery, drawing, inset, paragraph, problem_page, remark, show_dialog, show_menu,
};
use crate::screens::room_opener::RoomOpener;
use crate::theme::ACCENT;
use crate::ui::{Element, Ui, column, heading, panel, row, text};
use crate::words;

const MAX_CODE_CHARACTERS: usize = 16;

pub fn plugin(app: &mut App) {
    app.insert_resource(FriendsCode(RoomCode::random().to_string()))
        .add_systems(Update, drawing(Screen::League, league_screen));
}

/// Ready to be read out, or typed over with the friend's.
#[derive(Resource)]
struct FriendsCode(String);

fn league_screen(
    mut ui: ResMut<Ui>,
    mut membership: ResMut<Membership>,
    mut code: ResMut<FriendsCode>,
    mut notices: ResMut<Notices>,
    mut opener: RoomOpener,
    (mut week, mut boards): (ResMut<WeekRow>, ResMut<Boards>),
) {
    let page = match membership.known.clone() {
        None => {
            ui.page("asking the league");
            panel(tr!("ranked")).child(remark(tr!(
                "league-asking",
                server = membership.league.server().to_string()
            )))
        }
        Some(Err(LeagueError::Unexpected(league))) => {
            ui.page("unexpected league");
            if ui.back(tr!("back")) {
                opener.navigator.back();
            }
            let (title, label) = match league.doubt {
                Doubt::Replaces(_) => {
                    (tr!("league-key-has-changed"), tr!("league-accept-the-new-key"))
                }
                Doubt::KnownAt(_) | Doubt::JoinedAt(_) => {
                    (tr!("league-is-it-this-one"), tr!("league-yes-accept-this-address"))
                }
            };
            if ui.button(label) {
                membership.accept(league.id);
                if let Doubt::JoinedAt(_) = league.doubt {
                    notices.tell(message!("league-repeat-change"));
                }
            }
            let page = panel(title).width(MENU_WIDTH + 100.0).child(paragraph(league.message()));
            let page = page.child(ui.rows());
            return show_dialog(&mut ui, page);
        }
        Some(Err(error)) => {
            let (title, explanation) = match error {
                LeagueError::NotALeague { .. } => (tr!("league-none-here"), error.message()),
                _ if !opener.settings.has_server() => {
                    (tr!("no-server-is-set"), message!("league-type-address", error))
                }
                _ => (tr!("league-no-ranked-play"), error.message()),
            };
            match problem_page(&mut ui, title, explanation) {
                Some(Recovery::Retry) => {
                    membership.known = None;
                    membership.look();
                }
                Some(Recovery::Back) => opener.navigator.back(),
                None => {}
            }
            return;
        }
        Some(Ok(None)) => {
            ui.page("join the league");
            let join = ui.button(tr!("league-join-this-league"));
            let entered = ui.field(tr!("name"), &mut membership.name, MAX_NAME_LETTERS);
            if (join || entered) && !membership.is_asking() {
                membership.change(|league, name| league.sign_up(name).map(Some));
            }
            panel(tr!("ranked")).child(paragraph(tr!("league-joining-advice")))
        }
        Some(Ok(Some(profile))) => {
            ui.page_keeping_focus("league");
            if ui.button_with(tr!("league-find-a-race"), tr!("league-near-your-rating")) {
                opener.race_at(Venue::Ranked { league: membership.league.clone(), code: None });
            }
            let with_friend = ui.button_with(tr!("league-race-a-friend"), tr!("league-same-code"));
            if (ui.field(tr!("league-code"), &mut code.0, MAX_CODE_CHARACTERS) || with_friend)
                && let Some(code) = notices.or_report(code.0.parse())
            {
                let (league, code) = (membership.league.clone(), Some(code));
                opener.race_at(Venue::Ranked { league, code });
            }
            code.0.make_ascii_uppercase();
            let mut car = opener.settings.car;
            if garage::car_rows(&mut ui, &mut car, None, None) {
                opener.settings.car = car;
            }
            panel(tr!("ranked")).child(plate(&profile))
        }
    };
    if membership.known.is_some() {
        week.show(&mut ui, &membership, &mut opener.navigator, &mut notices);
        if ui.button_with(tr!("lap-boards"), tr!("league-with-ghosts-to-race")) {
            boards.week = None;
            opener.navigator.open(Screen::Boards);
        }
        if ui.button_with(tr!("players-tracks"), tr!("league-to-drive-and-keep")) {
            opener.navigator.open(Screen::PublishedTracks);
        }
        if ui.button_with(tr!("account"), tr!("league-your-name-and-key")) {
            opener.navigator.open(Screen::Account);
        }
    }
    if ui.back(tr!("back")) {
        opener.navigator.back();
    }
    let id = membership.league.id().map(|id| remark(tr!("league-id", id = id.to_string())));
    let page = page.width(MENU_WIDTH).child(ui.rows()).children(id);
    show_menu(&mut ui, page);
}

fn plate(profile: &Profile) -> Element {
    let tally = match profile.is_banned {
        true => tr!("league-banned-from-this-league"),
        false => tr!("league-tally", wins = profile.wins, losses = profile.losses),
    };
    let who = column()
        .fill_rest()
        .child(heading(words::name(&profile.name), 24.0))
        .child(text(tally, 15.0).muted());
    let rating = column()
        .centered()
        .child(heading(profile.rating.to_string(), 36.0).color(ACCENT))
        .child(text(words::rating_label(profile.rating), 13.0).muted());
    inset().child(row().child(who).child(rating))
}
