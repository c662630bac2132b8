//! What must hold for any line before it is raced: it goes round, it closes, and it can be driven.

use kurbo::{Point, Vec2};
use slipframe_message::{Message, message};
use slipframe_rules::{Scale, Track, TrackError, Trouble, USUAL_WIDTH_MM};

use super::{area, decimal};
use crate::line::{self, Station, metres};
use crate::test_lap::{self, START_GATES};

/// A lap that is so many times as long as it is broad, and no broader than its road, is one road
/// driven both ways.
const OUT_AND_BACK_BREADTHS: f64 = 120.0;
/// A step with this share of the lap is a straight only if the road runs on into it and out of it...
const LARGE_SHARE: f64 = 0.12;
const ONWARD_TURN: f64 = 0.45;
const SELF_CLOSING_ONWARD_TURN: f64 = 0.9;
/// ...or if it is a side like any other, of a polygon with no sharper corners there than this.
const CORNER_TURN: f64 = 1.75;
/// So few points are the corners of a polygon, of which any side may be the closing one.
const MAX_TYPED_POINTS: usize = 24;
/// In a recording, a step this many times any other is where the receiver lost its fix.
const LOST_FIX_RATIO: f64 = 10.0;
/// A shorter gap is not worth a word.
const TOLD_GAP_M: f64 = 30.0;

/// How a file's points came about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// In a table or round a filled shape, where nobody repeats the first point.
    SelfClosing,
    Drawn,
    Recorded,
}

/// Takes the track that the rules have made of `road`, or their refusal.
pub(super) fn checked(
    built: Result<Track, TrackError>,
    road: &[Station],
    origin: Origin,
    notes: &mut Vec<Message>,
) -> Result<Track, TrackError> {
    // A line that is no lap often has sharp or crowded corners too, and is the better explanation.
    let trouble = built.as_ref().map_err(|error| error.trouble);
    if let Ok(_) | Err(Some(Trouble::Sharp | Trouble::Crowded)) = trouble {
        check_steps(road, origin, notes)?;
        check_encloses(road)?;
    }
    built
}

fn check_steps(
    road: &[Station],
    origin: Origin,
    notes: &mut Vec<Message>,
) -> Result<(), TrackError> {
    let mut ring = line::closed(road);
    ring.dedup_by_key(|station| station.at);
    let steps: Vec<_> = line::steps(&ring).collect();
    let (count, whole) = (steps.len(), line::length(&ring));
    let mut lengths: Vec<_> = steps.iter().map(|step| step.hypot()).collect();
    lengths.sort_by(|one, other| other.total_cmp(one));
    let [longest, second, ..] = lengths[..] else { return Ok(()) };
    let sharpest_turn = |at: usize| {
        let [before, after] = [count - 1, 1].map(|by| steps[(at + by) % count]);
        line::turn(before, steps[at]).abs().max(line::turn(steps[at], after).abs())
    };
    let onward_turn =
        if origin == Origin::SelfClosing { SELF_CLOSING_ONWARD_TURN } else { ONWARD_TURN };
    let is_no_straight =
        |at: usize| steps[at].hypot() > whole * LARGE_SHARE && sharpest_turn(at) > onward_turn;

    let gap = line::gap(road);
    let is_side = gap <= second * 1.05
        && (origin == Origin::SelfClosing || sharpest_turn(count - 1) < CORNER_TURN);
    let is_typed = origin == Origin::SelfClosing && count <= MAX_TYPED_POINTS;
    if gap > 0.0 && !is_typed && is_no_straight(count - 1) && !is_side {
        let (gap, rest) = (decimal(gap, 0), decimal(whole - gap, 0));
        let cause = message!(
            "import-ends-apart",
            "the loop is open: its ends are {gap} m apart, after {rest} m of road",
            gap,
            rest
        );
        return Err(TrackError::at(road[road.len() - 1].line, cause));
    }
    if origin == Origin::Recorded
        && longest > second * LOST_FIX_RATIO
        && let Some(at) = (0..count).find(|at| steps[*at].hypot() == longest && is_no_straight(*at))
    {
        let cause = message!(
            "import-recording-jumps",
            "the loop is open: the recording jumps by {jump} m, in a lap of {lap} m",
            jump = decimal(longest, 0),
            lap = decimal(whole, 0)
        );
        return Err(TrackError::at(ring[at + 1].line, cause));
    }
    if gap > TOLD_GAP_M.max(3.0 * lengths[count / 2]) {
        notes.push(message!(
            "import-gap-closed",
            "The line ends {gap} m from where it began. A straight closes the gap.",
            gap = decimal(gap, 0)
        ));
    }
    Ok(())
}

fn check_encloses(road: &[Station]) -> Result<(), TrackError> {
    let width = road[0].widths.map_or(metres(USUAL_WIDTH_MM), |[right, left]| right + left);
    if area::mean_breadth(road) < width.min(line::length(road) / OUT_AND_BACK_BREADTHS) {
        return Err(TrackError::new(message!(
            "import-out-and-back",
            "the line goes out and doubles back along itself, so it is no lap round a circuit"
        )));
    }
    Ok(())
}

/// The track itself, or else the same from another start line.
pub(super) fn drivable(track: Track, notes: &mut Vec<Message>) -> Result<Track, TrackError> {
    let Err(stuck) = test_lap::drive(&track) else { return Ok(track) };
    let is_at_start = stuck.gate.min(track.gates().len() - stuck.gate) < START_GATES;
    match is_at_start.then(|| started_on_a_straight(&track)).flatten() {
        Some(moved) if test_lap::drive(&moved).is_ok() => {
            notes.push(message!(
                "import-start-moved",
                "The line begins in a tight corner, so the start is moved to a straight."
            ));
            Ok(moved)
        }
        _ => Err(stuck.error(&track)),
    }
}

fn started_on_a_straight(track: &Track) -> Option<Track> {
    let gates = track.gates();
    let heading = |at: usize| {
        let [x, y] = gates[at % gates.len()].forward().to_num();
        Vec2::new(x, y)
    };
    let turn = |at: usize| line::turn(heading(at), heading(at + 1)).abs();
    let bend = |first: &usize| (*first..first + 2 * START_GATES).map(turn).sum::<f64>();
    let first = (0..gates.len()).min_by(|one, other| bend(one).total_cmp(&bend(other)))?;
    let [x, y] = gates[(first + START_GATES) % gates.len()].centre().to_num();
    let mut road: Vec<_> = track.centre_line().iter().copied().map(Station::from).collect();
    let (step, at) = line::nearest(&line::closed(&road), Point::new(x, y));
    let start = Station { at, ..road[step] };
    road.rotate_left(step + 1);
    line::build(track.name(), [&[start], &road[..], &[start]].concat(), Scale::default()).ok()
}
