//! A track as a line of text, to paste into a chat: `SLIPFRAME1[`, zlib in base64, and `]`.
//!
//! What is compressed is a byte for its kind, and then a TOML file or a track as a replay has it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use miniz_oxide::{deflate, inflate};
use slipframe_message::message;
use slipframe_rules::{Draft, Track, TrackError};

use crate::design;

const NAME: &str = "SLIPFRAME";
const START: &str = "SLIPFRAME1[";
const DRAFT: u8 = 0;
const EXACT: u8 = 1;
/// Room for the largest track.
const MAX_UNPACKED_BYTES: usize = 2 << 20;

/// What a code holds.
pub enum Shared {
    /// As its author has it. It need not be a valid track.
    Draft(Draft),
    /// One whose points are not known, such as a host's.
    Exact(Track),
}

impl Shared {
    /// With the hash that it had for whoever made the code.
    pub fn track(&self) -> Result<Track, TrackError> {
        match self {
            Self::Draft(draft) => Track::from_draft(draft),
            Self::Exact(track) => Ok(track.clone()),
        }
    }
}

/// A few hundred characters, for a track that was drawn.
pub fn of_draft(draft: &Draft) -> String {
    pack(DRAFT, design::to_toml(draft).as_bytes())
}

/// Longer, as it has every point of the centre line.
pub fn of_track(track: &Track) -> String {
    pack(EXACT, &postcard::to_stdvec(track).expect("a track is numbers and a name"))
}

fn pack(kind: u8, body: &[u8]) -> String {
    let packed = deflate::compress_to_vec_zlib(&[&[kind], body].concat(), 9);
    format!("{START}{}]", STANDARD_NO_PAD.encode(packed))
}

/// Whether `text` has a code in it, of any release.
pub fn is_in(text: &str) -> bool {
    let is_code = |rest: &str| matches!(rest.as_bytes(), [b'1'..=b'9', b'[', ..]);
    text.split(NAME).skip(1).any(is_code)
}

/// Reads the first code in `text`, which a chat or a mail may have wrapped or quoted.
pub fn read(text: &str) -> Result<Shared, TrackError> {
    match unpack(text, MAX_UNPACKED_BYTES)?.split_first() {
        Some((&DRAFT, toml)) => design::read(&String::from_utf8_lossy(toml)).map(Shared::Draft),
        Some((&EXACT, stored)) => {
            postcard::from_bytes(stored).map(Shared::Exact).map_err(|_| damaged())
        }
        _ => Err(damaged()),
    }
}

/// For a server: reads only a draft of up to `max_bytes`, and builds nothing.
pub fn read_draft(text: &str, max_bytes: usize) -> Result<Draft, TrackError> {
    match unpack(text, max_bytes)?.split_first() {
        Some((&DRAFT, toml)) => design::read(&String::from_utf8_lossy(toml)),
        _ => Err(TrackError::new(message!(
            "code-not-from-editor",
            "the code is not of a track from the editor"
        ))),
    }
}

fn damaged() -> TrackError {
    TrackError::new(message!(
        "code-damaged",
        "the track's code is damaged or cut short: copy all of it, up to the ]"
    ))
}

fn unpack(text: &str, max_bytes: usize) -> Result<Vec<u8>, TrackError> {
    let Some((_, rest)) = text.split_once(START) else {
        return Err(TrackError::new(match is_in(text) {
            true => message!("code-from-later-release", "the track's code is from a later release"),
            false => message!(
                "code-missing",
                "that is no track's code, which begins {start}",
                start = START
            ),
        }));
    };
    let (body, _) = rest.split_once(']').ok_or_else(damaged)?;
    let body = body.replace(|letter: char| letter.is_whitespace() || letter == '>', "");
    let packed = STANDARD_NO_PAD.decode(body).map_err(|_| damaged())?;
    inflate::decompress_to_vec_zlib_with_limit(&packed, max_bytes).map_err(|error| {
        match error.status {
            inflate::TINFLStatus::HasMoreOutput => TrackError::new(message!(
                "code-too-large",
                "the code holds more than {limit} kB",
                limit = max_bytes / 1024
            )),
            _ => damaged(),
        }
    })
}
