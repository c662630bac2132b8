//! How a session ends: a farewell by every way there is, and then the wait for what decides a match.

use super::Session;
use super::playing::{Fault, LastWords, Parting};
use crate::error::ConnectError;
use crate::game::Game;
use crate::link::{Body, Farewell};
use crate::transport::{Command, Transport};
use slipframe_message::{Message, message};
use std::time::{Duration, Instant};

/// How long a resignation or a farewell may take to be acknowledged.
const PARTING_LIMIT: Duration = Duration::from_millis(1500);
/// A win can hang on the server's receipt, so that gets time for TCP to repeat itself.
const RECEIPT_LIMIT: Duration = Duration::from_secs(4);

/// How long a session stays after its farewell, to swap records over a link that works.
const SWAP_LIMIT: Duration = Duration::from_secs(5);

pub(super) struct Closing {
    since: Instant,
    farewell: Farewell,
    /// Whether the farewell is to go by every way at the next chance.
    pub is_due: bool,
    /// Whether the other player needs our farewell to reach a result.
    cuts_a_match_short: bool,
    /// A failed rejoin leaves the match to be decided as if nobody had come back.
    pub was_rejoining: bool,
    error: Option<ConnectError>,
}

impl Closing {
    fn swaps_records(&self) -> bool {
        use ConnectError::{Desynced, GameFailed, LinkLost, OpponentLeft};
        matches!(self.error, None | Some(OpponentLeft | Desynced | GameFailed { .. } | LinkLost))
    }

    /// A farewell could overtake the message from which the other side learns the same cause.
    fn is_silent(&self) -> bool {
        use ConnectError::{MatchRefused, VersionsDiffer};
        self.was_rejoining
            || matches!(self.error, Some(VersionsDiffer { .. } | MatchRefused { .. }))
    }
}

impl<G: Game> Session<G> {
    /// Resigns any match, and says farewell once that is over and the game's messages have arrived.
    pub fn leave(&mut self, now: Instant) {
        self.lobby.ready = false;
        self.leaving_since.get_or_insert(now);
        if let Some(playing) = &self.playing {
            return if playing.may_be_left() || self.is_deserted(now) {
                self.close(now, Farewell::GaveUp, None)
            } else {
                self.resign()
            };
        }
        // A match that is starting has begun for the guest, so it is resigned like any other.
        let is_done = self.game_messages.are_delivered() && !self.lobby.is_starting();
        if is_done || self.their_farewell.is_some() || self.has_waited_to_leave(now) {
            self.close(now, Farewell::Quit, None);
        }
    }

    fn has_waited_to_leave(&self, now: Instant) -> bool {
        self.leaving_since.is_some_and(|since| now - since > PARTING_LIMIT)
    }

    pub(super) fn is_deserted(&self, now: Instant) -> bool {
        self.their_farewell.is_none()
            && self.is_broken(now)
            && self.witness.other_deserted(self.link_worked_at)
    }

    /// Ends a match that is settled, and says farewell in one that cannot go on.
    pub(super) fn end_match_if_due(&mut self, now: Instant) {
        let Some(playing) = &self.playing else { return };
        let (farewell, error) = match self.their_farewell {
            _ if playing.is_settled() => return self.finish_match(now, None),
            Some(Farewell::Quit) => (Farewell::GaveUp, Some(ConnectError::OpponentLeft)),
            Some(Farewell::GaveUp) => (Farewell::GaveUp, Some(ConnectError::LinkLost)),
            None if self.has_waited_to_leave(now) => (Farewell::Quit, None),
            None if playing.time_left(now).is_zero() => {
                (Farewell::GaveUp, Some(ConnectError::LinkLost))
            }
            None => return,
        };
        self.close(now, farewell, error);
    }

    /// After our farewell, decides the match once nothing more that matters can arrive.
    pub(super) fn decide_match_if_due(&mut self, now: Instant) {
        let (Some(playing), Some(closing)) = (&self.playing, &self.closing) else { return };
        let has_receipt = self.witness.has_receipt;
        let awaits_receipt = !has_receipt && self.witness.we_stayed(self.link_worked_at);
        let knows_enough = match self.their_farewell.filter(|_| playing.has_their_last_input()) {
            Some(Farewell::Quit) => true,
            Some(Farewell::GaveUp) => has_receipt || playing.is_all_acknowledged(),
            None => has_receipt && self.witness.other_is_away(),
        };
        let limit = if awaits_receipt { RECEIPT_LIMIT } else { PARTING_LIMIT };
        if knows_enough || now - closing.since > limit {
            self.decide_match(now, None);
        }
    }

    fn decide_match(&mut self, now: Instant, fault: Option<Fault>) {
        let stayed = self.witness.has_receipt && self.witness.we_stayed(self.link_worked_at);
        let deserted = stayed && self.is_deserted(now);
        let (Some(playing), Some(closing)) = (&mut self.playing, &mut self.closing) else { return };
        // Taken first, because a forfeit rewrites the last inputs.
        self.last_words = playing.last_words();
        let has_result = playing.cut_short(&Parting {
            ours: closing.farewell,
            theirs: self.their_farewell.filter(|_| playing.has_their_last_input()),
            // After a crash we may not even have learnt that there is one.
            lost_the_server: self.witness.exists && !stayed || closing.was_rejoining,
            deserted,
            fault,
        });
        if deserted && closing.error.is_some() {
            closing.error = Some(ConnectError::OpponentLeft);
        }
        // It now acknowledges all that the other peer has sent.
        closing.is_due |= self.their_farewell.is_some();
        let note = match &closing.error {
            Some(error) => Some(error.message()),
            None if has_result => None,
            None if playing.may_be_left() => Some(message!(
                "result-held-up",
                "The other player held the match up for over a minute."
            )),
            None => Some(message!(
                "result-no-answer",
                "The other player did not answer, so the result is unknown."
            )),
        };
        self.finish_match(now, note);
    }

    fn finish_match(&mut self, now: Instant, note: Option<Message>) {
        let Some(playing) = self.playing.take() else { return };
        if self.closing.is_none() {
            self.last_words = playing.last_words();
            self.last_inputs = Some(playing.timeline.inputs().clone());
        }
        self.record_swap.finish_match(now, playing.number(), playing.timeline.record.bytes());
        self.lobby.count_win(playing.verified_winner());
        playing.finish(note, &self.link, &mut self.outputs);
    }

    pub fn fail(&mut self, now: Instant, error: ConnectError) {
        let fault = match error {
            ConnectError::BadPeer { .. } => Some(Fault::Forbidden),
            ConnectError::Desynced | ConnectError::GameFailed { .. } => Some(Fault::OutOfStep),
            _ => None,
        };
        self.close(now, Farewell::GaveUp, Some(error));
        self.decide_match(now, fault);
    }

    pub(super) fn close(&mut self, now: Instant, farewell: Farewell, error: Option<ConnectError>) {
        let (cuts_a_match_short, was_rejoining) = (self.playing.is_some(), self.is_rejoining());
        let closing = Closing {
            since: now,
            farewell,
            is_due: true,
            cuts_a_match_short,
            was_rejoining,
            error,
        };
        self.closing.get_or_insert(closing);
    }

    pub fn is_closing(&self) -> bool {
        self.closing.is_some()
    }

    /// Whether the farewell has been heard and the records swapped, or each has had its time.
    pub fn has_closed(&self, now: Instant) -> bool {
        self.closing.as_ref().filter(|_| self.playing.is_none()).is_some_and(|closing| {
            if closing.was_rejoining {
                // Staying on the server would cast doubt on the other player's win.
                return true;
            }
            let needs_none = !closing.cuts_a_match_short && self.their_farewell.is_some();
            let heard = needs_none || self.link.has_delivered_since(closing.since);
            let is_swapping = closing.swaps_records()
                && !self.record_swap.is_done()
                && !self.is_broken(now)
                && now - closing.since <= SWAP_LIMIT;
            !is_swapping && ((heard && !closing.is_due) || now - closing.since > PARTING_LIMIT)
        })
    }

    pub fn error(&self) -> Option<&ConnectError> {
        self.closing.as_ref()?.error.as_ref()
    }

    /// Our farewell, with every input that the other peer may lack.
    pub(super) fn farewell_bodies(&self) -> Option<Vec<Body>> {
        let farewell = self.closing.as_ref().filter(|closing| !closing.is_silent())?.farewell;
        let LastWords { batches, input_count } =
            self.playing.as_ref().map_or(self.last_words.clone(), |own| own.last_words());
        let mut bodies: Vec<_> = (batches.into_iter())
            .map(|progress| Body::Farewell {
                farewell,
                more_inputs: (input_count - progress.end()).try_into().unwrap_or(u16::MAX),
                progress: Some(progress),
            })
            .collect();
        if bodies.is_empty() {
            bodies.push(Body::Farewell { farewell, more_inputs: 0, progress: None });
        }
        Some(bodies)
    }

    /// Sends the farewell over the link and through the server too, and asks the server for a receipt.
    pub(super) fn send_farewell_if_due(&mut self, now: Instant, transport: &mut dyn Transport) {
        if !self.closing.as_ref().is_some_and(|closing| closing.is_due) {
            return;
        }
        let Some(bodies) = self.farewell_bodies() else { return };
        for body in bodies {
            self.link.send(now, body.clone());
            transport.send(Command::Farewell(self.link.wrap(now, body)));
        }
        if self.playing.is_some() {
            transport.send(Command::AskForReceipt(self.witness.ask_for_receipt()));
        }
        self.closing.iter_mut().for_each(|closing| closing.is_due = false);
    }
}
