//! A ready-made command line, from which a game gets its [`Session`].

use crate::game::BevyGame;
use crate::session::Session;
use crate::setup::Setup;
use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use slipframe_rollback::host::Host;
use slipframe_rollback::{
    Interrupted, Invitation, Meeting, Peer, PeerSettings, Recording, Replay, RoomCode,
    ServerAddress, Spectator, replay_command,
};
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// It goes through the server, which adds to the way.
const QUICK_MATCH_MAX_RTT_MS: u32 = 700;

/// How to play, as a clap subcommand.
#[derive(Clone, Debug, Subcommand)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub enum Start {
    /// Play both seats on this computer
    Local,
    /// Host with no server, and print an invitation to send to a friend
    Invite {
        /// Admit only this computer's own networks, and ask nothing of the router
        #[arg(long)]
        lan: bool,
    },
    /// Join a friend
    Join {
        /// Their invitation, or SERVER#CODE
        invitation: Invitation,
    },
    /// Meet in a room on a signaling server. The first to come is the host
    Room {
        /// The server's address
        server: ServerAddress,
        /// The room's code
        code: RoomCode,
    },
    /// Play the next stranger on a signaling server
    Quick {
        /// The server's address
        server: ServerAddress,
    },
    /// Watch a room's matches
    Watch {
        /// The host's invitation, or SERVER#CODE
        invitation: Invitation,
    },
    /// Watch a replay
    View {
        /// A .slip file
        file: PathBuf,
    },
    /// Check or explain replays, with no window: verify, info, export, diff or inspect
    Replay {
        /// For example: inspect match.slip --html match.html
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

/// The library's defaults, with replays and journals in the game's own folder among the user's data.
pub fn default_settings<G: BevyGame>() -> PeerSettings {
    let mut settings = PeerSettings::default();
    if let Some(folders) = directories::ProjectDirs::from("", "", G::NAME) {
        settings.recording = Recording::Folder(folders.data_dir().join("replays"));
        settings.rejoin_folder = Some(folders.data_dir().join("unfinished"));
    }
    settings
}

impl<G: BevyGame> Session<G> {
    /// Reads the program's arguments as a [`Start`], and opens that with the [`default_settings`].
    /// Call it before you add `DefaultPlugins`, so that `replay` and `--help` need no display.
    pub fn from_command_line(game: G) -> Self {
        Self::from_arguments(Command::new(G::NAME), |_| Ok(game))
    }

    /// The same, for a game whose options are flags that come before the command.
    pub fn from_command_line_with_options() -> Self
    where
        G: Args,
    {
        Self::from_arguments(G::augment_args(Command::new(G::NAME)), G::from_arg_matches)
    }

    fn from_arguments(
        command: Command,
        game: impl FnOnce(&ArgMatches) -> Result<G, clap::Error>,
    ) -> Self {
        let command = Start::augment_subcommands(command).about(G::NAME);
        let matches = command.subcommand_required(true).arg_required_else_help(true).get_matches();
        let parsed =
            Start::from_arg_matches(&matches).and_then(|start| Ok((start, game(&matches)?)));
        let (start, game) = parsed.unwrap_or_else(|error| error.exit());
        start.session(game, default_settings::<G>())
    }
}

impl Start {
    /// The session prints its [status](Session::status) whenever that changes. A game that was
    /// killed in an online match within the last 30 seconds goes back into that match instead.
    ///
    /// As clap does, this exits the program if there is nothing to play: after `replay`, or with 2
    /// for a file that cannot be read or a server that cannot start.
    pub fn session<G: BevyGame>(self, game: G, settings: PeerSettings) -> Session<G> {
        let mut session = self.open(game, settings).unwrap_or_else(|error| {
            writeln!(std::io::stderr(), "error: {error}").ok();
            std::process::exit(2)
        });
        session.printed_status = Some(String::new());
        session
    }

    fn open<G: BevyGame>(self, game: G, settings: PeerSettings) -> Result<Session<G>, String> {
        game.check().map_err(|cause| format!("the options are refused: {cause}"))?;
        let is_online = matches!(
            self,
            Self::Invite { .. } | Self::Join { .. } | Self::Room { .. } | Self::Quick { .. }
        );
        let journals = settings.rejoin_folder.as_deref().filter(|_| is_online);
        if let Some(mut interrupted) = journals.and_then(|it| Interrupted::in_folder(it).next()) {
            let host = Host::again(&mut interrupted, None).map_err(cannot_host)?;
            let peer = Peer::rejoin(interrupted, settings);
            return Ok(match host {
                Some(host) => Session::hosting(peer, host),
                None => Session::online(peer),
            });
        }
        let connect = |server: &_, meeting| {
            Peer::connect(server, meeting, Setup::new(game.clone()), settings.clone())
        };
        Ok(match self {
            Self::Local => Session::local(game, settings.recording),
            Self::Invite { lan } => {
                let host =
                    if lan { Host::for_local_networks() } else { Host::for_the_internet(None) };
                let host = host.map_err(cannot_host)?;
                Session::hosting(connect(host.server(), Meeting::Room(host.room().clone())), host)
            }
            Self::Join { invitation } => {
                Session::online(connect(&invitation.server, Meeting::Join(invitation.room)))
            }
            Self::Room { server, code } => Session::online(connect(&server, Meeting::Room(code))),
            Self::Quick { server } => Session::online(connect(
                &server,
                Meeting::Quick { max_rtt_ms: QUICK_MATCH_MAX_RTT_MS },
            )),
            Self::Watch { invitation: Invitation { server, room } } => {
                Session::watching(Spectator::connect(&server, room, settings.recording))
            }
            Self::View { file } => Session::replay(
                Replay::load(&file).map_err(|error| format!("{}: {error}", file.display()))?,
            ),
            Self::Replay { arguments } => {
                let exit_code = replay_command::<Setup<G>>(arguments);
                std::process::exit(
                    (0..=u8::MAX).find(|it| ExitCode::from(*it) == exit_code).unwrap_or(1).into(),
                )
            }
        })
    }
}

fn cannot_host(error: std::io::Error) -> String {
    format!("cannot start the server inside this game: {error}")
}
