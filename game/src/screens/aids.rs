//! Driving aids, and what to turn off for comfort.

use bevy::prelude::*;
use slipframe_rules::Aids;

use super::pages::{MENU_WIDTH, drawing, remark, show_menu};
use crate::navigation::{Navigator, Screen};
use crate::storage::{Settings, TEXT_SIZES};
use crate::ui::{Ui, panel};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Aids, aids_screen));
}

fn aid_toggles(ui: &mut Ui, aids: &mut Aids) {
    ui.toggle(tr!("aids-automatic-throttle"), &mut aids.throttle);
    ui.toggle(tr!("aids-brake-for-corners"), &mut aids.braking);
    ui.toggle(tr!("aids-steering-aid"), &mut aids.steering);
}

fn aids_screen(mut ui: ResMut<Ui>, mut navigator: Navigator, mut settings: ResMut<Settings>) {
    ui.page("aids");
    aid_toggles(&mut ui, &mut settings.aids);
    ui.choice(tr!("aids-text-size"), &mut settings.text_size, &TEXT_SIZES, words::percent);
    ui.toggle(tr!("aids-flashes"), &mut settings.flashes);
    ui.toggle(tr!("rumble"), &mut settings.rumble);
    ui.add(remark(tr!("aids-second-player")));
    aid_toggles(&mut ui, &mut settings.second_aids);
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let advice = remark(tr!("aids-advice"));
    let page = panel(tr!("aids-and-comfort")).width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
}
