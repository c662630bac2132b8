//! Renaming, showing or carrying the key, and leaving a league.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use slipframe_rollback::MAX_NAME_LETTERS;

use super::key_change::{install, pasted_key};
use super::membership::Membership;
use crate::navigation::{Navigator, OnOpen, Screen, reset};
use crate::notices::Notices;
use crate::screens::clipboard::copy;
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
        is_deleting.0 = !ui.back(tr!("account-keep-my-player"));
        if ui.button(tr!("account-delete", name = words::name(&name))) {
            membership.change(|league, _| league.delete().map(|()| None));
            navigator.back();
        }
        let warning = paragraph(tr!(
            "account-delete-warning",
            name = words::shortened(&name, 2 * MAX_NAME_LETTERS),
            id = membership.league.id().map(|id| id.to_string()).unwrap_or_default()
        ));
        let page = panel(tr!("account-leave-the-league-title"))
            .width(MENU_WIDTH)
            .child(warning)
            .child(ui.rows());
        return show_dialog(&mut ui, page);
    }
    ui.page("account");
    let is_member = membership.profile().is_some();
    if is_member {
        let entered = ui.field(tr!("name"), &mut membership.name, MAX_NAME_LETTERS);
        if ui.button(tr!("account-change-my-name")) || entered {
            membership.change(|league, name| league.rename(name).map(Some));
            navigator.back();
        }
    }
    let public_key = membership.key.public_text();
    if ui.button_with(tr!("account-copy-my-public-key"), tr!("account-safe-to-show-anyone"))
        && copy(&mut clipboard, public_key.clone(), &mut notices)
    {
        notices.tell(message!("account-public-key-copied"));
    }
    if ui.button_with(tr!("account-copy-my-secret-key"), tr!("account-for-another-computer"))
        && copy(&mut clipboard, membership.key.secret_text(), &mut notices)
    {
        notices.tell(message!("account-secret-key-copied"));
    }
    if let Some(key) = pasted_key(&mut ui, &mut clipboard, &mut notices)
        && let Some(renewed) = install(key, &settings, &folders, &mut notices)
    {
        *membership = renewed;
        navigator.back();
    }
    is_deleting.0 = is_member && ui.button(tr!("account-leave-the-league"));
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let (first_half, second_half) = public_key.split_at(public_key.len() / 2);
    let plate = inset()
        .gap(2.0)
        .child(text(tr!("account-public-key"), 14.0).muted())
        .children([first_half, second_half].map(|digits| text(digits, 18.0)));
    let advice = remark(tr!("account-key-advice", path = folders.key()));
    let page = panel(tr!("account")).width(MENU_WIDTH).child(ui.rows()).child(plate).child(advice);
    show_menu(&mut ui, page);
}
