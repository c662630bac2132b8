//! The editor shares the disk with other programs and other windows, and loses nobody's work.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use slipframe_tracks::design::{self, Draft};

use super::state::Wanted;
use crate::editor::{Document, Editor};
use crate::measure::headless_app;
use crate::navigation::{self, Screen};
use crate::storage::{Folders, Source};

const SQUARE: &str = "width = 12\npoints = [[0, 0], [90, 0], [90, 90], [0, 90]]\n";

struct Window(App, Folders);

impl Window {
    fn open(folder: &Path, file: Option<&Path>) -> Self {
        let folders = Folders::within(folder);
        let mut app = headless_app(folders.clone(), None);
        let wanted = Wanted(file.map(|file| Document::open(Source::Path(file.into())).unwrap()));
        navigation::start_on(&mut app, Screen::Editor, wanted);
        (0..2).for_each(|_| app.update());
        Self(app, folders)
    }

    fn document(&mut self) -> &mut Document {
        &mut self.0.world_mut().resource_mut::<Editor>().into_inner().document
    }

    fn name(&mut self) -> String {
        self.document().draft().name.clone().unwrap()
    }

    fn rename(&mut self, name: &str) {
        self.document().rename(name.to_owned());
    }

    /// Closes the window with the work unsaved, as a signal would.
    fn abandon_as(mut self, name: &str) {
        self.rename(name);
    }

    /// Gives where the track went, and why not to its own file.
    fn save(&mut self) -> (PathBuf, String) {
        let folders = self.1.clone();
        let cause = self.document().save(&folders).unwrap().map(|cause| format!("{cause:#}"));
        (self.document().file().unwrap().to_owned(), cause.unwrap_or_default())
    }
}

fn text_of(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn draft_in(path: &Path) -> Draft {
    design::read(&text_of(path)).unwrap()
}

#[test]
fn a_file_that_has_changed_since_it_was_opened_is_left_and_the_work_saved_beside_it() {
    let theirs = SQUARE.replace("12", "20");
    for (was_there, is_recovered) in [(true, false), (false, false), (true, true)] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("shared.toml");
        if was_there {
            std::fs::write(&file, SQUARE).unwrap();
        }
        let mut window = Window::open(folder.path(), Some(&file));
        window.rename("Ours");
        std::fs::write(&file, &theirs).unwrap();
        if is_recovered {
            drop(window);
            window = Window::open(folder.path(), None);
        }
        let (saved, cause) = window.save();
        assert_eq!(text_of(&file), theirs);
        assert!(cause.contains(if was_there { "has changed" } else { "not opened" }), "{cause}");
        assert_eq!(&draft_in(&saved), window.document().draft());
    }
}

#[test]
fn a_new_comment_our_own_save_or_a_crash_is_no_reason_to_save_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shared.toml");
    std::fs::write(&file, SQUARE).unwrap();
    let mut window = Window::open(folder.path(), Some(&file));
    std::fs::write(&file, format!("# theirs\n{SQUARE}")).unwrap();
    for name in ["One", "Two"] {
        window.rename(name);
        assert_eq!(window.save().0, file);
    }
    window.abandon_as("Three");
    assert_eq!(Window::open(folder.path(), None).save().0, file);
    assert!(text_of(&file).contains("# theirs") && draft_in(&file).name.unwrap() == "Three");
}

#[test]
fn each_window_keeps_its_own_unsaved_work() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Window::open(folder.path(), None);
    let windows = [open(), open()];
    windows.into_iter().zip(["One", "Two"]).for_each(|(window, name)| window.abandon_as(name));
    let mut windows = [open(), open(), open()];
    assert_eq!(windows.each_mut().map(Window::name), ["One", "Two", "My track"]);

    windows[0].save();
    drop(windows);
    assert_eq!(open().name(), "Two");
}

#[test]
fn work_that_an_earlier_release_left_comes_back_and_replaces_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shared.toml");
    std::fs::write(&file, SQUARE).unwrap();
    let left = format!("file = '{}'\ntrack = '''\nname = \"Left\"\n{SQUARE}'''", file.display());
    std::fs::write(folder.path().join("unsaved-track.toml"), left).unwrap();
    let saved = Window::open(folder.path(), None).save().0;
    assert_eq!(
        (draft_in(&saved).name.unwrap().as_str(), text_of(&file).as_str()),
        ("Left", SQUARE)
    );
}

#[test]
fn each_recovery_file_that_cannot_be_read_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    for text in ["first", "second"] {
        std::fs::write(folder.path().join("unsaved-track.toml"), text).unwrap();
        Window::open(folder.path(), None);
    }
    let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let kept: Vec<_> = files.filter(|path| path.is_file()).map(|path| text_of(&path)).collect();
    assert!(["first", "second"].iter().all(|text| kept.contains(&text.to_string())), "{kept:?}");
}
