//! Says of each desync where it began, and whose state was the wrong one.

use super::incident::{Incident, IncidentKind};
use super::span::Span;
use crate::encoding::plain_text;
use crate::game::Game;
use crate::network_record::{Event, NetworkRecord};
use crate::replay::{Replay, StateDifference};

const VALUE_CHARS_SHOWN: usize = 30;
/// A third ends a match.
const MAX_DESYNCS: usize = 3;

/// `reports` are this player's own and the other's. The state that the inputs give here is the right one.
pub(super) fn find<G: Game>(
    records: &[NetworkRecord],
    reports: &[Vec<Replay<G>>; 2],
    players: &[String; 2],
) -> Vec<Incident> {
    let Some(own) = records.first() else { return Vec::new() };
    let noticed = own.events.iter().filter_map(|(ms, event)| match event {
        Event::Desync(frame) => Some((*ms, *frame)),
        _ => None,
    });
    let describe = |(index, (noticed_ms, noticed_on)): (usize, (i64, u32))| {
        let [in_own, in_theirs] =
            reports.each_ref().map(|it| it.get(index).map(Replay::first_wrong_state));
        let (rival, has_own) = (1 - own.seat(), in_own.is_some());
        let (seat, wrong) = match (in_own.flatten(), in_theirs) {
            (Some(ours), Some(Some(theirs))) => {
                (None, Some(std::cmp::min_by_key(ours, theirs, |it| it.frame)))
            }
            (Some(ours), _) => (Some(own.seat()), Some(ours)),
            (None, Some(Some(theirs))) => (Some(rival), Some(theirs)),
            (None, None) if has_own && !own.header.is_refereed => (Some(rival), None),
            (None, _) => (None, None),
        };
        let wrong = wrong.map(StateDifference::cut_to_a_screenful);
        let frame = wrong.as_ref().map_or(noticed_on, |it| it.frame);
        let whose =
            seat.map_or("Both games".to_owned(), |seat| format!("{}'s game", players[seat]));
        // A report of large states has few of them, so the trouble may have begun earlier.
        let shows_onset = |report: &Replay<G>| {
            report.has_observed(frame) && report.has_observed(frame.saturating_sub(1))
        };
        let is_exact = reports.iter().filter_map(|it| it.get(index)).any(shows_onset);
        let when = if is_exact { "on" } else { "by" };
        let words = match &wrong {
            Some(wrong) => {
                format!("{whose} went wrong {when} frame {frame}{}.", first_field(wrong))
            }
            None if seat.is_some() => format!(
                "{whose} went wrong by frame {frame}. Its report, which would name the field, did not arrive."
            ),
            None => {
                format!("The games were out of step by frame {frame}, and no report shows why.")
            }
        };
        let played_ms = own.frames.iter().find(|(_, played)| *played >= frame).map(|(ms, _)| *ms);
        let span = Span::new(played_ms.unwrap_or(noticed_ms), noticed_ms);
        let mut incident = Incident::new(IncidentKind::Desync, span, seat, words, records);
        (incident.frame, incident.fields) = (frame, wrong.map(|it| it.fields).unwrap_or_default());
        incident
    };
    noticed.take(MAX_DESYNCS).enumerate().map(describe).collect()
}

fn first_field(wrong: &StateDifference) -> String {
    let Some(first) = wrong.fields.first() else { return String::new() };
    let [had, right] = [&first.a, &first.b].map(|value| plain_text(value, VALUE_CHARS_SHOWN));
    let more = match wrong.fields.len() + wrong.more_fields - 1 {
        0 => String::new(),
        more => format!(", with {more} more"),
    };
    format!(
        ": {} was {had}, and not {right}{more}",
        plain_text(&first.field, 4 * VALUE_CHARS_SHOWN)
    )
}
