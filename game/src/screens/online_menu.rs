//! The ways into an online room.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_rollback::{Meeting, RoomCode, ServerAddress};

use super::league::open_league;
use super::pages::{COLUMN_WIDTH, MENU_WIDTH, columns, drawing, remark, show_menu};
use super::room_opener::RoomOpener;
use crate::lan::Lookout;
use crate::navigation::{Screen, remove};
use crate::notices::Notices;
use crate::storage::{Folders, MAX_NAME_CHARACTERS, MAX_SERVER_CHARACTERS, Settings};
use crate::ui::{Element, Ui, panel};
use crate::{invitation, words};

/// With room for an invitation.
const MAX_CODE_CHARACTERS: usize = MAX_SERVER_CHARACTERS + 40;

pub fn plugin(app: &mut App) {
    app.init_resource::<TypedCode>()
        .add_systems(OnEnter(Screen::OnlineMenu), |mut commands: Commands| {
            commands.insert_resource(Nearby(Lookout::start()));
        })
        .add_systems(OnExit(Screen::OnlineMenu), remove::<Nearby>)
        .add_systems(
            Update,
            (
                drawing(Screen::OnlineMenu, online_screen),
                drawing(Screen::CodeToJoin, code_screen),
                drawing(Screen::CodeToWatch, code_screen),
            ),
        );
}

/// Kept from one visit to the next, to join or to watch.
#[derive(Resource, Default)]
struct TypedCode(String);

#[derive(Resource)]
struct Nearby(anyhow::Result<Lookout>);

fn online_screen(
    mut ui: ResMut<Ui>,
    mut notices: ResMut<Notices>,
    mut nearby: ResMut<Nearby>,
    mut opener: RoomOpener,
    folders: Res<Folders>,
) {
    ui.page_keeping_focus("online");
    let has_server = opener.settings.has_server();
    let or_server = |remark: String| if has_server { remark } else { "needs a server".to_owned() };
    if ui.button_with("Host on this network", "needs no server") {
        notices.or_report(opener.host_here());
    }
    if ui.button_with("Host a race", &or_server("get a code to share".to_owned())) {
        notices.or_report(opener.meet_on_own_server(Meeting::Room(RoomCode::random())));
    }
    if ui.button_with("Join by code", "or by invitation") {
        opener.navigator.open(Screen::CodeToJoin);
    }
    let max_rtt_ms = opener.settings.max_ping_ms;
    if ui.button_with("Quick match", &or_server(format!("anyone within {max_rtt_ms} ms"))) {
        notices.or_report(opener.meet_on_own_server(Meeting::Quick { max_rtt_ms }));
    }
    if ui.button_with("Ranked", &or_server("ratings and lap boards".to_owned())) {
        notices.or_report(open_league(&mut opener.navigator, &opener.settings, &folders));
    }
    if ui.button("Watch") {
        opener.navigator.open(Screen::CodeToWatch);
    }
    ui.field("Your name", &mut opener.settings.name, MAX_NAME_CHARACTERS);
    ui.field("Server", &mut opener.settings.server, MAX_SERVER_CHARACTERS);
    ui.toggle("Hide my address", &mut opener.settings.hide_address);
    if ui.back("Back") {
        opener.navigator.back();
    }
    let advice = remark(if opener.settings.hide_address {
        "Every race goes through the server, so only it sees your address. That can add some lag."
    } else {
        "A rival who joins by your code can see your address. Quick match and spectators cannot."
    });
    let page = panel("Race online").width(MENU_WIDTH).child(ui.rows()).child(advice);
    let list = nearby_games(&mut ui, &mut nearby, &mut opener);
    show_menu(&mut ui, columns([page, list]));
}

/// They come last in the focus order, so that one turning up moves no other row.
fn nearby_games(ui: &mut Ui, nearby: &mut Nearby, opener: &mut RoomOpener) -> Element {
    let advice = match &mut nearby.0 {
        Err(error) => format!("{error:#}"),
        Ok(lookout) => {
            let mut advice = "Games that are hosted on this network show up here.";
            for game in lookout.games() {
                advice = "Choose one to join it.";
                if ui.button_with(&format!("Join {}", game.host), &game.address.to_string()) {
                    opener.meet(game.server.clone(), Meeting::Join(game.code.clone()));
                }
            }
            advice.to_owned()
        }
    };
    panel("Nearby").width(COLUMN_WIDTH + 40.0).child(ui.rows()).child(remark(advice))
}

/// An invitation brings its own server, for this once.
fn destination(typed: &str, settings: &Settings) -> anyhow::Result<(ServerAddress, RoomCode)> {
    Ok(match invitation::find(typed) {
        Some((server, code)) => (server.parse().map_err(anyhow::Error::msg)?, code.parse()?),
        None => (settings.server_address()?, typed.parse()?),
    })
}

/// Asks for a room's code, to race in it or to watch.
fn code_screen(
    mut ui: ResMut<Ui>,
    mut notices: ResMut<Notices>,
    mut clipboard: ResMut<Clipboard>,
    mut code: ResMut<TypedCode>,
    screen: Res<State<Screen>>,
    mut opener: RoomOpener,
) {
    ui.page("code");
    let (code, watching) = (&mut code.0, *screen == Screen::CodeToWatch);
    let mut entered = ui.field("Room code", code, MAX_CODE_CHARACTERS);
    match invitation::find(code) {
        Some((server, _)) => ui.fact("Server", &words::shortened(server, 30)),
        None => entered |= ui.field("Server", &mut opener.settings.server, MAX_SERVER_CHARACTERS),
    }
    if (ui.button(if watching { "Watch" } else { "Join" }) || entered)
        && let Some((server, room)) = notices.or_report(destination(code, &opener.settings))
    {
        if watching { opener.watch(server, room) } else { opener.meet(server, Meeting::Join(room)) }
    }
    if ui.button("Paste a code or an invitation")
        && let Some(pasted) =
            clipboard.fetch_text().poll_result().and_then(|text| notices.or_report(text))
    {
        let found = invitation::find(&pasted).map(|(server, code)| invitation::write(server, code));
        *code = words::shortened(found.as_deref().unwrap_or(pasted.trim()), MAX_CODE_CHARACTERS);
    }
    // The path in a server's address has a letter case of its own.
    if !code.contains(['/', '#']) {
        code.make_ascii_uppercase();
    }
    if ui.back("Back") {
        opener.navigator.back();
    }
    let advice = remark(
        "An invitation has both the code and the server, and leaves your own server as it is.",
    );
    let title = if watching { "Watch a race" } else { "Join by code" };
    let page = panel(title).width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
}
