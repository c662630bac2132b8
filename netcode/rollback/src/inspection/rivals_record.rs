//! The other player's record has a clock of its own, and can say anything.

use super::span::{self, Span};
use crate::network_record::NetworkRecord;
use slipframe_message::{Message, message};

/// More events than this many for each of our own, and a few more, are no record of the same match.
const MAX_EVENTS_FOR_EACH_OF_OURS: usize = 4;
const SPARE_EVENTS: usize = 20_000;
/// Longer than one peer can outlast the other.
const SPARE_MS: i64 = 60_000;
/// Datagrams that were sent before a pause can arrive this far into it.
const LONGEST_WAY_MS: i64 = 1000;

/// Puts both records on a clock that starts with our first frame. Says why, if theirs is left out.
pub(super) fn fit_to_our_own(records: &mut Vec<NetworkRecord>) -> Option<Message> {
    let first_frame_ms = |record: &NetworkRecord| record.frames.first().map_or(0, |(ms, _)| *ms);
    records.iter_mut().for_each(|record| record.shift(-first_frame_ms(record)));
    let [own, theirs] = &mut records[..] else { return None };
    put_on_our_clock(own, theirs);
    if !contradicts(own, theirs) {
        return None;
    }
    records.pop();
    Some(message!(
        "inspection-record-does-not-fit",
        "The other player's record is left out, as it does not fit this player's."
    ))
}

fn contradicts(own: &NetworkRecord, theirs: &NetworkRecord) -> bool {
    let last_ms = |record: &NetworkRecord| record.samples.last().map_or(0, |(ms, _)| *ms);
    let last_frame =
        |record: &NetworkRecord| record.frames.iter().map(|(_, it)| i64::from(*it)).max();
    let has_overlapping_pauses = (theirs.samples.windows(2)).any(|pair| {
        i64::from(pair[1].1.longest_tick_gap_ms) > pair[1].0 - pair[0].0 + LONGEST_WAY_MS
    });
    let was_heard_in_a_pause = || {
        theirs.samples.iter().any(|(ms, sample)| {
            let start = ms - i64::from(sample.longest_tick_gap_ms);
            let deep_inside = Span::new(start + LONGEST_WAY_MS, ms - LONGEST_WAY_MS);
            let heard =
                deep_inside.of(&own.samples).iter().filter(|(_, it)| it.received > 0).count();
            // A queue on the way can still be draining.
            heard as i64 * 200 > deep_inside.length().max(2 * LONGEST_WAY_MS)
        })
    };
    has_overlapping_pauses
        || was_heard_in_a_pause()
        || theirs.header.is_refereed != own.header.is_refereed
        || theirs.len() > own.len() * MAX_EVENTS_FOR_EACH_OF_OURS + SPARE_EVENTS
        || last_ms(theirs) > last_ms(own) + SPARE_MS
        || last_frame(theirs) > last_frame(own).map(|frame| frame + SPARE_MS * 60 / 1000)
}

/// An input crosses as fast in one direction as in the other, at its fastest. So whatever more it
/// seems to take is the difference between the clocks.
fn put_on_our_clock(own: &NetworkRecord, theirs: &mut NetworkRecord) {
    let fastest = |from: &NetworkRecord, to: &NetworkRecord| {
        let delay = u32::from(from.header.input_delay);
        let way =
            |(ms, played): &(i64, u32)| Some(to.arrived_at((played - 1).checked_add(delay)?)? - ms);
        // Frames that are caught up on were not read when they were played.
        let in_time = from.frames.windows(2).filter(|pair| pair[0].0 < pair[1].0);
        span::quantile(in_time.filter_map(|pair| way(&pair[0])).map(|ms| ms as f64).collect(), 0.02)
    };
    if let Some((there, back)) = fastest(own, theirs).zip(fastest(theirs, own)) {
        theirs.shift(((back - there) / 2.0) as i64);
    }
}
