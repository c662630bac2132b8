//! The recent races, and the page of a race or a time trial.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::State;
use slipframe_rollback::Replay;
use slipframe_signaling::Source;

use super::{Answer, live};
use crate::drawings::GapChart;
use crate::node::Node;
use crate::playback::Playback;
use crate::store::{Board, BoardEntry, Page, StoredRace, Window};
use crate::tracks::Card;
use crate::web::extract::{OwnAddress, Subject};
use crate::web::problem::{NO_REPLAY, Problem};
use crate::web::{html, words};
use crate::{catalogue, rating, tracks};

impl StoredRace {
    pub(super) fn names(&self) -> Vec<&str> {
        self.seats.iter().map(|seat| seat.name.as_str()).collect()
    }

    pub(super) fn is_trial(&self) -> bool {
        self.seats.len() == 1
    }

    fn lap_times(&self) -> &[Vec<u32>] {
        &self.story.lap_times_ms[..self.seats.len()]
    }

    /// By seat, for those who finished.
    fn totals_ms(&self) -> Vec<Option<u32>> {
        let total = |laps: &Vec<u32>| (laps.len() == self.laps as usize).then(|| laps.iter().sum());
        self.lap_times().iter().map(total).collect()
    }

    /// How far seat 0 was ahead at the flag, if both got there.
    fn final_lead_ms(&self) -> Option<i32> {
        let [Some(first), Some(second)] = self.totals_ms()[..] else { return None };
        Some(second as i32 - first as i32)
    }

    fn winner_name(&self) -> Option<&str> {
        Some(&self.seats.get(self.winner.filter(|_| !self.is_trial())?)?.name)
    }

    /// It follows the winner's name, if there is one.
    fn verdict(&self) -> String {
        match (self.winner, self.outcome.as_str(), self.final_lead_ms()) {
            (Some(_), "forfeit", _) => "won by forfeit".to_owned(),
            (Some(_), _, Some(lead)) => format!("won by {}", words::seconds(lead.unsigned_abs())),
            (Some(_), ..) => "won".to_owned(),
            (None, "abandoned", _) => "No result".to_owned(),
            (None, ..) => "A dead heat".to_owned(),
        }
    }

    /// For each lap, each seat's time and whether it was the race's fastest.
    fn lap_rows(&self) -> Vec<Vec<Option<(u32, bool)>>> {
        let fastest = self.lap_times().iter().flatten().min();
        let cell = |laps: &Vec<u32>, lap: usize| laps.get(lap).map(|ms| (*ms, Some(ms) == fastest));
        (0..self.laps as usize)
            .map(|lap| self.lap_times().iter().map(|laps| cell(laps, lap)).collect())
            .collect()
    }

    /// Each lap is marked where its leader began it.
    fn gap_chart(&self) -> Option<GapChart> {
        let mut leads = self.story.leads_ms.clone();
        leads.extend(self.final_lead_ms());
        let length_ms = 1000.0 * leads.len().checked_sub(1)? as f64;
        let marks = (0..self.laps as usize).filter_map(|lap| {
            let begun = self
                .lap_times()
                .iter()
                .filter_map(|laps| Some(laps.get(..lap)?.iter().sum::<u32>()));
            Some((f64::from(begun.min()?) / length_ms, format!("Lap {}", lap + 1)))
        });
        GapChart::new(&leads, marks)
    }
}

#[derive(Template)]
#[template(path = "races.html")]
struct RaceList {
    page: Page<StoredRace>,
}

pub async fn list(node: State<Arc<Node>>, window: Window) -> Answer {
    Ok(html(&node, &RaceList { page: node.store.races(window).await? }))
}

pub async fn playback(
    node: &Node,
    source: Source,
    race: &StoredRace,
) -> Result<Arc<Playback>, Problem> {
    if let Some(kept) = node.replayer.kept(&race.id).filter(|_| race.has_replay) {
        return Ok(kept);
    }
    let bytes = node.store.replay(&race.id).await?.ok_or_else(|| Problem::gone(NO_REPLAY))?;
    let make = move || Some(Playback::of(&Replay::from_bytes(&bytes).ok()?));
    node.replayer.keep(source, race.id.clone(), make).await?.ok_or_else(Problem::damaged_replay)
}

#[derive(Template)]
#[template(path = "race.html")]
struct RacePage {
    race: StoredRace,
    track: Option<Card>,
    playback: Result<Arc<Playback>, Problem>,
    /// Of a time trial: its driver's best and the board's, where those are other runs.
    own_best: Option<BoardEntry>,
    record: Option<BoardEntry>,
}

/// A race has one address while it runs and after.
pub async fn race(
    node: State<Arc<Node>>,
    Subject(id): Subject,
    address: OwnAddress,
    Extension(source): Extension<Source>,
) -> Answer {
    // In this order, as a race leaves the one list as it enters the other.
    if let Some(race) = node.store.live_race(&id).await? {
        return live::race(&node, race, address);
    }
    let race = node.store.race(&id).await?.ok_or_else(|| Problem::not_found("race"))?;
    let (mut own_best, mut record) = (None, None);
    if race.is_trial() {
        let (board, driver) = (Board::Track(&race.track), race.seats[0].player_id);
        let this_ms = race.lap_times()[0].iter().min().copied().unwrap_or_default();
        own_best = node.store.own_time(driver, board).await?.filter(|best| best.lap_ms < this_ms);
        record = node.store.fastest(board).await?.filter(|best| best.player_id != driver);
    }
    let (track, playback) =
        (catalogue::card(&node, &race.track).await?, playback(&node, source, &race).await);
    Ok(html(&node, &RacePage { race, track, playback, own_best, record }))
}
