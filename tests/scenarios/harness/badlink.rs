//! A server and two lab bots on three hosts, joined by `tests/tools/badlink`.

use super::{Finished, Program, SERVER, World, binary, in_repository};

pub struct Badlink {
    /// badlink's own flags.
    pub faults: String,
    /// A shell command for the server's host.
    pub server: String,
    /// Flags for both bots.
    pub peers: String,
}

impl Badlink {
    pub fn new(faults: &str) -> Self {
        let server = format!("'{}' --listen 0.0.0.0:3536", binary("slipframe-signaling").display());
        Self { faults: faults.to_owned(), server, peers: "--laps 1".to_owned() }
    }

    /// Only for use inside `isolated`.
    pub fn run(&self, world: &World) -> [Finished; 2] {
        let lab = binary("slipframe-lab");
        // The server's host may have more than our server to start.
        let peer = format!(
            "until (: </dev/tcp/10.77.0.1/3536) 2>/dev/null; do sleep 0.1; done; \
             exec '{}' peer --json --server {SERVER} --room TEST {}",
            lab.display(),
            self.peers
        );
        let mut command = world.command(in_repository("tests/tools/badlink"), &self.faults);
        command.args(["--limit", "200", "--server", &self.server, "--a", &peer, "--b", &peer]);
        let report = Program::start(&mut command).finish().success();
        println!("server: {}", report["server"]);
        ["a", "b"].map(|host| {
            let text = |key: &str| report[host][key].as_str().unwrap().to_owned();
            Finished::new(
                report[host]["exit"].as_i64().map(|code| code as i32),
                text("stdout"),
                text("stderr"),
            )
        })
    }
}
