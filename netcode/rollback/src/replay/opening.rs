//! The first frames of a replay, as the start of another match.

use super::format::{FRAMES_PER_CHECK, Record};
use super::recorder::frame_records;
use super::{Origin, Recorder, Replay, ReplayError};
use crate::encoding::to_bytes;
use crate::game::{FRAMES_PER_SECOND, Game};
use slipframe_message::{Message, message};
use std::sync::Arc;

/// With the setup. It fits a reliable message, and leaves most of a replay free.
const MAX_BYTES: usize = 7 << 20;

/// A match up to some frame, from which other players can go on: offline with
/// [`LocalMatch::taking_over`](crate::LocalMatch::taking_over), or online with
/// [`Peer::set_opening`](crate::Peer::set_opening). The new match's replay begins with these frames.
#[derive(Clone)]
pub struct Opening<G: Game> {
    game: G,
    frames: u32,
    /// As a replay stores them.
    records: Arc<[u8]>,
    state: Arc<G::State>,
}

impl<G: Game> Replay<G> {
    /// The first `frames` frames. They must give their checksums, and must not end the match.
    pub fn opening(&self, frames: u32) -> Result<Opening<G>, ReplayError> {
        let (mut records, mut recorded) = (Vec::new(), 0);
        for (frame, state) in (0..).zip(self.shared_states()) {
            self.check(frame, &state)?;
            let adopts = self.adopted_at(frame).is_some();
            if frame == frames || adopts || frame - recorded == FRAMES_PER_CHECK {
                let inputs = &self.inputs[recorded as usize..frame as usize];
                records.extend(frame_records::<G>(inputs, Some(&*state).filter(|_| !adopts)));
                recorded = frame;
            }
            if adopts {
                records
                    .extend(to_bytes(&Record::Adopted { state: &self.game.write_state(&state) }));
            }
            // A peer that is out of step can see an end that the host's state takes back.
            let may_be_revived = self.adopted().is_some_and(|(at, _)| frame < at && at <= frames);
            if self.game.outcome(&state).is_some() && !may_be_revived {
                return Err(ReplayError::NoSuchOpening {
                    frame: frames,
                    last: frame.saturating_sub(1),
                });
            }
            if frame == frames {
                check_size(&self.game, &records)?;
                return Ok(Opening {
                    game: self.game.clone(),
                    frames,
                    records: records.into(),
                    state,
                });
            }
        }
        Err(ReplayError::NoSuchOpening { frame: frames, last: self.frames() })
    }
}

fn check_size<G: Game>(game: &G, records: &[u8]) -> Result<(), ReplayError> {
    let setup = game.write_setup().map_err(Message::quoting).map_err(ReplayError::damaged)?;
    if setup.len() + records.len() > MAX_BYTES {
        return Err(ReplayError::OpeningTooLong {
            limit: message!("replay-opening-too-large", "an opening holds at most 7 MiB"),
        });
    }
    Ok(())
}

impl<G: Game> Opening<G> {
    /// Half an hour. A guest plays all of them in one tick.
    pub(crate) const MAX_ONLINE_FRAMES: u32 = 1800 * FRAMES_PER_SECOND;

    /// Refuses what [`Peer::set_opening`](crate::Peer::set_opening) would.
    pub fn check_for_online(&self) -> Result<(), ReplayError> {
        if self.frames > Self::MAX_ONLINE_FRAMES {
            return Err(ReplayError::OpeningTooLong {
                limit: message!(
                    "replay-opening-too-late",
                    "online, it must be within the first half hour"
                ),
            });
        }
        Ok(())
    }

    /// Checks records that may have come from a peer. It plays no more than `max_frames` of them.
    pub(crate) fn read(game: G, records: &[u8], max_frames: u32) -> Result<Self, ReplayError> {
        check_size(&game, records)?;
        let nobody =
            Origin { names: &Default::default(), started_unix_s: 0, seed: None, opening: None };
        let mut replay = Recorder::new(game.clone(), &[], nobody).into_replay();
        replay.extend(records)?;
        if !replay.can_go_on() || replay.frames() > max_frames {
            return Err(ReplayError::damaged(message!(
                "replay-not-a-beginning",
                "it is not the beginning of a match"
            )));
        }
        let (frames, state) = replay.referee()?;
        if game.outcome(&state).is_some() {
            return Err(ReplayError::damaged(message!(
                "replay-match-is-over",
                "its match is over"
            )));
        }
        Ok(Self { game, frames, records: records.into(), state })
    }

    /// The game as it was set up for the match.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// How many frames it has.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// The state after them.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    pub(crate) fn records(&self) -> &[u8] {
        &self.records
    }
}

impl<G: Game> Replay<G> {
    /// Whether more records can follow.
    pub(crate) fn can_go_on(&self) -> bool {
        self.bytes_read == self.bytes.len() && self.stated.is_none() && self.observed.is_empty()
    }
}
