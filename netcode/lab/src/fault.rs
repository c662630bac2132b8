//! `--inject-desync`: a fault on purpose, to see it caught.

use serde::{Deserialize, Serialize};
use slipframe_rollback::{Game, Outcome};
use slipframe_rules::{Car, QuantizedInput, RaceFrameRules, RaceState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Flips a bit of the second car, as failing memory or a cheat would. Each seat flips another
/// bit, since two peers with the same fault would still agree.
pub fn corrupt(rules: &RaceFrameRules, state: &mut RaceState, seat: usize) {
    let mut flips =
        (size_of::<RaceState>() - size_of::<Car>() + 1..size_of::<RaceState>()).map(|byte| {
            let mut flipped = *state;
            bytemuck::bytes_of_mut(&mut flipped)[byte] ^= 0x10 << seat;
            flipped
        });
    *state = flips.find(|flipped| rules.validate_state(flipped).is_ok()).unwrap_or(*state);
}

/// Rules under which one frame is corrupted the first time that it is simulated, and never again.
#[derive(Clone, Serialize, Deserialize)]
pub struct FaultyRules {
    rules: RaceFrameRules,
    frame: u32,
    #[serde(skip)]
    has_struck: Arc<AtomicBool>,
}

impl FaultyRules {
    pub fn new(rules: RaceFrameRules, frame: u32) -> Self {
        Self { rules, frame, has_struck: Arc::default() }
    }
}

impl Game for FaultyRules {
    const NAME: &'static str = RaceFrameRules::NAME;
    const VERSION: u16 = RaceFrameRules::VERSION;
    const RESIGN: QuantizedInput = RaceFrameRules::RESIGN;

    type State = RaceState;
    type Input = QuantizedInput;

    fn start(&self) -> RaceState {
        self.rules.start()
    }

    fn advance(&self, state: &RaceState, inputs: [QuantizedInput; 2]) -> RaceState {
        let mut next = self.rules.advance(state, inputs);
        if next.frame() == self.frame && !self.has_struck.swap(true, Ordering::Relaxed) {
            corrupt(&self.rules, &mut next, 0);
        }
        next
    }

    fn outcome(&self, state: &RaceState) -> Option<Outcome> {
        self.rules.outcome(state)
    }

    fn validate(&self, state: &RaceState) -> Result<(), String> {
        self.rules.validate(state)
    }
}
