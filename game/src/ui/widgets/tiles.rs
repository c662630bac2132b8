//! Widgets that stand side by side, among which the focus moves in four directions.

use accesskit::Role;

use super::Ui;
use crate::sound::Effect;
use crate::ui::{Element, MenuInput, Target};

impl Ui {
    /// A button of any look, for the caller to place. `look` is told whether it has the focus. Also
    /// gives whether it was pressed.
    pub fn tile(&mut self, label: &str, look: impl FnOnce(bool) -> Element) -> (Element, bool) {
        let slot = self.slot(label);
        let spoken = self.spoken(slot, Role::Button, label, "");
        (look(slot.focused).spoken(spoken).target(Target::Widget(slot.index)), self.accepted(slot))
    }

    /// For a page that is all tiles, with so many in each row.
    pub fn move_among_tiles(&mut self, rows: &[usize]) {
        let first_of = |row: usize| rows[..row].iter().sum::<usize>();
        let Some(row) = (0..rows.len()).find(|row| self.focus < first_of(row + 1)) else { return };
        let mut step = |back, on| isize::from(self.take(on)) - isize::from(self.take(back));
        let (across, down) =
            (step(MenuInput::Left, MenuInput::Right), step(MenuInput::Up, MenuInput::Down));
        let wrapped = |at: usize, by: isize, count: usize| {
            (at as isize + by).rem_euclid(count as isize) as usize
        };
        let next_row = wrapped(row, down, rows.len());
        let below = first_of(next_row) + (self.focus - first_of(row)).min(rows[next_row] - 1);
        self.focus = wrapped(below, across, first_of(rows.len()));
        if (across, down) != (0, 0) {
            self.feedback = Some(Effect::MenuMove);
        }
    }
}
