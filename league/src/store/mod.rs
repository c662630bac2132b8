//! The database: SQLite or PostgreSQL, through SQL that both read alike.

mod arrivals;
mod boards;
mod copy;
mod database;
mod deletion;
mod error;
mod fingerprints;
mod finished;
mod key;
mod live;
mod paging;
mod players;
mod published;
mod races;
mod rating;
mod results;
mod standings;
mod times;
mod upgrade;
mod weeks;

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sqlx::any::{AnyArguments, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::query::Query;
use sqlx::{Any, AnyPool, ConnectOptions, Executor, SqlSafeStr, Transaction, query, query_scalar};

pub use boards::{Board, BoardEntry};
pub use database::Database;
pub use error::StoreError;
pub use finished::{Finished, Stored};
pub use live::{LIVE_RENEWAL, Listing, LiveRace};
pub use paging::{MAX_ROWS, Page, Window};
pub use players::{Player, Status};
pub use published::{Held, Publication, Withdrawal};
pub use races::{Meeting, StoredRace};
pub use rating::Struck;
pub use results::{FinishedRace, RaceRecord};
pub use times::{Entered, FinishedTrial, MAX_TIMES_A_PLAYER};
pub use weeks::{Week, WeekSet};

/// A released migration never changes. A new schema is a new file.
const MIGRATIONS: &[(&str, &str)] = &[
    ("league", include_str!("../../migrations/0001_league.sql")),
    ("identity", include_str!("../../migrations/0002_identity.sql")),
];

/// With the write-ahead log, readers wait for no writer. Each commit reaches the disk.
const SQLITE_SETUP: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
const READERS: u32 = 4;
const POSTGRES_WRITERS: u32 = 4;
const CONNECT_LIMIT: Duration = Duration::from_secs(3);
/// A database that has frozen is as good as down.
const ANSWER_LIMIT: Duration = Duration::from_secs(5);
/// PostgreSQL goes on with a statement that its client has given up, and the connection stays taken.
/// So it has limits of its own. The last frees the rows of a node that has frozen.
const POSTGRES_BEGIN: &str = "BEGIN; SET LOCAL lock_timeout = '500ms'; \
    SET LOCAL statement_timeout = '6s'; SET LOCAL idle_in_transaction_session_timeout = '10s'";
/// Longer than the pause between two tries of a result that waits.
const UNWRITABLE_FOR: Duration = Duration::from_secs(10);

/// Writers have connections of their own, so that no crowd of readers can hold up a result.
pub struct Store {
    readers: AnyPool,
    writers: AnyPool,
    is_sqlite: bool,
    file: Option<PathBuf>,
    is_open: AtomicBool,
    /// When and why it last had no room for a write, or took none.
    unwritable: Mutex<Option<(Instant, StoreError)>>,
}

pub enum Opened {
    New,
    Existing { players: i64 },
    Already,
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
        let (options, is_sqlite) = (database.options()?, database.file().is_some());
        let pool = |size| {
            let mut pool = AnyPoolOptions::new();
            if is_sqlite {
                // Each connection has a thread, whose memory the allocator keeps after it ends.
                pool = pool.max_lifetime(None).idle_timeout(None);
            }
            pool.max_connections(size)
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
        Ok(Self {
            readers: pool(READERS),
            writers: pool(if is_sqlite { 1 } else { POSTGRES_WRITERS }),
            is_sqlite,
            file: database.file().cloned(),
            is_open: AtomicBool::new(false),
            unwritable: Mutex::default(),
        })
    }

    /// It may be asked before [`open`](Self::open), which makes one of any database.
    pub async fn is_a_league(&self) -> Result<bool, StoreError> {
        const NO_SUCH_TABLE: [&str; 2] = ["1", "42P01"];
        match query("SELECT public_key FROM players LIMIT 1").fetch_optional(&self.readers).await {
            Err(sqlx::Error::Database(error))
                if error.code().is_some_and(|code| NO_SUCH_TABLE.contains(&&*code)) =>
            {
                Ok(false)
            }
            found => Ok(found.map(|_| true)?),
        }
    }

    pub async fn count_players(&self) -> Result<i64, StoreError> {
        Ok(query_scalar("SELECT COUNT(*) FROM players").fetch_one(&self.readers).await?)
    }

    /// Brings the schema up to date, once. Nothing else works before it has.
    pub async fn open(&self) -> Result<Opened, StoreError> {
        if self.is_open.load(Ordering::Acquire) {
            return Ok(Opened::Already);
        }
        let was_a_league = self.is_a_league().await?;
        self.file.iter().for_each(|file| key::hide_from_other_users(file));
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
        // On another connection than the migration's, which shows up a pooler that mixes them.
        let players = self.count_players().await?;
        // Another node may be at the same rows.
        while let Err(error) = self.upgrade_rows().await {
            if !matches!(error, StoreError::Busy(_)) {
                return Err(error);
            }
        }
        self.is_open.store(true, Ordering::Release);
        Ok(if was_a_league { Opened::Existing { players } } else { Opened::New })
    }

    /// Does what only the passing of time makes due.
    pub async fn tidy(&self) -> Result<(), StoreError> {
        self.forget_old_arrivals().await?;
        self.forget_former_keys().await?;
        self.adopt_players_of_older_nodes().await?;
        self.refresh_standings(now()).await
    }

    /// Leaves an SQLite file whole by itself, with nothing in its write-ahead log.
    pub async fn close(&self) -> Result<(), StoreError> {
        if !self.is_sqlite {
            return Ok(());
        }
        self.readers.close().await;
        let mut emptied = Ok(());
        if self.is_open.load(Ordering::Acquire) {
            emptied = self.writers.execute("PRAGMA wal_checkpoint(TRUNCATE)").await.map(drop);
        }
        self.writers.close().await;
        Ok(emptied?)
    }

    /// A server does not say how much room it has, so this goes by its last refusal.
    pub fn check_writable(&self) -> Result<(), StoreError> {
        match &*self.unwritable.lock().expect("nothing panics under this lock") {
            Some((at, cause)) if at.elapsed() < UNWRITABLE_FOR => Err(cause.clone()),
            _ => Ok(()),
        }
    }

    async fn in_time<T>(
        &self,
        work: impl Future<Output = sqlx::Result<T>>,
    ) -> Result<T, StoreError> {
        if !self.is_open.load(Ordering::Acquire) {
            return Err(StoreError::Unreachable("it was down when the league started".to_owned()));
        }
        let answer = tokio::time::timeout(ANSWER_LIMIT, Box::pin(work)).await;
        let answer =
            answer.map_err(|_| StoreError::Unreachable("it does not answer".to_owned()))?;
        answer.map_err(StoreError::from).inspect_err(|error| {
            if let StoreError::DiskFull | StoreError::ReadOnly = error {
                let mut last = self.unwritable.lock().expect("nothing panics under this lock");
                *last = Some((Instant::now(), error.clone()));
            }
        })
    }

    /// Every write is in a transaction, so one that is given up cannot take effect later.
    async fn begin(&self) -> Result<Transaction<'static, Any>, StoreError> {
        self.in_time(self.begin_unlimited()).await
    }

    /// For work that no player waits for, which may come before the store is open.
    async fn begin_unlimited(&self) -> sqlx::Result<Transaction<'static, Any>> {
        let statement = if self.is_sqlite { "BEGIN IMMEDIATE" } else { POSTGRES_BEGIN };
        self.writers.begin_with(statement).await
    }

    async fn commit(&self, transaction: Transaction<'static, Any>) -> Result<(), StoreError> {
        match self.in_time(transaction.commit()).await {
            Err(StoreError::Unreachable(_)) => Err(StoreError::Unconfirmed),
            committed => committed,
        }
    }

    async fn write(&self, statement: Query<'_, Any, AnyArguments>) -> Result<(), StoreError> {
        let mut transaction = self.begin().await?;
        self.in_time(statement.execute(&mut *transaction)).await?;
        self.commit(transaction).await
    }
}
