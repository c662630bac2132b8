//! Roads that are drawn as filled shapes.

use super::*;

/// The outline of the road between two shares of a lap.
fn ribbon(lap: &Track, [from, to]: [f64; 2], width: f64) -> String {
    let count = lap.gates().len() as f64;
    let gates = &lap.gates()[(from * count) as usize..(to * count) as usize];
    let edge = |side: f64| {
        gates.iter().map(move |gate| {
            let ([x, y], [east, north]) =
                (gate.centre().to_num::<f64>(), gate.forward().to_num::<f64>());
            format!("{:.2},{:.2} ", x + north * side, east * side - y)
        })
    };
    format!("M{}Z", edge(width / 2.0).chain(edge(-width / 2.0).rev()).collect::<String>())
}

#[test]
fn a_ribbon_that_is_cut_at_the_start_is_raced_once_along_its_middle() {
    for (name, metres, width_mm) in
        [("ribbon-with-gap.svg", REFERENCE_M, 14_000), ("ribbon-with-gap-small.svg", 550.0, 12_000)]
    {
        let lap = case(name);
        assert_length(&lap, metres, 0.005);
        assert!(is_anticlockwise(&lap) && (2 * lap.centre_line()[0].left - width_mm).abs() < 300);
        assert_noted(name, &case_text(name), "filled ribbon");
        assert_two_bots_lap(&lap);
    }
}

#[test]
fn a_ribbon_may_be_in_sectors_or_in_two_coats_and_may_cross_itself() {
    for name in ["comet", "knot", "trefoil"] {
        let lap = Track::built_in(name).unwrap().scaled("2".parse().unwrap()).unwrap();
        let path = |span, width| format!(r#"<path d="{}"/>"#, ribbon(&lap, span, width));
        let sectors = [[0.005, 0.3], [0.305, 0.7], [0.705, 1.0]].map(|span| path(span, 10.0));
        for body in [
            path([0.01, 1.0], 12.0),
            path([0.01, 1.0], 14.0) + &path([0.01, 1.0], 9.0),
            path([0.01, 1.0], 12.0).replace("<path", r#"<path fill="none" stroke="red""#),
            sectors.concat(),
        ] {
            let found = track("a.svg", &svg(&body));
            assert_length(&found, length_m(&lap), 0.02);
            let has_bridge = found.gates().iter().any(|gate| gate.level() > 0);
            assert_eq!(has_bridge, name != "comet");
        }
    }
}

#[test]
fn a_ribbon_that_does_not_go_round_is_refused_at_any_scale() {
    for (scale, width) in [("1", 10.0), ("3", 10.0), ("1", 36.0)] {
        let part = ribbon(&case("reference.gpx"), [0.0, 0.6], width);
        let text = svg(&format!(r#"<path d="{part}"/>"#));
        let refusal = import::read("a.svg", text.as_bytes(), scale.parse().unwrap()).unwrap_err();
        assert!(refusal.to_string().contains("the loop is open") && refusal.advice.is_none());
    }
}

#[test]
fn a_long_and_narrow_circuit_is_no_ribbon() {
    let strip = r#"<path d="M0 0H900a15 15 0 0 1 0 30H0a15 15 0 0 1 0 -30z"/>"#;
    assert_length(&track("a.svg", &svg(strip)), 1894.0, 0.002);
}
