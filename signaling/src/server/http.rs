//! The one HTTP request that opens a connection: a page, or an upgrade to a WebSocket.

use std::convert::Infallible;
use std::future::ready;
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::address::client_address;
use super::closing::Closing;
use super::route::Route;
use super::{Node, metrics};

const MAX_HEAD_BYTES: usize = 16 * 1024;
const MAX_REQUEST_TIME: Duration = Duration::from_secs(10);
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

pub struct Upgrade {
    pub stream: TcpStream,
    /// What the client sent behind its request.
    pub read_ahead: Vec<u8>,
    pub address: IpAddr,
    /// A bad URL is upgraded too: WebSocket clients show a close frame's reason, but not an HTTP
    /// error's body.
    pub route: Result<Route, Closing>,
}

pub async fn answer(node: &Node, stream: TcpStream, peer: IpAddr) -> Option<Upgrade> {
    let upgrade = OnceLock::new();
    let service = service_fn(|request: Request<Incoming>| {
        // Upgrades come first, so that `health` and `metrics` are room codes like any other.
        let response = match create_response_with_body(&request, String::new) {
            Ok(switching_protocols) => {
                let address = client_address(peer, request.headers(), &node.settings.trusted_proxy);
                upgrade.get_or_init(|| (address, Route::parse(request.uri())));
                switching_protocols
            }
            Err(_) => page(node, &request),
        };
        ready(Ok::<_, Infallible>(response))
    });
    let exchange = http1::Builder::new()
        .max_buf_size(MAX_HEAD_BYTES)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service)
        .without_shutdown();
    let patience = MAX_REQUEST_TIME.min(node.settings.limits.idle());
    let parts = timeout(patience, exchange).await.ok()?.ok()?;
    let (stream, read_ahead) = (parts.io.into_inner(), parts.read_buf.to_vec());
    let (address, route) = upgrade.into_inner()?;
    Some(Upgrade { stream, read_ahead, address, route })
}

fn page(node: &Node, request: &Request<Incoming>) -> Response<String> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let (status, content_type, body) = match request.uri().path() {
        "/health" if is_read => (StatusCode::OK, PLAIN_TEXT, "ok\n".to_owned()),
        "/metrics" if is_read => {
            let text = node.metrics.render(node.hub.occupancy());
            (StatusCode::OK, metrics::CONTENT_TYPE, text)
        }
        _ => {
            let hint = "This is a Slipframe signaling server. Rooms are WebSockets at /CODE.\n";
            (StatusCode::NOT_FOUND, PLAIN_TEXT, hint.to_owned())
        }
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    headers.insert(CONNECTION, HeaderValue::from_static("close"));
    response
}
