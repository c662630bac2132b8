//! The run that a time trial is driven against, and how the player compares with it.

use slipframe_netcode::racing::AuthorLap;
use slipframe_rollback::{Replay, SeekableReplay};
use slipframe_rules::{Car, RaceFrameRules, RaceState};

use crate::medals::{Medal, Medals};
use crate::motion::Clip;
use crate::stage::GhostCar;
use crate::storage::{MAX_NAME_CHARACTERS, Records};
use crate::words;

#[derive(Clone, Default)]
pub enum GhostChoice {
    #[default]
    OwnBest,
    Medal(Medal),
    /// The car in one seat of any replay.
    Replay(Box<Replay<RaceFrameRules>>, usize),
    Nobody,
}

pub struct Ghost {
    pub name: String,
    seekable: SeekableReplay<RaceFrameRules>,
    seat: usize,
    /// A medal's ghost is the author's lap, taking so many times as long.
    slowness: f64,
    /// The race clock as it reached each checkpoint, the start first.
    checkpoints_ms: Vec<u32>,
}

/// How many a car has passed in the whole race.
pub fn checkpoints(car: &Car) -> usize {
    car.laps_done() as usize * car.sector_times_ms().len() + car.sector()
}

/// The race clock as a car passed the checkpoint that it has just reached. A lap's end is exact.
pub fn passed_at_ms(state: &RaceState, seat: usize) -> u32 {
    let car = state.car(seat);
    car.finish_ms().unwrap_or(if car.sector() == 0 {
        car.lap_started_ms()
    } else {
        state.clock_ms()
    })
}

impl GhostChoice {
    /// Reads and plays a whole replay, so it belongs in the background.
    pub fn load(&self, rules: &RaceFrameRules, records: &Records) -> anyhow::Result<Option<Ghost>> {
        Ok(match self {
            Self::OwnBest => {
                records.ghost(rules)?.map(|best| Ghost::new("Your best", &best, 0, 1.0))
            }
            Self::Medal(medal) => {
                AuthorLap::of(rules.track()).zip(Medals::of(rules.track())).map(|(lap, medals)| {
                    let [own_ms, author_ms] = [medals.time_ms(*medal), lap.lap_ms].map(f64::from);
                    Ghost::new(&format!("{medal:?}"), &lap.replay, 0, own_ms / author_ms)
                })
            }
            Self::Replay(replay, seat) => {
                Some(Ghost::new(&replay.players()[*seat], replay, *seat, 1.0))
            }
            Self::Nobody => None,
        })
    }
}

impl Ghost {
    fn new(name: &str, replay: &Replay<RaceFrameRules>, seat: usize, slowness: f64) -> Self {
        let mut checkpoints_ms = Vec::new();
        for state in replay.states() {
            let count = checkpoints_ms.len().max(checkpoints(state.car(seat)) + 1);
            checkpoints_ms
                .resize(count, (f64::from(passed_at_ms(&state, seat)) * slowness).round() as u32);
        }
        let name = words::shortened(name, MAX_NAME_CHARACTERS);
        Self { name, seekable: replay.seekable(), seat, slowness, checkpoints_ms }
    }

    pub fn checkpoint_ms(&self, number: usize) -> Option<u32> {
        self.checkpoints_ms.get(number).copied()
    }

    /// Where it is so many frames after the lights have gone green.
    pub fn car(&self, since_green: f64) -> GhostCar {
        let (rules, seat) = (self.seekable.replay().game(), self.seat);
        let green = f64::from(rules.initial_state().countdown_frames());
        let now = (green + since_green / self.slowness).max(0.0);
        let clip = Clip::around(now, |frame| self.seekable.state_at(frame));
        GhostCar { clip, seat, car: rules.cars()[seat] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::rules_for;
    use crate::storage::Folders;

    #[test]
    fn each_medals_ghost_finishes_in_that_medals_time() {
        let (rules, folder) = (rules_for("knot", 1, false), tempfile::tempdir().unwrap());
        let records = Records::new(&Folders::within(folder.path()));
        for medal in Medal::ALL {
            let ghost = GhostChoice::Medal(medal).load(&rules, &records).unwrap().unwrap();
            let time_ms = Medals::of(rules.track()).unwrap().time_ms(medal);
            let laps = |ms: u32| ghost.car(f64::from(ms) * 0.06).clip.state().car(0).laps_done();
            assert_eq!(ghost.checkpoint_ms(3), Some(time_ms));
            assert_eq!([laps(time_ms - 60), laps(time_ms + 60)], [0, 1]);
        }
    }
}
