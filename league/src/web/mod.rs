//! The pages and the API. Both only read.

mod api;
mod extract;
mod pages;
mod problem;
mod words;

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use slipframe_signaling::Source;
use tower::ServiceExt;

use crate::node::Node;
use problem::Problem;

/// No script runs and nothing comes from elsewhere, even if a name were ever to escape its text.
const POLICY: &str = "default-src 'none'; style-src 'self'; font-src 'self'; img-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const FILES: [(&str, &str, &[u8]); 5] = [
    ("/style.css", "text/css; charset=utf-8", include_bytes!("../../templates/style.css")),
    ("/icon.svg", "image/svg+xml", include_bytes!("../../templates/icon.svg")),
    ("/fonts/regular.ttf", "font/ttf", include_bytes!("../../../assets/fonts/Play-Regular.ttf")),
    ("/fonts/bold.ttf", "font/ttf", include_bytes!("../../../assets/fonts/Play-Bold.ttf")),
    (
        "/fonts/licence.txt",
        "text/plain; charset=utf-8",
        include_bytes!("../../../assets/fonts/OFL.txt"),
    ),
];

pub fn routes(node: Arc<Node>) -> Router {
    let with_file = |routes: Router<_>, (path, kind, bytes): (_, &'static str, &'static [u8])| {
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, "max-age=86400")];
        routes.route(path, get(async move || (headers, bytes)))
    };
    (FILES.into_iter().fold(pages::routes().merge(api::routes()), with_file))
        .fallback(async || Problem::not_found("page"))
        .with_state(node)
}

pub async fn answer(
    node: &Node,
    routes: &Router,
    request: Request<()>,
    source: Source,
) -> Response {
    let is_api = request.uri().path().starts_with("/api/");
    let mut response = if node.requests.check_key(&source).is_ok() {
        let Ok(response) = routes.clone().oneshot(request.map(|()| Body::empty())).await;
        response
    } else {
        let limit = node.settings.max_requests_per_minute;
        let cause = format!("too many requests from your address: the limit is {limit} a minute");
        Problem::new(StatusCode::TOO_MANY_REQUESTS, cause).into_response()
    };
    if let Some(problem) = response.extensions_mut().remove::<Problem>() {
        response = if is_api { problem.as_json() } else { problem.as_page() };
    }
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
