//! The tracks and routes of a GPX file.

use kurbo::Point;
use slipframe_message::message;
use slipframe_rules::TrackError;

use super::contents::{Contents, FileLine, check_point_count};
use super::xml::{self, Element, Node};
use crate::line::Station;

/// A track's segments are one line, as a receiver begins another whenever it loses its fix.
pub(super) fn read(text: &str) -> Result<Contents, TrackError> {
    let [mut tracks, mut routes, mut waypoints] = [(); 3].map(|()| vec![Vec::new()]);
    let (mut count, mut flaws) = (0, [None, None, None]);
    let cut_at = xml::walk(text, |node| {
        let Node::Start(element) = node else { return Ok(()) };
        let (lines, flaw) = match element.name().to_ascii_lowercase().as_str() {
            "trk" | "trkpt" => (&mut tracks, &mut flaws[0]),
            // Garmin keeps the road between two of a route's points in an extension.
            "rte" | "rtept" | "rpt" => (&mut routes, &mut flaws[1]),
            "wpt" => (&mut waypoints, &mut flaws[2]),
            _ => return Ok(()),
        };
        if element.is("trk") || element.is("rte") {
            lines.push(Vec::new());
        } else if flaw.is_none() {
            match fix(&element) {
                Ok(fix) => lines.last_mut().expect("there is one").extend(fix),
                Err(error) => *flaw = Some(error),
            }
        }
        count += 1;
        check_point_count(count)
    })?;
    // A planned route beside a recording is a rougher copy of it.
    let mut kinds = [tracks, routes, waypoints].into_iter().zip(flaws);
    let used = kinds.find(|(lines, flaw)| flaw.is_some() || lines.iter().any(|it| !it.is_empty()));
    let (lines, flaw) = used.unwrap_or_default();
    let lines = lines.into_iter().map(FileLine::from).collect();
    let contents = Contents { lines, damage: cut_at.map(xml::cut_short) };
    flaw.map_or(Ok(contents), Err)
}

/// `None` for the NaN that a receiver writes while it has no fix.
fn fix(element: &Element) -> Result<Option<Station>, TrackError> {
    let degrees = |name: &str| {
        // Some programs write the decimal mark of their user's language.
        let number =
            element.attribute(name).and_then(|it| it.trim().replace(',', ".").parse().ok());
        number.ok_or_else(|| {
            element.flaw(message!(
                "gpx-bad-point",
                "a point's {name} is missing, or is no number",
                name
            ))
        })
    };
    let at = Point::new(degrees("lon")?, degrees("lat")?);
    Ok((!at.is_nan()).then_some(Station { at, widths: None, line: element.line }))
}
