//! What a larger server puts on the same port, beside the rooms.

use std::future::ready;
use std::sync::Arc;

use hyper::body::Body;
use hyper::{Request, Response, StatusCode};
use slipframe_message::Message;
use tokio::net::TcpStream;

use super::address::Source;
use super::udp::{ClientUdp, UdpClients};
use crate::seal::{Hello, Seal, ServerKey, UdpAddress};

/// Pages and WebSockets of a program's own. Slipframe's league is one.
pub trait Site: Send + Sync + 'static {
    /// What its pages are made of.
    type Body: Body<Data: Send, Error: std::error::Error + Send + Sync>
        + From<String>
        + Send
        + Unpin;

    /// Whether a WebSocket at this path is the site's, and not a room.
    fn owns_socket(&self, path: &str) -> bool;

    /// Whether a proxy should take a WebSocket at this path to another node.
    fn leaves_to_another_node(&self, _path: &str) -> bool {
        false
    }

    /// Serves one of those until it ends.
    fn attend(self: &Arc<Self>, socket: SiteSocket) -> impl Future<Output = ()> + Send;

    /// Answers any other request, but for `/health` and `/metrics`. Its body is never read.
    fn page(
        self: &Arc<Self>,
        request: Request<()>,
        source: Source,
    ) -> impl Future<Output = Option<Response<Self::Body>>> + Send;

    /// What `/health` answers in place of `ok`, if something is wrong.
    fn trouble(&self) -> Option<(StatusCode, String)> {
        None
    }

    /// The server has been told to stop, and serves on until this ends. `hurry` is a second signal.
    fn finish(&self, _hurry: impl Future) -> impl Future<Output = ()> {
        ready(())
    }
}

/// A WebSocket whose opening handshake is done. It counts against the limits on connections.
pub struct SiteSocket {
    /// The connection.
    pub stream: TcpStream,
    /// What the client sent behind its request.
    pub read_ahead: Vec<u8>,
    /// For the site to answer with a key of its own. A client that cannot seal has none.
    pub hello: Option<Hello>,
    /// Who it counts against.
    pub source: Source,
    /// The limit that it is past. The site should say so, and close it.
    pub refusal: Option<Message>,
    /// Of its URL.
    pub path: String,
    /// A proxy chose this node for that path. It may choose another the next time.
    pub is_proxied: bool,
    pub(super) udp_address: UdpAddress,
    pub(super) udp_clients: UdpClients,
}

impl SiteSocket {
    /// As [`ServerKey::answer`], with the way for this client's datagrams. `None` if it has no hello.
    pub fn answer(&self, key: &ServerKey, greeting: &[u8]) -> Option<(Seal, Vec<u8>, ClientUdp)> {
        let (mut seal, answer) = key.answer(&self.hello?, &self.udp_address.before(greeting));
        let udp = self.udp_clients.add(seal.datagrams.take()?);
        Some((seal, answer, udp))
    }
}

/// The plain signaling server has only rooms.
pub struct NoSite;

impl Site for NoSite {
    type Body = String;

    fn owns_socket(&self, _: &str) -> bool {
        false
    }

    async fn attend(self: &Arc<Self>, _: SiteSocket) {}

    fn page(
        self: &Arc<Self>,
        _: Request<()>,
        _: Source,
    ) -> impl Future<Output = Option<Response<String>>> + Send {
        ready(None)
    }
}
