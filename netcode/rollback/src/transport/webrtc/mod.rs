//! From a server's address and a room code to an open channel: through the server at once, over
//! WebRTC whenever that works, and by new connections after an outage.
//!
//! This is the only part with sockets and a clock of its own. It runs on one thread, behind
//! [`Transport`].

mod candidates;
mod channel;
mod connection;
mod connection_set;
mod containment;
mod diagnosis;
mod event_loop;
pub(crate) mod ice;
pub(crate) mod message_stream;
mod other_player;
mod room;
mod room_client;
pub(crate) mod server_socket;
pub(crate) mod signal;
mod spectators;
mod ticket;

pub(crate) use ticket::Ticket;

use crate::error::ConnectError;
use crate::path::PathChoice;
use crate::transport::server_address::ServerAddress;
use crate::transport::{Command, Event, Inbox, Transport};
use slipframe_signaling::RoomCode;
use std::thread::JoinHandle;
use std::time::Instant;
use tokio::sync::mpsc;

pub(crate) enum Destination {
    Play(RoomCode),
    Join(RoomCode),
    Watch(RoomCode),
    Quick {
        version: String,
    },
    /// To the seat that a program had when it crashed.
    Back(Ticket),
}

pub(crate) struct WebRtcTransport {
    inbox: Inbox,
    commands: mpsc::UnboundedSender<Command>,
    thread: Option<JoinHandle<()>>,
}

impl WebRtcTransport {
    pub fn open(server: ServerAddress, destination: Destination, choice: PathChoice) -> Self {
        let (inbox, (commands, commands_in)) = (Inbox::default(), mpsc::unbounded_channel());
        let name = server.to_string();
        let work = event_loop::run(server, destination, choice, commands_in, inbox.clone());
        let thread = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(
            |runtime| {
                std::thread::Builder::new().name("network".to_owned()).spawn(move || {
                    runtime.block_on(work);
                    // A name look-up that hangs must not hold up the exit.
                    runtime.shutdown_background();
                })
            },
        );
        let thread = thread.map_err(|error| {
            inbox.push(Event::Failed(ConnectError::ServerUnreachable {
                server: name,
                cause: error.into(),
            }));
        });
        Self { inbox, commands, thread: thread.ok() }
    }
}

impl Transport for WebRtcTransport {
    fn poll(&mut self, _: Instant) -> Option<Event> {
        self.inbox.pop()
    }

    fn send(&mut self, command: Command) {
        // The thread ends only when told to, or after it has reported a failure.
        let _ = self.commands.send(command);
    }
}

impl Drop for WebRtcTransport {
    /// Waits, for a fraction of a second at most, until the server has been told that we left.
    fn drop(&mut self) {
        self.send(Command::Close);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

pub(crate) fn random_token() -> String {
    format!("{:032x}", rand::random::<u128>())
}
