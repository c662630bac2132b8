//! The style, scripts and fonts, which are inside the program.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &[u8]); 7] = [
    ("/style.css", "text/css; charset=utf-8", include_bytes!("../../static/style.css")),
    ("/site.js", SCRIPT, include_bytes!("../../static/site.js")),
    ("/playback.js", SCRIPT, include_bytes!("../../static/playback.js")),
    ("/icon.svg", "image/svg+xml", include_bytes!("../../static/icon.svg")),
    (
        "/fonts/regular.woff2",
        "font/woff2",
        include_bytes!("../../../assets/fonts/Play-Regular.woff2"),
    ),
    ("/fonts/bold.woff2", "font/woff2", include_bytes!("../../../assets/fonts/Play-Bold.woff2")),
    (
        "/fonts/licence.txt",
        "text/plain; charset=utf-8",
        include_bytes!("../../../assets/fonts/OFL.txt"),
    ),
];

/// Pages add it to a file's address, so that no browser uses an earlier release's copy.
pub fn version() -> &'static str {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        let hash = blake3::hash(&FILES.map(|(.., bytes)| bytes).concat());
        hex::encode(&hash.as_bytes()[..4])
    });
    &VERSION
}

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |routes, (path, kind, bytes)| {
        let headers = [(CONTENT_TYPE, kind), (CACHE_CONTROL, "max-age=86400")];
        routes.route(path, get(async move || (headers, bytes)))
    })
}
