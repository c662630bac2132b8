//! Maps and logs that a plain reading gets wrong without a word.

use super::*;

#[track_caller]
fn assert_is_reference(name: &str, text: &str) {
    let lap = read(name, text).unwrap_or_else(|refusal| panic!("{refusal}: {text}")).track;
    assert!((length_m(&lap) / REFERENCE_M - 1.0).abs() < 0.003, "{} m: {text}", length_m(&lap));
    assert!(is_anticlockwise(&lap), "{text}");
}

#[test]
fn each_case_is_the_reference_lap_however_its_lines_end() {
    let names = "reference.gpx route-shape.gpx track-twice.gpx ampersand.gpx cut-short.gpx \
        decimal-commas.gpx oneway-reversed.geojson oneway-first-untagged.geojson \
        through-the-pits.geojson named-pit-lane.geojson topology-word.geojson drawn-twice.svg \
        lap.kml no-fix-nan.csv hemisphere-letters.csv";
    for name in names.split(' ') {
        let text = case_text(name);
        assert_is_reference(name, &text);
        for end in ["\r\n", "\r", "\n\n"] {
            assert_eq!(track(name, &text.replace('\n', end)).hash(), case(name).hash(), "{name}");
        }
    }
    assert_is_reference("A.GPX", &case_text("route-shape.gpx").to_uppercase());
    assert_eq!(case("sharp-joint.geojson").hash(), case("sharp-joint-one-line.geojson").hash());
    assert_noted(
        "a.gpx",
        &case_text("cut-short.gpx"),
        "line 99: this is not valid XML: the file is cut short",
    );
    assert_refused("a.gpx", &case_text("cut-short.gpx")[..900], "the file is cut short");
}

#[test]
fn a_file_that_the_last_release_read_correctly_keeps_its_hash() {
    for (name, hash) in [
        ("reference.gpx", "61606b0f8c2b3ba6"),
        ("lap.gpx", "ab3a5e24f3fe2de4"),
        ("lap.geojson", "ab3a5e24f3fe2de4"),
        ("lap.svg", "140ddef7a5b5721f"),
        ("degrees.csv", "edf6befd6902683d"),
        ("named-pit-lane.geojson", "97c8b8b3d8a613bd"),
        ("sharp-joint-one-line.geojson", "fa70fb54f339499b"),
    ] {
        assert_eq!(format!("{:016x}", case(name).hash()), hash, "{name}");
    }
}

#[test]
fn openstreetmap_tags_are_read_as_any_export_spells_them() {
    let text = case_text("oneway-reversed.geojson");
    for tags in [
        r#""HIGHWAY":"Raceway","Oneway":-1"#,
        r#""tags":{"highway":"raceway","oneway":"reverse"}"#,
        r#""highway":"raceway","other_tags":"\"lanes\"=>\"1\",\"oneway\"=>\"-1\"""#,
    ] {
        assert_is_reference("a.json", &text.replace(r#""highway":"raceway","oneway":"-1""#, tags));
    }
    assert!(!english(&read("a.json", &text).unwrap().notes).contains("which way"));
    // A street's one way is for its traffic.
    assert_noted("a.json", &text.replace("raceway", "primary"), "which way to drive");

    let pits = case_text("through-the-pits.geojson");
    for tags in [r#""name":"Boxengasse""#, r#""raceway":"pitlane""#, r#""name":"Long Lap""#] {
        assert_is_reference(
            "a.json",
            &pits.replace(r#""name":"Pit Lane","service":"pit_lane""#, tags),
        );
    }
    let service_road = r#""highway":"raceway","name":"Pit Lane","service":"pit_lane""#;
    assert_is_reference("a.json", &pits.replace(service_road, r#""highway":"service""#));
    assert_is_reference("a.json", &pits.replace("Club Circuit", "Pit Straight"));
}

#[test]
fn a_lap_is_named_after_neither_its_pit_lane_nor_a_corner() {
    let text = case_text("named-pit-lane.geojson");
    assert_eq!(track("a.json", &text).name(), "Club Circuit");
    assert_eq!(track("a.json", &text.replacen("Club Circuit", "Esses", 2)).name(), "Club Circuit");
    let only_a_corner = text.replacen("Club Circuit", "Esses", 1).replace("Club Circuit", "");
    assert_eq!(track("home.json", &only_a_corner).name(), "home");
}

#[test]
fn a_polygon_runs_as_the_rest_of_its_file_says_or_else_is_a_stated_guess() {
    let ring: Vec<_> = points(&case("reference.gpx")).into_iter().map(degrees).collect();
    let feature = |tags: &str, kind: &str, coordinates: String| {
        format!(
            r#"{{"type":"Feature","properties":{{{tags}}},"geometry":{{"type":"{kind}","coordinates":{coordinates}}}}}"#
        )
    };
    let polygon =
        |tags, ring: &[_]| feature(tags, "Polygon", format!("{:?}", [[ring, &ring[..1]].concat()]));
    let both = |one: String, other: String| {
        format!(r#"{{"type":"FeatureCollection","features":[{one},{other}]}}"#)
    };
    assert_noted("a.json", &polygon("", &ring), "so the lap runs anticlockwise");
    let pit_lane = [ring[32], ring[30]].map(|[x, y]| [x, y + 0.0003]);
    let pit_lane =
        feature(r#""name":"Pits","oneway":"yes""#, "LineString", format!("{pit_lane:?}"));
    for text in [polygon(r#""direction":"Clockwise""#, &ring), both(polygon("", &ring), pit_lane)] {
        assert!(!is_anticlockwise(&track("a.json", &text)), "{text}");
    }
    let lake: Vec<_> =
        ring.iter().map(|[x, y]| [6.0 + (x - 6.0) * 9.0, 50.0 + (y - 50.0) * 9.0]).collect();
    assert_is_reference(
        "a.json",
        &both(polygon(r#""natural":"water""#, &lake), polygon("", &ring)),
    );
}

#[test]
fn hemispheres_are_read_wherever_a_logger_puts_them() {
    let lap = points(&case("reference.gpx"));
    let south_west = |x: f64, y: f64| [58.0 - x / 92_385.0, 34.0 - y / 110_922.0];
    fn in_parts(degrees: f64) -> String {
        format!(
            "{}°{}'{:.3}”",
            degrees.trunc(),
            (degrees.fract() * 60.0).trunc(),
            degrees * 3600.0 % 60.0
        )
    }
    type Row = fn([f64; 2]) -> String;
    let rows: [(&str, Row); 9] = [
        ("lat,N/S,lon,E/W\nNaN,NaN,NaN,NaN", |[lon, lat]| format!("{lat},S,{lon},W")),
        ("a,b,lat,lon", |[lon, lat]| format!("South,west,{lat},{lon}")),
        ("lat,lon", |[lon, lat]| format!("{lat:.7}s,{lon:.7}w\nlat,lon")),
        ("LATITUDE,N/S,LONGITUDE,E/W", |[lon, lat]| format!("{lat},S,{lon},W")),
        ("LATITUDE,N/S,LONGITUDE,E/W", |[lon, lat]| format!("-{lat},S,-{lon},W")),
        ("lat;lon", |[lon, lat]| format!("{lat:.7}S;{lon:.7}W").replace('.', ",")),
        ("lat\tlon", |[lon, lat]| format!("S {lat:.7}\tW {lon:.7}")),
        ("lat,lon", |[lon, lat]| format!("{lat:.7}° s,{lon:.7}° w")),
        ("lat,lon\nnull,null", |[lon, lat]| format!("{}S,{}W", in_parts(lat), in_parts(lon))),
    ];
    for (header, row) in rows {
        let text = table(header, &lap, |x, y| row(south_west(x, y)));
        let [read, expected] = [points(&track("a.csv", &text)), lap.clone()].map(|it| it[5]);
        assert!((read[0] - expected[0]).hypot(read[1] - expected[1]) < 3.0, "{text}");
    }
    assert_is_reference("a.csv", &(case_text("no-fix-nan.csv") + "41,40.0"));
}

#[test]
fn a_fault_is_placed_by_its_points() {
    let text = case_text("fault-with-no-place.geojson");
    assert_refused("a.json", &text, "points 11 to 13, near latitude 40.001");
    assert_refused(
        "a.svg",
        &case_text("start-on-straight.svg"),
        "near x 0 and y 21: the road doubles back",
    );
}

fn line_feature(tags: &str, points: impl IntoIterator<Item = [f64; 2]>) -> String {
    let coordinates: Vec<_> = points.into_iter().map(degrees).collect();
    format!(
        r#"{{"type":"Feature","properties":{{{tags}}},"geometry":{{"type":"LineString","coordinates":{coordinates:?}}}}}"#
    )
}

#[test]
fn what_else_a_map_holds_neither_takes_the_circuits_place_nor_turns_it_round() {
    let lap = points(&case("reference.gpx"));
    let ring = |by: f64| lap.iter().chain(&lap[..1]).map(move |[x, y]| [x * by, y * by]);
    let raceway = r#""highway":"raceway""#;
    let corner = |step: u32| [f64::from(step % 8) * 50.0 + 2000.0, f64::from(step / 8) * 50.0];
    let blocks = (0..64).flat_map(|at| [[at, at + 8], [at, if at % 8 < 7 { at + 1 } else { at }]]);
    let streets: Vec<_> =
        blocks.map(|ends| line_feature(r#""highway":"residential""#, ends.map(corner))).collect();
    let ways = ring(1.0).collect::<Vec<_>>();
    let ways: Vec<_> = ways.windows(2).map(|it| line_feature(raceway, it.to_vec())).collect();
    let kart_track = line_feature(r#""direction":"clockwise""#, ring(0.3));
    let start_line = line_feature("", [[0.0, 0.0], [9.0, 0.0]]);
    for features in [
        [streets.join(","), ways.join(",")],
        [line_feature(r#""highway":"service""#, ring(1.1)), line_feature(raceway, ring(1.0))],
        [kart_track.clone(), line_feature(r#""name":"The Pits","water":"no""#, ring(1.0))],
        [start_line, line_feature(r#""leisure":"sports_centre""#, ring(1.0))],
    ] {
        assert_is_reference(
            "a.json",
            &format!(r#"{{"type":"FeatureCollection","features":[{}]}}"#, features.join(",")),
        );
    }
}
