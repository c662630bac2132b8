//! A player's end of an online room, as its thread runs it.

use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use slipframe_netcode::{Player, PlayerCommand, PlayerView};
use slipframe_rollback::host::Host;
use slipframe_rollback::{MatchResult, MatchView, Phase};
use slipframe_rules::{Aids, Bot, QuantizedInput, RaceFrameRules, RaceState};

use super::driver::BevyDriver;
use super::thread::Connection;
use crate::controls::InputQueue;
use crate::motion::{Clip, Playhead};
use crate::series::Note;

/// How far back a clip reaches. A window that draws less often than this has nothing to smooth.
const CLIP_FRAMES: u32 = 16;
/// After a longer freeze, a tap that was made in it would come as a surprise.
const TAPS_KEEP_S: f32 = 0.25;

pub enum RoomCommand {
    /// Moves the controls. Every move reaches a frame, however soon the next one follows.
    Drive(QuantizedInput),
    SetAids(Aids),
    Player(PlayerCommand),
}

impl From<PlayerCommand> for RoomCommand {
    fn from(command: PlayerCommand) -> Self {
        Self::Player(command)
    }
}

#[derive(Clone)]
pub struct RoomSnapshot {
    pub player: PlayerView,
    /// How many `Drive` commands have been obeyed.
    pub moves_heard: u64,
    /// How many times the lobby has opened. A guest can take another's place between two frames.
    pub meetings: u32,
    /// The race in progress, or the last moment of the one before.
    pub race: Option<Arc<RaceSnapshot>>,
}

pub struct RaceSnapshot {
    /// How many races this room has had before this one, against any opponent.
    pub number: u32,
    pub view: MatchView<RaceFrameRules>,
    pub names: [String; 2],
    clip: Clip,
    /// The moves that no frame has read yet.
    moves: InputQueue,
}

impl RaceSnapshot {
    /// The race as it is to be drawn `age` after this snapshot, given the moves made since.
    pub fn present(&self, age: Duration, moves: impl IntoIterator<Item = QuantizedInput>) -> Clip {
        let mut unread = self.moves.clone();
        unread.extend(moves);
        // Drawing only the frames that the thread has played would show every key a frame late.
        let look_ahead = |state: &RaceState| {
            self.view.look_ahead(state.frame(), state, || {
                unread.deal_for(&self.view.game, state, self.view.seat)
            })
        };
        self.clip.later(age).frame_ahead(look_ahead)
    }
}

/// A player's connection with its driver, and whoever works its controls.
pub struct Racer {
    player: Player,
    moves: InputQueue,
    moves_heard: u64,
    meetings: u32,
    has_rival: bool,
    /// Makes the bot for a race, if a bot drives.
    make_bot: Option<Box<dyn Fn(&RaceFrameRules, usize) -> Bot + Send>>,
    bot: Option<Bot>,
    driver: BevyDriver,
    playhead: Playhead,
    race: Option<Arc<RaceSnapshot>>,
    races_over: u32,
    notes: Option<SyncSender<Note>>,
    /// Kept alive until the goodbye has gone out.
    _hosted: Option<Arc<Host>>,
}

impl Racer {
    pub fn new(player: impl Into<Player>, hosted: Option<Arc<Host>>) -> Self {
        Self {
            player: player.into(),
            moves: InputQueue::default(),
            moves_heard: 0,
            meetings: 0,
            has_rival: false,
            make_bot: None,
            bot: None,
            driver: BevyDriver::default(),
            playhead: Playhead::default(),
            race: None,
            races_over: 0,
            notes: None,
            _hosted: hosted,
        }
    }

    /// Passes on what the other player's window says.
    pub fn reporting_notes(self, notes: SyncSender<Note>) -> Self {
        Self { notes: Some(notes), ..self }
    }

    pub fn driven_by(
        mut self,
        make_bot: impl Fn(&RaceFrameRules, usize) -> Bot + Send + 'static,
    ) -> Self {
        self.make_bot = Some(Box::new(make_bot));
        self
    }
}

impl Connection for Racer {
    type Command = RoomCommand;
    type Snapshot = RoomSnapshot;

    fn obey(&mut self, command: RoomCommand) {
        match command {
            RoomCommand::Drive(input) => {
                self.moves.push(input);
                self.moves_heard += 1;
            }
            RoomCommand::SetAids(aids) => self.moves.assistant.aids = aids,
            RoomCommand::Player(command) => self.player.obey(command),
        }
    }

    fn tick(&mut self, now: Instant) {
        let delay = self.player.view().stats.input_delay;
        let controls = |rules: &RaceFrameRules, seat, state: &RaceState| {
            if let Some(make) = &self.make_bot {
                let bot =
                    self.bot.get_or_insert_with(|| make(rules, seat).with_delay(delay.into()));
                self.moves.push(bot.drive(state));
            }
            self.moves.deal_for(rules, state, seat)
        };
        self.player.tick(now, &mut self.driver, controls, drop);
        let (PlayerView { phase, names, lobby, .. }, had_rival) =
            (self.player.view(), self.has_rival);
        // After a crash, the race comes before the lobby that says who the rival is.
        self.has_rival =
            matches!(phase, Phase::Lobby | Phase::Playing) && (had_rival || lobby.is_some());
        self.meetings += u32::from(self.has_rival && !had_rival);
        while let Some(bytes) = self.player.take_message() {
            if let (Some(notes), Some(note)) = (&self.notes, Note::from_bytes(&bytes)) {
                // Only a flood fills it.
                let _ = notes.try_send(note);
            }
        }
        let Some(view) = self.player.current_race() else {
            self.bot = None;
            self.moves.forget_taps();
            self.races_over = self.race.as_ref().map_or(0, |race| race.number + 1);
            return;
        };
        let frame = view.state.frame();
        self.playhead.follow(now, frame, view.fraction);
        if self.playhead.stalled_s() > TAPS_KEEP_S {
            self.moves.forget_taps();
        }
        let earlier = (frame.saturating_sub(CLIP_FRAMES)..frame)
            .filter_map(|frame| self.player.recent_state(frame).copied());
        let clip = self.playhead.clip(earlier.chain([view.state]));
        self.race = Some(Arc::new(RaceSnapshot {
            number: self.races_over,
            view,
            names,
            clip,
            moves: self.moves.clone(),
        }));
    }

    fn snapshot(&self) -> RoomSnapshot {
        RoomSnapshot {
            player: self.player.view(),
            moves_heard: self.moves_heard,
            meetings: self.meetings,
            race: self.race.clone(),
        }
    }

    fn take_result(&mut self) -> Option<MatchResult<RaceFrameRules>> {
        self.player.take_result()
    }

    fn leave(&mut self) {
        self.player.obey(PlayerCommand::Leave);
    }

    fn is_closed(&self) -> bool {
        self.player.view().phase == Phase::Closed
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rollback::{InputDelay, Peer, PeerSettings};

    use super::*;
    use crate::fixtures::rules_for;

    #[test]
    fn the_picture_shows_a_move_after_just_the_input_delay_and_as_it_is_then_played() {
        for delay in 0..3 {
            let mut settings = PeerSettings::default();
            settings.input_delay = InputDelay::Frames(delay);
            let mut racers = Peer::pair(rules_for("oval", 1, false), [settings.clone(), settings])
                .map(|peer| Racer::new(peer, None));
            let mut now = Instant::now();
            let mut run_to = |racers: &mut [Racer; 2], frame| loop {
                now += Duration::from_millis(2);
                for racer in &mut *racers {
                    racer.obey(PlayerCommand::SetReady(true).into());
                    racer.tick(now);
                }
                if let Some(race) = racers[0].race.clone().filter(|race| race.view.frame >= frame) {
                    return race;
                }
            };
            let throttle = QuantizedInput::default().with_throttle(true);
            let answer = 301 + u32::from(delay);
            let mut race = run_to(&mut racers, 300);
            // The thread has yet to hear of the move.
            let mut shown = *race.present(Duration::from_millis(1), [throttle]).state();
            racers[0].obey(RoomCommand::Drive(throttle));
            while shown.frame() < answer {
                assert!(!shown.car(0).is_accelerating(), "too soon at a delay of {delay}");
                race = run_to(&mut racers, race.view.frame + 1);
                shown = *race.present(Duration::from_millis(1), []).state();
            }
            assert!(race.view.frame == answer - 1 && shown.car(0).is_accelerating());
            assert_eq!(run_to(&mut racers, answer).view.state, shown);
        }
    }
}
