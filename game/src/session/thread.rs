//! Keeps a connection going on a thread of its own, whatever the window is doing.
//!
//! The thread owns the connection. The window sends it commands, and reads what it last published.

use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use slipframe_rollback::MatchResult;
use slipframe_rules::RaceFrameRules;

use crate::process::Process;

const TICK: Duration = Duration::from_millis(2);
/// Longer than a peer takes to reach its result and say farewell, even over a dead link.
const GOODBYE_LIMIT: Duration = Duration::from_secs(10);
/// The longest that a frame waits to see the effect of a command.
const COMMAND_LIMIT: Duration = Duration::from_millis(250);
const THREAD_PANICKED: &str = "the session's thread panicked";

pub trait Connection: Send + 'static {
    type Command: Send;
    type Snapshot: Clone + Send;

    fn obey(&mut self, command: Self::Command);
    fn tick(&mut self, now: Instant);
    fn snapshot(&self) -> Self::Snapshot;
    fn take_result(&mut self) -> Option<MatchResult<RaceFrameRules>>;
    fn leave(&mut self);
    fn is_closed(&self) -> bool;
}

pub struct Report<S> {
    pub snapshot: S,
    /// The time since the tick that the snapshot shows.
    pub age: Duration,
    /// Every race that ended between the last report's snapshot and this one.
    pub results: Vec<MatchResult<RaceFrameRules>>,
}

/// One lock covers a snapshot and its results, so that neither is seen ahead of the other.
struct Published<S> {
    snapshot: S,
    ticked_at: Instant,
    results: Vec<MatchResult<RaceFrameRules>>,
    commands_obeyed: u64,
}

struct Mailbox<S> {
    published: Mutex<Published<S>>,
    obeyed: Condvar,
}

/// The window's end. Dropping it leaves the room politely, after the commands already sent.
pub struct SessionThread<C: Connection> {
    commands: Sender<C::Command>,
    commands_sent: u64,
    commands_awaited: u64,
    mailbox: Arc<Mailbox<C::Snapshot>>,
}

impl<C: Connection> SessionThread<C> {
    pub fn start(connection: C, process: &Process) -> Self {
        let published = Mutex::new(Published {
            snapshot: connection.snapshot(),
            ticked_at: Instant::now(),
            results: Vec::new(),
            commands_obeyed: 0,
        });
        let mailbox = Arc::new(Mailbox { published, obeyed: Condvar::new() });
        let (commands, received) = mpsc::channel();
        let worker = Worker {
            connection,
            has_left: false,
            commands_obeyed: 0,
            mailbox: mailbox.clone(),
            process: process.clone(),
        };
        process.set_failed(false);
        process.spawn(move || worker.run(&received));
        Self { commands, commands_sent: 0, commands_awaited: 0, mailbox }
    }

    /// The next report shows its effect, so that a second press builds on the first.
    pub fn send(&mut self, command: C::Command) {
        self.send_unawaited(command);
        self.commands_awaited = self.commands_sent;
    }

    /// For the controls, which must never hold up a frame.
    pub fn send_unawaited(&mut self, command: C::Command) {
        self.commands.send(command).expect(THREAD_PANICKED);
        self.commands_sent += 1;
    }

    pub fn report(&mut self) -> Report<C::Snapshot> {
        assert!(Arc::strong_count(&self.mailbox) > 1, "{THREAD_PANICKED}");
        let awaited = std::mem::take(&mut self.commands_awaited);
        let published = self.mailbox.published.lock().expect(THREAD_PANICKED);
        let (mut published, _) = (self.mailbox.obeyed)
            .wait_timeout_while(published, COMMAND_LIMIT, |seen| seen.commands_obeyed < awaited)
            .expect(THREAD_PANICKED);
        Report {
            snapshot: published.snapshot.clone(),
            age: published.ticked_at.elapsed(),
            results: std::mem::take(&mut published.results),
        }
    }
}

/// The thread's end.
struct Worker<C: Connection> {
    connection: C,
    has_left: bool,
    commands_obeyed: u64,
    mailbox: Arc<Mailbox<C::Snapshot>>,
    process: Process,
}

impl<C: Connection> Worker<C> {
    fn run(mut self, commands: &Receiver<C::Command>) {
        loop {
            let is_finishing = self.process.is_finishing();
            // Commands are read just before a tick, so no frame is simulated on older controls.
            match commands.try_recv() {
                Ok(command) => {
                    self.connection.obey(command);
                    self.commands_obeyed += 1;
                    self.tick();
                }
                Err(TryRecvError::Empty) if !is_finishing => self.tick_and_rest(),
                Err(_) => break,
            }
        }
        self.connection.leave();
        self.has_left = true;
        let left = Instant::now();
        // A spectator closes at once, with its result still to be taken.
        self.tick();
        while !self.connection.is_closed() && left.elapsed() < GOODBYE_LIMIT {
            self.tick_and_rest();
        }
    }

    fn tick_and_rest(&mut self) {
        self.tick();
        std::thread::sleep(TICK);
    }

    fn tick(&mut self) {
        let now = Instant::now();
        self.connection.tick(now);
        let results: Vec<_> = std::iter::from_fn(|| self.connection.take_result()).collect();
        results.iter().for_each(|result| self.process.report(result, self.has_left));
        let snapshot = self.connection.snapshot();

        let mut published = self.mailbox.published.lock().expect("the window panicked");
        (published.snapshot, published.ticked_at) = (snapshot, now);
        published.results.extend(results);
        published.commands_obeyed = self.commands_obeyed;
        self.mailbox.obeyed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use slipframe_netcode::PlayerCommand;
    use slipframe_rollback::{LocalMatch, Peer, PeerSettings, Phase, Recording, Replay};
    use slipframe_rules::QuantizedInput;

    use super::*;
    use crate::fixtures::rules_for;
    use crate::session::racer::Racer;

    /// Ends a race of as many frames as each command says, and notes the command.
    struct Fake {
        obeyed: Sender<u32>,
        races: usize,
        result: Option<MatchResult<RaceFrameRules>>,
    }

    impl Connection for Fake {
        type Command = u32;
        type Snapshot = usize;

        fn obey(&mut self, frames: u32) {
            let mut race =
                LocalMatch::new(rules_for("oval", 1, false), Default::default(), &Recording::Off);
            (1..frames).for_each(|_| race.advance(Default::default()));
            race.advance([QuantizedInput::RESIGN; 2]);
            (self.races, self.result) = (self.races + 1, Some(race.finish()));
            self.obeyed.send(frames).unwrap();
        }

        fn tick(&mut self, _: Instant) {}

        fn snapshot(&self) -> usize {
            self.races
        }

        fn take_result(&mut self) -> Option<MatchResult<RaceFrameRules>> {
            self.result.take()
        }

        fn leave(&mut self) {
            self.obeyed.send(0).unwrap();
        }

        fn is_closed(&self) -> bool {
            true
        }
    }

    fn start(process: &Process) -> (SessionThread<Fake>, Receiver<u32>) {
        let (obeyed, log) = mpsc::channel();
        (SessionThread::start(Fake { obeyed, races: 0, result: None }, process), log)
    }

    #[test]
    fn a_window_that_looks_late_gets_every_result_once_with_its_snapshot() {
        let process = Process::default();
        let (mut thread, _log) = start(&process);
        let mut frames = Vec::new();
        (1..=3).for_each(|frames| thread.send(frames));
        while frames.last() != Some(&3) {
            let report = thread.report();
            frames.extend(report.results.iter().map(|result| result.frames));
            assert_eq!(report.snapshot, frames.len());
        }
        assert_eq!((frames, thread.report().results.len()), (vec![1, 2, 3], 0));
        drop(thread);
        process.finish();
    }

    #[test]
    fn leaving_over_a_dead_link_still_closes_the_replay() {
        let (folder, process) = (tempfile::tempdir().unwrap(), Process::default());
        let path = folder.path().join("race.slip");
        let mut settings = [PeerSettings::default(), PeerSettings::default()];
        settings[0].recording = Recording::File { path: path.clone(), overwrite: false };
        let mut racers =
            Peer::pair(rules_for("oval", 1, false), settings).map(|peer| Racer::new(peer, None));
        while racers.iter().any(|racer| racer.snapshot().player.phase != Phase::Playing) {
            for racer in &mut racers {
                racer.obey(PlayerCommand::SetReady(true).into());
                racer.tick(Instant::now());
            }
            std::thread::sleep(TICK);
        }
        let [leaver, _silent] = racers;
        drop(SessionThread::start(leaver, &process));
        process.finish();
        let replay = Replay::<RaceFrameRules>::from_bytes(&std::fs::read(path).unwrap());
        assert!(replay.unwrap().is_complete());
    }

    #[test]
    fn the_goodbye_is_said_by_the_time_that_bevy_has_cleared_its_world() {
        let (process, mut world) = (Process::default(), bevy::prelude::World::new());
        let (_not_yet_dropped, log) = start(&process);
        world.insert_resource(crate::process::FinishOnDrop(process));
        world.clear_all();
        assert_eq!(log.try_recv(), Ok(0));
    }

    #[test]
    fn commands_sent_just_before_leaving_are_obeyed_first() {
        let process = Process::default();
        let (mut thread, log) = start(&process);
        thread.send_unawaited(1);
        thread.send(2);
        drop(thread);
        process.finish();
        assert_eq!(log.iter().collect::<Vec<_>>(), [1, 2, 0]);
    }
}
