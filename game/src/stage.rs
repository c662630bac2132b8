//! The race that the window shows this frame, whichever kind of session it comes from.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;
use slipframe_rules::{Car, CarChoice, Duel, RaceFrameRules, RaceState};

use crate::medals::Medal;
use crate::motion::{Clip, Presence, number};
use crate::{theme, words};

#[derive(Resource, Clone)]
pub struct Stage {
    pub run: RunId,
    pub rules: RaceFrameRules,
    pub names: [String; 2],
    /// The last few frames, which may rest on a prediction.
    pub clip: Clip,
    /// The newest state that no rollback can change.
    pub confirmed: RaceState,
    pub view: View,
    pub audience: Audience,
    /// A time trial, in which seat 1 is empty.
    pub solo: bool,
    pub is_lesson: bool,
    pub ghost: Option<GhostCar>,
    pub trial: Trial,
    /// What the players' races so far are called, and how many each seat has won.
    pub series_score: Option<(String, [u32; 2])>,
    /// Race time over real time: 0 while paused.
    pub speed: f32,
}

#[derive(Clone)]
pub struct GhostCar {
    pub clip: Clip,
    pub seat: usize,
    pub car: CarChoice,
}

/// How a time trial compares with its ghost and the record. A positive gap is time lost.
#[derive(Clone, Default)]
pub struct Trial {
    /// As it stood at the start.
    pub record_ms: Option<u32>,
    pub ghost_name: Option<String>,
    /// At the last checkpoint.
    pub gap_ms: Option<i64>,
    /// In each sector of this lap so far, or of the last.
    pub sector_gaps_ms: Vec<i64>,
    /// What its first lap is worth, once it is over.
    pub medal: Option<Medal>,
}

impl Trial {
    pub fn pass_checkpoint(&mut self, ended_sector: usize, gap_ms: i64) {
        self.sector_gaps_ms.truncate(ended_sector);
        self.sector_gaps_ms.push(gap_ms - self.gap_ms.replace(gap_ms).unwrap_or(0));
    }
}

/// One unbroken run of frames. At a new one, the view forgets what it was blending or playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunId(u64);

impl RunId {
    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Seat(usize),
    /// One camera that keeps both cars in sight.
    Both,
    /// A half of the window for each seat.
    Split,
}

impl View {
    /// The next camera that a spectator can choose.
    pub fn next(self) -> Self {
        match self {
            Self::Seat(0) => Self::Seat(1),
            Self::Seat(_) => Self::Both,
            Self::Both | Self::Split => Self::Seat(0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    /// The race is a backdrop to a menu: no HUD and no engines.
    Nobody,
    Driver,
    Spectator,
}

impl Stage {
    pub fn new(run: RunId, rules: &RaceFrameRules, names: &[String; 2], clip: Clip) -> Self {
        Self {
            run,
            rules: rules.clone(),
            names: names.each_ref().map(|name| words::name(name)),
            confirmed: *clip.state(),
            clip,
            view: View::Seat(0),
            audience: Audience::Nobody,
            solo: false,
            ghost: None,
            is_lesson: false,
            trial: Trial::default(),
            series_score: None,
            speed: 1.0,
        }
    }

    pub fn state(&self) -> &RaceState {
        self.clip.state()
    }

    pub fn car(&self, seat: usize) -> &Car {
        self.state().car(seat)
    }

    pub fn paint(&self, seat: usize) -> Color {
        theme::paint(self.rules.cars()[seat])
    }

    /// The seats that have a car in them.
    pub fn seats(&self) -> std::ops::Range<usize> {
        0..if self.solo { 1 } else { 2 }
    }

    /// A race can end apart, and nothing is in doubt once that is confirmed.
    pub fn is_apart(&self) -> bool {
        self.state().is_apart() && !self.confirmed.is_over()
    }

    /// While the cars drive apart, the one that the camera is not on is a ghost.
    pub fn presence(&self, seat: usize) -> Presence {
        match self.audience {
            _ if !self.is_apart() || self.view == View::Seat(seat) => Presence::Solid,
            Audience::Spectator => Presence::Apart,
            Audience::Driver | Audience::Nobody => Presence::Guessed,
        }
    }

    pub fn duel(&self) -> Option<Duel> {
        self.rules.duel(self.state())
    }

    /// In a duel, the seat whose point is winding up. Until that is confirmed, it is only near.
    pub fn point_taker(&self) -> Option<usize> {
        let (shown, confirmed) = (self.duel()?, self.rules.duel(&self.confirmed)?);
        let is_to_come = shown.rounds() == confirmed.rounds() && !self.confirmed.is_over();
        confirmed.taker().filter(|_| is_to_come)
    }

    /// In a duel, the car in front, and its lead as a share of the distance that takes a point.
    pub fn point_nearness(&self) -> Option<(usize, f32)> {
        let (duel, lead_mm) = (self.duel()?, self.rules.lead_mm(self.state()));
        let share = match duel.taker() {
            _ if self.is_apart() || self.state().is_over() => 0.0,
            Some(_) => 1.0,
            None => (lead_mm.abs() as f32 / duel.distance_mm().max(1) as f32).min(1.0),
        };
        Some((duel.taker().unwrap_or(usize::from(lead_mm < 0)), share))
    }

    pub fn camera_name(&self) -> String {
        match self.view {
            View::Seat(seat) if !self.rules.is_duel() => self.names[seat].clone(),
            _ => tr!("camera-both"),
        }
    }
}

/// How hard a car's tyres are sliding, from 0 to 1, for squeal, smoke and rubber alike.
pub fn tyre_slide(car: &Car) -> f32 {
    let sideways = (number(car.slip()).abs() - 2.5) / 7.0;
    let braking = if car.is_braking() { 0.45 } else { 0.0 };
    sideways.max(braking).min(1.0) * ((number(car.speed()) - 6.0) / 10.0).clamp(0.0, 1.0)
}
