use slipframe_tracks::InputScript;

use slipframe_message::Value;

use super::*;

#[test]
fn a_format_that_is_not_read_is_named() {
    for (name, bytes, words) in [
        ("a.osm", &b"<?xml version='1.0'?><osm><way/></osm>"[..], "this is OpenStreetMap XML"),
        ("a.json", br#"{"type":"Topology","arcs":[]}"#, "this is TopoJSON"),
        ("a.csv", b"\x89PNG\r\n", "a PNG picture"),
        ("a.xlsx", b"PK\x03\x04", "XLSX"),
        ("a.csv", b"x\0,\0y\0", "a binary file"),
        ("a.dxf", b"0\nSECTION\n2\nENTITIES", "DXF"),
        ("a.json", b"{\"x\": [1, 2]}", "JSON but not GeoJSON"),
        ("a.log", b"$GPGGA,1,2,N", "NMEA"),
        ("a.svg", b"<!DOCTYPE html><html></html>", "a web page"),
        ("a.txt", b"width = 9\npoints = [[0, 0]]", "must end in .toml"),
    ] {
        let refusal = import::read(name, bytes, Scale::default()).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_scale_that_is_advised_works() {
    let oval = points(&case("reference.csv"));
    let sized = |by: f64, widths: &str| {
        table("", &oval, |x, y| format!("{:.9},{:.9}{widths}", x * by, y * by))
    };
    for text in [sized(0.1, ",1.1,1.1"), sized(0.01, ""), sized(1000.0, ""), sized(0.1, ",0.2,0.2")]
    {
        let refusal = read("a.csv", &text).unwrap_err();
        let scale = refusal.split_once("try --scale ").expect(&refusal).1.parse().unwrap();
        import::read("a.csv", text.as_bytes(), scale).unwrap();
    }
    for text in [sized(0.0001, ""), sized(1.0, ",0.001,0.001"), sized(1000.0, ",3,3")] {
        assert!(!read("a.csv", &text).unwrap_err().contains("scale"), "{text}");
    }
}

#[test]
fn the_limits_hold_for_every_format() {
    let many = 1_000_001;
    for (name, text) in [
        ("a.gpx", format!("<gpx>{}</gpx>", "<trkpt lat='5' lon='6'/>".repeat(many))),
        ("a.kml", format!("<kml><coordinates>{}</coordinates></kml>", "6,5 ".repeat(many))),
        ("a.csv", format!("lon,lat\n{}", "6,5\n".repeat(many))),
        (
            "a.json",
            format!(r#"{{"type":"LineString","coordinates":[{}[6,5]]}}"#, "[6,5],".repeat(many)),
        ),
    ] {
        assert_refused(name, &text, "more than a million points; export fewer laps");
    }
    let pairs: Vec<_> = (0..100_002).map(|n| format!("6,50.{n:06}")).collect();
    let drawing = format!("<svg><polygon points='{}'/></svg>", pairs.join(" "));
    assert_refused("a.svg", &drawing, "more than 100,000 points");
    let too_large = import::read("a.csv", &vec![0; import::MAX_FILE_BYTES + 1], Scale::default());
    assert!(too_large.unwrap_err().to_string().contains("larger than 256 MiB"));
    assert_refused(
        "a.json",
        &format!(r#"{{"coordinates":{}"#, "[".repeat(9999)),
        "not valid GeoJSON",
    );
    assert_refused("a.gpx", &"<gpx>".repeat(9999), "nest more than");
}

#[test]
fn a_row_of_countless_cells_is_refused_at_its_line() {
    let rows = "0,0\n90,0\n95,90\n99,99\n";
    // A quoted line break does not end a row.
    for cells in [",".repeat(2_000_000), ",,,\"\n\"".repeat(500_000)] {
        let refusal = "line 6: the row has more than 16,384 cells";
        assert_refused("a.csv", &format!("x,y\n{rows}1{cells}\n"), refusal);
        let inputs = format!("frame,steer\n0,0\n1,1\n2,2\n3,3\n4{cells}\n");
        assert_eq!(InputScript::parse(&inputs).unwrap_err().to_string(), refusal);
    }
    let as_wide_as_a_spreadsheet = format!("frame,steer\n4,1{}\n", ",".repeat(16_382));
    assert_eq!(InputScript::parse(&as_wide_as_a_spreadsheet).unwrap().last_frame(), 4);
}

#[test]
fn a_refusal_is_made_of_parts_that_can_be_translated() {
    fn parts(message: &Message) -> Vec<String> {
        let values = message.values().iter().flat_map(|(_, value)| match value {
            Value::Message(inner) => parts(inner),
            plain => vec![format!("{plain:?}")],
        });
        [message.id().to_owned()].into_iter().chain(values).collect()
    }
    let text = b"points = [[0, 0], [200, 0], [200, 200], [0, 200]]\nobstacles = [[90, 0, 9]]";
    let refusal = import::read("a.toml", text, Scale::default()).unwrap_err().message();
    assert_eq!(refusal.english(), "line 2: obstacles: a radius is 0.5 m to 3 m");
    assert_eq!(
        parts(&refusal).join(" "),
        r#"track-at-line Number(2) track-in-list Text("obstacles") item-bad-radius Decimal("0.5") Decimal("3")"#
    );
}
