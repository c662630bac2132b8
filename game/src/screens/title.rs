//! The first screen.

use bevy::prelude::*;
use slipframe_rules::BotLevel;

use super::editor::Wanted;
use super::language;
use super::pages::{drawing, paragraph};
use super::setup::Setup;
use super::track_requests::Open;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::session::lesson::Lesson;
use crate::session::offline::{Mode, Offline};
use crate::storage::{Progress, Records, Settings, SettingsFile};
use crate::theme::{ACCENT, BAD, PAINTS, PANEL};
use crate::ui::{Element, Hotkey, Target, Ui, column, heading, key_hints, row, text};
use crate::words;

/// Larger text leaves no room beside the menu.
const MOST_SCALE_WITH_CARDS_BESIDE: f32 = 1.0;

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
    if ui.button_with(tr!("race-online"), tr!("title-with-friend-or-stranger")) {
        navigator.open(Screen::OnlineMenu);
    }
    for (label, remark, mode) in [
        (tr!("race-a-bot"), String::new(), Mode::Bot(BotLevel::Medium)),
        (tr!("time-trial"), tr!("title-ghosts-and-medals"), Mode::TimeTrial),
        (tr!("split-screen"), tr!("two-players-here"), Mode::SplitScreen),
    ] {
        if ui.button_with(label, remark) {
            navigator.open_with(Screen::RaceSetup, Setup::new(mode));
        }
    }
    if ui.button_with(tr!("cups"), tr!("title-four-races-for-trophy")) {
        navigator.open(Screen::Cups);
    }
    let (is_new, offer) =
        (!progress.has_taken_lesson() && records.is_empty(), Target::Named("lesson"));
    let takes_offer = is_new
        && (ui.take_shortcut(Hotkey::Typing('l'), GamepadButton::North) || ui.clicked(offer));
    if ui.button_with(tr!("title-lesson"), tr!("title-two-minutes")) || takes_offer {
        let lesson =
            Offline::new(Mode::Lesson, Lesson::rules(settings.car), settings.player_name());
        navigator.open_with(Screen::OfflineRace, lesson);
        notices.or_report(progress.note_lesson());
    }
    if ui.button_with(tr!("track-editor"), tr!("title-draw-your-own")) {
        navigator.open_with(Screen::Editor, Wanted::default());
    }
    opener.write_batch(Open::by_shortcut(&mut ui));
    for (label, screen) in [(tr!("records"), Screen::Records), (tr!("replays"), Screen::Replays)] {
        if ui.button(label) {
            navigator.open(screen);
        }
    }

    language::button(&mut ui, &mut navigator);
    if ui.button(tr!("settings")) {
        navigator.open(Screen::Settings);
    }
    if ui.button(tr!("title-quit")) {
        exit.write(AppExit::Success);
    }

    let streak = |(width, color)| row().size(width, 7.0).round(3.5).fill(color);
    let streaks = row()
        .picture()
        .gap(8.0)
        .children([(236.0, PAINTS[0].1), (110.0, PAINTS[1].1), (30.0, ACCENT)].map(streak));
    let logo = column()
        .gap(4.0)
        .child(
            row()
                .picture()
                .child(heading("SLIP", 68.0))
                .child(heading("FRAME", 68.0).color(ACCENT)),
        )
        .child(streaks)
        .child(text(tr!("title-motto"), 17.0).muted().pad(0.0, 8.0));
    let hints = key_hints([
        (ui.cap(tr!("key-arrows"), tr!("pad-stick")), tr!("hint-move")),
        (ui.cap(tr!("key-enter"), "A"), tr!("hint-choose")),
        match ui.prefers_gamepad {
            true => ("B".to_owned(), tr!("hint-back")),
            false => (words::with_control('o'), tr!("hint-open-file")),
        },
    ]);

    let problem = file.problem.as_ref().map(|problem| {
        column().pad(18.0, 12.0).round(10.0).fill(PANEL).edge(2.0, BAD).child(paragraph(problem))
    });
    let offer = is_new.then(|| {
        let card = column()
            .gap(8.0)
            .pad(22.0, 16.0)
            .round(12.0)
            .fill(PANEL)
            .edge(2.0, ACCENT)
            .target(offer);
        card.child(heading(tr!("title-new-here"), 26.0))
            .child(text(tr!("title-lesson-offer"), 17.0))
            .child(key_hints([(ui.cap("L", "Y"), tr!("hint-take-lesson"))]))
    });
    let (mut menu, mut cards) = (column().gap(12.0).child(logo), column().grow().pad(24.0, 24.0));
    if ui.text_scale > MOST_SCALE_WITH_CARDS_BESIDE {
        menu = menu.children(problem).children(offer);
    } else {
        let at_right = |card: Option<Element>| row().at_end().children(card);
        cards = cards
            .spread()
            .child(at_right(problem.map(|it| it.width(460.0))))
            .child(at_right(offer));
    }
    let menu = menu.child(ui.rows()).child(hints).midway_down();
    let side = column().scrolling().width(504.0).pad(48.0, 0.0).fill(PANEL).child(menu);
    ui.show(row().cover().align(AlignItems::Stretch).child(side).child(cards));
}
