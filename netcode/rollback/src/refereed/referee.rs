//! The referee's side: it simulates both players' inputs as they come, and records them.

use super::messages::{Foul, Frames, InputBatch, Ruling, Start, Verdict};
use super::timekeeper::Timekeeper;
use crate::encoding::to_bytes;
use crate::game::{self, FRAME, Game, Outcome, by_seat, is_marked_apart};
use crate::replay::{FRAMES_PER_CHECK, Recorder, Replay};
use crate::spectate::Feed;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Sending early gains nothing, so this only bounds the work.
const MAX_EARLINESS: Duration = Duration::from_secs(30);
const MAX_FEED_BYTES: usize = 16 << 10;

enum Record<G: Game> {
    Open(Recorder<G>),
    Closed(Replay<G>, Verdict),
}

/// One match, as its referee has it.
pub struct Referee<G: Game> {
    game: G,
    start: Start,
    inputs: [Vec<G::Input>; 2],
    early_ms: [i16; 2],
    /// How many frames have been simulated.
    frames: u32,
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
        game: G,
        names: [String; 2],
        (starts_at, started_unix_s): (Instant, i64),
        max_length: Duration,
    ) -> Result<Self, String> {
        let (setup, seed, rules) = (game.write_setup()?, rand::random(), game.version());
        let recorder =
            Recorder::with_seed(game.clone(), &setup, &names, started_unix_s, Some(seed));
        let max_frames = max_length.div_duration_f32(FRAME) as u32;
        if !recorder.has_room_for(max_frames + MAX_EARLINESS.div_duration_f32(FRAME) as u32, 0) {
            return Err("a replay cannot hold so long a match".to_owned());
        }
        Ok(Self {
            start: Start { seat: 0, names, seed, started_unix_s, rules, setup, clock_ms: 0 },
            inputs: Default::default(),
            early_ms: [0; 2],
            frames: 0,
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

    /// The time since the first inputs were due, which is negative before. Send it to each player
    /// about once a second.
    pub fn clock_ms(&self, now: Instant) -> i32 {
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

    /// Notes any other sign of life. Call it about once a second for each player.
    pub fn hear(&mut self, now: Instant, seat: usize) {
        self.tick(now);
        self.timekeeper.hear(now, seat, self.inputs[seat].len() as u32);
    }

    /// Takes a player's inputs, and shows `watch` the state after each frame that they complete.
    pub fn receive(
        &mut self,
        now: Instant,
        seat: usize,
        batch: &InputBatch,
        watch: impl FnMut(&G::State),
    ) {
        self.tick(now);
        if self.verdict().is_some() {
            return;
        }
        let taken = self.take(now, seat, batch).map_err(|foul| Ruling::Against(seat as u8, foul));
        self.timekeeper.hear(now, seat, self.inputs[seat].len() as u32);
        if let Err(ruling) = taken.and_then(|()| self.simulate(watch)) {
            self.stop(ruling);
        }
    }

    /// A batch may repeat inputs, as it does on a new connection, but only as they were.
    fn take(&mut self, now: Instant, seat: usize, batch: &InputBatch) -> Result<(), Foul> {
        let held = &mut self.inputs[seat];
        let inputs = batch.unpack::<G::Input>().ok_or(Foul::Forbidden)?;
        let earlier = held.get(batch.first as usize..).ok_or(Foul::Forbidden)?;
        if earlier.iter().zip(&inputs).any(|(was, is)| was != is) {
            return Err(Foul::Rewrote);
        }
        let new = &inputs[earlier.len().min(inputs.len())..];
        if new.is_empty() || held.last() == Some(&G::RESIGN) {
            return Ok(());
        } else if self.timekeeper.due_at(batch.end()) > now + MAX_EARLINESS {
            return Err(Foul::Forbidden);
        }
        let early_ms = ms_between(now, self.timekeeper.due_at(held.len() as u32));
        self.early_ms[seat] = early_ms.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        let kept = new.iter().position(|input| *input == G::RESIGN).map_or(new.len(), |at| at + 1);
        held.extend(&new[..kept]);
        if held.last() == Some(&G::RESIGN) {
            self.timekeeper.hear_resignation(seat);
        }
        Ok(())
    }

    fn simulate(&mut self, mut watch: impl FnMut(&G::State)) -> Result<(), Ruling> {
        while self.inputs.iter().all(|inputs| inputs.len() > self.frames as usize) {
            let pair = self.pair(self.frames);
            let marked = pair.map(|input| is_marked_apart(&self.game, input));
            self.timekeeper.count_marks(self.frames, marked)?;
            self.advance();
            watch(&self.state);
            if self.game.outcome(&self.state).is_some() {
                self.close(None, None);
                break;
            }
        }
        Ok(())
    }

    fn pair(&self, frame: u32) -> [G::Input; 2] {
        self.inputs.each_ref().map(|inputs| inputs[frame as usize])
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
            for (inputs, last) in
                self.inputs.iter_mut().zip(by_seat(seat, G::RESIGN, <_>::default()))
            {
                inputs.truncate(self.frames as usize);
                inputs.push(last);
            }
            self.advance();
        }
        self.close(resigned, Some(ruling));
    }

    fn close(&mut self, resigned: Option<usize>, ruling: Option<Ruling>) {
        self.record_frames();
        let verdict = Verdict {
            frames: self.frames - u32::from(resigned.is_some()),
            resigned: resigned.map(|seat| seat as u8),
            outcome: self.game.outcome(&self.state).unwrap_or(Outcome::Abandoned),
            checksum: G::checksum(&self.state),
            ruling,
        };
        let Some(Record::Open(recorder)) = self.record.take() else {
            unreachable!("a match is closed once");
        };
        self.record = Some(Record::Closed(recorder.finish(self.state.clone()).replay, verdict));
    }

    /// The next frames for the player in `seat`, who has been sent `sent` of them.
    pub fn frames_for(&self, seat: usize, sent: u32) -> Option<Frames> {
        let frames = self.verdict().map_or(self.frames, |verdict| verdict.frames);
        let unsent = self.inputs[1 - seat].get(sent as usize..frames as usize)?;
        let inputs = (!unsent.is_empty()).then(|| InputBatch::new(sent, unsent))?;
        let checksum = (inputs.end() == self.frames).then(|| G::checksum(&self.state) as u32);
        Some(Frames { inputs, checksum, early_ms: self.early_ms[seat] })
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
