//! How a program that was started again picks up a link, and the inputs that it has missed.

use super::{Exchange, Held, Link};
use crate::encoding::{pack_inputs, unpack_inputs};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use std::time::Instant;

/// Over a minute's worth, which is longer than any match waits.
const MAX_INPUTS: usize = 4096;
/// More datagrams than the crashed program can have sent since the last that arrived.
const SEQUENCE_GAP: u16 = 8192;

/// From the program that was started again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RejoinRequest {
    /// When it started, by its own clock. It tells a request that is repeated from a new one.
    pub(crate) run: i64,
    /// How many of its own inputs it had saved.
    pub(crate) own: u32,
    /// How many of the other end's.
    pub(crate) theirs: u32,
}

/// All that the other end holds beyond that. "Own" is the asker's, as in the request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RejoinAnswer {
    pub(crate) run: i64,
    /// How many of the asker's inputs have arrived in all.
    acknowledged: u32,
    own: (u16, Vec<u8>),
    theirs: (u16, Vec<u8>),
    /// The number after which each end's datagrams go on.
    own_sequence: u16,
    their_sequence: u16,
}

/// The inputs that follow those that were saved.
pub(crate) struct Missed<I> {
    pub own: Vec<I>,
    pub theirs: Vec<I>,
}

#[derive(Clone, Copy)]
pub(super) struct Restart {
    run: i64,
    /// The new program's datagrams come after this one.
    sequence: u16,
    /// Until the numbers have gone on so far that they could come round again.
    is_recent: bool,
}

impl Restart {
    /// Whether it came after this datagram was sent. That may hold an input which the new program
    /// knows nothing of.
    pub fn is_after(&mut self, sequence: u16) -> bool {
        let step = sequence.wrapping_sub(self.sequence) as i16;
        self.is_recent &= step < SEQUENCE_GAP as i16;
        self.is_recent && step <= 0
    }
}

fn pack_from<I: Pod>(inputs: &[I], first: u32) -> (u16, Vec<u8>) {
    let rest = inputs.get(first as usize..).unwrap_or_default();
    let rest = &rest[..rest.len().min(MAX_INPUTS)];
    (rest.len() as u16, pack_inputs(rest))
}

impl Link {
    pub fn has_answered(&self, request: RejoinRequest) -> bool {
        self.restart.is_some_and(|restart| restart.run >= request.run)
    }

    /// We send the inputs `own`, and hold `theirs`.
    pub fn answer_rejoin<I: Pod>(
        &mut self,
        request: RejoinRequest,
        own: &[I],
        theirs: &[I],
    ) -> RejoinAnswer {
        let (run, sequence) = (request.run, self.arrivals.newest.wrapping_add(SEQUENCE_GAP));
        if !self.has_answered(request) {
            self.restart = Some(Restart { run, sequence, is_recent: true });
            self.arrivals.skip_to(sequence);
        }
        RejoinAnswer {
            run,
            acknowledged: theirs.len() as u32,
            own: pack_from(theirs, request.own),
            theirs: pack_from(own, request.theirs),
            own_sequence: self.restart.map_or(sequence, |restart| restart.sequence),
            their_sequence: self.last_sequence,
        }
    }

    /// Takes the answer to our own request. An error says what is wrong with it.
    pub fn rejoin<I: Pod>(
        &mut self,
        now: Instant,
        answer: &RejoinAnswer,
        exchange: &mut Exchange,
        held: Held<I>,
    ) -> Result<Missed<I>, &'static str> {
        let unpack = |(count, packed): &(u16, Vec<u8>)| {
            unpack_inputs::<I>(packed, *count).ok_or("inputs that cannot be unpacked")
        };
        let missed = Missed { own: unpack(&answer.own)?, theirs: unpack(&answer.theirs)? };
        if missed.own.len() != (answer.acknowledged as usize).saturating_sub(held.own.len()) {
            return Err("an acknowledgement of inputs that were never sent");
        }
        *exchange = Exchange::new(now, exchange.match_tag, answer.acknowledged);
        (self.last_sequence, self.echoed_at) = (answer.own_sequence, now);
        // If both programs were started again, our own answer has said where theirs go on.
        if self.restart.is_none() {
            self.arrivals.skip_to(answer.their_sequence);
        }
        Ok(missed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::{Body, Conditions};

    #[test]
    fn a_datagram_of_the_crashed_program_is_dropped_however_late_it_comes() {
        let now = Instant::now();
        let [mut crashed, mut survivor, mut restarted] =
            [(); 3].map(|()| Link::new(now, Conditions::default()));
        let straggler = crashed.wrap(now, Body::Probe);
        let request = RejoinRequest { run: 1, own: 0, theirs: 0 };
        let answer = survivor.answer_rejoin::<u8>(request, &[], &[]);
        assert_eq!(survivor.answer_rejoin::<u8>(request, &[], &[]), answer);
        let held = Held::<u8> { own: &[], theirs: 0 };
        restarted.rejoin(now, &answer, &mut Exchange::new(now, 0, 0), held).unwrap();
        assert_eq!(survivor.receive(now, &straggler), Ok(None));
        // The numbers come round again.
        for _ in 0..70_000 {
            assert_eq!(
                survivor.receive(now, &restarted.wrap(now, Body::Probe)),
                Ok(Some(Body::Probe))
            );
        }
    }
}
