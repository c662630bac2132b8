//! The lists of tracks, and each one's board.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;

use super::Answer;
use crate::node::Node;
use crate::store::{Board, BoardEntry, Page, Window};
use crate::tracks::Card;
use crate::web::extract::Subject;
use crate::web::problem::Problem;
use crate::web::{html, words};
use crate::{catalogue, tracks};

#[derive(Template)]
#[template(path = "tracks.html")]
struct TrackList {
    is_built_in: bool,
    /// Each with its record.
    page: Page<(Card, Option<BoardEntry>)>,
}

async fn with_records(node: &Node, mut tracks: Page<Card>, is_built_in: bool) -> Answer {
    let mut rows = Vec::new();
    for track in std::mem::take(&mut tracks.rows) {
        let record = node.store.fastest(Board::Track(&track.key)).await?;
        rows.push((track, record));
    }
    Ok(html(node, &TrackList { is_built_in, page: tracks.with_rows(rows) }))
}

pub async fn built_in(node: State<Arc<Node>>) -> Answer {
    with_records(&node, Page::whole(tracks::ALL.iter().map(Card::of).collect()), true).await
}

pub async fn published(node: State<Arc<Node>>, window: Window) -> Answer {
    with_records(&node, node.store.published(window).await?, false).await
}

#[derive(Template)]
#[template(path = "track.html")]
struct TrackPage {
    track: Card,
    page: Page<BoardEntry>,
}

pub async fn track(node: State<Arc<Node>>, Subject(hash): Subject, window: Window) -> Answer {
    let track = catalogue::card(&node, &hash).await?.ok_or_else(|| Problem::not_found("track"))?;
    let page = node.store.board(Board::Track(&track.key), window).await?;
    Ok(html(&node, &TrackPage { page, track }))
}
