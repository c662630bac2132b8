//! The editor's two questions: which track to open, and what to do with unsaved work.

use slipframe_rules::Track;

use super::commands::Commander;
use super::state::{Dialog, Intent, Shelf};
use crate::screens::pages::{MENU_WIDTH, paragraph, remark, show_dialog};
use crate::screens::track_requests::Open;
use crate::ui::{Ui, panel};
use crate::words;

const PER_PAGE: usize = 9;

pub fn unsaved_page(ui: &mut Ui, commander: &mut Commander) {
    ui.page("unsaved");
    let (save, discard, stay) = (
        ui.button(tr!("editor-save")),
        ui.button(tr!("editor-throw-the-changes-away")),
        ui.back(tr!("editor-keep-editing")),
    );
    let name = commander.editor.document.draft().name.as_deref().unwrap_or_default();
    let question = paragraph(tr!("editor-has-unsaved-changes", name = words::shortened(name, 40)));
    let page = panel(tr!("editor-save-first")).width(MENU_WIDTH).child(question).child(ui.rows());
    show_dialog(ui, page);
    let is_saved = save && {
        let saved = commander.save();
        commander.notices.or_report(saved).is_some()
    };
    if (is_saved || discard || stay)
        && let Some(Dialog::Unsaved(intent)) = commander.desk.dialog.take()
        && !stay
    {
        // What was read of this very file is older than what has just been saved in it.
        let file = commander.editor.document.file();
        if !(is_saved && matches!(&intent, Intent::Replace(other) if other.file() == file)) {
            commander.carry_out(intent);
        }
    }
}

pub fn open_page(ui: &mut Ui, commander: &mut Commander) {
    let Some(Dialog::Open(Shelf { files, page })) = &mut commander.desk.dialog else { return };
    ui.page("open");
    let built_in: Vec<_> =
        Track::built_in_names().filter_map(|name| Some((name, Track::built_in(name)?))).collect();
    let count = files.len() + built_in.len();
    let mut opened = ui.button(tr!("editor-a-file-from-elsewhere")).then_some(Open::Dialog);
    ui.pager(page, count.div_ceil(PER_PAGE));
    for index in (0..count).skip(*page * PER_PAGE).take(PER_PAGE) {
        if let Some(file) = files.get(index) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if ui.button_with(words::shortened(&name, 30), tr!("editor-yours")) {
                opened = Some(Open::File(file.clone()));
            }
        } else if let (name, track) = &built_in[index - files.len()]
            && ui.button_with(words::track(track.name(), 30), tr!("editor-as-a-copy"))
        {
            opened = Some(Open::File(name.into()));
        }
    }
    if ui.back(tr!("back")) || opened.is_some() {
        commander.desk.dialog = None;
    }
    let advice = remark(tr!("editor-formats"));
    let page =
        panel(tr!("editor-open-a-track")).width(MENU_WIDTH + 40.0).child(ui.rows()).child(advice);
    show_dialog(ui, page);
    commander.opener.write_batch(opened);
}
