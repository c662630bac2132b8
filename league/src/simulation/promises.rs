//! What must hold after any plan.

use slipframe_netcode::league::protocol::{SILENCE_LIMIT, Unrated};
use slipframe_rollback::Outcome;

use super::cheat::Trick;
use super::plan::{Absence, Plan};
use super::world::Run;
use crate::rating::NEWCOMER;

/// A player whose link is down for no longer must be heard in time...
const SURELY_HEARD_MS: usize = 29_000;
/// ...or for this long, if they need a new connection afterwards.
const SURELY_BACK_MS: usize = 24_000;

fn promise(holds: bool, words: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(words)
}

pub fn kind_of(run: &Run) -> &'static str {
    match run.stored.first() {
        Some(race) if race.unrated == Some(Unrated::OverBudget) => "unrated",
        Some(race) => {
            ["finished", "forfeit", "abandoned"].into_iter().find(|it| *it == race.outcome).unwrap()
        }
        None if run.lost_races > 0 => "lost in a restart",
        None => "never began",
    }
}

pub fn check(plan: &Plan, run: &Run) -> Result<(), &'static str> {
    promise(run.has_ended, "every race ends")?;
    promise(run.stored.len() == run.verdicts, "each result is stored once")?;
    let counted = run
        .stored
        .iter()
        .filter(|race| race.winner.is_some() && race.unrated != Some(Unrated::OverBudget));
    let losses: u32 = run.players.iter().map(|player| player.losses).sum();
    promise(losses as usize == counted.count(), "each result is rated once")?;
    (0..run.told.len()).try_for_each(|seat| check_honest(plan, run, seat))?;
    let Some(trick) = plan.cheat else { return Ok(()) };
    let [honest, cheat] = [0, 1].map(|seat| run.players[seat].rating.rating);
    promise(cheat <= NEWCOMER.rating && honest >= NEWCOMER.rating, "a cheat gains nothing")?;
    let must_lose = !matches!(trick, Trick::StaysApart | Trick::HoldsBack);
    promise(!must_lose || run.players[1].losses == 1, "a cheat escapes no loss")
}

fn check_honest(plan: &Plan, run: &Run, seat: usize) -> Result<(), &'static str> {
    let link = &plan.links[seat];
    for race in &run.stored {
        let was_heard = u128::from(run.longest_silence_ms[seat]) < SILENCE_LIMIT.as_millis();
        let forfeits = race.outcome == "forfeit" && race.winner == Some(1 - seat);
        promise(!(forfeits && was_heard), "one who was heard every 30 s loses only at the flag")?;
        // Without UDP, TCP under heavy loss is an absence of its own.
        let is_fair = link.without_udp.is_empty() || link.loss < 0.1;
        let keeps_its_udp = link.without_udp.is_empty()
            && link.reset_at.is_none()
            && link.absences.iter().all(|(kind, _)| *kind != Absence::Killed)
            && link
                .absences
                .iter()
                .all(|(_, span)| run.first_heard_at[seat].is_some_and(|at| at + 1000 < span.start));
        let limit_ms = if keeps_its_udp { SURELY_HEARD_MS } else { SURELY_BACK_MS };
        let was_there =
            is_fair && link.longest_absence_ms() <= limit_ms && plan.node_stalls.is_empty();
        promise(!(forfeits && was_there), "one whose link comes back in time is heard")?;
        let is_unrated = race.unrated == Some(Unrated::OverBudget) && race.winner == Some(seat);
        // Each loss holds up all that follows it on TCP, which over a long race spends the budget.
        let is_prompt = link.without_udp.is_empty() || link.loss < 0.05;
        promise(
            !(is_unrated && is_prompt && link.absences.is_empty()),
            "a link that stays up keeps a win rated",
        )?;
    }
    let (Some(result), rating) = &run.told[seat] else { return Ok(()) };
    promise(
        result.verified && result.stats.is_some_and(|it| it.desyncs == 0),
        "nobody is out of step",
    )?;
    let race = run.stored.iter().find(|race| race.id == result.replay.match_id().to_string());
    let is_as_stored = race.is_some_and(|race| {
        (race.winner, &race.checksum)
            == (result.outcome.winner(), &format!("{:016x}", result.state.checksum()))
    });
    let knows_nothing = result.outcome == Outcome::Abandoned && rating.is_none();
    promise(is_as_stored || knows_nothing, "a player is told no other result than the stored one")
}
