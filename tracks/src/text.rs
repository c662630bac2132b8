//! Reading a file that somebody has brought, and turning its bytes into text.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use slipframe_message::{Message, message, shown_as_message};

/// Why a file gave no bytes.
#[derive(Debug)]
pub struct ReadError {
    /// As it was given.
    pub path: PathBuf,
    /// What the system said, or that the file is too large.
    pub cause: io::Error,
}

impl ReadError {
    /// Names the file and the cause.
    pub fn message(&self) -> Message {
        let Self { path, cause } = self;
        message!("read-failed", "cannot read {path}: {cause}", path, cause)
    }
}

shown_as_message!(ReadError);

impl std::error::Error for ReadError {}

/// A file's text, without its byte order mark.
#[derive(Debug, Default)]
pub struct Text {
    /// Bytes that are not text have become U+FFFD.
    pub text: String,
    /// Whether there were any.
    pub has_bad_bytes: bool,
}

impl Text {
    /// Reads UTF-8, or UTF-16 if a byte order mark says so, as it does in Windows PowerShell's files.
    pub fn decode(bytes: &[u8]) -> Self {
        let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(bytes);
        Self { text: text.into_owned(), has_bad_bytes }
    }
}

/// Refuses a file of more than `max_bytes`, even one that never ends.
pub fn read_bytes(path: &Path, max_bytes: usize) -> Result<Vec<u8>, ReadError> {
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > max_bytes {
            let limit = max_bytes / 1024;
            let cause = message!("read-too-large", "it is larger than {limit} kB", limit);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        Ok(bytes)
    };
    read().map_err(|cause| ReadError { path: path.to_owned(), cause })
}

/// [`read_bytes`], and then [`Text::decode`].
pub fn read_text(path: &Path, max_bytes: usize) -> Result<Text, ReadError> {
    read_bytes(path, max_bytes).map(|bytes| Text::decode(&bytes))
}

/// A sentence for a track's name that has lost a letter, as one from a Windows-1252 file can.
pub fn remark_on_name(name: &str) -> Option<Message> {
    name.contains(char::REPLACEMENT_CHARACTER).then(|| {
        message!(
            "import-name-not-text",
            "The name \"{name}\" had bytes that are not text. Type it again, and save the file as UTF-8.",
            name = name.replace(char::is_control, " ")
        )
    })
}
