//! A TOML track that is edited in place, which another program may change meanwhile.

use std::path::PathBuf;

use slipframe_tracks::design::{self, Draft};
use xxhash_rust::xxh3::xxh3_64;

use super::files::{read_text, write_atomically};
use crate::language::Message;

pub struct TrackFile {
    pub path: PathBuf,
    /// Of the track that it held when it was last read or written, if there was one.
    pub(super) hash: Option<String>,
}

/// Comments and layout do not count, since saving keeps them.
fn hash_of(draft: &Draft) -> String {
    format!("{:016x}", xxh3_64(design::to_toml(draft).as_bytes()))
}

impl TrackFile {
    pub fn holding(path: PathBuf, draft: Option<&Draft>) -> Self {
        Self { path, hash: draft.map(hash_of) }
    }

    /// Keeps the comments that the file has now. Fails if its track is no longer the one that we saw.
    pub fn update(&mut self, draft: &Draft) -> Result<(), Message> {
        let updated = || {
            let typed = read_text(&self.path)?;
            if !typed.trim().is_empty() {
                let found = hash_of(&design::read(&typed)?);
                if self.hash.as_ref() != Some(&found) && found != hash_of(draft) {
                    return Err(match self.hash {
                        Some(_) => message!("editor-file-changed"),
                        None => message!("editor-file-has-other-track"),
                    });
                }
            }
            Ok(design::updated_toml(&typed, draft)?)
        };
        let text =
            updated().map_err(|cause| message!("file-not-updated", path = self.path, cause))?;
        write_atomically(&self.path, text.as_bytes())?;
        // A draft with a fault may not read back.
        self.hash = design::read(&text).ok().as_ref().map(hash_of);
        Ok(())
    }
}
