//! Two laps from a board, played together.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::State;
use slipframe_rollback::Replay;
use slipframe_signaling::Source;

use super::Answer;
use crate::catalogue;
use crate::drawings::GapChart;
use crate::node::Node;
use crate::playback::Comparison;
use crate::store::StoredRace;
use crate::tracks::Card;
use crate::web::extract::Parameters;
use crate::web::problem::{NO_REPLAY, Problem};
use crate::web::{html, words};

const MARKED_SECTIONS: usize = 2;

#[derive(Template)]
#[template(path = "comparison.html")]
struct ComparisonPage {
    runs: [StoredRace; 2],
    track: Option<Card>,
    compared: Comparison,
}

impl ComparisonPage {
    /// One player's two laps are told apart by their times.
    fn names(&self) -> Vec<String> {
        let [one, other] = self.runs.each_ref().map(|run| &run.seats[0].name);
        let with_time = |(name, ms)| format!("{name} {}", words::lap(ms));
        match one == other {
            true => [one, other].into_iter().zip(&self.compared.laps_ms).map(with_time).collect(),
            false => vec![one.clone(), other.clone()],
        }
    }

    fn gap_chart(&self) -> Option<GapChart> {
        let sections = &self.compared.sections;
        let length = f64::from(sections.last()?.metres[1]);
        let starts = sections.iter().step_by(MARKED_SECTIONS).map(|section| section.metres[0]);
        GapChart::new(
            &self.compared.leads_ms,
            starts.map(|at| (f64::from(at) / length, format!("{at} m"))),
        )
    }
}

async fn run(node: &Node, id: &str) -> Result<(StoredRace, Vec<u8>), Problem> {
    let run = node.store.race(id).await?.filter(StoredRace::is_trial);
    let run = run.ok_or_else(|| Problem::not_found("time trial"))?;
    Ok((run, node.store.replay(id).await?.ok_or_else(|| Problem::gone(NO_REPLAY))?))
}

pub async fn page(
    node: State<Arc<Node>>,
    query: Parameters,
    Extension(source): Extension<Source>,
) -> Answer {
    let ids: Vec<_> = query.all("lap").collect();
    let [one, other] = ids[..] else {
        return Err(Problem::bad_request(format!(
            "go back and tick two laps to compare, not {}",
            ids.len()
        )));
    };
    let ((one, its_bytes), (other, others_bytes)) =
        (run(&node, one).await?, run(&node, other).await?);
    if one.track != other.track {
        return Err(Problem::bad_request("those two laps are on different tracks"));
    }
    let compare = move || {
        let [one, other] = [its_bytes, others_bytes].map(|bytes| Replay::from_bytes(&bytes).ok());
        Comparison::of([&one?, &other?])
    };
    let compared = node.replayer.run(source, compare).await?.ok_or_else(Problem::damaged_replay)?;
    let track = catalogue::card(&node, &one.track).await?;
    Ok(html(&node, &ComparisonPage { runs: [one, other], track, compared }))
}
