//! `track check` and `track list`: is this file a track, and what does it look like?

use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;
use slipframe_netcode::racing::load_track;
use slipframe_rules::{Scale, Side, Track};

use crate::output::Report;
use crate::track_svg;

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A TOML or CSV track file, or the name of a built-in track
    #[arg(value_name = "FILE")]
    track: String,
    /// Resize the track by this factor
    #[arg(long, value_name = "X", default_value_t)]
    scale: Scale,
    /// Draw the track into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub fn check(args: &CheckArgs) -> anyhow::Result<Report> {
    let track = load_track(&args.track, args.scale)?;
    let (name, points) = (track.name(), track.point_count());
    let length_m = f64::from(track.length_mm()) / 1000.0;
    let hash = format!("{:016x}", track.hash());
    let (narrowest_m, bridges) = (narrowest_m(&track), bridges(&track));
    let (patches, obstacles) = (track.patches().len(), track.obstacles().len());
    let setting = track.setting().to_string();
    let mut text = format!(
        "{name}: {length_m:.0} m, {points} points, hash {hash}\n\
         Narrowest road: {narrowest_m:.1} m. Bridges: {bridges}. \
         Patches and pads: {patches}. Obstacles: {obstacles}. Setting: {setting}."
    );
    if let Some(path) = &args.svg {
        let is_the_track = std::fs::canonicalize(path)
            .is_ok_and(|svg| std::fs::canonicalize(&args.track).is_ok_and(|file| file == svg));
        anyhow::ensure!(!is_the_track, "--svg names the track file itself");
        std::fs::write(path, track_svg::draw(&track))
            .with_context(|| format!("cannot write {}", path.display()))?;
        text += &format!("\nDrawn in {}", path.display());
    }
    let json = json!({
        "name": name,
        "length_m": length_m,
        "points": points,
        "hash": hash,
        "narrowest_m": narrowest_m,
        "bridges": bridges,
        "patches": patches,
        "obstacles": obstacles,
        "setting": setting,
    });
    Ok(Report::new(text, json))
}

pub fn list() -> Report {
    let describe = |name| {
        let track = Track::built_in(name).expect("the name is a built-in one");
        let (length_m, setting) = (f64::from(track.length_mm()) / 1000.0, track.setting());
        let hash = format!("{:016x}", track.hash());
        (
            format!("{name:<20}{length_m:>6.0} m  {setting:<8}  {hash}"),
            json!({ "name": name, "length_m": length_m, "hash": hash, "setting": setting.to_string() }),
        )
    };
    let (lines, tracks): (Vec<_>, Vec<_>) = Track::built_in_names().map(describe).unzip();
    Report::new(lines.join("\n"), json!({ "tracks": tracks }))
}

fn narrowest_m(track: &Track) -> f64 {
    let widths = track.gates().iter().map(|gate| {
        let [left, right] = Side::BOTH.map(|side| gate.road_edge(side).to_num::<f64>());
        (left[0] - right[0]).hypot(left[1] - right[1])
    });
    (widths.fold(f64::INFINITY, f64::min) * 10.0).round() / 10.0
}

fn bridges(track: &Track) -> usize {
    let gates = track.gates();
    let steps = gates.iter().zip(gates.iter().cycle().skip(1));
    steps.filter(|(from, to)| to.level() > from.level()).count()
}
