//! Why an errand ends without its answer.

use slipframe_netcode::league::login::BadSignature;
use slipframe_netcode::league::protocol::{MAX_REQUEST_BYTES, MAX_TRIAL_LAPS};

use crate::names::NameError;
use crate::store::{MAX_TIMES_A_PLAYER, StoreError};
use crate::trial::TrialFault;

/// Each message follows "The league refused: ".
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// There is nobody left to tell.
    #[error("the connection ended")]
    Gone,
    #[error(transparent)]
    Login(#[from] BadSignature),
    #[error("the login was made for another address than this league's")]
    OtherAddress,
    #[error("a message cannot be read")]
    Unreadable,
    #[error("a message is too large: the limit is {MAX_REQUEST_BYTES} bytes")]
    MessageSize,
    #[error("too many messages: the limit is {0} a second")]
    MessageRate(u32),
    #[error("{0}")]
    BadRequest(String),
    #[error("{}", .0.for_players())]
    Database(#[from] StoreError),
    #[error("it is restarting: try again in a few minutes")]
    Restarting,
    #[error("its proxy now sends those who wait here to another node")]
    Rerouted,
    #[error("your address has stored all that it may for now: the limit is {0} kB a day")]
    Storage(u32),
    #[error("this key has not signed up")]
    Unknown,
    #[error("this player is banned")]
    Banned,
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("that name is taken, or looks like one that is")]
    NameTaken,
    #[error("too many sign-ups and changes of name from your address: the limit is {0} a day")]
    SignUps(u32),
    #[error("this key is already waiting for a rival, and one key cannot race itself")]
    SameKey,
    #[error("two players are already racing under that code")]
    CodeInUse,
    #[error("codes like that one are for watching, so choose another")]
    WatchCode,
    #[error("no ranked race is running under that code")]
    NothingToWatch,
    #[error("it has all the races that it can referee: try again later")]
    Full,
    #[error("this key is in {0} ranked races already, which is the limit")]
    RacesAtOnce(u32),
    #[error("that race has {0} spectators, which is the limit")]
    Spectators(u32),
    #[error("you have had {0} ranked races in 24 hours, which is the limit")]
    DailyRaces(u32),
    #[error(
        "you have won {0} races today that could not be rated, as your link was late for too long. \
        The queue opens to you again at midnight UTC, and you can still race a friend by code"
    )]
    UnratedWins(u32),
    #[error("your round trip to it is {0} ms, and ranked races need {1} ms or less")]
    TooFar(u128, u128),
    #[error("it was restarted and has lost the race, which counts against nobody")]
    RaceLost,
    #[error("the race ended while you were away, and its page has the result")]
    RaceOver,
    #[error(
        "it does not know this track: boards are for built-in and published ones, at their own size"
    )]
    UnknownTrack,
    #[error("its operator has removed this track")]
    RemovedTrack,
    #[error("its author has withdrawn this track")]
    WithdrawnTrack,
    #[error("you have published no such track")]
    NotTheAuthor,
    #[error("that is the track of the week, now or next: withdraw it once its board has closed")]
    TrackOfTheWeek,
    #[error("it has no such week")]
    UnknownWeek,
    #[error("that track cannot be published: {0}")]
    BadTrack(String),
    #[error("it is building {0} tracks for you already, which is the limit")]
    Builds(u32),
    #[error("you have published {0} tracks, which is the limit")]
    Tracks(u32),
    #[error("you have times on {MAX_TIMES_A_PLAYER} boards, which is the limit")]
    Times,
    #[error("a ranked time trial has 1 to {MAX_TRIAL_LAPS} laps")]
    TrialLaps,
    #[error(transparent)]
    Trial(#[from] TrialFault),
    #[error("that lap is the same, frame for frame, as one that it has stored")]
    Duplicate,
    #[error("that lap is steered, for a long stretch, just as {0}")]
    Copied(&'static str),
    #[error("it has no replay of that race")]
    NoReplay,
}
