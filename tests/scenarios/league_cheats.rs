//! Changed programs against a real league. Each races an honest bot, or the clock.

use crate::harness::{
    LeaguePlayer, SERVER, Sender, World, api, assert_same_result, block_on, isolated, rating_of,
    refusal,
};
use slipframe_netcode::league::protocol::{Errand, Notice};
use slipframe_netcode::racing::{AuthorLap, time_trial::empty_seat};
use slipframe_rollback::Replay;
use slipframe_rules::{Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, Track, Tuning};
use std::time::{Duration, Instant};

const SILENT: &str = "was not heard from for 30 s";
const REWROTE: &str = "changed an input";

/// Checks that the cheat lost for that reason, and that the honest player saw the league's race.
fn assert_loses(world: &World, name: &str, ruling: &str, cheat: impl AsyncFnOnce(LeaguePlayer)) {
    let honest = world.bot(&format!("Honest{name}"), &format!("peer --ranked --room {name}"));
    honest.wait_for_log("waiting for a player");
    block_on(cheat(LeaguePlayer::called(name)));
    let report = honest.finish().success();
    let stored = api(&format!("races/{}", report["race_id"]));
    assert!(stored["ruling"].as_str().is_some_and(|it| it.contains(ruling)), "{name}: {stored}");
    assert_eq!((&report["winner"], &report["desyncs"]), (&0.into(), &0.into()), "{name}");
    assert_eq!(rating_of(name), Some([1338, 0, 1]), "{name}");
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
                assert_loses(world, "Claimer", SILENT, async |cheat| {
                    let mut socket = cheat.sit("Claimer").await.unwrap().sender.socket;
                    socket
                        .send(&Notice::NotYetStored(
                            slipframe_rollback::Message::quoting("a win").into(),
                        ))
                        .await
                        .unwrap();
                    assert!(refusal(socket.answer().await).contains("cannot be read"));
                })
            });
            scope.spawn(|| {
                // The referee is the only way to the opponent, so two stories need two connections.
                assert_loses(world, "TwoFaced", REWROTE, async |cheat| {
                    let mut seated = cheat.sit("TwoFaced").await.unwrap();
                    seated.play(&[throttle; 100], on_time).await;
                    let errand = Errand::Resume { race_id: seated.race_id.clone(), rejoin: None };
                    let second = cheat.open("TwoFaced", errand).await.unwrap();
                    Sender::new(second, vec![idle; 100]).answer().await.unwrap();
                })
            });
            scope.spawn(|| {
                assert_loses(world, "Rewriter", REWROTE, async |cheat| {
                    let mut seated = cheat.sit("Rewriter").await.unwrap();
                    seated.play(&[throttle; 100], on_time).await;
                    let mut inputs = seated.sender.inputs;
                    inputs[90] = idle;
                    Sender::new(seated.sender.socket, inputs).answer().await.unwrap();
                })
            });
            scope.spawn(|| {
                assert_loses(world, "Silent", SILENT, async |cheat| {
                    cheat.sit("Silent").await.unwrap().play(&[idle; 360], on_time).await;
                })
            });
            // Each has finished a lap in a race of its own, which is not the referee's.
            for (name, rules) in ["Small", "Tuned"].into_iter().zip(altered_rules()) {
                scope.spawn(move || {
                    assert_loses(world, name, SILENT, async |cheat| {
                        cheat.sit(name).await.unwrap().play(&bots_lap(&rules), on_time).await;
                    })
                });
            }
        });
    });
}

/// Races an easy bot, apart all the way and with its inputs `held`. Gives the bot's report.
fn race_apart(
    world: &World,
    cheat: &LeaguePlayer,
    rival: &str,
    held: Duration,
) -> serde_json::Value {
    let honest = world.bot(rival, &format!("peer --ranked --room {rival} --bot-level easy"));
    honest.wait_for_log("waiting for a player");
    block_on(async {
        let mut seated = cheat.sit(rival).await.unwrap();
        seated.play(&seated.race_apart(), held).await.unwrap();
    });
    honest.finish().success()
}

#[test]
fn a_win_past_the_budget_is_not_rated_and_a_third_closes_the_queue() {
    isolated(|world| {
        let _league = world.league("");
        let cheat = LeaguePlayer::called("Eve");
        let queue = |player: &LeaguePlayer| {
            block_on(async { player.open("QUEUE", Errand::Queue).await?.answer().await })
        };
        let assert_unrated = |rival, held_ms| {
            let report = race_apart(world, &cheat, rival, Duration::from_millis(held_ms));
            assert_eq!((&report["outcome"], &report["winner"]), (&"finished".into(), &1.into()));
            assert!(
                report["unrated"].as_str().is_some_and(|it| it.contains("more than 20 s")),
                "{report}"
            );
            assert_eq!(api(&format!("races/{}", report["race_id"]))["unrated"], report["unrated"]);
            assert_eq!(["Eve", rival].map(rating_of), [Some([1500, 0, 0]); 2]);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| assert_unrated("Ada", 0));
            scope.spawn(|| assert_unrated("Bob", 600));
        });
        assert_eq!(queue(&cheat), Ok(Notice::Waiting));
        assert_unrated("Cy", 0);
        assert!(refusal(queue(&cheat)).contains("3 races today that could not be rated"));
        cheat.league.delete().unwrap();
        cheat.league.sign_up("Eva").unwrap();
        assert!(refusal(queue(&cheat)).contains("3 races today"));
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
            let errand = Errand::Resume { race_id: seated.race_id, rejoin: None };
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

/// Streams `inputs` as a lap of the oval, with `pace` seconds to each of its own.
async fn stream(
    player: LeaguePlayer,
    (car, inputs): ([u8; 2], Vec<QuantizedInput>),
    pace: impl Fn(f64) -> f64,
) -> Result<Notice, String> {
    let errand = Errand::Trial { track: Track::built_in("oval").unwrap().hash(), car, laps: 1 };
    let mut sender = Sender::new(player.open("QUEUE", errand).await.unwrap(), Vec::new());
    let answer = match sender.play(&inputs, Instant::now(), pace).await {
        Some(answer) => answer,
        None => sender.answer().await,
    };
    answer.map_err(|error| error.to_string())
}

/// A stored lap with the wheel one step off on one frame, where that changes the car's way but still
/// brings it to the flag.
fn altered(ghost: &Replay<RaceFrameRules>) -> ([u8; 2], Vec<QuantizedInput>) {
    let (rules, original) = (ghost.game(), ghost.states().last().unwrap());
    let copy = |at: usize| {
        let mut inputs: Vec<_> = ghost.inputs().iter().map(|both| both[0]).collect();
        inputs[at] = inputs[at].with_steer(inputs[at].steer() - inputs[at].steer().signum());
        inputs.extend([inputs[inputs.len() - 3]; 30]);
        let drive =
            |state, input: &_| rules.advance_one_frame(&state, [*input, empty_seat(&state)]);
        let end = inputs.iter().fold(rules.initial_state(), drive);
        (end.is_over() && end.car(0).position() != original.car(0).position()).then_some(inputs)
    };
    (rules.cars()[0].to_bytes(), (600..).find_map(copy).unwrap())
}

#[test]
fn a_ghost_is_refused_with_an_input_changed_or_after_its_owner_has_left() {
    isolated(|world| {
        // One that an earlier release stored, which has no sample of its steering.
        let released = crate::harness::in_repository("tests/stored/fb3da44/league/league.db");
        std::fs::copy(released, world.path("slipframe-league.db")).unwrap();
        let _league = world.league("");
        let (oval, stranger) = (Track::built_in("oval").unwrap(), LeaguePlayer::stranger().league);
        let old = stranger.fetch_board(&oval, None).unwrap().times.remove(0).race_id;
        let new = world.bot("Owner", "trial --track oval --laps 1 --seed 77").finish().success();
        let [old, new] =
            [&*old, new["race_id"].as_str().unwrap()].map(|id| stranger.fetch_replay(id).unwrap());
        world.lab(&format!("account --server {SERVER} --key Owner.key --delete Owner")).success();

        let exact = ([0; 2], new.inputs().iter().map(|both| both[0]).collect());
        let [a, b, c, d] = ["Old", "New", "Exact", "Author"].map(LeaguePlayer::called);
        let answers = block_on(async {
            tokio::join!(
                stream(a, altered(&old), |s| s),
                stream(b, altered(&new), |s| s),
                stream(c, exact, |s| s),
                stream(d, altered(&AuthorLap::of(&oval).unwrap().replay), |s| s),
            )
        });
        let causes =
            ["another player's", "another player's", "frame for frame", "the track's author"];
        for (answer, cause) in <[_; 4]>::from(answers).into_iter().zip(causes) {
            assert!(
                answer.as_ref().is_err_and(|error| error.contains(cause)),
                "{cause}: {answer:?}"
            );
        }
    });
}

/// A lap and a bit of three, sent at `pace` from 2 s after that lap. Gives any answer that comes.
async fn break_off_after_a_lap(
    player: LeaguePlayer,
    pace: fn(f64) -> f64,
) -> Option<Result<Notice, String>> {
    let oval = Track::built_in("oval").unwrap();
    let first_lap = bots_lap(&one_lap(oval.clone(), Tuning::standard()));
    let inputs = [&first_lap[..first_lap.len() - 1], &[QuantizedInput::default(); 420]].concat();
    let from_s = first_lap.len() as f64 / 60.0 + 2.0;
    let errand = Errand::Trial { track: oval.hash(), car: [0; 2], laps: 3 };
    let mut sender = Sender::new(player.open("QUEUE", errand).await.unwrap(), Vec::new());
    let paced = |s: f64| if s > from_s { from_s + pace(s - from_s) } else { s };
    let answer = sender.play(&inputs, Instant::now(), paced).await;
    answer.map(|answer| answer.map_err(|error| error.to_string()))
}

#[test]
fn a_pause_costs_a_run_only_the_laps_that_were_not_finished() {
    isolated(|world| {
        let (_league, player) = (world.league(""), LeaguePlayer::called("Ada"));
        let league = player.league.clone();
        let answer = block_on(break_off_after_a_lap(player, |s| s + 60.0));
        let Some(Ok(Notice::Timed(timed))) = answer else { panic!("the lap was not kept") };
        let kept = league.fetch_replay(&timed.entry.race_id).unwrap().verify().unwrap();
        assert_eq!(kept.state.car(0).finish_ms(), Some(timed.lap_ms));
    });
}

#[test]
fn a_finished_lap_counts_after_a_hang_up_but_not_after_a_run_has_got_ahead_of_the_clock() {
    isolated(|world| {
        let (_league, oval) = (world.league(""), Track::built_in("oval").unwrap());
        let [rusher, leaver] = ["Rush", "Leave"].map(LeaguePlayer::called);
        let league = leaver.league.clone();
        let (rushed, _) = block_on(async {
            tokio::join!(
                break_off_after_a_lap(rusher, |s| s / 4.0),
                break_off_after_a_lap(leaver, |s| s)
            )
        });
        assert!(matches!(rushed, Some(Err(cause)) if cause.contains("ahead of the clock")));
        let names = || {
            Vec::from_iter(
                league.fetch_board(&oval, None).unwrap().times.into_iter().map(|it| it.name),
            )
        };
        crate::harness::wait_until(|| names() == ["Leave"]);
    });
}

#[test]
fn no_cheat_in_a_time_trial_sets_a_time() {
    isolated(|world| {
        let _league = world.league("");
        let oval = Track::built_in("oval").unwrap();
        let (honest, [resized, tuned]) =
            (one_lap(oval.clone(), Tuning::standard()), altered_rules());
        let [a, b, c, d, e] = ["Slow", "Pause", "Rush", "Small", "Tuned"].map(LeaguePlayer::called);
        let [honest, resized, tuned] = [honest, resized, tuned].map(|it| ([0; 2], bots_lap(&it)));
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
