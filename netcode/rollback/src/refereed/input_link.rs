//! One end of the link between a player and a referee. It is the link that two peers use, with
//! nothing on it but inputs and the referee's timekeeping.

use super::messages::Foul;
use crate::link::{
    Body, Check, Conditions, Exchange, Held, Link, Missed, RejoinAnswer, RejoinRequest,
    Timekeeping, Unsent,
};
use crate::path::Path;
use bytemuck::Pod;
use std::time::Instant;

/// Carries a growing list of inputs each way, in datagrams that may be lost, repeated or overtaken.
pub struct InputLink {
    pub(super) link: Link,
    exchange: Exchange,
}

/// What one datagram brought.
pub struct Arrived<I> {
    /// The other end's inputs that follow those held.
    pub inputs: Vec<I>,
    pub(super) check: Option<Check>,
    pub(super) timekeeping: Option<Timekeeping>,
}

impl InputLink {
    /// Nothing has been sent either way.
    pub fn new(now: Instant) -> Self {
        let mut link = Link::new(now, Conditions::default());
        link.path = Path::Server;
        Self { link, exchange: Exchange::new(now, 0, 0) }
    }

    /// How many of this end's inputs the other is known to hold.
    pub fn acknowledged(&self) -> u32 {
        self.exchange.acknowledged
    }

    pub(super) fn answer_rejoin<I: Pod>(
        &mut self,
        request: RejoinRequest,
        own: &[I],
        theirs: &[I],
    ) -> RejoinAnswer {
        if !self.link.has_answered(request) {
            self.exchange.rewind(request.theirs);
        }
        self.link.answer_rejoin(request, own, theirs)
    }

    pub(super) fn rejoin<I: Pod>(
        &mut self,
        now: Instant,
        answer: &RejoinAnswer,
        held: Held<I>,
    ) -> Result<Missed<I>, &'static str> {
        self.link.rejoin(now, answer, &mut self.exchange, held)
    }

    fn unsent<I: PartialEq>(&self, own: &[I]) -> Option<Unsent> {
        let (inputs, has_change) = self.exchange.unsent(own);
        Some(Unsent { inputs, has_change, may_wait: true })
    }

    pub(super) fn is_due<I: PartialEq>(&self, now: Instant, own: &[I]) -> bool {
        self.link.is_due(now, self.unsent(own))
    }

    /// The datagrams that are due, if this end has the inputs `own` to send and holds `theirs`.
    pub fn transmit<I: Pod + PartialEq>(
        &mut self,
        now: Instant,
        own: &[I],
        theirs: &[I],
    ) -> Vec<Vec<u8>> {
        self.transmit_with(now, own, theirs, || None)
    }

    /// `from_referee` is asked only if something is due.
    pub(super) fn transmit_with<I: Pod + PartialEq>(
        &mut self,
        now: Instant,
        own: &[I],
        theirs: &[I],
        from_referee: impl FnOnce() -> Option<(Timekeeping, Option<Check>)>,
    ) -> Vec<Vec<u8>> {
        self.link.is_playing = !own.is_empty();
        if !self.link.take_turn(now, self.unsent(own)) {
            return Vec::new();
        }
        let batches = self.exchange.next_batches(now, Held { own, theirs: theirs.len() as u32 });
        let from_referee = from_referee();
        let bodies = batches.into_iter().map(|mut progress| match from_referee {
            Some((timekeeping, check)) => {
                progress.check = check;
                Body::Refereeing(progress, timekeeping)
            }
            None => Body::Playing(progress),
        });
        // Inputs go even while the link is silent: it may be so in the other direction only.
        bodies.map(|body| self.link.wrap(now, body)).collect()
    }

    /// `own` and `theirs` are as for [`transmit`](Self::transmit).
    pub fn receive<I: Pod + PartialEq>(
        &mut self,
        now: Instant,
        datagram: &[u8],
        own: &[I],
        theirs: &[I],
    ) -> Result<Arrived<I>, Foul> {
        let (progress, timekeeping) = match self.link.receive(now, datagram) {
            Ok(Some(Body::Playing(progress))) => (progress, None),
            Ok(Some(Body::Refereeing(progress, timekeeping))) => (progress, Some(timekeeping)),
            Ok(None) => return Ok(Arrived { inputs: Vec::new(), check: None, timekeeping: None }),
            _ => return Err(Foul::Forbidden),
        };
        let held = Held { own, theirs: theirs.len() as u32 };
        let incoming = self.exchange.receive(&progress, held).map_err(|_| Foul::Forbidden)?;
        if !theirs
            .get(progress.first as usize..)
            .unwrap_or_default()
            .starts_with(&incoming.repeated)
        {
            return Err(Foul::Rewrote);
        }
        Ok(Arrived { inputs: incoming.new, check: progress.check, timekeeping })
    }
}
