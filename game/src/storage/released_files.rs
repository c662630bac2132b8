//! The files that release e075f62 stored open whole.

use std::path::Path;

use bevy::prelude::*;
use slipframe_netcode::InputDelay;
use slipframe_rules::{BotLevel, RaceFrameRules, RaceOptions, Track, Tuning};

use super::physics::Physics;
use super::{Action, Folders, Records, SettingsFile, library, records_file};
use crate::fixtures::{bot_result, rules_for};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/released/e075f62");
const DOUGHNUT: &str = "34af6a67b5ce4933";

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn assert_settings_are_whole(folders: &Folders) {
    use GamepadButton as Pad;
    use KeyCode::*;
    let (file, settings) = SettingsFile::open(folders);
    assert_eq!(file.problem, None);
    assert_eq!((settings.name.as_str(), settings.server.as_str()), ("Éclair 7", "localhost"));
    assert_eq!((settings.input_delay, settings.max_ping_ms), (InputDelay::Auto, 200));
    assert_eq!((settings.volume, settings.fullscreen), (70, false));
    assert_eq!(
        [&settings.left_keys, &settings.right_keys]
            .map(|keys| Action::ALL.map(|action| keys.get(action).unwrap())),
        [
            [KeyW, KeyS, KeyA, KeyD, Space, KeyQ, KeyE, KeyR],
            [ArrowUp, ArrowDown, ArrowLeft, ArrowRight, Period, ShiftRight, Comma, Backspace]
        ]
    );
    assert_eq!(
        Action::ALL.map(|action| settings.gamepad.get(action).unwrap()),
        [
            Pad::RightTrigger2,
            Pad::LeftTrigger2,
            Pad::DPadLeft,
            Pad::DPadRight,
            Pad::West,
            Pad::South,
            Pad::RightTrigger,
            Pad::North
        ]
    );
}

/// Returns the track that has the records.
fn assert_tracks_are_whole(folders: &Folders) -> Track {
    let (tracks, problems) = library::tracks(folders);
    assert_eq!(problems, [""; 0]);
    let own = &tracks[Track::built_in_names().count()..];
    let facts: Vec<_> =
        own.iter().map(|track| (track.name(), format!("{:016x}", track.hash()))).collect();
    assert_eq!(
        facts,
        [("Needle", "375e6fc301316ca4".to_owned()), ("Doughnut", DOUGHNUT.to_owned())]
    );
    own[1].clone()
}

fn assert_all_is_whole(folders: &Folders) {
    assert_settings_are_whole(folders);
    let options = RaceOptions { laps: 2, ..default() };
    let rules =
        RaceFrameRules::new(assert_tracks_are_whole(folders), Tuning::standard(), options).unwrap();
    let mut records = Records::new(folders);
    records.read().unwrap();
    assert_eq!(records.best_lap(&rules).map(|it| it.ms), Some(8989));
    assert_eq!(records.best_time_trial(&rules).map(|it| it.ms), Some(18509));
    let stored = &records_file::read(&folders.data.join("records.toml")).unwrap()[DOUGHNUT][0];
    assert_eq!((stored.name.as_str(), stored.physics()), ("Doughnut", Physics::FIRST_RELEASE));

    let ghost = records.ghost(&rules).unwrap().unwrap();
    assert_eq!(
        ghost.bytes(),
        std::fs::read(format!("{RELEASED}/data/ghosts/{DOUGHNUT}-2.slip")).unwrap()
    );
    assert_eq!(Physics::of(ghost.game()), Physics::FIRST_RELEASE);
    assert_eq!(ghost.verify().unwrap().state.car(0).finish_ms(), Some(18509));
}

#[test]
fn they_open_whole_before_and_after_a_new_record() {
    let home = tempfile::tempdir().unwrap();
    let folders = Folders { config: home.path().join("config"), data: home.path().join("data") };
    copy_folder(&Path::new(RELEASED).join("config"), &folders.config);
    copy_folder(&Path::new(RELEASED).join("data"), &folders.data);
    let records_file = || std::fs::read_to_string(folders.data.join("records.toml")).unwrap();
    assert_all_is_whole(&folders);
    assert!(records_file().starts_with("version = 1"), "reading alone changed it");

    let result = bot_result(&rules_for("oval", 1, false), BotLevel::Hard);
    let mut records = Records::new(&folders);
    assert!(records.enter_lap(&result, 0, result.state.car(0).best_lap_ms().unwrap()).unwrap());
    assert!(records.enter_time_trial(&result).unwrap());
    assert!(records_file().starts_with("version = 2"));
    assert_all_is_whole(&folders);
}
