//! A second game on the same netcode: two bots pull on a rope.
//!
//! ```text
//! tug_of_war synctest
//! tug_of_war play SERVER ROOM REPLAY [--cheat]
//! tug_of_war verify REPLAY
//! tug_of_war diff REPORT REPORT
//! ```

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use slipframe_netcode::{
    Game, Meeting, Outcome, Peer, PeerSettings, Phase, PlainDriver, RaceResult, Recording, Replay,
    synctest,
};
use std::error::Error;
use std::time::{Duration, Instant};

/// What the host chooses.
#[derive(Clone, Serialize, Deserialize)]
struct TugOfWar {
    winning_line: u16,
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
struct Rope {
    frame: u32,
    /// Towards seat 0.
    offset: i32,
    stamina: [i32; 2],
    gave_up: [u32; 2],
}

const REST: u8 = 0;
const PULL: u8 = 1;
const FULL_STAMINA: i32 = 60;

impl Game for TugOfWar {
    const NAME: &'static str = "Tug of war";
    const VERSION: u16 = 1;
    const RESIGN: u8 = u8::MAX;

    type State = Rope;
    type Input = u8;

    fn start(&self) -> Rope {
        Rope { stamina: [FULL_STAMINA; 2], ..Rope::zeroed() }
    }

    fn advance(&self, rope: &Rope, inputs: [u8; 2]) -> Rope {
        let mut next = Rope { frame: rope.frame.wrapping_add(1), ..*rope };
        for (seat, direction) in [(0, 1), (1, -1)] {
            let pulls = inputs[seat] == PULL;
            next.offset += if pulls { direction * rope.stamina[seat] } else { 0 };
            next.stamina[seat] =
                (rope.stamina[seat] + if pulls { -1 } else { 2 }).clamp(0, FULL_STAMINA);
            next.gave_up[seat] |= u32::from(inputs[seat] == Self::RESIGN);
        }
        if self.outcome(rope).is_some() { *rope } else { next }
    }

    fn outcome(&self, rope: &Rope) -> Option<Outcome> {
        let over_the_line = rope.offset.unsigned_abs() >= u32::from(self.winning_line);
        match rope.gave_up {
            [0, 0] => over_the_line
                .then_some(Outcome::Finished { winner: Some(usize::from(rope.offset < 0)) }),
            [0, _] => Some(Outcome::Forfeit { winner: 0 }),
            [_, 0] => Some(Outcome::Forfeit { winner: 1 }),
            _ => Some(Outcome::Abandoned),
        }
    }

    fn validate(&self, rope: &Rope) -> Result<(), String> {
        let is_possible = rope.offset.unsigned_abs() < 1 << 20
            && rope.stamina.iter().all(|left| (0..=FULL_STAMINA).contains(left));
        is_possible.then_some(()).ok_or_else(|| "the rope or a stamina is out of range".to_owned())
    }
}

/// Seat 0 paces itself, and seat 1 does not.
fn bot(seat: usize, rope: &Rope) -> u8 {
    if rope.frame % [30, 90][seat] < [20, 80][seat] { PULL } else { REST }
}

fn play(
    game: TugOfWar,
    [server, room, replay]: [&str; 3],
    cheat: bool,
) -> Result<RaceResult<TugOfWar>, Box<dyn Error>> {
    let mut settings = PeerSettings::default();
    settings.recording = Recording::File { path: replay.into(), overwrite: false };
    settings.conditions.latency_ms = 100;
    let mut peer = Peer::connect(&server.parse()?, Meeting::Room(room.parse()?), game, settings);
    let mut driver = PlainDriver::with_fault(move |_, rope: &mut Rope| {
        rope.offset -= if cheat && rope.frame == 50 { 500 } else { 0 };
    });
    let mut result = None;
    while peer.phase() != Phase::Closed {
        peer.set_ready(result.is_none());
        peer.tick(Instant::now(), &mut driver, |_, seat, rope| bot(seat, rope));
        if let Some(ended) = peer.take_result() {
            result = Some(ended);
            peer.leave();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    result.ok_or_else(|| peer.error().map(ToString::to_string).unwrap_or_default().into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let game = TugOfWar { winning_line: 3000 };
    let load = |path: &str| Replay::<TugOfWar>::load(path.as_ref());
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["synctest"] => println!(
            "{} frames passed",
            synctest(&game, 7, 3600, |_, rope| [bot(0, rope), bot(1, rope)])?.0
        ),
        ["play", server, room, replay, ref flags @ ..] => {
            let result = play(game, [server, room, replay], flags == ["--cheat"])?;
            eprintln!("{} rollbacks", result.stats.unwrap_or_default().rollbacks);
            println!("{} after {} frames", result.outcome, result.frames);
        }
        ["verify", replay] => {
            let result = load(replay)?.verify()?;
            println!("{} after {} frames", result.outcome, result.frames);
        }
        ["diff", a, b] => println!(
            "{}",
            load(a)?.difference(&load(b)?).first_state.ok_or("the states are the same")?
        ),
        _ => {
            return Err(
                "usage: synctest | play SERVER ROOM REPLAY [--cheat] | verify REPLAY | diff A B"
                    .into(),
            );
        }
    }
    Ok(())
}
