//! Reliable messages over packets: numbered segments, each sent until it has a receipt.
//!
//! renet does this too, but version 2.0 indexes an array by a number that the peer sends.

use crate::transport::MAX_MESSAGE_BYTES;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

const SEGMENT_BYTES: usize = 1024;
/// The most segments on their way, and so the most that wait for an earlier one.
const WINDOW: u64 = 32;
/// Two of the longest messages.
const MAX_QUEUED: usize = 2 * MAX_MESSAGE_BYTES / SEGMENT_BYTES;
/// Doubles with each try, so that a slow link is not filled with copies.
const FIRST_RESEND: Duration = Duration::from_millis(200);
const LONGEST_RESEND: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub(super) struct Segment<'a> {
    number: u64,
    ends_message: bool,
    bytes: &'a [u8],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Receipt {
    number: u64,
    /// Every segment before this one has arrived too.
    next_needed: u64,
}

#[derive(Default)]
pub(super) struct Sender {
    /// The number of the first in the queue.
    first: u64,
    queue: VecDeque<Queued>,
}

struct Queued {
    bytes: Vec<u8>,
    ends_message: bool,
    /// When it was last sent, and how long to wait from then.
    sent: Option<(Instant, Duration)>,
    has_arrived: bool,
}

impl Sender {
    pub fn push(&mut self, mut message: &[u8]) -> Result<(), &'static str> {
        if self.queue.len() > MAX_QUEUED {
            return Err("the other player takes messages more slowly than they are sent");
        }
        loop {
            let (bytes, rest) = message.split_at(message.len().min(SEGMENT_BYTES));
            let (bytes, ends_message) = (bytes.to_vec(), rest.is_empty());
            self.queue.push_back(Queued { bytes, ends_message, sent: None, has_arrived: false });
            if ends_message {
                return Ok(());
            }
            message = rest;
        }
    }

    /// The segments to send now, for the first time or again.
    pub fn due(&mut self, now: Instant) -> impl Iterator<Item = Segment<'_>> {
        (self.first..self.first + WINDOW).zip(&mut self.queue).filter_map(
            move |(number, queued)| {
                let wait = match queued.sent {
                    None => FIRST_RESEND,
                    Some((at, wait)) if queued.has_arrived || now - at < wait => return None,
                    Some((_, wait)) => (wait * 2).min(LONGEST_RESEND),
                };
                queued.sent = Some((now, wait));
                Some(Segment { number, ends_message: queued.ends_message, bytes: &queued.bytes })
            },
        )
    }

    pub fn receive(&mut self, receipt: Receipt) {
        for (number, queued) in (self.first..self.first + WINDOW).zip(&mut self.queue) {
            queued.has_arrived |= number == receipt.number || number < receipt.next_needed;
        }
        while self.queue.pop_front_if(|queued| queued.has_arrived).is_some() {
            self.first += 1;
        }
    }
}

#[derive(Default)]
pub(super) struct Receiver {
    next_needed: u64,
    early: BTreeMap<u64, (Vec<u8>, bool)>,
    message: Vec<u8>,
}

impl Receiver {
    /// Gives the receipt and the messages that are now whole, or what the sender did wrong.
    pub fn receive(
        &mut self,
        segment: &Segment<'_>,
    ) -> Result<(Receipt, Vec<Vec<u8>>), &'static str> {
        if segment.number >= self.next_needed + WINDOW {
            return Err("a segment from beyond the window");
        }
        if segment.number >= self.next_needed {
            self.early.insert(segment.number, (segment.bytes.to_vec(), segment.ends_message));
        }
        let mut messages = Vec::new();
        while let Some((bytes, ends_message)) = self.early.remove(&self.next_needed) {
            if self.message.len() + bytes.len() > MAX_MESSAGE_BYTES {
                return Err("a message that is too long");
            }
            self.next_needed += 1;
            self.message.extend(bytes);
            if ends_message {
                messages.push(std::mem::take(&mut self.message));
            }
        }
        Ok((Receipt { number: segment.number, next_needed: self.next_needed }, messages))
    }
}
