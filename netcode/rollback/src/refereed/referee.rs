//! The referee's side: it simulates both players' inputs as they come, and records them.

use super::input_link::InputLink;
use super::messages::{Ending, Rejoined, Ruling, Start, Verdict};
use super::timekeeper::Timekeeper;
use crate::encoding::to_bytes;
use crate::game::{self, FRAME, Game, Outcome, by_seat, is_marked_apart};
use crate::link::{Check, RejoinRequest, Timekeeping};
use crate::replay::{FRAMES_PER_CHECK, Origin, Recorder, Replay};
use crate::spectate::Feed;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// An earlier input is not taken yet, so that two players cannot agree to race in no time.
const MAX_EARLINESS: Duration = Duration::from_secs(5);
/// A link whose echoes take this much longer than at its best is late. It is less than makes a player
/// drive apart.
const LATE_ECHO: Duration = Duration::from_millis(200);
const DATAGRAMS_TO_RISE: u32 = 128;
const MAX_FEED_BYTES: usize = 16 << 10;

enum Record<G: Game> {
    Open(Recorder<G>),
    Closed(Replay<G>, Verdict),
}

/// The referee's end of one player's link.
struct Seat {
    link: InputLink,
    early_ms: i16,
    best_round_trip: Duration,
    has_late_link: bool,
}

impl Seat {
    fn new(now: Instant) -> Self {
        Self {
            link: InputLink::new(now),
            early_ms: 0,
            best_round_trip: Duration::MAX,
            has_late_link: false,
        }
    }

    /// If the other's link is in time, this one's lateness is its own, and soon counts as usual.
    fn judge_link(&mut self, now: Instant, is_other_late: bool) -> bool {
        let (link, best) = (&self.link.link, &mut self.best_round_trip);
        if link.round_trip().samples > 0 {
            let mean = link.round_trip().mean;
            let rise = if is_other_late { Duration::ZERO } else { mean.saturating_sub(*best) };
            *best = mean.min(*best) + rise / DATAGRAMS_TO_RISE;
        }
        self.has_late_link = now - link.delivered_sent_at > best.saturating_add(LATE_ECHO);
        self.has_late_link
    }
}

/// One match, as its referee has it.
pub struct Referee<G: Game> {
    game: G,
    start: Start,
    inputs: [Vec<G::Input>; 2],
    seats: [Seat; 2],
    /// How many frames have been simulated.
    frames: u32,
    /// How many of them the players are sent. Those that end the match come only with its [`Ending`].
    released: u32,
    /// The frame on which the referee made a player resign, and that player's seat.
    resignation: Option<(u32, usize)>,
    state: Arc<G::State>,
    timekeeper: Timekeeper,
    /// `None` only while it is being closed.
    record: Option<Record<G>>,
}

fn ms_between(from: Instant, to: Instant) -> i32 {
    (to - from).as_millis() as i32 - (from - to).as_millis() as i32
}

impl<G: Game> Referee<G> {
    /// The first inputs are due at `starts_at`, whose date is `started_unix_s`.
    pub fn new(
        now: Instant,
        game: G,
        names: [String; 2],
        (starts_at, started_unix_s): (Instant, i64),
        max_length: Duration,
    ) -> Result<Self, String> {
        let (setup, seed, rules) = (game.write_setup()?, rand::random(), game.version());
        let origin = Origin { names: &names, started_unix_s, seed: Some(seed), opening: None };
        let recorder = Recorder::new(game.clone(), &setup, origin);
        let max_frames = max_length.div_duration_f32(FRAME) as u32;
        if !recorder.has_room_for(max_frames + MAX_EARLINESS.div_duration_f32(FRAME) as u32, 0) {
            return Err("a replay cannot hold so long a match".to_owned());
        }
        Ok(Self {
            start: Start { seat: 0, names, seed, started_unix_s, rules, setup, clock_ms: 0 },
            inputs: Default::default(),
            seats: [(); 2].map(|()| Seat::new(now)),
            frames: 0,
            released: 0,
            resignation: None,
            state: game::start(&game),
            timekeeper: Timekeeper::new(starts_at, max_frames),
            record: Some(Record::Open(recorder)),
            game,
        })
    }

    /// What to send the player in `seat` first.
    pub fn start(&self, now: Instant, seat: usize) -> Start {
        Start { seat: seat as u8, clock_ms: self.clock_ms(now), ..self.start.clone() }
    }

    /// What to send first to a player whose program has been started again.
    pub fn rejoin(&mut self, now: Instant, seat: usize, request: RejoinRequest) -> Rejoined {
        let (own, theirs) = (&self.inputs[1 - seat][..self.released as usize], &self.inputs[seat]);
        let answer = self.seats[seat].link.answer_rejoin(request, own, theirs);
        Rejoined { answer, clock_ms: self.clock_ms(now) }
    }

    fn clock_ms(&self, now: Instant) -> i32 {
        ms_between(self.timekeeper.due_at(0), now)
    }

    /// Lets time pass. Call it a few times a second.
    pub fn tick(&mut self, now: Instant) {
        // A player who has resigned owes no more inputs.
        let answered = self.inputs.each_ref().map(|inputs| match inputs.last() {
            Some(last) if *last == G::RESIGN => u32::MAX,
            _ => inputs.len() as u32,
        });
        if self.verdict().is_none()
            && let Err(ruling) = self.timekeeper.run_until(now, answered)
        {
            self.stop(ruling);
        }
    }

    /// Takes a player's datagram, and shows `watch` the state after each frame that it completes.
    pub fn receive(
        &mut self,
        now: Instant,
        seat: usize,
        datagram: &[u8],
        watch: impl FnMut(&G::State),
    ) {
        self.tick(now);
        let (own, theirs) = (&self.inputs[1 - seat][..self.released as usize], &self.inputs[seat]);
        let arrived = self.seats[seat].link.receive(now, datagram, own, theirs);
        if self.verdict().is_some() {
            return;
        }
        match arrived {
            Ok(arrived) => self.take(now, seat, &arrived.inputs),
            Err(foul) => return self.stop(Ruling::Against(seat as u8, foul)),
        }
        let is_other_late = self.seats[1 - seat].has_late_link;
        let has_late_link = self.seats[seat].judge_link(now, is_other_late);
        self.timekeeper.hear(now, seat, self.inputs[seat].len() as u32, has_late_link);
        self.simulate(watch);
    }

    fn take(&mut self, now: Instant, seat: usize, new: &[G::Input]) {
        let held = &mut self.inputs[seat];
        for input in new {
            let due_at = self.timekeeper.due_at(held.len() as u32);
            if held.last() == Some(&G::RESIGN) || due_at > now + MAX_EARLINESS {
                return;
            }
            held.push(*input);
            self.seats[seat].early_ms =
                ms_between(now, due_at).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            if *input == G::RESIGN {
                self.timekeeper.hear_resignation(seat);
            }
        }
    }

    fn simulate(&mut self, mut watch: impl FnMut(&G::State)) {
        while self.inputs.iter().all(|inputs| inputs.len() > self.frames as usize) {
            let marked = self.pair(self.frames).map(|input| is_marked_apart(&self.game, input));
            self.timekeeper.count_marks(self.frames, marked);
            self.advance();
            watch(&self.state);
            if self.game.outcome(&self.state).is_some() {
                return self.close(None);
            }
        }
        self.released = self.frames;
    }

    fn pair(&self, frame: u32) -> [G::Input; 2] {
        match self.resignation {
            Some((at, seat)) if at == frame => by_seat(seat, G::RESIGN, <_>::default()),
            _ => self.inputs.each_ref().map(|inputs| inputs[frame as usize]),
        }
    }

    fn advance(&mut self) {
        self.state = game::advance(&self.game, &self.state, self.pair(self.frames));
        self.frames += 1;
        if self.frames.is_multiple_of(FRAMES_PER_CHECK) {
            self.record_frames();
        }
    }

    fn record_frames(&mut self) {
        let unrecorded = self.replay().frames()..self.frames;
        let pairs: Vec<_> = unrecorded.map(|frame| self.pair(frame)).collect();
        if let Some(Record::Open(recorder)) = &mut self.record {
            recorder.record_frames(&pairs, Some(&self.state));
        }
    }

    /// Ends the match, unless it is over. The replay shows a foul as a resignation.
    pub fn stop(&mut self, ruling: Ruling) {
        let resigned = match ruling {
            _ if self.verdict().is_some() => return,
            Ruling::Against(seat, _) => Some(usize::from(seat != 0)),
            _ if self.game.is_decided(&self.state) => {
                Some(usize::from(self.inputs[1].len() < self.inputs[0].len()))
            }
            _ => None,
        };
        if let Some(seat) = resigned {
            self.resignation = Some((self.frames, seat));
            self.advance();
        }
        self.close(Some(ruling));
    }

    fn close(&mut self, ruling: Option<Ruling>) {
        self.record_frames();
        let verdict = Verdict {
            frames: self.resignation.map_or(self.frames, |(frame, _)| frame),
            resigned: self.resignation.map(|(_, seat)| seat as u8),
            outcome: self.game.outcome(&self.state).unwrap_or(Outcome::Abandoned),
            checksum: G::checksum(&self.state),
            ruling,
            over_budget: [0, 1].map(|seat| self.timekeeper.is_over_budget(seat)),
        };
        let Some(Record::Open(recorder)) = self.record.take() else {
            unreachable!("a match is closed once");
        };
        self.record = Some(Record::Closed(recorder.finish(self.state.clone()).replay, verdict));
    }

    /// Whether [`transmit`](Self::transmit) has anything for the player in `seat`.
    pub fn is_due(&self, now: Instant, seat: usize) -> bool {
        self.seats[seat].link.is_due(now, &self.inputs[1 - seat][..self.released as usize])
    }

    /// The datagrams that are due for the player in `seat`. Ask for both after each one received.
    pub fn transmit(&mut self, now: Instant, seat: usize) -> Vec<Vec<u8>> {
        let timekeeping = Timekeeping {
            clock_ms: self.clock_ms(now),
            early_ms: self.seats[seat].early_ms,
            spent_frames: self.timekeeper.spent_frames(seat),
        };
        let (own, theirs) = (&self.inputs[1 - seat][..self.released as usize], &self.inputs[seat]);
        let check = || {
            let (frame, hash) = (self.frames, G::checksum(&self.state) as u32);
            (frame == self.released).then_some(Check { desyncs: 0, adopted: false, frame, hash })
        };
        self.seats[seat].link.transmit_with(now, own, theirs, || Some((timekeeping, check())))
    }

    /// What to send the player in `seat` last, once there is a verdict.
    pub fn ending(&self, seat: usize) -> Option<Ending> {
        let (verdict, first) = (self.verdict()?, self.seats[seat].link.acknowledged());
        let lacking = &self.inputs[1 - seat][first as usize..verdict.frames as usize];
        Some(Ending::new(verdict, first, lacking))
    }

    /// The next message for a [`Spectator`](crate::Spectator), who has been sent `sent` bytes of
    /// the replay. `None` if there are no more yet.
    pub fn feed(&self, sent: &mut usize) -> Option<Vec<u8>> {
        let unsent = self.replay().bytes().get(*sent..).filter(|unsent| !unsent.is_empty())?;
        let (offset, bytes) = (*sent as u32, &unsent[..unsent.len().min(MAX_FEED_BYTES)]);
        *sent += bytes.len();
        Some(to_bytes(&Feed::Piece { match_number: 0, live_frame: self.frames, offset, bytes }))
    }

    /// What a spectator is sent while there is nothing new, and as the last message.
    pub fn empty_feed(is_over: bool) -> Vec<u8> {
        to_bytes(&if is_over { Feed::Over } else { Feed::Idle })
    }

    /// How the match ended, once it has.
    pub fn verdict(&self) -> Option<Verdict> {
        match self.record {
            Some(Record::Closed(_, verdict)) => Some(verdict),
            _ => None,
        }
    }

    /// The match so far. It is complete once there is a verdict.
    pub fn replay(&self) -> &Replay<G> {
        match self.record.as_ref().expect("it is put back at once") {
            Record::Open(recorder) => recorder.replay(),
            Record::Closed(replay, _) => replay,
        }
    }
}
