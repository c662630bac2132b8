use super::*;

fn oval() -> Vec<[f64; 2]> {
    points(&case("reference.csv"))
        .into_iter()
        .map(|point| degrees(point.map(|m| m * 5.0)))
        .collect()
}

fn feature(kind: &str, coordinates: impl std::fmt::Debug) -> String {
    format!(
        r#"{{"type":"Feature","properties":{{"Name":"Ring"}},"geometry":{{"type":"{kind}","coordinates":{coordinates:?}}}}}"#
    )
}

fn collection(features: &[String]) -> String {
    format!(r#"{{"type":"FeatureCollection","features":[{}]}}"#, features.join(","))
}

#[test]
fn degrees_give_one_track_in_every_format() {
    let ring = oval();
    let closed = [&ring[..], &ring[..1]].concat();
    let backwards: Vec<_> = closed[8..].iter().rev().collect();
    let link = [
        ring[3],
        degrees([100.0, 290.0]),
        degrees([-200.0, 0.0]),
        degrees([-470.0, -60.0]),
        ring[9],
    ];
    let pit_lane = [[-100.0, -280.0], [100.0, -280.0]].map(degrees);
    let points: Vec<_> = ring.iter().map(|point| feature("Point", point)).collect();
    let at_the_date_line =
        table("lon,lat", &ring, |x, y| format!("{},{y}", (x + 354.0) % 360.0 - 180.0));
    let files = [
        ("degrees.csv", case_text("degrees.csv")),
        ("lap.geojson", case_text("lap.geojson")),
        ("lap.gpx", case_text("lap.gpx")),
        ("lap.txt", case_text("lap.gpx").replace("trkpt", "rtept")),
        ("a.json", feature("Polygon", [&closed])),
        (
            "a.json",
            collection(&[
                feature("LineString", pit_lane),
                feature("Point", ring[3]),
                feature("LineString", &ring),
            ]),
        ),
        (
            "a.json",
            collection(&[feature("LineString", &closed[..9]), feature("LineString", backwards)]),
        ),
        ("a.json", collection(&points)),
        ("a.csv", table("X,Y", &ring, |x, y| format!("{x},{y}"))),
        ("a.csv", table("", &ring, |x, y| format!("{y};{}", x + 130.0).replace('.', ","))),
        (
            "a.csv",
            table("x,y,z,GPS Latitude (deg),GPS Longitude (deg)\n0,1,9,0,0", &ring, |x, y| {
                format!("0,1,9,{y},{x}")
            }),
        ),
        (
            "a.csv",
            table(
                "Lat,Long,Latitude,Longitude\ng,g,deg,deg\nimu,imu,1: gps,1: gps",
                &ring,
                |x, y| format!("{},{},{y},{x}", x * 99.0 % 1.0, y * 99.0 % 1.0),
            ),
        ),
        (
            "a.csv",
            table(r#""Latitude"|"Degrees"|10,"Longitude"|"Degrees"|10"#, &ring, |x, y| {
                format!("{y},{x}")
            }),
        ),
        (
            "a.csv",
            table("latitudeE7,longitudeE7", &ring, |x, y| format!("{:.0},{:.0}", y * 1e7, x * 1e7)),
        ),
        (
            "a.json",
            collection(
                &closed.windows(2).map(|step| feature("LineString", step)).collect::<Vec<_>>(),
            ),
        ),
        (
            "a.json",
            collection(
                &[&link[..], &closed[..4], &closed[3..10], &closed[9..]]
                    .map(|way| feature("LineString", way)),
            ),
        ),
        ("a.csv", at_the_date_line),
    ];
    for (name, text) in files {
        let lap = track(name, &text);
        assert_length(&lap, 2540.0, 0.003);
        assert!(is_anticlockwise(&lap) && lap.point_count() == 16, "{text}");
    }
    assert_two_bots_lap(&case("lap.gpx"));
    assert_eq!(track("a.geojson", &feature("LineString", &ring)).name(), "Ring");
}

#[test]
fn a_map_that_is_not_of_one_circuit_says_why() {
    let moved = |by: f64| -> Vec<_> { oval().iter().map(|[x, y]| [x + by, *y]).collect() };
    let two = collection(&[0.0, 3.0].map(|by| feature("LineString", moved(by))));
    assert_refused("a.geojson", &two, "holds 2 or more circuits");
    assert_refused("a.geojson", &feature("LineString", moved(500_000.0)), "degrees of WGS 84");
    let swapped: Vec<_> = moved(130.0).into_iter().map(|[x, y]| [y, x]).collect();
    assert_refused("a.geojson", &feature("LineString", swapped), "the wrong way round");
    assert_refused("a.geojson", &feature("LineString", &oval()[..8]), "the loop is open");
    assert_refused("a.geojson", &case_text("lap.geojson")[..200], "not valid GeoJSON");
    assert_refused(
        "a.gpx",
        &case_text("lap.gpx").replacen("50.0\"", "north\"", 1),
        "line 3: a point's lat",
    );
    assert_refused("a.csv", &table("", &oval(), |x, y| format!("{x},{y}")), "in which order");
    assert_refused("a.gpx", "<gpx/>", "no line");
}
