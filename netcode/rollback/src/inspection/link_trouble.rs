//! Finds the incidents that the network records show.
//!
//! One fault has several signs: a computer that pauses also makes the link look dead, and then slow.
//! So the surest causes are found first, and the time that they explain is not looked at again.

use super::blame::Ways;
use super::blamed_link::BlamedLink;
use super::incident::{Incident, IncidentKind};
use super::span::{Span, Spans, quantile, spells};
use crate::network_record::{Event, NetworkRecord, SAMPLE_MS, Sample};
use crate::path::Path;
use slipframe_message::{Message, message};

/// A gap between ticks that makes a peer miss frames.
const PAUSE_MS: u32 = 250;
/// Shorter gaps are a stutter, which counts if it goes on for long enough.
const STUTTER_MS: u32 = 50;
const STUTTER_SAMPLES: f64 = 12.0;
/// Longer than the players wait before they go on apart.
const OUTAGE_MS: i64 = 450;
/// A shorter silence is only a run of losses, if there are many around it.
const SURE_OUTAGE_MS: i64 = 1000;
/// At the lowest send rate, a lossy spell can lose little for this long by chance.
const LUCKY_MS: i64 = 3000;
/// After the finish a referee sends no inputs, and its result can take this long to be stored.
const LONGEST_WAIT_FOR_RESULT_MS: i64 = 20_000;
/// A direct path is given up after so long a silence.
const PATH_GIVEN_UP_AFTER_MS: i64 = 1000;
/// How long a fault's signs outlast it, or come before it.
const MARGIN_MS: i64 = 400;
/// Faults of one kind that come this close together are one incident.
const JOIN_MS: i64 = 500;
/// Lag is a round trip this much over the usual, and a third over it, in so many samples.
const LAG_MS: f64 = 60.0;
const LAG_SAMPLES: f64 = 8.0;
/// Loss is a spell that is this many times likelier, as a logarithm, on a bad link than on a usual one.
const LOSS_EVIDENCE: f64 = 14.0;
const BAD_LOSS: f64 = 0.2;
const USUAL_LOSS: f64 = 0.025;
const SHORTEST_LOSS_MS: i64 = 700;

struct Finder<'a> {
    records: &'a [NetworkRecord],
    players: &'a [String; 2],
    ways: Ways,
    found: Vec<Incident>,
}

pub(super) fn find(records: &[NetworkRecord], players: &[String; 2]) -> Vec<Incident> {
    // What is usual for a way to the server shows only once it is known when all was well.
    let unblamed = find_with(Ways::default(), records, players);
    let trouble = Spans::joined(unblamed.iter().map(|it| it.span.widened(MARGIN_MS)), 0);
    find_with(Ways::of(records, &trouble), records, players)
}

fn find_with(ways: Ways, records: &[NetworkRecord], players: &[String; 2]) -> Vec<Incident> {
    let mut finder = Finder { records, players, ways, found: Vec::new() };
    finder.find_rejoins();
    finder.find_slow_computers();
    finder.find_outages();
    finder.find_changes_of_path();
    finder.find_loss();
    finder.find_lag();
    let is_in_play =
        |incident: &Incident| incident.span.end > 0 || incident.kind == IncidentKind::Rejoin;
    finder.found.retain(is_in_play);
    finder.found
}

/// Each with the time that it covers.
fn samples(record: &NetworkRecord) -> impl Iterator<Item = (Span, &Sample)> {
    record.samples.iter().map(|(ms, sample)| {
        (Span::new(ms - i64::from(sample.longest_tick_gap_ms.max(SAMPLE_MS)), *ms), sample)
    })
}

fn echo_times(record: &NetworkRecord) -> Vec<i64> {
    record.samples.iter().filter(|(_, sample)| sample.is_echoed).map(|(ms, _)| *ms).collect()
}

/// The long gaps between `times`, and from the last to the record's end.
fn gaps(record: &NetworkRecord, mut times: Vec<i64>) -> Vec<Span> {
    times.splice(..0, record.samples.first().map(|(ms, _)| *ms.max(&0)));
    times.extend(record.samples.last().map(|(ms, _)| *ms));
    let gaps = times.windows(2).map(|pair| Span::new(pair[0], pair[1]));
    gaps.filter(|gap| gap.length() >= OUTAGE_MS).collect()
}

impl<'a> Finder<'a> {
    fn add(&mut self, kind: IncidentKind, span: Span, seat: Option<usize>, description: Message) {
        self.found.push(Incident::new(kind, span, seat, description, self.records));
    }

    /// The time around the incidents of these kinds.
    fn explained_by(&self, kinds: &[IncidentKind]) -> Spans {
        let found = self.found.iter().filter(|incident| kinds.contains(&incident.kind));
        Spans::joined(found.map(|incident| incident.span.widened(MARGIN_MS)), 0)
    }

    fn silences(&self) -> Spans {
        self.explained_by(&[IncidentKind::Rejoin, IncidentKind::SlowComputer, IncidentKind::Outage])
    }

    /// The seat to blame, and its link.
    fn whose_link(&self, span: Span) -> (Option<usize>, BlamedLink<'a>) {
        let own_link =
            self.records.first().filter(|own| own.header.is_refereed).map(NetworkRecord::seat);
        match (own_link, self.ways.to_blame(span)) {
            (Some(seat), _) => (Some(seat), BlamedLink::ToReferee(&self.players[seat])),
            (None, Some(seat)) => (Some(seat), BlamedLink::Of(&self.players[seat])),
            (None, None) => (None, BlamedLink::Between),
        }
    }

    fn find_rejoins(&mut self) {
        for seat in 0..2 {
            // Our own record has both players' returns.
            let absences = self.records.iter().take(1).flat_map(|record| {
                let echoes = echo_times(record);
                let rejoins =
                    record.events.iter().filter(move |(_, it)| *it == Event::Rejoin(seat as u8));
                rejoins.map(move |(ms, _)| {
                    let last_echo = echoes[..echoes.partition_point(|at| at < ms)].last();
                    Span::new(last_echo.map_or(0, |at| *at), *ms)
                })
            });
            for span in Spans::joined(absences, 0).0 {
                let words = message!(
                    "incident-rejoin",
                    "{name}'s game stopped, and was back {seconds} s later.",
                    name = self.players[seat],
                    seconds = span.seconds()
                );
                self.add(IncidentKind::Rejoin, span, Some(seat), words);
            }
        }
    }

    fn find_slow_computers(&mut self) {
        let explained = self.explained_by(&[IncidentKind::Rejoin]);
        for record in self.records {
            let pauses =
                samples(record).filter(|(_, sample)| sample.longest_tick_gap_ms >= PAUSE_MS);
            let score =
                |sample: &Sample| if sample.longest_tick_gap_ms >= STUTTER_MS { 1.0 } else { -2.0 };
            let stutters =
                spells(samples(record).map(|(span, it)| (span, score(it))), STUTTER_SAMPLES);
            let slow = pauses.map(|(span, _)| span).chain(stutters);
            for span in Spans::joined(
                slow.filter(|span| !explained.touch(Span::new(span.start, span.start))),
                JOIN_MS,
            )
            .0
            {
                let longest_ms =
                    span.of(&record.samples).iter().map(|(_, it)| it.longest_tick_gap_ms).max();
                let (name, seconds) = (&self.players[record.seat()], span.seconds());
                let words = match i64::from(longest_ms.unwrap_or(0)) {
                    ms if ms * 4 > span.length() * 3 => {
                        message!(
                            "incident-computer-paused",
                            "{name}'s computer stood still for {seconds} s.",
                            name,
                            seconds
                        )
                    }
                    ms => message!(
                        "incident-computer-slow",
                        "{name}'s computer was slow for {seconds} s, with pauses of up to {ms} ms.",
                        name,
                        seconds,
                        ms
                    ),
                };
                self.add(IncidentKind::SlowComputer, span, Some(record.seat()), words);
            }
        }
    }

    fn unexplained(&self, gaps: Vec<Span>) -> Vec<Span> {
        let explained = self.silences();
        let rest = Spans::joined(gaps, 0).0.into_iter().flat_map(|gap| explained.cut_from(gap));
        rest.filter(|span| span.length() >= OUTAGE_MS).collect()
    }

    fn find_outages(&mut self) {
        let silent = self.records.iter().flat_map(|record| gaps(record, echo_times(record)));
        for span in self.unexplained(silent.collect()) {
            let (seat, link) = self.whose_link(span);
            self.add(IncidentKind::Outage, span, seat, link.was_down(span.seconds()));
        }
        // Through a referee, the other player's outage shows only in their inputs.
        for record in self.records.iter().filter(|record| record.header.is_refereed) {
            let (rival, arrivals) = (1 - record.seat(), record.arrivals.iter().map(|(ms, _)| *ms));
            let last_arrival_ms = record.arrivals.last().map_or(0, |(ms, _)| *ms);
            // Those of the first frame take a round trip.
            for span in self
                .unexplained(gaps(record, arrivals.collect()))
                .into_iter()
                .filter(|it| it.end > SURE_OUTAGE_MS)
                .filter(|it| it.end <= last_arrival_ms || it.length() > LONGEST_WAIT_FOR_RESULT_MS)
            {
                let words = message!(
                    "incident-not-heard",
                    "The referee did not hear {name} for {seconds} s.",
                    name = self.players[rival],
                    seconds = span.seconds()
                );
                self.add(IncidentKind::Outage, span, Some(rival), words);
            }
        }
    }

    /// A match may begin through the server, and that is no fault.
    fn find_changes_of_path(&mut self) {
        let detours = self.records.iter().flat_map(|record| {
            let end = record.samples.last().map_or(0, |(ms, _)| *ms);
            let ends = record.paths.iter().skip(2).map(|(ms, _)| *ms).chain([end]);
            let changes = record.paths.windows(2).zip(ends);
            let failures =
                changes.filter(|(pair, _)| pair[0].1 != Path::Server && pair[1].1 == Path::Server);
            failures.map(|(pair, end)| Span::new(pair[1].0 - PATH_GIVEN_UP_AFTER_MS, end))
        });
        let explained = self.silences();
        for span in Spans::joined(detours, 0).0 {
            if !explained.touch(Span::new(span.start, span.start + PATH_GIVEN_UP_AFTER_MS)) {
                let words = message!(
                    "incident-path-failed",
                    "The direct path failed, and the server carried the match for {seconds} s.",
                    seconds = span.seconds()
                );
                self.add(IncidentKind::Path, span, None, words);
            }
        }
    }

    fn find_loss(&mut self) {
        let changes = self.records.iter().flat_map(|record| record.paths.iter().skip(1));
        let changes =
            changes.map(|(ms, _)| Span::new(ms - PATH_GIVEN_UP_AFTER_MS, *ms).widened(MARGIN_MS));
        let explained = Spans::joined(self.silences().0.into_iter().chain(changes), 0);
        let both_ways = self.records.iter().flat_map(samples);
        let mut counts: Vec<_> = (both_ways.filter(|(span, _)| !explained.touch(*span)))
            .map(|(span, sample)| {
                (span.end, (span, f64::from(sample.lost), f64::from(sample.received)))
            })
            .collect();
        counts.sort_unstable_by_key(|(ms, _)| *ms);
        let (if_lost, if_received) =
            ((BAD_LOSS / USUAL_LOSS).ln(), ((1.0 - BAD_LOSS) / (1.0 - USUAL_LOSS)).ln());
        let scores = counts
            .iter()
            .map(|(_, (span, lost, received))| (*span, lost * if_lost + received * if_received));
        let mut lossy = spells(scores, LOSS_EVIDENCE);
        lossy.retain(|it| it.length() >= SHORTEST_LOSS_MS);
        let around = Spans::joined(lossy.iter().map(|it| it.widened(LUCKY_MS)), 0);
        let is_run_of_losses = |it: &mut Incident| {
            it.kind == IncidentKind::Outage
                && it.span.length() < SURE_OUTAGE_MS
                && around.touch(it.span)
        };
        lossy.extend(self.found.extract_if(.., is_run_of_losses).map(|it| it.span));
        let lossy = Spans::joined(lossy, LUCKY_MS);
        for span in lossy.0 {
            let (lost, all) = (span.of(&counts).iter())
                .fold((0.0, 0.0), |(lost, all), (_, (_, more, received))| {
                    (lost + more, all + more + received)
                });
            let (seat, link) = self.whose_link(span);
            let words = link.lost(100.0 * lost / f64::max(all, 1.0), span.seconds());
            self.add(IncidentKind::Loss, span, seat, words);
        }
    }

    fn find_lag(&mut self) {
        let explained = self.silences();
        let Some(own) = self.records.first() else { return };
        let path_at = |ms: i64| {
            own.paths[..own.paths.partition_point(|(at, _)| *at <= ms)].last().map(|it| it.1)
        };
        // A direct path that is failing is already backed by the server's, which may well be slower.
        let path_of = |ms: i64| [path_at(ms), path_at(ms + PATH_GIVEN_UP_AFTER_MS + MARGIN_MS)];
        let timed: Vec<_> = (samples(own).filter(|(span, _)| !explained.touch(*span)))
            .filter_map(|(span, sample)| Some((span.end, f64::from(sample.round_trip_ms?))))
            .collect();
        let usual_by_path = [Path::Direct, Path::Turn, Path::Server].map(|path| {
            let on_it = timed.iter().filter(|(ms, _)| path_at(*ms) == Some(path));
            (
                Some(path),
                quantile(on_it.map(|(_, round_trip)| *round_trip).collect(), 0.15).unwrap_or(0.0),
            )
        });
        let usual_at = |ms: i64| {
            let in_use = usual_by_path.iter().filter(|(path, _)| path_of(ms).contains(path));
            in_use.map(|(_, usual)| *usual).fold(0.0, f64::max)
        };
        let scores = timed.iter().map(|&(ms, round_trip)| {
            let is_slow = round_trip > usual_at(ms) + LAG_MS.max(usual_at(ms) / 3.0);
            // It was on its way for all of that time.
            (Span::new(ms - round_trip as i64, ms), if is_slow { 1.0 } else { -2.0 })
        });
        for span in spells(scores, LAG_SAMPLES) {
            let typical =
                quantile(span.of(&timed).iter().map(|(_, ms)| *ms).collect(), 0.5).unwrap_or(0.0);
            let (seat, link) = self.whose_link(span);
            let (seconds, usual) = (span.seconds(), usual_at(span.start.max(timed[0].0)));
            let words = link.was_slow(seconds, typical, usual);
            self.add(IncidentKind::Lag, span, seat, words);
        }
    }
}
