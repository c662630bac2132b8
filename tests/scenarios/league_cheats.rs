//! Changed programs against a real league. Each races an honest bot, or the clock.

use crate::harness::{
    LeaguePlayer, World, api, assert_same_result, block_on, isolated, rating_of, refusal,
};
use slipframe_netcode::league::protocol::{Errand, Notice, RatingChange, Request};
use slipframe_netcode::racing::time_trial::empty_seat;
use slipframe_rollback::Outcome;
use slipframe_rollback::refereed::{InputBatch, Verdict};
use slipframe_rules::{Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, Track, Tuning};
use std::time::{Duration, Instant};

const OVER_BUDGET: &str = "late, away or apart for more than 20 s";
const REWROTE: &str = "changed an input";
const WHOLE_RACE: u32 = 60 * 120;

/// Checks that the cheat lost for that reason, and that the honest player saw the league's race.
fn assert_loses(world: &World, name: &str, ruling: &str, cheat: impl AsyncFnOnce(LeaguePlayer)) {
    let honest = world.bot(&format!("Honest{name}"), &format!("peer --ranked --room {name}"));
    honest.wait_for_log("waiting for a player");
    block_on(cheat(LeaguePlayer::called(name)));
    let report = honest.finish().success();
    let stored = api(&format!("races/{}", report["race_id"]));
    assert!(stored["ruling"].as_str().is_some_and(|it| it.contains(ruling)), "{name}: {stored}");
    assert_eq!((&report["winner"], &report["desyncs"]), (&0.into(), &0.into()), "{name}");
    assert_eq!((rating_of(name), &report["rating"]), (Some([1338, 0, 1]), &1662.into()), "{name}");
    assert_eq!(stored["checksum"], report["checksum"]);
    assert_same_result(
        &report,
        &world.lab(&format!("replay verify {}", report["replay"].as_str().unwrap())).success(),
    );
}

#[test]
fn no_cheat_in_a_race_gains_anything() {
    isolated(|world| {
        let _league = world.league("--ranked-laps 3 --max-requests-per-minute 9999");
        let (idle, on_time) = (QuantizedInput::default(), Duration::ZERO);
        let throttle = idle.with_throttle(true);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                assert_loses(world, "Claimer", OVER_BUDGET, async |cheat| {
                    let mut seated = cheat.sit("Claimer").await.unwrap();
                    let outcome = Outcome::Finished { winner: Some(seated.start.seat.into()) };
                    let verdict =
                        Verdict { frames: 900, resigned: None, outcome, checksum: 1, ruling: None };
                    let rating = Err::<RatingChange, _>(String::new());
                    seated.socket.send(&Notice::Result { verdict, rating }).await.unwrap();
                    assert!(refusal(seated.result().await).contains("cannot be read"));
                })
            });
            scope.spawn(|| {
                // The referee is the only way to the opponent, so two stories need two connections.
                assert_loses(world, "TwoFaced", REWROTE, async |cheat| {
                    let mut seated = cheat.sit("TwoFaced").await.unwrap();
                    seated.drive(240, on_time, throttle).await;
                    let errand = Errand::Resume { race_id: seated.race_id.clone(), frames: 0 };
                    let mut second = cheat.open("TwoFaced", errand).await.unwrap();
                    second.send(&Request::Inputs(InputBatch::new(0, &[idle; 240]))).await.unwrap();
                    seated.result().await.unwrap();
                })
            });
            scope.spawn(|| {
                assert_loses(world, "Rewriter", REWROTE, async |cheat| {
                    let mut seated = cheat.sit("Rewriter").await.unwrap();
                    seated.drive(240, on_time, throttle).await;
                    seated.send(238, &[throttle, idle, idle]).await.unwrap();
                    seated.result().await.unwrap();
                })
            });
            scope.spawn(|| {
                assert_loses(world, "Holder", OVER_BUDGET, async |cheat| {
                    let held = Duration::from_millis(600);
                    cheat.sit("Holder").await.unwrap().drive(WHOLE_RACE, held, idle).await;
                })
            });
            scope.spawn(|| {
                assert_loses(world, "Silent", OVER_BUDGET, async |cheat| {
                    cheat.sit("Silent").await.unwrap().drive(360, on_time, idle).await;
                })
            });
            scope.spawn(|| {
                assert_loses(world, "Apart", OVER_BUDGET, async |cheat| {
                    let marked = idle.with_apart(true);
                    cheat.sit("Apart").await.unwrap().drive(WHOLE_RACE, on_time, marked).await;
                })
            });
            // Each has finished a lap in a race of its own, which is not the referee's.
            for (name, rules) in ["Small", "Tuned"].into_iter().zip(altered_rules()) {
                scope.spawn(move || {
                    assert_loses(world, name, OVER_BUDGET, async |cheat| {
                        cheat.sit(name).await.unwrap().play(&bots_lap(&rules), on_time).await;
                    })
                });
            }
        });
    });
}

#[test]
fn nobody_can_be_another_player_or_their_own_rival() {
    isolated(|world| {
        let _league = world.league("");
        let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(LeaguePlayer::called);
        for disguise in ["ada", " ADA ", "\u{410}da"] {
            assert!(refusal(LeaguePlayer::stranger().league.sign_up(disguise)).contains("taken"));
            assert!(refusal(eve.league.rename(disguise)).contains("taken"));
        }
        assert_eq!(eve.league.sign_up("Ada").unwrap().name, "Eve");
        block_on(async {
            for errand in [Errand::Queue, Errand::Race { car: [0; 2], rival: None }] {
                let mut first = eve.open("SELF", errand.clone()).await.unwrap();
                assert_eq!(first.answer().await, Ok(Notice::Waiting));
                let second = eve.open("SELF", errand).await.unwrap().answer().await;
                assert!(refusal(second).contains("cannot race itself"));
            }
            let (seated, _other) = tokio::try_join!(ada.sit("PAIR"), bob.sit("PAIR")).unwrap();
            let errand = Errand::Resume { race_id: seated.race_id, frames: 0 };
            assert!(
                refusal(eve.open("PAIR", errand).await.unwrap().answer().await)
                    .contains("already racing")
            );
            assert!(refusal(eve.sit("PAIR").await).contains("already racing"));
        });
    });
}

#[test]
fn a_matched_code_is_for_its_two_players_alone() {
    isolated(|world| {
        let _league = world.league("");
        let [ada, bob, eve] = ["Ada", "Bob", "Eve"].map(LeaguePlayer::called);
        block_on(async {
            let matched = async |player: &LeaguePlayer| {
                let mut socket = player.open("QUEUE", Errand::Queue).await.unwrap();
                loop {
                    if let Notice::Matched { code, rival } = socket.answer().await.unwrap() {
                        break (code, Errand::Race { car: [0; 2], rival: Some(rival) });
                    }
                }
            };
            let ((code, errand), _) = tokio::join!(matched(&ada), matched(&bob));
            // Bob gives the code to a stronger friend, who comes first and then second.
            let stand_in = Errand::Race { car: [0; 2], rival: None };
            let mut first = eve.open(&code, stand_in).await.unwrap();
            assert_eq!(first.answer().await, Ok(Notice::Waiting));
            let answer = ada.open(&code, errand.clone()).await.unwrap().answer().await;
            assert_eq!(answer, Ok(Notice::NoShow));
            drop(first);
            let _waiting = loop {
                let mut socket = ada.open(&code, errand.clone()).await.unwrap();
                if socket.answer().await == Ok(Notice::Waiting) {
                    break socket;
                }
            };
            assert!(refusal(eve.sit(&code).await).contains("that code"));
        });
    });
}

fn one_lap(track: Track, tuning: Tuning) -> RaceFrameRules {
    RaceFrameRules::new(track, tuning, RaceOptions { laps: 1, ..RaceOptions::default() }).unwrap()
}

/// A smaller oval, and a faster car.
fn altered_rules() -> [RaceFrameRules; 2] {
    let oval = Track::built_in("oval").unwrap();
    let mut tuning = serde_json::to_value(Tuning::standard()).unwrap();
    (tuning["engine"], tuning["grip"]) = (tuning["brake"].clone(), tuning["top_speed"].clone());
    [
        one_lap(oval.scaled("0.7".parse().unwrap()).unwrap(), Tuning::standard()),
        one_lap(oval, serde_json::from_value(tuning).unwrap()),
    ]
}

fn bots_lap(rules: &RaceFrameRules) -> Vec<QuantizedInput> {
    let (mut bot, mut state) = (Bot::new(rules, 0, BotLevel::Hard, 0), rules.initial_state());
    let mut inputs = Vec::new();
    while !state.is_over() {
        let input = bot.drive(&state);
        state = rules.advance_one_frame(&state, [input, empty_seat(&state)]);
        inputs.push(input);
    }
    inputs
}

/// Streams a bot's lap under `rules` as if it were the oval, with `pace` seconds to each of its own.
async fn stream(
    player: LeaguePlayer,
    rules: RaceFrameRules,
    pace: impl Fn(f64) -> f64,
) -> Result<Notice, String> {
    let errand =
        Errand::Trial { track: Track::built_in("oval").unwrap().hash(), car: [0; 2], laps: 1 };
    let mut socket = player.open("QUEUE", errand).await.unwrap();
    let (inputs, started) = (bots_lap(&rules), Instant::now());
    for (frame, input) in (0..).zip(inputs) {
        let due = started + Duration::from_secs_f64(pace(f64::from(frame) / 60.0));
        if let Ok(answer) = tokio::time::timeout_at(due.into(), socket.answer()).await {
            return answer.map_err(|error| error.to_string());
        }
        let _ = socket.send(&Request::Inputs(InputBatch::new(frame, &[input]))).await;
    }
    socket.answer().await.map_err(|error| error.to_string())
}

#[test]
fn no_cheat_in_a_time_trial_sets_a_time() {
    isolated(|world| {
        let _league = world.league("");
        let oval = Track::built_in("oval").unwrap();
        let (honest, [resized, tuned]) =
            (one_lap(oval.clone(), Tuning::standard()), altered_rules());
        let [a, b, c, d, e] = ["Slow", "Pause", "Rush", "Small", "Tuned"].map(LeaguePlayer::called);
        let answers = block_on(async {
            tokio::join!(
                stream(a, honest.clone(), |s| s * 1.5),
                stream(b, honest.clone(), |s| if s > 5.0 { s + 2.0 } else { s }),
                stream(c, honest.clone(), |s| s / 1.8),
                stream(d, resized, |s| s),
                stream(e, tuned, |s| s),
            )
        });
        // The last two think that they have finished, and stop, while the referee's car has not.
        let causes = ["lagged", "paused", "ahead of the clock", "paused", "paused"];
        for (answer, cause) in <[_; 5]>::from(answers).into_iter().zip(causes) {
            assert!(
                answer.as_ref().is_err_and(|error| error.contains(cause)),
                "{cause}: {answer:?}"
            );
        }
        assert_eq!(
            api(&format!("tracks/{:016x}/times", oval.hash()))["times"],
            serde_json::json!([])
        );
    });
}
