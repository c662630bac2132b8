//! Reading and writing the stored files.

use std::io;
use std::path::Path;

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use slipframe_tracks::Text;

/// Room for the records of about ten thousand tracks.
const MAX_FILE_BYTES: usize = 1 << 20;

/// A missing file is an empty one.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let Text { text, has_bad_bytes } = read_lossy_text(path)?;
    ensure!(!has_bad_bytes, "it is not UTF-8 text");
    Ok(text)
}

/// As [`read_text`], but it lets bytes that are not text through.
pub fn read_lossy_text(path: &Path) -> anyhow::Result<Text> {
    match slipframe_tracks::read_text(path, MAX_FILE_BYTES).map_err(|error| error.cause) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            ensure!(!path.is_symlink(), "it is a link to a file that is missing");
            Ok(Text::default())
        }
        read => Ok(read?),
    }
}

pub fn read_table(path: &Path) -> anyhow::Result<toml::Table> {
    parse_text(&read_text(path)?)
}

/// Reads TOML, whatever the letter case of its keys.
pub fn parse_text(text: &str) -> anyhow::Result<toml::Table> {
    let table = text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(before).filter(|byte| *byte == b'\n').count();
        anyhow::anyhow!("line {line}: {}", error.message())
    })?;
    lower_keys(table)
}

pub fn parse_table<T: DeserializeOwned>(table: toml::Table) -> anyhow::Result<T> {
    table.try_into().map_err(|error: toml::de::Error| {
        anyhow::anyhow!("{}", error.to_string().trim().replace('\n', " "))
    })
}

fn lower_keys(table: toml::Table) -> anyhow::Result<toml::Table> {
    let mut lowered = toml::Table::new();
    for (key, value) in table {
        let value = lower_keys_within(value)?;
        ensure!(lowered.insert(key.to_lowercase(), value).is_none(), "`{key}` is given twice");
    }
    Ok(lowered)
}

fn lower_keys_within(value: toml::Value) -> anyhow::Result<toml::Value> {
    Ok(match value {
        toml::Value::Table(table) => lower_keys(table)?.into(),
        toml::Value::Array(items) => {
            toml::Value::Array(items.into_iter().map(lower_keys_within).collect::<Result<_, _>>()?)
        }
        other => other,
    })
}

pub fn write_toml(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    write_atomically(path, toml::to_string(value)?.as_bytes())
}

pub fn write_atomically(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    slipframe_tracks::write_atomically(path, bytes)
        .with_context(|| format!("Could not save {}", path.display()))
}
