//! Renaming, showing or carrying the key, and leaving a league.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_rollback::MAX_NAME_LETTERS;

use super::key_change::{install, pasted_key};
use super::membership::Membership;
use crate::navigation::{Navigator, OnOpen, Screen, reset};
use crate::notices::Notices;
use crate::screens::pages::{
    MENU_WIDTH, drawing, inset, paragraph, remark, show_dialog, show_menu,
};
use crate::storage::{Folders, Settings};
use crate::ui::{Ui, panel, text};
use crate::words;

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
    if let Some(name) = membership.profile().filter(|_| is_deleting.0).map(|it| it.name.clone()) {
        ui.page("delete the player");
        is_deleting.0 = !ui.back("Keep my player");
        if ui.button(&format!("Delete {}", words::name(&name))) {
            membership.change(|league, _| league.delete().map(|()| None));
            navigator.back();
        }
        let warning = paragraph(format!(
            "{name} leaves this league for good, and the name, rating and times go too. \
             Rivals keep their results and replays, without the name. The league keeps hashes of your \
             key and laps, so that leaving resets no limit and nobody can copy a lap.\n\nLeague ID: {}",
            membership.league.id().map(|id| id.to_string()).unwrap_or_default()
        ));
        let page = panel("Leave the league?").width(MENU_WIDTH).child(warning).child(ui.rows());
        return show_dialog(&mut ui, page);
    }
    ui.page("account");
    let is_member = membership.profile().is_some();
    if is_member {
        let entered = ui.field("Name", &mut membership.name, MAX_NAME_LETTERS);
        if ui.button("Change my name") || entered {
            membership.change(|league, name| league.rename(name).map(Some));
            navigator.back();
        }
    }
    let public_key = membership.key.public_text();
    if ui.button_with("Copy my public key", "safe to show anyone")
        && notices.or_report(clipboard.set_text(&public_key)).is_some()
    {
        notices.tell("Your public key is on the clipboard.");
    }
    if ui.button_with("Copy my secret key", "for another computer")
        && notices.or_report(clipboard.set_text(membership.key.secret_text())).is_some()
    {
        notices.tell(
            "Your secret key is on the clipboard. Whoever has it is you, so keep it to yourself.",
        );
    }
    if let Some(key) = pasted_key(&mut ui, &mut clipboard, &mut notices)
        && let Some(renewed) = install(key, &settings, &folders, &mut notices)
    {
        *membership = renewed;
        navigator.back();
    }
    is_deleting.0 = is_member && ui.button("Leave the league");
    if ui.back("Back") {
        navigator.back();
    }
    let (first_half, second_half) = public_key.split_at(public_key.len() / 2);
    let plate = inset()
        .gap(2.0)
        .child(text("Your public key, which a league knows you by", 14.0).muted())
        .children([first_half, second_half].map(|digits| text(digits, 18.0)));
    let advice = remark(format!(
        "Your secret key is your password. It is in {}.\n\n\
         Lost the one that you joined with? Do not join again. Send the public key above to \
         whoever runs the league, and they can give you your name and rating back.",
        folders.key().display()
    ));
    let page = panel("Account").width(MENU_WIDTH).child(ui.rows()).child(plate).child(advice);
    show_menu(&mut ui, page);
}
