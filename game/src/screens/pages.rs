//! The parts that most screens are made of.

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

use crate::language::IntoWords;
use crate::navigation::Screen;
use crate::step::Step;
use crate::theme::{ROW, SHADE};
use crate::ui::{Element, Ui, column, panel, row, text};

pub const MENU_WIDTH: f32 = 520.0;
/// Of a page with two columns of rows, and a map between them.
pub const WIDE_PAGE: f32 = 1220.0;
pub const COLUMN_WIDTH: f32 = 410.0;

/// Has `system` draw a screen whenever that is up.
pub fn drawing<M>(
    screen: Screen,
    system: impl IntoScheduleConfigs<ScheduleSystem, M>,
) -> ScheduleConfigs<ScheduleSystem> {
    system.run_if(in_state(screen)).in_set(Step::Screens)
}

/// Shows a panel on the left, which leaves the backdrop's race in sight.
pub fn show_menu(ui: &mut Ui, panel: Element) {
    ui.show(sheet(panel).align(AlignItems::Start).pad(56.0, 0.0));
}

/// Shows a panel in the middle, over a dimmed race.
pub fn show_dialog(ui: &mut Ui, panel: Element) {
    ui.show(sheet(panel).fill(SHADE));
}

/// The whole window, with a panel in its middle that scrolls if it is higher.
pub fn sheet(panel: Element) -> Element {
    column().cover().scrolling().align(AlignItems::Center).child(panel.midway_down())
}

pub fn paragraph(words: impl IntoWords) -> Element {
    text(words, 18.0).wrap()
}

pub fn remark(words: impl IntoWords) -> Element {
    text(words, 15.0).muted().wrap()
}

/// A plate within a panel.
pub fn inset() -> Element {
    column().pad(16.0, 12.0).gap(6.0).round(10.0).fill(ROW)
}

/// With large text, they go under each other.
pub fn columns(columns: impl IntoIterator<Item = Element>) -> Element {
    // One of a fixed width widens only on a line that has no other kind.
    let widening =
        |it: Element| it.style(|node| node.flex_grow = node.flex_grow.mul_add(1000.0, 1.0));
    row().flowing().gap(18.0).align(AlignItems::Start).children(columns.into_iter().map(widening))
}

pub enum Recovery {
    Retry,
    Back,
}

/// Returns whether the player goes back to the code, which is no use to try as it is.
pub fn wrong_code_page(ui: &mut Ui, explanation: impl IntoWords) -> bool {
    ui.page("wrong code");
    let back = ui.back(tr!("problem-change-the-code"));
    let page = panel(tr!("no-such-room")).width(MENU_WIDTH + 60.0).child(paragraph(explanation));
    let page = page.child(ui.rows());
    show_dialog(ui, page);
    back
}

/// Says what went wrong, and offers to try again.
pub fn problem_page(ui: &mut Ui, title: String, explanation: impl IntoWords) -> Option<Recovery> {
    ui.page("problem");
    let (retry, back) = (ui.button(tr!("try-again")), ui.back(tr!("back")));
    let page = panel(title).width(MENU_WIDTH + 60.0).child(paragraph(explanation)).child(ui.rows());
    show_dialog(ui, page);
    retry.then_some(Recovery::Retry).or(back.then_some(Recovery::Back))
}
