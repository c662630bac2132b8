//! A changed program in the second seat, with a perfect link. It drives better than its rival.

use std::time::{Duration, Instant};

use slipframe_netcode::league::protocol::Notice;
use slipframe_rollback::Game;
use slipframe_rollback::refereed::InputLink;
use slipframe_rules::{Bot, BotLevel, FRAMES_PER_SECOND, QuantizedInput, RaceFrameRules};

use crate::race::Race;

const SEAT: usize = 1;
/// When a trick that is played once comes.
const MID_RACE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trick {
    /// Marks every input, and so passes through the other car.
    StaysApart,
    /// The same, with each input sent late.
    HoldsBack,
    GoesSilent,
    /// Sends datagrams, but no more inputs.
    Withholds,
    Rewrites,
    /// Parks, and sends its inputs 40 s late, in the hope that its rival must stop for them.
    Trails,
}

impl Trick {
    pub const ALL: [Self; 6] = [
        Self::StaysApart,
        Self::HoldsBack,
        Self::GoesSilent,
        Self::Withholds,
        Self::Rewrites,
        Self::Trails,
    ];
}

pub struct Cheat {
    trick: Trick,
    link: InputLink,
    starts_at: Instant,
    script: Vec<QuantizedInput>,
    theirs: Vec<QuantizedInput>,
}

impl Cheat {
    pub fn new(trick: Trick, race: &Race, now: Instant) -> Self {
        let Notice::Start { start, .. } = race.start(now, SEAT) else { unreachable!() };
        let rules = RaceFrameRules::read_setup(start.rules, &start.setup).unwrap();
        let (mut bot, mut state) =
            (Bot::new(&rules, SEAT, BotLevel::Hard, 0), rules.initial_state());
        let mut script = Vec::new();
        while !state.is_over() {
            script.push(bot.drive(&state).with_apart(true));
            state = rules.advance_one_frame(&state, [<_>::default(), script[script.len() - 1]]);
        }
        if trick == Trick::Trails {
            script = vec![QuantizedInput::default().with_apart(true); 10 * script.len()];
        }
        let starts_at = now + Duration::from_millis(start.clock_ms.unsigned_abs().into());
        Self { trick, link: InputLink::new(now), starts_at, script, theirs: Vec::new() }
    }

    pub fn play(&mut self, race: &Race, now: Instant) {
        let held = Duration::from_millis(match self.trick {
            Trick::HoldsBack => 600,
            Trick::Trails => 40_000,
            _ => 0,
        });
        let due = (now - (self.starts_at + held)).as_secs_f64() * f64::from(FRAMES_PER_SECOND);
        let mut count = self.script.len().min(due as usize + 1);
        match self.trick {
            _ if count < MID_RACE => {}
            Trick::GoesSilent => return,
            Trick::Withholds => count = MID_RACE,
            Trick::Rewrites => {
                self.script[MID_RACE - 10] = self.script[MID_RACE - 10].with_fire(true);
                self.link = InputLink::new(now - Duration::from_secs(1));
            }
            Trick::StaysApart | Trick::HoldsBack | Trick::Trails => {}
        }
        let own = &self.script[..count];
        for datagram in self.link.transmit(now, own, &self.theirs) {
            race.receive(now, SEAT, 0, &datagram);
        }
        for datagram in race.transmit(now, SEAT, 0) {
            self.theirs
                .extend(self.link.receive(now, &datagram, own, &self.theirs).unwrap().inputs);
        }
    }
}
