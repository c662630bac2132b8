//! Lists the languages, and gives the Windows program its icon and name.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const ICON: &str = "../packaging/slipframe.ico";
const LANGUAGES: &str = "../assets/languages";

fn main() -> io::Result<()> {
    list_languages()?;
    println!("cargo::rerun-if-changed={ICON}");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {
        return Ok(());
    }
    winresource::WindowsResource::new()
        .set_icon(ICON)
        .set("ProductName", "Slipframe")
        .set("FileDescription", "Slipframe")
        .compile()
}

/// As Rust: each file's language tag and its text.
fn list_languages() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LANGUAGES}");
    let entries = fs::read_dir(LANGUAGES)?.map(|entry| entry?.path().canonicalize());
    let mut files: Vec<PathBuf> = entries.collect::<Result<_, _>>()?;
    files.retain(|file| file.extension().is_some_and(|it| it == "ftl"));
    files.sort();
    let row = |file: &PathBuf| {
        format!("({:?}, include_str!({file:?}))", file.file_stem().unwrap_or_default())
    };
    let list = format!("&[{}]", Vec::from_iter(files.iter().map(row)).join(", "));
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("languages.rs"), list)
}
