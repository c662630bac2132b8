//! Joins the guide's Rust blocks into one file.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

const GUIDE: &str = "../../docs/your-own-game.md";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={GUIDE}");
    let guide = fs::read_to_string(GUIDE)?;
    let blocks = guide.split("```rust").skip(1).filter_map(|rest| rest.split("```").next());
    fs::write(Path::new(&env::var("OUT_DIR")?).join("guide.rs"), blocks.collect::<String>())?;
    Ok(())
}
