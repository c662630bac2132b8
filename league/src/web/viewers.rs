//! Sends a running race to a browser, as JSON on a WebSocket at `/races/{id}/{anything}.view`.
//!
//! A proxy picks the node by the last segment, so a browser tries others until it finds the race's.
//! Each viewer copies from the race at its own pace, and the race never waits for one.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use slipframe_signaling::{SiteSocket, Source};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::node::Node;
use crate::playback::Moment;

pub const SUFFIX: &str = ".view";
const PERIOD: Duration = Duration::from_millis(250);
const WRITE_LIMIT: Duration = Duration::from_secs(5);
/// A viewer has nothing to say but goodbye.
const MAX_READ_BYTES: usize = 128;

#[derive(Serialize)]
#[serde(tag = "kind", content = "value", rename_all = "lowercase")]
enum Update {
    Moments(Vec<Moment>),
    /// With whether its result is stored.
    Over(bool),
    Elsewhere,
    Refused(String),
}

type Stream = WebSocketStream<TcpStream>;

async fn send(stream: &mut Stream, update: &Update) -> Option<()> {
    let json = serde_json::to_string(update).expect("it is only numbers and text");
    timeout(WRITE_LIMIT, stream.send(Message::text(json))).await.ok()?.ok()
}

/// Gives the last update, or `None` if the viewer has gone.
async fn follow(node: &Node, stream: &mut Stream, race_id: &str, source: Source) -> Option<Update> {
    let race = node.seating().by_id.get(race_id).cloned();
    let Some(race) = race else {
        return Some(if node.store.may_be_live(race_id).await {
            Update::Elsewhere
        } else {
            Update::Over(matches!(node.store.race(race_id).await, Ok(Some(_))))
        });
    };
    let (most, most_here) = (node.settings.max_viewers, node.settings.max_viewers_per_address);
    let Some(_here) = node.viewers_by_address.add(source, most_here) else {
        return Some(Update::Refused(format!(
            "your address has {most_here} viewers, which is the limit"
        )));
    };
    let Some(_anywhere) = node.viewers.add((), most) else {
        return Some(Update::Refused(format!("the league has {most} viewers, which is the limit")));
    };
    let mut sent = 0;
    loop {
        let (moments, ending) = race.moments_after(&mut sent);
        if !moments.is_empty() {
            send(stream, &Update::Moments(moments)).await?;
        }
        if let Some(is_stored) = ending {
            return Some(Update::Over(is_stored));
        }
        timeout(PERIOD, stream.next()).await.err()?;
    }
}

pub async fn attend(node: &Node, socket: SiteSocket) {
    let SiteSocket { stream, read_ahead, path, source, refusal, .. } = socket;
    let limits = WebSocketConfig::default()
        .read_buffer_size(MAX_READ_BYTES)
        .write_buffer_size(0)
        .max_frame_size(Some(MAX_READ_BYTES))
        .max_message_size(Some(MAX_READ_BYTES));
    let mut stream =
        Stream::from_partially_read(stream, read_ahead, Role::Server, Some(limits)).await;
    let race_id = path.rsplit('/').nth(1).unwrap_or_default();
    let last = match refusal {
        Some(limit) => Some(Update::Refused(limit.to_string())),
        None => follow(node, &mut stream, race_id, source).await,
    };
    if let Some(last) = last {
        send(&mut stream, &last).await;
    }
    let _ = timeout(WRITE_LIMIT, SinkExt::close(&mut stream)).await;
}
