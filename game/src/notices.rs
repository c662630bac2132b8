//! Messages that come up over any screen, and go away by themselves.

use bevy::prelude::*;

use crate::language::Message;

const MAX_NOTICES: usize = 3;
const LONGEST_S: f32 = 30.0;

pub struct Notice {
    pub message: Message,
    pub is_problem: bool,
    left_s: f32,
}

#[derive(Resource, Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    fn post(&mut self, message: Message, is_problem: bool) {
        self.0.retain(|notice| notice.message != message);
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTICES - 1));
        // Long enough to read it twice.
        let left_s = (2.0 + message.english().len() as f32 * 0.07).min(LONGEST_S);
        self.0.push(Notice { left_s, message, is_problem });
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

    pub fn tell(&mut self, news: Message) {
        info!("{news}");
        self.post(news, false);
    }

    pub fn warn(&mut self, problem: impl Into<Message>) {
        let problem = problem.into();
        warn!("{problem}");
        self.post(problem, true);
    }

    /// The value, or else tells the player why there is none.
    pub fn or_report<T>(&mut self, result: Result<T, impl Into<Message>>) -> Option<T> {
        result.map_err(|error| self.warn(error)).ok()
    }
}
