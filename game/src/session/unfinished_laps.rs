//! The laps of a race that is under way, which count even if it never reaches its results.

use std::ops::Range;

use bevy::prelude::*;
use slipframe_rules::{RaceFrameRules, RaceState};

use super::summary::award_medal;
use crate::language::Message;
use crate::notices::Notices;
use crate::storage::Records;
use crate::words;

/// They are saved when the race is left, and not at the line, where the disk would hold up a frame.
/// Dropping this saves them too, since a window that closes runs no more systems.
pub struct UnfinishedLaps {
    rules: RaceFrameRules,
    /// Those that people drive.
    seats: Range<usize>,
    /// With its seat.
    best_ms: Option<(u32, usize)>,
    /// Of a time trial, for its medal.
    pub first_lap_ms: Option<u32>,
    records: Records,
}

impl Drop for UnfinishedLaps {
    fn drop(&mut self) {
        if let Err(error) = self.save() {
            warn!("{error}");
        }
    }
}

impl UnfinishedLaps {
    pub fn new(rules: &RaceFrameRules, seats: Range<usize>, records: &Records) -> Self {
        let (rules, records) = (rules.clone(), records.clone());
        Self { rules, seats, best_ms: None, first_lap_ms: None, records }
    }

    pub fn follow(&mut self, confirmed: &RaceState) {
        let best = |seat| Some((confirmed.car(seat).best_lap_ms()?, seat));
        self.best_ms = self.seats.clone().filter_map(best).min();
    }

    /// For a race that has a result, which decides what counts.
    pub fn forget(mut self) {
        (self.best_ms, self.first_lap_ms) = (None, None);
    }

    /// Saves them, and tells the player what they have won.
    pub fn keep(mut self, records: &mut Records, notices: &mut Notices) {
        if self.best_ms.is_some() {
            notices.or_report(self.save()).into_iter().flatten().for_each(|it| notices.tell(it));
            notices.or_report(records.read());
        }
    }

    fn save(&mut self) -> Result<Vec<Message>, Message> {
        let (best_ms, first_lap_ms) = (self.best_ms.take(), self.first_lap_ms.take());
        let Some((lap_ms, seat)) = best_ms else { return Ok(Vec::new()) };
        self.records.update(|update| {
            let mut news = Vec::new();
            if update.enter_lap(&self.rules, seat, lap_ms) {
                news.push(message!("new-lap-record", time = words::time(lap_ms)));
            }
            if let Some(lap_ms) = first_lap_ms
                && let Some((medal, true)) = award_medal(update, &self.rules, lap_ms)
            {
                news.push(message!("first-lap-medal", medal = medal.full_name()));
            }
            Ok(news)
        })
    }
}
