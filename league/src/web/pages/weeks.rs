//! The track of the week, and the weeks that have closed.

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Answer;
use crate::catalogue;
use crate::node::Node;
use crate::store::{Board, BoardEntry, Page, StoreError, Week, Window};
use crate::tracks::Card;
use crate::web::extract::Subject;
use crate::web::problem::Problem;
use crate::web::{html, words};

const LEADERS: u32 = 3;

/// For the front page.
pub struct WeekSummary {
    pub week: Week,
    pub track: Option<Card>,
    pub leaders: Vec<BoardEntry>,
}

impl WeekSummary {
    pub async fn of(node: &Node) -> Result<Self, StoreError> {
        let week = node.store.this_week().await?;
        let leaders = node.store.board(Board::Week(&week), Window::first(LEADERS)).await?.rows;
        Ok(Self { track: catalogue::card(node, &week.track).await?, leaders, week })
    }
}

#[derive(Template)]
#[template(path = "week.html")]
struct WeekPage {
    week: Week,
    /// `None` once its author has withdrawn it.
    track: Option<Card>,
    page: Page<BoardEntry>,
}

async fn show(node: &Node, week: Week, window: Window) -> Answer {
    let track = catalogue::card(node, &week.track).await?;
    let page = node.store.board(Board::Week(&week), window).await?;
    Ok(html(node, &WeekPage { week, track, page }))
}

pub async fn this_week(node: State<Arc<Node>>, window: Window) -> Answer {
    show(&node, node.store.this_week().await?, window).await
}

pub async fn week(node: State<Arc<Node>>, Subject(monday): Subject, window: Window) -> Answer {
    let unknown = || Problem::not_found("week");
    let start =
        monday.parse().and_then(|day: Date| day.to_zoned(TimeZone::UTC)).map_err(|_| unknown())?;
    let week = node.store.week_from(start.timestamp().as_microsecond()).await?;
    show(&node, week.ok_or_else(unknown)?, window).await
}

#[derive(Template)]
#[template(path = "winners.html")]
struct Winners {
    page: Page<(Week, BoardEntry)>,
}

pub async fn winners(node: State<Arc<Node>>, window: Window) -> Answer {
    let (mut weeks, mut rows) = (node.store.closed_weeks(window).await?, Vec::new());
    for week in std::mem::take(&mut weeks.rows) {
        rows.extend(node.store.fastest(Board::Week(&week)).await?.map(|winner| (week, winner)));
    }
    Ok(html(&node, &Winners { page: weeks.with_rows(rows) }))
}
