//! Publishing a track, and finding those of others.

use std::sync::Arc;
use std::time::Duration;

use slipframe_message::message;
use slipframe_netcode::league::protocol::{MAX_CODE_BYTES, Notice, Published, Request, TrackList};
use slipframe_rules::CarChoice;
use slipframe_tracks::code;
use slipframe_tracks::design::Draft;
use tokio::time::timeout;
use tracing::info;

use super::{accounts, boards};
use crate::node::Node;
use crate::refusal::Refusal;
use crate::store::{Publication, Window, Withdrawal};
use crate::visitor::Visitor;
use crate::{catalogue, tracks};

const UPLOAD_LIMIT: Duration = Duration::from_secs(8);

pub async fn list(node: &Node, after: Option<String>) -> Result<Notice, Refusal> {
    let window = Window::new(boards::ROWS_A_PAGE, after.as_deref()).map_err(Refusal::BadRequest)?;
    let page = node.store.published(window).await?;
    let tracks = page.rows.into_iter().filter_map(|card| {
        let (hash, (_, author)) = (tracks::hash_of(&card.key)?, card.author?);
        Some(Published { hash, name: card.name, author, length_mm: card.length_mm })
    });
    Ok(Notice::Tracks(TrackList { tracks: tracks.collect(), next: page.next }))
}

pub async fn fetch(node: &Node, hash: u64) -> Result<Notice, Refusal> {
    catalogue::code(node, hash).await?.map(Notice::Track).ok_or(Refusal::UnknownTrack)
}

pub async fn withdraw(node: &Node, visitor: &Visitor, hash: u64) -> Result<Notice, Refusal> {
    let player = accounts::player(node, visitor).await?;
    if let Some(doubt) = accounts::doubt_address(node, visitor, &player).await? {
        return Ok(doubt);
    }
    let title = match node.store.withdraw_track(hash, &player).await? {
        Withdrawal::Done(title) => title,
        Withdrawal::NotTheAuthor => return Err(Refusal::NotTheAuthor),
        Withdrawal::TrackOfTheWeek => return Err(Refusal::TrackOfTheWeek),
    };
    info!(name = player.name, track = title, "withdrew a track");
    Ok(Notice::Withdrawn)
}

async fn receive_code(visitor: &mut Visitor, length: usize) -> Result<String, Refusal> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        match visitor.next_request().await? {
            Request::Piece(piece) => bytes.extend(piece),
            // The lap's datagrams may overtake the code, and what they hold will come again.
            Request::Pong | Request::Datagram(_) => {}
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A lap of a track that has a board already is just a time on that.
pub async fn publish(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    hash: u64,
    car: CarChoice,
    code_bytes: usize,
) -> Result<Notice, Refusal> {
    if code_bytes > MAX_CODE_BYTES {
        return Err(Refusal::BadTrack(message!(
            "refusal-track-code-too-long",
            "its code is over {kb} kB",
            kb = MAX_CODE_BYTES / 1024
        )));
    }
    node.admit(visitor.source)?;
    let player = accounts::player(node, visitor).await?;
    let code = timeout(UPLOAD_LIMIT, receive_code(visitor, code_bytes)).await;
    let code = code.map_err(|_| {
        Refusal::BadTrack(message!("refusal-track-code-missing", "its code did not arrive"))
    })??;
    if let Some(known) = catalogue::track(node, &player, hash).await? {
        let run = boards::referee_run(node, visitor, &player, &known, car, 1).await?;
        return boards::enter(node, visitor, &player, run, None).await;
    }
    let limit = node.settings.max_tracks_per_player;
    if node.store.published_by(&player).await? >= limit {
        return Err(Refusal::Tracks(limit));
    }
    let (track, draft) = catalogue::build(node, &player, code).await?;
    if track.hash() != hash {
        return Err(Refusal::BadTrack(message!(
            "refusal-track-code-differs",
            "its code is of another track"
        )));
    }
    tracks::check_title(track.name()).map_err(Refusal::BadTrack)?;
    let (run, work) = boards::referee_run(node, visitor, &player, &track, car, 1).await?;
    // The medals are set by the lap that the referee has seen, whatever the file claims.
    let (name, author_ms) = (Some(track.name().to_owned()), Some(run.best_lap().ms));
    let code = code::of_draft(&Draft { name, author_ms, ..draft });
    let publication = Publication::new(&track, code, limit);
    boards::enter(node, visitor, &player, (run, work), Some(publication)).await
}
