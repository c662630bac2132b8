//! The command line, and the process around the window.

use std::io::Write;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::prelude::*;
use clap::{Args, Parser, Subcommand};
use slipframe_netcode::racing::{RaceFlags, track_file};
use slipframe_netcode::{PlayerFlags, RecordFlags};
use slipframe_netcode::{PlayerPlan, Venue};
use slipframe_rollback::{
    Invitation, Meeting, PathChoice, Phase, Recording, ReplayError, RoomCode, ServerAddress,
};
use slipframe_rules::CarChoice;
use slipframe_signaling::Server;
use slipframe_tracks::refuse_own_input;

use crate::app;
use crate::demo::{self, BotWindow, DemoWindow};
use crate::desktop::{self, GraphicsFailure};
use crate::editor::Document;
use crate::language::{self, Language};
use crate::logging;
use crate::navigation::{Screen, start_on};
use crate::process::{FinishOnDrop, Process};
use crate::screens::editor::Wanted;
use crate::screens::rejoin;
use crate::session::online::{Online, RoomPlan};
use crate::session::rejoin::InterruptedRace;
use crate::session::viewer::Viewer;
use crate::session::watch::{Watch, WatchPlan};
use crate::storage::{Folders, Settings, SettingsFile, Source};

const USUAL_SIZE: UVec2 = uvec2(1280, 720);

/// A two-player top-down racer. With no command, opens the title screen.
#[derive(Parser)]
#[command(name = "slipframe", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// The window's size [default: 1280x720]
    #[arg(long, global = true, value_name = "WxH", value_parser = window_size, help_heading = "Window")]
    window: Option<UVec2>,
    /// Draw at most this many frames a second. The race itself always runs at 60
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000), help_heading = "Window")]
    max_fps: Option<u32>,
}

#[derive(Subcommand)]
enum Command {
    /// Race a bot in a second window, over WebRTC through a server of your own
    Demo(RaceArgs),
    /// Race whoever else comes to a room
    Race {
        #[command(flatten)]
        room: Room,
        #[command(flatten)]
        args: RaceArgs,
        /// Be the demo's second window: small, silent, and gone with the first
        #[arg(long, hide = true)]
        companion: bool,
    },
    /// Watch the races in a room
    Watch {
        #[command(flatten)]
        room: Room,
        #[command(flatten)]
        scripting: Scripting,
        /// `auto` and `server` watch through the server. `direct` shows the host your address,
        /// and needs a host who chose it too [default: auto]
        #[arg(long, value_name = "auto|direct|server")]
        path: Option<PathChoice>,
        #[command(flatten)]
        record: RecordFlags,
    },
    /// Open a replay in the viewer
    Replay {
        /// A .slip file
        file: PathBuf,
    },
    /// Open the track editor
    Edit {
        /// A TOML file to edit in place, or any other track or replay to edit a copy of
        file: Option<PathBuf>,
    },
}

#[derive(Args)]
struct Room {
    /// The signaling server: host, host:port, ws://… or wss://… [default: the one in your settings]
    #[arg(long, value_name = "URL")]
    server: Option<ServerAddress>,
    /// The room's code
    #[arg(long, value_name = "CODE", required_unless_present = "invitation")]
    room: Option<RoomCode>,
    /// In place of those two: an invitation, or a message that has one in it. A host who has no
    /// server sees your address
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["server", "room"])]
    invitation: Option<Invitation>,
}

#[derive(Args)]
struct RaceArgs {
    /// Let a bot drive your car
    #[arg(long)]
    bot: bool,
    #[command(flatten)]
    scripting: Scripting,
    #[command(flatten)]
    race: RaceFlags,
    #[command(flatten)]
    player: PlayerFlags,
}

#[derive(Args)]
struct Scripting {
    /// Close after one race, or as soon as the connection fails
    #[arg(long)]
    exit_after_race: bool,
    /// Print each race's result as a line of JSON
    #[arg(long)]
    json: bool,
}

fn window_size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|pixels| (120..=8192).contains(pixels));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some(uvec2(side(width)?, side(height)?)));
    size.ok_or_else(|| "use a width and a height from 120 to 8192, as in 1280x720".to_owned())
}

impl Room {
    /// `path` is the flag's.
    fn destination(
        &self,
        settings: &Settings,
        path: Option<PathChoice>,
    ) -> anyhow::Result<Invitation> {
        if let Some(invitation) = &self.invitation {
            anyhow::ensure!(
                !invitation.server.is_in_a_game()
                    || path.unwrap_or(settings.path()) != PathChoice::Server,
                "this invitation shows the host your address, which Hide my address or --path server \
                 would hide: to follow it all the same, give --path auto"
            );
            return Ok(invitation.clone());
        }
        let server = self.server.clone().map_or_else(|| settings.server_address(), Ok)?;
        Ok(Invitation { server, room: self.room.clone().expect("clap asks for one or the other") })
    }
}

impl RaceArgs {
    fn plan(
        &self,
        server: ServerAddress,
        meeting: Meeting,
        settings: &Settings,
        folders: &Folders,
        is_rejoining: bool,
    ) -> anyhow::Result<RoomPlan> {
        let apply = if is_rejoining { PlayerFlags::apply_after_crash } else { PlayerFlags::apply };
        let model = self.race.car().unwrap_or(settings.car).model;
        let player = PlayerPlan {
            venue: Venue::Friendly { server, meeting },
            rules: self.race.rules()?,
            opening: None,
            car: CarChoice::new(model, settings.car.colour),
            settings: apply(&self.player, settings.for_peer(folders))?,
        };
        Ok(RoomPlan {
            player,
            hosted: None,
            starts_ready: true,
            bot: self.bot.then(|| self.race.clone()),
        })
    }
}

/// What the window opens on, checked before there is a window.
enum Opening {
    Title,
    Demo(RoomPlan, Server),
    Race(RoomPlan, Option<Box<InterruptedRace>>),
    Watch(WatchPlan),
    Replay(Box<Viewer>),
    Edit(Box<Wanted>),
}

impl Cli {
    fn refuse_to_record_over_input(&self, folders: &Folders) -> std::io::Result<()> {
        let (flags, track) = match &self.command {
            Some(Command::Demo(args) | Command::Race { args, .. }) => {
                (&args.player.record, track_file(&args.race.track))
            }
            Some(Command::Watch { record, .. }) => (record, None),
            _ => return Ok(()),
        };
        let (settings, key, leagues) = (folders.settings(), folders.key(), folders.known_leagues());
        refuse_own_input(
            flags.record.as_deref(),
            [track, Some(&*settings), Some(&*key), leagues.path()],
        )
    }

    fn opening(&self, settings: &Settings, folders: &Folders) -> anyhow::Result<Opening> {
        self.refuse_to_record_over_input(folders)?;
        Ok(match &self.command {
            None => Opening::Title,
            Some(Command::Demo(args)) => {
                let server = Server::start((Ipv4Addr::LOCALHOST, 0).into())
                    .context("cannot start the demo's server")?;
                let address = server.address().to_string().parse()?;
                let mut plan = args.plan(
                    address,
                    Meeting::Room(RoomCode::random()),
                    settings,
                    folders,
                    false,
                )?;
                // Its server would not outlast a crash.
                plan.player.settings.rejoin_folder = None;
                plan.player.settings.keep_room = false;
                Opening::Demo(plan, server)
            }
            Some(Command::Race { room: flags, args, companion }) => {
                let Invitation { server, room } = flags.destination(settings, args.player.path)?;
                let name = args.player.name.clone().unwrap_or_else(|| settings.player_name());
                let interrupted =
                    InterruptedRace::all(folders).find(|it| it.was_of(&name, &server, &room));
                let meeting = if flags.invitation.is_some() {
                    Meeting::Join(room)
                } else {
                    Meeting::Room(room)
                };
                let mut plan =
                    args.plan(server, meeting, settings, folders, interrupted.is_some())?;
                plan.player.settings.rejoin_folder.take_if(|_| *companion);
                Opening::Race(plan, interrupted.map(Box::new))
            }
            Some(Command::Watch { room, record, path, .. }) => {
                let Invitation { server, room } = room.destination(settings, *path)?;
                Opening::Watch(WatchPlan {
                    server,
                    room,
                    recording: record.recording(Recording::Folder(folders.replays()))?,
                    path: path.unwrap_or(settings.path()),
                    known_leagues: folders.known_leagues(),
                })
            }
            Some(Command::Replay { file }) => Opening::Replay(Box::new(
                Viewer::open(file).with_context(|| file.display().to_string())?,
            )),
            Some(Command::Edit { file }) => Opening::Edit(Box::new(Wanted(
                file.clone().map(Source::Path).map(Document::open).transpose()?,
            ))),
        })
    }

    fn is_bot_window(&self) -> bool {
        matches!(self.command, Some(Command::Race { companion: true, .. }))
    }

    fn process(&self) -> Process {
        let mut process = Process::default();
        if let Some(
            Command::Demo(RaceArgs { scripting, .. })
            | Command::Race { args: RaceArgs { scripting, .. }, .. }
            | Command::Watch { scripting, .. },
        ) = &self.command
        {
            (process.prints_json, process.exits_after_race) =
                (scripting.json, scripting.exit_after_race);
        }
        process.exits_when_alone = self.is_bot_window();
        process
    }

    fn demo_window(&self) -> Option<DemoWindow> {
        match self.command {
            Some(Command::Demo(_)) => Some(DemoWindow::Player { chosen_size: self.window }),
            _ => self.is_bot_window().then_some(DemoWindow::Bot),
        }
    }

    fn window(&self) -> Window {
        let title =
            if self.is_bot_window() { tr!("demo-window-title") } else { "Slipframe".to_owned() };
        let window = Window {
            title,
            name: Some("slipframe".to_owned()),
            resolution: self.window.unwrap_or(USUAL_SIZE).into(),
            ..default()
        };
        match self.demo_window() {
            Some(role) => role.hidden(window),
            None => window,
        }
    }

    /// Opens the bot's window once we hold the room, so that the race is the one that we chose.
    fn open_bot_window(&self, online: &mut Online) -> anyhow::Result<Option<BotWindow>> {
        let phase = online.wait_for_server();
        let (Some(Command::Demo(args)), Some(room), Phase::Waiting) =
            (&self.command, online.venue().code(), phase)
        else {
            return Ok(None);
        };
        let fixed = ["race", "--companion", "--bot", "--name", "Bot", "--no-record"];
        // It reads the player's settings, and must not outvote their lobby.
        let fixed = fixed.into_iter().chain(["--outage=drive"]);
        let arguments = fixed.map(str::to_owned).chain([
            format!("--server={}", online.venue().server()),
            format!("--room={room}"),
            format!("--seed={}", args.race.seed.wrapping_add(1)),
            format!("--bot-level={}", args.race.bot_levels[1]),
        ]);
        BotWindow::open(arguments.chain(self.max_fps.map(|fps| format!("--max-fps={fps}"))))
            .map(Some)
    }
}

/// Runs the `slipframe` command.
pub fn run() -> ExitCode {
    #[cfg(windows)]
    crate::platform::windows::borrow_console();
    let cli = Cli::parse();
    logging::start(Folders::of_user().ok().map(|folders| folders.log()));
    match play(&cli) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            logging::note_failure(&error);
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            #[cfg(windows)]
            crate::platform::windows::show_if_unprinted(&format!("{error:#}"));
            ExitCode::from(if error.downcast_ref().is_some_and(ReplayError::is_failed_check) {
                1
            } else {
                2
            })
        }
    }
}

/// Returns whether the last race, if there was one, ended well.
fn play(cli: &Cli) -> anyhow::Result<bool> {
    let folders = Folders::of_user()?;
    // For a new player's name.
    language::set_current(Language::of_system());
    let (mut file, mut settings) = SettingsFile::open(&folders);
    language::set_current(settings.language());
    let opening = cli.opening(&settings, &folders)?;
    if cli.is_bot_window() {
        (settings.volume, settings.rumble, settings.fullscreen) = (0, false, false);
        file.read_only = true;
    }
    ctrlc::set_handler(TerminalCtrlCHandlerPlugin::gracefully_exit)?;

    let (mut app, process) = (app::open(cli.window())?, cli.process());
    app::add_game(&mut app, folders, (file, settings), process.clone(), cli.max_fps);
    let graphics = app.add_plugins(desktop::plugin).world().resource::<GraphicsFailure>().clone();
    if cfg!(target_os = "macos") {
        app.insert_resource(FinishOnDrop(process.clone()));
    }
    if let Some(role) = cli.demo_window() {
        app.insert_resource(role).add_systems(Startup, demo::place_window);
    }
    if cli.is_bot_window() {
        app.add_systems(Update, demo::announce_bot_window);
    }
    // Kept until the players have said goodbye.
    let mut _demo = None;
    match opening {
        Opening::Title => rejoin::offer_any(&mut app),
        Opening::Demo(plan, server) => {
            let mut online = Online::start(plan, &process);
            _demo = Some((cli.open_bot_window(&mut online)?, server));
            start_on(&mut app, Screen::Room, online);
        }
        Opening::Race(plan, interrupted) => {
            let online = Online::start_or_rejoin(plan, interrupted.map(|race| race.0), &process);
            start_on(&mut app, Screen::Room, online);
        }
        Opening::Watch(plan) => start_on(&mut app, Screen::Watch, Watch::start(plan, &process)),
        Opening::Replay(viewer) => start_on(&mut app, Screen::Viewer, *viewer),
        Opening::Edit(wanted) => start_on(&mut app, Screen::Editor, *wanted),
    }
    app.run();
    graphics.check()?;
    // The window has gone and taken its session with it, which is now saying goodbye.
    Ok(process.finish())
}
