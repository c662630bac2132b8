//! The socket that ggrs talks to. It stands in for the other peer's ggrs.
//!
//! ggrs's own packets never cross the network. Several kinds of bad one make it panic, its
//! handshake ends at different times on the two sides, and its retries read the real clock. So this
//! socket answers the handshake itself, acknowledges whatever ggrs sends, and writes ggrs's input
//! messages from inputs that our link has already checked.

use super::driver::GgrsConfig;
use crate::game::Game;
use ggrs::{NonBlockingSocket, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// `ggrs::Message` has private fields. This has the same encoding, as of ggrs 0.13.0.
#[derive(Serialize, Deserialize)]
struct Mirror {
    magic: u16,
    body: Body,
}

#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        statuses: Vec<(bool, i32)>,
        disconnect: bool,
        start_frame: i32,
        ack_frame: i32,
        bytes: Vec<u8>,
    },
    InputAck(i32),
    QualityReport(i16, u128),
    QualityReply(u128),
    ChecksumReport(u128, i32),
    KeepAlive,
}

#[derive(Clone, Default)]
struct Socket(Arc<Mutex<Vec<((), ggrs::Message)>>>);

impl Socket {
    fn for_ggrs(&self) -> MutexGuard<'_, Vec<((), ggrs::Message)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell_ggrs(&self, body: Body) {
        self.for_ggrs().push(((), transcode(&Mirror { magic: 1, body })));
    }
}

impl NonBlockingSocket<()> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, (): &()) {
        match transcode::<Mirror>(message).body {
            Body::SyncRequest(token) => self.tell_ggrs(Body::SyncReply(token)),
            Body::Input { .. } => self.tell_ggrs(Body::InputAck(i32::MAX)),
            _ => {}
        }
    }

    fn receive_all_messages(&mut self) -> Vec<((), ggrs::Message)> {
        std::mem::take(&mut self.for_ggrs())
    }
}

fn transcode<T: serde::de::DeserializeOwned>(message: &impl Serialize) -> T {
    let bytes = bincode::serialize(message).expect("both forms can be encoded");
    bincode::deserialize(&bytes).expect("the mirror matches ggrs's message")
}

/// Hands a session the other player's inputs, in order.
pub(super) struct RemoteFeed {
    socket: Socket,
    pub frames_fed: u32,
    previous: Vec<u8>,
}

impl RemoteFeed {
    pub fn feed(&mut self, input: &impl Serialize) {
        // ggrs's form: a length, then the input XOR the one before, all run-length coded.
        let input = bincode::serialize(input).expect("an input can be encoded");
        let before = self.previous.iter().chain(std::iter::repeat(&0));
        let mut delta = (input.len() as u16).to_le_bytes().to_vec();
        delta.extend(input.iter().zip(before).map(|(now, before)| now ^ before));
        self.socket.tell_ggrs(Body::Input {
            statuses: vec![(false, ggrs::NULL_FRAME); 2],
            disconnect: false,
            start_frame: self.frames_fed as i32,
            ack_frame: ggrs::NULL_FRAME,
            bytes: bitfield_rle::encode(delta),
        });
        self.frames_fed += 1;
        self.previous = input;
    }
}

/// A running session with the local player in `seat`, able to roll back `max_rollback` frames.
pub(super) fn open_session<G: Game>(
    seat: usize,
    max_rollback: u8,
) -> (P2PSession<GgrsConfig<G>>, RemoteFeed) {
    // The match decides when to stall and when to give up, so ggrs must never reach either limit.
    // The slack in its window also covers bevy_ggrs, which keeps one snapshot too few.
    const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);
    let socket = Socket::default();
    let mut session = SessionBuilder::new()
        .with_max_prediction_window(usize::from(max_rollback) + 2)
        .with_disconnect_timeout(NEVER)
        .with_disconnect_notify_delay(NEVER)
        .add_player(PlayerType::Local, seat)
        .and_then(|builder| builder.add_player(PlayerType::Remote(()), 1 - seat))
        .and_then(|builder| builder.start_p2p_session(socket.clone()))
        .expect("both seats are filled");
    while session.current_state() != SessionState::Running {
        session.poll_remote_clients();
    }
    (session, RemoteFeed { socket, frames_fed: 0, previous: Vec::new() })
}
