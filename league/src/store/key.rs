//! The league's own key. It is in the database so that nodes share it, and a backup keeps it.

use std::path::Path;

use slipframe_signaling::seal::ServerKey;
use sqlx::{query, query_scalar};

use super::{Store, StoreError};

impl Store {
    /// Makes one if there is none. Of two nodes that do so at once, both get the first.
    pub async fn league_key(&self) -> Result<ServerKey, StoreError> {
        loop {
            let stored = query_scalar::<_, String>("SELECT secret FROM league_key WHERE id = 1");
            if let Some(digits) = self.in_time(stored.fetch_optional(&self.readers)).await? {
                let mut secret = [0; 32];
                hex::decode_to_slice(digits, &mut secret).map_err(|_| {
                    StoreError::Failed("the league's key is damaged: restore a backup".to_owned())
                })?;
                return Ok(ServerKey::from_secret(secret));
            }
            let insert = query("INSERT INTO league_key VALUES (1, $1) ON CONFLICT DO NOTHING");
            self.write(insert.bind(hex::encode(rand::random::<[u8; 32]>()))).await?;
        }
    }
}

/// Whoever reads the key can pose as the league. The file's group keeps what its operator gave it.
#[cfg(unix)]
pub(super) fn hide_from_other_users(file: &Path) {
    use std::os::unix::fs::PermissionsExt;

    let Ok(file) = file.canonicalize() else { return };
    for suffix in ["", "-wal"] {
        let mut path = file.clone();
        path.as_mut_os_string().push(suffix);
        let Ok(mode) = path.metadata().map(|found| found.permissions().mode()) else { continue };
        if mode & 0o007 != 0
            && let Err(error) =
                std::fs::set_permissions(&path, PermissionsExt::from_mode(mode & !0o007))
        {
            tracing::warn!(%error, "other users can read the league's key in {}", path.display());
        }
    }
}

/// A file there takes its folder's rights.
#[cfg(not(unix))]
pub(super) fn hide_from_other_users(_: &Path) {}
