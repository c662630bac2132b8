//! What the scenarios share: a private network, and programs to start and wait for.

mod badlink;
mod browser;
mod capture;
mod deploy;
mod forwarder;
#[path = "../../tools/isolation.rs"]
mod isolation;
mod league;
mod league_player;
mod metrics;
mod postgres;
mod program;
mod races;
mod screen_reader;
mod sound_card;
mod window;

pub use badlink::{Badlink, FROM_DIRECT_RACE, was_told_of};
pub use browser::{Browser, ENTER};
pub use capture::Capture;
pub use forwarder::{Forwarder, LinkFault};
pub use league::{PAGES, api, fetch, header_of, next_caller, rating_of, wait_until};
pub use league_player::{LeaguePlayer, Sender, block_on, quick_race, refusal};
pub use metrics::wait_for_metric;
pub use postgres::POSTGRES;
pub use program::{Finished, Program};
pub use races::{
    MID_RACE, assert_abandoned, assert_finished_on, assert_race_finished, assert_won_by_forfeit,
    ways_to_server,
};
pub use sound_card::SAMPLE_RATE;
pub use window::Window;

use std::path::{Path, PathBuf};
use std::process::Command;

/// The address of the server that [`World::server`] starts.
pub const SERVER: &str = "ws://10.77.0.1:3536";

/// Runs a test's body in a private network.
pub fn isolated(body: impl FnOnce(&World)) {
    isolation::run_isolated(body, |body| body(&World::new()));
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// A program or example that Cargo built, such as `slipframe-lab` or `examples/tug_of_war`.
pub fn binary(name: &str) -> PathBuf {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
    assert!(path.exists(), "{} is not built: run scripts/test", path.display());
    path
}

/// An empty folder that is the working folder and the home of every program started from it.
pub struct World {
    folder: tempfile::TempDir,
}

impl World {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `program` is a path or a name on `PATH`. `arguments` are split at spaces.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments.split_whitespace())
            .current_dir(self.folder.path())
            .env("HOME", self.folder.path());
        for variable in ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "RUST_LOG"] {
            command.env_remove(variable);
        }
        command
    }

    /// Starts one of our own programs.
    pub fn start(&self, name: &str, arguments: &str) -> Program {
        Program::start(&mut self.command(binary(name), arguments))
    }

    /// Starts a signaling server at [`SERVER`]. Only for use inside [`isolated`].
    pub fn server(&self) -> Program {
        self.server_with("")
    }

    pub fn server_with(&self, flags: &str) -> Program {
        let server = self.start("slipframe-signaling", &format!("--listen 0.0.0.0:3536 {flags}"));
        server.wait_for_log("3536");
        server
    }

    /// Starts a lab bot in the room `TEST`.
    pub fn peer(&self, arguments: &str) -> Program {
        self.peer_in("TEST", arguments)
    }

    pub fn peer_in(&self, room: &str, arguments: &str) -> Program {
        self.start(
            "slipframe-lab",
            &format!("peer --json --server {SERVER} --room {room} {arguments}"),
        )
    }

    /// Starts a lab bot, and waits until it is sure to be the host.
    pub fn host(&self, arguments: &str) -> Program {
        let host = self.peer(arguments);
        host.wait_for_log("waiting for a player");
        host
    }

    /// Runs a lab command to its end, with `--json`.
    pub fn lab(&self, arguments: &str) -> Finished {
        self.start("slipframe-lab", &format!("{arguments} --json")).finish()
    }

    /// Checks that a race's replay verifies to the result that was reported.
    #[track_caller]
    pub fn assert_replay_verifies(&self, report: &serde_json::Value) {
        let verified =
            self.lab(&format!("replay verify {}", report["replay"].as_str().unwrap())).success();
        assert_same_result(report, &verified);
    }
}

#[track_caller]
pub fn assert_same_result(a: &serde_json::Value, b: &serde_json::Value) {
    assert!(a["checksum"].is_string(), "{a}");
    for key in ["outcome", "winner", "frames", "checksum", "laps"] {
        assert_eq!(a[key], b[key], "{key} differs between\n{a}\n{b}");
    }
}
