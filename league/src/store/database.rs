//! Which database `--database` names.

use std::fmt;
use std::path::PathBuf;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::ConnectOptions;
use sqlx::any::AnyConnectOptions;
use sqlx::postgres::PgConnectOptions;
use tracing::warn;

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
        let scheme = text.split_once("://").map(|(scheme, _)| scheme.trim().to_lowercase());
        if let Some("postgres" | "postgresql") = scheme.as_deref() {
            return Self::postgres(text);
        }
        let first_part = text.split(['/', '\\']).next().unwrap_or_default();
        let has_drive = matches!(first_part.as_bytes(), [_, b':']);
        if text.is_empty() || scheme.is_some() || first_part.contains([':', '=']) && !has_drive {
            return Err(NEITHER.to_owned());
        }
        std::path::absolute(text).map(Self::File).map_err(|error| error.to_string())
    }

    fn postgres(url: &str) -> Result<Self, String> {
        // As for psql, `#` is a character like any other, and begins no fragment.
        let mut options: AnyConnectOptions =
            url.replace('#', "%23").parse().map_err(|_| BROKEN_URL)?;
        let url = &mut options.database_url;
        let (settings, unknown): (Vec<_>, Vec<_>) =
            url.query_pairs().into_owned().partition(|(key, _)| is_setting(key));
        // What follows a stray / or ? in a password ends with the host.
        if url.path().contains('@')
            || unknown.iter().any(|(key, value)| key.contains('@') || value.contains('@'))
        {
            return Err(BROKEN_URL.to_owned());
        }
        // sqlx would log these with their values.
        unknown.iter().for_each(|(key, _)| warn!(key, "the database's URL has an unknown setting"));
        url.query_pairs_mut().clear().extend_pairs(settings);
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

/// Whether sqlx reads this key of a PostgreSQL URL's query.
fn is_setting(key: &str) -> bool {
    const KEYS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey \
        ssl-key statement-cache-capacity host hostaddr port dbname user password application_name \
        options";
    KEYS.split(' ').any(|known| known == key) || key.starts_with("options[")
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
    fn settings_are_passed_on_and_others_left_out() {
        let url = "postgres://db.example/club?user=ada@club&pasword=secret&sslmode=require";
        let options = Database::parse(url).unwrap().options().unwrap();
        assert_eq!(options.database_url.query(), Some("user=ada%40club&sslmode=require"));
    }

    #[test]
    fn files_of_any_name_can_be_named() {
        for path in ["league.db", "my league.db", r"C:\league.db", "./host=a", "club/year=2026.db"]
        {
            assert!(Database::parse(path).unwrap().file().is_some(), "{path}");
        }
    }
}
