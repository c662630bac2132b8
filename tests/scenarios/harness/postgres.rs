//! Debian's PostgreSQL, with a cluster of the test's own.

use super::{Program, World};
use nix::sys::signal::Signal;
use std::path::PathBuf;
use std::process::Command;

pub const POSTGRES: &str = "--database postgres://league@127.0.0.1/postgres";

pub struct Postgres(Program);

impl World {
    /// It refuses to run as root, which is who we are in a private network.
    fn postgres_command(&self, program: &str, arguments: &str) -> Command {
        let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let paths = versions.map(|version| version.path().join("bin").join(program));
        let installed = paths.filter(|path| path.exists()).max();
        let mut command = self.command("unshare", "--map-user=65534 --map-group=65534");
        command.arg(installed.unwrap_or(PathBuf::from(program))).args(arguments.split(' '));
        command
    }

    /// Starts it again if it has run before. Only for use inside `isolated`.
    pub fn postgres(&self) -> Postgres {
        if !self.path("cluster").exists() {
            let mut initdb = self.postgres_command(
                "initdb",
                "-D cluster -U league -A trust -E UTF8 --no-sync --no-locale",
            );
            let made = Program::start(&mut initdb).finish();
            assert_eq!(made.code, Some(0), "{}", made.stderr);
        }
        // Its other kind of shared memory would outlive the test.
        let flags = "-D cluster -c unix_socket_directories= -c dynamic_shared_memory_type=mmap";
        let server = Program::start(&mut self.postgres_command("postgres", flags));
        server.wait_for_log("ready to accept connections");
        Postgres(server)
    }

    /// PgBouncer on port 6432, in front of that.
    pub fn pgbouncer(&self, settings: &str) -> Program {
        let configuration = format!(
            "[databases]\n* = host=127.0.0.1 user=league\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             unix_socket_dir =\nauth_type = any\n{settings}\n"
        );
        std::fs::write(self.path("pgbouncer.ini"), configuration).unwrap();
        let pooler = Program::start(&mut self.postgres_command("pgbouncer", "pgbouncer.ini"));
        pooler.wait_for_log("process up");
        pooler
    }
}

impl Postgres {
    /// With no checkpoint, as in a crash.
    pub fn stop(self) {
        self.0.signal(Signal::SIGQUIT);
        self.0.finish();
    }
}
