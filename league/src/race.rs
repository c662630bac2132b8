//! One ranked race, from its start until its players have the result.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rand::Rng;
use rand::seq::IndexedRandom;
use slipframe_message::Message;
use slipframe_netcode::league::protocol::{Notice, Rating, RatingChange, RivalTag};
use slipframe_rollback::RoomCode;
use slipframe_rollback::refereed::{Referee, RejoinRequest, Ruling};
use slipframe_rules::{CarChoice, RaceFrameRules, RaceOptions};
use slipframe_signaling::Source;
use tokio::sync::{Notify, watch};
use tokio::time::timeout;
use tracing::info;

use crate::matchmaking::rival_tag;
use crate::playback::{Moment, RecentMoments};
use crate::settings::{MAX_RACE_LENGTH, Settings};
use crate::stopping::Stopping;
use crate::store::{FinishedRace, LiveRace, RaceRecord, Store};
use crate::story::Story;
use crate::tracks;

/// Time for the start to reach both players, and for them to see their rival, before the countdown.
const NOTICE: Duration = Duration::from_millis(3500);
const CLOCK_PERIOD: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Driver {
    pub id: i64,
    pub key: String,
    pub name: String,
    pub rating: Rating,
    pub car: CarChoice,
    pub source: Source,
}

pub struct Race {
    pub id: String,
    pub drivers: [Driver; 2],
    code: RoomCode,
    watch_code: RoomCode,
    progress: Mutex<Progress>,
    /// By seat. Wakes that player's connections.
    changed: [watch::Sender<()>; 2],
    ended: Notify,
}

/// Tells one player's connections apart.
pub type ConnectionId = u64;

struct Progress {
    referee: Referee<RaceFrameRules>,
    story: Story,
    recent: RecentMoments,
    /// By seat: nothing shows yet that the start reached the player, and they have no result either.
    may_lack_start: [bool; 2],
    /// By seat: the connection that last brought a datagram. A player may have an old one and a new.
    speaking: [Option<ConnectionId>; 2],
    /// Set once the result is stored, or cannot be.
    ratings: Option<Result<[RatingChange; 2], Message>>,
}

impl Progress {
    /// The last frames show the result, so nobody gets them before it is stored.
    fn is_being_stored(&self) -> bool {
        self.referee.verdict().is_some() && self.ratings.is_none()
    }
}

impl Race {
    pub fn new(
        now: Instant,
        random: &mut impl Rng,
        settings: &Settings,
        drivers: [Driver; 2],
        [code, watch_code]: [RoomCode; 2],
    ) -> Self {
        let pool =
            if settings.ranked_tracks.is_empty() { &*tracks::ALL } else { &settings.ranked_tracks };
        let track = pool.choose(random).expect("there are tracks");
        let options = RaceOptions {
            laps: settings.ranked_laps,
            swap_grid: random.random(),
            ..RaceOptions::default()
        };
        let rules = tracks::rules(track, options, drivers.each_ref().map(|driver| driver.car));
        let names = drivers.each_ref().map(|driver| driver.name.clone());
        let start = (now + NOTICE, jiff::Timestamp::now().as_second());
        let referee =
            Referee::new(now, rules, names, start, MAX_RACE_LENGTH).expect("a replay holds it");
        Self {
            id: referee.replay().match_id().to_string(),
            drivers,
            code,
            watch_code,
            progress: Mutex::new(Progress {
                referee,
                story: Story::default(),
                recent: RecentMoments::default(),
                may_lack_start: [true; 2],
                speaking: [None; 2],
                ratings: None,
            }),
            changed: Default::default(),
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

    pub fn start(&self, now: Instant, seat: usize) -> Notice {
        Notice::Start {
            start: self.lock().referee.start(now, seat),
            watch_code: self.watch_code.to_string(),
            ratings: self.drivers.each_ref().map(|driver| driver.rating),
        }
    }

    pub fn rejoin(&self, now: Instant, seat: usize, request: RejoinRequest) -> Notice {
        Notice::Rejoined(self.lock().referee.rejoin(now, seat, request))
    }

    pub fn seat_of(&self, key: &str) -> Option<usize> {
        self.drivers.iter().position(|driver| driver.key == key)
    }

    pub fn may_lack_start(&self, seat: usize) -> bool {
        self.lock().may_lack_start[seat]
    }

    pub fn changes(&self, seat: usize) -> watch::Receiver<()> {
        self.changed[seat].subscribe()
    }

    pub fn receive(&self, now: Instant, seat: usize, from: ConnectionId, datagram: &[u8]) {
        let Progress { referee, story, recent, may_lack_start, speaking, .. } = &mut *self.lock();
        (may_lack_start[seat], speaking[seat]) = (false, Some(from));
        referee.receive(now, seat, datagram, |state| {
            story.watch(state);
            recent.watch(state);
        });
        if referee.verdict().is_some() {
            self.ended.notify_one();
        } else if referee.is_due(now, 1 - seat) {
            self.changed[1 - seat].send_replace(());
        }
    }

    /// The datagrams to send now, by this connection.
    pub fn transmit(&self, now: Instant, seat: usize, by: ConnectionId) -> Vec<Vec<u8>> {
        let Progress { referee, speaking, .. } = &mut *self.lock();
        if speaking[seat] == Some(by) { referee.transmit(now, seat) } else { Vec::new() }
    }

    /// What the player hears last, once the result is stored or cannot be.
    pub fn result(&self, seat: usize) -> Option<Notice> {
        let mut progress = self.lock();
        let rating = progress.ratings.clone()?.map(|both| both[seat]).map_err(Into::into);
        progress.may_lack_start[seat] = false;
        Some(Notice::Result { ending: progress.referee.ending(seat)?, rating })
    }

    pub fn stop(&self, ruling: Ruling) {
        self.lock().referee.stop(ruling);
        self.ended.notify_one();
    }

    /// A spectator's next message, if there is more of the replay, and whether the race is over.
    pub fn feed(&self, sent: &mut usize) -> (Option<Vec<u8>>, bool) {
        let progress = self.lock();
        let more = if progress.is_being_stored() { None } else { progress.referee.feed(sent) };
        (more, progress.ratings.is_some())
    }

    /// A browser's next moments after the frame `sent`. Once the race is over, also whether it is stored.
    pub fn moments_after(&self, sent: &mut u32) -> (Vec<Moment>, Option<bool>) {
        let progress = self.lock();
        let more =
            if progress.is_being_stored() { Vec::new() } else { progress.recent.after(sent) };
        (more, progress.ratings.as_ref().map(Result::is_ok))
    }

    /// Lets time pass. Once there is a verdict, gives what to store.
    pub fn tick(&self, now: Instant, kept_replays: u32) -> Option<FinishedRace> {
        let Progress { referee, story, .. } = &mut *self.lock();
        referee.tick(now);
        let verdict = referee.verdict()?;
        info!(race = self.id, outcome = %verdict.outcome, "race ends");
        Some(FinishedRace {
            record: RaceRecord::new(referee.replay(), verdict.checksum, story, verdict.ruling),
            players: self.players(),
            over_budget: verdict.over_budget,
            kept_replays,
        })
    }

    async fn keep_time(&self, stopping: &Stopping, kept_replays: u32) -> FinishedRace {
        loop {
            let pause = timeout(CLOCK_PERIOD, self.ended.notified());
            if stopping.until_out_of_time(pause).await.is_err() {
                self.stop(Ruling::Stopped);
            }
            if let Some(finished) = self.tick(Instant::now(), kept_replays) {
                return finished;
            }
        }
    }

    fn players(&self) -> [i64; 2] {
        self.drivers.each_ref().map(|driver| driver.id)
    }

    /// Lists the race while it runs.
    pub async fn run(
        &self,
        store: &Store,
        node: i64,
        stopping: &Stopping,
        kept_replays: u32,
    ) -> FinishedRace {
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
        tokio::join!(store.list_live(node, &live), self.keep_time(stopping, kept_replays)).1
    }

    pub fn announce(&self, ratings: Result<[RatingChange; 2], Message>) {
        self.lock().ratings = Some(ratings);
        self.changed.iter().for_each(|changed| changed.send_replace(()));
    }
}
