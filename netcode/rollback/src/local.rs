//! A match with both players on this machine.

use crate::game::{self, Game};
use crate::replay::{
    FRAMES_PER_CHECK, MAX_FILE_BYTES, MatchResult, Opening, Origin, Recorder, replay_is_full,
};
use crate::storage::{Recording, ReplayFile, unix_ms_now};
use slipframe_message::{Message, message};
use std::sync::Arc;

/// Advances a game with no network, and records it.
///
/// ```
/// use slipframe_rollback::{Game, LocalMatch, MatchResult, Recording};
///
/// fn bots_play<G: Game>(game: G, bot: fn(usize, &G::State) -> G::Input) -> MatchResult<G> {
///     let names = ["Red", "Blue"].map(String::from);
///     let mut local = LocalMatch::new(game, names, &Recording::Folder("replays".into()));
///     while !local.is_over() {
///         local.advance([0, 1].map(|seat| bot(seat, local.state())));
///     }
///     local.finish()
/// }
/// ```
pub struct LocalMatch<G: Game> {
    state: Arc<G::State>,
    unrecorded: Vec<[G::Input; 2]>,
    recorder: Recorder<G>,
    file: ReplayFile,
}

impl<G: Game> LocalMatch<G> {
    /// Starts at the game's first state. A setup that cannot be written is played all the same,
    /// and the result's notes say why it was not saved.
    pub fn new(game: G, names: [String; 2], recording: &Recording) -> Self {
        Self::begin(game, None, &names, recording)
    }

    /// Starts at the end of `opening`.
    pub fn taking_over(opening: &Opening<G>, names: [String; 2], recording: &Recording) -> Self {
        Self::begin(opening.game().clone(), Some(opening), &names, recording)
    }

    fn begin(
        game: G,
        opening: Option<&Opening<G>>,
        names: &[String; 2],
        recording: &Recording,
    ) -> Self {
        let setup = game.write_setup().and_then(|setup| match setup.len() {
            bytes if bytes > MAX_FILE_BYTES - (1 << 20) => Err(format!("it has {bytes} bytes")),
            _ => Ok(setup),
        });
        let mut file = ReplayFile::create(if setup.is_ok() { recording } else { &Recording::Off });
        let setup = setup.unwrap_or_else(|cause| {
            file.saved.warnings.push(message!(
                "result-setup-not-saved",
                "The replay cannot hold the game's setup: {cause}.",
                cause = Message::quoting(cause)
            ));
            Vec::new()
        });
        let state = opening.map_or_else(|| game::start(&game), |it| game::share(it.state()));
        let origin = Origin { names, started_unix_s: unix_ms_now() / 1000, seed: None, opening };
        let recorder = Recorder::new(game, &setup, origin);
        file.catch_up(recorder.replay().bytes());
        Self { state, unrecorded: Vec::new(), recorder, file }
    }

    /// Plays one frame, unless the match is over.
    pub fn advance(&mut self, inputs: [G::Input; 2]) {
        if self.is_over() {
            return;
        }
        self.state = game::advance(self.recorder.replay().game(), &self.state, inputs);
        self.unrecorded.push(inputs);
        if self.unrecorded.len() == FRAMES_PER_CHECK as usize {
            self.record();
        }
    }

    /// The present state.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// How many frames have been played.
    pub fn frame(&self) -> u32 {
        self.recorder.replay().frames() + self.unrecorded.len() as u32
    }

    /// Whether the game has ended, or has reached the six hours or 32 MiB that a replay can hold.
    pub fn is_over(&self) -> bool {
        self.recorder.replay().game().outcome(&self.state).is_some()
            || !self.recorder.has_room_for(self.frame() + 1, 0)
    }

    /// Closes the replay. A match that was not over is abandoned.
    pub fn finish(mut self) -> MatchResult<G> {
        self.record();
        let is_full =
            self.is_over() && self.recorder.replay().game().outcome(&self.state).is_none();
        let recorded = self.recorder.finish(self.state);
        self.file.catch_up(recorded.replay.bytes());
        let mut result = recorded.into_result();
        self.file.saved.add_to(&mut result);
        result.notes.extend(is_full.then(replay_is_full));
        result
    }

    fn record(&mut self) {
        self.recorder.record_frames(&self.unrecorded, Some(&self.state));
        self.unrecorded.clear();
        self.file.catch_up(self.recorder.replay().bytes());
    }
}
