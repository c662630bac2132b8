//! A match that a crash has cut off, as its journal has it.

use crate::encoding::to_bytes;
use crate::game::Game;
use crate::replay::Replay;
use crate::replay::file_names::REPORT;
use crate::storage::{JournalFile, reports_beside, unix_ms_now};
use crate::timeline::{Journal, OUTAGE_LIMIT};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::Duration;

/// What a journal begins with.
#[derive(Serialize, Deserialize)]
pub(crate) struct Preface {
    /// What the timeline's owner needs, such as the lobby.
    pub memory: Vec<u8>,
    /// The program's own.
    pub note: Vec<u8>,
}

/// Only the same release of the same game reads a journal.
fn release<G: Game>() -> Vec<u8> {
    to_bytes(&(env!("CARGO_PKG_VERSION"), G::NAME, G::VERSION))
}

impl Preface {
    pub fn to_bytes<G: Game>(&self) -> Vec<u8> {
        [release::<G>(), to_bytes(self)].concat()
    }

    pub fn read_with_journal<G: Game>(bytes: &[u8]) -> Option<(Self, Journal<G>)> {
        let (preface, rest) =
            postcard::take_from_bytes(bytes.strip_prefix(&*release::<G>())?).ok()?;
        Some((preface, Journal::read(rest)?))
    }
}

/// A match that was being played when its program was killed, and that can still be
/// [rejoined](crate::Peer::rejoin). No other program can find it while this is kept.
///
/// ```no_run
/// # use slipframe_rollback::{Game, Interrupted, Meeting, Peer, PeerSettings, ServerAddress};
/// fn start<G: Game>(game: G, server: &ServerAddress, meeting: Meeting) -> Peer<G> {
///     let mut settings = PeerSettings::default();
///     settings.rejoin_folder = Some("unfinished".into());
///     match Interrupted::in_folder("unfinished".as_ref()).next() {
///         Some(interrupted) => Peer::rejoin(interrupted, settings),
///         None => Peer::connect(server, meeting, game, settings),
///     }
/// }
/// ```
pub struct Interrupted<G: Game> {
    pub(crate) file: JournalFile,
    pub(crate) preface: Preface,
    pub(crate) journal: Journal<G>,
    /// If the server was inside the program, the one that has taken its place.
    #[cfg(feature = "webrtc")]
    pub(crate) own_server: Option<crate::transport::server_address::ServerAddress>,
}

impl<G: Game> Interrupted<G> {
    /// Those in a [`rejoin_folder`](crate::PeerSettings::rejoin_folder). Any that are too old are deleted.
    pub fn in_folder(folder: &Path) -> impl Iterator<Item = Self> {
        JournalFile::left_in(folder, OUTAGE_LIMIT).filter_map(|(file, bytes)| {
            let (preface, journal) = Preface::read_with_journal(&bytes)?;
            let interrupted = Self {
                file,
                preface,
                journal,
                #[cfg(feature = "webrtc")]
                own_server: None,
            };
            Some(interrupted).filter(|it| !it.time_left().is_zero())
        })
    }

    /// How much longer the match waits, at most.
    pub fn time_left(&self) -> Duration {
        OUTAGE_LIMIT.saturating_sub(self.journal.moment.age(unix_ms_now()))
    }

    /// The game as it was set up for the match.
    pub fn game(&self) -> &G {
        self.journal.replay.game()
    }

    /// This player's seat.
    pub fn seat(&self) -> usize {
        self.journal.parameters.seat
    }

    /// By seat.
    pub fn players(&self) -> &[String; 2] {
        self.journal.replay.players()
    }

    /// The last [`Event::Ticket`](crate::transport::Event::Ticket), if there was one.
    pub fn ticket(&self) -> &[u8] {
        &self.journal.ticket
    }

    /// [`PeerSettings::rejoin_note`](crate::PeerSettings::rejoin_note), as it was when the match began.
    pub fn note(&self) -> &[u8] {
        &self.preface.note
    }

    /// Gives the match up for good, and deletes its journal.
    pub fn discard(self) {
        self.file.delete();
    }

    /// Those that were saved before the crash.
    pub(crate) fn desync_reports(&self) -> Vec<Vec<u8>> {
        let paths = self.file.replay_path.iter().flat_map(|it| reports_beside(it, REPORT));
        let reports = paths.filter_map(|path| Replay::<G>::load(&path).ok());
        let id = self.journal.replay.match_id();
        reports.filter(|it| it.match_id() == id).map(|it| it.bytes().to_vec()).collect()
    }

    #[doc(hidden)]
    pub fn is_refereed(&self) -> bool {
        self.journal.parameters.is_refereed
    }
}
