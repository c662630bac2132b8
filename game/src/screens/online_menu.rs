//! The ways into an online room.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::Context;
use bevy::clipboard::Clipboard;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_netcode::{Meeting, Recording, RoomCode, ServerAddress};
use slipframe_signaling::{DEFAULT_PORT, Server};

use super::race_picker::Picker;
use super::{MENU_WIDTH, Menu, Notices, remark, show_menu};
use crate::session::Process;
use crate::session::online::{Online, Plan};
use crate::session::watch::{Ticket, Watch};
use crate::storage::{Folders, Settings};
use crate::ui::{Ui, panel};

pub(super) const MAX_SERVER_CHARACTERS: usize = 200;
const MAX_CODE_CHARACTERS: usize = 40;

#[derive(SystemParam)]
pub(super) struct Dialler<'w, 's> {
    commands: Commands<'w, 's>,
    settings: ResMut<'w, Settings>,
    picker: ResMut<'w, Picker>,
    folders: Res<'w, Folders>,
    process: Res<'w, Process>,
}

impl Dialler<'_, '_> {
    fn server(&self) -> anyhow::Result<ServerAddress> {
        self.settings.server.parse().map_err(anyhow::Error::msg)
    }

    fn enter(&mut self, server: ServerAddress, meeting: Meeting, hosted: Option<Arc<Server>>) {
        self.picker.forget_tracks();
        let settings = self.settings.for_peer(&self.folders);
        let plan = Plan {
            server,
            meeting,
            rules: self.picker.rules.clone(),
            settings,
            hosted,
            starts_ready: false,
            bot: None,
        };
        self.commands.insert_resource(Online::start(plan, &self.process));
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
        let ticket = Ticket {
            server: self.server()?,
            room,
            recording: Recording::Folder(self.folders.replays()),
        };
        self.commands.insert_resource(Watch::start(ticket, &self.process));
        Ok(())
    }
}

pub(super) fn online_screen(
    mut ui: ResMut<Ui>,
    mut menu: ResMut<Menu>,
    mut notices: ResMut<Notices>,
    mut dialler: Dialler,
) {
    ui.hub("online");
    if ui.button_with("Host a race", "get a code to share") {
        notices.or_report(dialler.meet(Meeting::Room(RoomCode::random())));
    }
    if ui.button("Join by code") {
        *menu = Menu::Join;
    }
    let max_rtt_ms = dialler.settings.max_ping_ms;
    if ui.button_with("Quick match", &format!("anyone within {max_rtt_ms} ms")) {
        notices.or_report(dialler.meet(Meeting::Quick { max_rtt_ms }));
    }
    if ui.button_with("Host on this network", "needs no server") {
        notices.or_report(dialler.host_here());
    }
    if ui.button("Watch") {
        *menu = Menu::Watch;
    }
    ui.field("Your name", &mut dialler.settings.name, crate::storage::MAX_NAME_CHARACTERS);
    ui.field("Server", &mut dialler.settings.server, MAX_SERVER_CHARACTERS);
    if ui.back("Back") {
        *menu = Menu::Title;
    }
    let advice = remark(
        "Both players use the same server. It only introduces you: the race goes straight between your two machines.",
    );
    let page = panel("Race online").width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
}

/// Asks for a room's code, to race in it or to watch.
pub(super) fn code_screen(
    mut ui: ResMut<Ui>,
    mut menu: ResMut<Menu>,
    mut notices: ResMut<Notices>,
    mut clipboard: ResMut<Clipboard>,
    mut code: Local<String>,
    mut dialler: Dialler,
) {
    ui.page("code");
    let watching = *menu == Menu::Watch;
    let entered = ui.field("Room code", &mut code, MAX_CODE_CHARACTERS)
        | ui.field("Server", &mut dialler.settings.server, MAX_SERVER_CHARACTERS);
    if ui.button(if watching { "Watch" } else { "Join" }) || entered {
        let room = code.parse::<RoomCode>().map_err(anyhow::Error::new);
        notices.or_report(room.and_then(|room| {
            if watching { dialler.watch(room) } else { dialler.meet(Meeting::Join(room)) }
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
        *menu = Menu::Online;
    }
    let advice = remark("The host's screen shows the code and the server.");
    let page = panel(if watching { "Watch a race" } else { "Join by code" })
        .width(MENU_WIDTH)
        .child(ui.rows())
        .child(advice);
    show_menu(&mut ui, page);
}
