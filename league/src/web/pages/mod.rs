//! The pages. askama escapes every value that a template shows.

mod comparison;
mod join;
mod live;
mod players;
mod races;
mod tracks;
mod weeks;

use std::sync::Arc;

use axum::Router;
use axum::response::Html;
use axum::routing::get;

use super::problem::Problem;
use crate::node::Node;

type Answer = Result<Html<String>, Problem>;

pub fn routes() -> Router<Arc<Node>> {
    Router::new()
        .route("/", get(players::standings))
        .route("/join", get(join::page))
        .route("/players", get(players::search))
        .route("/players/{id}", get(players::player))
        .route("/players/{id}/overlay", get(live::overlay_of_player))
        .route("/tracks", get(tracks::built_in))
        .route("/published", get(tracks::published))
        .route("/tracks/{hash}", get(tracks::track))
        .route("/week", get(weeks::this_week))
        .route("/weeks", get(weeks::winners))
        .route("/weeks/{monday}", get(weeks::week))
        .route("/races", get(races::list))
        .route("/races/{id}", get(races::race))
        .route("/races/{id}/overlay", get(live::overlay_of_race))
        .route("/compare", get(comparison::page))
        .route("/live", get(live::list))
}
