//! What Slipframe's window and its lab share: the flags that choose a race, and its report.

mod author_laps;
mod takeover;
pub mod time_trial;

pub use author_laps::AuthorLap;
pub use takeover::{RecordedDriver, Takeover};

use serde_json::{Value, json};
use slipframe_message::{Message, message, shown_as_message};
use slipframe_rollback::{MatchResult, Outcome, Replay, ReplayError};
use slipframe_rules::{
    Bot, BotLevel, CarChoice, CarModel, MAX_LAPS, RaceFrameRules, RaceMode, RaceOptions,
    RulesError, Scale, Track, TrackError, Tuning,
};
use slipframe_tracks::{ReadError, import, read_bytes, remark_on_name};
use std::path::Path;
use std::str::FromStr;

/// Flags that choose a race.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Race", about = None, long_about = None)]
#[non_exhaustive]
pub struct RaceFlags {
    /// A built-in track, or a TOML, CSV, GeoJSON, GPX, KML or SVG file. Online, the host's choice counts
    #[arg(long, value_name = "NAME|FILE", default_value = "oval")]
    pub track: String,
    /// Resize the track by this factor
    #[arg(long, value_name = "X", default_value = "1")]
    pub scale: Scale,
    /// A race over some laps, or a duel for points, which has no laps
    #[arg(
        long,
        value_name = "race|duel",
        default_value = "race",
        ignore_case = true,
        hide_possible_values = true
    )]
    mode: Mode,
    /// Give the car behind a tow. Such a race sets no record
    #[arg(long)]
    catch_up: bool,
    /// Laps to race
    #[arg(long, value_name = "N", default_value_t = RaceOptions::default().laps, value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_LAPS)))]
    pub laps: u8,
    /// Let the cars shoot
    #[arg(long)]
    pub weapons: bool,
    /// Start from the other sides of the grid, as in a rematch
    #[arg(long)]
    pub swap_grid: bool,
    /// Your car: coupe, formula, speedster or truck
    #[arg(long, value_name = "NAME", value_parser = for_each_seat::<CarModel>)]
    car: Option<[CarModel; 2]>,
    /// Seed for the bot
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How well the bot drives: easy, medium or hard
    #[arg(long = "bot-level", value_name = "LEVEL", default_value = "hard", value_parser = for_each_seat::<BotLevel>)]
    pub bot_levels: [BotLevel; 2],
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Mode {
    Race,
    Duel,
}

impl RaceFlags {
    /// The race that the flags describe, with the standard tuning.
    pub fn rules(&self) -> Result<RaceFrameRules, SetupError> {
        let mode = match (self.mode, self.catch_up) {
            (Mode::Race, false) => RaceMode::Race,
            (Mode::Race, true) => RaceMode::CatchUp,
            (Mode::Duel, false) => RaceMode::Duel,
            (Mode::Duel, true) => return Err(SetupError::CatchUpInDuel),
        };
        let Self { laps, weapons, swap_grid, .. } = *self;
        let options = RaceOptions { laps, weapons, swap_grid, mode };
        let track = load_track(&self.track, self.scale)?;
        let cars = self.car.unwrap_or_default().map(|model| CarChoice::new(model, 0));
        Ok(RaceFrameRules::new(track, Tuning::standard(), options)?.with_cars(cars))
    }

    /// This player's car, if the flags name one. Online, it goes to `Peer::set_choice`.
    pub fn car(&self) -> Option<CarChoice> {
        self.car.map(|[model, _]| CarChoice::new(model, 0))
    }

    /// This player's bot, whichever seat it gets.
    pub fn bot(&self, rules: &RaceFrameRules, seat: usize) -> Bot {
        Bot::new(rules, seat, self.bot_levels[0], self.seed)
    }

    /// One of the two bots of an offline race.
    pub fn bot_of_seat(&self, rules: &RaceFrameRules, seat: usize) -> Bot {
        Bot::new(rules, seat, self.bot_levels[seat], self.seed)
    }
}

fn for_each_seat<T: FromStr<Err = String>>(text: &str) -> Result<[T; 2], String> {
    let (one, other) = text.split_once(',').unwrap_or((text, text));
    Ok([one.parse()?, other.parse()?])
}

/// Why a race cannot be set up.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SetupError {
    NoSuchTrack { name: String },
    Unreadable(ReadError),
    BadTrack { name: String, cause: TrackError },
    CatchUpInDuel,
    Rules(RulesError),
}

impl SetupError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::NoSuchTrack { name } => message!(
                "setup-no-such-track",
                "{name} is neither a file nor a built-in track ({tracks})",
                name = format!("{name:?}"),
                tracks = Track::built_in_names().collect::<Vec<_>>().join(", ")
            ),
            Self::Unreadable(error) => error.message(),
            Self::BadTrack { name, cause } => {
                message!("setup-bad-track", "{name}: {cause}", name, cause)
            }
            Self::CatchUpInDuel => message!(
                "setup-catch-up-in-duel",
                "--catch-up is for races: a duel keeps its cars together by itself"
            ),
            Self::Rules(error) => error.message(),
        }
    }
}

shown_as_message!(SetupError);

impl std::error::Error for SetupError {}

impl From<ReadError> for SetupError {
    fn from(error: ReadError) -> Self {
        Self::Unreadable(error)
    }
}

impl From<RulesError> for SetupError {
    fn from(error: RulesError) -> Self {
        Self::Rules(error)
    }
}

/// A built-in track by its name, or else a track file or a replay's track.
pub fn load_track(name_or_path: &str, scale: Scale) -> Result<Track, SetupError> {
    let (track, _) = load_track_with_notes(name_or_path, scale)?;
    if let Some(remark) = remark_on_name(track.name()) {
        tracing::warn!("{remark}");
    }
    Ok(track)
}

/// The file that [`load_track`] would read. A built-in track has none.
pub fn track_file(name_or_path: &str) -> Option<&Path> {
    Track::built_in(name_or_path).is_none().then(|| Path::new(name_or_path))
}

/// As [`load_track`], with a sentence on each guess that reading the file took.
pub fn load_track_with_notes(
    name_or_path: &str,
    scale: Scale,
) -> Result<(Track, Vec<Message>), SetupError> {
    let (name, path) = (name_or_path.to_owned(), Path::new(name_or_path));
    let resized = |track: &Track| track.scaled(scale).map(|track| (track, Vec::new()));
    let read = match Track::built_in(name_or_path) {
        Some(track) => resized(&track),
        None if !path.exists() => return Err(SetupError::NoSuchTrack { name }),
        None if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("slip")) => {
            let replay = Replay::<RaceFrameRules>::load(path);
            let unreadable = |cause: ReplayError| ReadError {
                path: path.into(),
                cause: std::io::Error::other(cause.message()),
            };
            resized(replay.map_err(unreadable)?.game().track())
        }
        None => {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let bytes = read_bytes(path, import::MAX_FILE_BYTES)?;
            import::read(&file_name, &bytes, scale).map(|it| (it.track, it.notes))
        }
    };
    read.map_err(|cause| SetupError::BadTrack { name, cause })
}

/// Each car's lap times, recomputed from the inputs.
pub fn lap_times_ms(replay: &Replay<RaceFrameRules>) -> [Vec<u32>; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for state in replay.states() {
        for (seat, times) in times.iter_mut().enumerate() {
            let car = state.car(seat);
            times.extend(car.last_lap_ms().filter(|_| car.laps_done() as usize > times.len()));
        }
    }
    times
}

/// A track's name for a result. Anyone can call a track "Oval", so this goes by its geometry.
pub fn track_label(track: &Track) -> String {
    match (track.built_in_name(), track.name()) {
        (Some(built_in), name) if built_in == name => name.to_owned(),
        (Some(built_in), name) => format!("{built_in} (renamed {name:?})"),
        (None, name) => format!("{name:?} (not a built-in track)"),
    }
}

/// As `--mode` has it.
pub fn mode_flag(rules: &RaceFrameRules) -> &'static str {
    if rules.is_duel() { "duel" } else { "race" }
}

/// Whether the race had not ended where its recording stops, as when a spectator leaves.
pub fn stops_before_the_end(result: &MatchResult<RaceFrameRules>) -> bool {
    result.outcome == Outcome::Abandoned && !result.replay.is_complete()
}

/// As [`report`], for a race that went on after its spectator had left. It has no outcome.
pub fn report_so_far(result: &MatchResult<RaceFrameRules>) -> Value {
    let mut report = report(result);
    report["outcome"] = Value::Null;
    report
}

/// A race's result as `--json` prints it.
pub fn report(result: &MatchResult<RaceFrameRules>) -> Value {
    let MatchResult { outcome, state, replay, .. } = result;
    let track = replay.game().track();
    let text = |path: &Path| path.display().to_string();
    let mut report = result.stats.map_or_else(|| json!({}), |stats| json!(stats));
    if let Some(stats) = result.stats {
        report["relayed"] = json!(stats.path != slipframe_rollback::Path::Direct);
    }
    let race = json!({
        "race_id": replay.match_id().to_string(),
        "outcome": outcome.name(),
        "winner": outcome.winner(),
        "frames": result.frames,
        "checksum": format!("{:016x}", state.checksum()),
        "laps": ([0, 1].map(|seat| state.car(seat).laps_done())),
        "mode": mode_flag(replay.game()),
        "catch_up": replay.game().options().mode == RaceMode::CatchUp,
        "points": replay.game().duel(state).map(|duel| duel.points()),
        "lap_times_ms": lap_times_ms(replay),
        "contacts": state.contacts(),
        "respawns": state.respawns(),
        "apart_frames": replay.apart_frames(),
        "players": replay.players(),
        "cars": (replay.game().cars().map(|car| car.model)),
        "track": track.name(),
        "track_hash": format!("{:016x}", track.hash()),
        "built_in_track": track.built_in_name(),
        "standard_tuning": replay.game().has_standard_tuning(),
        "complete": replay.is_complete(),
        "verified": result.verified,
        "replay": result.replay_path.as_deref().map(text),
        "taken_over_at": replay.taken_over_at(),
        "network_record": result.network_record.as_deref().map(text),
        "desync_reports": result.desync_reports.iter().map(|path| text(path)).collect::<Vec<_>>(),
        "notes": result.notes.iter().map(Message::english).collect::<Vec<_>>(),
    });
    for (key, value) in race.as_object().into_iter().flatten() {
        report[key] = value.clone();
    }
    report
}
