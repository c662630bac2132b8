//! A league that is told to stop, and the files that it leaves.

use crate::harness::{
    LeaguePlayer, PAGES, POSTGRES, Program, World, api, assert_abandoned, assert_race_finished,
    block_on, fetch, isolated, quick_race, rating_of,
};
use nix::sys::signal::Signal;
use slipframe_netcode::league::protocol::Notice;
use slipframe_rules::QuantizedInput;

fn stop(league: Program) {
    league.signal(Signal::SIGTERM);
    let stopped = league.finish();
    assert_eq!(stopped.code, Some(0), "{}", stopped.stderr);
}

fn files_of_league(world: &World) -> Vec<String> {
    let names = std::fs::read_dir(world.path("")).unwrap().map(|file| file.unwrap().file_name());
    let is_the_leagues = |name: &String| name.contains("league") && !name.ends_with(".key.leagues");
    names.map(|name| name.into_string().unwrap()).filter(is_the_leagues).collect()
}

#[test]
fn races_and_laps_finish_before_it_stops() {
    isolated(|world| {
        let league = world.league("");
        let waiting = world.bot("Di", "peer --ranked --room ALONE");
        waiting.wait_for_log("waiting for a player");
        let (bots, trial) = (world.racing_bots(), world.lapping_bot(&league));
        league.signal(Signal::SIGTERM);
        waiting.finish().assert_fails(1, "it is restarting");
        for command in ["peer --ranked", "trial --track oval"] {
            world.bot("Ed", command).finish().assert_fails(1, "it is restarting");
        }
        assert_eq!(fetch(&format!("{PAGES}/health")).0, 503);

        let [ada, _] = assert_race_finished(world, &bots.map(Program::finish));
        assert_eq!((&trial.finish().success()["rank"], league.finish().code), (&1.into(), Some(0)));
        let _league = world.league("");
        assert_eq!(ada["rating"], rating_of("Ada").unwrap()[0]);
    });
}

fn assert_cuts_short(world: &World, flags: &str, signals: &[Signal]) {
    let league = world.league(&format!("--ranked-laps 5 {flags}"));
    let (bots, trial) = (world.racing_bots(), world.lapping_bot(&league));
    signals.iter().for_each(|signal| league.signal(*signal));
    assert_eq!(league.finish().code, Some(0));
    for bot in bots.map(Program::finish) {
        assert!(bot.stdout.contains("The referee had to stop"), "{}", bot.stdout);
        assert_abandoned(world, &bot);
    }
    trial.finish().assert_fails(1, "it is restarting");
    let _league = world.league("");
    assert_eq!(["Ada", "Bob"].map(rating_of), [Some([1500, 0, 0]); 2]);
}

#[test]
fn a_race_that_outlasts_the_limit_counts_against_nobody() {
    isolated(|world| assert_cuts_short(world, "--stop-seconds 1", &[Signal::SIGTERM]));
}

#[test]
fn a_second_signal_stops_it_at_once() {
    isolated(|world| assert_cuts_short(world, "", &[Signal::SIGTERM, Signal::SIGINT]));
}

#[test]
fn results_outlast_a_stop_while_the_database_is_down() {
    isolated(|world| {
        let postgres = world.postgres();
        let league = world.league(POSTGRES);
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let trial = world.lapping_bot(&league);
        block_on(async {
            let (mut ada, mut bob) = tokio::try_join!(ada.sit("LATE"), bob.sit("LATE")).unwrap();
            postgres.stop();
            let told =
                tokio::join!(ada.end_with(<_>::default()), bob.end_with(QuantizedInput::RESIGN));
            assert!(matches!(told.0, Ok(Notice::Result { rating: Err(_), .. })));
        });
        let trial = trial.finish();
        stop(league);

        let _postgres = world.postgres();
        let backup = world.operate(&format!("backup copy.db {POSTGRES}"));
        assert!(backup.stdout.contains("2 of its results waited in"), "{}", backup.stdout);
        // An operator's shell may look in another folder than the service.
        world.operate(&format!("backup bare.db {POSTGRES} --unstored-results none"));
        let folder = "--unstored-results slipframe-league-unstored";
        world.operate(&format!("restore bare.db --database restored.db {folder}"));
        // As if a kill had come between storing them and removing their files.
        assert!(
            world.command("cp", "-r slipframe-league-unstored again").status().unwrap().success()
        );
        let again = format!("{POSTGRES} --unstored-results again");
        for database in ["--database copy.db", "--database restored.db", POSTGRES, &again] {
            let league = world.league(database);
            if database.starts_with(POSTGRES) {
                league.wait_for_log("race stored");
                league.wait_for_log("lap stored");
            }
            assert_eq!(rating_of("Bob"), Some([1338, 0, 1]), "{database}");
            let board = api(&format!("tracks/{}/times", trial.json()["track_hash"]));
            assert_eq!(board["times"][0]["race_id"], trial.json()["race_id"]);
            stop(league);
        }
        trial.assert_fails(1, "will count");
        assert!(files_of_league(world).is_empty() && !world.path("again").exists());
    });
}

fn league_with_a_race(world: &World) -> Program {
    let league = world.league("");
    block_on(quick_race(&LeaguePlayer::called("Ada"), &LeaguePlayer::called("Bob"), "X")).unwrap();
    league
}

#[test]
fn a_stopped_league_is_one_file() {
    isolated(|world| {
        stop(league_with_a_race(world));
        assert_eq!(files_of_league(world), ["slipframe-league.db"]);
        for order in ["ban Ada", "ban Nobody", "backup copy.db"] {
            world.operate(order);
            assert_eq!(files_of_league(world), ["slipframe-league.db"], "{order}");
        }
        let _league = world.league("");
        assert_eq!(["Ada", "Bob"].map(rating_of), [None, Some([1500, 0, 0])]);
    });
}

#[test]
fn a_killed_league_is_restored_whole() {
    isolated(|world| {
        drop(league_with_a_race(world));
        let restored = world.operate("restore slipframe-league.db --database new.db");
        assert_eq!(restored.code, Some(0), "{}", restored.stderr);
        let _league = world.league("--database new.db");
        assert_eq!(rating_of("Bob"), Some([1338, 0, 1]));
    });
}
