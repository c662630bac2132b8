//! Whether a track can be lapped from its grid. The rules accept a few corners that no car fits round.

use slipframe_message::message;
use slipframe_rules::{
    Advice, Bot, BotLevel, FRAMES_PER_SECOND, RaceFrameRules, RaceOptions, Track, TrackError,
    Trouble, Tuning,
};

use crate::line::millimetres;

/// The cosine of the turn from one gate to the next in a corner of a 4 m radius. Any wider one can
/// be driven, so a track without one is spared the lap.
const TIGHT_COSINE: f64 = 0.875;
/// Time enough to back off a barrier, and to be put back on the road several times.
const PATIENCE_FRAMES: u32 = 40 * FRAMES_PER_SECOND;

/// The grid and the first acceleration.
pub(crate) const START_GATES: usize = 15;

/// Where the car that came furthest came no further.
pub(crate) struct Stuck {
    pub gate: usize,
}

impl Stuck {
    pub fn error(&self, track: &Track) -> TrackError {
        let (line, gates) = (track.centre_line(), track.gates());
        let [x, y] = gates[self.gate].centre().to_num().map(millimetres);
        let nearest = line.iter().min_by_key(|point| (point.x - x).abs() + (point.y - y).abs());
        let mut error = TrackError::at(
            nearest.map_or(0, |point| point.line),
            message!(
                "track-corner-too-tight",
                "the road doubles back on itself here, too tightly for a car to get round"
            ),
        );
        error.place = Some([x - line[0].x, y - line[0].y]);
        error.trouble = Some(Trouble::Sharp);
        error.advice = Some(Advice::CheckOrder { or_scale: None });
        error
    }
}

pub(crate) fn checked(track: Track) -> Result<Track, TrackError> {
    drive(&track).map_err(|stuck| stuck.error(&track)).map(|()| track)
}

/// Two bots try. One that finishes is proof enough, once the other has left the grid.
pub(crate) fn drive(track: &Track) -> Result<(), Stuck> {
    let (gates, count) = (track.gates(), track.gates().len());
    let is_tight = |at: usize| {
        let [[x, y], [next_x, next_y]] =
            [at, (at + 1) % count].map(|it| gates[it].forward().to_num::<f64>());
        x * next_x + y * next_y < TIGHT_COSINE
    };
    if !(0..count).any(is_tight) {
        return Ok(());
    }
    let options = RaceOptions { laps: 1, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(track.clone(), Tuning::standard(), options)
        .expect("the standard rules take any track");
    let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 0));
    let mut state = rules.initial_state();
    let (mut driven, mut furthest, mut waited) = ([0; 2], (0, state.car(0).gate()), 0);
    while (0..2).all(|seat| state.car(seat).finish_ms().is_none())
        || driven.iter().any(|gates| *gates < START_GATES as isize)
    {
        if state.is_over() {
            return Err(Stuck { gate: 0 });
        }
        let next = rules.advance_one_frame(&state, bots.each_mut().map(|bot| bot.drive(&state)));
        for (seat, driven) in driven.iter_mut().enumerate() {
            let (from, to) = (state.car(seat).gate(), next.car(seat).gate());
            *driven += ((to + count + count / 2 - from) % count) as isize - (count / 2) as isize;
            if *driven > furthest.0 {
                (furthest, waited) = ((*driven, to), 0);
            }
        }
        (state, waited) = (next, waited + 1);
        if waited > PATIENCE_FRAMES {
            // Elsewhere an obstacle or ice has beaten the bots, and a player may do better.
            let mut near = (0..=20).map(|step| (furthest.1 + count + step - 10) % count);
            return near.find(|at| is_tight(*at)).map_or(Ok(()), |gate| Err(Stuck { gate }));
        }
    }
    Ok(())
}
