//! Why the database did not do what it was asked.

use slipframe_message::{Message, message};

/// The messages are for the operator.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it cannot be reached: {0}")]
    Unreachable(String),
    #[error("another program holds a lock on it: {0}")]
    Busy(String),
    #[error("its disk is full")]
    DiskFull,
    #[error("its database is read-only")]
    ReadOnly,
    #[error("it did not answer a commit")]
    Unconfirmed,
    #[error("a name or a key is taken")]
    Taken,
    #[error("it has no such player")]
    NoSuchPlayer,
    #[error("it is from a newer release (schema {0}): update to use it")]
    Newer(i64),
    #[error("{0}")]
    Failed(String),
}

impl StoreError {
    /// Of the league, and with nothing private in it.
    pub fn for_players(&self) -> Message {
        match self {
            Self::Unreachable(_) => message!(
                "refusal-database-down",
                "its database is down, so there is no ranked play for now, though friends can race"
            ),
            Self::DiskFull => message!(
                "refusal-disk-full",
                "its disk is full, so there is no ranked play for now, though friends can race"
            ),
            Self::ReadOnly => message!(
                "refusal-database-read-only",
                "its database is read-only, so there is no ranked play for now, though friends can \
                race"
            ),
            Self::Busy(_) => message!(
                "refusal-database-busy",
                "its database is busy, and nothing was changed: try again"
            ),
            Self::Unconfirmed => {
                message!(
                    "refusal-database-unconfirmed",
                    "its database stopped answering, and may or may not have done that"
                )
            }
            _ => message!(
                "refusal-database-fault",
                "its database has a fault, which its operator's log names"
            ),
        }
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        let cause = error.to_string();
        let refusal = match error {
            sqlx::Error::Database(refusal) => refusal,
            sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut => return Self::Unreachable(cause),
            sqlx::Error::RowNotFound => return Self::NoSuchPlayer,
            _ => return Self::Failed(cause),
        };
        let advise = |advice| Self::Failed(format!("{cause}. In PgBouncer, set {advice}"));
        // SQLite's result codes, and PostgreSQL's five-character ones.
        match refusal.code().unwrap_or_default().as_ref() {
            _ if refusal.is_unique_violation() => Self::Taken,
            "13" | "53100" => Self::DiskFull,
            "8" | "25006" => Self::ReadOnly,
            "5" | "55P03" | "40P01" => Self::Busy(cause),
            "57P01" | "57P02" => Self::Unreachable(cause),
            // Prepared statements that were made on another client's connection.
            "42P05" | "26000" => advise("pool_mode = session"),
            "08P01" if cause.contains("extra_float_digits") => {
                advise("ignore_startup_parameters = extra_float_digits")
            }
            _ => Self::Failed(cause),
        }
    }
}
