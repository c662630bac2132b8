use std::fmt::Display;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};

use matchbox_protocol::{JsonPeerEvent, JsonPeerRequest, PeerId};
use serde_json::{Value, json};
use slipframe_signaling::protocol::{IceServers, Member, Notice, Relayed, Request, close};
use slipframe_signaling::seal::{Handshake, ROOM_SUFFIX, Seal, node_hint};
use tokio_tungstenite::tungstenite::client::client_with_config;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message, WebSocket};

use super::{PATIENCE, uninterrupted};

pub trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

struct Uninterrupted(Box<dyn Stream>);

impl Read for Uninterrupted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        uninterrupted(|| self.0.read(buffer))
    }
}

impl Write for Uninterrupted {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn connect(server: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(server).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

pub fn room_target(room: &str, role: &str, ticket: &str) -> String {
    format!("/{room}?role={role}&ticket={ticket}&protocol=2")
}

/// `query` has the tag, and any tags to avoid.
pub fn quick_target(version: impl Display, query: &str) -> String {
    format!("/quick/{version}?{query}")
}

/// A blocking WebSocket client. Dropping it breaks the connection with no close frame.
pub struct Client {
    socket: WebSocket<Uninterrupted>,
    seal: Option<Seal>,
    /// These three are filled in from the first messages in a room.
    pub id: PeerId,
    pub members: Vec<Member>,
    pub ice: IceServers,
}

impl Client {
    pub fn dial(server: SocketAddr, target: &str, forwarded_for: Option<&str>) -> Self {
        Self::over(connect(server), target, forwarded_for)
    }

    /// As Slipframe's own clients do.
    pub fn sealed(stream: impl Stream + 'static, target: &str) -> Self {
        let ((handshake, hello), place) = (Handshake::begin(), target.split('?').next().unwrap());
        let url = format!("/{}{ROOM_SUFFIX}?{hello}", node_hint(place.trim_start_matches('/')));
        let mut client = Self::over(stream, &url, None);
        client.seal = Some(handshake.finish(&client.read().into_data()).unwrap().seal);
        client.send(target);
        client
    }

    pub fn over(stream: impl Stream + 'static, target: &str, forwarded_for: Option<&str>) -> Self {
        let url = format!("ws://localhost{target}");
        let mut request = ClientRequestBuilder::new(url.parse().unwrap());
        if let Some(hops) = forwarded_for {
            request = request.with_header("X-Forwarded-For", hops);
        }
        let stream = Uninterrupted(Box::new(stream));
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let (socket, _) = client_with_config(request, stream, Some(config)).unwrap();
        Self {
            socket,
            seal: None,
            id: PeerId(uuid::Uuid::nil()),
            members: Vec::new(),
            ice: IceServers::default(),
        }
    }

    #[track_caller]
    pub fn welcomed(self) -> Self {
        self.welcomed_with_relay(true)
    }

    #[track_caller]
    pub fn welcomed_with_relay(mut self, relay: bool) -> Self {
        assert_eq!(self.notice(), Notice::Services { relay });
        match self.notice() {
            Notice::Welcome { id, members, ice } => Self { id, members, ice, ..self },
            other => panic!("expected a welcome, got {other:?}"),
        }
    }

    /// A stock matchbox client's welcome.
    #[track_caller]
    pub fn assigned(mut self) -> Self {
        match self.event() {
            JsonPeerEvent::IdAssigned(id) => Self { id, ..self },
            other => panic!("expected an id, got {other:?}"),
        }
    }

    pub fn as_member(&self, seated: bool) -> Member {
        let id = self.id;
        Member { id, seated }
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        let message = match &mut self.seal {
            Some(seal) => seal.sealer.seal(message.into()),
            None => message.into(),
        };
        self.socket.send(message).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.socket.get_mut().write_all(bytes).unwrap();
    }

    pub fn signal(&mut self, receiver: PeerId, data: impl Into<Value>) {
        let data = data.into();
        self.send(JsonPeerRequest::Signal { receiver, data }.to_string());
    }

    pub fn relay(&mut self, reliable: bool, receiver: PeerId, payload: &[u8]) {
        self.send(Relayed { reliable, peer: receiver, payload }.encode());
    }

    /// Returns once the server has handled it.
    pub fn set_playing(&mut self, playing: bool) {
        self.send(serde_json::to_string(&Request::Playing(playing)).unwrap());
        self.round_trip();
    }

    /// Pings, and returns whatever comes before the pong, a close frame included. The server has
    /// by then handled all that this client sent.
    #[track_caller]
    pub fn round_trip(&mut self) -> Vec<Message> {
        self.send(Message::Ping("mark".into()));
        let mut heard = Vec::new();
        while !heard.last().is_some_and(Message::is_close) {
            match self.read() {
                Message::Pong(payload) if payload == "mark" => break,
                message => heard.push(message),
            }
        }
        heard
    }

    /// Waits for the server to end the connection, which it does once it has freed the place.
    pub fn say_goodbye(mut self) {
        self.send(Message::Close(None));
        while self.socket.read().is_ok() {}
    }

    /// A notice of a limit is checked against the close that follows it, and left out.
    #[track_caller]
    pub fn read(&mut self) -> Message {
        let message = self.read_any();
        let notice = message.to_text().ok().and_then(|text| serde_json::from_str(text).ok());
        if let Some(Notice::Limit(limit)) = notice {
            assert!(self.seal.is_some(), "a plain client was told of {limit:?}");
            let closing = self.read_any();
            Self::check_close(&closing, close::LIMIT, &limit.to_string());
            return closing;
        }
        if let (Message::Close(Some(frame)), Some(_)) = (&message, &self.seal) {
            assert_ne!(u16::from(frame.code), close::LIMIT, "no notice came before {frame:?}");
        }
        message
    }

    #[track_caller]
    fn read_any(&mut self) -> Message {
        let received = self.socket.read().unwrap();
        match &mut self.seal {
            Some(seal) => seal.opener.open(received).unwrap(),
            None => received,
        }
    }

    #[track_caller]
    fn text(&mut self) -> String {
        match self.read() {
            Message::Text(text) => text.to_string(),
            other => panic!("expected text, got {other:?}"),
        }
    }

    #[track_caller]
    pub fn notice(&mut self) -> Notice {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    pub fn event(&mut self) -> JsonPeerEvent {
        self.text().parse().unwrap()
    }

    #[track_caller]
    pub fn expect_joined(&mut self, other: &Client, seated: bool) {
        assert_eq!(self.notice(), Notice::Joined(other.as_member(seated)));
    }

    /// For any cause but silence.
    #[track_caller]
    pub fn expect_left(&mut self, id: PeerId) {
        assert_eq!(self.notice(), Notice::Left { id, silent_ms: 0, inconclusive: false });
    }

    #[track_caller]
    pub fn expect_packet(&mut self, reliable: bool, sender: PeerId, payload: &[u8]) {
        assert_eq!(self.read(), Relayed { reliable, peer: sender, payload }.encode().into());
    }

    /// Relays a packet of each kind to `other`, who must hear those next.
    #[track_caller]
    pub fn relays_to(&mut self, other: &mut Client) {
        for (reliable, payload) in [(true, &[1; Relayed::MAX_PAYLOAD_BYTES][..]), (false, &[2; 30])]
        {
            self.relay(reliable, other.id, payload);
            other.expect_packet(reliable, self.id, payload);
        }
    }

    /// Signals `other`, who must hear that next. So it also shows that `other` heard nothing else.
    #[track_caller]
    pub fn reaches(&mut self, other: &mut Client) {
        let (sender, data) = (self.id, json!({"Offer": "v=0\r\n\u{1f3c1}"}));
        self.signal(other.id, data.clone());
        assert_eq!(other.notice(), Notice::Signal { sender, data });
    }

    #[track_caller]
    pub fn expect_close(mut self, code: u16, reason: &str) {
        Self::check_close(&self.read(), code, reason);
    }

    /// Returns how many messages came first.
    #[track_caller]
    pub fn expect_close_at_last(mut self, code: u16, reason: &str) -> usize {
        let mut count = 0;
        loop {
            let message = self.read();
            if message.is_close() {
                Self::check_close(&message, code, reason);
                return count;
            }
            count += 1;
        }
    }

    #[track_caller]
    pub fn check_close(message: &Message, code: u16, reason: &str) {
        let Message::Close(Some(frame)) = message else {
            panic!("expected a close frame, got {message:?}");
        };
        assert!(frame.reason.contains(reason), "{frame:?}");
        assert_eq!(u16::from(frame.code), code, "{frame:?}");
    }
}
