//! `/api/v1`. The comments on these types and handlers are its OpenAPI description.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::extract::{Paging, Subject};
use super::problem::{NO_REPLAY, Problem};
use super::{download, words};
use crate::node::Node;
use crate::store::{Board, BoardEntry, Held, StoredRace, Window};
use crate::tracks::Card;
use crate::{catalogue, rating, tracks};

type Answer<T> = Result<Json<T>, Problem>;

#[derive(OpenApi)]
#[openapi(paths(description))]
#[openapi(info(
    title = "Slipframe league",
    version = "1",
    description = "Ratings, boards and races, all refereed by this server."
))]
struct Description;

/// This description.
#[utoipa::path(get, path = "/api/v1/openapi.json", responses((status = 200, body = Object)))]
fn description(json: String) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], json)
}

pub fn routes() -> Router<Arc<Node>> {
    let (routes, described) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(players))
        .routes(routes!(track_list))
        .routes(routes!(published))
        .routes(routes!(track_file))
        .routes(routes!(times))
        .routes(routes!(week))
        .routes(routes!(races))
        .routes(routes!(race))
        .routes(routes!(replay))
        .routes(routes!(live))
        .split_for_parts();
    let json = described.to_json().expect("it is all text");
    routes.route("/api/v1/openapi.json", get(async move || description(json)))
}

#[derive(Serialize, ToSchema)]
struct Players {
    players: Vec<Player>,
    /// Pass it as `after` for the next page. Null on the last.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Player {
    /// Null for one who has no rated race. They come last.
    rank: Option<u32>,
    /// Their page is /players/{id}.
    id: String,
    name: String,
    /// Glicko-2.
    rating: f64,
    /// It grows while they are away.
    deviation: f64,
    provisional: bool,
    wins: u32,
    losses: u32,
}

/// The standings: settled ratings and then provisional ones, each by the rating less twice its deviation.
#[utoipa::path(get, path = "/api/v1/players", params(Paging), responses(
    (status = 200, body = Players),
    (status = "default", body = Problem),
))]
async fn players(node: State<Arc<Node>>, window: Window) -> Answer<Players> {
    let page = node.store.standings(window).await?;
    let players = page.rows.into_iter().map(|(rank, player)| Player {
        rank,
        id: player.id.to_string(),
        rating: player.rating.rating,
        deviation: player.rating.deviation,
        provisional: player.shown_rating().is_provisional,
        wins: player.wins,
        losses: player.losses,
        name: player.name,
    });
    Ok(Json(Players { players: players.collect(), next: page.next }))
}

#[derive(Serialize, ToSchema)]
struct Tracks {
    tracks: Vec<Track>,
    /// Pass it as `after` for the next page. Null on the last.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Track {
    name: String,
    hash: String,
    length_m: f64,
    /// Who published it. Null for a built-in track.
    author: Option<String>,
}

impl From<Card> for Track {
    fn from(Card { key, name, length_mm, author, .. }: Card) -> Self {
        let (length_m, author) = (f64::from(length_mm) / 1000.0, author.map(|(_, name)| name));
        Self { name, hash: key, length_m, author }
    }
}

/// The built-in tracks, all on one page.
#[utoipa::path(get, path = "/api/v1/tracks", responses(
    (status = 200, body = Tracks),
    (status = "default", body = Problem),
))]
async fn track_list() -> Json<Tracks> {
    let tracks = tracks::ALL.iter().map(Card::of).map(Track::from);
    Json(Tracks { tracks: tracks.collect(), next: None })
}

/// The tracks that players have published, newest first.
#[utoipa::path(get, path = "/api/v1/published", params(Paging), responses(
    (status = 200, body = Tracks),
    (status = "default", body = Problem),
))]
async fn published(node: State<Arc<Node>>, window: Window) -> Answer<Tracks> {
    let page = node.store.published(window).await?;
    Ok(Json(Tracks { tracks: page.rows.into_iter().map(Track::from).collect(), next: page.next }))
}

/// A published track, as a file that the game reads.
#[utoipa::path(get, path = "/api/v1/published/{hash}", params(("hash" = String, Path)), responses(
    (status = 200, description = "The track's code.", content_type = "text/plain"),
    (status = "default", body = Problem),
))]
async fn track_file(
    node: State<Arc<Node>>,
    Subject(key): Subject,
) -> Result<impl IntoResponse, Problem> {
    let unknown = || Problem::not_found("published track");
    let hash = tracks::hash_of(&key).ok_or_else(unknown)?;
    let Held::Code(code) = node.store.track_code(hash).await? else { return Err(unknown()) };
    let title = node.store.track_card(hash).await?.ok_or_else(unknown)?.name;
    Ok((download::named(&title, "track"), code))
}

#[derive(Serialize, ToSchema)]
struct Times {
    times: Vec<Time>,
    /// Pass it as `after` for the next page. Null on the last.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Time {
    rank: u32,
    name: String,
    car: String,
    lap_ms: u32,
    /// That race's replay is the ghost.
    race_id: String,
    /// RFC 3339.
    set_at: String,
}

impl From<BoardEntry> for Time {
    fn from(BoardEntry { rank, name, car, lap_ms, race_id, set_at, .. }: BoardEntry) -> Self {
        Self { rank, name, car, lap_ms, race_id, set_at: words::moment(set_at).to_string() }
    }
}

/// Each player's best lap of a track under today's rules, fastest first.
#[utoipa::path(get, path = "/api/v1/tracks/{hash}/times", params(("hash" = String, Path), Paging), responses(
    (status = 200, body = Times),
    (status = "default", body = Problem),
))]
async fn times(node: State<Arc<Node>>, Subject(hash): Subject, window: Window) -> Answer<Times> {
    let track = catalogue::card(&node, &hash).await?.ok_or_else(|| Problem::not_found("track"))?;
    let page = node.store.board(Board::Track(&track.key), window).await?;
    Ok(Json(Times { times: page.rows.into_iter().map(Time::from).collect(), next: page.next }))
}

#[derive(Serialize, ToSchema)]
struct Week {
    track: Track,
    /// RFC 3339, as is `ends_at`. Both are midnight UTC at the start of a Monday.
    starts_at: String,
    ends_at: String,
    times: Vec<Time>,
    /// Pass it as `after` for the next page. Null on the last.
    next: Option<String>,
}

/// The track of the week, and each player's best lap of it this week, fastest first.
#[utoipa::path(get, path = "/api/v1/week", params(Paging), responses(
    (status = 200, body = Week),
    (status = "default", body = Problem),
))]
async fn week(node: State<Arc<Node>>, window: Window) -> Answer<Week> {
    let week = node.store.this_week().await?;
    let track = catalogue::card(&node, &week.track).await?;
    let page = node.store.board(Board::Week(&week), window).await?;
    Ok(Json(Week {
        track: track.ok_or_else(|| Problem::not_found("track"))?.into(),
        starts_at: words::moment(week.starts_at).to_string(),
        ends_at: words::moment(week.ends_at()).to_string(),
        times: page.rows.into_iter().map(Time::from).collect(),
        next: page.next,
    }))
}

#[derive(Serialize, ToSchema)]
struct Races {
    races: Vec<Race>,
    /// Pass it as `after` for the next page. Null on the last.
    next: Option<String>,
}

/// The ranked races that have ended, newest first.
#[utoipa::path(get, path = "/api/v1/races", params(Paging), responses(
    (status = 200, body = Races),
    (status = "default", body = Problem),
))]
async fn races(node: State<Arc<Node>>, window: Window) -> Answer<Races> {
    let page = node.store.races(window).await?;
    Ok(Json(Races { races: page.rows.into_iter().map(Race::from).collect(), next: page.next }))
}

/// The lists are by seat, and a time trial has one.
#[derive(Serialize, ToSchema)]
struct Race {
    race_id: String,
    /// `finished`, `forfeit` or `abandoned`.
    outcome: String,
    /// A seat. Null in a draw, and if it was abandoned.
    winner: Option<usize>,
    /// Their names as they are now.
    players: Vec<String>,
    /// Of the last state.
    checksum: String,
    frames: u32,
    track_hash: String,
    cars: Vec<String>,
    lap_times_ms: Vec<Vec<u32>>,
    rating_changes: Vec<i32>,
    /// Why the referee stopped it, if it did.
    ruling: Option<String>,
    /// Why its winner got no points, if so.
    unrated: Option<String>,
    /// The operator has taken it off the ratings.
    struck: bool,
    /// RFC 3339.
    ended_at: String,
}

impl From<StoredRace> for Race {
    fn from(race: StoredRace) -> Self {
        let seats = || race.seats.iter();
        Self {
            players: seats().map(|seat| seat.name.clone()).collect(),
            cars: seats().map(|seat| seat.car.clone()).collect(),
            rating_changes: seats()
                .map(|seat| rating::shown_change(seat.rating, seat.change))
                .collect(),
            lap_times_ms: race.story.lap_times_ms[..race.seats.len()].to_vec(),
            race_id: race.id,
            outcome: race.outcome,
            winner: race.winner,
            checksum: race.checksum,
            frames: race.frames,
            track_hash: race.track,
            ruling: race.ruling,
            unrated: race.unrated.map(|cause| cause.to_string()),
            struck: race.is_struck,
            ended_at: words::moment(race.ended_at).to_string(),
        }
    }
}

/// A ranked race, or a time trial that has been on a board.
#[utoipa::path(get, path = "/api/v1/races/{race_id}", params(("race_id" = String, Path)), responses(
    (status = 200, body = Race),
    (status = "default", body = Problem),
))]
async fn race(node: State<Arc<Node>>, Subject(id): Subject) -> Answer<Race> {
    Ok(Json(node.store.race(&id).await?.ok_or_else(|| Problem::not_found("race"))?.into()))
}

/// The race's replay file, while it is kept.
#[utoipa::path(get, path = "/api/v1/races/{race_id}/replay", params(("race_id" = String, Path)), responses(
    (status = 200, description = "A .slip file.", content_type = "application/octet-stream"),
    (status = "default", body = Problem),
))]
async fn replay(
    node: State<Arc<Node>>,
    Subject(id): Subject,
) -> Result<impl IntoResponse, Problem> {
    let race = node.store.race(&id).await?.ok_or_else(|| Problem::not_found("race"))?;
    let bytes = node.store.replay(&id).await?.ok_or_else(|| Problem::gone(NO_REPLAY))?;
    let track =
        catalogue::card(&node, &race.track).await?.map(|track| track.name).unwrap_or_default();
    let names: Vec<_> = race.seats.into_iter().map(|seat| seat.name).collect();
    let ended = words::moment(race.ended_at).strftime("%Y-%m-%d %H%M");
    Ok((download::named(&format!("{ended} {track} {}", names.join(" v ")), "slip"), bytes))
}

#[derive(Serialize, ToSchema)]
struct LiveRaces {
    races: Vec<LiveRace>,
    /// Pass it as `after` for the next page. Null on the last.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct LiveRace {
    /// Its page is /races/{race_id}, now and afterwards.
    race_id: String,
    /// The code to watch with.
    code: String,
    players: Vec<String>,
    track_hash: String,
}

/// The ranked races that are running, newest first.
#[utoipa::path(get, path = "/api/v1/live", params(Paging), responses(
    (status = 200, body = LiveRaces),
    (status = "default", body = Problem),
))]
async fn live(node: State<Arc<Node>>, window: Window) -> Answer<LiveRaces> {
    let page = node.store.live(window).await?;
    let races = page.rows.into_iter().map(|race| LiveRace {
        race_id: race.race_id,
        code: race.watch_code,
        players: race.players.map(|(_, name)| name).into(),
        track_hash: race.track,
    });
    Ok(Json(LiveRaces { races: races.collect(), next: page.next }))
}
