//! The Ed25519 key that a player is, and its file.

use ring::signature::{Ed25519KeyPair, KeyPair};
use slipframe_message::{Message, message, shown_as_message};
use slipframe_tracks::{Text, replace_keeping_old, write_new_private};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Names the format, and lets whoever finds the text know what it is.
const PREFIX: &str = "slipframe-key-1-";
const MAX_FILE_BYTES: u64 = 4096;

/// A player, in every league. Whoever has its text is that player.
#[derive(Clone)]
pub struct PlayerKey {
    seed: [u8; 32],
    pair: Arc<Ed25519KeyPair>,
}

/// Why a key cannot be read or kept. A file that holds something else is never replaced.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum KeyError {
    NotAKey,
    NotAKeyFile(PathBuf),
    File { path: PathBuf, cause: io::Error },
}

impl KeyError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::NotAKey => message!(
                "key-not-a-key",
                "that is not a player key, which is {prefix} and 64 hexadecimal digits",
                prefix = PREFIX
            ),
            Self::NotAKeyFile(path) => {
                message!("key-not-a-key-file", "{path}: {cause}", path, cause = Self::NotAKey)
            }
            Self::File { path, cause } => {
                message!("key-file", "cannot use the key file {path}: {cause}", path, cause)
            }
        }
    }
}

shown_as_message!(KeyError);

impl std::error::Error for KeyError {}

impl PlayerKey {
    /// The file's name in the settings folder.
    pub const FILE_NAME: &str = "player.key";

    /// A new player.
    pub fn random() -> Self {
        Self::from_seed(rand::random())
    }

    fn from_seed(seed: [u8; 32]) -> Self {
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed).expect("any 32 bytes are a seed");
        Self { seed, pair: Arc::new(pair) }
    }

    /// The file of the lab's bots, if the user has a home folder. It is not the person's own.
    pub fn lab_path() -> Option<PathBuf> {
        let folders = directories::ProjectDirs::from("", "", "slipframe")?;
        Some(folders.config_dir().join("lab.key"))
    }

    /// Reads the file, or makes it if it is missing.
    pub fn open(path: &Path) -> Result<Self, KeyError> {
        let failed = |cause| KeyError::File { path: path.to_owned(), cause };
        if !path.try_exists().map_err(failed)? {
            match write_new_private(path, Self::random().file_text().as_bytes()) {
                // Another program has just made it.
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
                saved => saved.map_err(failed)?,
            }
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(failed)?;
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(failed)?;
        let key = Text::decode(&bytes).text.parse();
        key.map_err(|_| KeyError::NotAKeyFile(path.to_owned()))
    }

    /// Makes this the key at `path`. Whatever else was there is kept, and this gives where.
    pub fn install(&self, path: &Path) -> Result<Option<PathBuf>, KeyError> {
        if path.exists() && Self::open(path).is_ok_and(|old| old.seed == self.seed) {
            return Ok(None);
        }
        replace_keeping_old(path, self.file_text().as_bytes(), "old")
            .map_err(|cause| KeyError::File { path: path.to_owned(), cause })
    }

    fn file_text(&self) -> String {
        self.secret_text() + "\n"
    }

    /// What the file holds, to carry to another computer.
    pub fn secret_text(&self) -> String {
        format!("{PREFIX}{}", hex::encode(self.seed))
    }

    /// What a league knows the player by.
    pub fn public(&self) -> [u8; 32] {
        self.pair.public_key().as_ref().try_into().expect("it has 32 bytes")
    }

    /// The public key as 64 hexadecimal digits, which a league's operator can give a name to.
    pub fn public_text(&self) -> String {
        hex::encode(self.public())
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.pair.sign(message).as_ref().to_vec()
    }
}

impl std::str::FromStr for PlayerKey {
    type Err = KeyError;

    /// An editor or a chat may have added a byte order mark, or broken the line.
    fn from_str(text: &str) -> Result<Self, KeyError> {
        let text: String = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        let text = text.to_ascii_lowercase();
        let mut seed = [0; 32];
        let digits = text.strip_prefix(PREFIX).ok_or(KeyError::NotAKey)?;
        hex::decode_to_slice(digits, &mut seed).map_err(|_| KeyError::NotAKey)?;
        Ok(Self::from_seed(seed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_made_once_and_kept_private() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings/player.key");
        assert_eq!(
            PlayerKey::open(&path).unwrap().public(),
            PlayerKey::open(&path).unwrap().public()
        );
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
        }
    }

    #[test]
    fn a_key_survives_being_carried_and_replaces_nothing() {
        let (folder, carried) = (tempfile::tempdir().unwrap(), PlayerKey::random());
        let path = folder.path().join("player.key");
        let old = PlayerKey::open(&path).unwrap();
        let text = carried.secret_text().to_uppercase();
        let pasted: PlayerKey =
            format!("\u{feff} {}\r\n{}\r\n", &text[..50], &text[50..]).parse().unwrap();
        let kept = pasted.install(&path).unwrap().unwrap();
        assert_eq!(PlayerKey::open(&path).unwrap().public(), carried.public());
        assert_eq!(PlayerKey::open(&kept).unwrap().public(), old.public());
        assert_eq!(pasted.install(&path).unwrap(), None);

        std::fs::write(&path, &text[..60]).unwrap();
        assert!(matches!(PlayerKey::open(&path), Err(KeyError::NotAKeyFile(_))));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text[..60]);
    }
}
