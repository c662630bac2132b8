//! The database: SQLite or PostgreSQL, through SQL that both read alike.

mod copy;
mod live;
mod paging;
mod players;
mod published;
mod races;
mod results;
mod times;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyPool, ConnectOptions, Executor, SqlSafeStr};

pub use live::{LIVE_RENEWAL, Listing, LiveRace};
pub use paging::{Page, Window};
pub use players::{Player, Status};
pub use published::{Held, Publication};
pub use races::{Meeting, StoredRace};
pub use results::{RaceRecord, Struck};
pub use times::{BoardEntry, Entered, MAX_TIMES_A_PLAYER};

/// A released migration never changes. A new schema is a new file.
const MIGRATIONS: &[(&str, &str)] = &[("league", include_str!("../../migrations/0001_league.sql"))];

/// With the write-ahead log, readers wait for no writer. Each commit reaches the disk.
const SQLITE_SETUP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
const READERS: u32 = 4;
const POSTGRES_WRITERS: u32 = 4;
const CONNECT_LIMIT: Duration = Duration::from_secs(3);
/// A database that has frozen is as good as down.
const ANSWER_LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum Database {
    File(PathBuf),
    Postgres(String),
}

impl FromStr for Database {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(text.to_owned())),
            None if !text.is_empty() => Ok(Self::File(text.into())),
            _ => Err("expected a file's path, or a postgres:// URL"),
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(out),
            // The URL may hold a password.
            Self::Postgres(_) => out.write_str("the PostgreSQL database"),
        }
    }
}

impl Database {
    pub fn is_server(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it cannot be reached: {0}")]
    Unreachable(String),
    #[error("it is from a newer release (schema {0}): update to use it")]
    Newer(i64),
    #[error("{0}")]
    Failed(String),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut => Self::Unreachable(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// Writers have connections of their own, so that no crowd of readers can hold up a result.
pub struct Store {
    readers: AnyPool,
    writers: AnyPool,
    is_migrated: AtomicBool,
}

/// Microseconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

const DAY: i64 = 24 * 3600 * 1_000_000;

impl Store {
    /// Connections are made when they are needed.
    pub fn connect(database: &Database) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let options: AnyConnectOptions = match database {
            Database::File(path) => {
                let path = std::path::absolute(path)?;
                let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                format!("sqlite:{path}?mode=rwc").parse()?
            }
            Database::Postgres(url) => url.parse()?,
        };
        let is_sqlite = !database.is_server();
        let pool = |size| {
            AnyPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(CONNECT_LIMIT)
                .test_before_acquire(!is_sqlite)
                .after_connect(move |connection, _| {
                    Box::pin(async move {
                        if is_sqlite {
                            connection.execute(SQLITE_SETUP).await?;
                        }
                        Ok(())
                    })
                })
                .connect_lazy_with(options.clone().disable_statement_logging())
        };
        let writers = pool(if is_sqlite { 1 } else { POSTGRES_WRITERS });
        Ok(Self { readers: pool(READERS), writers, is_migrated: AtomicBool::new(false) })
    }

    /// Brings the schema up to date, once. Nothing else works before it has.
    pub async fn migrate(&self) -> Result<(), StoreError> {
        if self.is_migrated.load(Ordering::Acquire) {
            return Ok(());
        }
        let migration = |(version, (name, sql)): (i64, &(&'static str, &'static str))| {
            Migration::new(
                version,
                (*name).into(),
                MigrationType::Simple,
                sql.into_sql_str(),
                false,
            )
        };
        let migrator = Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect());
        migrator.run(&self.writers).await.map_err(|error| match error {
            MigrateError::Execute(error) => error.into(),
            MigrateError::VersionMissing(version) => StoreError::Newer(version),
            error => StoreError::Failed(error.to_string()),
        })?;
        self.is_migrated.store(true, Ordering::Release);
        Ok(())
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = sqlx::Result<T>>,
    ) -> Result<T, StoreError> {
        if !self.is_migrated.load(Ordering::Acquire) {
            return Err(StoreError::Unreachable("it was down when the league started".to_owned()));
        }
        let answer = tokio::time::timeout(ANSWER_LIMIT, Box::pin(work)).await;
        Ok(answer.map_err(|_| StoreError::Unreachable("it does not answer".to_owned()))??)
    }
}
