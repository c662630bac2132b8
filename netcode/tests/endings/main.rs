//! Real peers and the real rules on a simulated server and clock, with every mix of cut, kill, quit,
//! restart and rejoin. `SLIPFRAME_SEEDS=100000` runs more seeds than the quick sample.

mod client;
mod network;
mod plan;
mod promises;
mod script;
mod server;
mod world;

use network::Links;
use plan::{Cue, FOR_GOOD, Fault, Plan};
use script::SCRIPTS;
use slipframe_rollback::Outcome::{self, Abandoned, Finished, Forfeit};
use std::collections::BTreeMap;

const QUICK_SAMPLE: u64 = 600;
/// Seat 0 wins it by seconds.
const EASY_WIN: usize = 14;

fn outcomes(run: &world::Run) -> [Option<Outcome>; 2] {
    [0, 1].map(|seat| run.accounts[seat].result.as_ref().map(|result| result.outcome))
}

#[track_caller]
fn checked_run(plan: &Plan) -> world::Run {
    let run = world::play(plan);
    assert_eq!(promises::check(plan, &run), Ok(()), "{:?} after {plan:?}", outcomes(&run));
    run
}

#[track_caller]
fn play(script: usize, steps: &[(Cue, Fault)]) -> [Option<Outcome>; 2] {
    outcomes(&checked_run(&Plan::of(script, steps)))
}

fn pull_cable(seat: usize) -> Fault {
    Fault::PullCable { seat, lasting: FOR_GOOD }
}

#[test]
fn every_mix_of_faults_keeps_the_promises() {
    let seeds = std::env::var("SLIPFRAME_SEEDS").map_or(QUICK_SAMPLE, |n| n.parse().unwrap());
    let (mut endings, mut broken) = (BTreeMap::<_, u32>::new(), 0);
    for plan in (0..seeds).map(Plan::random) {
        let run = world::play(&plan);
        if let Err(promise) = promises::check(&plan, &run) {
            println!("broken: {promise}: {:?} after {plan:?}", outcomes(&run));
            broken += 1;
        }
        let mut names = outcomes(&run).map(|outcome| outcome.map_or("none", Outcome::name));
        names.sort_unstable();
        *endings.entry(names).or_default() += 1;
    }
    println!("{endings:?}");
    assert_eq!(broken, 0);
    // Otherwise the plans would not be reaching the cases that matter.
    for names in [["abandoned", "finished"], ["abandoned", "forfeit"], ["forfeit", "forfeit"]] {
        assert!(endings.contains_key(&names), "{names:?}");
    }
}

#[test]
fn a_rejoin_with_no_network_names_no_winner_and_stopping_to_wait_abandons_none() {
    for seed in [3064, 9419] {
        checked_run(&Plan::random(seed));
    }
}

#[test]
fn a_win_stands_whatever_follows_the_line() {
    let script = &SCRIPTS[EASY_WIN];
    assert!(script.winner == Some(0) && script.frames() > script.decided_on + 100);
    let (past_the_line, won) = (Cue::Frame(script.decided_on + 30), Finished { winner: Some(0) });
    let no_witness = (Cue::Frame(100), Fault::RestartServer { down_for: FOR_GOOD });
    for seat in 0..2 {
        assert_eq!(play(EASY_WIN, &[(past_the_line, pull_cable(seat))]), [Some(won); 2]);
        assert_eq!(
            play(EASY_WIN, &[no_witness, (past_the_line, pull_cable(seat))]),
            [Some(won); 2]
        );
    }
}

#[test]
fn giving_up_on_a_killed_opponent_wins() {
    for give_up in [Fault::Quit(1), Fault::StopWaiting(1)] {
        let steps = [(Cue::Frame(100), Fault::Kill(0)), (Cue::After(20_000), give_up)];
        assert_eq!(play(EASY_WIN, &steps), [None, Some(Forfeit { winner: 1 })]);
    }
}

#[test]
fn quitting_as_the_link_drops_at_the_finish_never_gives_two_winners() {
    let line = SCRIPTS[EASY_WIN].decided_on;
    for (frame, quitter) in (line - 10..line + 10).flat_map(|frame| [(frame, 0), (frame, 1)]) {
        for cut in [Fault::CutDirect { from: Some(1), lasting: FOR_GOOD }, pull_cable(quitter)] {
            let steps = [(Cue::Frame(frame), cut), (Cue::After(0), Fault::Quit(quitter))];
            let outcomes = play(EASY_WIN, &steps).map(Option::unwrap);
            assert!(outcomes[quitter] == Abandoned || outcomes[0].winner() == outcomes[1].winner());
            assert_ne!(outcomes[1 - quitter], Abandoned);
        }
    }
}

#[test]
fn pulling_the_cable_in_mid_race_loses() {
    let outcomes = play(EASY_WIN, &[(Cue::Frame(100), pull_cable(1))]);
    assert_eq!(outcomes, [Some(Forfeit { winner: 0 }), Some(Abandoned)]);
}

#[test]
fn one_who_lost_the_server_long_before_the_link_does_not_forfeit() {
    let steps = [
        (Cue::Frame(10), Fault::CutFromServer { seat: 1, lasting: FOR_GOOD }),
        // Only to make the race last.
        (Cue::After(0), Fault::CutDirect { from: None, lasting: 15_000 }),
        (Cue::After(16_000), Fault::CutDirect { from: None, lasting: FOR_GOOD }),
    ];
    let plan = Plan { play_apart: false, ..Plan::of(EASY_WIN, &steps) };
    assert_eq!(outcomes(&checked_run(&plan)), [Some(Abandoned); 2]);
}

/// The new process takes the seat before the server has heard that a race began.
fn restart_as_the_race_begins(then: &[(Cue, Fault)]) -> world::Run {
    let links = Links { direct_latency: 112, server_latency: [7, 90], loss: 0.02, relays: true };
    let steps = [&[(Cue::After(1333), Fault::Restart(0))], then].concat();
    let run = checked_run(&Plan { seed: 24997, links, ..Plan::of(13, &steps) });
    assert_eq!(run.faults[0], (Fault::Restart(0), true));
    assert_eq!(outcomes(&run), [None, Some(Forfeit { winner: 1 })]);
    run
}

#[test]
fn restarting_as_the_race_begins_loses() {
    assert!(restart_as_the_race_begins(&[]).accounts[2].was_seated);
}

#[test]
fn taking_the_seat_for_a_moment_escapes_no_loss() {
    let runs = (0..40).map(|step| [(Cue::After(step * 10), Fault::Kill(0))]);
    let runs = runs.map(|kill| restart_as_the_race_begins(&kill));
    let seated = runs.filter(|run| run.accounts[2].was_seated).count();
    assert!((1..40).contains(&seated), "the kills must come both before and after the seating");
}

#[test]
fn coming_back_for_a_moment_escapes_no_loss() {
    let crash = (Cue::Frame(100), Fault::Crash { seat: 0, away_for: 20_000 });
    for step in 0..40 {
        let [_, survivor] =
            play(EASY_WIN, &[crash, (Cue::After(20_000 + step * 10), Fault::Kill(0))]);
        assert_eq!(survivor.and_then(Outcome::winner), Some(1), "after {step} steps");
    }
}
