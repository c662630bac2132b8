//! A WebSocket message inside another: its opcode and payload, encrypted.

use std::io;
use std::sync::Arc;

use snow::{HandshakeState, StatelessTransportState};
use tungstenite::error::ProtocolError;
use tungstenite::protocol::CloseFrame;
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tungstenite::{Bytes, Error, Message};

use super::datagrams::DatagramSeal;

pub(super) const TAG_BYTES: usize = 16;
/// Noise's longest message. A longer one of ours is cut into pieces, of which only the last is
/// shorter than this, so that nobody can cut it off between two.
const PIECE_BYTES: usize = 65535;
const PLAIN_PIECE_BYTES: usize = PIECE_BYTES - TAG_BYTES;

/// What a payload of so many bytes becomes.
pub fn sealed_length(payload_bytes: usize) -> usize {
    let plain_bytes = 1 + payload_bytes;
    plain_bytes + TAG_BYTES * (plain_bytes / PLAIN_PIECE_BYTES + 1)
}

/// One end's keys. Messages are numbered, so one that is dropped, repeated or moved is refused.
pub struct Seal {
    /// For what this end sends.
    pub sealer: Sealer,
    /// For what it receives.
    pub opener: Opener,
    /// For the one [`UdpPath`](super::UdpPath) that may take it.
    pub datagrams: Option<DatagramSeal>,
    /// The same at both ends, and on no other connection. A signature of it is of no use elsewhere.
    pub handshake_hash: [u8; 32],
}

impl Seal {
    pub(super) fn after(handshake: HandshakeState) -> Self {
        let handshake_hash = handshake.get_handshake_hash().try_into().expect("BLAKE2s gives 32");
        let keys = Arc::new(handshake.into_stateless_transport_mode().expect("it has finished"));
        let opener = Opener { keys: keys.clone(), count: 0 };
        let datagrams = Some(DatagramSeal::new(keys.clone(), &handshake_hash));
        Self { sealer: Sealer { keys, count: 0 }, opener, datagrams, handshake_hash }
    }
}

/// The sending half of a [`Seal`].
pub struct Sealer {
    keys: Arc<StatelessTransportState>,
    count: u64,
}

impl Sealer {
    /// Gives the binary message to send in place of `message`.
    pub fn seal(&mut self, message: Message) -> Message {
        let (opcode, payload) = match message {
            Message::Text(text) => (OpCode::Data(Data::Text), text.into()),
            Message::Binary(bytes) => (OpCode::Data(Data::Binary), bytes),
            Message::Ping(bytes) => (OpCode::Control(Control::Ping), bytes),
            Message::Pong(bytes) => (OpCode::Control(Control::Pong), bytes),
            Message::Close(frame) => {
                let frame = tungstenite::protocol::frame::Frame::close(frame);
                (frame.header().opcode, frame.into_payload())
            }
            Message::Frame(frame) => (frame.header().opcode, frame.into_payload()),
        };
        Message::binary(self.seal_payload(opcode, &payload))
    }

    pub(crate) fn seal_payload(&mut self, opcode: OpCode, payload: &[u8]) -> Vec<u8> {
        let plain = [&[opcode.into()], payload].concat();
        let mut sealed = vec![0; sealed_length(payload.len())];
        let pieces = plain.chunks(PLAIN_PIECE_BYTES).chain([&[][..]]);
        for (piece, place) in pieces.zip(sealed.chunks_mut(PIECE_BYTES)) {
            self.keys.write_message(self.count, piece, place).expect("it fits");
            self.count += 1;
        }
        sealed
    }
}

/// The receiving half of a [`Seal`].
pub struct Opener {
    keys: Arc<StatelessTransportState>,
    count: u64,
}

impl Opener {
    /// Gives the message inside. Anybody could have sent one that is not sealed, so a bare close frame
    /// counts as a broken connection, and a bare ping or pong as an empty pong.
    pub fn open(&mut self, received: Message) -> Result<Message, Error> {
        let opened = match received {
            Message::Binary(sealed) => self.decrypt(&sealed).and_then(decode),
            Message::Ping(_) | Message::Pong(_) => Some(Message::Pong(Bytes::new())),
            Message::Close(_) => return Err(ProtocolError::ResetWithoutClosingHandshake.into()),
            Message::Text(_) | Message::Frame(_) => None,
        };
        let cause = "a message was changed on its way";
        opened.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, cause).into())
    }

    fn decrypt(&mut self, sealed: &[u8]) -> Option<Bytes> {
        if sealed.len().is_multiple_of(PIECE_BYTES) {
            return None;
        }
        let (mut plain, mut length) = (vec![0; sealed.len()], 0);
        for piece in sealed.chunks(PIECE_BYTES) {
            length += self.keys.read_message(self.count, piece, &mut plain[length..]).ok()?;
            self.count += 1;
        }
        plain.truncate(length);
        Some(plain.into())
    }
}

fn decode(plain: Bytes) -> Option<Message> {
    // tungstenite panics on an opcode of more than four bits.
    let opcode = OpCode::from(*plain.first().filter(|opcode| **opcode < 16)?);
    let payload = plain.slice(1..);
    Some(match opcode {
        OpCode::Data(Data::Text) => Message::Text(payload.try_into().ok()?),
        OpCode::Data(Data::Binary) => Message::Binary(payload),
        // As in any WebSocket, since a control message may be echoed.
        OpCode::Control(_) if payload.len() > 125 => return None,
        OpCode::Control(Control::Ping) => Message::Ping(payload),
        OpCode::Control(Control::Pong) => Message::Pong(payload),
        OpCode::Control(Control::Close) if payload.is_empty() => Message::Close(None),
        OpCode::Control(Control::Close) => {
            let code = u16::from_be_bytes(*payload.first_chunk()?).into();
            Message::Close(Some(CloseFrame { code, reason: payload.slice(2..).try_into().ok()? }))
        }
        _ => return None,
    })
}
