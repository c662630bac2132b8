//! After a match, the peers send each other their network records and desync reports.
//!
//! These go a few pieces at a time, and not at all once both players are ready, so that they hold up
//! no rematch. What is left goes after that.

use super::messages::Message;
use crate::encoding::to_bytes;
use crate::error::ConnectError;
use crate::network_record::{NetworkRecord, compressor};
use crate::replay::{MatchId, ReplayInfo};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::io::Write;
use std::time::{Duration, Instant};

/// Of one match. A record of an hour and a half fits.
pub(super) const MAX_BYTES: usize = 1 << 20;
const PIECE_BYTES: usize = 950;
/// The most that a message of the lobby can find ahead of it.
const WINDOW_BYTES: usize = 8 * PIECE_BYTES;
/// Time to see whether a rematch follows at once.
const PAUSE: Duration = Duration::from_secs(1);
/// Of rematches that left no time between them. Older ones are not sent.
pub(crate) const MAX_WAITING_MATCHES: usize = 16;
/// A third desync ends a match.
const MAX_REPORTS: usize = 3;

/// One peer's files of one match.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Records {
    pub network_record: Option<Vec<u8>>,
    pub desync_reports: Vec<Vec<u8>>,
}

impl Records {
    /// What is not of this match, or not of the player in `seat`, is left out. The rest is only read
    /// when somebody inspects it.
    pub fn accept(bytes: &[u8], match_id: MatchId, seat: usize) -> Self {
        let Self { network_record, mut desync_reports } =
            postcard::from_bytes(bytes).unwrap_or_default();
        let is_theirs = |file: &Vec<u8>| {
            let header = NetworkRecord::header_of(&file[..]);
            header.is_ok_and(|it| (it.match_id, usize::from(it.seat)) == (match_id, seat))
        };
        desync_reports.truncate(MAX_REPORTS);
        desync_reports
            .retain(|it| ReplayInfo::from_bytes(it).is_ok_and(|it| it.match_id == Some(match_id)));
        Self { network_record: network_record.filter(is_theirs), desync_reports }
    }

    /// Within the limit, for which the last reports give way, and then the record.
    fn into_bytes(mut self) -> Vec<u8> {
        loop {
            let bytes = to_bytes(&self);
            if bytes.len() <= MAX_BYTES {
                return bytes;
            } else if self.desync_reports.pop().is_none() {
                self.network_record = None;
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct RecordSwap {
    /// Of the match in progress.
    desync_reports: Vec<Vec<u8>>,
    /// By match, and the first is being sent.
    outgoing: VecDeque<(u32, Vec<u8>)>,
    sent: usize,
    acknowledged: usize,
    last_match: Option<(u32, Instant)>,
    /// Theirs of this match are arriving. Those of earlier ones are no longer taken.
    incoming: (u32, Vec<u8>),
    receipt: Option<Vec<u8>>,
    /// By match, and unchecked.
    pub arrived: VecDeque<(u32, Vec<u8>)>,
}

impl RecordSwap {
    pub fn add_desync_report(&mut self, report: Vec<u8>) {
        self.desync_reports.push(report);
    }

    pub fn finish_match(&mut self, now: Instant, number: u32, network_record: &[u8]) {
        let mut file = compressor(Vec::new());
        let network_record = file.write_all(network_record).and_then(|()| file.finish()).ok();
        let records =
            Records { network_record, desync_reports: std::mem::take(&mut self.desync_reports) };
        if self.outgoing.len() == MAX_WAITING_MATCHES {
            self.go_on_to_next();
        }
        self.outgoing.push_back((number, records.into_bytes()));
        self.last_match = Some((number, now));
    }

    fn go_on_to_next(&mut self) {
        self.outgoing.pop_front();
        (self.sent, self.acknowledged) = (0, 0);
    }

    /// Whether all of ours has arrived, and theirs of the last match.
    pub fn is_done(&self) -> bool {
        let has_theirs = self.last_match.is_none_or(|(number, _)| self.incoming.0 > number);
        self.outgoing.is_empty() && self.receipt.is_none() && has_theirs
    }

    pub fn send_all_again(&mut self) {
        self.sent = self.acknowledged;
    }

    /// Takes a [`Message::Records`] or its receipt.
    pub fn receive(
        &mut self,
        message: &Message<'_>,
        matches_started: u32,
    ) -> Result<(), ConnectError> {
        match *message {
            Message::Records { match_number, total, offset, bytes } => {
                let (total, offset) = (total as usize, offset as usize);
                if total > MAX_BYTES
                    || offset + bytes.len() > total
                    || match_number >= matches_started
                {
                    return Err(ConnectError::bad_peer(
                        "records that are too long, or of no match",
                    ));
                }
                let count = self.take_piece(match_number, total, offset, bytes);
                self.receipt = Some(to_bytes(&Message::RecordsReceipt { match_number, count }));
            }
            Message::RecordsReceipt { match_number, count } => match (self.outgoing.front(), count)
            {
                (Some((number, _)), None) if *number == match_number => self.go_on_to_next(),
                (Some((number, _)), Some(count)) if *number == match_number => {
                    self.acknowledged = self.acknowledged.max(count as usize).min(self.sent);
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    /// Gives how many bytes are held, or `None` if no more are wanted.
    fn take_piece(
        &mut self,
        number: u32,
        total: usize,
        offset: usize,
        bytes: &[u8],
    ) -> Option<u32> {
        if number > self.incoming.0 {
            self.incoming = (number, Vec::new());
        }
        let (wanted, held) = &mut self.incoming;
        // A gap is left by a crash of our own.
        let known = held.len().checked_sub(offset).filter(|_| number == *wanted)?;
        held.extend(bytes.get(known..).unwrap_or_default());
        if held.len() < total {
            return Some(held.len() as u32);
        }
        self.arrived.push_back(std::mem::replace(&mut self.incoming, (number + 1, Vec::new())));
        None
    }

    pub fn poll_receipt(&mut self) -> Option<Vec<u8>> {
        self.receipt.take()
    }

    /// There is no pause if the session `is_closing`.
    pub fn poll_piece(&mut self, now: Instant, is_closing: bool) -> Option<Vec<u8>> {
        let (match_number, all) = self.outgoing.front()?;
        let has_paused = self.last_match.is_some_and(|(_, ended_at)| now - ended_at >= PAUSE);
        let (offset, end) = (self.sent, all.len().min(self.sent + PIECE_BYTES));
        if offset == end || end > self.acknowledged + WINDOW_BYTES || !(has_paused || is_closing) {
            return None;
        }
        self.sent = end;
        let (match_number, total, bytes) = (*match_number, all.len() as u32, &all[offset..end]);
        Some(to_bytes(&Message::Records { match_number, total, offset: offset as u32, bytes }))
    }
}
