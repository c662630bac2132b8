//! Why an errand ends without its answer.

use slipframe_message::{Message, message, shown_as_message};
use slipframe_netcode::league::login::BadSignature;
use slipframe_netcode::league::protocol::{MAX_REQUEST_BYTES, MAX_TRIAL_LAPS};

use crate::names::NameError;
use crate::store::{MAX_TIMES_A_PLAYER, StoreError};
use crate::trial::TrialFault;

/// Each message follows "The league refused: ".
#[derive(Debug)]
pub enum Refusal {
    /// There is nobody left to tell.
    Gone,
    Login(BadSignature),
    OtherAddress,
    Unreadable,
    MessageSize,
    MessageRate(u32),
    /// Only a broken or modified program makes one, so the words are not translated.
    BadRequest(String),
    Database(StoreError),
    Restarting,
    Rerouted,
    Storage(u32),
    Unknown,
    Banned,
    Name(NameError),
    NameTaken,
    SignUps(u32),
    SameKey,
    CodeInUse,
    WatchCode,
    NothingToWatch,
    Full,
    RacesAtOnce(u32),
    Spectators(u32),
    DailyRaces(u32),
    UnratedWins(u32),
    TooFar(u128, u128),
    RaceLost,
    RaceOver,
    UnknownTrack,
    RemovedTrack,
    WithdrawnTrack,
    NotTheAuthor,
    TrackOfTheWeek,
    UnknownWeek,
    BadTrack(Message),
    Builds(u32),
    Tracks(u32),
    Times,
    TrialLaps,
    Trial(TrialFault),
    Duplicate,
    CopiedFromAuthor,
    CopiedFromPlayer,
    NoReplay,
}

impl Refusal {
    pub fn message(&self) -> Message {
        match self {
            Self::Gone => message!("refusal-gone", "the connection ended"),
            Self::Login(error) => Message::quoting(error),
            Self::OtherAddress => message!(
                "refusal-other-address",
                "the login was made for another address than this league's"
            ),
            Self::Unreadable => message!("refusal-unreadable", "a message cannot be read"),
            Self::MessageSize => message!(
                "refusal-message-size",
                "a message is too large: the limit is {bytes} bytes",
                bytes = MAX_REQUEST_BYTES
            ),
            Self::MessageRate(messages) => message!(
                "refusal-message-rate",
                "too many messages: the limit is {messages} a second",
                messages
            ),
            Self::BadRequest(cause) => Message::quoting(cause),
            Self::Database(error) => error.for_players(),
            Self::Restarting => {
                message!("refusal-restarting", "it is restarting: try again in a few minutes")
            }
            Self::Rerouted => message!(
                "refusal-rerouted",
                "its proxy now sends those who wait here to another node"
            ),
            Self::Storage(kb) => message!(
                "refusal-storage",
                "your address has stored all that it may for now: the limit is {kb} kB a day",
                kb
            ),
            Self::Unknown => message!("refusal-unknown", "this key has not signed up"),
            Self::Banned => message!("refusal-banned", "this player is banned"),
            Self::Name(error) => error.message(),
            Self::NameTaken => {
                message!("refusal-name-taken", "that name is taken, or looks like one that is")
            }
            Self::SignUps(changes) => message!(
                "refusal-sign-ups",
                "too many sign-ups and changes of name from your address: the limit is {changes} a \
                day",
                changes
            ),
            Self::SameKey => message!(
                "refusal-same-key",
                "this key is already waiting for a rival, and one key cannot race itself"
            ),
            Self::CodeInUse => {
                message!("refusal-code-in-use", "two players are already racing under that code")
            }
            Self::WatchCode => message!(
                "refusal-watch-code",
                "codes like that one are for watching, so choose another"
            ),
            Self::NothingToWatch => {
                message!("refusal-nothing-to-watch", "no ranked race is running under that code")
            }
            Self::Full => message!(
                "refusal-full",
                "it has all the races that it can referee: try again later"
            ),
            Self::RacesAtOnce(races) => message!(
                "refusal-races-at-once",
                "this key is in {races} ranked races already, which is the limit",
                races
            ),
            Self::Spectators(spectators) => message!(
                "refusal-spectators",
                "that race has {spectators} spectators, which is the limit",
                spectators
            ),
            Self::DailyRaces(races) => message!(
                "refusal-daily-races",
                "you have had {races} ranked races in 24 hours, which is the limit",
                races
            ),
            Self::UnratedWins(races) => message!(
                "refusal-unrated-wins",
                "you have won {races} races today that could not be rated, as your link was late \
                for too long. The queue opens to you again at midnight UTC, and you can still \
                race a friend by code",
                races
            ),
            Self::TooFar(ms, limit) => message!(
                "refusal-too-far",
                "your round trip to it is {ms} ms, and ranked races need {limit} ms or less",
                ms,
                limit
            ),
            Self::RaceLost => message!(
                "refusal-race-lost",
                "it was restarted and has lost the race, which counts against nobody"
            ),
            Self::RaceOver => message!(
                "refusal-race-over",
                "the race ended while you were away, and its page has the result"
            ),
            Self::UnknownTrack => message!(
                "refusal-unknown-track",
                "it does not know this track: boards are for built-in and published ones, at their \
                own size"
            ),
            Self::RemovedTrack => {
                message!("refusal-removed-track", "its operator has removed this track")
            }
            Self::WithdrawnTrack => {
                message!("refusal-withdrawn-track", "its author has withdrawn this track")
            }
            Self::NotTheAuthor => {
                message!("refusal-not-the-author", "you have published no such track")
            }
            Self::TrackOfTheWeek => message!(
                "refusal-track-of-the-week",
                "that is the track of the week, now or next: withdraw it once its board has closed"
            ),
            Self::UnknownWeek => message!("refusal-unknown-week", "it has no such week"),
            Self::BadTrack(cause) => {
                message!("refusal-bad-track", "that track cannot be published: {cause}", cause)
            }
            Self::Builds(tracks) => message!(
                "refusal-builds",
                "it is building {tracks} tracks for you already, which is the limit",
                tracks
            ),
            Self::Tracks(tracks) => message!(
                "refusal-tracks",
                "you have published {tracks} tracks, which is the limit",
                tracks
            ),
            Self::Times => message!(
                "refusal-times",
                "you have times on {boards} boards, which is the limit",
                boards = MAX_TIMES_A_PLAYER
            ),
            Self::TrialLaps => message!(
                "refusal-trial-laps",
                "a ranked time trial has 1 to {laps} laps",
                laps = MAX_TRIAL_LAPS
            ),
            Self::Trial(fault) => fault.message(),
            Self::Duplicate => message!(
                "refusal-duplicate",
                "that lap is the same, frame for frame, as one that it has stored"
            ),
            Self::CopiedFromAuthor => message!(
                "refusal-copied-from-author",
                "that lap is steered, for a long stretch, just as the lap of the track's author is"
            ),
            Self::CopiedFromPlayer => message!(
                "refusal-copied-from-player",
                "that lap is steered, for a long stretch, just as another player's is"
            ),
            Self::NoReplay => message!("refusal-no-replay", "it has no replay of that race"),
        }
    }
}

shown_as_message!(Refusal);

impl std::error::Error for Refusal {}

impl From<BadSignature> for Refusal {
    fn from(error: BadSignature) -> Self {
        Self::Login(error)
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self::Database(error)
    }
}

impl From<NameError> for Refusal {
    fn from(error: NameError) -> Self {
        Self::Name(error)
    }
}

impl From<TrialFault> for Refusal {
    fn from(error: TrialFault) -> Self {
        Self::Trial(error)
    }
}
