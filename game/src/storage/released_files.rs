//! The files that each release stored open whole.

use std::path::Path;

use bevy::prelude::*;
use slipframe_netcode::league::PlayerKey;
use slipframe_rollback::InputDelay;
use slipframe_rules::{BotLevel, CarModel, RaceFrameRules, RaceOptions, Track, Tuning};
use slipframe_tracks::design;
use tempfile::TempDir;

use super::physics::Physics;
use super::unsaved_track::UnsavedTrack;
use super::{
    Action, Folders, Progress, Record, Records, Rival, SettingsFile, TrackLibrary, last_race,
    records_file,
};
use crate::fixtures::{bot_result, rules_for};
use crate::series::Cup;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored");
const DOUGHNUT: &str = "34af6a67b5ce4933";
const ADA_RING: u64 = 0x6a6a3835eccd2722;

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

fn folders_of(release: &str) -> (TempDir, Folders) {
    let (home, stored) = (tempfile::tempdir().unwrap(), Path::new(RELEASED).join(release));
    let folders = Folders::new(&home.path().join("config"), &home.path().join("data"));
    copy_folder(&stored.join("config"), &folders.config);
    copy_folder(&stored.join("data"), &folders.data);
    (home, folders)
}

fn set_a_record(folders: &Folders, track: &str) {
    let result = bot_result(&rules_for(track, 1, false), BotLevel::Hard);
    let (rules, lap_ms) = (result.replay.game(), result.state.car(0).best_lap_ms().unwrap());
    let entered = Records::new(folders).update(|update| {
        Ok([update.enter_lap(rules, 0, lap_ms), update.enter_time_trial(&result)?])
    });
    assert_eq!(entered.unwrap(), [true; 2]);
}

fn assert_settings_are_whole(folders: &Folders, name: &str, boosts: [KeyCode; 2]) {
    use GamepadButton as Pad;
    use KeyCode::*;
    let (file, settings) = SettingsFile::open(folders);
    assert_eq!(file.problem, None);
    assert_eq!((settings.name.as_str(), settings.server.as_str()), (name, "localhost"));
    assert_eq!((settings.input_delay, settings.max_ping_ms), (InputDelay::Auto, 200));
    assert_eq!((settings.volume, settings.fullscreen), (70, false));
    assert_eq!(
        [&settings.left_keys, &settings.right_keys]
            .map(|keys| Action::ALL.map(|action| keys.get(action).unwrap())),
        [
            [KeyW, KeyS, KeyA, KeyD, Space, boosts[0], KeyE, KeyR],
            [ArrowUp, ArrowDown, ArrowLeft, ArrowRight, Period, boosts[1], Comma, Backspace]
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
    let (tracks, problems) = TrackLibrary::new(folders).tracks();
    assert_eq!(problems, []);
    let own = &tracks[Track::built_in_names().count()..];
    let facts: Vec<_> =
        own.iter().map(|track| (track.name(), format!("{:016x}", track.hash()))).collect();
    assert_eq!(
        facts,
        [("Needle", "375e6fc301316ca4".to_owned()), ("Doughnut", DOUGHNUT.to_owned())]
    );
    own[1].clone()
}

fn assert_e075f62_is_whole(folders: &Folders) {
    assert_settings_are_whole(folders, "Éclair 7", [KeyCode::KeyQ, KeyCode::ShiftRight]);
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
        std::fs::read(format!("{RELEASED}/e075f62/data/ghosts/{DOUGHNUT}-2.slip")).unwrap()
    );
    assert_eq!(Physics::of(ghost.game()), Physics::FIRST_RELEASE);
    assert_eq!(ghost.verify().unwrap().state.car(0).finish_ms(), Some(18509));
}

#[test]
fn those_of_e075f62_open_whole_before_and_after_a_new_record() {
    let (_home, folders) = folders_of("e075f62");
    let records_file = || std::fs::read_to_string(folders.data.join("records.toml")).unwrap();
    assert_e075f62_is_whole(&folders);
    assert!(records_file().starts_with("version = 1"), "reading alone changed it");

    set_a_record(&folders, "oval");
    assert!(records_file().starts_with("version = 2"));
    assert_e075f62_is_whole(&folders);
}

fn assert_fb3da44_is_whole(folders: &Folders) {
    assert_settings_are_whole(folders, "Ada", [KeyCode::KeyF, KeyCode::Slash]);
    let stored_key = std::fs::read_to_string(format!("{RELEASED}/fb3da44/config/player.key"));
    assert_eq!(PlayerKey::open(&folders.key()).unwrap().secret_text(), stored_key.unwrap().trim());

    // The TOML file and the code are of one track.
    let (tracks, problems) = TrackLibrary::new(folders).tracks();
    let [ring] = &tracks[Track::built_in_names().count()..] else { panic!("{problems:?}") };
    assert_eq!((ring.name(), ring.hash(), problems.len()), ("Ada Ring", ADA_RING, 0));
    let last = last_race::read(folders, &TrackLibrary::new(folders)).unwrap().unwrap();
    let RaceOptions { laps, weapons, .. } = last.options();
    assert_eq!((last.track().hash(), laps, weapons), (ADA_RING, 1, true));

    let mut records = Records::new(folders);
    records.read().unwrap();
    let oval = Track::built_in("oval").unwrap();
    for (track, laps, lap_ms, run_ms) in [(ring.clone(), 1, 16547, 16547), (oval, 2, 39634, 79717)]
    {
        let options = RaceOptions { laps, ..default() };
        let rules = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
        assert_eq!(
            [Records::best_lap, Records::best_first_lap, Records::best_time_trial]
                .map(|best| best(&records, &rules)),
            [lap_ms, lap_ms, run_ms].map(|ms| Some(Record { ms, car: CarModel::Coupe }))
        );
        let ghost = records.ghost(&rules).unwrap().unwrap();
        assert_eq!(ghost.verify().unwrap().state.car(0).finish_ms(), Some(run_ms));
    }

    let mut progress = Progress::new(folders);
    progress.read().unwrap();
    let [round] = progress.rounds(Cup::Sunrise, Rival::Easy) else { panic!("one was raced") };
    assert_eq!((round.track.as_str(), round.winner, round.margin_ms), ("Oval", Some(1), 18660));
    assert!(progress.has_taken_lesson() && progress.beaten(Cup::Sunrise).is_empty());
}

#[test]
fn those_of_fb3da44_open_whole_before_and_after_they_are_written_again() {
    let (_home, folders) = folders_of("fb3da44");
    assert_fb3da44_is_whole(&folders);
    set_a_record(&folders, "comet");
    Progress::new(&folders).note_lesson().unwrap();
    assert_fb3da44_is_whole(&folders);
}

#[test]
fn the_unsaved_track_of_fb3da44_is_recovered() {
    let (_home, folders) = folders_of("fb3da44");
    let (draft, file) = UnsavedTrack::claim(&folders).read().unwrap().unwrap();
    assert_eq!(design::check(&draft).ok().map(|track| track.hash()), Some(ADA_RING));
    assert!(file.is_none());
    assert_eq!((draft.name.as_deref(), draft.author_ms), (Some("Ada Ring"), Some(31437)));
}
