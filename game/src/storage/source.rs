//! A track or a replay that the player brings from outside the game's folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use slipframe_netcode::racing::track_file;
use slipframe_rules::{Advice, Scale, Track};
use slipframe_tracks::design::{self, Draft};
use slipframe_tracks::import::{self, Reading};
use slipframe_tracks::{Text, read_bytes};

use crate::language::Message;

/// No system takes a longer path.
const MAX_PATH_BYTES: usize = 32_768;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Path(PathBuf),
    /// A file's own text, or a track's code.
    Text(String),
}

impl Source {
    /// A file manager copies a file as its path, which may be quoted, or as a `file:` address.
    pub fn pasted(text: String) -> Self {
        let lines = text.lines().map(|line| line.trim().trim_matches(['"', '\'']));
        // GNOME's puts two lines of its own before it.
        let mut lines = lines
            .filter(|line| !matches!(*line, "" | "copy" | "cut" | "x-special/nautilus-clipboard"));
        let path = lines.next().filter(|line| line.len() < MAX_PATH_BYTES).and_then(|line| {
            if let Some(rest) = line.strip_prefix("~/") {
                Some(std::env::home_dir()?.join(rest))
            } else if line.starts_with("file:") {
                url::Url::parse(line).ok()?.to_file_path().ok()
            } else {
                Some(PathBuf::from(line))
                    .filter(|path| path.is_absolute() && path.extension().is_some())
            }
        });
        path.map_or(Self::Text(text), Self::Path)
    }

    /// Its path, if that has this extension.
    pub fn path_to(&self, extension: &str) -> Option<&Path> {
        let Self::Path(path) = self else { return None };
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)).then_some(path)
    }

    /// The name of a built-in track or the path of a replay, which `load_track` takes.
    pub fn ready_made(&self) -> Option<String> {
        let Self::Path(path) = self else { return None };
        let name = path.to_string_lossy().into_owned();
        (track_file(&name).is_none() || self.path_to("slip").is_some()).then_some(name)
    }

    pub fn contents(self) -> Result<FileContents, Message> {
        let (name, bytes) = match self {
            Self::Path(path) => (
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                read_bytes(&path, import::MAX_FILE_BYTES)?,
            ),
            Self::Text(text) => {
                let is_toml = design::read(&text).is_ok_and(|draft| !draft.knots.is_empty());
                (tr!("pasted-track") + if is_toml { ".toml" } else { "" }, text.into_bytes())
            }
        };
        Ok(FileContents { name, bytes: Arc::new(bytes), scale: Scale::default() })
    }
}

/// Cloning it is cheap.
#[derive(Clone)]
pub struct FileContents {
    pub name: String,
    bytes: Arc<Vec<u8>>,
    scale: Scale,
}

impl FileContents {
    /// Along the line of this number, if one has been picked. The window has no `--scale`, so this
    /// takes the one that is advised, and keeps to it.
    pub fn read(&mut self, line: Option<usize>) -> Reading {
        let read = |scale| import::read_along(&self.name, &self.bytes, scale, line);
        let first = read(self.scale);
        let Some(error) = first.import.as_ref().err() else { return first };
        let Some(Advice::Scale(scale)) = error.advice else { return first };
        let mut second = read(scale);
        self.scale = scale;
        let note = message!("opening-resized", scale = scale.to_string(), cause = error.cause);
        second.import.iter_mut().for_each(|import| import.notes.insert(0, note.clone()));
        second
    }

    pub fn text(&self) -> String {
        Text::decode(&self.bytes).text
    }

    pub fn own_draft(&self, track: &Track) -> Option<Draft> {
        import::own_draft(track, &self.text())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_path_is_known_however_it_was_copied() {
        for text in [
            "/maps/my lap.gpx",
            " '/maps/my lap.gpx'\r\n",
            "\"/maps/my lap.gpx\"",
            "file:///maps/my%20lap.gpx\r\n",
            "x-special/nautilus-clipboard\ncopy\nfile:///maps/my%20lap.gpx\n",
        ] {
            assert_eq!(Source::pasted(text.to_owned()), Source::Path("/maps/my lap.gpx".into()));
        }
        for text in ["x,y\n0,0", "<svg/>", "SLIPFRAME1[a/b]", "// surveyed in May\n0,0", ""] {
            assert_eq!(Source::pasted(text.to_owned()), Source::Text(text.to_owned()));
        }
    }
}
