//! The run that a time trial is driven against, and how the player compares with it.

use slipframe_netcode::racing::{AuthorLap, lap_times_ms};
use slipframe_rollback::{Replay, SeekableReplay};
use slipframe_rules::{Car, CarChoice, FRAMES_PER_SECOND, RaceFrameRules, RaceState};

use crate::language::Message;
use crate::medals::{Medal, Medals};
use crate::motion::Clip;
use crate::stage::GhostCar;
use crate::storage::Records;
use crate::words;

#[derive(Clone, Default)]
pub enum GhostChoice {
    #[default]
    OwnBest,
    Medal(Medal),
    /// The car in one seat of any replay.
    Replay(Box<Replay<RaceFrameRules>>, usize),
    /// The best lap of a time trial, which is what a league's board ranks.
    BestLap(Box<Replay<RaceFrameRules>>),
    Nobody,
}

pub struct Ghost {
    pub name: Message,
    seekable: SeekableReplay<RaceFrameRules>,
    seat: usize,
    /// A medal's ghost is the author's lap, taking so many times as long.
    slowness: f64,
    /// The race clock as it reached each checkpoint, the start first.
    checkpoints_ms: Vec<u32>,
    /// If only one flying lap is raced, the checkpoint at which it began. It sets out as the player
    /// begins their second lap.
    flying_start: Option<usize>,
}

/// How many laps came before a time trial's best.
fn laps_before_best(replay: &Replay<RaceFrameRules>) -> usize {
    let [times, _] = lap_times_ms(replay);
    (0..times.len()).min_by_key(|lap| times[*lap]).unwrap_or(0)
}

/// What it takes to race a time trial's best lap: a flying one needs another before it.
pub fn laps_against_best(replay: &Replay<RaceFrameRules>) -> u8 {
    if laps_before_best(replay) == 0 { 1 } else { 2 }
}

/// How many a car has passed in the whole race.
pub fn checkpoints(car: &Car) -> usize {
    car.laps_done() as usize * car.sector_times_ms().len() + car.sector()
}

/// The race clock as a car passed the checkpoint that it has just reached. A lap's end is exact.
fn passed_at_ms(state: &RaceState, seat: usize) -> u32 {
    let car = state.car(seat);
    car.finish_ms().unwrap_or(if car.sector() == 0 {
        car.lap_started_ms()
    } else {
        state.clock_ms()
    })
}

fn driver(replay: &Replay<RaceFrameRules>, seat: usize) -> Message {
    Message::quoting(words::name(&replay.players()[seat]))
}

impl GhostChoice {
    /// Reads and plays a whole replay, so it belongs in the background.
    pub fn load(
        &self,
        rules: &RaceFrameRules,
        records: &Records,
    ) -> Result<Option<Ghost>, Message> {
        Ok(match self {
            Self::OwnBest => records
                .ghost(rules)?
                .map(|best| Ghost::new(message!("ghost-own-best"), &best, 0, 1.0)),
            Self::Medal(medal) => {
                AuthorLap::of(rules.track()).zip(Medals::of(rules.track())).map(|(lap, medals)| {
                    let [own_ms, author_ms] = [medals.time_ms(*medal), lap.lap_ms].map(f64::from);
                    Ghost::new(medal.name(), &lap.replay, 0, own_ms / author_ms)
                })
            }
            Self::Replay(replay, seat) => {
                Some(Ghost::new(driver(replay, *seat), replay, *seat, 1.0))
            }
            Self::BestLap(replay) => {
                let sectors = rules.track().checkpoints().len();
                let flying_start = Some(laps_before_best(replay) * sectors).filter(|it| *it > 0);
                Some(Ghost { flying_start, ..Ghost::new(driver(replay, 0), replay, 0, 1.0) })
            }
            Self::Nobody => None,
        })
    }
}

impl Ghost {
    fn new(name: Message, replay: &Replay<RaceFrameRules>, seat: usize, slowness: f64) -> Self {
        let mut checkpoints_ms = Vec::new();
        for state in replay.states() {
            let count = checkpoints_ms.len().max(checkpoints(state.car(seat)) + 1);
            checkpoints_ms
                .resize(count, (f64::from(passed_at_ms(&state, seat)) * slowness).round() as u32);
        }

        Self {
            name,
            seekable: replay.seekable(),
            seat,
            slowness,
            checkpoints_ms,
            flying_start: None,
        }
    }

    pub fn choice(&self) -> CarChoice {
        self.seekable.replay().game().cars()[self.seat]
    }

    /// How many checkpoints and milliseconds its own race is ahead of the player's, once it has set out.
    fn offset(&self, player: &Car) -> Option<(usize, i64)> {
        let Some(start) = self.flying_start else { return Some((0, 0)) };
        // At the finish, the lap that has just begun is not the one that was raced.
        let raced_ms = player.last_lap_ms().filter(|_| player.finish_ms().is_some()).unwrap_or(0);
        let set_out_ms = Some(player.lap_started_ms() - raced_ms).filter(|ms| *ms > 0)?;
        let ahead_ms = i64::from(*self.checkpoints_ms.get(start)?) - i64::from(set_out_ms);
        Some((start - player.sector_times_ms().len(), ahead_ms))
    }

    /// How long after it the player has reached the checkpoint that they have just passed.
    pub fn gap_ms(&self, state: &RaceState) -> Option<i64> {
        let (more, ahead_ms) = self.offset(state.car(0))?;
        let own_ms = *self.checkpoints_ms.get(checkpoints(state.car(0)) + more)?;
        Some(i64::from(passed_at_ms(state, 0)) + ahead_ms - i64::from(own_ms))
    }

    /// Where it is so many frames after the lights have gone green.
    pub fn car(&self, since_green: f64, player: &Car) -> Option<GhostCar> {
        let ahead = self.offset(player)?.1 as f64 * f64::from(FRAMES_PER_SECOND) / 1000.0;
        let green = f64::from(self.seekable.replay().game().initial_state().countdown_frames());
        let now = (green + ahead + since_green / self.slowness).max(0.0);
        let clip = Clip::around(now, |frame| self.seekable.state_at(frame));
        Some(GhostCar { clip, seat: self.seat, car: self.choice() })
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::BotLevel;

    use super::*;
    use crate::fixtures::{bot_result, rules_for};
    use crate::storage::Folders;

    #[test]
    fn each_medals_ghost_finishes_in_that_medals_time() {
        let (rules, folder) = (rules_for("knot", 1, false), tempfile::tempdir().unwrap());
        let records = Records::new(&Folders::within(folder.path()));
        for medal in Medal::ALL {
            let ghost = GhostChoice::Medal(medal).load(&rules, &records).unwrap().unwrap();
            let time_ms = Medals::of(rules.track()).unwrap().time_ms(medal);
            let at =
                |ms: u32| ghost.car(f64::from(ms) * 0.06, rules.initial_state().car(0)).unwrap();
            let laps = |ms: u32| at(ms).clip.state().car(0).laps_done();
            assert_eq!(ghost.checkpoints_ms[3], time_ms);
            assert_eq!([laps(time_ms - 60), laps(time_ms + 60)], [0, 1]);
        }
    }

    #[test]
    fn a_boards_ghost_drives_only_its_best_lap_beside_the_players_second() {
        let folder = tempfile::tempdir().unwrap();
        let records = Records::new(&Folders::within(folder.path()));
        let run = bot_result(&rules_for("oval", 5, false), BotLevel::Hard).replay;
        let best_ms = *lap_times_ms(&run)[0].iter().min().unwrap();
        assert!(laps_before_best(&run) > 1);
        let rules = rules_for("oval", laps_against_best(&run), false);
        let ghost = GhostChoice::BestLap(Box::new(run)).load(&rules, &records).unwrap().unwrap();

        let own = bot_result(&rules, BotLevel::Easy).replay;
        let seen = |state: &RaceState| ghost.car(f64::from(state.clock_ms()) * 0.06, state.car(0));
        let at_line = own.states().find(|state| seen(state).is_some()).unwrap();
        assert_eq!(checkpoints(at_line.car(0)), 3);
        assert!(seen(&at_line).unwrap().clip.state().car(0).gate() <= 1);
        let finish = own.states().find(|state| state.car(0).finish_ms().is_some()).unwrap();
        assert_eq!(ghost.gap_ms(&finish), Some(i64::from(lap_times_ms(&own)[0][1] - best_ms)));
    }
}
