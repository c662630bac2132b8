//! The UDP port. It answers STUN, and hands each sealed datagram to the connection whose token it has.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use tokio::net::UdpSocket;
use tokio::sync::mpsc;

use super::metrics::Metrics;
use super::stun;
use crate::seal::{DatagramSeal, Token, UdpPath};

/// The most that STUN's RFC lets a client send when it does not know the path's MTU.
const MAX_DATAGRAM_BYTES: usize = 1280;
/// For one connection. More than a second's worth, so the rest would be stale.
const MAX_UNREAD: usize = 128;

struct Arrival {
    datagram: Box<[u8]>,
    from: SocketAddr,
    socket: Arc<UdpSocket>,
}

/// The connections that take datagrams.
#[derive(Clone, Default)]
pub struct UdpClients(Arc<Mutex<HashMap<Token, mpsc::Sender<Box<Arrival>>>>>);

impl UdpClients {
    pub fn add(&self, seal: DatagramSeal) -> ClientUdp {
        let (path, (to_client, arrivals)) = (UdpPath::to_client(seal), mpsc::channel(MAX_UNREAD));
        self.lock().insert(path.token(), to_client);
        let sender = UdpSender(Arc::new(Mutex::new(PathAndSocket { path, socket: None })));
        ClientUdp { clients: self.clone(), arrivals, sender }
    }

    pub async fn serve(
        &self,
        socket: Arc<UdpSocket>,
        answers_stun: impl Fn(IpAddr) -> bool,
        metrics: &Metrics,
    ) {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        loop {
            // An error here concerns one datagram: Windows reports an earlier answer's bounce.
            let Ok((length, from)) = socket.recv_from(&mut buffer).await else { continue };
            let datagram = &buffer[..length];
            if let Some(token) = Token::at_start_of(datagram) {
                if let Some(client) = self.lock().get(&token) {
                    let (datagram, socket) = (datagram.into(), socket.clone());
                    let _ = client.try_send(Box::new(Arrival { datagram, from, socket }));
                    metrics.datagrams.inc();
                }
            } else if answers_stun(from.ip())
                && let Some(answer) = stun::answer(datagram, from)
                && socket.send_to(&answer, from).await.is_ok()
            {
                metrics.stun_answers.inc();
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Token, mpsc::Sender<Box<Arrival>>>> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

struct PathAndSocket {
    path: UdpPath,
    /// The one that the client's datagrams last came to.
    socket: Option<Arc<UdpSocket>>,
}

/// Any task may send with it, and none waits.
#[derive(Clone)]
pub struct UdpSender(Arc<Mutex<PathAndSocket>>);

impl UdpSender {
    /// Gives false if the WebSocket must carry `payload` too.
    pub fn send(&self, now: Instant, payload: &[u8]) -> bool {
        let PathAndSocket { path, socket } = &mut *self.lock();
        let Some(socket) = socket else { return false };
        path.send(now, payload, |datagram, to| drop(socket.try_send_to(datagram, to)))
    }

    fn lock(&self) -> MutexGuard<'_, PathAndSocket> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

/// The server's end of one client's datagrams. Once it is dropped they get no answer.
pub struct ClientUdp {
    clients: UdpClients,
    arrivals: mpsc::Receiver<Box<Arrival>>,
    pub(super) sender: UdpSender,
}

impl ClientUdp {
    /// Gives false if the WebSocket must carry `payload` too.
    pub fn send(&self, now: Instant, payload: &[u8]) -> bool {
        self.sender.send(now, payload)
    }

    /// Whether datagrams have lately gone both ways.
    pub fn is_in_use(&self, now: Instant) -> bool {
        self.sender.lock().path.is_in_use(now)
    }

    /// The next payload that the client has sealed. It can be cancelled.
    pub async fn receive(&mut self) -> Vec<u8> {
        while let Some(arrival) = self.arrivals.recv().await {
            let Arrival { datagram, from, socket: reached } = *arrival;
            let PathAndSocket { path, socket } = &mut *self.sender.lock();
            let answer = |answer: &[u8], to| drop(reached.try_send_to(answer, to));
            if let Some(payload) = path.receive(Instant::now(), from, &datagram, answer) {
                *socket = Some(reached);
                if !payload.is_empty() {
                    return payload;
                }
            }
        }
        // Another connection has the same token, by a chance of one in 2^63.
        std::future::pending().await
    }
}

impl Drop for ClientUdp {
    fn drop(&mut self) {
        let token = self.sender.lock().path.token();
        self.clients.lock().remove(&token);
    }
}
