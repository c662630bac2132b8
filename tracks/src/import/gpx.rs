//! The tracks and routes of a GPX file.

use kurbo::Point;
use slipframe_rules::TrackError;

use super::xml::{self, Element};
use crate::line::Station;

/// A track's segments are one line, as a receiver begins another whenever it loses its fix.
pub(super) fn lines(text: &str) -> Result<Vec<Vec<Station>>, TrackError> {
    let elements = xml::elements(text)?;
    // A planned route beside a recording is a rougher copy of it.
    let is_used = |name: &&str| elements.iter().any(|element| element.name() == *name);
    let kind = ["trkpt", "rtept"].into_iter().find(is_used).unwrap_or("wpt");
    let mut lines = vec![Vec::new()];
    for element in &elements {
        match element.name() {
            "trk" | "rte" if kind != "wpt" => lines.push(Vec::new()),
            name if name == kind => lines.last_mut().expect("there is one").push(fix(element)?),
            _ => {}
        }
    }
    Ok(lines)
}

fn fix(element: &Element) -> Result<Station, TrackError> {
    let degrees = |name| {
        let number = element.attribute(name).and_then(|text| text.trim().parse().ok());
        number.ok_or_else(|| element.flaw(format!("a point's {name} is missing, or is no number")))
    };
    Ok(Station {
        at: Point::new(degrees("lon")?, degrees("lat")?),
        widths: None,
        line: element.line,
    })
}
