//! The pages, the API, and running races for browsers. None changes what a player has done.

mod api;
mod download;
mod extract;
mod files;
mod pages;
mod problem;
pub mod viewers;
mod words;

use std::any::Any;
use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::body::Body;
use axum::http::header::{
    ACCEPT, ACCESS_CONTROL_ALLOW_ORIGIN, CONTENT_SECURITY_POLICY, VARY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, Request, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Response};
use slipframe_signaling::Source;
use tower::ServiceExt;

use crate::node::Node;
use problem::Problem;

/// Only our own script files run and nothing comes from elsewhere, even if a name were ever to escape
/// its text.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; \
    font-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub fn routes(node: Arc<Node>) -> Router {
    (pages::routes().merge(api::routes()).merge(files::routes()))
        .fallback(async || Problem::not_found("page"))
        .with_state(node)
}

fn html(node: &Node, page: &impl Template) -> Html<String> {
    let name: (&str, &dyn Any) = ("league", &node.settings.name);
    Html(page.render_with_values(&name).expect("a template only writes text"))
}

/// It is not redirected, as a browser would take a path of `//host/` for another site.
fn without_trailing_slash(uri: &Uri) -> Option<Uri> {
    let path = uri.path().strip_suffix('/').filter(|path| !path.is_empty())?;
    let whole = uri.query().map_or(path.to_owned(), |query| format!("{path}?{query}"));
    Uri::builder().path_and_query(whole).build().ok()
}

pub async fn answer(
    node: &Node,
    routes: &Router,
    mut request: Request<()>,
    source: Source,
) -> Response {
    if let Some(uri) = without_trailing_slash(request.uri()) {
        *request.uri_mut() = uri;
    }
    request.extensions_mut().insert(source);
    let is_api = request.uri().path().starts_with("/api/");
    // Downloads are in the API, and people follow links to them.
    let accepted = request.headers().get(ACCEPT).and_then(|kinds| kinds.to_str().ok());
    let wants_json = is_api && !accepted.is_some_and(|kinds| kinds.starts_with("text/html"));
    let mut response = if node.requests.check_key(&source).is_ok() {
        let Ok(response) = routes.clone().oneshot(request.map(|()| Body::empty())).await;
        response
    } else {
        let limit = node.settings.max_requests_per_minute;
        let cause = format!("too many requests from your address: the limit is {limit} a minute");
        Problem::new(StatusCode::TOO_MANY_REQUESTS, cause).into_response()
    };
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        response = if wants_json { problem.as_json() } else { problem.as_page(node) };
        response.headers_mut().insert(VARY, ACCEPT.into());
    }
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if is_api {
        headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    }
    response
}
