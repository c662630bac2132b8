//! Reliable messages over two carriers that come and go: the server and the direct connection.
//!
//! Each carrier delivers in order for as long as it lasts. Bytes are numbered from end to end and
//! kept until acknowledged, so either can take over at any byte, and both can carry the same ones.

use crate::encoding::to_bytes;
use crate::transport::Transfer;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// One piece makes an IP packet of under 1,200 bytes on the direct path.
const PIECE_BYTES: usize = 1000;
/// A message longer than this shows its progress.
const LONG_MESSAGE_BYTES: usize = 16 << 10;
/// With no progress for this long, long messages go by the direct path too.
const STUCK_AFTER: Duration = Duration::from_secs(3);
/// What a piece costs in the server's queue, beside its bytes.
const PIECE_OVERHEAD_BYTES: usize = 64;
/// The server closes a sender once twice this waits there for one receiver.
const MAX_UNREAD_BYTES: usize = 32 << 10;
const LENGTH_BYTES: usize = size_of::<u32>();

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Carrier {
    Server,
    Direct,
}

#[derive(Serialize, Deserialize)]
enum Segment<'a> {
    /// The token is random, so that a receipt proves that the piece was read.
    Piece { offset: u64, token: u32, bytes: &'a [u8] },
    /// How many bytes have come by either carrier, and the last token that came by this one.
    Received { count: u64, token: u32 },
}

pub(crate) struct MessageStream {
    /// The most that is sent and not acknowledged. Datagrams on the same path wait behind it.
    window_bytes: usize,
    max_message_bytes: usize,
    /// Each message behind its length.
    unacknowledged: VecDeque<u8>,
    acknowledged: u64,
    /// By carrier.
    sent: [u64; 2],
    /// The token and the cost of each piece that may still be in the server's queue.
    unread: VecDeque<(u32, usize)>,
    /// Where each long message that has yet to arrive begins and ends.
    long_messages: VecDeque<(u64, u64)>,
    progressed_at: Option<Instant>,
    is_stuck: bool,
    received: u64,
    partial: Vec<u8>,
    /// By carrier.
    owes_receipt: [bool; 2],
    /// By carrier.
    last_token: [u32; 2],
}

/// What one segment brought.
#[derive(Default)]
pub(crate) struct Arrived {
    pub messages: Vec<Vec<u8>>,
    pub transfer: Option<Transfer>,
    /// Only a whole new piece is answered at once, or scraps could use up our allowance on the server.
    pub is_receipt_due: bool,
}

impl MessageStream {
    pub fn new(window_bytes: usize, max_message_bytes: usize) -> Self {
        Self {
            window_bytes,
            max_message_bytes,
            unacknowledged: VecDeque::new(),
            acknowledged: 0,
            sent: [0; 2],
            unread: VecDeque::new(),
            long_messages: VecDeque::new(),
            progressed_at: None,
            is_stuck: false,
            received: 0,
            partial: Vec::new(),
            owes_receipt: [false; 2],
            last_token: [0; 2],
        }
    }

    pub fn send(&mut self, now: Instant, message: &[u8]) {
        let start = self.end();
        self.progressed_at.get_or_insert(now);
        self.unacknowledged.extend((message.len() as u32).to_le_bytes().iter().chain(message));
        if message.len() > LONG_MESSAGE_BYTES {
            self.long_messages.push_back((start, self.end()));
        }
    }

    fn end(&self) -> u64 {
        self.acknowledged + self.backlog_bytes() as u64
    }

    pub fn backlog_bytes(&self) -> usize {
        self.unacknowledged.len()
    }

    /// The carrier is a new one, and whatever was on its way over the last is gone.
    pub fn restart(&mut self, carrier: Carrier) {
        (self.sent[carrier as usize], self.owes_receipt[carrier as usize]) = (0, self.received > 0);
        if carrier == Carrier::Server {
            self.unread.clear();
        }
    }

    /// Whether the direct path should carry pieces although the server can. Long messages keep off
    /// it, because SCTP fills packets to 1,253 bytes and never notices that a path drops those.
    pub fn wants_direct(&mut self, now: Instant) -> bool {
        self.is_stuck |= self.progressed_at.is_some_and(|at| now - at > STUCK_AFTER);
        self.is_stuck || self.backlog_bytes() <= PIECE_BYTES
    }

    pub fn poll_receipt(&mut self, carrier: Carrier) -> Option<Vec<u8>> {
        let (count, token) = (self.received, self.last_token[carrier as usize]);
        std::mem::take(&mut self.owes_receipt[carrier as usize])
            .then(|| to_bytes(&Segment::Received { count, token }))
    }

    pub fn poll_piece(&mut self, carrier: Carrier) -> Option<Vec<u8>> {
        let offset = self.sent[carrier as usize].max(self.acknowledged);
        let from = (offset - self.acknowledged) as usize;
        let to = self.backlog_bytes().min(from + PIECE_BYTES);
        if from == to || to > self.window_bytes {
            return None;
        }
        let token = rand::random();
        if carrier == Carrier::Server {
            if self.unread.iter().map(|(_, cost)| cost).sum::<usize>() > MAX_UNREAD_BYTES {
                return None;
            }
            self.unread.push_back((token, to - from + PIECE_OVERHEAD_BYTES));
        }
        let bytes: Vec<_> = self.unacknowledged.range(from..to).copied().collect();
        self.sent[carrier as usize] = offset + bytes.len() as u64;
        Some(to_bytes(&Segment::Piece { offset, token, bytes: &bytes }))
    }

    /// Gives what the other end did wrong, if it did.
    pub fn receive(
        &mut self,
        now: Instant,
        carrier: Carrier,
        segment: &[u8],
    ) -> Result<Arrived, &'static str> {
        match postcard::from_bytes(segment).map_err(|_| "a message that cannot be read")? {
            Segment::Received { count, .. } if count > self.end() => {
                Err("a receipt for bytes that were never sent")
            }
            Segment::Received { count, token } => {
                if let Some(last) = self.unread.iter().position(|(sent, _)| *sent == token) {
                    self.unread.drain(..=last);
                }
                Ok(Arrived { transfer: self.acknowledge(now, count), ..Arrived::default() })
            }
            // Each would earn a receipt, out of our allowance on the server.
            Segment::Piece { .. } if self.max_message_bytes == 0 => Err("a message"),
            Segment::Piece { offset, token, bytes } => {
                self.last_token[carrier as usize] = token;
                self.owes_receipt[carrier as usize] = true;
                // One after a gap is from a carrier that its sender is about to restart.
                let held = self.received.checked_sub(offset).and_then(|held| held.try_into().ok());
                match held.and_then(|held: usize| bytes.get(held..)) {
                    None | Some([]) => Ok(Arrived::default()),
                    Some(new) => self.take(new),
                }
            }
        }
    }

    fn acknowledge(&mut self, now: Instant, count: u64) -> Option<Transfer> {
        let new = count.checked_sub(self.acknowledged).filter(|new| *new > 0)?;
        self.unacknowledged.drain(..new as usize);
        self.acknowledged = count;
        self.progressed_at = Some(now).filter(|_| self.backlog_bytes() > 0);
        self.is_stuck &= self.backlog_bytes() > 0;
        let (start, end) = *self.long_messages.front()?;
        self.long_messages.retain(|(_, end)| *end > count);
        Some(Transfer::new(true, count.checked_sub(start)? as usize, (end - start) as usize))
    }

    fn take(&mut self, new: &[u8]) -> Result<Arrived, &'static str> {
        self.received += new.len() as u64;
        self.partial.extend_from_slice(new);
        let mut arrived =
            Arrived { is_receipt_due: new.len() >= PIECE_BYTES, ..Arrived::default() };
        let mut rest = &self.partial[..];
        while let Some((length, body)) = rest.split_first_chunk::<LENGTH_BYTES>() {
            let length = u32::from_le_bytes(*length) as usize;
            if length == 0 || length > self.max_message_bytes {
                return Err("a message that is empty or too long");
            }
            if length > LONG_MESSAGE_BYTES {
                arrived.transfer = Some(Transfer::new(false, body.len(), length));
            }
            let Some((message, after)) = body.split_at_checked(length) else { break };
            arrived.messages.push(message.to_vec());
            rest = after;
        }
        self.partial.drain(..self.partial.len() - rest.len());
        Ok(arrived)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{Rng, SeedableRng, rngs::StdRng};

    const CARRIERS: [Carrier; 2] = [Carrier::Server, Carrier::Direct];

    #[test]
    fn messages_arrive_once_and_in_order_while_carriers_come_and_go() {
        for seed in 0..50 {
            let (mut random, now) = (StdRng::seed_from_u64(seed), Instant::now());
            let mut ends = [(); 2].map(|()| MessageStream::new(8000, 50_000));
            let sent = [1, 40_000, 999, 1000, 17_000, 3]
                .map(|length| (0..length).map(|_| random.random()).collect::<Vec<u8>>());
            sent.iter().for_each(|message| ends[0].send(now, message));
            // By carrier, and then by sender.
            let mut wires = <[[VecDeque<Vec<u8>>; 2]; 2]>::default();
            let (mut received, mut percents) = (Vec::new(), [Vec::new(), Vec::new()]);
            for _ in 0..5000 {
                let (carrier, from) =
                    (CARRIERS[random.random_range(0..2)], random.random_range(0..2));
                if random.random_bool(0.02) {
                    wires[carrier as usize] = Default::default();
                    ends.iter_mut().for_each(|end| end.restart(carrier));
                }
                let wire = &mut wires[carrier as usize][from];
                wire.extend(ends[from].poll_receipt(carrier));
                wire.extend(std::iter::from_fn(|| ends[from].poll_piece(carrier)));
                if let Some(segment) = wire.pop_front() {
                    let arrived = ends[1 - from].receive(now, carrier, &segment).unwrap();
                    received.extend(arrived.messages);
                    percents[1 - from].extend(arrived.transfer.map(|transfer| transfer.percent));
                }
            }
            assert!(received == sent && ends[0].backlog_bytes() == 0, "seed {seed}");
            for percents in percents {
                assert!(percents[0] < 50 && percents.last() == Some(&100), "{percents:?}");
            }
        }
    }

    #[test]
    fn a_long_message_keeps_to_its_window_and_off_the_direct_path_until_it_is_stuck() {
        let (mut stream, now) = (MessageStream::new(8000, 50_000), Instant::now());
        stream.send(now, b"short");
        assert!(stream.wants_direct(now));
        stream.send(now, &[0; 20_000]);
        assert_eq!(std::iter::from_fn(|| stream.poll_piece(Carrier::Server)).count(), 8);
        assert!(!stream.wants_direct(now + STUCK_AFTER));
        assert!(stream.wants_direct(now + STUCK_AFTER * 2));
    }

    #[test]
    fn receipts_from_one_who_does_not_read_cannot_fill_the_server_s_queue() {
        let (mut stream, now) = (MessageStream::new(8000, 0), Instant::now());
        stream.send(now, &[0; 500_000]);
        let mut queued = 0;
        for count in (0..500).map(|pieces| pieces * 1000) {
            let guess = to_bytes(&Segment::Received { count, token: 0 });
            stream.receive(now, Carrier::Server, &guess).unwrap();
            queued += std::iter::from_fn(|| stream.poll_piece(Carrier::Server)).count();
        }
        assert_eq!(queued, 31);
    }

    #[test]
    fn a_spectator_gets_no_receipt_even_for_an_empty_piece() {
        let piece = to_bytes(&Segment::Piece { offset: 0, token: 0, bytes: &[] });
        let mut stream = MessageStream::new(8000, 0);
        assert!(stream.receive(Instant::now(), Carrier::Server, &piece).is_err());
        assert_eq!(stream.poll_receipt(Carrier::Server), None);
    }

    #[test]
    fn scraps_and_repeats_wait_for_their_receipt() {
        let mut stream = MessageStream::new(8000, 50_000);
        let whole = [&9000u32.to_le_bytes()[..], &[0; PIECE_BYTES - 4]].concat();
        let due =
            [(0, &whole[..]), (0, &whole), (1000, &[1]), (1001, &[])].map(|(offset, bytes)| {
                let piece = to_bytes(&Segment::Piece { offset, token: 0, bytes });
                stream.receive(Instant::now(), Carrier::Server, &piece).unwrap().is_receipt_due
            });
        assert_eq!(due, [true, false, false, false]);
    }

    #[test]
    fn nonsense_is_named() {
        let piece = |bytes| to_bytes(&Segment::Piece { offset: 0, token: 0, bytes });
        for (segment, cause) in [
            (vec![9], "cannot be read"),
            (to_bytes(&Segment::Received { count: 1, token: 0 }), "never sent"),
            (piece(&[0, 0, 0, 0]), "empty"),
            (piece(&[101, 0, 0, 0]), "too long"),
        ] {
            let refused =
                MessageStream::new(8000, 100).receive(Instant::now(), Carrier::Server, &segment);
            assert!(refused.err().unwrap().contains(cause));
        }
    }
}
