//! Offline races in the whole game, with no window.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::{WindowFocused, WindowOccluded};
use slipframe_netcode::racing::time_trial::is_time_trial;
use slipframe_rollback::{LocalMatch, Recording};
use slipframe_rules::QuantizedInput;

use super::offline::{Mode, Offline};
use crate::fixtures::rules_for;
use crate::measure::headless_app;
use crate::navigation::{Screen, start_on};
use crate::notices::Notices;
use crate::stage::Stage;
use crate::storage::Folders;

fn run(app: &mut App, frames: u32, each_ms: u64) -> u32 {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(each_ms)));
    (0..frames).for_each(|_| app.update());
    app.world().resource::<Stage>().state().frame()
}

fn under_way() -> (tempfile::TempDir, App) {
    let folder = tempfile::tempdir().unwrap();
    let mut app = headless_app(Folders::within(folder.path()), None);
    app.world_mut()
        .resource_mut::<Notices>()
        .warn(crate::language::Message::quoting("A track was left out."));
    let race = Offline::new(Mode::TimeTrial, rules_for("oval", 1, false), "Ada".to_owned());
    start_on(&mut app, Screen::OfflineRace, race);
    run(&mut app, 10, 20);
    (folder, app)
}

#[test]
fn a_race_pauses_when_the_window_is_left_hidden_or_suspended() {
    let (_folder, mut app) = under_way();
    const WINDOW: Entity = Entity::PLACEHOLDER;
    let absences: [fn(&mut App); 3] = [
        |app| _ = app.world_mut().write_message(WindowFocused { window: WINDOW, focused: false }),
        |app| _ = app.world_mut().write_message(WindowOccluded { window: WINDOW, occluded: true }),
        |app| _ = run(app, 1, 8000),
    ];
    let mut reached = 0;
    for go_away in absences {
        let before = run(&mut app, 5, 20);
        assert!(before > reached);
        go_away(&mut app);
        reached = run(&mut app, 5, 20);
        assert_eq!(reached, before);
        app.world_mut().resource_mut::<Offline>().paused = false;
    }
}

#[test]
fn a_restart_leaves_no_replay_and_a_race_starts_with_no_old_notice() {
    let (folder, mut app) = under_way();
    assert!(app.world_mut().resource_mut::<Notices>().after(0.0).is_empty());
    for _ in 0..3 {
        app.world_mut().resource_mut::<Offline>().restart();
        run(&mut app, 5, 20);
    }
    assert_eq!(std::fs::read_dir(folder.path().join("replays")).unwrap().count(), 1);
}

#[test]
fn a_time_trial_is_told_by_its_inputs_and_not_by_a_name() {
    let idle = QuantizedInput::default();
    let is_trial = |name: &str, then| {
        let names = ["Ada", name].map(str::to_owned);
        let mut race = LocalMatch::new(rules_for("oval", 1, false), names, &Recording::Off);
        [idle.with_respawn(true), then].into_iter().for_each(|input| race.advance([idle, input]));
        is_time_trial(&race.finish().replay)
    };
    assert!(is_trial("Bob", idle.with_respawn(true)) && !is_trial("Nobody", idle));
}
