//! Both players on this computer.

use super::progress::{Clock, Controls, FrameClock, Progress};
use crate::game::BevyGame;
use crate::setup::Setup;
use crate::view::Moment;
use slipframe_rollback::{LocalMatch, Recording};

pub(super) struct Local<G: BevyGame> {
    pub game: G,
    recording: Recording,
    /// Until the next match starts.
    pub is_ready: bool,
    playing: Option<(Setup<G>, LocalMatch<Setup<G>>)>,
    matches_ended: u32,
    clock: FrameClock,
}

impl<G: BevyGame> Local<G> {
    pub fn new(game: G, recording: Recording) -> Self {
        Self {
            game,
            recording,
            is_ready: true,
            playing: None,
            matches_ended: 0,
            clock: FrameClock::default(),
        }
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    pub fn tick(&mut self, clock: Clock, controls: &mut Controls<G>) -> Progress<G> {
        if std::mem::take(&mut self.is_ready) && self.playing.is_none() {
            let setup = Setup::new(self.game.clone()).with_seed(rand::random());
            let names = ["Player 1", "Player 2"].map(String::from);
            self.playing = Some((setup.clone(), LocalMatch::new(setup, names, &self.recording)));
            // A later match must not replace this one's file.
            if let Recording::File { overwrite, .. } = &mut self.recording {
                *overwrite = false;
            }
        }
        let Some((setup, local)) = &mut self.playing else { return Progress::default() };
        let mut confirmed = vec![local.state().clone()];
        for _ in 0..self.clock.frames_due(clock.elapsed) {
            local.advance(controls(&[0, 1]));
            confirmed.push(local.state().clone());
        }
        let (match_number, setup, newest) =
            (self.matches_ended, setup.clone(), local.state().clone());
        let moment = Moment { match_number, setup, newest, confirmed, is_jump: false };
        let result = self.playing.take_if(|(_, local)| local.is_over()).map(|(_, it)| it.finish());
        self.matches_ended += u32::from(result.is_some());
        Progress { moment: Some(moment), result }
    }

    /// Closes the replay of a match that is not over.
    pub fn abandon(&mut self) {
        if let Some((_, local)) = self.playing.take() {
            local.finish();
        }
    }
}
