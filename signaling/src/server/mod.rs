//! The server. A connection goes through these files in this order:
//!
//! `listener` accepts it, `http` reads its request, `route` works out where it wants to go, `hub`
//! admits it to a `room` or to `quick_match`, and `session` carries the messages from its `reader`
//! until there is a `closing`. What others send it waits in its `outbox` for its `writer`.
//! Datagrams come and go by `udp`.

mod address;
mod closing;
mod command;
mod embedded;
mod http;
mod hub;
mod ice;
#[cfg(any(test, fuzzing))]
pub mod invariants;
mod listener;
mod local_networks;
mod metrics;
mod outbox;
#[cfg(test)]
mod outbox_tests;
#[cfg(test)]
mod properties;
mod quick_match;
mod reader;
mod relay_rate;
mod request;
mod room;
mod route;
mod session;
mod settings;
mod site;
mod socket_permit;
mod stun;
mod udp;
mod writer;

pub use address::Source;
pub use command::{ServerFlags, run_command};
pub use embedded::Server;
pub use site::{Site, SiteSocket};
pub use udp::ClientUdp;

/// What every connection's task shares.
struct Node {
    settings: settings::Settings,
    /// New at each start, so that the server stores nothing.
    key: crate::seal::ServerKey,
    /// The STUN port that clients are told of.
    stun_port: Option<u16>,
    hub: hub::Hub,
    udp: udp::UdpClients,
    metrics: metrics::Metrics,
}
