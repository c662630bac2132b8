//! What a player and a league say to each other, as postcard in the binary messages of a sealed
//! WebSocket. Those that are named `Datagram` go by UDP while that works, and may be lost.

use serde::{Deserialize, Serialize};
use slipframe_message::{Message, Value, message, shown_as_message};
use slipframe_rollback::RoomCode;
use slipframe_rollback::refereed::{Ending, RejoinRequest, Rejoined, Start};
use std::time::Duration;

pub use slipframe_rollback::refereed::{BUDGET, SILENCE_LIMIT};

/// Must change with anything here or in [`login`](super::login).
pub const PROTOCOL_VERSION: u16 = 2;

/// Ends a WebSocket's path. No room code has a dot, so a plain server refuses it.
pub const SOCKET_SUFFIX: &str = ".league";
/// In place of that, for an errand that would begin a race or a time trial. A node that is stopping
/// leaves those to another.
pub const BEGINNING_SUFFIX: &str = ".league-new";
/// The code for an errand that needs none. nginx then sends all who queue to one node.
pub const NO_CODE: &str = "QUEUE";

/// The close code of a league that has not yet been able to read its key from its database. It is
/// WebSocket's "try again later".
pub const NO_KEY_YET: u16 = 1013;

/// The longest message from a player.
pub const MAX_REQUEST_BYTES: usize = 2048;
/// The most laps in a ranked time trial.
pub const MAX_TRIAL_LAPS: u8 = 5;
/// Of the code of a track to publish.
pub const MAX_CODE_BYTES: usize = 16 << 10;
/// Once datagrams have gone, a connection is kept through a silence this long, so that the first to
/// get through count. By then the referee has decided.
pub const OUTAGE_LIMIT: Duration = SILENCE_LIMIT.saturating_add(Duration::from_secs(5));
/// If only its WebSocket breaks, as a router that has changed its address makes it, a connection goes
/// on until its datagrams stop for this long.
pub const UDP_ONLY_LIMIT: Duration = Duration::from_secs(2);
/// How often a league pings.
pub const PING_INTERVAL: Duration = Duration::from_secs(1);

/// Of [`Words`]: a message and those inside it. So it limits their depth too.
const MAX_PARTS: usize = 8;
const MAX_VALUES: usize = 8;
const MAX_TEXT_CHARS: usize = 300;

const WATCH_CODE_PREFIX: &str = "TV";
const WATCH_CODE_DIGITS: usize = 7;

/// A public code for a ranked race. It has nothing in common with the players' own.
pub fn random_watch_code() -> RoomCode {
    let number = rand::random_range(..10u32.pow(WATCH_CODE_DIGITS as u32));
    format!("{WATCH_CODE_PREFIX}{number:0WATCH_CODE_DIGITS$}").parse().expect("it is a code")
}

/// Such a code is never taken for a room's, which anyone could open to show another race.
pub fn is_watch_code(code: &RoomCode) -> bool {
    code.to_string().strip_prefix(WATCH_CODE_PREFIX).is_some_and(|digits| {
        digits.len() == WATCH_CODE_DIGITS && digits.bytes().all(|digit| digit.is_ascii_digit())
    })
}

/// Stands for one player at one code. It does not say who, so that nobody picks their rivals.
pub type RivalTag = [u8; 16];

/// What a connection is for. Cars are as `CarChoice::to_bytes` gives them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Errand {
    /// Gives the key's [`Notice::Profile`].
    Look,
    /// Makes a player of the key under this name, unless it is one already.
    SignUp(String),
    /// Changes the player's name.
    Rename(String),
    /// Removes the player.
    Delete,
    /// A page of a track's board, from a [`Board::next`] on. Needs no key.
    Board { track: u64, after: Option<String> },
    /// The replay of a race or a time. Needs no key.
    Replay { race_id: String },
    /// Wait for a rival, and get a code to meet at.
    Queue,
    /// Race whoever else comes with the login's code, or only the matched rival, who must come soon.
    /// A player whose [`Notice::Start`] was lost gets it again.
    Race { car: [u8; 2], rival: Option<RivalTag> },
    /// The same, from a player who has accepted a race at this code. It may be running on any node.
    AcceptedRace { code: String, car: [u8; 2], rival: Option<RivalTag> },
    /// Go on with a race. A program that has been started again asks for [`Notice::Rejoined`] first.
    Resume { race_id: String, rejoin: Option<RejoinRequest> },
    /// Drive a time trial.
    Trial { track: u64, car: [u8; 2], laps: u8 },
    /// Send a track's code in pieces, and drive one lap of it. The lap publishes it.
    Publish { track: u64, car: [u8; 2], code_bytes: u32 },
    /// A page of the published tracks, from a [`TrackList::next`] on. Needs no key.
    Tracks { after: Option<String> },
    /// The code of a published track. Needs no key.
    Track(u64),
    /// Watch the race that has this code. A players' own code is waited at. Needs no key.
    Watch(String),
    /// Takes back a track that the player has published, with its board.
    Withdraw(u64),
    /// The track of the week. Needs no key.
    Week,
    /// As [`Errand::Board`], of the laps set in the week with this [`Week::id`].
    WeekBoard { week: i64, after: Option<String> },
}

impl Errand {
    /// What ends its WebSocket's path.
    pub fn suffix(&self) -> &'static str {
        match self {
            Self::Queue | Self::Race { .. } | Self::Trial { .. } | Self::Publish { .. } => {
                BEGINNING_SUFFIX
            }
            _ => SOCKET_SUFFIX,
        }
    }
}

/// From a player, after the errand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Answers a ping.
    Pong,
    /// All that a player can say of a race or a time trial: what its `InputLink` sends.
    Datagram(Vec<u8>),
    /// More of the code of a track to publish.
    Piece(Vec<u8>),
}

/// From a league.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Notice {
    /// With the round trip as measured so far.
    Ping { rtt_ms: u32 },
    /// Why the errand ends.
    Refused(Words),
    /// The limit on connections that this one is past. Another try may succeed.
    NoRoom(Words),
    /// `None` if the key is not a player here.
    Profile(Option<Profile>),
    /// A rename or a deletion came by another address than the player joined at, which is this if the
    /// league knows. Nothing was done.
    JoinedAt(Option<String>),
    /// Answers [`Errand::Board`].
    Board(Board),
    /// A replay file.
    Replay(Vec<u8>),
    /// For a rival.
    Waiting,
    /// The code to race at, and with whom.
    Matched { code: String, rival: RivalTag },
    /// The matched rival did not come.
    NoShow,
    /// A rival is there. Answering the next ping accepts the race, before its rival and track are
    /// known. It starts only if both do.
    RivalFound,
    /// The race begins. Others can watch it with this code, and the ratings are by seat.
    Start { start: Start, watch_code: String, ratings: [Rating; 2] },
    /// What the referee's `InputLink` sends.
    Datagram(Vec<u8>),
    /// The race is over. A rating's change has been stored; an error says why it is not yet.
    Result { ending: Ending, rating: Result<RatingChange, Words> },
    /// The time trial has been checked and, if it is the player's best, stored.
    Timed(Timed),
    /// The time trial has been checked, and this is why it is not yet stored.
    NotYetStored(Words),
    /// Another node has the race. The login's code chooses the node, so try another code.
    Elsewhere,
    /// The login's code now leads to another node, which is the place to wait.
    DialAgain,
    /// For a spectator.
    Feed(Vec<u8>),
    /// Answers [`Errand::Tracks`].
    Tracks(TrackList),
    /// Answers [`Errand::Track`].
    Track(String),
    /// Answers [`Errand::Withdraw`].
    Withdrawn,
    /// What a player has missed since their program crashed.
    Rejoined(Rejoined),
    /// Answers [`Errand::Week`].
    Week(Week),
}

/// A [`Message`] on its way from a league. It is a flat list, so decoding never recurses.
///
/// Each part is followed by those that fill its gaps. What is read from it is safe for a terminal.
/// If it is past the limits or lacks a part, that is only its English.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Words(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    id: String,
    values: Vec<(String, Filling)>,
    /// For a client that does not know the id.
    english: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Filling {
    Text(String),
    Number(i128),
    Decimal(String),
    NextPart,
}

impl From<Message> for Words {
    fn from(message: Message) -> Self {
        Self(parts_of(&message))
    }
}

fn parts_of(message: &Message) -> Vec<Part> {
    let mut inner = Vec::new();
    let values = message.values().iter().map(|(name, value)| {
        let filling = match value {
            Value::Text(text) => Filling::Text(text.clone()),
            Value::Number(number) => Filling::Number(*number),
            Value::Decimal(digits) => Filling::Decimal(digits.clone()),
            Value::Message(message) => {
                inner.extend(parts_of(message));
                Filling::NextPart
            }
        };
        (name.to_string(), filling)
    });
    let (id, english) = (message.id().to_owned(), message.english().to_owned());
    [vec![Part { id, values: values.collect(), english }], inner].concat()
}

impl From<Words> for Message {
    fn from(Words(parts): Words) -> Self {
        let english = || parts.first().map(|part| plain(&part.english)).unwrap_or_default();
        next_message(&mut parts.iter().take(MAX_PARTS)).unwrap_or_else(|| Self::quoting(english()))
    }
}

fn next_message<'a>(parts: &mut impl Iterator<Item = &'a Part>) -> Option<Message> {
    let part = parts.next().filter(|part| part.values.len() <= MAX_VALUES)?;
    let values = part.values.iter().map(|(name, filling)| {
        let value = match filling {
            Filling::Text(text) => Value::Text(plain(text)),
            Filling::Number(number) => Value::Number(*number),
            Filling::Decimal(digits) => Value::Decimal(plain(digits)),
            Filling::NextPart => Value::Message(next_message(parts)?),
        };
        Some((plain(name).into(), value))
    });
    Some(Message::new(plain(&part.id), values.collect::<Option<_>>()?, plain(&part.english)))
}

/// A league's text, made safe for a terminal.
pub(super) fn plain(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control()).take(MAX_TEXT_CHARS).collect()
}

/// The track of the week. Its board takes every time trial on that track until it closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Week {
    pub id: i64,
    /// Its hash. It may be built in or published.
    pub track: u64,
    pub track_name: String,
    pub seconds_left: u32,
    /// Of the last week in which anybody set a time.
    pub last_winner: Option<String>,
}

/// One page of the tracks that players have published, newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackList {
    /// At most ten.
    pub tracks: Vec<Published>,
    /// Where the next page begins, if there is one.
    pub next: Option<String>,
}

/// A track that a player has published.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Published {
    pub hash: u64,
    pub name: String,
    pub author: String,
    pub length_mm: u32,
}

/// A rating as it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    /// 1500 for a newcomer.
    pub points: i32,
    /// The league has yet to see enough races to be sure of it.
    pub is_provisional: bool,
}

impl std::fmt::Display for Rating {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}{}", self.points, if self.is_provisional { "?" } else { "" })
    }
}

/// What one race did to the receiver's rating.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RatingChange {
    /// As it is now.
    pub rating: Rating,
    /// What the race added.
    pub change: i32,
    /// Why the winner got nothing, if so.
    pub unrated: Option<Unrated>,
}

/// Why a win gives no points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unrated {
    /// The winner was late or apart for more than the [`BUDGET`]. The loser loses nothing either.
    OverBudget,
    /// The winner has been banned. The loser loses nothing either.
    Banned,
    /// It was a forfeit by a key that has finished no ranked race. That still loses points.
    NewcomersForfeit,
}

impl Unrated {
    /// What to tell the players.
    pub fn message(&self) -> Message {
        match self {
            Self::OverBudget => message!(
                "result-unrated-over-budget",
                "This race is not rated, as its winner was late or driving apart for more than \
                {seconds} s in all.",
                seconds = BUDGET.as_secs()
            ),
            Self::Banned => message!(
                "result-unrated-banned",
                "This race is not rated, as its winner has been banned."
            ),
            Self::NewcomersForfeit => message!(
                "result-unrated-newcomer",
                "This forfeit gives its winner nothing, as the loser has yet to finish a ranked \
                race."
            ),
        }
    }
}

shown_as_message!(Unrated);

/// A player of a league.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Profile {
    pub name: String,
    pub rating: Rating,
    pub wins: u32,
    pub losses: u32,
    /// All that they can do is delete themselves.
    pub is_banned: bool,
}

/// One page of a track's times, fastest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// At most ten.
    pub times: Vec<Time>,
    /// Where the next page begins, if there is one.
    pub next: Option<String>,
}

/// A player's best lap of a track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Time {
    pub rank: u32,
    pub name: String,
    pub car: String,
    pub lap_ms: u32,
    pub race_id: String,
}

/// A time trial that the referee has accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    /// This run's best lap.
    pub lap_ms: u32,
    /// Whether it has become the player's entry on the board.
    pub is_best: bool,
    /// Whether it has published its track.
    pub has_published: bool,
    /// That entry, as it is now.
    pub entry: Time,
    /// Their entry on the week's board, if this is the track of the week.
    pub week_entry: Option<Time>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use slipframe_rollback::{decode, encode};

    fn sent(words: impl Into<Words>) -> Message {
        decode::<Words>(&encode(&words.into()).unwrap()).unwrap().into()
    }

    fn around(inner: Message) -> Message {
        Message::new("outer", vec![("inner".into(), Value::Message(inner))], "outer".to_owned())
    }

    #[test]
    fn a_message_arrives_with_its_id_its_values_and_its_english() {
        let values = vec![
            ("first".into(), Value::Message(around(Unrated::OverBudget.message()))),
            ("name".into(), Value::Text("Zoë".to_owned())),
            ("km".into(), Value::Decimal("2.5".to_owned())),
            ("second".into(), Value::Message(Message::quoting("their words"))),
        ];
        let message = Message::new("of-a-later-release", values, "all of that".to_owned());
        assert_eq!(sent(message.clone()), message);
    }

    #[test]
    fn every_text_is_cleaned_and_cut() {
        let with_all = |text: String| {
            let values = [Value::Text(text.clone()), Value::Decimal(text.clone())];
            let values = values.map(|value| (text.clone().into(), value)).into();
            around(Message::new(text.clone(), values, text))
        };
        assert_eq!(sent(with_all("\x1ba\n".repeat(999))), with_all("a".repeat(MAX_TEXT_CHARS)));
    }

    #[test]
    fn what_is_too_deep_too_wide_or_incomplete_is_only_its_english() {
        let deepest = (1..MAX_PARTS).fold(Message::quoting("inner"), |inner, _| around(inner));
        assert_eq!(sent(deepest.clone()), deepest);

        let outer = parts_of(&deepest).remove(0);
        let values = vec![(String::new(), Filling::Number(0)); MAX_VALUES + 1];
        let wide = vec![Part { values, ..outer.clone() }];
        for parts in [parts_of(&around(deepest)), vec![outer.clone(); 50_000], vec![outer], wide] {
            assert_eq!(sent(Words(parts)), Message::quoting("outer"));
        }
        assert_eq!(sent(Words(Vec::new())), Message::quoting(""));
    }
}
