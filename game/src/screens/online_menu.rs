//! The ways into an online room.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Context;
use bevy::clipboard::Clipboard;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_netcode::{Meeting, Recording, RoomCode, ServerAddress};
use slipframe_signaling::{DEFAULT_PORT, Server};

use super::pages::{MENU_WIDTH, drawing, remark, show_menu};
use super::race_picker::RaceChoice;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::process::Process;
use crate::session::online::{Online, RoomPlan};
use crate::session::watch::{Watch, WatchPlan};
use crate::storage::{Folders, MAX_NAME_CHARACTERS, MAX_SERVER_CHARACTERS, Settings};
use crate::ui::{Ui, panel};

const MAX_CODE_CHARACTERS: usize = 40;

pub fn plugin(app: &mut App) {
    app.init_resource::<TypedCode>().add_systems(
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

#[derive(SystemParam)]
struct RoomOpener<'w, 's> {
    navigator: Navigator<'w, 's>,
    settings: ResMut<'w, Settings>,
    choice: Res<'w, RaceChoice>,
    folders: Res<'w, Folders>,
    process: Res<'w, Process>,
}

impl RoomOpener<'_, '_> {
    fn server(&self) -> anyhow::Result<ServerAddress> {
        self.settings.server.parse().map_err(anyhow::Error::msg)
    }

    fn enter(&mut self, server: ServerAddress, meeting: Meeting, hosted: Option<Arc<Server>>) {
        let settings = self.settings.for_peer(&self.folders);
        let plan = RoomPlan {
            server,
            meeting,
            rules: self.choice.rules.clone(),
            settings,
            hosted,
            starts_ready: false,
            bot: None,
        };
        self.navigator.open_with(Screen::Room, Online::start(plan, &self.process));
    }

    fn meet(&mut self, meeting: Meeting) -> anyhow::Result<()> {
        self.enter(self.server()?, meeting, None);
        Ok(())
    }

    fn host_here(&mut self) -> anyhow::Result<()> {
        // The usual port lets a friend type the bare address. If it is taken, any will do.
        let on = |port| Server::start((Ipv4Addr::UNSPECIFIED, port).into());
        let server = on(DEFAULT_PORT)
            .or_else(|_| on(0))
            .context("Could not start a server on this machine")?;
        let address =
            format!("127.0.0.1:{}", server.address().port()).parse().map_err(anyhow::Error::msg)?;
        self.enter(address, Meeting::Room(RoomCode::random()), Some(Arc::new(server)));
        Ok(())
    }

    fn watch(&mut self, room: RoomCode) -> anyhow::Result<()> {
        let plan = WatchPlan {
            server: self.server()?,
            room,
            recording: Recording::Folder(self.folders.replays()),
            path: self.settings.path(),
        };
        self.navigator.open_with(Screen::Watch, Watch::start(plan, &self.process));
        Ok(())
    }
}

fn online_screen(mut ui: ResMut<Ui>, mut notices: ResMut<Notices>, mut opener: RoomOpener) {
    ui.page_keeping_focus("online");
    if ui.button_with("Host a race", "get a code to share") {
        notices.or_report(opener.meet(Meeting::Room(RoomCode::random())));
    }
    if ui.button("Join by code") {
        opener.navigator.open(Screen::CodeToJoin);
    }
    let max_rtt_ms = opener.settings.max_ping_ms;
    if ui.button_with("Quick match", &format!("anyone within {max_rtt_ms} ms")) {
        notices.or_report(opener.meet(Meeting::Quick { max_rtt_ms }));
    }
    if ui.button_with("Host on this network", "needs no server") {
        notices.or_report(opener.host_here());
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
        "Races go through the server, so only it sees your address. That can add some lag."
    } else {
        "Both players use the same server. The race goes straight between you when it can."
    });
    let page = panel("Race online").width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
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
    let entered = ui.field("Room code", code, MAX_CODE_CHARACTERS)
        | ui.field("Server", &mut opener.settings.server, MAX_SERVER_CHARACTERS);
    if ui.button(if watching { "Watch" } else { "Join" }) || entered {
        let room = code.parse::<RoomCode>().map_err(anyhow::Error::new);
        notices.or_report(room.and_then(|room| {
            if watching { opener.watch(room) } else { opener.meet(Meeting::Join(room)) }
        }));
    }
    if ui.button("Paste the code")
        && let Some(pasted) =
            clipboard.fetch_text().poll_result().and_then(|text| notices.or_report(text))
    {
        *code = crate::words::shortened(pasted.trim(), MAX_CODE_CHARACTERS);
    }
    code.make_ascii_uppercase();
    if ui.back("Back") {
        opener.navigator.back();
    }
    let advice = remark("The host's screen shows the code and the server.");
    let page = panel(if watching { "Watch a race" } else { "Join by code" })
        .width(MENU_WIDTH)
        .child(ui.rows())
        .child(advice);
    show_menu(&mut ui, page);
}
