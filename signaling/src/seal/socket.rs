//! A WebSocket that seals all that it sends, and opens all that it receives.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::{FutureExt, Sink, SinkExt, Stream, StreamExt};
use tungstenite::{Error, Message};

use super::messages::Seal;

/// Used as the WebSocket that it wraps is, but nothing answers a ping by itself.
pub struct SealedSocket<S> {
    socket: S,
    seal: Seal,
}

impl<S> SealedSocket<S> {
    /// For a socket whose handshake gave `seal`.
    pub fn new(socket: S, seal: Seal) -> Self {
        Self { socket, seal }
    }

    /// See [`Seal::handshake_hash`].
    pub fn handshake_hash(&self) -> &[u8; 32] {
        &self.seal.handshake_hash
    }

    /// The WebSocket underneath.
    pub fn into_inner(self) -> S {
        self.socket
    }
}

impl<S: Sink<Message, Error = Error> + Unpin> SealedSocket<S> {
    /// Sends a datagram's payload, or drops it if the socket is full. An error shows on the next read.
    pub fn send_or_drop(&mut self, payload: Vec<u8>) {
        let _ = self.send(Message::binary(payload)).now_or_never();
    }
}

impl<S: Stream<Item = Result<Message, Error>> + Unpin> Stream for SealedSocket<S> {
    type Item = Result<Message, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let received = std::task::ready!(self.socket.poll_next_unpin(context));
        Poll::Ready(received.map(|received| self.seal.opener.open(received?)))
    }
}

/// A message gets its number only as the socket takes it, so a cancelled send leaves no gap.
impl<S: Sink<Message, Error = Error> + Unpin> Sink<Message> for SealedSocket<S> {
    type Error = Error;

    fn poll_ready(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.socket.poll_ready_unpin(context)
    }

    fn start_send(mut self: Pin<&mut Self>, message: Message) -> Result<(), Error> {
        let sealed = self.seal.sealer.seal(message);
        self.socket.start_send_unpin(sealed)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.socket.poll_flush_unpin(context)
    }

    fn poll_close(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.socket.poll_close_unpin(context)
    }
}
