//! `track check`, `convert` and `list`: is this file a track, and what does it look like?

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use slipframe_netcode::racing::{load_track_with_notes, track_file};
use slipframe_rollback::Message;
use slipframe_rules::{Scale, Side, Track};
use slipframe_tracks::design::{self, Draft};
use slipframe_tracks::{import, read_text, refuse_own_input, write_atomically};

use crate::output::Report;
use crate::{own_picture, track_svg};

/// More than the picture of the longest track.
const MAX_PICTURE_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
struct Source {
    /// A track file (TOML, CSV, GeoJSON, GPX, KML, SVG or a code), a replay, or a built-in track's name
    #[arg(value_name = "FILE")]
    track: String,
    /// Resize the track by this factor
    #[arg(long, value_name = "X", default_value_t)]
    scale: Scale,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    source: Source,
    /// Draw the track into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Let --svg replace a file that is not one of its own pictures
    #[arg(long, requires = "svg")]
    overwrite: bool,
}

#[derive(clap::Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    source: Source,
    /// The file to write
    #[arg(value_name = "OUT.toml")]
    out: PathBuf,
    /// Replace it if it exists, unless it is FILE itself
    #[arg(long)]
    overwrite: bool,
}

pub fn check(CheckArgs { source, svg, overwrite }: &CheckArgs) -> anyhow::Result<Report> {
    let (track, notes) = load_track_with_notes(&source.track, source.scale)?;
    let report = describe(&track, notes);
    let Some(path) = svg else { return Ok(report) };
    refuse_own_input(Some(path), [track_file(&source.track)])?;
    if path.is_file() && !overwrite {
        let found = read_text(path, MAX_PICTURE_BYTES)?.text;
        anyhow::ensure!(
            found.is_empty() || own_picture::is_own(&found),
            "{} exists, and is not a picture as this command left it: draw into another file, or add --overwrite",
            path.display()
        );
    }
    std::fs::write(path, own_picture::sealed(&track_svg::draw(&track)))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(report.headed(&format!("Drawn in {}", path.display())))
}

/// The points that the file gives, if they are of this very track, and otherwise a few that follow it.
pub fn draft_of(track: &Track, file: &str) -> Draft {
    let text = read_text(Path::new(file), import::MAX_FILE_BYTES).unwrap_or_default().text;
    let own = import::own_draft(track, &text);
    Draft { name: Some(track.name().to_owned()), ..own.unwrap_or_else(|| design::copy_of(track)) }
}

pub fn convert(ConvertArgs { source, out, overwrite }: &ConvertArgs) -> anyhow::Result<Report> {
    let is_toml = out.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    anyhow::ensure!(is_toml, "the name of {} must end in .toml", out.display());
    refuse_own_input(Some(out), [track_file(&source.track)])?;
    anyhow::ensure!(
        *overwrite || !out.exists(),
        "{} exists; --overwrite replaces it",
        out.display()
    );
    let (track, notes) = load_track_with_notes(&source.track, source.scale)?;
    let draft = draft_of(&track, &source.track);
    let text = design::to_toml(&draft);
    let written = Track::from_toml("", &text, Scale::default())
        .context("no smooth curve through a few points gives this track")?;
    write_atomically(out, text.as_bytes())
        .with_context(|| format!("cannot write {}", out.display()))?;
    let news = format!("Wrote {} points to {}", draft.knots.len(), out.display());
    Ok(describe(&written, notes).headed(&news).with("editable_points", draft.knots.len()))
}

fn describe(track: &Track, notes: Vec<Message>) -> Report {
    let notes = Vec::from_iter(notes.iter().map(Message::english));
    let (name, points) = (track.name(), track.point_count());
    let length_m = f64::from(track.length_mm()) / 1000.0;
    let hash = format!("{:016x}", track.hash());
    let (narrowest_m, bridges) = (narrowest_m(track), bridges(track));
    let (patches, obstacles) = (track.patches().len(), track.obstacles().len());
    let setting = track.setting().to_string();
    let mut text = format!(
        "{name}: {length_m:.0} m, {points} points, hash {hash}\n\
         Narrowest road: {narrowest_m:.1} m. Bridges: {bridges}. \
         Patches and pads: {patches}. Obstacles: {obstacles}. Setting: {setting}."
    );
    text.extend(notes.iter().flat_map(|note| ["\n", note]));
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
        "notes": notes,
    });
    Report::new(text, json)
}

pub fn list() -> Report {
    let listed = |name| {
        let track = Track::built_in(name).expect("the name is a built-in one");
        let (length_m, setting) = (f64::from(track.length_mm()) / 1000.0, track.setting());
        let hash = format!("{:016x}", track.hash());
        (
            format!("{name:<20}{length_m:>6.0} m  {setting:<8}  {hash}"),
            json!({ "name": name, "length_m": length_m, "hash": hash, "setting": setting.to_string() }),
        )
    };
    let (lines, tracks): (Vec<_>, Vec<_>) = Track::built_in_names().map(listed).unzip();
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
