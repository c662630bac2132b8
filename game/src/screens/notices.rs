//! Draws the notices over whichever screen is up.

use bevy::prelude::*;

use super::pages::paragraph;
use crate::language::translate;
use crate::navigation::Screen;
use crate::notices::{Notice, Notices};
use crate::theme::{BAD, GOOD, PANEL};
use crate::ui::{Ui, column};
use crate::words;

const MOST_OF_WIDTH: f32 = 0.6;
const MAX_CHARACTERS: usize = 400;

pub(super) fn draw_notices(
    mut notices: ResMut<Notices>,
    mut ui: ResMut<Ui>,
    time: Res<Time>,
    screen: Res<State<Screen>>,
) {
    let card = |notice: &Notice| {
        let words = words::cut(&translate(&notice.message), MAX_CHARACTERS);
        let words = if notice.is_problem { words::capitalized(&words) } else { words };
        column()
            .pad(18.0, 12.0)
            .round(10.0)
            .fill(PANEL)
            .edge(2.0, if notice.is_problem { BAD } else { GOOD })
            .child(paragraph(words).announced())
    };
    let cards = notices.after(time.delta_secs()).iter().map(card);
    let cards = column().width(460.0f32.min(ui.room() * MOST_OF_WIDTH)).gap(8.0).children(cards);
    // The editor has its advice along the foot.
    ui.show(cards.corner(-24.0, if *screen == Screen::Editor { 24.0 } else { -24.0 }));
}
