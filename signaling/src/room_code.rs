//! The name of a room, as people type it and read it aloud.

use slipframe_message::{Message, message, shown_as_message};
use std::fmt;
use std::str::FromStr;

use rand::Rng;

/// Leaves out what looks alike in print: 0 and O; 1, I and L; 2 and Z; 5 and S; 8 and B; U and V.
const ALPHABET: &[u8] = b"34679ACDEFGHJKMNPQRTWXY";
const GENERATED_LENGTH: usize = 6;
/// 90 bits.
const SECRET_LENGTH: usize = 20;
const MAX_LENGTH: usize = 64;

/// The name of a room. Letter case, spaces and dashes make no difference to it.
///
/// It displays in its normal form, capitals with no separators, which is safe in a URL.
///
/// ```
/// # use slipframe_signaling::RoomCode;
/// let code: RoomCode = "k7m - 4qx".parse()?;
/// assert_eq!(code.to_string(), "K7M4QX");
/// # Ok::<(), slipframe_signaling::RoomCodeError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoomCode(Box<str>);

/// Why some text is not a room code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoomCodeError {
    /// There was nothing but spaces and dashes.
    Empty,
    /// There were too many characters.
    TooLong,
    /// This character is not allowed.
    Character(char),
}

impl RoomCodeError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::Empty => message!("room-code-empty", "the room code is empty"),
            Self::TooLong => message!(
                "room-code-too-long",
                "the room code is longer than {characters} characters",
                characters = MAX_LENGTH
            ),
            Self::Character(character) => message!(
                "room-code-character",
                "a room code cannot contain {character}: use the letters A to Z, digits and _",
                character = format!("{character:?}")
            ),
        }
    }
}

shown_as_message!(RoomCodeError);

impl std::error::Error for RoomCodeError {}

impl RoomCode {
    /// Six characters that are hard to mistake for one another.
    pub fn random() -> Self {
        Self::of_length(GENERATED_LENGTH)
    }

    /// One that is too long to guess, for an invitation.
    pub fn secret() -> Self {
        Self::of_length(SECRET_LENGTH)
    }

    /// Whether it is `secret`. The time that this takes does not tell how near a guess was.
    #[cfg(feature = "server")]
    pub(crate) fn is_in_constant_time(&self, secret: &Self) -> bool {
        blake3::hash(self.0.as_bytes()) == blake3::hash(secret.0.as_bytes())
    }

    fn of_length(length: usize) -> Self {
        let mut rng = rand::rng();
        let pick = |_| char::from(ALPHABET[rng.random_range(..ALPHABET.len())]);
        Self((0..length).map(pick).collect())
    }
}

impl FromStr for RoomCode {
    type Err = RoomCodeError;

    // deploy/nginx.conf mirrors this to choose a node.
    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let mut code = String::new();
        for character in typed.chars().filter(|&c| !is_separator(c)) {
            if !character.is_ascii_alphanumeric() && character != '_' {
                return Err(RoomCodeError::Character(character));
            }
            if code.len() == MAX_LENGTH {
                return Err(RoomCodeError::TooLong);
            }
            code.push(character.to_ascii_uppercase());
        }
        if code.is_empty() {
            return Err(RoomCodeError::Empty);
        }
        Ok(Self(code.into()))
    }
}

/// Chat programs turn a hyphen into a typographer's dash or a minus sign.
fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

impl fmt::Display for RoomCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
