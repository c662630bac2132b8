//! A child process whose log can be waited on.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::NamedTempFile;

/// Only ends a test that hangs. It is far beyond what a busy machine needs.
pub(super) const PATIENCE: Duration = Duration::from_secs(240);

/// Killed when dropped.
pub struct Program {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Program {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command
            .stdin(Stdio::null())
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap());
        let child =
            command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self { child, stdout, stderr }
    }

    /// Like [`Program::start`], with standard output and error going to `sink`, so it has no log.
    pub fn start_writing_to(command: &mut Command, sink: impl Fn() -> Stdio) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let child = command.stdin(Stdio::null()).stdout(sink()).stderr(sink()).spawn().unwrap();
        Self { child, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has printed so far, on standard error and then on standard output.
    pub fn log(&self) -> String {
        read(&self.stderr) + &read(&self.stdout)
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        self.wait_for_log_count(text, 1);
    }

    #[track_caller]
    pub fn wait_for_log_count(&self, text: &str, count: usize) {
        let started = Instant::now();
        loop {
            let ended = self.has_ended();
            if self.log().matches(text).count() >= count {
                return;
            }
            assert!(!ended && started.elapsed() < PATIENCE, "{text:?} never came:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn has_ended(&self) -> bool {
        std::fs::read_to_string(format!("/proc/{}/stat", self.id()))
            .is_ok_and(|stat| stat.contains(") Z "))
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.id() as i32), signal).unwrap();
    }

    /// Waits for it to end, and checks that it did not panic.
    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let started = Instant::now();
        let status = loop {
            match self.child.try_wait().unwrap() {
                Some(status) => break status,
                None => assert!(started.elapsed() < PATIENCE, "it never ended:\n{}", self.log()),
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        Finished::new(status.code(), read(&self.stdout), read(&self.stderr))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- log of process {} ---\n{}", self.id(), self.log());
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Finished {
    #[track_caller]
    pub fn new(code: Option<i32>, stdout: String, stderr: String) -> Self {
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { code, stdout, stderr }
    }

    /// The one JSON object that must be all of its standard output.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn success(&self) -> Value {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        self.json()
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, cause: &str) {
        assert!(
            self.code == Some(code) && self.stderr.contains(cause),
            "expected {code} and {cause:?}, got {:?}:\n{}",
            self.code,
            self.stderr
        );
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned()
}
