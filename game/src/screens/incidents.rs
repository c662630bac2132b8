//! "What happened?": the incidents of an online race.

use std::path::PathBuf;

use bevy::prelude::*;
use slipframe_rollback::{Inspection, Replay};
use slipframe_rules::{FRAMES_PER_SECOND, RaceFrameRules};

use super::pages::{drawing, paragraph, remark, show_dialog};
use crate::navigation::{Navigator, OnClose, Screen, remove};
use crate::notices::Notices;
use crate::session::Summary;
use crate::session::viewer::Viewer;
use crate::storage::Folders;
use crate::storage::files::write_atomically;
use crate::ui::{Ui, panel};

const PER_PAGE: usize = 4;
/// The viewer opens this long before an incident.
const LEAD_FRAMES: u32 = 2 * FRAMES_PER_SECOND;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Incidents, incidents_screen))
        .add_systems(OnClose(Screen::Incidents), remove::<InspectedRace>);
}

#[derive(Resource)]
struct InspectedRace {
    replay: Replay<RaceFrameRules>,
    path: PathBuf,
    seat: usize,
    inspection: Inspection,
    page: usize,
}

/// For the results of a race that had any. It comes last, as it may come late and must move no row.
pub(super) fn button(
    ui: &mut Ui,
    navigator: &mut Navigator,
    summary: &Summary,
    seat: usize,
) -> bool {
    let pressed = summary.has_incidents && ui.button(tr!("incidents-what-happened"));
    if pressed
        && let (replay, Some(path)) = (summary.result.replay.clone(), summary.result.replay_path.clone())
        // Read again, in case the rival's record has come since.
        && let Ok(inspection) = Inspection::of(&replay, &path).inspect_err(|error| warn!("{error}"))
    {
        navigator.open_with(
            Screen::Incidents,
            InspectedRace { replay, path, seat, inspection, page: 0 },
        );
    }
    pressed
}

fn incidents_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut race: ResMut<InspectedRace>,
    mut notices: ResMut<Notices>,
    folders: Res<Folders>,
) {
    let InspectedRace { replay, path, seat, inspection, page } = &mut *race;
    ui.page_keeping_focus("incidents");
    if inspection.incidents.len() > PER_PAGE {
        ui.pager(page, inspection.incidents.len().div_ceil(PER_PAGE));
    }
    for incident in inspection.incidents.iter().skip(*page * PER_PAGE).take(PER_PAGE) {
        if ui.button_with(incident.kind.title(), incident.when()) {
            let mut viewer = Viewer::new(replay, *seat);
            viewer.incidents.clone_from(&inspection.incidents);
            viewer.seek(incident.frame.saturating_sub(LEAD_FRAMES).into());
            navigator.open_with(Screen::Viewer, viewer);
        }
        ui.add(paragraph(&incident.description).pad(18.0, 2.0));
    }
    if ui.button_with(tr!("incidents-save-the-details"), tr!("incidents-as-a-web-page")) {
        let page = path.with_added_extension("html");
        let written = write_atomically(&page, inspection.html().as_bytes());
        if notices.or_report(written).is_some() {
            notices.tell(message!("saved", path = page));
        }
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let advice = tr!("incidents-advice", path = folders.log());
    let dialog = panel(tr!("incidents-what-happened")).width(920.0).child(ui.rows());
    let dialog = dialog.children(inspection.notes.iter().map(remark)).child(remark(advice));
    show_dialog(&mut ui, dialog);
}
