//! The whole game with no window, worked by the events that no virtual display can send.

use std::path::Path;

use bevy::input::ButtonState::{Pressed, Released};
use bevy::prelude::*;
use bevy::window::{FileDragAndDrop, PrimaryWindow, WindowCloseRequested};
use slipframe_rules::Track;
use slipframe_tracks::design::{self, Curve, Draft, ItemKind};

use super::state::{Desk, Dialog, Intent, Wanted};
use crate::editor::{Document, Editor, Tool};
use crate::fixtures::key_down;
use crate::measure::{headless_app, move_mouse, work_button};
use crate::navigation::{self, Screen};
use crate::storage::{Folders, Source, TrackLibrary};

fn editing_oval(folder: &Path) -> App {
    let mut app = headless_app(Folders::within(folder), None);
    let copy = Document::copy_of(&Track::built_in("oval").unwrap());
    navigation::start_on(&mut app, Screen::Editor, Wanted(Some(copy)));
    (0..2).for_each(|_| app.update());
    app
}

fn draft(app: &App) -> Draft {
    app.world().resource::<Editor>().document.draft().clone()
}

/// Holds a button from one distance along the road to another.
fn stroke(app: &mut App, tool: Tool, button: MouseButton, alongs: [f64; 2]) {
    let (curve, mut editor) = (Curve::of(&draft(app)), app.world_mut().resource_mut::<Editor>());
    editor.mouse.tool = tool;
    let pixels = alongs.map(|along| editor.view.in_window(curve.at(along, 0.0).unwrap().0));
    for (pixel, state) in pixels.into_iter().zip([Pressed, Released]) {
        move_mouse(app, pixel);
        work_button(app, button, state);
        app.update();
    }
}

/// For what another thread does.
#[track_caller]
fn update_until(app: &mut App, has_happened: impl Fn(&App) -> bool) {
    let has_happened = (0..12_000).any(|_| {
        app.update();
        std::thread::sleep(std::time::Duration::from_millis(5));
        has_happened(app)
    });
    assert!(has_happened);
}

fn drop_case(app: &mut App, name: &str) {
    let path_buf = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases/tracks").join(name);
    app.world_mut()
        .write_message(FileDragAndDrop::DroppedFile { window: Entity::PLACEHOLDER, path_buf });
}

#[test]
fn each_tool_makes_one_step_that_can_be_undone_and_redone() {
    use MouseButton::{Left, Right};
    let folder = tempfile::tempdir().unwrap();
    let mut app = editing_oval(folder.path());
    let (mut steps, points) = (vec![draft(&app)], draft(&app).knots.len());
    let kinds = |draft: &Draft| draft.items.iter().map(|item| item.kind).collect::<Vec<_>>();
    for (tool, button, alongs, added, items) in [
        (Tool::Ice, Left, [100.0, 160.0], 0, &[ItemKind::Ice][..]),
        (Tool::Obstacle, Left, [300.0; 2], 0, &[ItemKind::Ice, ItemKind::Obstacle]),
        (Tool::Pad, Left, [200.0; 2], 0, &[ItemKind::Ice, ItemKind::BoostPad, ItemKind::Obstacle]),
        (Tool::Pad, Right, [130.0; 2], 0, &[ItemKind::BoostPad, ItemKind::Obstacle]),
        (Tool::Points, Left, [20.0, 28.0], 1, &[ItemKind::BoostPad, ItemKind::Obstacle]),
        (Tool::Points, Right, [28.0; 2], 0, &[ItemKind::BoostPad, ItemKind::Obstacle]),
        (Tool::Start, Left, [20.0; 2], 1, &[ItemKind::BoostPad, ItemKind::Obstacle]),
    ] {
        stroke(&mut app, tool, button, alongs);
        let now = draft(&app);
        assert_eq!((now.knots.len() - points, &kinds(&now)[..]), (added, items), "{tool:?}");
        design::check(&now).unwrap();
        steps.push(now);
    }
    let document = &mut app.world_mut().resource_mut::<Editor>().document;
    for step in steps.iter().rev() {
        assert_eq!(document.draft(), step);
        document.undo();
    }
    assert!(!document.is_unsaved());
    for step in &steps {
        assert_eq!(document.draft(), step);
        document.redo();
    }
}

#[test]
fn a_dropped_file_is_kept_or_opened_and_no_work_is_lost_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let folders = Folders::within(folder.path());
    let (mut app, library) = (headless_app(folders.clone(), None), TrackLibrary::new(&folders));
    drop_case(&mut app, "lap.gpx");
    update_until(&mut app, |_| library.tracks().0.last().unwrap().length_mm() / 100_000 == 25);

    let mut app = editing_oval(folder.path());
    drop_case(&mut app, "lap.svg");
    update_until(&mut app, |app| draft(app).name.as_deref() == Some("lap"));
    stroke(&mut app, Tool::Dirt, MouseButton::Left, [50.0, 90.0]);
    drop_case(&mut app, "feet.csv");
    update_until(&mut app, |app| {
        matches!(app.world().resource::<Desk>().dialog, Some(Dialog::Unsaved(Intent::Replace(_))))
    });
    assert_eq!(draft(&app).items.len(), 1);
}

#[test]
fn a_click_on_another_of_the_files_lines_makes_it_the_track_and_can_be_undone() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = editing_oval(folder.path());
    let length_m = |app: &App| Curve::of(&draft(app)).length().round() as u32 / 100 * 100;
    drop_case(&mut app, "lake-beside-road.svg");
    update_until(&mut app, |app| length_m(app) == 2100 || length_m(app) == 2200);
    let mut editor = app.world_mut().resource_mut::<Editor>();
    assert!(editor.document.notes.iter().any(|it| it.english().contains("which way to drive")));
    let shore = editor.document.lines.iter().find(|line| !line.is_used).unwrap().points[10];
    let (middle, road) = (editor.view.canvas.center(), editor.document.draft().clone());
    editor.view.hold(shore, middle);
    editor.mouse.tool = Tool::Line;
    move_mouse(&mut app, middle);
    [Pressed, Released]
        .into_iter()
        .for_each(|state| work_button(&mut app, MouseButton::Left, state));
    update_until(&mut app, |app| length_m(app) >= 4000);
    assert!(Curve::of(&draft(&app)).locate(shore).unwrap().offset.abs() < 5.0);
    app.world_mut().resource_mut::<Editor>().document.undo();
    assert_eq!(draft(&app), road);
}

#[test]
fn the_window_closes_at_once_unless_there_is_work_to_lose() {
    for is_changed in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut app = editing_oval(folder.path());
        if is_changed {
            stroke(&mut app, Tool::Dirt, MouseButton::Left, [50.0, 90.0]);
        }
        let mut windows = app.world_mut().query_filtered::<Entity, With<PrimaryWindow>>();
        let window = windows.single(app.world()).unwrap();
        app.world_mut().write_message(WindowCloseRequested { window });
        (0..2).for_each(|_| app.update());
        let is_asking =
            matches!(app.world().resource::<Desk>().dialog, Some(Dialog::Unsaved(Intent::Quit)));
        assert_eq!([windows.single(app.world()).is_ok(), is_asking], [is_changed; 2]);
    }
}

#[test]
fn the_authors_time_lasts_as_long_as_the_road() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = editing_oval(folder.path());
    let timed = Draft { author_ms: Some(20_000), ..draft(&app) };
    app.world_mut().resource_mut::<Editor>().document.change(timed);
    app.world_mut().resource_mut::<Editor>().document.rename("Mine".to_owned());
    for (tool, alongs) in [(Tool::Points, [0.0, 9.0]), (Tool::Dirt, [50.0, 90.0])] {
        assert_eq!(draft(&app).author_ms, Some(20_000));
        stroke(&mut app, tool, MouseButton::Left, alongs);
        assert_eq!(draft(&app).author_ms, None);
        app.world_mut().resource_mut::<Editor>().document.undo();
    }
}

#[test]
fn a_name_that_is_longer_than_one_can_type_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let (mut app, name) = (editing_oval(folder.path()), "n".repeat(60));
    app.world_mut().resource_mut::<Editor>().document.rename(name.clone());
    app.update();
    assert_eq!(draft(&app).name, Some(name));
}

#[test]
fn work_on_a_file_that_cannot_be_updated_is_saved_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let (folders, file) = (Folders::within(folder.path()), folder.path().join("old.toml"));
    let typed = b"# caf\xe9\npoints = [[0, 0], [90, 0], [90, 90], [0, 90]]";
    std::fs::write(&file, typed).unwrap();
    let mut document = Document::open(Source::Path(file.clone())).unwrap();
    assert!(document.save(&folders).unwrap().is_some());
    assert_eq!(std::fs::read(&file).unwrap(), typed);
    assert_eq!(TrackLibrary::new(&folders).tracks().0.last().unwrap().name(), "old");
}

#[test]
fn the_minus_of_azerty_zooms_out_though_it_is_on_a_tools_key() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = editing_oval(folder.path());
    let scale = |app: &App| app.world().resource::<Editor>().view.metres_a_pixel();
    let before = scale(&app);
    app.world_mut().write_message(bevy::window::WindowEvent::from(key_down(KeyCode::Digit6, "-")));
    app.update();
    assert!(scale(&app) > before);
}
