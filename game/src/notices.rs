//! Messages that come up over any screen, and go away by themselves.

use bevy::prelude::*;

use crate::words;

const MAX_NOTICES: usize = 3;
const MAX_CHARACTERS: usize = 400;

pub struct Notice {
    pub words: String,
    pub is_problem: bool,
    left_s: f32,
}

#[derive(Resource, Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    fn post(&mut self, words: &str, is_problem: bool) {
        let words = words::cut(words, MAX_CHARACTERS);
        self.0.retain(|notice| notice.words != words);
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTICES - 1));
        // Long enough to read it twice.
        self.0.push(Notice { left_s: 2.0 + words.len() as f32 * 0.07, words, is_problem });
    }

    /// Lets time pass, and gives those that are still up.
    pub fn after(&mut self, elapsed_s: f32) -> &[Notice] {
        self.0.retain_mut(|notice| {
            notice.left_s -= elapsed_s;
            notice.left_s > 0.0
        });
        &self.0
    }

    /// For the start of a race, whose HUD they would cover.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn tell(&mut self, news: &str) {
        info!("{news}");
        self.post(news, false);
    }

    pub fn warn(&mut self, problem: &str) {
        warn!("{problem}");
        self.post(&words::capitalized(problem), true);
    }

    /// The value, or else tells the player why there is none.
    pub fn or_report<T>(&mut self, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        result.inspect_err(|error| self.warn(&format!("{error:#}"))).ok()
    }
}
