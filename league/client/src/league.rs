//! The short errands. Each waits for its answer, so a window runs them in the background.

use crate::connection::Connection;
use crate::error::LeagueError;
use crate::key::PlayerKey;
use crate::protocol::{Board, Errand, Notice, Profile};
use slipframe_rollback::{Replay, RoomCode, ServerAddress};
use slipframe_rules::{RaceFrameRules, Track};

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

    /// Removes the player's name, key, times and replays.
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
