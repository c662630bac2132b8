//! Joins each guide's code blocks into programs.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn blocks<'a>(guide: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    guide.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

/// The program on one side of the guide's diffs, which lacks the lines that begin with `other_side`.
fn one_side(guide: &str, other_side: char) -> String {
    let lines = blocks(guide, "diff").flat_map(str::lines).filter(|it| !it.starts_with(other_side));
    lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let [library, bevy] = ["../../docs/your-own-game.md", "../../docs/bevy.md"].map(|path| {
        println!("cargo::rerun-if-changed={path}");
        fs::read_to_string(path)
    });
    let (library, bevy, out) = (library?, bevy?, env::var("OUT_DIR")?);
    let ported = one_side(&bevy, '-') + &blocks(&bevy, "rust").collect::<String>();
    fs::write(Path::new(&out).join("guide.rs"), blocks(&library, "rust").collect::<String>())?;
    fs::write(Path::new(&out).join("unported.rs"), one_side(&bevy, '+'))?;
    fs::write(Path::new(&out).join("ported.rs"), ported)?;
    Ok(())
}
