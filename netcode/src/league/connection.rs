//! An errand on a thread of its own, so that a game's tick never waits for the network.

use super::error::LeagueError;
use super::protocol::{Errand, Notice, Request};
use super::requests::League;
use super::socket::Socket;
use slipframe_rollback::RoomCode;
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedReceiver, UnboundedSender};

/// Past this many, the socket is not read until the program has caught up.
const MAX_UNREAD: usize = 256;

type Heard = Result<Notice, LeagueError>;

/// Dropping it closes the socket, after the requests already sent.
pub struct Connection {
    requests: UnboundedSender<Request>,
    notices: Receiver<Heard>,
}

/// The other end of a [`Connection`].
pub struct FarEnd {
    /// What the program sends.
    pub requests: UnboundedReceiver<Request>,
    /// What it is to hear. An error is the last.
    pub heard: Sender<Heard>,
}

impl Connection {
    /// With nothing between the two ends, as a simulator needs.
    pub fn pair() -> (Self, FarEnd) {
        let (requests, requests_in) = mpsc::unbounded_channel();
        let (heard, notices) = mpsc::channel(MAX_UNREAD);
        (Self { requests, notices }, FarEnd { requests: requests_in, heard })
    }

    pub(super) fn open(league: &League, code: Option<&RoomCode>, errand: Errand) -> Self {
        let (league, code) = (league.clone(), code.cloned());
        let (connection, FarEnd { requests, heard }) = Self::pair();
        std::thread::spawn(move || {
            let work = async {
                let socket = Socket::open(&league, code.as_ref(), &errand).await?;
                carry(socket, requests, &heard).await
            };
            let ended = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => {
                    let ended = runtime.block_on(work);
                    // A name look-up that hangs must not hold up the news.
                    runtime.shutdown_background();
                    ended
                }
                Err(error) => Err(LeagueError::Unreachable {
                    server: league.server().to_string(),
                    cause: error.into(),
                }),
            };
            if let Err(error) = ended {
                let _ = heard.blocking_send(Err(error));
            }
        });
        connection
    }

    /// It is dropped if the connection has ended, which [`poll`](Self::poll) then says.
    pub(crate) fn send(&self, request: Request) {
        let _ = self.requests.send(request);
    }

    /// An error is the last.
    pub(crate) fn poll(&mut self) -> Option<Heard> {
        self.notices.try_recv().ok()
    }

    /// Waits for the one answer of a short errand.
    pub(crate) fn answer(mut self) -> Heard {
        let mut heard = std::iter::from_fn(|| self.notices.blocking_recv());
        let answer = heard.find(|heard| !matches!(heard, Ok(Notice::Ping { .. })));
        answer.expect("the thread ends with an error, unless it is dropped")
    }
}

async fn carry(
    mut socket: Socket,
    mut requests: UnboundedReceiver<Request>,
    heard: &Sender<Heard>,
) -> Result<(), LeagueError> {
    // A write that fails leaves the league's last words to be read.
    let mut can_write = true;
    let mut waited_for_login = requests.len();
    loop {
        tokio::select! {
            request = requests.recv() => {
                let is_stale = waited_for_login > 0;
                waited_for_login = waited_for_login.saturating_sub(1);
                match request {
                    Some(Request::Datagram(_)) if is_stale => {}
                    Some(Request::Datagram(datagram)) => socket.send_datagram(datagram),
                    Some(request) => can_write = can_write && socket.send(&request).await.is_ok(),
                    None => return Ok(()),
                }
            }
            notice = socket.receive() => {
                let is_ping = matches!(notice, Ok(Notice::Ping { .. }));
                let _ = heard.send(Ok(notice?)).await;
                can_write = can_write && (!is_ping || socket.answer_ping().await.is_ok());
            }
        }
    }
}
