//! One line of text that holds all that it takes to enter a room.

use super::server_address::{GameServer, Place, ServerAddress};
use crate::encoding::{decode, encode};
use data_encoding::BASE32_NOPAD;
use slipframe_message::{Message, message, shown_as_message};
use slipframe_signaling::RoomCode;
use slipframe_signaling::seal::Fingerprint;
use std::net::SocketAddr;
use std::{fmt, str::FromStr};

const PREFIX: &str = "slipframe-invite-";
const FORMAT: u8 = 1;
/// The guest tries them all at once.
pub(crate) const MAX_ADDRESSES: usize = 8;
const CHECK_BYTES: usize = 3;
/// Base32 writes five bytes as eight letters. Only whole groups are written.
const GROUP_BYTES: usize = 5;
const GROUP_LETTERS: usize = 8;
/// Far more than a chat message.
const MAX_TEXT_BYTES: usize = 64 << 10;

type Contents = (Fingerprint, String, Vec<SocketAddr>);

/// A server and a room on it.
///
/// For a server inside a game, it displays as `slipframe-invite-` and letters and digits, which hold
/// the game's addresses, its key's fingerprint and the code. For any other it is `SERVER#CODE`.
/// Parsing finds either in the message that it came in. The first also survives line breaks,
/// punctuation and any letter case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invitation {
    /// To connect to.
    pub server: ServerAddress,
    /// To join, or to watch.
    pub room: RoomCode,
}

/// Why some text gives no invitation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum InvitationError {
    Missing,
    CutShort,
    Damaged,
    LaterRelease,
    TooLong,
    BadPart(Message),
}

impl InvitationError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::Missing => message!(
                "invitation-missing",
                "there is no invitation in that text: one begins with {prefix}, or is SERVER#CODE",
                prefix = PREFIX
            ),
            Self::CutShort => {
                message!("invitation-cut-short", "the invitation is cut short: copy all of it")
            }
            Self::Damaged => message!(
                "invitation-damaged",
                "the invitation has been changed on its way: copy it again, or ask for a new one"
            ),
            Self::LaterRelease => message!(
                "invitation-later-release",
                "the invitation is from a later release: both players need the same"
            ),
            Self::TooLong => message!(
                "invitation-too-long",
                "the text is longer than {kib} KiB: copy only the invitation",
                kib = MAX_TEXT_BYTES >> 10
            ),
            Self::BadPart(cause) => cause.clone(),
        }
    }
}

shown_as_message!(InvitationError);

impl std::error::Error for InvitationError {}

fn check_of(bytes: &[u8]) -> [u8; CHECK_BYTES] {
    *blake3::hash(bytes).as_bytes().first_chunk().expect("the hash has 32 bytes")
}

/// The number of groups, the format, the contents, zeros to fill the last group, and a check.
pub(crate) fn text_of(contents: &[u8]) -> String {
    let mut bytes = [&[0, FORMAT], contents].concat();
    let groups = (bytes.len() + CHECK_BYTES).div_ceil(GROUP_BYTES);
    bytes.resize(groups * GROUP_BYTES - CHECK_BYTES, 0);
    bytes[0] = groups.try_into().expect("the addresses are few");
    bytes.extend(check_of(&bytes));
    format!("{PREFIX}{}", BASE32_NOPAD.encode(&bytes).to_ascii_lowercase())
}

/// `letters` are capitals and digits, and may go on past the invitation's end.
fn read_letters(letters: &[u8]) -> Result<Invitation, InvitationError> {
    let groups = |count: usize| {
        let letters = letters.get(..count * GROUP_LETTERS).ok_or(InvitationError::CutShort)?;
        BASE32_NOPAD.decode(letters).map_err(|_| InvitationError::Damaged)
    };
    let bytes = groups(groups(1)?[0].into())?;
    let checked = bytes.split_last_chunk().filter(|(bytes, check)| check_of(bytes) == **check);
    let Some(([_, format, contents @ ..], _)) = checked else {
        return Err(InvitationError::Damaged);
    };
    if *format != FORMAT {
        return Err(InvitationError::LaterRelease);
    }
    let (fingerprint, room, addresses): Contents =
        decode(contents).map_err(|_| InvitationError::Damaged)?;
    let room = room.parse().map_err(|_| InvitationError::Damaged)?;
    if !(1..=MAX_ADDRESSES).contains(&addresses.len()) {
        return Err(InvitationError::Damaged);
    }
    let game = GameServer { fingerprint, addresses, own: None };
    Ok(Invitation { server: ServerAddress(Place::Game(game)), room })
}

fn find_game(text: &str) -> Option<Result<Invitation, InvitationError>> {
    let plain = |text: &str| {
        text.replace(|letter: char| !letter.is_ascii_alphanumeric(), "").to_ascii_uppercase()
    };
    let (text, prefix) = (plain(text), plain(PREFIX));
    let found = text.rmatch_indices(&prefix).map(|(at, _)| &text.as_bytes()[at + prefix.len()..]);
    // The message may speak of "my Slipframe invite" too, so the first fault is only a guess.
    found.map(read_letters).min_by_key(Result::is_err)
}

fn find_server_and_code(text: &str) -> Option<Result<Invitation, InvitationError>> {
    let wrapping = |letter: char| "\"'`*()<>.,!?“”".contains(letter);
    let words = text.split_whitespace().rev().map(|word| word.trim_matches(wrapping));
    let pairs = words.filter_map(|word| word.rsplit_once('#'));
    let read = |(server, code): (&str, &str)| {
        let room = code.parse::<RoomCode>().map_err(Message::from);
        (server.parse().and_then(|server| Ok(Invitation { server, room: room? })))
            .map_err(InvitationError::BadPart)
    };
    let pairs = pairs.filter(|(server, code)| !server.is_empty() && !code.is_empty());
    pairs.map(read).min_by_key(Result::is_err)
}

impl FromStr for Invitation {
    type Err = InvitationError;

    /// Of several of one kind, the last is taken.
    fn from_str(text: &str) -> Result<Self, InvitationError> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(InvitationError::TooLong);
        }
        // Otherwise "Round#2" would be taken in place of an invitation that is damaged.
        let is_to_a_game = text.to_ascii_lowercase().contains(PREFIX);
        let other = if is_to_a_game { None } else { find_server_and_code(text) };
        let found = [find_game(text), other].into_iter().flatten();
        found.min_by_key(Result::is_err).unwrap_or(Err(InvitationError::Missing))
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.server.0 {
            Place::Url(_) => write!(out, "{}#{}", self.server, self.room),
            Place::Game(game) => {
                let contents: Contents =
                    (game.fingerprint, self.room.to_string(), game.addresses.clone());
                out.write_str(&text_of(&encode(&contents).expect("postcard can write it")))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use slipframe_signaling::seal::ServerKey;

    fn to_a_game(addresses: &[&str], room: &str) -> Invitation {
        let fingerprint = ServerKey::from_secret([1; 32]).fingerprint();
        let addresses = addresses.iter().map(|address| address.parse().unwrap()).collect();
        let game = GameServer { fingerprint, addresses, own: None };
        Invitation { server: ServerAddress(Place::Game(game)), room: room.parse().unwrap() }
    }

    fn usual() -> Invitation {
        to_a_game(&["203.0.113.7:3536", "[2001:db8::7]:3536", "192.168.1.2:3536"], "SECRET")
    }

    #[test]
    fn an_invitation_survives_what_chats_do_to_it() {
        let text = usual().to_string();
        let (start, end) = text.split_at(50);
        for message in [
            text.clone(),
            text.to_uppercase(),
            format!("My Slipframe invite: “{text}”. Round#2 tonight, a slipframe invite!"),
            format!("> {start}\r\n> {end}\r\n>\r\nSee you"),
            format!("**{start}\u{200b}\u{ad}-\n{end}**"),
            format!("```\n{}\n```", text.replace('-', "\u{2013}")),
            format!("{}\nno, this one: {text}", to_a_game(&["10.0.0.1:1"], "OLD")),
        ] {
            assert_eq!(message.parse(), Ok(usual()), "{message}");
        }
    }

    #[test]
    fn the_longest_invitation_reads_back() {
        let longest = to_a_game(&["[2001:db8::7]:65535"; MAX_ADDRESSES], &"A".repeat(64));
        assert_eq!(longest.to_string().parse(), Ok(longest));
    }

    #[test]
    fn any_cut_or_changed_letter_is_noticed() {
        let text = usual().to_string();
        for at in PREFIX.len()..text.len() {
            assert_eq!(text[..at].parse::<Invitation>(), Err(InvitationError::CutShort));
            let other = if &text[at..=at] == "a" { "b" } else { "a" };
            assert!([&text[..at], other, &text[at + 1..]].concat().parse::<Invitation>().is_err());
        }
        let with_a_number = format!("Round#2 {}", &text[..60]);
        assert_eq!(with_a_number.parse::<Invitation>(), Err(InvitationError::CutShort));
        let nowhere = to_a_game(&[], "SECRET").to_string();
        assert_eq!(nowhere.parse::<Invitation>(), Err(InvitationError::Damaged));
    }

    #[test]
    fn a_server_and_a_code_are_found_in_the_message_that_they_came_in() {
        let text = "wss://race.example.org/club#K7M2QX";
        for message in [text, &format!("Round #2? My Slipframe invite:\n({text}).")] {
            assert_eq!(message.parse::<Invitation>().unwrap().to_string(), text);
        }
        for text in ["K7M2QX", "#K7M2QX", "host#"] {
            assert_eq!(text.parse::<Invitation>(), Err(InvitationError::Missing));
        }
    }
}
