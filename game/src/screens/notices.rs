//! Messages that come up over any screen, and go away by themselves.

use bevy::prelude::*;

use super::paragraph;
use crate::ui::theme::{BAD, GOOD, PANEL};
use crate::ui::{Ui, column};

const MAX_NOTICES: usize = 3;
const MAX_CHARACTERS: usize = 400;

struct Notice {
    words: String,
    color: Color,
    left_s: f32,
}

#[derive(Resource, Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    fn post(&mut self, words: &str, color: Color) {
        let words = crate::words::shortened(words, MAX_CHARACTERS);
        self.0.retain(|notice| notice.words != words);
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTICES - 1));
        // Long enough to read it twice.
        self.0.push(Notice { left_s: 2.0 + words.len() as f32 * 0.07, words, color });
    }

    pub fn tell(&mut self, news: &str) {
        info!("{news}");
        self.post(news, GOOD);
    }

    pub fn warn(&mut self, problem: &str) {
        warn!("{problem}");
        self.post(&crate::words::capitalized(problem), BAD);
    }

    /// The value, or else tells the player why there is none.
    pub fn or_report<T>(&mut self, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        result.inspect_err(|error| self.warn(&format!("{error:#}"))).ok()
    }
}

pub(super) fn draw_notices(mut notices: ResMut<Notices>, mut ui: ResMut<Ui>, time: Res<Time>) {
    notices.0.retain_mut(|notice| {
        notice.left_s -= time.delta_secs();
        notice.left_s > 0.0
    });
    let card = |notice: &Notice| {
        column()
            .pad(18.0, 12.0)
            .round(10.0)
            .fill(PANEL)
            .edge(2.0, notice.color)
            .child(paragraph(&notice.words))
    };
    ui.show(
        column().width(460.0).gap(8.0).children(notices.0.iter().map(card)).corner(-24.0, -24.0),
    );
}
