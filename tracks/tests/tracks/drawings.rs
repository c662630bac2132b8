use super::*;

const LOOP: &str =
    "M 0 0 L 200 0 Q 260 0 260 60 C 260 140 180 160 120 160 H 40 a 80 80 0 0 1 -40 -160 z";

#[test]
fn a_drawing_is_read_as_a_browser_shows_it() {
    let lap = case("lap.svg");
    assert_length(&lap, 507.0, 0.002);
    assert!(is_anticlockwise(&case("reference.csv")) && !is_anticlockwise(&lap));
    assert_two_bots_lap(&track("a.svg", &svg(&format!(r#"<path d="{LOOP}"/>"#))));
}

#[test]
fn the_circuit_is_found_among_all_else_that_is_drawn() {
    let path = format!(r#"<path d="{LOOP}"/>"#);
    let plain = track("a.svg", &svg(&path));
    let (first, rest) = LOOP.split_once(" C").unwrap();
    for body in [
        format!(
            r#"<rect width="900" height="900"/><path d="M0 0H900V900H0z"/>{path}{path}<circle r="9"/>"#
        ),
        format!(
            r#"<defs><circle r="900"/></defs><g style="display: none"><circle r="800"/></g>{path}"#
        ),
        format!(r##"<defs><path id="a" d="{LOOP}"/></defs><use xlink:href="#a" x="7"/>"##),
        format!(r#"<g transform="scale(4)"><g transform="rotate(30) scale(.25)">{path}</g></g>"#),
        format!(r#"<path d="{first}"/><path d="M260 60 C{}"/>"#, rest.trim_end_matches('z')),
        format!(r#"<style>.a, .b {{ display: none }}</style><circle class="c b" r="800"/>{path}"#),
        format!(
            r#"<svg width="50" height="50" viewBox="0 0 100 100"><g transform="scale(2)">{path}</g></svg>"#
        ),
        format!(
            r#"<style>.a > path, path[id=b] {{ display: none }}</style><circle opacity="0" r="800"/>{path}"#
        ),
        format!(r#"{path}<rect x="900" width="80" height="30" rx="15" fill="none" stroke="red"/>"#),
        format!(r#"<path transform="none" d="{}"/>"#, LOOP.replace(" C", "&#10;C")),
        format!(r#"<image href="file:///dev/zero"/><use href="http://192.0.2.1/a.svg#b"/>{path}"#),
    ] {
        let found = track("a.svg", &svg(&body));
        assert_length(&found, length_m(&plain), 0.001);
        assert!(!is_anticlockwise(&found), "{body}");
    }
    let knot = Track::built_in("knot").unwrap();
    let badge =
        table(r#"<circle r="400"/><polygon points=""#, &points(&knot), |x, y| format!("{x},{y}"))
            + r#""/>"#;
    assert_length(&track("a.svg", &svg(&badge)), length_m(&knot), 0.001);
    let road = track("a.svg", &svg(r#"<circle r="107"/><circle r="93"/>"#));
    assert_length(&road, 628.3, 0.003);
    assert!(road.centre_line().iter().all(|it| (6900..7100).contains(&it.left)));
}

#[test]
fn a_small_file_cannot_ask_for_much_work() {
    let tenfold = |n: u32| {
        format!(r#"<g id="g{n}">{}</g>"#, format!(r##"<use href="#g{}"/>"##, n - 1).repeat(10))
    };
    let uses = (1..12).map(tenfold).fold(r#"<g id="g0"/>"#.to_owned(), |all, one| all + &one);
    assert_refused("a.svg", &svg(&uses), "too often");
    assert_refused(
        "a.svg",
        &svg(&format!(r#"<path d="M0 0{}"/>"#, "Z".repeat(50_000))),
        "again and again",
    );
    assert_refused("a.svg", &svg(r##"<use id="a" href="#a"/>"##), "too deeply");
    assert_refused("a.svg", &svg(&"<g>".repeat(100_000)), "nest more than 200");
    assert_refused("a.svg", &svg(r#"<path d="M0 0A1e300 1e300 0 1 1 9 9"/>"#), "100,000 km");
    assert_refused("a.svg", &svg(r#"<circle r="9e7" transform="scale(1e9)"/>"#), "100,000 km");
    assert_refused("a.svg", &svg(&r#"<circle r="9e7"/>"#.repeat(99)), "100,000 points");

    let entities: String = (1..12)
        .map(|n| format!(r#"<!ENTITY e{n} "{}">"#, format!("&e{};", n - 1).repeat(10)))
        .collect();
    let doctype = format!(r#"<!DOCTYPE svg [<!ENTITY e0 SYSTEM "file:///dev/zero">{entities}]>"#);
    let with = |body: &str| doctype.clone() + &svg(body);
    assert_length(
        &track("a.svg", &with(r#"<title>&e11;</title><circle id="&e11;" r="100"/>"#)),
        628.3,
        0.002,
    );
    assert_refused("a.svg", &with(r#"<path d="&e11;"/>"#), "cannot be read");
}

#[test]
fn a_road_is_preferred_to_a_filled_shape_however_its_paint_is_given() {
    let text = case_text("lake-beside-road.svg");
    let road = r#"id="track" fill="none" stroke="black" stroke-width="12""#;
    let restyled = |before: &str, own: &str, after: &str| {
        let (start, rest) = text.split_once(&format!("<polygon {road}")).unwrap();
        format!(
            "{start}{before}<polygon {own}{}",
            rest.replace("</svg>", &format!("{after}</svg>"))
        )
    };
    for text in [
        text.clone(),
        text.replace(r#"fill="teal""#, r#"fill="teal" stroke="navy""#),
        restyled("", r#"style="FILL: None; stroke: red !important""#, ""),
        restyled("", r#"fill="green" stroke="grey" stroke-width="12px""#, ""),
        restyled(r#"<g fill="none" stroke="red">"#, "", "</g>"),
        restyled(
            "<style><![CDATA[ /* road */ .a{fill:none;stroke:red} ]]></style>",
            r#"class="b a""#,
            "",
        ),
        restyled("<style>#it { fill: none }</style>", r#"id="it" fill="red""#, ""),
    ] {
        assert_length(&track("a.svg", &text), REFERENCE_M, 0.001);
    }
    // With no road, a shape's edge is all that there is.
    let silhouette =
        svg(&format!(r#"<path d="{LOOP}"/><circle r="50" fill="none" stroke="red"/>"#));
    assert_noted("a.svg", &silhouette, "the edge of a filled shape");
}

#[test]
fn a_missing_radius_is_as_the_other() {
    let (text, both) = (case_text("rect-ry.svg"), r#"rx="100" ry="100""#);
    assert_eq!(
        case("rect-ry.svg").hash(),
        track("a.svg", &text.replace(r#"ry="100""#, both)).hash()
    );
    assert_length(
        &track("a.svg", &text.replace(r#"ry="100""#, r#"rx="200" ry="100""#)),
        968.8,
        0.002,
    );
    assert_length(&track("a.svg", &svg(r#"<ellipse ry="100"/>"#)), 628.3, 0.002);
}

#[test]
fn a_bad_path_is_passed_over_unless_it_may_be_the_circuit() {
    assert_length(&case("stray-bad-path.svg"), 968.8, 0.002);
    assert_noted("a.svg", &case_text("stray-bad-path.svg"), "line 1: a path's data cannot be read");
    let broken = format!(r#"<circle r="90"/><path d="{}"/>"#, LOOP.replace("H 40", "H forty"));
    assert_refused("a.svg", &svg(&broken), "a path's data cannot be read");
}

#[test]
fn any_line_of_a_file_can_be_picked_even_if_the_file_is_refused() {
    let along = |name: &str, text: &str, picked| {
        import::read_along(name, text.as_bytes(), Scale::default(), picked)
    };
    for (name, other_m) in [("lake-beside-road.svg", 4092.0), ("through-the-pits.geojson", 2211.0)]
    {
        let reading = along(name, &case_text(name), None);
        let unused: Vec<_> = reading.lines.iter().filter(|line| !line.is_used).collect();
        assert_eq!(unused.len(), 1, "{name}");
        let picked = along(name, &case_text(name), Some(unused[0].number)).import.unwrap();
        assert_length(&picked.track, other_m, 0.002);
        let [x, y] =
            [unused[0].points[1].x - picked.centre.x, unused[0].points[1].y - picked.centre.y];
        assert!(
            points(&picked.track).iter().any(|it| (it[0] - x).hypot(it[1] - y) < 0.01),
            "{name}"
        );
    }
    let two = svg(r#"<circle r="100"/><circle cx="500" r="90"/>"#);
    let refused = along("a.svg", &two, None);
    assert!(refused.import.unwrap_err().to_string().contains("pick one in the editor"));
    assert_length(
        &along("a.svg", &two, Some(refused.lines[1].number)).import.unwrap().track,
        565.5,
        0.002,
    );
}
