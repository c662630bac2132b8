//! The first screen.

use bevy::prelude::*;
use slipframe_rules::BotLevel;

use super::editor::Wanted;
use super::pages::{drawing, paragraph};
use super::setup::Setup;
use super::track_requests::Open;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::session::lesson::Lesson;
use crate::session::offline::{Mode, Offline};
use crate::storage::{Progress, Records, Settings, SettingsFile};
use crate::theme::{ACCENT, BAD, PAINTS, PANEL};
use crate::ui::{Hotkey, Target, Ui, column, heading, key_hints, row, text};

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Title, title_screen));
}

fn title_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut exit: MessageWriter<AppExit>,
    mut progress: ResMut<Progress>,
    mut notices: ResMut<Notices>,
    mut opener: MessageWriter<Open>,
    (file, settings, records): (Res<SettingsFile>, Res<Settings>, Res<Records>),
) {
    ui.page_keeping_focus("title");
    if ui.button_with("Race online", "with a friend or a stranger") {
        navigator.open(Screen::OnlineMenu);
    }
    for (label, remark, mode) in [
        ("Race a bot", "", Mode::Bot(BotLevel::Medium)),
        ("Time trial", "ghosts and medals", Mode::TimeTrial),
        ("Split screen", "two players here", Mode::SplitScreen),
    ] {
        if ui.button_with(label, remark) {
            navigator.open_with(Screen::RaceSetup, Setup::new(mode));
        }
    }
    if ui.button_with("Cups", "four races for a trophy") {
        navigator.open(Screen::Cups);
    }
    let (is_new, offer) =
        (!progress.has_taken_lesson() && records.is_empty(), Target::Named("lesson"));
    let takes_offer = is_new
        && (ui.take_shortcut(Hotkey::Typing('l'), GamepadButton::North) || ui.clicked(offer));
    if ui.button_with("Lesson", "two minutes") || takes_offer {
        let lesson =
            Offline::new(Mode::Lesson, Lesson::rules(settings.car), settings.player_name());
        navigator.open_with(Screen::OfflineRace, lesson);
        notices.or_report(progress.note_lesson());
    }
    if ui.button_with("Track editor", "draw your own") {
        navigator.open_with(Screen::Editor, Wanted::default());
    }
    opener.write_batch(Open::by_shortcut(&mut ui));
    for (label, screen) in
        [("Records", Screen::Records), ("Replays", Screen::Replays), ("Settings", Screen::Settings)]
    {
        if ui.button(label) {
            navigator.open(screen);
        }
    }
    if ui.button("Quit") {
        exit.write(AppExit::Success);
    }

    let streak = |(width, color)| row().size(width, 7.0).round(3.5).fill(color);
    let streaks = row()
        .gap(8.0)
        .children([(236.0, PAINTS[0].1), (110.0, PAINTS[1].1), (30.0, ACCENT)].map(streak));
    let logo = column()
        .gap(4.0)
        .child(row().child(heading("SLIP", 68.0)).child(heading("FRAME", 68.0).color(ACCENT)))
        .child(streaks)
        .child(text("Two cars. One road. No waiting on the network.", 17.0).muted().pad(0.0, 8.0));
    let hints = key_hints([
        (ui.cap("Arrows", "Stick"), "move"),
        (ui.cap("Enter", "A"), "choose"),
        match ui.prefers_gamepad {
            true => ("B", "back"),
            false => ("Ctrl+O", "open a file"),
        },
    ]);
    let side = column()
        .width(504.0)
        .pad(56.0, 0.0)
        .gap(16.0)
        .fill(PANEL)
        .style(|node| node.justify_content = JustifyContent::Center);
    let side = side.child(logo).child(ui.rows()).child(hints);
    let problem = file.problem.as_ref().map(|problem| {
        column()
            .width(460.0)
            .pad(18.0, 12.0)
            .round(10.0)
            .fill(PANEL)
            .edge(2.0, BAD)
            .child(paragraph(problem))
            .corner(-24.0, 24.0)
    });
    let offer = is_new.then(|| {
        let card = column()
            .gap(8.0)
            .pad(22.0, 16.0)
            .round(12.0)
            .fill(PANEL)
            .edge(2.0, ACCENT)
            .target(offer);
        card.child(heading("New here?", 26.0))
            .child(text("Learn to drift, boost and slipstream in two minutes.", 17.0))
            .child(key_hints([(ui.cap("L", "Y"), "take the lesson")]))
            .corner(-24.0, -24.0)
    });
    ui.show(row().cover().align(AlignItems::Stretch).child(side).children(problem).children(offer));
}
