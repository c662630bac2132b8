//! A league that is killed, stands still, or loses its database or a player's link.

use crate::harness::{
    Badlink, LeaguePlayer, MID_RACE, PAGES, POSTGRES, Program, World, api, assert_abandoned,
    assert_race_finished, block_on, fetch, isolated, quick_race, rating_of, wait_until,
};
use nix::sys::signal::Signal;
use slipframe_netcode::league::Socket;
use slipframe_netcode::league::protocol::{Errand, Notice};
use slipframe_rules::QuantizedInput;
use std::time::Duration;

const UNLIMITED: &str =
    "--max-joins-per-minute 99999 --max-requests-per-minute 99999 --max-races-per-day 99999";

fn kill_again_and_again(world: &World, database: &str) {
    let mut league = world.league(&format!("{database} {UNLIMITED}"));
    let players = ["Ada", "Bob", "Cy"].map(LeaguePlayer::called);
    let (mut told, mut log) = (Vec::new(), String::new());
    for round in 0..8 {
        // Each player is in two races at a time, so that transactions meet.
        let racers = (0..3).map(|first| {
            let (winner, loser) = (players[first].clone(), players[(first + 1) % 3].clone());
            std::thread::spawn(move || {
                let race = || block_on(quick_race(&winner, &loser, &format!("CODE{first}"))).ok();
                std::iter::from_fn(race).collect::<Vec<_>>()
            })
        });
        let racers: Vec<_> = racers.collect();
        league.wait_for_log_count("race stored", 5);
        std::thread::sleep(Duration::from_micros(round * 1700));
        league.signal(Signal::SIGKILL);
        log += &league.finish().stderr;
        told.extend(racers.into_iter().flat_map(|racer| racer.join().unwrap()));
        league = world.league(&format!("{database} {UNLIMITED}"));
    }
    assert!(told.len() >= 16, "{}", told.len());
    // A kill may fall between storing a race and telling of it.
    let ended = log.lines().filter(|line| line.contains("race ends"));
    let stored: Vec<_> = (ended.map(|line| &line.split_once("race=\"").unwrap().1[..32]))
        .filter(|race| fetch(&format!("{PAGES}/api/v1/races/{race}")).0 == 200)
        .map(|race| api(&format!("races/{race}")))
        .collect();
    assert!(told.iter().all(|race| stored.iter().any(|it| it["race_id"] == *race)));
    // Each of those has been rated exactly once.
    for name in ["Ada", "Bob", "Cy"] {
        let mut expected = [1500, 0, 0];
        for (race, seat) in stored.iter().flat_map(|race| [(race, 0), (race, 1)]) {
            if race["players"][seat] == name {
                expected[0] += race["rating_changes"][seat].as_i64().unwrap();
                // None of them has finished a race, so only the losses count.
                expected[2] += i64::from(race["winner"] != seat);
            }
        }
        assert_eq!(rating_of(name), Some(expected), "{name}");
    }
}

#[test]
fn sqlite_keeps_every_result_that_was_told() {
    isolated(|world| kill_again_and_again(world, ""));
}

#[test]
fn postgres_keeps_every_result_that_was_told() {
    isolated(|world| {
        let _postgres = world.postgres();
        kill_again_and_again(world, POSTGRES);
    });
}

#[test]
fn a_race_that_a_crash_cuts_short_counts_against_nobody() {
    isolated(|world| {
        let league = world.league("");
        let (bots, trial) = (world.racing_bots(), world.lapping_bot(&league));
        drop(league);
        let _league = world.league("");
        for bot in bots.map(Program::finish) {
            bot.assert_fails(1, "counts against nobody");
            assert_abandoned(world, &bot);
        }
        assert_eq!(["Ada", "Bob"].map(rating_of), [Some([1500, 0, 0]); 2]);
        let trial = trial.finish();
        trial.assert_fails(1, "cannot be reached");
        world.assert_replay_verifies(&trial.json());
        wait_until(|| api("live")["races"][0].is_null());
    });
}

#[test]
fn a_race_outlasts_a_league_that_stands_still() {
    isolated(|world| {
        let league = world.league("");
        let bots = world.racing_bots();
        world.wait_for_frame("Ada.slip", MID_RACE);
        league.signal(Signal::SIGSTOP);
        bots.iter().for_each(|bot| bot.wait_for_log("lost the league"));
        league.signal(Signal::SIGCONT);
        for report in assert_race_finished(world, &bots.map(Program::finish)) {
            assert_eq!(report["stalled_frames"], 0);
            assert!(report["budget_spent_ms"].as_u64() < Some(1000), "{report}");
            assert!(
                report["apart_frames"].as_u64() > Some(120) && report["rating"].is_i64(),
                "{report}"
            );
        }
    });
}

#[test]
fn a_time_trial_outlasts_a_league_that_stands_still() {
    isolated(|world| {
        let league = world.league("");
        let trial = world.lapping_bot(&league);
        league.signal(Signal::SIGSTOP);
        world.wait_for_frame("Cy.slip", MID_RACE + 180);
        league.signal(Signal::SIGCONT);
        assert_eq!(trial.finish().success()["personal_best"], true);
    });
}

#[test]
fn with_the_database_down_friends_race_and_ranked_play_says_why_not() {
    isolated(|world| {
        // It is down from the start, and the league takes it up when it comes.
        let _league = world.league(POSTGRES);
        world.bot("Cy", "peer --ranked").finish().assert_fails(1, "database is down");
        let postgres = world.postgres();
        wait_until(|| fetch(&format!("{PAGES}/")).0 == 200);
        let bots = world.racing_bots();

        postgres.stop();
        let friends = [world.host(world.short_race()), world.peer("")];
        world.bot("Cy", "peer --ranked").finish().assert_fails(1, "database is down");
        assert_eq!(
            ["", "api/v1/players", "health"].map(|page| fetch(&format!("{PAGES}/{page}")).0),
            [503, 503, 200]
        );
        assert_race_finished(world, &friends.map(Program::finish));

        let _postgres = world.postgres();
        let [ada, _] = assert_race_finished(world, &bots.map(Program::finish));
        assert_eq!(ada["rating"], rating_of("Ada").unwrap()[0]);
    });
}

#[test]
fn a_result_waits_for_a_database_that_is_down_at_the_finish() {
    isolated(|world| {
        let postgres = world.postgres();
        let league = world.league(POSTGRES);
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        block_on(async {
            let (mut ada, mut bob) = tokio::try_join!(ada.sit("LATE"), bob.sit("LATE")).unwrap();
            postgres.stop();
            let told =
                tokio::join!(ada.end_with(<_>::default()), bob.end_with(QuantizedInput::RESIGN));
            assert!(matches!(told.0, Ok(Notice::Result { rating: Err(_), .. })));
        });
        let _postgres = world.postgres();
        league.wait_for_log("race stored");
        assert_eq!(rating_of("Bob"), Some([1338, 0, 1]));
    });
}

#[test]
fn a_player_who_comes_back_to_the_wrong_node_may_try_again() {
    isolated(|world| {
        let _nodes = [3536, 3537].map(|port| world.league_on(port, ""));
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        block_on(async {
            let (seated, _other) = tokio::try_join!(ada.sit("AWAY"), bob.sit("AWAY")).unwrap();
            wait_until(|| api("live")["races"][0].is_object());
            let (other_node, errand) = (
                LeaguePlayer::at("10.77.0.1:3537", ada.key.clone()).league,
                Errand::Resume { race_id: seated.race_id, rejoin: None },
            );
            let mut socket = Socket::open(&other_node, None, &errand).await.unwrap();
            assert_eq!(socket.answer().await, Ok(Notice::Elsewhere));
        });
    });
}

#[test]
fn a_ranked_race_is_driven_through_loss_and_a_blackout() {
    isolated(|world| {
        let badlink =
            Badlink::ranked("--server-rtt 100 --server-loss 2 --from racing --blackout 8:5", 1);
        for report in assert_race_finished(world, &badlink.run(world)) {
            assert_eq!(report["stalled_frames"], 0);
            assert!(
                report["apart_frames"].as_u64() > Some(240) && report["rating"].is_i64(),
                "{report}"
            );
        }
    });
}
