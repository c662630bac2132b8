//! Which database `--database` names.

use std::fmt;
use std::path::PathBuf;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::ConnectOptions;
use sqlx::any::AnyConnectOptions;
use sqlx::postgres::PgConnectOptions;

const NEITHER: &str = "expected postgres://USER:PASSWORD@HOST/NAME, or an SQLite file. For a file \
    whose name looks like a database's address or settings, write ./NAME";
const BROKEN_URL: &str = "the URL cannot be read. In a password, write / as %2F and ? as %3F";

#[derive(Clone)]
pub enum Database {
    File(PathBuf),
    Postgres {
        options: Box<AnyConnectOptions>,
        /// With no password, for the log.
        name: String,
    },
}

impl Database {
    /// An error never quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, String> {
        let after_word =
            text.trim_start_matches(|it: char| it.is_alphanumeric() || "_ ".contains(it));
        let word = &text[..text.len() - after_word.len()];
        if after_word.starts_with("://")
            && ["postgres", "postgresql"].contains(&word.trim().to_lowercase().as_str())
        {
            return Self::postgres(text);
        }
        // One letter before a colon is a Windows drive.
        let is_address = word.len() > 1 && after_word.starts_with([':', '=']);
        if is_address || text.contains("://") || text.is_empty() {
            return Err(NEITHER.to_owned());
        }
        std::path::absolute(text).map(Self::File).map_err(|error| error.to_string())
    }

    fn postgres(url: &str) -> Result<Self, String> {
        // As for psql, `#` is a character like any other, and begins no fragment.
        let options: AnyConnectOptions = url.replace('#', "%23").parse().map_err(|_| BROKEN_URL)?;
        let url = &options.database_url;
        if url.path().contains('@') || url.query_pairs().any(|(key, _)| key.contains('@')) {
            return Err(BROKEN_URL.to_owned());
        }
        let known = PgConnectOptions::from_url(url).map_err(|error| error.to_string())?;
        let host = known.get_socket().map_or(known.get_host().into(), |it| it.to_string_lossy());
        let (user, port) = (known.get_username(), known.get_port());
        let name =
            format!("postgres://{user}@{host}:{port}/{}", known.get_database().unwrap_or(user));
        Ok(Self::Postgres { options: Box::new(options), name })
    }

    pub fn file(&self) -> Option<&PathBuf> {
        match self {
            Self::File(path) => Some(path),
            Self::Postgres { .. } => None,
        }
    }

    pub(super) fn options(&self) -> sqlx::Result<AnyConnectOptions> {
        match self {
            Self::File(path) => {
                let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                format!("sqlite:{path}?mode=rwc").parse()
            }
            Self::Postgres { options, .. } => Ok(*options.clone()),
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(out),
            Self::Postgres { name, .. } => name.fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_passed_on_whole_and_never_shown() {
        let database = Database::parse("Postgres://ada:a#b@c@db.example/club").unwrap();
        assert_eq!(database.options().unwrap().database_url.password(), Some("a%23b%40c"));
        assert_eq!(database.to_string(), "postgres://ada@db.example:5432/club");
    }

    #[test]
    fn files_of_any_name_can_be_named() {
        for path in ["league.db", "my league.db", r"C:\league.db", "./host=a", "club/year=2026.db"]
        {
            assert!(Database::parse(path).unwrap().file().is_some(), "{path}");
        }
    }
}
