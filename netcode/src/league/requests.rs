//! The short errands. Each waits for its answer, so a window runs them in the background.

use super::connection::Connection;
use super::error::LeagueError;
use super::key::PlayerKey;
use super::protocol::{Board, Errand, Notice, Profile, TrackList};
use slipframe_rollback::{Replay, RoomCode, ServerAddress};
use slipframe_rules::{RaceFrameRules, Track};
use slipframe_tracks::code;
use slipframe_tracks::design::Draft;

/// A league, and who we are to it.
#[derive(Clone)]
pub struct League {
    server: ServerAddress,
    key: PlayerKey,
}

impl League {
    /// Nothing is sent yet.
    pub fn new(server: ServerAddress, key: PlayerKey) -> Self {
        Self { server, key }
    }

    /// Where it is.
    pub fn server(&self) -> &ServerAddress {
        &self.server
    }

    pub(crate) fn connect(&self, code: Option<&RoomCode>, errand: Errand) -> Connection {
        Connection::open(&self.server, code, Some(&self.key), errand)
    }

    fn ask(&self, errand: Errand) -> Result<Option<Profile>, LeagueError> {
        match self.connect(None, errand).answer()? {
            Notice::Profile(profile) => Ok(profile),
            _ => Err(LeagueError::out_of_turn()),
        }
    }

    /// `None` if the key has not signed up.
    pub fn profile(&self) -> Result<Option<Profile>, LeagueError> {
        self.ask(Errand::Look)
    }

    /// A key that has signed up before keeps the name that it has.
    pub fn sign_up(&self, name: &str) -> Result<Profile, LeagueError> {
        self.ask(Errand::SignUp(within_a_request(name)))?.ok_or_else(LeagueError::out_of_turn)
    }

    /// Frees the old name.
    pub fn rename(&self, name: &str) -> Result<Profile, LeagueError> {
        self.ask(Errand::Rename(within_a_request(name)))?.ok_or_else(LeagueError::out_of_turn)
    }

    /// Removes the player's name, key and times.
    pub fn delete(&self) -> Result<(), LeagueError> {
        self.ask(Errand::Delete).map(drop)
    }
}

/// Still far too long for a name, which the league will say.
fn within_a_request(name: &str) -> String {
    name.chars().take(200).collect()
}

/// A page of `track`'s times, from a [`Board::next`] on.
pub fn fetch_board(
    server: &ServerAddress,
    track: &Track,
    after: Option<String>,
) -> Result<Board, LeagueError> {
    let errand = Errand::Board { track: track.hash(), after };
    match Connection::open(server, None, None, errand).answer()? {
        Notice::Board(board) => Ok(board),
        _ => Err(LeagueError::out_of_turn()),
    }
}

/// A page of the published tracks, from a [`TrackList::next`] on.
pub fn fetch_tracks(
    server: &ServerAddress,
    after: Option<String>,
) -> Result<TrackList, LeagueError> {
    match Connection::open(server, None, None, Errand::Tracks { after }).answer()? {
        Notice::Tracks(list) => Ok(list),
        _ => Err(LeagueError::out_of_turn()),
    }
}

/// A published track, once it has been seen to have that hash.
pub fn fetch_track(server: &ServerAddress, hash: u64) -> Result<(Track, Draft), LeagueError> {
    let Notice::Track(code) = Connection::open(server, None, None, Errand::Track(hash)).answer()?
    else {
        return Err(LeagueError::out_of_turn());
    };
    let bad_track = |cause: String| LeagueError::Nonsense(format!("a bad track ({cause})"));
    let draft = code::read_draft(&code, 1 << 20).map_err(|error| bad_track(error.to_string()))?;
    match slipframe_tracks::design::check(&draft).map_err(|fault| bad_track(fault.cause))? {
        track if track.hash() == hash => Ok((track, draft)),
        _ => Err(bad_track("not the one that was asked for".to_owned())),
    }
}

/// A race's replay, once its inputs have been seen to give its result.
pub fn fetch_replay(
    server: &ServerAddress,
    race_id: &str,
) -> Result<Replay<RaceFrameRules>, LeagueError> {
    let errand = Errand::Replay { race_id: race_id.to_owned() };
    let Notice::Replay(bytes) = Connection::open(server, None, None, errand).answer()? else {
        return Err(LeagueError::out_of_turn());
    };
    let verified = Replay::from_bytes(&bytes).and_then(|replay| replay.verify());
    let verified =
        verified.map_err(|error| LeagueError::Nonsense(format!("a bad replay ({error})")))?;
    Ok(verified.replay)
}
