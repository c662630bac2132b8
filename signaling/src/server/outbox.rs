//! What waits for one connection to read it. Sending to it never waits, so a client that does not
//! read cannot hold up its room.
//!
//! Notices, signals, reliable packets and pongs share one ordered queue, bounded in bytes.
//! Unreliable packets wait beside it, a few for each sender.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use matchbox_protocol::PeerId;
use serde::Serialize;
use tokio::sync::{Notify, oneshot};

use super::closing::Closing;
use crate::protocol::{Limit, Member};

/// From one sender. Enough for those that TCP hands over together after a loss.
pub const NEWEST_KEPT: usize = 8;
pub const STALE_AFTER: Duration = Duration::from_millis(500);
/// Of each kind in one write, so that on a slow link no kind waits long behind another.
const BATCH_BYTES: usize = 2048;
/// What an empty pong counts for.
const MIN_ITEM_BYTES: usize = 16;
/// Well above the pieces that an honest client leaves unacknowledged, to all of its receivers.
const MAX_UNANSWERED: usize = 512;
/// A queue that grew past this gives its memory back once it is empty.
const IDLE_CAPACITY: usize = 8;

#[derive(Debug, PartialEq, Eq)]
pub enum Item {
    Text(String),
    Packet(Vec<u8>),
    Pong(Vec<u8>),
}

/// The hub and the connection's task each hold one.
#[derive(Clone)]
pub struct Outbox(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    filled: Notify,
}

#[derive(Default)]
struct Queue {
    /// Each with its sender, unless that is the server.
    ordered: VecDeque<(Item, Option<PeerId>)>,
    /// How many items have ever left `ordered`.
    taken: u64,
    bytes: usize,
    /// The part of `bytes` that other clients sent.
    bytes_from_clients: usize,
    max_bytes: usize,
    senders: Vec<Sender>,
    /// Reliable packets that this client sent, less those it took, since `ordered` was last empty.
    unanswered: usize,
    /// Unreliable packets dropped here since the last batch.
    stale: u64,
    closer: Option<oneshot::Sender<Closing>>,
}

/// A client that may relay to this one.
struct Sender {
    member: Member,
    /// The value of `taken` at which the notice that names it has gone out.
    named_at: u64,
    ordered_bytes: usize,
    unreliable: VecDeque<(Vec<u8>, Instant)>,
}

/// The order to close travels apart from the messages, so that it gets past a blocked write.
pub fn outbox(max_bytes: usize) -> (Outbox, oneshot::Receiver<Closing>) {
    let (closer, closed) = oneshot::channel();
    let queue = Mutex::new(Queue { max_bytes, closer: Some(closer), ..Queue::default() });
    (Outbox(Arc::new(Shared { queue, filled: Notify::new() })), closed)
}

pub fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("the protocol's maps have only text keys")
}

impl Item {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Packet(bytes) | Self::Pong(bytes) => bytes,
        }
    }

    fn size(&self) -> usize {
        self.bytes().len().max(MIN_ITEM_BYTES)
    }
}

impl Outbox {
    pub fn send(&self, message: &impl Serialize) {
        self.push(Item::Text(to_json(message)), None);
    }

    /// Closes the connection if its queue is full.
    pub fn push(&self, item: Item, sender: Option<PeerId>) {
        self.lock().push(item, sender);
        self.0.filled.notify_one();
    }

    /// Returns whether an older packet made way for this one.
    pub fn push_unreliable(&self, packet: Vec<u8>, sender: PeerId, now: Instant) -> bool {
        let mut displaced = false;
        if let Some(Sender { unreliable, .. }) = self.lock().sender(Some(sender)) {
            displaced = unreliable.len() == NEWEST_KEPT && unreliable.pop_front().is_some();
            unreliable.push_back((packet, now));
        }
        self.0.filled.notify_one();
        displaced
    }

    /// Call it after queueing the notice that names `member`, which its packets then wait for.
    pub fn add_sender(&self, member: Member) {
        let mut queue = self.lock();
        if queue.closer.is_none() {
            // That notice was not queued.
            return;
        }
        let named_at = queue.taken + queue.ordered.len() as u64;
        let unreliable = VecDeque::new();
        queue.senders.push(Sender { member, named_at, ordered_bytes: 0, unreliable });
    }

    /// Call it before queueing the notice that `id` has left, after which nothing of theirs comes.
    pub fn remove_sender(&self, id: PeerId) {
        let mut queue = self.lock();
        let Some(index) = queue.senders.iter().position(|sender| sender.member.id == id) else {
            return;
        };
        let leaver = queue.senders.remove(index);
        for (packet, _) in leaver.unreliable {
            // A player's last inputs may hold the finish.
            if leaver.member.seated && queue.bytes + packet.len() <= queue.max_bytes / 2 {
                queue.push(Item::Packet(packet), Some(id));
            } else {
                queue.stale += 1;
            }
        }
    }

    pub fn fits_in_first_half(&self, item: &Item) -> bool {
        let queue = self.lock();
        queue.bytes + item.size() <= queue.max_bytes / 2
    }

    /// Each client gets a quarter of the queue, and an eighth is left for the server's notices.
    /// Pongs do not count, or a client could use its own pings to have a sender refused.
    pub fn fits_in_share(&self, item: &Item, sender: PeerId) -> bool {
        let mut queue = self.lock();
        let own = queue.sender(Some(sender)).map_or(0, |sender| sender.ordered_bytes);
        own < queue.max_bytes / 4
            && queue.bytes_from_clients + item.size() <= queue.max_bytes - queue.max_bytes / 8
    }

    /// Notes that this outbox's own client sent a reliable packet, which will be acknowledged.
    pub fn expect_answer(&self) {
        let mut queue = self.lock();
        if !queue.ordered.is_empty() {
            queue.unanswered += 1;
        }
    }

    /// Whether the client asks for acknowledgements much faster than it reads them.
    pub fn is_far_behind(&self) -> bool {
        self.lock().unanswered > MAX_UNANSWERED
    }

    /// The first cause given is the one that the client hears.
    pub fn close(&self, cause: Closing) {
        self.lock().close(cause);
    }

    pub fn close_for_backlog(&self) {
        let max_bytes = self.lock().max_bytes;
        self.close(Closing::Limit(Limit::Backlog(max_bytes)));
    }

    /// Returns once something has been added since it last returned.
    pub async fn filled(&self) {
        self.0.filled.notified().await;
    }

    /// Hands over one write's worth. Returns how many unreliable packets were dropped instead.
    pub fn take_batch(&self, now: Instant, mut write: impl FnMut(Item)) -> u64 {
        let mut queue = self.lock();
        queue.take_ordered(&mut write);
        for seated in [true, false] {
            queue.take_unreliable(seated, now, &mut write);
        }
        std::mem::take(&mut queue.stale)
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().expect("nothing panics under this lock")
    }
}

impl Queue {
    fn sender(&mut self, id: Option<PeerId>) -> Option<&mut Sender> {
        self.senders.iter_mut().find(|sender| Some(sender.member.id) == id)
    }

    fn push(&mut self, item: Item, sender: Option<PeerId>) {
        let size = item.size();
        if self.bytes + size > self.max_bytes {
            self.close(Closing::Limit(Limit::Backlog(self.max_bytes)));
        } else if self.closer.is_some() {
            self.bytes += size;
            self.bytes_from_clients += sender.map_or(0, |_| size);
            if let Some(sender) = self.sender(sender) {
                sender.ordered_bytes += size;
            }
            self.ordered.push_back((item, sender));
        }
    }

    fn close(&mut self, cause: Closing) {
        if let Some(closer) = self.closer.take() {
            let _ = closer.send(cause);
        }
    }

    fn take_ordered(&mut self, write: &mut impl FnMut(Item)) {
        let mut written = 0;
        while written < BATCH_BYTES
            && let Some((item, sender)) = self.ordered.pop_front()
        {
            let size = item.size();
            self.taken += 1;
            self.bytes -= size;
            self.bytes_from_clients -= sender.map_or(0, |_| size);
            if let Some(sender) = self.sender(sender) {
                sender.ordered_bytes -= size;
            }
            if matches!(item, Item::Packet(_)) {
                self.unanswered = self.unanswered.saturating_sub(1);
            }
            written += size;
            write(item);
        }
        if self.ordered.is_empty() {
            self.unanswered = 0;
            self.ordered.shrink_to(IDLE_CAPACITY);
        }
    }

    /// Oldest first, from the players or from the spectators.
    fn take_unreliable(&mut self, seated: bool, now: Instant, write: &mut impl FnMut(Item)) {
        let mut written = 0;
        while written < BATCH_BYTES
            && let Some((packet, queued_at)) = self.pop_unreliable(seated)
        {
            if now.saturating_duration_since(queued_at) > STALE_AFTER {
                self.stale += 1;
            } else {
                written += packet.len();
                write(Item::Packet(packet));
            }
        }
    }

    fn pop_unreliable(&mut self, seated: bool) -> Option<(Vec<u8>, Instant)> {
        let (_, oldest) = (self.senders.iter_mut())
            .filter(|sender| sender.member.seated == seated && sender.named_at <= self.taken)
            .filter_map(|sender| Some((sender.unreliable.front()?.1, sender)))
            .min_by_key(|&(queued_at, _)| queued_at)?;
        oldest.unreliable.pop_front()
    }
}
