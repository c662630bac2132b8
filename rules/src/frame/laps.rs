//! Checkpoints, lap times and the wrong-way warning.
//!
//! Going backwards takes progress away, and a checkpoint counts only the first time that progress
//! reaches it. So rocking over a line or reversing round the track gains nothing.

use crate::car::{Car, PlayerStatus};
use crate::math::{Fixed, Vec2};
use crate::rules::RaceFrameRules;
use crate::state::clock_ms;
use crate::track::{SECTORS, Track};
use crate::tuning::Tuning;

/// The progress at which a car has passed `count` checkpoints.
pub(crate) fn checkpoint_progress(track: &Track, count: u32) -> i32 {
    (count * track.gate_count() / SECTORS as u32) as i32
}

/// Times a car that moved from `start` in this frame. If that finished its race, returns how far
/// into the frame it crossed the line.
pub(super) fn time(
    car: &mut Car,
    start: Vec2,
    clock_frames: u32,
    rules: &RaceFrameRules,
) -> Option<Fixed> {
    let track = &rules.track;
    if car.status() != PlayerStatus::Racing {
        return None;
    }
    // A whole lap backwards ends where it began, and need not be driven again.
    let lap = track.gate_count() as i32;
    if car.place.progress < checkpoint_progress(track, car.timing.checkpoints) - lap {
        car.place.progress += lap;
    }
    let checkpoint = checkpoint_progress(track, car.timing.checkpoints + 1);
    if car.place.progress < checkpoint {
        return None;
    }

    let line = track.gate(track.wrap(checkpoint));
    let short = -line.ahead(start);
    let share = short.share_of(short + line.ahead(car.position));
    // Zero means "no time yet".
    let now_ms = clock_ms(clock_frames, share).max(1);
    let sector = car.sector();
    let timing = &mut car.timing;
    timing.checkpoints += 1;
    timing.sector_ms[sector] = now_ms - timing.sector_started_ms;
    timing.sector_started_ms = now_ms;
    if sector + 1 < SECTORS {
        return None;
    }

    timing.last_lap_ms = now_ms - timing.lap_started_ms;
    timing.lap_started_ms = now_ms;
    if timing.best_lap_ms == 0 || timing.last_lap_ms < timing.best_lap_ms {
        timing.best_lap_ms = timing.last_lap_ms;
    }
    if car.laps_done() < u32::from(rules.options.laps) {
        return None;
    }
    car.timing.finish_ms = now_ms;
    car.status = PlayerStatus::Finished as u8;
    Some(share)
}

/// Warns a car that both faces and moves the wrong way. Backing off a barrier is not that.
pub(super) fn watch_direction(car: &mut Car, track: &Track, tuning: &Tuning) {
    let forward = track.gate(car.place.gate).forward();
    if car.heading.dot(forward) >= Fixed::ZERO || car.status() != PlayerStatus::Racing {
        car.wrong_way_frames = 0;
    } else if car.velocity.dot(forward) < -tuning.stuck_speed {
        car.wrong_way_frames = car.wrong_way_frames.saturating_add(1);
    }
    car.wrong_way = u8::from(car.wrong_way_frames >= tuning.wrong_way_frames);
}
