//! What a request's path, query and headers name.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use slipframe_rollback::ServerAddress;
use utoipa::IntoParams;

use super::problem::Problem;
use crate::node::Node;
use crate::store::{MAX_ROWS, Window};

pub const USUAL_ROWS: u32 = 50;

/// The query's keys and values, in their order.
pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(its, _)| its == key).map(|(_, value)| value.as_str())
    }

    pub fn one<'a>(&'a self, key: &'a str) -> Result<Option<&'a str>, Problem> {
        let mut values = self.all(key);
        match (values.next(), values.next()) {
            (first, None) => Ok(first),
            _ => Err(Problem::bad_request(format!("`{key}` is given more than once"))),
        }
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Parameters {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(Query::try_from_uri(&parts.uri)?.0))
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging<'a> {
    /// Rows on the page.
    #[param(minimum = 1, maximum = 200, default = 50)]
    limit: Option<u32>,
    /// The `next` of the page before.
    after: Option<&'a str>,
}

impl<'a> Paging<'a> {
    fn read(query: &'a Parameters) -> Result<Self, Problem> {
        let rows = |text: &str| {
            let rows = text.parse().ok().filter(|rows| (1..=MAX_ROWS).contains(rows));
            rows.ok_or_else(|| {
                Problem::bad_request(format!("`limit` is a number from 1 to {MAX_ROWS}"))
            })
        };
        Ok(Self { limit: query.one("limit")?.map(rows).transpose()?, after: query.one("after")? })
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Window {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let query = Parameters::from_request_parts(parts, state).await?;
        let Paging { limit, after } = Paging::read(&query)?;
        let rows = limit.unwrap_or(USUAL_ROWS);
        let window = match (after, query.one("before")?) {
            (Some(_), Some(_)) => Err("`after` and `before` cannot be given together".to_owned()),
            (_, Some(before)) => Self::before(rows, before),
            (after, None) => Self::new(rows, after),
        };
        window.map_err(Problem::bad_request)
    }
}

/// The one part of the path that varies.
pub struct Subject(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Subject {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        Ok(Self(Path::from_request_parts(parts, state).await?.0))
    }
}

/// What a player types as their server.
pub struct OwnAddress {
    pub text: String,
    /// From the request's headers. A proxy may have changed those, so the page's script knows better.
    pub is_a_guess: bool,
}

fn address_asked_for(parts: &Parts) -> Option<ServerAddress> {
    let header = |name: &str| parts.headers.get(name)?.to_str().ok()?.split(',').next();
    let host = header("x-forwarded-host").or_else(|| header("host"))?;
    let scheme = if header("x-forwarded-proto") == Some("https") { "wss" } else { "ws" };
    format!("{scheme}://{host}").parse().ok()
}

impl FromRequestParts<Arc<Node>> for OwnAddress {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Node>) -> Result<Self, Problem> {
        let stated = node.settings.public_address.first();
        let address = stated.cloned().or_else(|| address_asked_for(parts));
        let text = address.map_or_else(|| "ws://HOST".to_owned(), |it| it.to_string());
        Ok(Self { text, is_a_guess: stated.is_none() })
    }
}
