//! Plays a plan out, and notes what each process saw.

use crate::network::{Ms, Network, SimulatedTransport};
use crate::plan::{Cue, Fault, Plan};
use crate::script::{SCRIPTS, has_finish};
use crate::server::Request;
use slipframe_rollback::{
    InputDelay, Interrupted, MatchResult, Peer, PeerSettings, Phase, PlainDriver,
};
use slipframe_rules::{Bot, BotLevel, RaceFrameRules, RaceState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const STEP: Ms = 10;
/// Longer than the protocol waits for anything but a player who holds the race up.
const PATIENCE: Ms = 45_000;
/// A race still running this long after the last fault has hung.
const HANG_LIMIT: Ms = 120_000;

/// What one process saw of its race.
#[derive(Default)]
pub struct Account {
    pub seat: usize,
    pub result: Option<MatchResult<RaceFrameRules>>,
    /// The first confirmed state in which a car had finished.
    pub held_finish: Option<RaceState>,
    pub was_seated: bool,
    /// It went back to an earlier process's race.
    pub has_rejoined: bool,
}

pub struct Run {
    /// Each seat's first process, and then any that were started later.
    pub accounts: Vec<Account>,
    /// Those that came before the end, and whether both were racing by then.
    pub faults: Vec<(Fault, bool)>,
    pub has_hung: bool,
}

struct Process {
    peer: Peer<RaceFrameRules>,
    driver: PlainDriver<RaceFrameRules>,
    account: usize,
    next_frame: u32,
    /// Takes over once an outage has taken the race off its script.
    bot: Option<Bot>,
}

struct World<'a> {
    plan: &'a Plan,
    network: Arc<Mutex<Network>>,
    processes: [Option<Process>; 2],
    furthest_frame: Option<u32>,
    /// By seat: when a process that has crashed is started again.
    returns_at: [Option<Ms>; 2],
    /// Only for a plan that has a crash, since it costs a thread and files.
    journals: Option<tempfile::TempDir>,
    run: Run,
}

pub fn play(plan: &Plan) -> Run {
    let mut world = World {
        plan,
        network: Arc::new(Mutex::new(Network::new(plan.links, plan.seed))),
        processes: [None, None],
        furthest_frame: None,
        returns_at: [None; 2],
        journals: (plan.steps.iter().any(|(_, fault)| matches!(fault, Fault::Crash { .. })))
            .then(|| tempfile::tempdir().unwrap()),
        run: Run { accounts: Vec::new(), faults: Vec::new(), has_hung: false },
    };
    (0..2).for_each(|seat| world.start(seat, false));
    let (started, mut steps, mut since_fault) = (Instant::now(), plan.steps.iter().peekable(), 0);
    for now in (1..).map(|step| step * STEP) {
        for seat in 0..2 {
            if world.returns_at[seat].take_if(|at| *at <= now).is_some() {
                world.start(seat, true);
            }
        }
        world.tick(started + Duration::from_millis(now));
        since_fault += STEP;
        while let Some((_, fault)) = steps.next_if(|(cue, _)| world.is_due(*cue, since_fault)) {
            world.inflict(*fault);
            since_fault = 0;
        }
        let has_result = world.run.accounts.iter().any(|account| account.result.is_some());
        let is_over = world.racers() == 0
            && world.returns_at == [None; 2]
            && (has_result || since_fault > PATIENCE);
        world.run.has_hung = since_fault > HANG_LIMIT;
        if is_over || world.run.has_hung {
            break;
        }
    }
    world.run
}

impl World<'_> {
    fn start(&mut self, seat: usize, may_rejoin: bool) {
        let folder = self.journals.as_ref().map(|all| all.path().join(seat.to_string()));
        let mut found = folder.iter().flat_map(|folder| Interrupted::in_folder(folder));
        let interrupted = found.next();
        drop(found);
        if !may_rejoin {
            folder.iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
        }
        let interrupted = interrupted.filter(|_| may_rejoin);
        self.network
            .lock()
            .unwrap()
            .start_client(seat, interrupted.as_ref().map(Interrupted::ticket));
        let account = self.run.accounts.len();
        let mut settings = PeerSettings::default();
        settings.input_delay = InputDelay::Frames(self.plan.input_delay);
        settings.play_apart = self.plan.play_apart;
        (settings.keep_room, settings.random_seed) =
            (true, Some(self.plan.seed * 8 + account as u64));
        let transport = SimulatedTransport { network: self.network.clone(), seat };
        settings.rejoin_folder = folder;
        let has_rejoined = interrupted.is_some();
        let peer = match interrupted {
            Some(interrupted) => Peer::rejoin_over(transport, interrupted, settings),
            None => Peer::over(transport, SCRIPTS[self.plan.script].rules.clone(), settings),
        };
        let driver = PlainDriver::default();
        self.processes[seat] = Some(Process { peer, driver, account, next_frame: 0, bot: None });
        self.run.accounts.push(Account { seat, has_rejoined, ..Account::default() });
    }

    fn tick(&mut self, now: Instant) {
        let is_running = {
            let mut network = self.network.lock().unwrap();
            network.step(STEP);
            [0, 1].map(|seat| network.is_running(seat))
        };
        let (inputs, delay) = (&SCRIPTS[self.plan.script].inputs, u32::from(self.plan.input_delay));
        for (process, is_running) in self.processes.iter_mut().zip(is_running) {
            let Some(Process { peer, driver, account, next_frame, bot }) =
                process.as_mut().filter(|_| is_running)
            else {
                continue;
            };
            let account = &mut self.run.accounts[*account];
            peer.set_ready(account.result.is_none());
            let controls = |rules: &RaceFrameRules, seat: usize, state: &RaceState| {
                self.furthest_frame = self.furthest_frame.max(Some(state.frame()));
                let pair = inputs.get((state.frame() + delay) as usize).or(inputs.last());
                if std::mem::replace(next_frame, state.frame() + 1) < state.frame()
                    || state.is_apart()
                {
                    bot.get_or_insert_with(|| {
                        Bot::new(rules, seat, BotLevel::Hard, 0).with_delay(delay)
                    });
                }
                bot.as_mut().map_or(pair.unwrap()[seat], |bot| bot.drive(state))
            };
            peer.tick_with_confirmed(now, driver, controls, |confirmed| {
                if has_finish(&confirmed.state) {
                    account.held_finish.get_or_insert(*confirmed.state);
                }
            });
            account.result = peer.take_result().or(account.result.take());
            let client = &self.network.lock().unwrap().clients[account.seat];
            account.was_seated |= client.as_ref().is_some_and(|client| client.is_in_room);
        }
    }

    fn racers(&self) -> usize {
        let peers = self.processes.iter().flatten().map(|process| &process.peer);
        peers.filter(|peer| peer.phase() == Phase::Playing).count()
    }

    fn is_due(&self, cue: Cue, since_fault: Ms) -> bool {
        match cue {
            Cue::After(ms) => since_fault >= ms,
            Cue::Frame(frame) => self.furthest_frame >= Some(frame) || since_fault >= PATIENCE,
        }
    }

    fn inflict(&mut self, fault: Fault) {
        self.run.faults.push((fault, self.racers() == 2));
        let mut guard = self.network.lock().unwrap();
        let network = &mut *guard;
        let now = network.now;
        let extend = |until: &mut Ms, lasting: Ms| *until = (*until).max(now + lasting);
        match fault {
            Fault::CutDirect { from, lasting } => (0..2)
                .filter(|&seat| from.is_none_or(|from| from == seat))
                .for_each(|seat| extend(&mut network.direct_cut_until[seat], lasting)),
            Fault::CutFromServer { seat, lasting } => {
                extend(&mut network.server_cut_until[seat], lasting)
            }
            Fault::PullCable { seat, lasting } => {
                extend(&mut network.server_cut_until[seat], lasting);
                network.direct_cut_until.iter_mut().for_each(|until| extend(until, lasting));
            }
            Fault::Suspend { seat, lasting } => extend(&mut network.suspended_until[seat], lasting),
            Fault::RestartServer { down_for } => network.server.restart(now, down_for),
            Fault::Kill(seat) | Fault::Restart(seat) | Fault::Crash { seat, .. } => {
                network.stop_client(seat, Request::Reset);
                drop(guard);
                self.processes[seat] = None;
                self.returns_at[seat] = None;
                match fault {
                    Fault::Restart(_) => self.start(seat, false),
                    Fault::Crash { away_for, .. } => self.returns_at[seat] = Some(now + away_for),
                    _ => {}
                }
            }
            Fault::Quit(seat) => self.processes[seat].iter_mut().for_each(|own| own.peer.leave()),
            Fault::Resign(seat) => {
                self.processes[seat].iter_mut().for_each(|own| own.peer.resign())
            }
            Fault::StopWaiting(seat) => {
                self.processes[seat].iter_mut().for_each(|own| own.peer.stop_waiting())
            }
        }
    }
}
