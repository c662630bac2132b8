//! Tells a picture that `track check --svg` drew, which may be drawn over, from somebody's work.

use xxhash_rust::xxh3::xxh3_64;

const SEAL_START: &str = "<!-- Drawn by slipframe-lab, ";

/// Adds a last line with the hash of the others, which any edit spoils.
pub fn sealed(svg: &str) -> String {
    format!("{svg}{SEAL_START}{:016x} -->\n", xxh3_64(svg.as_bytes()))
}

pub fn is_own(text: &str) -> bool {
    // Git on Windows changes line endings.
    let text = text.replace("\r\n", "\n");
    match text.rsplit_once(SEAL_START) {
        Some((svg, _)) => sealed(svg) == text,
        None => is_from_before_seals(&text),
    }
}

/// Such a picture has one element a line, in a layout that a drawing program would not keep.
fn is_from_before_seals(text: &str) -> bool {
    let lines: Vec<_> = text.lines().collect();
    let [root, grass, shapes @ .., title, "</svg>"] = &lines[..] else { return false };
    let starts = ["<polygon points=", "<polyline points=", "<circle cx="];
    root.starts_with(r#"<svg xmlns="http://www.w3.org/2000/svg" width="#)
        && grass.ends_with(r##" fill="#dfe9d0"/>"##)
        && shapes.iter().all(|shape| starts.iter().any(|start| shape.starts_with(start)))
        && title.contains(r##" fill="#1c1e24">"##)
        && title.ends_with(" m</text>")
}
