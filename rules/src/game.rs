//! The race as a game of `slipframe-rollback`.

use slipframe_rollback::{Game, MatchTerms, Outcome};

use crate::input::QuantizedInput;
use crate::model::CarChoice;
use crate::rules::RaceFrameRules;
use crate::state::{RacePhase, RaceState};
use crate::stored::{self, StoredRules};

const _: () = assert!(crate::FRAMES_PER_SECOND == slipframe_rollback::FRAMES_PER_SECOND);

impl RaceFrameRules {
    /// These rules after `played` races: the players change sides of the grid each time.
    pub fn for_rematch(&self, played: u32) -> Self {
        let mut rules = self.clone();
        rules.options.swap_grid ^= played % 2 == 1;
        rules
    }
}

impl Game for RaceFrameRules {
    const NAME: &'static str = "Slipframe";
    const VERSION: u16 = crate::RULES_VERSION;
    const OLDEST_VERSION: u16 = 1;
    const RESIGN: QuantizedInput = QuantizedInput::RESIGN;
    const CORRECTION_UNIT: &'static str = "mm";
    const PART: &'static str = "lap";

    type State = RaceState;
    type Input = QuantizedInput;

    fn start(&self) -> RaceState {
        self.initial_state()
    }

    fn advance(&self, state: &RaceState, inputs: [QuantizedInput; 2]) -> RaceState {
        self.advance_one_frame(state, inputs)
    }

    fn outcome(&self, state: &RaceState) -> Option<Outcome> {
        match (state.phase(), state.winner()) {
            (RacePhase::Finished, Some(winner)) if state.is_forfeit() => {
                Some(Outcome::Forfeit { winner })
            }
            (RacePhase::Finished, winner) => Some(Outcome::Finished { winner }),
            (RacePhase::Abandoned, _) => Some(Outcome::Abandoned),
            _ => None,
        }
    }

    fn is_decided(&self, state: &RaceState) -> bool {
        state.first != 0
    }

    fn validate(&self, state: &RaceState) -> Result<(), String> {
        self.validate_state(state).map_err(|error| error.to_string())
    }

    fn frames_played(&self, state: &RaceState) -> Option<u32> {
        Some(state.frame())
    }

    fn checksum(state: &RaceState) -> u64 {
        state.checksum()
    }

    fn for_match(&self, terms: &MatchTerms) -> Result<Self, String> {
        let [host, guest] = terms.choices.each_ref().map(|bytes| CarChoice::from_bytes(bytes));
        Ok(self.for_rematch(terms.played).with_cars([host?, guest?]))
    }

    fn mark_apart(&self, input: QuantizedInput, apart: bool) -> Option<QuantizedInput> {
        self.has_apart_mark().then(|| input.with_apart(apart))
    }

    fn advance_apart(&self, state: &RaceState, seat: usize, input: QuantizedInput) -> RaceState {
        self.advance_guessing(state, seat, input)
    }

    fn correction(&self, shown: &RaceState, corrected: &RaceState) -> Option<u32> {
        let moved_mm = |seat| {
            let [from, to] = [shown, corrected].map(|state| state.car(seat).position());
            let [x, y] = [(from.x, to.x), (from.y, to.y)]
                .map(|(from, to)| to.times(1000) - from.times(1000));
            (x * x + y * y).isqrt() as u32
        };
        Some(moved_mm(0).max(moved_mm(1)))
    }

    /// The leader's.
    fn part(&self, state: &RaceState) -> Option<u32> {
        if self.is_duel() {
            let progress = state.cars.map(|car| car.place.progress.max(0) as u32);
            return Some(progress[0].max(progress[1]) / self.track.gate_count() + 1);
        }
        let laps_done = state.car(0).laps_done().max(state.car(1).laps_done());
        Some(laps_done.saturating_add(1).min(self.options.laps.into()))
    }

    fn version(&self) -> u16 {
        self.version
    }

    // The layout says its own version. It is checked apart from postcard, which would drop the cause.
    fn read_setup(_version: u16, bytes: &[u8]) -> Result<Self, String> {
        slipframe_rollback::decode::<StoredRules>(bytes)?.try_into()
    }

    fn write_state(&self, state: &RaceState) -> Vec<u8> {
        stored::state::with_bytes(self.version.into(), state, <[u8]>::to_vec)
    }

    fn read_state(&self, bytes: &[u8]) -> Option<RaceState> {
        stored::state::read(self.version.into(), bytes, self.initial_state())
    }
}
