//! One ranked race, from its start until its players have the result.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use slipframe_netcode::league::protocol::{Notice, RatingChange, RivalTag};
use slipframe_rollback::RoomCode;
use slipframe_rollback::refereed::{InputBatch, Referee, Ruling, Verdict};
use slipframe_rules::{CarChoice, RaceFrameRules, RaceOptions};
use slipframe_signaling::Source;
use tokio::sync::{Notify, watch};
use tokio::time::timeout;
use tracing::info;

use crate::matchmaking::rival_tag;
use crate::settings::{MAX_RACE_LENGTH, Settings};
use crate::stopping::Stopping;
use crate::store::{LiveRace, RaceRecord, Store};
use crate::story::Story;
use crate::tracks;

/// Time for the start to reach both players, before the race's own countdown.
const NOTICE: Duration = Duration::from_millis(1500);
const CLOCK_PERIOD: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Driver {
    pub id: i64,
    pub key: String,
    pub name: String,
    pub car: CarChoice,
    pub source: Source,
}

pub struct Race {
    pub id: String,
    pub drivers: [Driver; 2],
    code: RoomCode,
    watch_code: RoomCode,
    progress: Mutex<Progress>,
    /// Wakes the players' connections.
    changed: watch::Sender<()>,
    ended: Notify,
}

struct Progress {
    referee: Referee<RaceFrameRules>,
    story: Story,
    /// By seat: nothing shows yet that the start reached the player, and they have no result either.
    may_lack_start: [bool; 2],
    /// Set once the result is stored, or cannot be.
    ratings: Option<Result<[RatingChange; 2], &'static str>>,
}

impl Progress {
    /// The last frames show the result, so nobody gets them before it is stored.
    fn is_being_stored(&self) -> bool {
        self.referee.verdict().is_some() && self.ratings.is_none()
    }
}

impl Race {
    pub fn new(
        settings: &Settings,
        drivers: [Driver; 2],
        [code, watch_code]: [RoomCode; 2],
    ) -> Self {
        let pool =
            if settings.ranked_tracks.is_empty() { &*tracks::ALL } else { &settings.ranked_tracks };
        let track = pool.choose(&mut rand::rng()).expect("there are tracks");
        let options =
            RaceOptions { laps: settings.ranked_laps, weapons: false, swap_grid: rand::random() };
        let rules = tracks::rules(track, options, drivers.each_ref().map(|driver| driver.car));
        let names = drivers.each_ref().map(|driver| driver.name.clone());
        let start = (Instant::now() + NOTICE, jiff::Timestamp::now().as_second());
        let referee =
            Referee::new(rules, names, start, MAX_RACE_LENGTH).expect("a replay holds it");
        Self {
            id: referee.replay().match_id().to_string(),
            drivers,
            code,
            watch_code,
            progress: Mutex::new(Progress {
                referee,
                story: Story::default(),
                may_lack_start: [true; 2],
                ratings: None,
            }),
            changed: watch::Sender::new(()),
            ended: Notify::new(),
        }
    }

    pub fn codes(&self) -> impl Iterator<Item = &RoomCode> {
        [&self.code, &self.watch_code].into_iter()
    }

    /// By seat: each player's key, at the players' code.
    pub fn tags(&self) -> [RivalTag; 2] {
        self.drivers.each_ref().map(|driver| rival_tag(&self.code, &driver.key))
    }

    fn lock(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().expect("nothing panics under this lock")
    }

    pub fn start(&self, seat: usize) -> Notice {
        let start = self.lock().referee.start(Instant::now(), seat);
        Notice::Start { start, watch_code: self.watch_code.to_string() }
    }

    pub fn clock(&self) -> Notice {
        Notice::Clock(self.lock().referee.clock_ms(Instant::now()))
    }

    pub fn seat_of(&self, key: &str) -> Option<usize> {
        self.drivers.iter().position(|driver| driver.key == key)
    }

    pub fn may_lack_start(&self, seat: usize) -> bool {
        self.lock().may_lack_start[seat]
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn hear(&self, seat: usize) {
        self.lock().referee.hear(Instant::now(), seat);
    }

    pub fn receive(&self, seat: usize, batch: &InputBatch) {
        let Progress { referee, story, may_lack_start, .. } = &mut *self.lock();
        may_lack_start[seat] = false;
        let mut has_advanced = false;
        referee.receive(Instant::now(), seat, batch, |state| {
            story.watch(state);
            has_advanced = true;
        });
        if referee.verdict().is_some() {
            self.ended.notify_one();
        } else if has_advanced {
            self.changed.send_replace(());
        }
    }

    /// What a player who has been sent `sent` frames should hear next. The result comes last.
    pub fn news(&self, seat: usize, sent: &mut u32) -> Option<Notice> {
        let mut progress = Some(self.lock()).filter(|progress| !progress.is_being_stored())?;
        if let Some(frames) = progress.referee.frames_for(seat, *sent) {
            *sent = frames.inputs.end();
            return Some(Notice::Frames(frames));
        }
        let rating = progress.ratings?.map(|both| both[seat]).map_err(str::to_owned);
        progress.may_lack_start[seat] = false;
        Some(Notice::Result { verdict: progress.referee.verdict()?, rating })
    }

    /// A spectator's next message, if there is more of the replay, and whether the race is over.
    pub fn feed(&self, sent: &mut usize) -> (Option<Vec<u8>>, bool) {
        let progress = self.lock();
        let more = if progress.is_being_stored() { None } else { progress.referee.feed(sent) };
        (more, progress.ratings.is_some())
    }

    /// Keeps the referee's clock going until there is a verdict.
    async fn keep_time(&self, stopping: &Stopping) -> Verdict {
        loop {
            let pause = timeout(CLOCK_PERIOD, self.ended.notified());
            let must_stop = stopping.until_out_of_time(pause).await.is_err();
            let referee = &mut self.lock().referee;
            referee.tick(Instant::now());
            if must_stop {
                referee.stop(Ruling::Stopped);
            }
            if let Some(verdict) = referee.verdict() {
                return verdict;
            }
        }
    }

    pub fn players(&self) -> [i64; 2] {
        self.drivers.each_ref().map(|driver| driver.id)
    }

    /// Lists the race while it runs.
    pub async fn run(&self, store: &Store, node: i64, stopping: &Stopping) -> RaceRecord {
        let track = tracks::key(self.lock().referee.replay().game().track());
        let (race_id, watch_code) = (self.id.clone(), self.watch_code.to_string());
        info!(
            race = self.id,
            watch_code,
            first = self.drivers[0].name,
            second = self.drivers[1].name,
            "race starts"
        );
        // A race that cannot be listed is raced all the same.
        let live = LiveRace { race_id, watch_code, track, players: self.players() };
        let (_, verdict) = tokio::join!(store.list_live(node, &live), self.keep_time(stopping));
        info!(race = self.id, outcome = %verdict.outcome, "race ends");
        let Progress { referee, story, .. } = &*self.lock();
        RaceRecord::new(referee.replay(), verdict.checksum, story, verdict.ruling)
    }

    pub fn announce(&self, ratings: Result<[RatingChange; 2], &'static str>) {
        self.lock().ratings = Some(ratings);
        self.changed.send_replace(());
    }
}
