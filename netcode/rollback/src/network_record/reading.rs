//! Reads a network record. It may be the other player's, and so hold anything.

use super::{Event, FORMAT_VERSION, Header, MAGIC, MAX_BYTES, Rollback, Sample};
use crate::path::Path;
use slipframe_message::{Message, message};
use std::io::{ErrorKind, Read};

/// Longer than a replay, with its stalls.
const MAX_MS: i64 = 7 * 3600 * 1000;
/// More than the longest header.
const HEADER_BYTES: usize = 64;

/// Something, and the millisecond at which it happened.
pub(crate) type Timed<T> = (i64, T);

/// Each list is in the order of time.
pub(crate) struct NetworkRecord {
    pub header: Header,
    /// With how many had been played by then.
    pub frames: Vec<Timed<u32>>,
    /// With the frames that the other player's inputs were for.
    pub arrivals: Vec<Timed<std::ops::Range<u32>>>,
    pub rollbacks: Vec<Timed<Rollback>>,
    pub samples: Vec<Timed<Sample>>,
    pub paths: Vec<Timed<Path>>,
    /// All of the other kinds.
    pub events: Vec<Timed<Event>>,
}

/// A file that was cut short gives what it has.
fn decompress(file: impl Read, limit: usize) -> Result<Vec<u8>, Message> {
    let mut bytes = Vec::new();
    match flate2::read::GzDecoder::new(file).take(limit as u64).read_to_end(&mut bytes) {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
            Err(message!("record-unreadable", "it cannot be read: {error}", error))
        }
        _ => Ok(bytes),
    }
}

fn read_header(bytes: &[u8]) -> Result<(Header, &[u8]), Message> {
    let rest = match postcard::take_from_bytes(bytes) {
        Ok(((MAGIC, FORMAT_VERSION), rest)) => rest,
        Ok(((MAGIC, version), _)) => {
            return Err(message!(
                "record-newer-format",
                "it is from a newer release (format {version}): update to open it",
                version
            ));
        }
        _ => return Err(message!("record-not-a-record", "it is not a network record")),
    };
    let header = postcard::take_from_bytes::<Header>(rest).ok();
    header
        .filter(|(header, _)| header.seat < 2)
        .ok_or_else(|| message!("record-damaged-header", "its header is damaged"))
}

impl NetworkRecord {
    /// It reads no further.
    pub fn header_of(file: impl Read) -> Result<Header, Message> {
        read_header(&decompress(file, HEADER_BYTES)?).map(|(header, _)| header)
    }

    pub fn read(file: impl Read) -> Result<Self, Message> {
        let bytes = decompress(file, MAX_BYTES + 1)?;
        if bytes.len() > MAX_BYTES {
            return Err(message!(
                "record-too-large",
                "it holds more than {mib} MiB",
                mib = MAX_BYTES >> 20
            ));
        }
        let (header, mut rest) = read_header(&bytes)?;
        let (frames, arrivals, rollbacks, samples, paths, events) = Default::default();
        let mut record = Self { header, frames, arrivals, rollbacks, samples, paths, events };
        let (mut ms, mut frame, mut arrived) = (0, 0u32, 0u32);
        loop {
            let (waited_ms, event): (u32, Event);
            ((waited_ms, event), rest) = match postcard::take_from_bytes(rest) {
                Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(record),
                read => read.map_err(|_| {
                    message!("record-bad-event", "an event after {ms} ms makes no sense", ms)
                })?,
            };
            ms += i64::from(waited_ms);
            match event {
                _ if ms > MAX_MS => return Ok(record),
                Event::Frame => {
                    frame = frame.saturating_add(1);
                    record.frames.push((ms, frame));
                }
                Event::Arrival(count) => {
                    let first = arrived;
                    arrived = first.saturating_add(count);
                    record.arrivals.push((ms, first..arrived));
                }
                Event::Position { frame: played, arrived: held } => {
                    (frame, arrived) = (played, held)
                }
                Event::Rollback(rollback) => record.rollbacks.push((ms, rollback)),
                Event::Sample(sample) => record.samples.push((ms, sample)),
                Event::Path(path) => record.paths.push((ms, path)),
                other => record.events.push((ms, other)),
            }
        }
    }

    pub fn seat(&self) -> usize {
        self.header.seat.into()
    }

    /// How many events it has.
    pub fn len(&self) -> usize {
        self.frames.len()
            + self.arrivals.len()
            + self.rollbacks.len()
            + self.samples.len()
            + self.paths.len()
            + self.events.len()
    }

    /// Moves it onto another peer's clock.
    pub fn shift(&mut self, by_ms: i64) {
        fn shift<T>(list: &mut [Timed<T>], by_ms: i64) {
            list.iter_mut().for_each(|(ms, _)| *ms += by_ms);
        }
        shift(&mut self.frames, by_ms);
        shift(&mut self.arrivals, by_ms);
        shift(&mut self.rollbacks, by_ms);
        shift(&mut self.samples, by_ms);
        shift(&mut self.paths, by_ms);
        shift(&mut self.events, by_ms);
    }

    /// How many frames had been played by then.
    pub fn frame_at(&self, ms: i64) -> u32 {
        match self.frames.partition_point(|(at, _)| *at <= ms).checked_sub(1) {
            Some(index) => self.frames[index].1,
            None => self.frames.first().map_or(0, |(_, played)| played - 1),
        }
    }

    /// When this peer read its input for `frame`, counting from 0.
    pub fn read_at(&self, frame: u32) -> Option<i64> {
        let played = frame.checked_sub(self.header.input_delay.into())?.checked_add(1)?;
        let index = self.frames.binary_search_by_key(&played, |(_, played)| *played).ok()?;
        Some(self.frames[index].0)
    }

    /// When the other player's input for `frame` came.
    pub fn arrived_at(&self, frame: u32) -> Option<i64> {
        let index = self.arrivals.partition_point(|(_, frames)| frames.end <= frame);
        self.arrivals.get(index).filter(|(_, frames)| frames.contains(&frame)).map(|(ms, _)| *ms)
    }
}
