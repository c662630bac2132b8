//! The sending half of a WebSocket.
//!
//! tungstenite frames the messages but does not send them: its own pongs would overtake the outbox,
//! and clients take a pong as a receipt for all that was queued before their ping.

use std::io;
use std::time::Instant;

use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::net::tcp::WriteHalf;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::frame::{Frame, FrameHeader};

use super::outbox::{Item, Outbox, to_json};
use crate::protocol::Notice;
use crate::seal::Sealer;

/// What the kernel may hold unsent. Past it packets wait in the outbox, where newer ones replace
/// them.
const UNSENT_BYTES: usize = 1024;
/// The buffer that a connection keeps between writes.
const IDLE_CAPACITY: usize = 512;

pub struct Writer<'a> {
    stream: WriteHalf<'a>,
    /// Kept here so that a cancelled write leaves no frame cut short.
    unwritten: Vec<u8>,
    bytes_in_record: usize,
    sealer: Option<Sealer>,
}

impl<'a> Writer<'a> {
    pub fn new(stream: WriteHalf<'a>) -> Self {
        // Without these the connection still works, with more delay.
        let _ = stream.as_ref().set_nodelay(true);
        #[cfg(any(target_os = "linux", target_os = "android"))]
        let _ = socket2::SockRef::from(stream.as_ref()).set_tcp_notsent_lowat(UNSENT_BYTES as u32);
        Self { stream, unwritten: Vec::new(), bytes_in_record: 0, sealer: None }
    }

    /// Queues the handshake's answer, and seals all that follows it.
    pub fn begin_sealing(&mut self, answer: &[u8], sealer: Sealer) {
        self.push(OpCode::Data(Data::Binary), answer);
        self.sealer = Some(sealer);
    }

    fn push(&mut self, opcode: OpCode, payload: &[u8]) {
        let sealed = self.sealer.as_mut().map(|sealer| sealer.seal_payload(opcode, payload));
        let (opcode, payload) =
            sealed.as_deref().map_or((opcode, payload), |it| (OpCode::Data(Data::Binary), it));
        FrameHeader { opcode, ..FrameHeader::default() }
            .format(payload.len() as u64, &mut self.unwritten)
            .expect("a Vec takes any bytes");
        self.unwritten.extend_from_slice(payload);
    }

    /// Queues a notice for a sealed client. A plain one may be a stock client, which knows none.
    pub fn tell_if_sealed(&mut self, notice: &Notice) {
        if self.sealer.is_some() {
            self.push(OpCode::Data(Data::Text), to_json(notice).as_bytes());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.unwritten.is_empty()
    }

    /// Takes the outbox's next batch. Returns how many unreliable packets it dropped as stale.
    pub fn fill(&mut self, outbox: &Outbox) -> u64 {
        outbox.take_batch(Instant::now(), |item| {
            let opcode = match item {
                Item::Text(_) => OpCode::Data(Data::Text),
                Item::Packet(_) => OpCode::Data(Data::Binary),
                Item::Pong(_) => OpCode::Control(Control::Pong),
            };
            self.push(opcode, item.bytes());
        })
    }

    pub async fn flush(&mut self) -> io::Result<()> {
        while !self.is_empty() {
            let stream = self.stream.as_ref();
            let ends_record = self.bytes_in_record + self.unwritten.len() >= UNSENT_BYTES;
            let written = write(stream, &self.unwritten, ends_record).await?;
            self.bytes_in_record = if ends_record { 0 } else { self.bytes_in_record + written };
            self.unwritten.drain(..written);
        }
        self.unwritten.shrink_to(IDLE_CAPACITY);
        Ok(())
    }

    pub async fn close(&mut self, frame: Option<CloseFrame>) -> io::Result<()> {
        self.push(OpCode::Control(Control::Close), Frame::close(frame).payload());
        if self.sealer.take().is_some() {
            // For the WebSocket around the seal.
            self.push(OpCode::Control(Control::Close), &[]);
        }
        self.flush().await?;
        self.stream.shutdown().await
    }
}

/// Linux checks `TCP_NOTSENT_LOWAT` only when it starts a segment, and adds small writes to the
/// last one until that holds tens of kilobytes. The end of a record makes it start another. Ending
/// one at every write would stop small packets from sharing a segment on a congested link.
#[cfg(any(target_os = "linux", target_os = "android"))]
async fn write(stream: &TcpStream, bytes: &[u8], ends_record: bool) -> io::Result<usize> {
    const MSG_EOR: i32 = 0x80;
    const MSG_NOSIGNAL: i32 = 0x4000;
    let flags = MSG_NOSIGNAL | if ends_record { MSG_EOR } else { 0 };
    let send = || socket2::SockRef::from(stream).send_with_flags(bytes, flags);
    stream.async_io(tokio::io::Interest::WRITABLE, send).await
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
async fn write(stream: &TcpStream, bytes: &[u8], _ends_record: bool) -> io::Result<usize> {
    loop {
        stream.writable().await?;
        match stream.try_write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            result => return result,
        }
    }
}
