//! Driving aids, and what to turn off for comfort.

use bevy::prelude::*;
use slipframe_rules::Aids;

use super::pages::{MENU_WIDTH, drawing, remark, show_menu};
use crate::navigation::{Navigator, Screen};
use crate::storage::Settings;
use crate::ui::{Ui, panel};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Aids, aids_screen));
}

fn aid_toggles(ui: &mut Ui, aids: &mut Aids) {
    ui.toggle("Automatic throttle", &mut aids.throttle);
    ui.toggle("Brake for corners", &mut aids.braking);
    ui.toggle("Steering aid", &mut aids.steering);
}

fn aids_screen(mut ui: ResMut<Ui>, mut navigator: Navigator, mut settings: ResMut<Settings>) {
    ui.page("aids");
    aid_toggles(&mut ui, &mut settings.aids);
    ui.toggle("Flashes", &mut settings.flashes);
    ui.toggle("Rumble", &mut settings.rumble);
    ui.add(remark("For the right of a split screen:"));
    aid_toggles(&mut ui, &mut settings.second_aids);
    if ui.back("Back") {
        navigator.back();
    }
    let advice =
        remark("With all three aids, left and right are enough. They work in every kind of race.");
    let page = panel("Aids and comfort").width(MENU_WIDTH).child(ui.rows()).child(advice);
    show_menu(&mut ui, page);
}
