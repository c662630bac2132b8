//! Draws the notices over whichever screen is up.

use bevy::prelude::*;

use super::editor;
use super::pages::paragraph;
use crate::language::translate;
use crate::navigation::Screen;
use crate::notices::{Notice, Notices};
use crate::theme::{BAD, GOOD, PANEL};
use crate::ui::{Ui, column};
use crate::words;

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
    let y = -24.0 - if *screen == Screen::Editor { editor::BAR_HEIGHT } else { 0.0 };
    ui.show(
        column()
            .width(460.0)
            .style(|node| node.max_width = percent(60))
            .gap(8.0)
            .children(cards)
            .corner(-24.0, y),
    );
}
