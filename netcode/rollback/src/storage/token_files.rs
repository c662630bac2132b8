//! Tokens that outlast the program: a file for each program that runs at the same time.

use crate::player_token::{PlayerToken, Secret};
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

const MAX_FILES: u32 = 64;

impl PlayerToken {
    /// The first token in `folder` that no running program holds, made if need be. It is held until
    /// its last clone is dropped, or the program ends in any way. So two programs are two players,
    /// and one that is started again is the same player.
    ///
    /// A disk that fails costs a warning, and gives a [random](Self::random) token.
    pub fn kept_in(folder: &Path) -> Self {
        take_first_free(folder).unwrap_or_else(|error| {
            tracing::warn!(
                "Could not keep a token in {}, so after a restart no host will know you: {error}.",
                folder.display()
            );
            Self::random()
        })
    }
}

fn take_first_free(folder: &Path) -> io::Result<PlayerToken> {
    fs::create_dir_all(folder)?;
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    for number in 1..=MAX_FILES {
        let mut file = options.open(folder.join(format!("{number}.token")))?;
        match file.try_lock() {
            Ok(()) => return Ok(PlayerToken::stored(read_or_make(&mut file)?, file)),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::Error::other(format!("all {MAX_FILES} are in use")))
}

fn read_or_make(file: &mut File) -> io::Result<Secret> {
    let mut secret = Secret::default();
    match file.read_exact(&mut secret) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            secret = rand::random();
            file.rewind()?;
            file.write_all(&secret)?;
        }
        read => read?,
    }
    Ok(secret)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_holder_has_its_own_token_and_gets_it_back() {
        let folder = tempfile::tempdir().unwrap();
        // As a full disk would leave it.
        fs::write(folder.path().join("2.token"), "cut").unwrap();
        let take = || PlayerToken::kept_in(folder.path());
        let (first, second) = (take(), take());
        assert_ne!(first, second);
        let id = |token: PlayerToken| token.guest_id(&[0; 16], "");
        assert_eq!(id(second), id(take()));
        assert_eq!(id(first), id(take()));
    }

    #[test]
    fn with_nowhere_to_keep_them_tokens_still_differ() {
        let file = tempfile::NamedTempFile::new().unwrap();
        assert_ne!(PlayerToken::kept_in(file.path()), PlayerToken::kept_in(file.path()));
    }
}
