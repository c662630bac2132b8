//! Reading and writing the stored files.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use slipframe_tracks::Text;

use crate::language::Message;

/// Room for the records of about ten thousand tracks.
const MAX_FILE_BYTES: usize = 1 << 20;

/// A missing file is an empty one.
pub fn read_text(path: &Path) -> Result<String, Message> {
    let Text { text, has_bad_bytes } = read_lossy_text(path)?;
    if has_bad_bytes { Err(message!("file-not-utf8")) } else { Ok(text) }
}

/// As [`read_text`], but it lets bytes that are not text through.
pub fn read_lossy_text(path: &Path) -> Result<Text, Message> {
    match slipframe_tracks::read_text(path, MAX_FILE_BYTES).map_err(|error| error.cause) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => match path.is_symlink() {
            true => Err(message!("file-broken-link")),
            false => Ok(Text::default()),
        },
        read => Ok(read?),
    }
}

pub fn read_table(path: &Path) -> Result<toml::Table, Message> {
    parse_text(&read_text(path)?)
}

/// Reads TOML, whatever the letter case of its keys.
pub fn parse_text(text: &str) -> Result<toml::Table, Message> {
    let table = text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(before).filter(|byte| *byte == b'\n').count();
        message!("file-line", line, cause = error.message())
    })?;
    lower_keys(table)
}

/// A file of a later version is refused, and so never rewritten.
pub fn check_version(table: &toml::Table, ours: u32) -> Result<(), Message> {
    match table.get("version").and_then(toml::Value::as_integer) {
        Some(version) if version != i64::from(ours) => {
            Err(message!("file-other-version", ours, version))
        }
        _ => Ok(()),
    }
}

pub fn parse_table<T: DeserializeOwned>(table: toml::Table) -> Result<T, Message> {
    table.try_into().map_err(|error: toml::de::Error| {
        Message::quoting(error.to_string().trim().replace('\n', " "))
    })
}

fn lower_keys(table: toml::Table) -> Result<toml::Table, Message> {
    let mut lowered = toml::Table::new();
    for (key, value) in table {
        let value = lower_keys_within(value)?;
        if lowered.insert(key.to_lowercase(), value).is_some() {
            return Err(message!("file-key-twice", key));
        }
    }
    Ok(lowered)
}

fn lower_keys_within(value: toml::Value) -> Result<toml::Value, Message> {
    Ok(match value {
        toml::Value::Table(table) => lower_keys(table)?.into(),
        toml::Value::Array(items) => {
            toml::Value::Array(items.into_iter().map(lower_keys_within).collect::<Result<_, _>>()?)
        }
        other => other,
    })
}

pub fn write_toml(path: &Path, value: &impl Serialize) -> Result<(), Message> {
    write_atomically(
        path,
        toml::to_string(value)
            .map_err(|cause| not_saved(path, Message::quoting(cause)))?
            .as_bytes(),
    )
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Message> {
    slipframe_tracks::write_atomically(path, bytes).map_err(|cause| not_saved(path, cause))
}

pub fn not_saved(path: &Path, cause: impl Into<Message>) -> Message {
    message!("file-not-saved", path, cause = cause.into())
}

pub fn delete(path: &Path) -> Result<(), Message> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(message!("file-not-deleted", path, cause))
        }
        _ => Ok(()),
    }
}
