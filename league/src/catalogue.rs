//! Every track that has a board: the built-in ones, and those that players have published.

use slipframe_message::{Value, message};
use slipframe_rules::Track;
use slipframe_tracks::code;
use slipframe_tracks::design::{Curve, Draft};

use crate::node::Node;
use crate::refusal::Refusal;
use crate::store::{Held, Player, StoreError};
use crate::tracks::{self, Card};

/// With these a track builds in a few tens of milliseconds.
const MAX_FILE_BYTES: usize = 64 << 10;
const MAX_LENGTH_M: f64 = 15_000.0;
/// Each is under a megabyte.
const MAX_BUILT_TRACKS: usize = 64;
/// Waiting or under way.
const BUILDS_A_PLAYER: u32 = 2;

pub async fn card(node: &Node, key: &str) -> Result<Option<Card>, StoreError> {
    let Some(hash) = tracks::hash_of(key) else { return Ok(None) };
    match tracks::with_hash(hash) {
        Some(built_in) => Ok(Some(Card::of(built_in))),
        None => node.store.track_card(hash).await,
    }
}

/// `None` if nobody has published it.
pub async fn code(node: &Node, hash: u64) -> Result<Option<String>, Refusal> {
    match node.store.track_code(hash).await? {
        Held::Code(code) => Ok(Some(code)),
        Held::Removed => Err(Refusal::RemovedTrack),
        Held::Withdrawn => Err(Refusal::WithdrawnTrack),
        Held::Never => Ok(None),
    }
}

pub async fn track(node: &Node, player: &Player, hash: u64) -> Result<Option<Track>, Refusal> {
    if let Some(built_in) = tracks::with_hash(hash) {
        return Ok(Some(built_in.clone()));
    }
    let Some(code) = code(node, hash).await? else { return Ok(None) };
    let kept = || node.built_tracks.lock().expect("nothing panics under this lock");
    if let Some(track) = kept().get(&hash) {
        return Ok(Some(track.clone()));
    }
    let (track, _) = build(node, player, code).await?;
    let mut kept = kept();
    if kept.len() >= MAX_BUILT_TRACKS {
        kept.clear();
    }
    Ok(Some(kept.entry(hash).or_insert(track).clone()))
}

/// One at a time and on a thread of its own, so that no race waits for it.
pub async fn build(node: &Node, player: &Player, code: String) -> Result<(Track, Draft), Refusal> {
    let _place = node
        .builds
        .add(player.holder_id, BUILDS_A_PLAYER)
        .ok_or(Refusal::Builds(BUILDS_A_PLAYER))?;
    let _turn = node.building.acquire().await;
    let built = tokio::task::spawn_blocking(move || {
        let draft = code::read_draft(&code, MAX_FILE_BYTES)?;
        if Curve::of(&draft).length() > MAX_LENGTH_M {
            let km = Value::Decimal((MAX_LENGTH_M / 1000.0).to_string());
            return Err(message!(
                "refusal-track-too-long",
                "a published lap is at most {km} km",
                km
            ));
        }
        Ok((Track::from_draft(&draft).map_err(|error| error.cause)?, draft))
    });
    built.await.expect("building a track does not panic").map_err(Refusal::BadTrack)
}
