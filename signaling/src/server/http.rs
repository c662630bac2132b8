//! The one HTTP request that opens a connection: a page, or an upgrade to a WebSocket.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::address::client_address;
use super::closing::Closing;
use super::route::Route;
use super::site::{Site, SiteSocket};
use super::{Node, metrics};
use crate::seal::{Hello, ROOM_SUFFIX, UdpAddress};

const MAX_HEAD_BYTES: usize = 16 * 1024;
/// For the HTTP request, and again for the sealed one.
pub const MAX_REQUEST_TIME: Duration = Duration::from_secs(10);
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";

pub struct Upgrade {
    pub stream: TcpStream,
    /// What the client sent behind its request.
    pub read_ahead: Vec<u8>,
    pub address: IpAddr,
    pub entrance: Entrance,
}

pub enum Entrance {
    /// A bad URL is upgraded too: WebSocket clients show a close frame's reason, but not an HTTP
    /// error's body.
    Plain(Result<Route, Closing>),
    /// The route will come under the seal.
    Sealed(Hello, UdpAddress),
}

pub enum Opened {
    Room(Upgrade),
    Site(SiteSocket),
}

pub async fn answer<S: Site>(
    node: &Node,
    site: &Arc<S>,
    stream: TcpStream,
    peer: IpAddr,
) -> Option<Opened> {
    let (upgrade, is_in_a_home) = (OnceLock::new(), node.settings.only_room.is_some());
    let service = service_fn(|request: Request<Incoming>| {
        let address = client_address(peer, request.headers(), &node.settings.trusted_proxy);
        // Upgrades come first, so that `health` and `metrics` are room codes like any other.
        let switching_protocols = create_response_with_body(&request, || String::new().into())
            .ok()
            .filter(|_| !is_in_a_home || hello_to_rooms(request.uri()).is_some());
        let is_proxied = request.headers().contains_key("x-forwarded-for");
        if switching_protocols.is_some() {
            upgrade.get_or_init(|| (address, request.uri().clone(), is_proxied));
        }
        Box::pin(async move {
            match switching_protocols {
                // A node that hangs up unanswered makes nginx try the next.
                Some(_) if is_proxied && site.leaves_to_another_node(request.uri().path()) => {
                    Err("it is for another node")
                }
                Some(response) => Ok(response),
                None => Ok(page(node, site, request, address).await),
            }
        })
    });
    let exchange = http1::Builder::new()
        .max_buf_size(MAX_HEAD_BYTES)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service)
        .without_shutdown();
    let patience = MAX_REQUEST_TIME.min(node.settings.limits.idle());
    let parts = timeout(patience, exchange).await.ok()?.ok()?;
    let (stream, read_ahead) = (parts.io.into_inner(), parts.read_buf.to_vec());
    let (address, uri, is_proxied) = upgrade.into_inner()?;
    let udp_address = node.settings.udp_address_for(is_proxied);
    Some(if site.owns_socket(uri.path()) {
        Opened::Site(SiteSocket {
            stream,
            read_ahead,
            hello: hello_in(&uri),
            source: address.into(),
            refusal: None,
            path: uri.path().to_owned(),
            is_proxied,
            udp_address,
            udp_clients: node.udp.clone(),
        })
    } else {
        let entrance = match hello_to_rooms(&uri) {
            Some(hello) => Entrance::Sealed(hello, udp_address),
            None => Entrance::Plain(Route::parse(&uri)),
        };
        Opened::Room(Upgrade { stream, read_ahead, address, entrance })
    })
}

fn hello_in(uri: &Uri) -> Option<Hello> {
    Hello::in_query(uri.query()?)
}

fn hello_to_rooms(uri: &Uri) -> Option<Hello> {
    hello_in(uri).filter(|_| uri.path().ends_with(ROOM_SUFFIX))
}

async fn page<S: Site>(
    node: &Node,
    site: &Arc<S>,
    request: Request<Incoming>,
    address: IpAddr,
) -> Response<S::Body> {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    let mut response = match request.uri().path() {
        _ if node.settings.only_room.is_some() => {
            text(StatusCode::NOT_FOUND, PLAIN_TEXT, String::new())
        }
        "/health" if is_read => {
            let (status, words) = site.trouble().unwrap_or((StatusCode::OK, "ok".to_owned()));
            text(status, PLAIN_TEXT, words + "\n")
        }
        "/metrics" if is_read => {
            text(StatusCode::OK, metrics::CONTENT_TYPE, node.metrics.render(node.hub.occupancy()))
        }
        _ => site.page(request.map(drop), address.into()).await.unwrap_or_else(|| {
            let hint = "This is a Slipframe signaling server. Rooms are WebSockets at /CODE.\n";
            text(StatusCode::NOT_FOUND, PLAIN_TEXT, hint.to_owned())
        }),
    };
    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    response
}

fn text<B: From<String>>(status: StatusCode, kind: &'static str, body: String) -> Response<B> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
