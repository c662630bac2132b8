//! The track editor's screen: a panel, the map, and the pages that come up over them.

mod canvas;
mod commands;
mod dialogs;
#[cfg(test)]
mod file_tests;
mod panel;
mod pointer;
mod state;
#[cfg(test)]
mod tests;

use bevy::prelude::*;
use bevy::window::{ExitSystems, close_when_requested};

use self::commands::Commander;
use self::state::Dialog;
pub use self::state::Wanted;
use super::pages::drawing;
use crate::editor::Editor;
use crate::navigation::{OnClose, OnOpen, Screen, is_open, remove};
use crate::notices::Notices;
use crate::step::Step;
use crate::ui::{Ui, column, row};

pub fn plugin(app: &mut App) {
    let has_unsaved_work =
        |editor: Option<Res<Editor>>| editor.is_some_and(|it| it.document.is_unsaved());
    app.init_resource::<Wanted>()
        .add_systems(OnOpen(Screen::Editor), state::open_editor)
        .add_systems(OnEnter(Screen::Editor), commands::take_author_time)
        .add_systems(OnClose(Screen::Editor), (remove::<Editor>, remove::<state::Desk>))
        .add_systems(
            Update,
            (
                (pointer::work_map, commands::hear_window, keep_up.run_if(is_open(Screen::Editor)))
                    .chain()
                    .in_set(Step::Session),
                drawing(Screen::Editor, (canvas::paint_map, editor_screen).chain()),
            ),
        )
        .add_systems(Last, close_when_requested.run_if(not(has_unsaved_work)).before(ExitSystems));
}

fn keep_up(mut editor: ResMut<Editor>, mut notices: ResMut<Notices>) {
    notices.or_report(editor.keep_up());
}

fn editor_screen(mut ui: ResMut<Ui>, mut commander: Commander, mut wanted: ResMut<Wanted>) {
    commander.finish_jobs();
    wanted.0.take().into_iter().for_each(|document| commander.open(document));
    let command = match commander.desk.dialog {
        Some(Dialog::Unsaved(_)) => return dialogs::unsaved_page(&mut ui, &mut commander),
        Some(Dialog::Open(_)) => return dialogs::open_page(&mut ui, &mut commander),
        None => {
            ui.page_keeping_focus("editor");
            if let Editor { view, mouse, .. } = &*commander.editor
                && view.canvas.contains(mouse.pixel)
            {
                ui.release_focus();
            }
            let (side, command) = panel::panel(&mut ui, &mut commander.editor);
            let map = column()
                .grow()
                .child(canvas::labels(&commander.editor, ui.room() - state::PANEL_WIDTH))
                .child(canvas::status_bar(&commander.editor));
            ui.show(row().cover().align(AlignItems::Stretch).child(side).child(map));
            command
        }
    };
    if let Some(command) = command {
        commander.obey(command);
    }
}
