//! Logging in to a league, and the commands that do nothing else online: `trial` and `account`.

use crate::output::Report;
use crate::track::draft_of;
use crate::usual_recording;
use anyhow::{Context, Result};
use serde_json::json;
use slipframe_netcode::RecordFlags;
use slipframe_netcode::league::protocol::Profile;
use slipframe_netcode::league::{KnownLeagues, League, LeagueError, PlayerKey, TrialStream};
use slipframe_netcode::racing::{RaceFlags, time_trial::empty_seat, track_file};
use slipframe_rollback::{FRAMES_PER_SECOND, Fingerprint, LocalMatch, ServerAddress};
use slipframe_rules::{RaceFrameRules, RaceOptions, Tuning};
use slipframe_tracks::{design, refuse_own_input};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args, Debug)]
pub struct KeyFlag {
    /// The player's key, which is made if the file is missing [default: lab.key in the settings folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Trust the league with this ID at this address, though its key has changed or you know it at another
    #[arg(long, value_name = "ID")]
    accept_league: Option<Fingerprint>,
}

#[derive(clap::Args)]
pub struct Login {
    /// The league: host, host:port, or a ws:// or wss:// URL
    #[arg(long, value_name = "URL")]
    server: ServerAddress,
    #[command(flatten)]
    key: KeyFlag,
}

#[derive(clap::Args)]
pub struct TrialArgs {
    #[command(flatten)]
    login: Login,
    /// The name to sign up with, if the key is new to the league
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Publish the track to the league, by driving one lap of it
    #[arg(long, conflicts_with = "laps")]
    publish: bool,
    #[command(flatten)]
    record: RecordFlags,
    #[command(flatten)]
    race: RaceFlags,
}

#[derive(clap::Args)]
pub struct AccountArgs {
    #[command(flatten)]
    login: Login,
    /// Sign up with this name, or change to it
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Remove this player from the league, for good. It must be the key's own name
    #[arg(long, value_name = "NAME", conflicts_with = "name")]
    delete: Option<String>,
    /// Take back a track that this player has published, with everybody's times on it. HASH is as
    /// in the address of its page
    #[arg(long, value_name = "HASH", conflicts_with_all = ["name", "delete"], value_parser = track_hash)]
    withdraw: Option<u64>,
}

fn track_hash(text: &str) -> Result<u64, &'static str> {
    u64::from_str_radix(text.trim(), 16).map_err(|_| "expected 16 hexadecimal digits")
}

impl KeyFlag {
    fn path(&self) -> Result<PathBuf> {
        let path = self.key.clone().or_else(PlayerKey::lab_path);
        path.context("there is no home folder for a key: pass --key FILE")
    }

    pub fn open(
        &self,
        server: &ServerAddress,
        record: Option<&Path>,
    ) -> Result<(PlayerKey, League)> {
        let path = self.path()?;
        let (key, known) = (PlayerKey::open(&path)?, KnownLeagues::beside(&path));
        refuse_own_input(record, [Some(&*path), known.path()])?;
        let league = League::new(server.clone(), key.clone(), known);
        Ok((key, self.accept_league.into_iter().fold(league, League::accepting)))
    }

    /// The outer error is bad input, and the inner one is the league's.
    pub fn sign_up(
        &self,
        server: &ServerAddress,
        name: Option<&str>,
        record: &RecordFlags,
    ) -> Result<Result<(League, Profile), LeagueError>> {
        let (key, league) = self.open(server, record.record.as_deref())?;
        let [a, b, c, ..] = key.public();
        let profile = league.sign_up(name.unwrap_or(&format!("Bot {a:02x}{b:02x}{c:02x}")));
        if let (Ok(profile), Some(name)) = (&profile, name)
            && profile.name != name.trim()
        {
            tracing::warn!("this key is {:?}; `account --name` renames it", profile.name);
        }
        Ok(profile.map(|profile| (league, profile)))
    }
}

pub fn league_failure(error: LeagueError) -> Report {
    match &error {
        LeagueError::Unexpected(league) => {
            Report::failure(format!("{error} To accept it, add --accept-league {}", league.id))
                .with("league_id", league.id.to_string())
        }
        _ => Report::failure(error),
    }
}

pub fn trial(args: &TrialArgs) -> Result<Report> {
    refuse_own_input(args.record.record.as_deref(), [track_file(&args.race.track)])?;
    let (mut rules, recording) = (args.race.rules()?, args.record.recording(usual_recording())?);
    let options = rules.options();
    anyhow::ensure!(
        options == RaceOptions { laps: options.laps, ..RaceOptions::default() },
        "a ranked time trial has no --weapons, --swap-grid, --catch-up or --mode duel"
    );
    let draft = args.publish.then(|| draft_of(rules.track(), &args.race.track));
    if let Some(draft) = &draft {
        let track = design::check(draft).map_err(|fault| anyhow::anyhow!(fault.cause))?;
        let options = RaceOptions { laps: 1, ..rules.options() };
        rules = RaceFrameRules::new(track, Tuning::standard(), options)?.with_cars(rules.cars());
    }
    let (league, profile) =
        match args.login.key.sign_up(&args.login.server, args.name.as_deref(), &args.record)? {
            Ok(signed_up) => signed_up,
            Err(error) => return Ok(league_failure(error)),
        };
    let rules = rules.clone().with_cars([rules.cars()[0]; 2]);
    let mut bot = args.race.bot(&rules, 0);
    let mut stream = match &draft {
        Some(draft) => TrialStream::publishing(&league, &rules, draft),
        None => TrialStream::begin(&league, &rules),
    };
    let mut race = LocalMatch::new(rules, [profile.name, "Nobody".to_owned()], &recording);
    let started = Instant::now();
    tracing::info!("driving");
    while !race.is_over() && stream.outcome().is_none() {
        let due = started + Duration::from_secs(race.frame().into()) / FRAMES_PER_SECOND;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let input = bot.drive(race.state());
        race.advance([input, empty_seat(race.state())]);
        stream.push(input);
    }
    // Once the league has refused it, the rest of the run is for the local replay alone.
    let is_over = |race: &LocalMatch<_>| race.is_over() || race.frame() > 600 * FRAMES_PER_SECOND;
    while !is_over(&race) {
        race.advance([bot.drive(race.state()), empty_seat(race.state())]);
    }
    let report = Report::of_race(&race.finish());
    let outcome = loop {
        match stream.outcome() {
            Some(outcome) => break outcome,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    Ok(match outcome {
        Err(error) => report.failed(error),
        Ok(timed) => {
            let [lap_s, best_s] =
                [timed.lap_ms, timed.entry.lap_ms].map(|ms| f64::from(ms) / 1000.0);
            let news = format!(
                "Lap {lap_s:.3} s. Your best, {best_s:.3} s, is number {}.",
                timed.entry.rank
            );
            (report.headed(&news).with("lap_ms", timed.lap_ms))
                .with("personal_best", timed.is_best)
                .with("published", timed.has_published)
                .with("week_rank", timed.week_entry.as_ref().map(|entry| entry.rank))
                .with("rank", timed.entry.rank)
        }
    })
}

pub fn account(args: &AccountArgs) -> Result<Report> {
    let (key, league) = args.login.key.open(&args.login.server, None)?;
    let report = league.profile().and_then(|known| match (known, &args.name, &args.delete) {
        (known, _, Some(name)) => delete(&league, known, name),
        (Some(_), Some(name), _) => league.rename(name).map(describe),
        (None, Some(name), _) => league.sign_up(name).map(describe),
        (known, ..) if let Some(hash) = args.withdraw => league.withdraw(hash).map(|()| {
            let report = known.map_or_else(|| no_player(String::new()), describe);
            report.headed("The track is withdrawn.").with("withdrawn", format!("{hash:016x}"))
        }),
        (Some(profile), ..) => Ok(describe(profile)),
        (None, ..) => Ok(no_player("This key is not a player of the league.".to_owned())),
    });
    let (mut report, public_key) = (report.unwrap_or_else(league_failure), key.public_text());
    if let Some(id) = league.id() {
        report = report.followed_by(&format!("League ID: {id}")).with("league_id", id.to_string());
    }
    Ok(report.followed_by(&format!("Public key: {public_key}")).with("public_key", public_key))
}

fn delete(league: &League, known: Option<Profile>, named: &str) -> Result<Report, LeagueError> {
    // No two players' names differ only so.
    let plain = |name: &str| name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let cause = match known.map(|profile| profile.name) {
        Some(name) if plain(&name) == plain(named) => {
            league.delete()?;
            return Ok(no_player(format!("{name} has left the league.")));
        }
        Some(name) => format!("this key is {name:?}, and not {named:?}"),
        None => "this key is not a player of the league".to_owned(),
    };
    Ok(Report::failure(format!("{cause}, so nobody was deleted; --key chooses another")))
}

fn no_player(text: String) -> Report {
    Report::new(text, json!({ "name": null }))
}

fn describe(Profile { name, rating, wins, losses, is_banned }: Profile) -> Report {
    let ban = if is_banned { ", and is banned" } else { "" };
    Report::new(
        format!("{name}: rating {rating}, won {wins}, lost {losses}{ban}"),
        json!({
            "name": name,
            "rating": rating.points,
            "provisional": rating.is_provisional,
            "wins": wins,
            "losses": losses,
            "banned": is_banned,
        }),
    )
}
