//! Asks for a room's code or an invitation, to race in that room or to watch.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_rollback::{Invitation, InvitationError, Meeting, RoomCode};

use super::clipboard::paste;
use super::pages::{MENU_WIDTH, drawing, paragraph, remark, show_dialog, show_menu};
use super::room_opener::RoomOpener;
use crate::language::Message;
use crate::navigation::{OnOpen, Screen};
use crate::notices::Notices;
use crate::storage::{MAX_SERVER_CHARACTERS, Settings};
use crate::ui::{Ui, panel};
use crate::words;

/// With room for the chat message that an invitation came in.
const MAX_CHARACTERS: usize = 4000;

pub fn plugin(app: &mut App) {
    app.init_resource::<Entry>();
    for screen in [Screen::CodeToJoin, Screen::CodeToWatch] {
        app.add_systems(OnOpen(screen), forget_invitation)
            .add_systems(Update, drawing(screen, code_screen));
    }
}

#[derive(Resource, Default)]
struct Entry {
    /// A code is kept from one visit to the next.
    text: String,
    was_pasted: bool,
    /// Following it would show an address that the player has asked to hide.
    unconfirmed: Option<Invitation>,
}

/// The next is pasted into an empty field.
fn forget_invitation(mut entry: ResMut<Entry>) {
    if entry.text.parse::<RoomCode>().is_err() {
        *entry = Entry::default();
    }
}

/// An invitation brings its own server, for this once.
fn destination(typed: &str, settings: &Settings) -> Result<Invitation, Message> {
    match typed.parse() {
        Err(InvitationError::Missing) => {
            Ok(Invitation { server: settings.server_address()?, room: typed.parse()? })
        }
        found => Ok(found?),
    }
}

fn go(Invitation { server, room }: Invitation, is_watching: bool, opener: &mut RoomOpener) {
    if is_watching { opener.watch(server, room) } else { opener.meet(server, Meeting::Join(room)) }
}

fn code_screen(
    mut ui: ResMut<Ui>,
    mut notices: ResMut<Notices>,
    mut clipboard: ResMut<Clipboard>,
    mut entry: ResMut<Entry>,
    screen: Res<State<Screen>>,
    mut opener: RoomOpener,
) {
    let (entry, is_watching) = (&mut *entry, *screen == Screen::CodeToWatch);
    if entry.unconfirmed.is_some() {
        return confirmation_page(&mut ui, entry, is_watching, &mut opener);
    }
    ui.page("code");
    let mut entered = ui.field(tr!("code-room-code"), &mut entry.text, MAX_CHARACTERS);
    let invitation = entry.text.parse::<Invitation>().ok();
    match invitation.as_ref().map(|it| &it.server) {
        Some(server) if server.is_in_a_game() => {
            ui.fact(tr!("server"), tr!("code-the-hosts-own-game"))
        }
        Some(server) => ui.fact(tr!("server"), words::shortened(&server.to_string(), 30)),
        None => {
            entered |= ui.field(tr!("server"), &mut opener.settings.server, MAX_SERVER_CHARACTERS)
        }
    }
    if std::mem::take(&mut entry.was_pasted) {
        ui.focus_next_row();
        // Any link with a # in it reads as a server and a code, so the player looks at those first.
        entered |= invitation.is_some_and(|it| it.server.is_in_a_game());
    }
    if (ui.button(if is_watching { tr!("watch") } else { tr!("code-join") }) || entered)
        && let Some(to) = notices.or_report(destination(&entry.text, &opener.settings))
    {
        if to.server.is_in_a_game() && opener.settings.hide_address {
            entry.unconfirmed = Some(to);
        } else {
            go(to, is_watching, &mut opener);
        }
    }
    if ui.button(tr!("code-paste"))
        && let Some(pasted) = paste(&mut clipboard, &mut notices)
    {
        match pasted.parse::<Invitation>() {
            Ok(found) => (entry.text, entry.was_pasted) = (found.to_string(), true),
            Err(InvitationError::Missing) => {
                (entry.text, entry.was_pasted) = (words::cut(pasted.trim(), MAX_CHARACTERS), true)
            }
            Err(fault) => notices.warn(fault),
        }
    }
    // The path in a server's address has a letter case of its own.
    if !entry.text.contains(['/', '#']) {
        entry.text.make_ascii_uppercase();
    }
    if ui.back(tr!("back")) {
        opener.navigator.back();
    }
    let advice = remark(tr!("code-advice"));
    let title = if is_watching { tr!("code-watch-a-race") } else { tr!("join-by-code") };
    let page = panel(title).width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
}

fn confirmation_page(ui: &mut Ui, entry: &mut Entry, is_watching: bool, opener: &mut RoomOpener) {
    ui.page("show the address");
    entry.unconfirmed.take_if(|_| ui.back(tr!("code-keep-it-hidden")));
    if let Some(to) = entry.unconfirmed.take_if(|_| ui.button(tr!("code-show-it-this-once"))) {
        go(to, is_watching, opener);
    }
    let warning = paragraph(tr!("code-address-warning"));
    let page =
        panel(tr!("code-show-your-address")).width(MENU_WIDTH).child(warning).child(ui.rows());
    show_dialog(ui, page);
}
