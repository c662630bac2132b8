//! Draws a track as the rules see it. One unit is a metre, and north is up.

use slipframe_rules::{Car, Gate, Patch, PatchKind, Side, Track, Vec2};

const LONG_SIDE_PIXELS: f64 = 1400.0;
const GRASS: &str = "#dfe9d0";
const RUN_OFF: &str = "#e3cf9f";
const KERB: &str = "#d8453c";
const ASPHALT: [&str; 2] = ["#4a4e57", "#66718c"];
const OBSTACLE: &str = "#ff8028";
const INK: &str = "#1c1e24";

pub fn draw(track: &Track) -> String {
    let gates = track.gates();
    let posts = || gates.iter().flat_map(|gate| Side::BOTH.map(|side| flipped(gate.barrier(side))));
    let low = [0, 1].map(|axis| posts().map(|post| post[axis]).fold(f64::MAX, f64::min));
    let high = [0, 1].map(|axis| posts().map(|post| post[axis]).fold(f64::MIN, f64::max));
    let margin = (high[0] - low[0]).max(high[1] - low[1]) / 20.0;
    let [left, top] = low.map(|low| low - margin);
    let [width, height] = [0, 1].map(|axis| high[axis] - low[axis] + 2.0 * margin);
    let zoom = LONG_SIDE_PIXELS / width.max(height);

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{:.0}" height="{:.0}" viewBox="{left:.1} {top:.1} {width:.1} {height:.1}">"#,
            width * zoom,
            height * zoom,
        ),
        format!(
            r#"<rect x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}" fill="{GRASS}"/>"#
        ),
    ];
    let ring: Vec<Gate> = gates.iter().chain(&gates[..1]).copied().collect();
    let mut stretches = runs(&ring, Gate::level);
    stretches.sort_by_key(|stretch| stretch[0].level());
    for stretch in stretches {
        parts.extend(road(stretch));
    }
    parts.extend(track.patches().iter().map(|patch| covering(&ring, patch)));
    parts.extend(track.obstacles().iter().map(|obstacle| {
        let ([x, y], radius) = (flipped(obstacle.centre), obstacle.radius.to_num::<f64>());
        format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{OBSTACLE}"/>"#)
    }));
    for (index, checkpoint) in track.checkpoints().into_iter().enumerate() {
        let (colour, thickness) = if index == 0 { ("#fff", 2.0) } else { ("#f2c230", 1.0) };
        parts.push(line(
            Side::BOTH.map(|side| gates[checkpoint].road_edge(side)),
            colour,
            thickness,
        ));
    }
    parts.extend(track.grid().map(|(position, heading)| grid_arrow(position, heading)));
    parts.push(format!(
        r#"<text x="{:.1}" y="{:.1}" font-family="sans-serif" font-size="{:.1}" fill="{INK}">{}, {} m</text>"#,
        left + margin / 3.0,
        top + margin * 0.65,
        margin / 2.0,
        escaped(track.name()),
        (track.length_mm() + 500) / 1000,
    ));
    parts.join("\n") + "\n</svg>\n"
}

/// Splits gates where `key` changes. Each run ends with the next one's first gate, so they join.
fn runs<K: PartialEq>(gates: &[Gate], key: impl Fn(&Gate) -> K) -> Vec<&[Gate]> {
    let mut start = 0;
    let chunks = gates[..gates.len() - 1].chunk_by(|one, other| key(one) == key(other));
    chunks
        .map(|chunk| {
            start += chunk.len();
            &gates[start - chunk.len()..=start]
        })
        .collect()
}

fn road(gates: &[Gate]) -> Vec<String> {
    let mut parts = vec![band(gates, RUN_OFF, |gate| Side::BOTH.map(|side| gate.barrier(side)))];
    for side in Side::BOTH {
        let kerbs = runs(gates, |gate| gate.kerb_edge(side).is_some());
        for kerb in kerbs.into_iter().filter(|run| run[0].kerb_edge(side).is_some()) {
            parts.push(band(kerb, KERB, |gate| {
                [gate.centre(), gate.kerb_edge(side).unwrap_or(gate.road_edge(side))]
            }));
        }
    }
    let asphalt = ASPHALT[usize::from(gates[0].level() > 0)];
    parts.push(band(gates, asphalt, |gate| Side::BOTH.map(|side| gate.road_edge(side))));
    parts
        .extend(Side::BOTH.map(|side| line(gates.iter().map(|gate| gate.barrier(side)), INK, 0.7)));
    parts
}

fn covering(ring: &[Gate], patch: &Patch) -> String {
    let colour = match patch.kind {
        PatchKind::Dirt => "#9a6a3c",
        PatchKind::Ice => "#bfe6f7",
        PatchKind::BoostPad => "#35e0c8",
    };
    band(&ring[patch.gates.start..=patch.gates.end], colour, |gate| patch.edges(gate))
}

fn band(gates: &[Gate], colour: &str, edges: impl Fn(&Gate) -> [Vec2; 2]) -> String {
    let out = gates.iter().map(|gate| edges(gate)[0]);
    let back = gates.iter().rev().map(|gate| edges(gate)[1]);
    format!(r#"<polygon points="{}" fill="{colour}"/>"#, points(out.chain(back).map(flipped)))
}

fn line(through: impl IntoIterator<Item = Vec2>, colour: &str, thickness: f64) -> String {
    let points = points(through.into_iter().map(flipped));
    format!(
        r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{thickness}"/>"#
    )
}

/// A car-sized arrowhead that shows the driving direction.
fn grid_arrow(position: Vec2, heading: Vec2) -> String {
    let ([x, y], [east, south]) = (flipped(position), flipped(heading));
    let [along, across] = [Car::LENGTH, Car::WIDTH].map(|size| size.to_num::<f64>() / 2.0);
    let corners = [(along, 0.0), (-along, across), (-along, -across)]
        .map(|(ahead, aside)| [x + east * ahead - south * aside, y + south * ahead + east * aside]);
    format!(r##"<polygon points="{}" fill="#fff"/>"##, points(corners.into_iter()))
}

fn points(points: impl Iterator<Item = [f64; 2]>) -> String {
    points.map(|[x, y]| format!("{x:.2},{y:.2}")).collect::<Vec<_>>().join(" ")
}

/// SVG's y runs down.
fn flipped(point: Vec2) -> [f64; 2] {
    [point.x.to_num(), -point.y.to_num::<f64>()]
}

/// A track's name has no control characters, so this is all that XML text needs.
fn escaped(text: &str) -> String {
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text() {
        let file = "name = '</text><script>&'\npoints = [[0, 0], [90, 0], [90, 90], [0, 90]]";
        let svg = draw(&Track::from_toml("odd", file, Default::default()).unwrap());
        assert!(svg.contains("&lt;/text&gt;&lt;script&gt;&amp;, "), "{svg}");
    }

    #[test]
    fn a_bridge_is_drawn_over_the_road_beneath() {
        let svg = draw(&Track::built_in("knot").unwrap());
        assert!(svg.find(ASPHALT[1]).unwrap() > svg.rfind(ASPHALT[0]).unwrap());
    }
}
