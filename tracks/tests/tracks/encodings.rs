//! Files as Windows saves them.

use slipframe_tracks::{InputScript, code, read_text};

use super::*;

const RING: &str = "name = 'Zoë'\npoints = [[0, 0], [90, 0], [90, 90], [0, 90]]\n";

fn utf_16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_format_is_the_same_track_under_any_byte_order_mark() {
    let cases =
        ["reference.csv", "lap.gpx", "lap.geojson", "lap.svg"].map(|it| (it, case_text(it)));
    let code = code::of_track(&track("a.toml", RING));
    for (name, text) in cases.into_iter().chain([("a.toml", RING.into()), ("a.track", code)]) {
        let plain = read(name, &text).unwrap();
        for bytes in [
            utf_16(&text, u16::to_le_bytes),
            utf_16(&text, u16::to_be_bytes),
            format!("\u{feff}{text}").into_bytes(),
        ] {
            let marked = import::read(name, &bytes, Scale::default()).unwrap();
            assert_eq!(
                (marked.track.hash(), marked.track.name(), &marked.notes),
                (plain.track.hash(), plain.track.name(), &plain.notes)
            );
        }
    }
}

#[test]
fn a_name_with_bytes_that_are_not_text_is_remarked_on() {
    let notes = |text: &str| {
        let windows_1252: Vec<_> = text.chars().map(|letter| letter as u8).collect();
        import::read("a.toml", &windows_1252, Scale::default()).unwrap().notes
    };
    assert!(english(&notes(RING)).contains("\"Zo\u{fffd}\" had bytes that are not text"));
    assert_eq!(notes(&RING.replace("name =", "#")), []);
}

#[test]
fn an_input_file_in_utf_16_is_read_whole_or_refused() {
    let (folder, text) = (tempfile::tempdir().unwrap(), "frame,throttle\n180,1\n400,0\n");
    let (path, bytes) = (folder.path().join("inputs.csv"), utf_16(text, u16::to_le_bytes));
    std::fs::write(&path, &bytes).unwrap();
    let read = read_text(&path, bytes.len()).unwrap();
    assert_eq!(InputScript::parse(&read.text).unwrap(), InputScript::parse(text).unwrap());
    // Its text is within this limit, which the file is not.
    assert!(read_text(&path, bytes.len() - 1).unwrap_err().to_string().contains("larger than"));
}
