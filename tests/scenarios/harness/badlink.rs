//! A server and two lab bots on three hosts, joined by `tests/tools/badlink`.

use super::{Finished, Program, SERVER, World, binary, in_repository};
use serde_json::Value;

/// For badlink's flags: faults are timed from when the guest is racing on the direct path.
pub const FROM_DIRECT_RACE: &str = "--from racing --from path:.direct";

/// With each address that a bot is told of. Signals are sealed, so badlink cannot see those.
const LOG: &str = "slipframe=info,slipframe_rollback::transport::webrtc::event_loop=debug";

/// Whether a signal has given this address to the bot that wrote `log`.
pub fn was_told_of(log: &str, address: &str) -> bool {
    log.lines().any(|line| line.contains("told of the address") && line.contains(address))
}

pub struct Badlink {
    /// badlink's own flags.
    pub faults: String,
    /// A shell command for the server's host, or nothing.
    pub server: String,
    /// What a and b run: a bot in the room, unless it is replaced.
    pub commands: [String; 2],
    /// Flags for the host, on a, and for the guest, on b.
    pub peers: [String; 2],
    /// Shell commands to run before each bot, ending in `;` or `&`. Those in `&` are waited for.
    pub before: [String; 2],
}

impl Badlink {
    pub fn new(faults: &str) -> Self {
        let server = format!("'{}' --listen 0.0.0.0:3536", binary("slipframe-signaling").display());
        let peers = ["--laps 1".to_owned(), String::new()];
        let commands = ["peer"; 2].map(Self::lab);
        Self { faults: faults.to_owned(), server, commands, peers, before: Default::default() }
    }

    /// With no server: the bot in a home of the first kind invites the one in a home of the second.
    /// `name` is for the invitation's file, and for the capture `NAME.pcap`.
    pub fn between_homes(world: &World, [host, guest]: [&str; 2], name: &str) -> Self {
        let lab = binary("slipframe-lab");
        let forwarded = if host == "forwarded" { "--forwarded 11.0.0.2" } else { "" };
        let commands = [
            format!("'{}' peer --json --invite {name} {forwarded}", lab.display()),
            format!("'{}' peer --json --invitation \"$(cat {name})\"", lab.display()),
        ];
        let link = Self::new(&format!("--homes {host} {guest} --rtt 20 --capture {name}.pcap"));
        Self { server: String::new(), commands, ..link.race(world.short_race()) }
    }

    /// Two bots in a ranked race of so many laps of the oval.
    pub fn ranked(faults: &str, laps: u8) -> Self {
        let league = binary("slipframe-league");
        let flags = format!("--listen 0.0.0.0:3536 --ranked-tracks oval --ranked-laps {laps}");
        let peers = ["a", "b"].map(|name| format!("--ranked --key {name}.key"));
        Self { server: format!("'{}' {flags}", league.display()), peers, ..Self::new(faults) }
    }

    /// Replaces the host's flags, which choose the race.
    pub fn race(mut self, flags: &str) -> Self {
        self.peers[0] = flags.to_owned();
        self
    }

    /// Adds flags for both bots.
    pub fn both(mut self, flags: &str) -> Self {
        self.peers = self.peers.map(|own| format!("{own} {flags}"));
        self
    }

    /// A shell command that runs the lab's `peer` or `watch` in the bots' room.
    pub fn lab(command: &str) -> String {
        let lab = binary("slipframe-lab");
        format!("'{}' {command} --json --server {SERVER} --room TEST", lab.display())
    }

    /// Only for use inside `isolated`.
    pub fn run(&self, world: &World) -> [Finished; 2] {
        self.observe(world).0
    }

    /// As [`run`](Self::run), with badlink's own report.
    pub fn observe(&self, world: &World) -> ([Finished; 2], Value) {
        // The server's host may have more than our server to start.
        let at = if self.faults.contains("--homes") { "11.0.0.1" } else { "10.77.0.1" };
        let wait = format!("until (: </dev/tcp/{at}/3536) 2>/dev/null; do sleep 0.1; done;");
        let (server, wait) =
            if self.server.is_empty() { (":", "") } else { (&*self.server, &*wait) };
        let [a, b] = [0, 1].map(|seat| {
            format!(
                "set -e; {wait} trap wait EXIT; {} {} {}",
                self.before[seat], self.commands[seat], self.peers[seat]
            )
        });
        let mut command = world.command(in_repository("tests/tools/badlink"), &self.faults);
        command.args(["--limit", "220", "--b-after", "waiting for a player"]);
        command.args(["--server", server, "--a", &a, "--b", &b]).env("RUST_LOG", LOG);
        let report = Program::start(&mut command).finish().success();
        let text = |host: &str, key: &str| report[host][key].as_str().unwrap_or("").to_owned();
        for host in ["server", "a", "b"] {
            println!("--- log of {host} ---\n{}", text(host, "stderr"));
        }
        let peers = ["a", "b"].map(|host| {
            let code = report[host]["exit"].as_i64().map(|code| code as i32);
            Finished::new(code, text(host, "stdout"), text(host, "stderr"))
        });
        (peers, report)
    }
}
