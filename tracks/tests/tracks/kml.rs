use std::io::{Cursor, Write};

use super::*;

fn kmz(text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("doc.kml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(text.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

fn placemarks(body: impl Fn(&str) -> String) -> String {
    let text = case_text("lap.kml");
    let points = text.lines().nth(2).unwrap().split(' ');
    format!("<kml><Document>{}</Document></kml>", points.map(body).collect::<String>())
}

#[test]
fn paths_polygons_pins_and_recordings_give_one_track() {
    let (text, hash) = (case_text("lap.kml"), case("reference.gpx").hash());
    let polygon = text
        .replace("<LineString>", "<Polygon><outerBoundaryIs><LinearRing>")
        .replace("</LineString>", "</LinearRing></outerBoundaryIs></Polygon>");
    let fixes = placemarks(|it| format!("<when/><gx:coord>{}</gx:coord>", it.replace(',', " ")));
    for text in [
        polygon,
        text.to_uppercase(),
        text.replace(",0 ", "\n\t").replace(',', " , "),
        text.replace("<coordinates>", "<coordinates><![CDATA[").replace("</coord", "]]></coord"),
        text.replace("<Placemark>", "<Placemark><Point><coordinates>1,2</coordinates></Point>"),
        placemarks(|it| {
            format!("<Placemark><Point><coordinates>{it}</coordinates></Point></Placemark>")
        }),
        fixes.replace("Document", "gx:Track"),
        fixes
            .replace("Document", "gx:MultiTrack")
            .replace("<when/>", "<gx:Track>")
            .replace("</gx:coord>", "</gx:coord></gx:Track>"),
    ] {
        assert_eq!(track("a.kml", &text).hash(), hash, "{text}");
    }
    assert_eq!(import::read("a.kmz", &kmz(&text), Scale::default()).unwrap().track.hash(), hash);
}

#[test]
fn the_placemark_names_the_track() {
    let named = |name| {
        track("home.kml", &case_text("lap.kml").replace("Club Circuit", name)).name().to_owned()
    };
    assert_eq!(["Fish &amp; Chips", "Untitled Path"].map(named), ["Fish & Chips", "home"]);
}

#[test]
fn a_bad_file_names_its_cause() {
    let text = case_text("lap.kml");
    assert_refused(
        "a.kml",
        &text.replace('.', ","),
        "line 2: \"-29,994613,40,000450\" is not a longitude",
    );
    assert_refused("a.kml", &text[..600], "the file is cut short");
    let refusal =
        |bytes: &[u8]| import::read("a.kmz", bytes, Scale::default()).unwrap_err().to_string();
    assert!(refusal(&kmz(&" ".repeat(65 << 20))).contains("more than 64 MiB"));
    let mut damaged = kmz(&text);
    damaged[100] ^= 1;
    assert!(refusal(&damaged).contains("cannot be unpacked"));
}
