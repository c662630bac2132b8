//! A spectator's screen.

use bevy::prelude::*;
use slipframe_rollback::{ConnectError, Phase};

use super::pages::{
    MENU_WIDTH, Recovery, drawing, paragraph, problem_page, show_menu, wrong_code_page,
};
use super::results;
use crate::navigation::{Navigator, Screen};
use crate::process::Process;
use crate::session::watch::Watch;
use crate::stage::Stage;
use crate::theme::{BAD, GLASS};
use crate::ui::{Hotkey, MenuInput, Spot, Target, Ui, heading, key_hints, panel, row};
use crate::words;

/// A shorter wait for frames is covered by dead reckoning, and not worth a word.
const STARVED_NOTICE_S: f32 = 0.7;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Watch, watch_screen));
}

fn watch_screen(
    mut navigator: Navigator,
    mut exit: MessageWriter<AppExit>,
    mut ui: ResMut<Ui>,
    mut watch: ResMut<Watch>,
    process: Res<Process>,
    stage: Res<Stage>,
) {
    let closed = watch.phase == Phase::Closed;
    if process.exits_after_race && (closed || watch.summary.is_some()) {
        exit.write(AppExit::Success);
        return;
    }
    let problem = watch.error.as_ref().map_or(message!("watch-host-left"), ConnectError::message);
    let leave = match &watch.summary {
        Some(summary) if summary.is_due() => {
            ui.page("results");
            results::replay_button(&mut ui, &mut navigator, summary, 0);
            let leave = ui.back(tr!("watch-stop-watching"));
            let status = if closed { problem } else { message!("watch-next-race") };
            let standings = results::scoreboard(summary, watch.score);
            results::show(&mut ui, summary, standings, Some(status));
            leave
        }
        None if watch.error == Some(ConnectError::NoSuchRoom)
            && navigator.is_open(Screen::CodeToWatch) =>
        {
            wrong_code_page(&mut ui, &problem)
        }
        None if closed => {
            let recovery = problem_page(&mut ui, tr!("watch-cannot-watch"), &problem);
            if let Some(Recovery::Retry) = recovery {
                *watch = watch.try_again(&process);
            }
            matches!(recovery, Some(Recovery::Back))
        }
        _ if watch.has_race() => live_bar(&mut ui, &mut watch, &stage),
        _ => {
            ui.page("waiting to watch");
            let leave = ui.back(tr!("cancel"));
            let news = if watch.phase == Phase::Connecting {
                tr!("connecting")
            } else {
                tr!("watch-not-started")
            };
            let code = Some(&watch.plan.room).filter(|_| !watch.plan.server.is_in_a_game());
            let page =
                panel(words::room(code)).width(MENU_WIDTH).child(paragraph(news)).child(ui.rows());
            show_menu(&mut ui, page);
            leave
        }
    };
    if leave {
        navigator.back();
    }
}

fn live_bar(ui: &mut Ui, watch: &mut Watch, stage: &Stage) -> bool {
    let (camera, leave) = (Target::Named("camera"), Target::Named("leave"));
    if ui.take_shortcut(Hotkey::Typing('c'), GamepadButton::North) || ui.clicked(camera) {
        watch.view = watch.view.next();
        debug!("camera: {:?}", watch.view);
    }
    let waiting = watch.starved_s > STARVED_NOTICE_S && watch.summary.is_none();
    let bar = ui
        .row_if_room()
        .style(|node| (node.column_gap, node.row_gap) = (px(20), px(4)))
        .pad(16.0, 10.0)
        .round(10.0)
        .fill(GLASS)
        .child(row().gap(7.0).child(row().size(10.0, 10.0).round(5.0).fill(BAD)).child(heading(
            if waiting { tr!("watch-waiting-for-the-players") } else { tr!("watch-live") },
            16.0,
        )))
        .child(
            key_hints([(ui.cap("C", "Y"), tr!("hint-camera-on", camera = stage.camera_name()))])
                .target(camera),
        )
        .child(
            key_hints([(ui.cap(tr!("key-escape"), "B"), tr!("hint-stop-watching"))]).target(leave),
        );
    ui.place(Spot::Bottom, [bar]);
    ui.take(MenuInput::Back) || ui.clicked(leave)
}
