//! The standings, the search, and each player's page.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;

use super::Answer;
use super::weeks::WeekSummary;
use crate::drawings::Chart;
use crate::names::Name;
use crate::node::Node;
use crate::store::{BoardEntry, Meeting, Page, Player, Status, Window};
use crate::web::extract::{Parameters, Subject, USUAL_ROWS};
use crate::web::problem::Problem;
use crate::web::{html, words};
use crate::{rating, tracks};

const GRAPHED_RACES: u32 = 200;
const MAX_SEARCH_CHARACTERS: usize = 100;

#[derive(Template)]
#[template(path = "standings.html")]
struct Standings<'a> {
    about: Option<&'a str>,
    week: Option<WeekSummary>,
    page: Page<(Option<u32>, Player)>,
}

pub async fn standings(node: State<Arc<Node>>, window: Window) -> Answer {
    let page = node.store.standings(window).await?;
    // A new week needs a write, and the standings can be shown from a database that takes none.
    let week = if page.previous.is_none() { WeekSummary::of(&node).await.ok() } else { None };
    Ok(html(&node, &Standings { about: node.settings.about.as_deref(), week, page }))
}

#[derive(Template)]
#[template(path = "search.html")]
struct Search<'a> {
    typed: &'a str,
    found: Vec<Player>,
    has_more: bool,
}

pub async fn search(node: State<Arc<Node>>, query: Parameters) -> Answer {
    let typed = query.one("name")?.unwrap_or_default().trim();
    if typed.chars().count() > MAX_SEARCH_CHARACTERS {
        return Err(Problem::bad_request(format!(
            "a search has at most {MAX_SEARCH_CHARACTERS} characters"
        )));
    }
    let (name, mut found) = (Name::of(typed), Vec::new());
    if !name.folded.is_empty() {
        found = node.store.search_players(&name).await?;
    }
    let has_more = found.len() > USUAL_ROWS as usize;
    found.truncate(USUAL_ROWS as usize);
    Ok(html(&node, &Search { typed, found, has_more }))
}

#[derive(Template)]
#[template(path = "player.html")]
struct PlayerPage {
    player: Player,
    rank: Option<u32>,
    /// Before the oldest race of the graph, and after each.
    ratings: Vec<f64>,
    page: Page<Meeting>,
    times: Vec<BoardEntry>,
}

pub async fn find(node: &Node, id: &str) -> Result<Player, Problem> {
    let unknown = || Problem::not_found("player");
    let player =
        node.store.player(id.parse().map_err(|_| unknown())?).await?.ok_or_else(unknown)?;
    if player.status == Status::Deleted {
        Err(Problem::gone("that player has left the league"))
    } else {
        Ok(player)
    }
}

pub async fn player(node: State<Arc<Node>>, Subject(id): Subject, window: Window) -> Answer {
    let player = find(&node, &id).await?;
    // Backwards from today's, as a strike moves every later rating but rewrites none.
    let mut ratings = vec![player.rating.rating];
    for race in node.store.meetings(player.id, Window::first(GRAPHED_RACES)).await?.rows {
        if race.is_rated && !race.is_struck {
            ratings.insert(0, ratings[0] - race.change);
        }
    }
    let page = PlayerPage {
        rank: node.store.rank_of(&player).await?,
        page: node.store.meetings(player.id, window).await?,
        times: node.store.times_of(player.id).await?,
        ratings,
        player,
    };
    Ok(html(&node, &page))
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
