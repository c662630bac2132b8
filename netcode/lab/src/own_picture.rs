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
    text.rsplit_once(SEAL_START).is_some_and(|(svg, _)| sealed(svg) == text)
}
