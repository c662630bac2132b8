//! Plays one plan out.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use clap::{Args, FromArgMatches};
use rand::{SeedableRng, rngs::StdRng};
use slipframe_netcode::league::protocol::{Errand, RatingChange};
use slipframe_netcode::league::{self, FarEnd};
use slipframe_netcode::{Dial, Player};
use slipframe_rollback::{Interrupted, MatchResult, PeerSettings, Phase, PlainDriver, RoomCode};
use slipframe_rules::{Bot, BotLevel, CarChoice, RaceFrameRules, Scale, Track};
use tokio::runtime::Runtime;

use super::cheat::Cheat;
use super::network::Connection;
use super::node::{Node, Tick};
use super::plan::{Absence, Plan};
use crate::names::Name;
use crate::race::Driver;
use crate::settings::Settings;
use crate::store::{self, Database, Finished, Store, Stored, StoredRace, Window};

const TICK_MS: u32 = 16;
const RING: &str = "width = 12\nrun_off = 1\npoints = [[22, 0], [0, 22], [-22, 0], [0, -22]]";
/// A player whose rival has given up would wait for ever.
const LONGEST_WAIT_MS: u32 = 60_000;
const LONGEST_RUN_MS: u32 = 400_000;

/// What lasts from run to run.
pub struct League {
    store: Store,
    runtime: Runtime,
    ring: Track,
    _folder: tempfile::TempDir,
}

impl League {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let store = runtime.block_on(async {
            let store = Store::connect(&Database::File(folder.path().join("league.db"))).unwrap();
            store.open().await.map(|_| store).unwrap()
        });
        let ring = Track::from_toml("ring", RING, Scale::default()).unwrap();
        Self { store, runtime, ring, _folder: folder }
    }

    pub fn settings(&self, ranked_laps: u8) -> Settings {
        let flags = Settings::augment_args(clap::Command::new("")).get_matches_from([""]);
        let usual = Settings::from_arg_matches(&flags).unwrap();
        Settings { ranked_tracks: vec![self.ring.clone()], ranked_laps, ..usual }
    }

    pub fn keep(&self, result: &Finished) -> Stored {
        self.runtime.block_on(self.store.keep(result)).unwrap()
    }

    async fn sign_up(&self, key: String) -> Driver {
        assert!(self.store.sign_up(&key, &Name::of(&key), "").await.unwrap());
        let player = self.store.player_with_key(&key).await.unwrap().unwrap();
        let (rating, source) = (player.shown_rating(), IpAddr::from([0; 4]).into());
        Driver { id: player.id, key, name: player.name, rating, car: CarChoice::default(), source }
    }

    async fn read_back(&self, drivers: &[Driver; 2]) -> (Vec<store::Player>, Vec<StoredRace>) {
        let (mut players, mut races) = (Vec::new(), Vec::new());
        for driver in drivers {
            players.extend(self.store.player(driver.id).await.unwrap());
        }
        for meeting in self.store.meetings(drivers[0].id, Window::first(9)).await.unwrap().rows {
            races.extend(self.store.race(&meeting.race_id).await.unwrap());
        }
        (players, races)
    }
}

/// What came of a plan.
pub struct Run {
    /// By seat: what each honest player was told.
    pub told: Vec<(Option<MatchResult<RaceFrameRules>>, Option<RatingChange>)>,
    pub players: Vec<store::Player>,
    pub stored: Vec<StoredRace>,
    /// How many races reached a verdict, and how many were running when the node was killed.
    pub verdicts: usize,
    pub lost_races: usize,
    pub longest_silence_ms: [u32; 2],
    pub first_heard_at: [Option<u32>; 2],
    pub has_ended: bool,
}

struct Honest {
    player: Player,
    driver: PlainDriver<RaceFrameRules>,
    bot: Option<Bot>,
    dialled: Arc<Mutex<Vec<(Errand, FarEnd)>>>,
}

impl Honest {
    /// It rejoins any race that it has a journal of in `rejoin_folder`.
    fn start(now: Instant, rejoin_folder: Option<PathBuf>) -> Self {
        let dialled = Arc::<Mutex<Vec<_>>>::default();
        let far_ends = dialled.clone();
        let dial: Dial = Box::new(move |_, errand| {
            let (connection, far_end) = league::Connection::pair();
            far_ends.lock().unwrap().push((errand, far_end));
            connection
        });
        let interrupted = rejoin_folder.as_deref().and_then(|it| Interrupted::in_folder(it).next());
        let (code, mut settings) = (Some(RoomCode::random()), PeerSettings::default());
        settings.rejoin_folder = rejoin_folder;
        let player = Player::ranked_over(dial, String::new(), code, CarChoice::default(), settings);
        let player =
            interrupted.into_iter().fold(player, |it, race| it.rejoining_ranked(now, race));
        Self { player, driver: PlainDriver::default(), bot: None, dialled }
    }

    fn tick(&mut self, now: Instant, level: BotLevel) {
        let controls = |rules: &_, seat, state: &_| {
            self.bot.get_or_insert_with(|| Bot::new(rules, seat, level, 0)).drive(state)
        };
        self.player.tick(now, &mut self.driver, controls, drop);
    }
}

pub fn play(league: &League, plan: &Plan) -> Run {
    let drivers =
        [0, 1].map(|seat| league.runtime.block_on(league.sign_up(format!("{} {seat}", plan.seed))));
    let (began, random) = (Instant::now(), &mut StdRng::seed_from_u64(plan.seed));
    let journals = tempfile::tempdir().unwrap();
    // Only where it is needed, since it costs a thread and files.
    let journal_folder = |seat: usize| {
        let is_killed = plan.links[seat].absences.iter().any(|(kind, _)| *kind == Absence::Killed);
        is_killed.then(|| journals.path().join(seat.to_string()))
    };
    let seats = 0..2 - usize::from(plan.cheat.is_some());
    let mut honest: Vec<_> = seats.map(|seat| Honest::start(began, journal_folder(seat))).collect();
    let level = if plan.cheat.is_some() { BotLevel::Easy } else { BotLevel::Hard };
    let (mut node, mut saving, mut cheat) = (Node::default(), None, None);
    let (mut connections, mut last_id) = (Vec::<Connection>::new(), 0);
    let (mut verdicts, mut lost_races, mut has_ended) = (0, 0, false);

    for ms in (0..LONGEST_RUN_MS).step_by(TICK_MS as usize) {
        let now = began + Duration::from_millis(ms.into());
        let is_now = |at: u32| (ms..ms + TICK_MS).contains(&at);
        if !plan.node_is_down.is_empty() && is_now(plan.node_is_down.start) {
            lost_races += usize::from(std::mem::take(&mut node).is_running_a_race());
            connections.drain(..).for_each(|mut it| it.break_off("the node was killed"));
        }
        let node_runs = !plan.node_is_down.contains(&ms) && !plan.node_stalls.contains(&ms);
        for (seat, (honest, link)) in honest.iter_mut().zip(&plan.links).enumerate() {
            let kills = link.absences.iter().filter(|(kind, _)| *kind == Absence::Killed);
            for (_, span) in
                kills.filter(|_| honest.player.view().phase != Phase::Closed).collect::<Vec<_>>()
            {
                if is_now(span.start) {
                    *honest = Honest::start(now, None);
                    for connection in connections.iter_mut().filter(|it| it.seat == seat) {
                        connection.serve_player((ms, link, random), node_runs);
                    }
                }
                if is_now(span.end) {
                    *honest = Honest::start(now, journal_folder(seat));
                }
            }
            if link.is(&[Absence::Stalled, Absence::Killed], ms) {
                continue;
            }
            for connection in connections.iter_mut().filter(|it| it.seat == seat) {
                if link.reset_at.is_some_and(is_now) {
                    connection.break_off("it was reset");
                }
                connection.serve_player((ms, link, random), node_runs);
            }
            honest.tick(now, level);
            for (errand, far_end) in honest.dialled.lock().unwrap().drain(..) {
                last_id += 1;
                connections.push(Connection::dial(last_id, seat, ms, errand, far_end));
            }
        }
        if node_runs {
            let (was_running, tick) = (
                node.is_running_a_race(),
                &mut Tick { league, plan, drivers: &drivers, random, now, ms },
            );
            node.run(tick, &mut connections, &mut saving);
            verdicts += usize::from(was_running && !node.is_running_a_race());
        }
        if let (Some(trick), Some(race)) = (plan.cheat, &node.race) {
            cheat.get_or_insert_with(|| Cheat::new(trick, race, now)).play(race, now);
        }
        connections.retain(|connection| !connection.is_gone());
        let is_done = |honest: &Honest| match honest.player.view().phase {
            Phase::Waiting | Phase::Lobby => ms > LONGEST_WAIT_MS,
            phase => phase == Phase::Closed,
        };
        has_ended = !node.is_running_a_race() && saving.is_none() && honest.iter().all(is_done);
        if has_ended {
            break;
        }
    }
    let told =
        honest.iter_mut().map(|it| (it.player.take_result(), it.player.view().rating)).collect();
    let (players, stored) = league.runtime.block_on(league.read_back(&drivers));
    let Node { longest_silence_ms, first_heard_at, .. } = node;
    Run {
        told,
        players,
        stored,
        verdicts,
        lost_races,
        longest_silence_ms,
        first_heard_at,
        has_ended,
    }
}
