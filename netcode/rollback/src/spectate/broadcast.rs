//! The host's side. It keeps the bytes of the last two matches, and only an offset for each
//! spectator, so a slow one cannot make anything grow.

use super::{Feed, Receipt};
use crate::encoding::to_bytes;
use crate::transport::{Command, Event, Remote, Transport};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const MATCHES_KEPT: usize = 2;
/// A backlog up to this size is repeated in datagrams until it is acknowledged, so that a loss
/// costs one interval and not a retransmission timeout. A larger one goes on the reliable channel.
const TAIL_BYTES: usize = 1000;
/// The most that is sent on the reliable channel and not yet acknowledged.
const WINDOW_BYTES: usize = 64 << 10;
/// Small enough that a spectator on a slow link takes one well within our patience.
const MESSAGE_BYTES: usize = 4 << 10;
const REPEAT_INTERVAL: Duration = Duration::from_millis(50);
/// With nothing new to say, or while the players' link is struggling.
const SLOW_INTERVAL: Duration = Duration::from_millis(250);
/// A spectator that says nothing, or takes nothing, for this long is dropped.
const PATIENCE: Duration = Duration::from_secs(10);
/// When the host leaves, how long spectators get to take the rest.
const WIND_DOWN_LIMIT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Broadcast {
    matches: BTreeMap<u32, Vec<u8>>,
    live_frame: u32,
    watchers: BTreeMap<u32, Watcher>,
    winding_down_since: Option<Instant>,
}

struct Watcher {
    match_number: Option<u32>,
    acknowledged: usize,
    sent: usize,
    sent_at: Option<Instant>,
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
                    sent_at: None,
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

    /// While `struggling`, spectators get only a trickle.
    pub fn transmit(&mut self, now: Instant, struggling: bool, transport: &mut dyn Transport) {
        let mut watchers = std::mem::take(&mut self.watchers);
        watchers.retain(|&id, watcher| {
            let served = self.serve(now, struggling, Remote::Spectator(id), watcher, transport);
            served
                .map_err(|reason| transport.send(Command::Dismiss { spectator: id, reason }))
                .is_ok()
        });
        self.watchers = watchers;
    }

    fn serve(
        &self,
        now: Instant,
        struggling: bool,
        remote: Remote,
        watcher: &mut Watcher,
        transport: &mut dyn Transport,
    ) -> Result<(), &'static str> {
        let bytes =
            watcher.follow(&self.matches).ok_or("this spectator fell more than a match behind")?;
        let backlog = bytes.len() - watcher.acknowledged;
        if backlog == 0 {
            watcher.kept_up_at = now;
        }
        if watcher.sent_garbage {
            return Err("this spectator sent something that makes no sense");
        }
        if now - watcher.heard_at.min(watcher.kept_up_at) > PATIENCE {
            return Err("this spectator did not keep up for 10 seconds");
        }
        let piece = |from: usize, to: usize| {
            let match_number = watcher.match_number?;
            Some(Feed::Piece {
                match_number,
                live_frame: self.live_frame,
                offset: from as u32,
                bytes: &bytes[from..to],
            })
        };

        let in_bulk = backlog > TAIL_BYTES && !struggling;
        let limit =
            bytes.len().min(watcher.acknowledged + if in_bulk { WINDOW_BYTES } else { TAIL_BYTES });
        while in_bulk && watcher.sent < limit {
            let end = limit.min(watcher.sent + MESSAGE_BYTES);
            let feed = piece(watcher.sent, end).unwrap_or(Feed::Idle);
            transport.send(Command::Message(remote, to_bytes(&feed)));
            watcher.sent = end;
        }

        let is_answering = now - watcher.heard_at < Duration::from_secs(1);
        let has_tail = backlog > 0 && !in_bulk && is_answering;
        let over = self.winding_down_since.is_some() && backlog == 0;
        let interval =
            if (has_tail || over) && !struggling { REPEAT_INTERVAL } else { SLOW_INTERVAL };
        if watcher.sent_at.is_none_or(|at| now - at >= interval) {
            let tail =
                piece(watcher.acknowledged, if has_tail { limit } else { watcher.acknowledged });
            let feed = if over { Feed::Over } else { tail.unwrap_or(Feed::Idle) };
            transport.send(Command::Datagram(remote, to_bytes(&feed)));
            watcher.sent_at = Some(now);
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
