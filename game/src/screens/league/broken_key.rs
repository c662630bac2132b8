//! The way into a league, and the screen that comes first if the player's key cannot be read.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_netcode::league::PlayerKey;

use super::key_change::{install, pasted_key};
use super::membership::Membership;
use crate::language::Message;
use crate::navigation::{Navigator, OnClose, Screen, remove};
use crate::notices::Notices;
use crate::screens::pages::{MENU_WIDTH, drawing, paragraph, remark, show_dialog};
use crate::storage::{Folders, Settings};
use crate::theme::BAD;
use crate::ui::{Ui, panel};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::BrokenKey, broken_key_screen))
        .add_systems(OnClose(Screen::BrokenKey), remove::<KeyProblem>);
}

#[derive(Resource)]
struct KeyProblem(Message);

pub fn open_league(
    navigator: &mut Navigator,
    settings: &Settings,
    folders: &Folders,
) -> Result<(), Message> {
    let server = settings.server_address()?;
    match PlayerKey::open(&folders.key()) {
        Ok(key) => {
            navigator.open_with(Screen::League, Membership::new(server, key, settings, folders))
        }
        Err(error) => {
            warn!("{error}");
            navigator.open_with(Screen::BrokenKey, KeyProblem(error.into()));
        }
    }
    Ok(())
}

fn broken_key_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut clipboard: ResMut<Clipboard>,
    mut notices: ResMut<Notices>,
    (problem, settings, folders): (Res<KeyProblem>, Res<Settings>, Res<Folders>),
) {
    ui.page("broken key");
    let pasted = pasted_key(&mut ui, &mut clipboard, &mut notices);
    let new = ui
        .button_with(tr!("account-start-with-new-key"), tr!("account-as-a-new-player"))
        .then(PlayerKey::random);
    if let Some(key) = pasted.or(new)
        && let Some(membership) = install(key, &settings, &folders, &mut notices)
    {
        navigator.move_to(Screen::League, membership);
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let advice = paragraph(tr!("account-broken-key-advice"));
    let page = panel(tr!("account-key-cannot-be-read")).width(MENU_WIDTH + 60.0);
    let page = page.child(remark(&problem.0).color(BAD)).child(advice).child(ui.rows());
    show_dialog(&mut ui, page);
}
