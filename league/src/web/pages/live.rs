//! Running races, and the overlays for a stream.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::State;
use slipframe_signaling::Source;

use super::{Answer, players, races};
use crate::node::Node;
use crate::playback::Playback;
use crate::store::{Listing, Page, Window};
use crate::tracks;
use crate::web::extract::{OwnAddress, Subject};
use crate::web::problem::Problem;
use crate::web::{html, words};

impl Listing {
    fn names(&self) -> Vec<&str> {
        self.players.iter().map(|(_, name)| name.as_str()).collect()
    }

    /// Its moments come by a WebSocket.
    fn playback(&self) -> Result<Playback, Problem> {
        let track = tracks::hash_of(&self.track).and_then(tracks::with_hash);
        Ok(Playback::new(track.ok_or_else(|| Problem::not_found("track"))?, &[]))
    }
}

#[derive(Template)]
#[template(path = "live.html")]
struct LiveList {
    page: Page<Listing>,
    address: OwnAddress,
}

pub async fn list(node: State<Arc<Node>>, window: Window, address: OwnAddress) -> Answer {
    Ok(html(&node, &LiveList { page: node.store.live(window).await?, address }))
}

#[derive(Template)]
#[template(path = "live_race.html")]
struct LiveRacePage {
    race: Listing,
    playback: Playback,
    address: OwnAddress,
}

pub fn race(node: &Node, race: Listing, address: OwnAddress) -> Answer {
    Ok(html(node, &LiveRacePage { playback: race.playback()?, race, address }))
}

#[derive(Template)]
#[template(path = "overlay.html")]
struct Overlay<'a> {
    race: Option<(&'a Playback, Vec<&'a str>)>,
    /// The race's id if it is running, or else nothing.
    live: &'a str,
    /// It is a player's, and looks for their next race.
    follows: bool,
}

fn live_overlay(node: &Node, race: &Listing, follows: bool) -> Answer {
    let playback = race.playback()?;
    Ok(html(node, &Overlay { race: Some((&playback, race.names())), live: &race.race_id, follows }))
}

pub async fn overlay_of_race(
    node: State<Arc<Node>>,
    Subject(id): Subject,
    Extension(source): Extension<Source>,
) -> Answer {
    if let Some(race) = node.store.live_race(&id).await? {
        return live_overlay(&node, &race, false);
    }
    let race = node.store.race(&id).await?.ok_or_else(|| Problem::not_found("race"))?;
    let playback = races::playback(&node, source, &race).await?;
    Ok(html(&node, &Overlay { race: Some((&playback, race.names())), live: "", follows: false }))
}

pub async fn overlay_of_player(node: State<Arc<Node>>, Subject(id): Subject) -> Answer {
    match node.store.live_race_of(players::find(&node, &id).await?.id).await? {
        Some(race) => live_overlay(&node, &race, true),
        None => Ok(html(&node, &Overlay { race: None, live: "", follows: true })),
    }
}
