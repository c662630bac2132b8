//! What must hold of every run, judged from its faults and not from the table of endings.

use crate::network::Ms;
use crate::plan::{FOR_GOOD, Fault, Plan};
use crate::script::has_finish;
use crate::world::{Account, Run};
use slipframe_rollback::{Outcome, Replay};
use slipframe_rules::RaceFrameRules;

/// The 30 s, less the time that it takes to connect on the worst link.
const SURELY_BACK: Ms = 25_000;

/// Gives the promise that the run broke.
pub fn check(plan: &Plan, run: &Run) -> Result<(), &'static str> {
    require(!run.has_hung, "every race ends")?;
    let results = || run.accounts.iter().filter_map(|account| account.result.as_ref());
    let is_one_race = run.accounts[2..].iter().all(|account| account.has_rejoined);
    for result in results() {
        let shares_id = results().all(|other| other.replay.match_id() == result.replay.match_id());
        require(shares_id || !is_one_race, "both copies of a race have one id")?;
        let replay = Replay::<RaceFrameRules>::from_bytes(result.replay.bytes()).unwrap();
        let verified = replay.verify().map(|verified| verified.outcome).ok();
        require(verified == Some(result.outcome), "a replay gives its race's result")?;
        for other in results().filter(|other| other.replay.match_id() == replay.match_id()) {
            let one_names_none = [result.outcome, other.outcome].contains(&Outcome::Abandoned);
            let agree = one_names_none || result.outcome.winner() == other.outcome.winner();
            require(agree, "two honest sides never name different winners")?;
        }
    }
    for account in run.accounts.iter().filter(|account| stayed_reachable(run, account.seat)) {
        check_one_who_stayed(plan, run, account)?;
    }
    let had_a_path = |is_harmless: fn(Fault) -> bool| {
        run.faults.iter().all(|&(fault, in_race)| is_harmless(fault) && in_race)
    };
    if (plan.links.relays && had_a_path(|fault| matches!(fault, Fault::CutDirect { .. })))
        || had_a_path(|fault| {
            matches!(fault, Fault::CutFromServer { .. } | Fault::RestartServer { .. })
        })
    {
        let finished = results().filter(|result| has_finish(&result.state));
        require(finished.count() == 2, "a race that always has a path is finished")?;
    }
    if let [(Fault::Crash { away_for: ..SURELY_BACK, .. }, true)] = run.faults[..] {
        let finished = results().filter(|result| has_finish(&result.state));
        require(finished.count() == 2, "a player who comes back in time finishes the race")?;
    }
    Ok(())
}

fn check_one_who_stayed(plan: &Plan, run: &Run, account: &Account) -> Result<(), &'static str> {
    let (seat, Some(result)) = (account.seat, &account.result) else { return Ok(()) };
    if let Some(finish) = account.held_finish {
        let kept = result.outcome == Outcome::Finished { winner: finish.winner() };
        require(kept, "a side that stayed keeps any finish that it holds")?;
    }
    if run.faults.iter().any(|(fault, _)| [Fault::Quit(seat), Fault::Resign(seat)].contains(fault))
    {
        return Ok(());
    }
    let lost_fairly = result.state.car(1 - seat).finish_ms().is_some();
    let has_lost = result.outcome.winner() == Some(1 - seat);
    require(!has_lost || lost_fairly, "a side that stayed loses only to a finish")?;

    let is_beside_the_point = |fault: &Fault| match fault {
        Fault::CutDirect { .. } => plan.links.relays,
        fault => *fault == Fault::StopWaiting(seat),
    };
    let mut faults = run.faults.iter().filter(|(fault, _)| !is_beside_the_point(fault));
    let plainly_left = match faults.next() {
        Some((Fault::Kill(_) | Fault::Restart(_), true)) => {
            faults.all(|(fault, _)| matches!(fault, Fault::Kill(_) | Fault::Restart(_)))
        }
        Some((Fault::Crash { away_for: ..SURELY_BACK, .. }, true)) => {
            faults.all(|(fault, _)| matches!(fault, Fault::Kill(_)))
        }
        Some((
            Fault::Quit(_) | Fault::Resign(_) | Fault::PullCable { lasting: FOR_GOOD, .. },
            true,
        )) => faults.next().is_none(),
        _ => false,
    };
    require(!plainly_left || result.outcome != Outcome::Abandoned, "leaving escapes no loss")
}

fn stayed_reachable(run: &Run, own: usize) -> bool {
    run.faults.iter().all(|(fault, _)| match *fault {
        Fault::CutDirect { .. } | Fault::Quit(_) | Fault::Resign(_) | Fault::StopWaiting(_) => true,
        Fault::RestartServer { .. } => false,
        Fault::CutFromServer { seat, .. }
        | Fault::PullCable { seat, .. }
        | Fault::Suspend { seat, .. }
        | Fault::Crash { seat, .. }
        | Fault::Kill(seat)
        | Fault::Restart(seat) => seat != own,
    })
}

fn require(holds: bool, promise: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(promise)
}
