//! The pages. askama escapes every value that a template shows.

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::response::Html;
use axum::routing::get;

use super::extract::Subject;
use super::problem::{Problem, html};
use super::words;
use crate::drawings::Chart;
use crate::node::Node;
use crate::store::{BoardEntry, Listing, Meeting, Page, Player, Status, StoredRace, Window};
use crate::tracks::Card;
use crate::{catalogue, rating, tracks};

const GRAPHED_RACES: u32 = 200;

type Answer = Result<Html<String>, Problem>;

pub fn routes() -> Router<Arc<Node>> {
    Router::new()
        .route("/", get(standings))
        .route("/tracks", get(track_list))
        .route("/published", get(published))
        .route("/tracks/{hash}", get(track))
        .route("/players/{id}", get(player))
        .route("/races/{id}", get(race))
        .route("/live", get(live))
}

#[derive(Template)]
#[template(path = "standings.html")]
struct Standings {
    page: Page<(Option<u32>, Player)>,
}

async fn standings(node: State<Arc<Node>>, window: Window) -> Answer {
    Ok(html(&Standings { page: node.store.standings(window).await? }))
}

#[derive(Template)]
#[template(path = "tracks.html")]
struct TrackList {
    is_built_in: bool,
    /// Each with its record.
    page: Page<(Card, Option<BoardEntry>)>,
}

async fn with_records(node: &Node, tracks: Page<Card>, is_built_in: bool) -> Answer {
    let mut rows = Vec::new();
    for track in tracks.rows {
        let record = node.store.board(&track.key, Window::first(1)).await?.rows.pop();
        rows.push((track, record));
    }
    Ok(html(&TrackList { is_built_in, page: Page { rows, next: tracks.next } }))
}

async fn track_list(node: State<Arc<Node>>) -> Answer {
    with_records(&node, Page { rows: tracks::ALL.iter().map(Card::of).collect(), next: None }, true)
        .await
}

async fn published(node: State<Arc<Node>>, window: Window) -> Answer {
    with_records(&node, node.store.published(window).await?, false).await
}

#[derive(Template)]
#[template(path = "track.html")]
struct TrackPage {
    track: Card,
    page: Page<BoardEntry>,
}

async fn track(node: State<Arc<Node>>, Subject(hash): Subject, window: Window) -> Answer {
    let track = catalogue::card(&node, &hash).await?.ok_or_else(|| Problem::not_found("track"))?;
    Ok(html(&TrackPage { page: node.store.board(&track.key, window).await?, track }))
}

#[derive(Template)]
#[template(path = "player.html")]
struct PlayerPage {
    player: Player,
    graph: Option<Chart>,
    page: Page<Meeting>,
    times: Vec<BoardEntry>,
}

async fn player(node: State<Arc<Node>>, Subject(id): Subject, window: Window) -> Answer {
    let unknown = || Problem::not_found("player");
    let player = node.store.player(id.parse().map_err(|_| unknown())?).await?;
    let player = player.filter(|player| player.status != Status::Deleted).ok_or_else(unknown)?;
    let mut graphed = node.store.meetings(player.id, Window::first(GRAPHED_RACES)).await?.rows;
    graphed.retain(|race| !race.is_struck && race.is_rated);
    let before = graphed.last().map(|oldest| oldest.rating - oldest.change);
    let ratings: Vec<_> =
        before.into_iter().chain(graphed.iter().rev().map(|race| race.rating)).collect();
    Ok(html(&PlayerPage {
        graph: Chart::of_ratings(&ratings),
        page: node.store.meetings(player.id, window).await?,
        times: node.store.times_of(player.id).await?,
        player,
    }))
}

impl Meeting {
    fn verdict(&self) -> &'static str {
        match self.has_won {
            _ if self.is_struck => "Struck",
            Some(true) => "Won",
            Some(false) => "Lost",
            None if self.outcome == "abandoned" => "Void",
            None => "Drew",
        }
    }
}

#[derive(Template)]
#[template(path = "race.html")]
struct RacePage {
    race: StoredRace,
    track: Option<Card>,
    gaps: Option<Chart>,
}

impl RacePage {
    fn headline(&self) -> String {
        let StoredRace { seats, outcome, winner, .. } = &self.race;
        match (&seats[..], winner) {
            ([alone], _) => format!("Time trial by {}", alone.name),
            (_, Some(seat)) if outcome == "forfeit" => {
                format!("{} won by forfeit", seats[*seat].name)
            }
            (_, Some(seat)) => format!("{} won", seats[*seat].name),
            _ if outcome == "abandoned" => "No result".to_owned(),
            _ => "A dead heat".to_owned(),
        }
    }

    /// For each lap, each seat's time and whether it was the race's fastest.
    fn lap_rows(&self) -> Vec<Vec<Option<(u32, bool)>>> {
        let times = &self.race.story.lap_times_ms[..self.race.seats.len()];
        let fastest = times.iter().flatten().min();
        let cell = |laps: &Vec<u32>, lap: usize| laps.get(lap).map(|ms| (*ms, Some(ms) == fastest));
        (0..self.race.laps as usize)
            .map(|lap| times.iter().map(|laps| cell(laps, lap)).collect())
            .collect()
    }
}

async fn race(node: State<Arc<Node>>, Subject(id): Subject) -> Answer {
    let race = node.store.race(&id).await?.ok_or_else(|| Problem::not_found("race"))?;
    let track = catalogue::card(&node, &race.track).await?;
    Ok(html(&RacePage { gaps: Chart::of_leads(&race.story.leads_ms), race, track }))
}

#[derive(Template)]
#[template(path = "live.html")]
struct LivePage {
    page: Page<Listing>,
}

async fn live(node: State<Arc<Node>>, window: Window) -> Answer {
    Ok(html(&LivePage { page: node.store.live(window).await? }))
}
