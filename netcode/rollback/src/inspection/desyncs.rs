//! Says of each desync where it began, and whose state was the wrong one.

use super::incident::{Incident, IncidentKind};
use super::span::Span;
use crate::encoding::plain_text;
use crate::game::Game;
use crate::network_record::{Event, NetworkRecord};
use crate::replay::{Replay, StateDifference};
use slipframe_message::{Message, message};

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
        let name = seat.map(|seat| &players[seat]);
        // A report of large states has few of them, so the trouble may have begun earlier.
        let shows_onset = |report: &Replay<G>| {
            report.has_observed(frame) && report.has_observed(frame.saturating_sub(1))
        };
        let is_exact = reports.iter().filter_map(|it| it.get(index)).any(shows_onset);
        let words = match (&wrong, name) {
            (Some(wrong), _) => with_first_field(onset(name, frame, is_exact), wrong),
            (None, Some(name)) => message!(
                "incident-desync-report-missing",
                "{name}'s game went wrong by frame {frame}. Its report, which would name the \
                field, did not arrive.",
                name,
                frame
            ),
            (None, None) => message!(
                "incident-desync-unexplained",
                "The games were out of step by frame {frame}, and no report shows why.",
                frame
            ),
        };
        let played_ms = own.frames.iter().find(|(_, played)| *played >= frame).map(|(ms, _)| *ms);
        let span = Span::new(played_ms.unwrap_or(noticed_ms), noticed_ms);
        let mut incident = Incident::new(IncidentKind::Desync, span, seat, words, records);
        (incident.frame, incident.fields) = (frame, wrong.map(|it| it.fields).unwrap_or_default());
        incident
    };
    noticed.take(MAX_DESYNCS).enumerate().map(describe).collect()
}

/// With no `name`, both were wrong.
fn onset(name: Option<&String>, frame: u32, is_exact: bool) -> Message {
    match (name, is_exact) {
        (Some(name), true) => message!(
            "incident-one-wrong-on",
            "{name}'s game went wrong on frame {frame}",
            name,
            frame
        ),
        (Some(name), false) => message!(
            "incident-one-wrong-by",
            "{name}'s game went wrong by frame {frame}",
            name,
            frame
        ),
        (None, true) => {
            message!("incident-both-wrong-on", "Both games went wrong on frame {frame}", frame)
        }
        (None, false) => {
            message!("incident-both-wrong-by", "Both games went wrong by frame {frame}", frame)
        }
    }
}

fn with_first_field(onset: Message, wrong: &StateDifference) -> Message {
    let Some(first) = wrong.fields.first() else {
        return message!("incident-desync", "{onset}.", onset);
    };
    let [had, right] = [&first.a, &first.b].map(|value| plain_text(value, VALUE_CHARS_SHOWN));
    let field = plain_text(&first.field, 4 * VALUE_CHARS_SHOWN);
    match wrong.fields.len() + wrong.more_fields - 1 {
        0 => message!(
            "incident-desync-field",
            "{onset}: {field} was {had}, and not {right}.",
            onset,
            field,
            had,
            right
        ),
        more => message!(
            "incident-desync-fields",
            "{onset}: {field} was {had}, and not {right}, with {more} more.",
            onset,
            field,
            had,
            right,
            more
        ),
    }
}
