//! A request that cannot be answered, as a page or as JSON.

use askama::Template;
use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use serde::Serialize;
use tracing::warn;
use utoipa::ToSchema;

use crate::store::StoreError;

#[derive(Clone, Serialize, ToSchema, Template)]
#[template(path = "problem.html")]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// The cause, in words.
    error: String,
}

impl Problem {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self { status, error: error.to_string() }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    pub fn bad_request(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn as_json(&self) -> Response {
        (self.status, Json(self)).into_response()
    }

    pub fn as_page(&self) -> Response {
        (self.status, html(self)).into_response()
    }
}

pub fn html(page: &impl Template) -> Html<String> {
    Html(page.render().expect("a template only writes text"))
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
