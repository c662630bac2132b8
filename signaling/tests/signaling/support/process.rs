use std::fs;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::NamedTempFile;

use super::{Client, PATIENCE, room_target, wait_for};

/// Killed on drop. A failing test prints its log.
pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        let child = (command.stdout(output()).stderr(output()).spawn())
            .unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
        Self { child, log }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn log_line(&self, part: &str) -> String {
        wait_for(part, || {
            let log = self.log();
            let mut lines = log.split_inclusive('\n');
            let line = lines.find(|line| line.contains(part) && line.ends_with('\n'))?;
            Some(line.to_owned())
        })
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        wait_for("the process to end", || self.child.try_wait().unwrap())
    }

    pub fn terminate(&mut self) -> ExitStatus {
        kill(self.pid(), Signal::SIGTERM).unwrap();
        self.exit_status()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}

/// A running `slipframe-signaling`.
pub struct Node {
    pub process: Process,
    pub address: SocketAddr,
}

/// On a free loopback port, unless `flags` says otherwise.
pub fn server_command(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_slipframe-signaling"));
    command.env_clear().env("SLIPFRAME_LISTEN", "127.0.0.1:0");
    // These clients ping only when a test tells them to.
    command.env("SLIPFRAME_RACE_IDLE_SECONDS", "60");
    command.args(flags.split_whitespace());
    command
}

impl Node {
    pub fn start(flags: &str) -> Self {
        Self::spawn(&mut server_command(flags))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let process = Process::spawn(command);
        let line = process.log_line("listening");
        let address = line.split([' ', '=', '"']).find_map(|w| w.parse().ok());
        let address = address.expect("the log names the bound address");
        Self { process, address }
    }

    pub fn dial(&self, target: &str) -> Client {
        Client::dial(self.address, target, None)
    }

    /// Dials under a seal, with a role and a ticket, and reads nothing.
    pub fn knock(&self, room: &str, role: &str, ticket: &str) -> Client {
        Client::sealed(super::connect(self.address), &room_target(room, role, ticket))
    }

    #[track_caller]
    pub fn enter(&self, room: &str, role: &str, ticket: &str) -> Client {
        self.knock(room, role, ticket).welcomed()
    }

    /// Two players, with the tickets `host` and `guest`, who have heard of each other.
    #[track_caller]
    pub fn pair(&self, room: &str) -> (Client, Client) {
        let mut host = self.enter(room, "play", "host");
        let guest = self.enter(room, "join", "guest");
        host.expect_joined(&guest, true);
        (host, guest)
    }

    /// A pair in a match, who keep each other's seats.
    #[track_caller]
    pub fn racing_pair(&self, room: &str) -> (Client, Client) {
        let (mut host, mut guest) = self.pair(room);
        host.set_playing(true);
        guest.set_playing(true);
        (host, guest)
    }

    /// The whole response, head and body.
    pub fn get(&self, path: &str) -> String {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub fn metric(&self, name: &str) -> Option<u64> {
        let prefix = format!("slipframe_{name} ");
        let page = self.get("/metrics");
        let value = page.lines().find_map(|line| line.strip_prefix(&prefix))?;
        Some(value.parse().unwrap())
    }

    #[track_caller]
    pub fn await_metric(&self, name: &str, value: u64) {
        let what = format!("{name} to be {value}");
        wait_for(&what, || (self.metric(name) == Some(value)).then_some(()));
    }
}

/// A shipped configuration, with the edits that an operator would make.
pub fn deploy_file(name: &str, edits: &[(&str, &str)]) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy");
    let shipped = fs::read_to_string(folder.join(name)).unwrap();
    edits.iter().fold(shipped, |text, (old, new)| {
        assert!(text.contains(old), "{name} has no {old:?}");
        text.replace(old, new)
    })
}
