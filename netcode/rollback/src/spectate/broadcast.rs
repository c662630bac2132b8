//! The host's side. It keeps the bytes of the last two matches, and only an offset for each
//! spectator, so a slow one cannot make anything grow.

use super::budget::Budget;
use super::{Feed, Receipt};
use crate::encoding::to_bytes;
use crate::link::Load;
use crate::transport::{Command, Dismissal, Event, Remote, Transport};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const MATCHES_KEPT: usize = 2;
/// A backlog up to this size is repeated in datagrams until it is acknowledged, so that a loss
/// costs one interval and not a retransmission timeout. A larger one goes on the reliable channel.
const TAIL_BYTES: usize = 1000;
/// This little goes whatever the budget, so that one who has caught up stays so.
const FREE_BYTES: usize = 400;
const TIGHT_FREE_BYTES: usize = 150;
/// The most that is sent on the reliable channel and not yet acknowledged.
const WINDOW_BYTES: usize = 64 << 10;
/// One packet, since the players' datagrams wait behind it.
const MESSAGE_BYTES: usize = 960;
const REPEAT_INTERVAL: Duration = Duration::from_millis(50);
/// With nothing new in it, while the budget is tight.
const TIGHT_REPEAT_INTERVAL: Duration = Duration::from_millis(150);
/// With nothing new to say, or while the players' link is struggling.
const SLOW_INTERVAL: Duration = Duration::from_millis(250);
/// A spectator that says nothing, or takes nothing, for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(10);
/// For a turn to join, or a share of the budget.
const LONGEST_WAIT: Duration = Duration::from_secs(25);
/// To one who waits to join, who would take silence for a broken connection and ask for another.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(1);
const LATE_RECEIPT: Duration = Duration::from_millis(400);
const SHED_INTERVAL: Duration = Duration::from_millis(200);
/// When the host leaves, how long spectators get to take the rest.
const WIND_DOWN_LIMIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Broadcast {
    matches: BTreeMap<u32, Vec<u8>>,
    live_frame: u32,
    watchers: BTreeMap<u32, Watcher>,
    budget: Budget,
    shed_at: Option<Instant>,
    winding_down_since: Option<Instant>,
}

struct Watcher {
    match_number: Option<u32>,
    acknowledged: usize,
    sent: usize,
    /// The end of the bytes that there were for the last datagram.
    repeated_to: usize,
    /// The end of some bytes that have yet to be acknowledged, and when they were first sent.
    awaited: Option<(usize, Instant)>,
    /// `None` while it waits for its turn to join.
    sent_at: Option<Instant>,
    kept_alive_at: Instant,
    heard_at: Instant,
    /// When it last took something, or had everything.
    kept_up_at: Instant,
    sent_garbage: bool,
}

impl Broadcast {
    /// Takes in what is new of a match's replay.
    pub fn publish(&mut self, match_number: u32, replay_bytes: &[u8], live_frame: u32) {
        let bytes = self.matches.entry(match_number).or_default();
        bytes.extend_from_slice(&replay_bytes[bytes.len()..]);
        self.live_frame = live_frame;
        if self.matches.len() > MATCHES_KEPT {
            self.matches.pop_first();
        }
    }

    pub fn spectators(&self) -> u8 {
        self.watchers.len() as u8
    }

    pub fn handle(&mut self, now: Instant, event: Event) {
        match event {
            Event::Connected { remote: Remote::Spectator(id), .. } => {
                let watcher = self.watchers.entry(id).or_insert(Watcher {
                    match_number: None,
                    acknowledged: 0,
                    sent: 0,
                    repeated_to: 0,
                    awaited: None,
                    sent_at: None,
                    kept_alive_at: now,
                    heard_at: now,
                    kept_up_at: now,
                    sent_garbage: false,
                });
                // Whatever was on its way over an earlier connection is gone.
                watcher.sent = watcher.acknowledged;
            }
            Event::Datagram(Remote::Spectator(id), bytes) => {
                if let Some(watcher) = self.watchers.get_mut(&id) {
                    watcher.sent_garbage |= watcher.receive(now, &bytes, &self.matches).is_none();
                }
            }
            Event::SpectatorLeft(id) => drop(self.watchers.remove(&id)),
            _ => {}
        }
    }

    /// Sends what the players' `load` leaves room for, to the earliest spectator first.
    pub fn transmit(&mut self, now: Instant, load: Load, transport: &mut dyn Transport) {
        self.budget.update(now, load);
        let shed = self.choose_one_to_shed(now, load);
        let mut watchers = std::mem::take(&mut self.watchers);
        let earliest = watchers.keys().next().copied();
        watchers.retain(|&id, watcher| {
            let remote = Remote::Spectator(id);
            let served = if watcher.sent_garbage {
                Err(Dismissal::Nonsense)
            } else if shed == Some(id) {
                Err(Dismissal::NoRoom)
            } else if watcher.sent_at.is_some() {
                self.serve(now, load, remote, watcher, transport)
            } else if self.budget.admits(earliest == Some(id)) {
                (watcher.heard_at, watcher.kept_up_at) = (now, now);
                let served = self.serve(now, load, remote, watcher, transport);
                self.budget.charge_for_joining();
                served
            } else if now - watcher.kept_up_at > LONGEST_WAIT {
                Err(Dismissal::NoRoom)
            } else {
                self.keep_alive(now, remote, watcher, transport);
                Ok(())
            };
            served
                .map_err(|reason| transport.send(Command::Dismiss { spectator: id, reason }))
                .is_ok()
        });
        self.watchers = watchers;
    }

    fn keep_alive(
        &self,
        now: Instant,
        remote: Remote,
        watcher: &mut Watcher,
        transport: &mut dyn Transport,
    ) {
        if now - watcher.kept_alive_at >= KEEP_ALIVE_INTERVAL {
            watcher.kept_alive_at = now;
            let feed = if self.winding_down_since.is_some() { Feed::Over } else { Feed::Idle };
            transport.send(Command::Datagram(remote, to_bytes(&feed)));
        }
    }

    /// The latest to come, of those that wait in the players' queue. If none does, the queue is at
    /// the guest's end, and the spectators are no part of it.
    fn choose_one_to_shed(&mut self, now: Instant, load: Load) -> Option<u32> {
        if !load.is_overrun || self.shed_at.is_some_and(|at| now - at < SHED_INTERVAL) {
            return None;
        }
        let (id, _) = self.watchers.iter().rfind(|(_, watcher)| watcher.may_be_queued(now))?;
        self.shed_at = Some(now);
        Some(*id)
    }

    fn serve(
        &mut self,
        now: Instant,
        load: Load,
        remote: Remote,
        watcher: &mut Watcher,
        transport: &mut dyn Transport,
    ) -> Result<(), Dismissal> {
        let bytes = watcher.follow(&self.matches).ok_or(Dismissal::FellBehind)?;
        let backlog = bytes.len() - watcher.acknowledged;
        if backlog == 0 {
            watcher.kept_up_at = now;
        }
        watcher.check_patience(now)?;
        let (match_number, live_frame) = (watcher.match_number, self.live_frame);
        let piece = |from: usize, to: usize| match match_number {
            Some(match_number) => {
                let (offset, bytes) = (from as u32, &bytes[from..to]);
                Feed::Piece { match_number, live_frame, offset, bytes }
            }
            None => Feed::Idle,
        };

        let in_bulk = backlog > TAIL_BYTES && !load.is_struggling;
        let limit =
            bytes.len().min(watcher.acknowledged + if in_bulk { WINDOW_BYTES } else { TAIL_BYTES });
        while in_bulk && watcher.sent < limit {
            let end = limit.min(watcher.sent + MESSAGE_BYTES);
            if end - watcher.sent > FREE_BYTES && !self.budget.spend(end - watcher.sent) {
                break;
            }
            transport.send(Command::Message(remote, to_bytes(&piece(watcher.sent, end))));
            (watcher.sent, watcher.awaited) = (end, watcher.awaited.or(Some((end, now))));
        }

        let is_answering = now - watcher.heard_at < Duration::from_secs(1);
        let has_tail = backlog > 0 && !in_bulk && is_answering;
        let over = self.winding_down_since.is_some() && backlog == 0;
        let interval = match (has_tail || over) && !load.is_struggling {
            true if self.budget.is_tight && watcher.repeated_to == limit => TIGHT_REPEAT_INTERVAL,
            true => REPEAT_INTERVAL,
            false => SLOW_INTERVAL,
        };
        if watcher.sent_at.is_none_or(|at| now - at >= interval) {
            let length = limit - watcher.acknowledged;
            let free = if self.budget.is_tight { TIGHT_FREE_BYTES } else { FREE_BYTES };
            let has_room = has_tail && (length <= free || self.budget.spend(length));
            let tail =
                piece(watcher.acknowledged, if has_room { limit } else { watcher.acknowledged });
            let feed = if over { Feed::Over } else { tail };
            transport.send(Command::Datagram(remote, to_bytes(&feed)));
            (watcher.sent_at, watcher.repeated_to) = (Some(now), limit);
            watcher.awaited = watcher.awaited.or(has_room.then_some((limit, now)));
        }
        Ok(())
    }

    /// Tells spectators that it is over. Gives true once they have gone, or have had their time.
    pub fn wind_down(&mut self, now: Instant) -> bool {
        self.watchers.is_empty()
            || now - *self.winding_down_since.get_or_insert(now) > WIND_DOWN_LIMIT
    }
}

impl Watcher {
    fn check_patience(&self, now: Instant) -> Result<(), Dismissal> {
        let has_all_that_was_sent = self.awaited.is_none() && self.sent == self.acknowledged;
        let awaited_since = self.awaited.map_or(self.kept_up_at, |(_, at)| at.max(self.kept_up_at));
        match has_all_that_was_sent {
            _ if now - self.heard_at > PATIENCE => Err(Dismissal::TooSlow),
            true if now - self.kept_up_at > LONGEST_WAIT => Err(Dismissal::NoRoom),
            false if now - awaited_since > PATIENCE => Err(Dismissal::TooSlow),
            _ => Ok(()),
        }
    }

    fn may_be_queued(&self, now: Instant) -> bool {
        self.awaited.is_some_and(|(_, sent_at)| now - sent_at > LATE_RECEIPT)
    }

    /// Gives `None` for anything but a receipt for bytes that exist.
    fn receive(
        &mut self,
        now: Instant,
        bytes: &[u8],
        matches: &BTreeMap<u32, Vec<u8>>,
    ) -> Option<()> {
        let (receipt, rest) = postcard::take_from_bytes::<Receipt>(bytes).ok()?;
        self.heard_at = now;
        if let Some((match_number, held)) =
            receipt.filter(|(match_number, _)| self.match_number == Some(*match_number))
        {
            let held = Some(held as usize)
                .filter(|held| matches.get(&match_number).is_none_or(|all| *held <= all.len()))?;
            if held > self.acknowledged {
                (self.acknowledged, self.sent, self.kept_up_at) = (held, self.sent.max(held), now);
                self.awaited.take_if(|(end, _)| *end <= held);
            }
        }
        rest.is_empty().then_some(())
    }

    /// Moves on to the newest match once it has all of its own, and gives that match's bytes.
    fn follow<'a>(&mut self, matches: &'a BTreeMap<u32, Vec<u8>>) -> Option<&'a [u8]> {
        let Some((&newest, newest_bytes)) = matches.last_key_value() else { return Some(&[]) };
        if let Some(match_number) = self.match_number {
            let bytes = matches.get(&match_number)?;
            if match_number == newest || self.acknowledged < bytes.len() {
                return Some(bytes);
            }
        }
        (self.match_number, self.acknowledged, self.sent) = (Some(newest), 0, 0);
        Some(newest_bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::MemoryTransport;

    #[test]
    fn one_who_has_been_sent_no_match_is_not_blamed_for_a_queue() {
        let ([mut transport, _], now) = (MemoryTransport::pair(), Instant::now());
        let mut broadcast = Broadcast::default();
        broadcast.handle(now, Event::Connected { remote: Remote::Spectator(1), hosting: true });
        for is_overrun in [false, true] {
            broadcast.transmit(now, Load { is_overrun, ..Load::default() }, &mut transport);
        }
        assert_eq!(broadcast.spectators(), 1);
    }
}
