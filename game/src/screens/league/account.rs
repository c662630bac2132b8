//! Renaming, carrying the key to another computer, and leaving a league.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_league_client::PlayerKey;

use super::membership::Membership;
use crate::navigation::{Navigator, OnOpen, Screen, reset};
use crate::notices::Notices;
use crate::screens::pages::{MENU_WIDTH, drawing, paragraph, remark, show_dialog, show_menu};
use crate::storage::{Folders, MAX_NAME_CHARACTERS, Settings};
use crate::ui::{Ui, panel};

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Account), (reset::<IsDeleting>, start_from_own_name))
        .add_systems(Update, drawing(Screen::Account, account_screen));
}

#[derive(Resource, Default)]
struct IsDeleting(bool);

fn start_from_own_name(mut membership: ResMut<Membership>) {
    if let Some(profile) = membership.profile() {
        membership.name = profile.name.clone();
    }
}

fn account_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut membership: ResMut<Membership>,
    mut is_deleting: ResMut<IsDeleting>,
    mut clipboard: ResMut<Clipboard>,
    mut notices: ResMut<Notices>,
    (settings, folders): (Res<Settings>, Res<Folders>),
) {
    if is_deleting.0 {
        ui.page("delete the player");
        is_deleting.0 = !ui.back("Keep my player");
        if ui.button("Delete my player") {
            membership.change(|league, _| league.delete().map(|()| None));
            navigator.back();
        }
        let warning = paragraph("Your name, rating, times and replays leave this league for good.");
        let page = panel("Leave the league?").width(MENU_WIDTH).child(warning).child(ui.rows());
        return show_dialog(&mut ui, page);
    }
    ui.page("account");
    let is_member = membership.profile().is_some();
    if is_member {
        let entered = ui.field("Name", &mut membership.name, MAX_NAME_CHARACTERS);
        if ui.button("Change my name") || entered {
            membership.change(|league, name| league.rename(name).map(Some));
            navigator.back();
        }
    }
    if ui.button_with("Copy my key", "for another computer")
        && let Some(key) = notices.or_report(PlayerKey::open(&folders.key()))
        && notices.or_report(clipboard.set_text(key.secret_text())).is_some()
    {
        notices
            .tell("Your key is on the clipboard. Whoever has it is you, so keep it to yourself.");
    }
    if ui.button_with("Paste a key", "from another computer")
        && let Some(pasted) =
            clipboard.fetch_text().poll_result().and_then(|it| notices.or_report(it))
        && let Some(key) = notices.or_report(pasted.parse::<PlayerKey>())
        && let Some(kept) = notices.or_report(key.install(&folders.key()))
        && let Some(renewed) = notices.or_report(Membership::of(&settings, &folders))
    {
        if let Some(kept) = kept {
            notices.tell(&format!("The key that was here is now {}", kept.display()));
        }
        *membership = renewed;
        navigator.back();
    }
    is_deleting.0 = is_member && ui.button("Leave the league");
    if ui.back("Back") {
        navigator.back();
    }
    let advice = remark(format!(
        "Your key is in {}. A league cannot give it back if you lose it.",
        folders.key().display()
    ));
    let page = panel("Account").width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
}
