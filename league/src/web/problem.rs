//! A request that cannot be answered, as a page or as JSON.

use askama::Template;
use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tracing::warn;
use utoipa::ToSchema;

use super::html;
use crate::node::Node;
use crate::playback::Busy;
use crate::store::StoreError;

pub const NO_REPLAY: &str = "the replay is no longer kept";

#[derive(Clone, Serialize, ToSchema, Template)]
#[template(path = "problem.html")]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// The cause, in words.
    pub error: String,
}

impl Problem {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self { status, error: error.to_string() }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    /// It was there once.
    pub fn gone(cause: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, cause)
    }

    pub fn damaged_replay() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the stored replay is damaged")
    }

    pub fn bad_request(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn as_json(&self) -> Response {
        (self.status, Json(self)).into_response()
    }

    pub fn as_page(&self, node: &Node) -> Response {
        (self.status, html(node, self)).into_response()
    }
}

/// A handler does not know which form is wanted, so the problem travels out as it is.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        response.extensions_mut().insert(self);
        response
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        warn!(%error, "the database fails");
        Self::new(
            StatusCode::SERVICE_UNAVAILABLE,
            format!("the league cannot answer: {}", error.for_players()),
        )
    }
}

impl From<Busy> for Problem {
    fn from(busy: Busy) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, busy)
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Self {
        Self::bad_request(rejection.body_text())
    }
}
