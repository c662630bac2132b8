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
pub(crate) struct Connection {
    requests: UnboundedSender<Request>,
    notices: Receiver<Heard>,
}

impl Connection {
    pub fn open(league: &League, code: Option<&RoomCode>, errand: Errand) -> Self {
        let (league, code) = (league.clone(), code.cloned());
        let (requests, requests_in) = mpsc::unbounded_channel();
        let (heard, notices) = mpsc::channel(MAX_UNREAD);
        std::thread::spawn(move || {
            let work = async {
                let socket = Socket::open(&league, code.as_ref(), &errand).await?;
                carry(socket, requests_in, &heard).await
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
                    cause: error.to_string(),
                }),
            };
            if let Err(error) = ended {
                let _ = heard.blocking_send(Err(error));
            }
        });
        Self { requests, notices }
    }

    /// It is dropped if the connection has ended, which [`poll`](Self::poll) then says.
    pub fn send(&self, request: Request) {
        let _ = self.requests.send(request);
    }

    /// An error is the last.
    pub fn poll(&mut self) -> Option<Heard> {
        self.notices.try_recv().ok()
    }

    /// Waits for the one answer of a short errand.
    pub fn answer(mut self) -> Heard {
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
    loop {
        let request = tokio::select! {
            request = requests.recv() => match request {
                Some(request) => request,
                None => return Ok(()),
            },
            notice = socket.receive() => {
                let is_ping = matches!(notice, Ok(Notice::Ping { .. }));
                let _ = heard.send(Ok(notice?)).await;
                if !is_ping {
                    continue;
                }
                Request::Pong
            }
        };
        can_write = can_write && socket.send(&request).await.is_ok();
    }
}
