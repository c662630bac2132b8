//! The three cups, and the trophies that the player has won in them.

use bevy::prelude::*;
use slipframe_rules::BotLevel;

use super::pages::{WIDE_PAGE, columns, drawing, inset, remark, show_dialog};
use super::series::grade;
use super::setup::Setup;
use crate::hud::Pictures;
use crate::navigation::{Navigator, Screen};
use crate::series::{Cup, Format};
use crate::session::offline::Mode;
use crate::storage::{Progress, Rival};
use crate::theme::GOOD;
use crate::ui::{Element, Ui, column, panel, row, text};

const RIVALS: [Mode; 4] = [
    Mode::Bot(BotLevel::Easy),
    Mode::Bot(BotLevel::Medium),
    Mode::Bot(BotLevel::Hard),
    Mode::SplitScreen,
];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Cups, cups_screen));
}

fn cups_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut pictures: Pictures,
    mut chosen: Local<usize>,
    progress: Res<Progress>,
) {
    ui.page_keeping_focus("cups");
    let rival = |index: usize| RIVALS[index].rival().expect("each is a rival");
    ui.choice(tr!("cups-against"), &mut *chosen, &[0, 1, 2, 3], |index| rival(index).name());
    let top = ui.rows().width(410.0);
    let cups = Cup::ALL.map(|cup| {
        let state = match progress.rounds(cup, rival(*chosen)).len() {
            0 => String::new(),
            raced => tr!("cups-race-of", race = raced + 1, races = Cup::RACES),
        };
        if ui.button_with(cup.name(), &state) {
            let mut setup = Setup::new(RIVALS[*chosen]);
            setup.plan.format = Format::Cup(cup);
            navigator.open_with(Screen::RaceSetup, setup);
        }
        let shelf = ui.as_part_of_last_row(shelf(cup, &progress.beaten(cup), &mut pictures));
        column().grow_from(340.0).gap(6.0).child(ui.rows()).child(shelf)
    });
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let advice = remark(tr!("cups-advice"));
    let foot =
        row().flowing().gap(18.0).child(ui.rows().width(410.0)).child(advice.grow_from(300.0));
    show_dialog(
        &mut ui,
        panel(tr!("cups")).width(WIDE_PAGE).child(top).child(columns(cups)).child(foot),
    );
}

fn shelf(cup: Cup, beaten: &[Rival], pictures: &mut Pictures) -> Element {
    let maps = cup.tracks().map(|track| {
        column()
            .centered()
            .child(pictures.map(&track, 80.0))
            .child(text(track.name(), 14.0).muted())
    });
    let won = match beaten.iter().copied().map(Rival::name).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => text(tr!("cups-not-won-yet"), 16.0).muted(),
        names => text(tr!("cups-won", rivals = names), 16.0).color(GOOD),
    };
    let trophy = pictures.trophy(beaten.iter().copied().map(grade).max(), 160.0);
    inset()
        .gap(10.0)
        .child(row().centered().child(trophy))
        .child(won.wrap().centered().min_height(40.0))
        .child(row().spread().children(maps))
}
