//! A match that goes on after a crash. To both ends it is as if the program had been suspended.

use super::PeeredMatch;
use crate::error::ConnectError;
use crate::game::{self, FRAME, FRAMES_PER_SECOND, Game, Outcome};
use crate::link::{Link, RejoinAnswer, RejoinRequest};
use crate::timeline::{Inputs, Journal, LATE_FRAMES, MAX_APART_FRAMES, Moment, Parameters};
use std::time::Instant;

/// The other peer says what our last inputs were, if they did not reach the disk. It is believed for
/// no more than this, which is ten times what a crash should lose.
const MAX_UNSAVED_FRAMES: usize = FRAMES_PER_SECOND as usize;
/// How far the other peer can have gone on while its answer was on its way.
const ANSWER_FRAMES: u32 = FRAMES_PER_SECOND / 2;

pub(super) struct Rejoining {
    run: i64,
    crashed_at: Instant,
    /// `None` if the match had yet to start.
    crashed_on: Option<u32>,
}

impl<G: Game> PeeredMatch<G> {
    pub fn after_crash(
        (now, unix_ms): (Instant, i64),
        crashed_at: Instant,
        journal: Journal<G>,
    ) -> (Self, RejoinRequest) {
        let Moment { frame: crashed_on, desyncs, .. } = journal.moment;
        let mut playing = Self::of(now, journal.into_timeline(now, unix_ms), 0);
        (playing.repair.desyncs, playing.limits.progressed_at) = (desyncs, crashed_at);
        playing.rejoining = Some(Rejoining { run: unix_ms, crashed_at, crashed_on });
        let inputs = playing.timeline.inputs();
        let request = RejoinRequest {
            run: unix_ms,
            own: inputs.local_count(),
            theirs: inputs.remote_count(),
        };
        (playing, request)
    }

    pub fn is_rejoining(&self) -> bool {
        self.rejoining.is_some()
    }

    pub fn awaits(&self, answer: &RejoinAnswer) -> bool {
        self.rejoining.as_ref().is_some_and(|rejoining| rejoining.run == answer.run)
    }

    /// For the journal. `unix_ms` is the date of `now`.
    pub fn moment(&self, now: Instant, unix_ms: i64) -> Moment {
        let frame = match &self.rejoining {
            Some(it) => it
                .crashed_on
                .map(|frame| frame.saturating_add(self.frames_missed_since(it.crashed_at, now))),
            None => {
                self.timeline.has_started().then(|| self.timeline.frame() + self.pacer.due.missed)
            }
        };
        Moment { unix_ms, frame, desyncs: self.repair.desyncs }
    }

    /// A match that waits has missed none.
    fn frames_missed_since(&self, crashed_at: Instant, now: Instant) -> u32 {
        let frames = ((now - crashed_at).div_duration_f32(FRAME) as u32).min(MAX_APART_FRAMES);
        if self.timeline.parameters().play_apart { frames } else { 0 }
    }

    pub fn rejoin(
        &mut self,
        now: Instant,
        answer: &RejoinAnswer,
        link: &mut Link,
    ) -> Result<(), ConnectError> {
        let Some(Rejoining { crashed_at, crashed_on, .. }) = self.rejoining else { return Ok(()) };
        let inputs = self.timeline.inputs();
        let missed = link
            .rejoin(now, answer, &mut self.exchange, inputs.held())
            .map_err(ConnectError::bad_peer)?;
        let has_resigned = inputs.local().last().is_some_and(|input| self.resigns(*input));
        if missed.own.len() > MAX_UNSAVED_FRAMES
            || !has_resigned && missed.own.iter().any(|input| self.resigns(*input))
        {
            return Err(ConnectError::UnsavedInputs);
        }
        let their_count = inputs.remote_count() + missed.theirs.len() as u32;
        self.check_window(their_count.saturating_sub(missed.own.len() as u32))?;
        self.mark_check.allow_for_outage(missed.theirs.len() as u32);
        self.check_marks(&missed.theirs)?;

        let (agreed, delay) =
            (self.timeline.frame(), u32::from(self.timeline.parameters().input_delay));
        let has_begun = their_count > agreed + delay;
        let crashed_on = crashed_on.or(has_begun.then_some(agreed));
        // Our own clock limits the frames that the other peer can make us miss. If it has crashed
        // too, it has not gone on.
        let by_clock =
            crashed_on.map(|it| it.saturating_add(self.frames_missed_since(crashed_at, now)));
        let present = by_clock
            .zip(crashed_on)
            .map(|(it, least)| it.min(their_count + ANSWER_FRAMES).max(least));
        self.frames_in_doubt = by_clock.zip(present).map_or(0, |(most, present)| most - present);
        self.timeline.rejoin(now, &missed, present);
        if let Some(present) = present {
            self.pacer.start_at(now);
            self.pacer.due.missed = present.saturating_sub(agreed);
        }
        (self.rejoining, self.limits.progressed_at) = (None, now);
        Ok(())
    }

    /// Whether this input of ours would give the match up.
    fn resigns(&self, input: G::Input) -> bool {
        let Parameters { ref game, seat, .. } = *self.timeline.parameters();
        let mut inputs = [G::Input::default(); 2];
        inputs[seat] = input;
        let next = game::advance(game, self.timeline.ledger().state(), inputs);
        input == G::RESIGN || game.outcome(&next) == Some(Outcome::Forfeit { winner: 1 - seat })
    }

    /// An answer that was long on its way left us behind, which the other peer's next inputs show.
    pub(super) fn miss_frames_in_doubt(&mut self) {
        let present = self.timeline.frame() + self.pacer.due.missed;
        let behind = self.timeline.inputs().remote_count().saturating_sub(present);
        if behind > LATE_FRAMES {
            let missed = behind.min(self.frames_in_doubt);
            self.frames_in_doubt -= missed;
            self.pacer.due.missed += missed;
        }
    }

    /// The other peer's program has been started again. Gives the inputs to answer it from.
    pub fn welcome_back(&mut self, request: RejoinRequest) -> &Inputs<G> {
        self.exchange.rewind(request.theirs);
        self.timeline.count_rejoin(1 - self.timeline.parameters().seat);
        self.timeline.inputs()
    }
}
