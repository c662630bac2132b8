//! What a match leaves behind.

use super::Replay;
use crate::game::{Game, Outcome};
use serde::Serialize;
use slipframe_message::Message;
use std::path::PathBuf;

/// The end of a match, from confirmed frames only.
#[derive(Clone)]
#[non_exhaustive]
pub struct MatchResult<G: Game> {
    /// How it ended.
    pub outcome: Outcome,
    /// How many frames were played.
    pub frames: u32,
    /// The last state.
    pub state: G::State,
    /// False if the result does not follow from the inputs alone, or if the recording was cut
    /// short and nothing in it vouches for its last frames. It then sets no record.
    pub verified: bool,
    /// The whole match, whether or not it could be saved.
    pub replay: Replay<G>,
    /// Where the replay was saved.
    pub replay_path: Option<PathBuf>,
    /// Where an online match's network record was saved. [`Inspection`](crate::Inspection) reads it.
    pub network_record: Option<PathBuf>,
    /// Where each desync's report was saved.
    pub desync_reports: Vec<PathBuf>,
    /// What the player should be told, such as why it was abandoned or that the disk is full.
    pub notes: Vec<Message>,
    /// How the link behaved, for a player in an online match.
    pub stats: Option<NetStats>,
}

/// How an online match is going, or went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NetStats {
    /// Time from the first frame to the last.
    pub seconds: f64,
    /// Frames between reading an input and its taking effect.
    pub input_delay: u8,
    /// The furthest that this peer may predict, in frames.
    pub max_rollback: u8,
    /// The smoothed round trip.
    pub rtt_ms: u32,
    /// How often a prediction was wrong.
    pub rollbacks: u32,
    /// Frames simulated again, on average over the rollbacks.
    pub mean_rollback_depth: f64,
    /// Frames simulated again in the deepest rollback.
    pub max_rollback_depth: u32,
    /// Frames that were due but had to wait for the other player's input.
    pub stalled_frames: u32,
    /// The longest run of stalled frames.
    pub longest_stall_frames: u32,
    /// How often the peers' checksums differed.
    pub desyncs: u32,
    /// How often they agreed again afterwards.
    pub recoveries: u32,
    /// New connections made under this match.
    pub reconnects: u32,
    /// How often this program came back to the match after a crash, or saw the other's do so.
    pub rejoins: u32,
    /// The way that datagrams take, or took at the end.
    pub path: crate::path::Path,
    /// Datagrams sent since the first frame.
    pub datagrams_sent: u32,
    /// The depth of the newest frame's rollback, or 0 if it had none.
    #[serde(skip)]
    pub last_rollback_depth: u32,
    /// How many frames this peer is ahead of the other.
    #[serde(skip)]
    pub frame_advantage: f32,
    /// The most datagrams a second that the link takes at present.
    #[serde(skip)]
    pub send_rate_hz: f32,
    /// The share of recent datagrams that did not reach the other peer.
    #[serde(skip)]
    pub loss_percent: f32,
    /// The newest frame whose checksum both peers have compared and found equal.
    #[serde(skip)]
    pub agreed_frame: u32,
    /// The checksum of the state at `agreed_frame`.
    #[serde(skip)]
    pub agreed_checksum: u64,
}
