//! The short errands. Each waits for its answer, so a window runs them in the background.

use super::connection::Connection;
use super::error::LeagueError;
use super::key::PlayerKey;
use super::known_leagues::{Doubt, KnownLeagues, UnexpectedLeague, refuse_if_any};
use super::protocol::{Board, Errand, Notice, Profile, TrackList, Week};
use slipframe_message::{Message, message};
use slipframe_rollback::{Fingerprint, Replay, RoomCode, ServerAddress};
use slipframe_rules::{RaceFrameRules, Track};
use slipframe_tracks::code;
use slipframe_tracks::design::Draft;
use std::sync::{Arc, OnceLock};

/// A league, and who we are to it.
#[derive(Clone)]
pub struct League {
    server: ServerAddress,
    key: Option<PlayerKey>,
    known: KnownLeagues,
    accepted: Option<Fingerprint>,
    first_meeting: Arc<OnceLock<FirstMeeting>>,
}

struct FirstMeeting {
    id: Fingerprint,
    /// Its key took the place of another league's at this address.
    was_a_change: bool,
}

impl League {
    /// Nothing is sent yet.
    pub fn new(server: ServerAddress, key: PlayerKey, known: KnownLeagues) -> Self {
        Self { key: Some(key), ..Self::without_player(server, known) }
    }

    /// For what anybody may ask: boards, tracks, replays and watching.
    pub fn without_player(server: ServerAddress, known: KnownLeagues) -> Self {
        Self { server, key: None, known, accepted: None, first_meeting: Arc::default() }
    }

    /// From now on the league at this address is the one with this ID, and no other.
    pub fn accepting(self, id: Fingerprint) -> Self {
        Self { accepted: Some(id), first_meeting: Arc::default(), ..self }
    }

    /// Where it is.
    pub fn server(&self) -> &ServerAddress {
        &self.server
    }

    /// What tells it from every other league, at whatever address, once it has answered.
    pub fn id(&self) -> Option<Fingerprint> {
        self.first_meeting.get().map(|meeting| meeting.id)
    }

    pub(super) fn key(&self) -> Option<&PlayerKey> {
        self.key.as_ref()
    }

    /// A player who has accepted only a changed key has not been told where the address leads.
    pub(super) fn is_accepted(&self) -> bool {
        self.accepted.is_some() && self.first_meeting.get().is_some_and(|it| !it.was_a_change)
    }

    pub(super) fn check_id(&self, id: Fingerprint) -> Result<(), LeagueError> {
        // This holds even if the file cannot be written.
        refuse_if_any(self.id().filter(|it| *it != id).map(Doubt::Replaces), &self.server, id)?;
        let was_a_change = self.known.has_another_at(&self.server, id)?;
        match self.key {
            Some(_) => self.known.check_for_player(&self.server, id, self.accepted)?,
            None => self.known.check_for_reader(&self.server, id, self.accepted)?,
        }
        self.first_meeting.get_or_init(|| FirstMeeting { id, was_a_change });
        Ok(())
    }

    pub(crate) fn connect(&self, code: Option<&RoomCode>, errand: Errand) -> Connection {
        Connection::open(self, code, errand)
    }

    /// The league need not know who reads what.
    fn look_up(&self, errand: Errand) -> Result<Notice, LeagueError> {
        Self { key: None, ..self.clone() }.connect(None, errand).answer()
    }

    fn ask(&self, errand: Errand) -> Result<Option<Profile>, LeagueError> {
        match self.ask_as_player(errand)? {
            Notice::Profile(profile) => Ok(profile),
            _ => Err(LeagueError::out_of_turn()),
        }
    }

    fn ask_as_player(&self, errand: Errand) -> Result<Notice, LeagueError> {
        match self.connect(None, errand).answer()? {
            Notice::JoinedAt(address) => {
                let (id, doubt) = (self.id().expect("it has answered"), Doubt::JoinedAt(address));
                Err(LeagueError::Unexpected(UnexpectedLeague {
                    server: self.server.to_string(),
                    id,
                    doubt,
                }))
            }
            notice => Ok(notice),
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

    /// Takes back a track that the player has published. Everybody's times on it go too.
    pub fn withdraw(&self, track_hash: u64) -> Result<(), LeagueError> {
        match self.ask_as_player(Errand::Withdraw(track_hash))? {
            Notice::Withdrawn => Ok(()),
            _ => Err(LeagueError::out_of_turn()),
        }
    }

    /// A page of `track`'s times, from a [`Board::next`] on.
    pub fn fetch_board(&self, track: &Track, after: Option<String>) -> Result<Board, LeagueError> {
        self.look_up_board(Errand::Board { track: track.hash(), after })
    }

    /// The track of the week.
    pub fn fetch_week(&self) -> Result<Week, LeagueError> {
        match self.look_up(Errand::Week)? {
            Notice::Week(week) => Ok(week),
            _ => Err(LeagueError::out_of_turn()),
        }
    }

    /// As [`fetch_board`](Self::fetch_board), with only the times that were set in `week`.
    pub fn fetch_week_board(
        &self,
        week: &Week,
        after: Option<String>,
    ) -> Result<Board, LeagueError> {
        self.look_up_board(Errand::WeekBoard { week: week.id, after })
    }

    fn look_up_board(&self, errand: Errand) -> Result<Board, LeagueError> {
        match self.look_up(errand)? {
            Notice::Board(board) => Ok(board),
            _ => Err(LeagueError::out_of_turn()),
        }
    }

    /// A page of the published tracks, from a [`TrackList::next`] on.
    pub fn fetch_tracks(&self, after: Option<String>) -> Result<TrackList, LeagueError> {
        match self.look_up(Errand::Tracks { after })? {
            Notice::Tracks(list) => Ok(list),
            _ => Err(LeagueError::out_of_turn()),
        }
    }

    /// A published track, once it has been seen to have that hash.
    pub fn fetch_track(&self, hash: u64) -> Result<(Track, Draft), LeagueError> {
        let Notice::Track(code) = self.look_up(Errand::Track(hash))? else {
            return Err(LeagueError::out_of_turn());
        };
        let bad_track = |cause: Message| {
            LeagueError::Nonsense(message!("league-bad-track", "a bad track ({cause})", cause))
        };
        let draft = code::read_draft(&code, 1 << 20).map_err(|error| bad_track(error.into()))?;
        match Track::from_draft(&draft).map_err(|error| bad_track(error.cause))? {
            track if track.hash() == hash => Ok((track, draft)),
            _ => Err(bad_track(message!("league-other-track", "not the one that was asked for"))),
        }
    }

    /// A race's replay, once its inputs have been seen to give its result.
    pub fn fetch_replay(&self, race_id: &str) -> Result<Replay<RaceFrameRules>, LeagueError> {
        let errand = Errand::Replay { race_id: race_id.to_owned() };
        let Notice::Replay(bytes) = self.look_up(errand)? else {
            return Err(LeagueError::out_of_turn());
        };
        let verified = Replay::from_bytes(&bytes).and_then(|replay| replay.verify());
        let verified = verified.map_err(|error| {
            LeagueError::Nonsense(message!("league-bad-replay", "a bad replay ({error})", error))
        })?;
        Ok(verified.replay)
    }
}

/// Still far too long for a name, which the league will say.
fn within_a_request(name: &str) -> String {
    name.chars().take(200).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_league_that_cannot_be_remembered_still_may_not_change_its_key_unasked() {
        let [first, second] = ["A", "B"].map(|letter| letter.repeat(24).parse().unwrap());
        let known = KnownLeagues::never_remembered();
        let league = League::new("club".parse().unwrap(), PlayerKey::random(), known);
        assert_eq!(league.check_id(first), Ok(()));
        assert!(matches!(league.check_id(second), Err(LeagueError::Unexpected(_))));
        assert_eq!(league.accepting(second).check_id(second), Ok(()));
    }
}
