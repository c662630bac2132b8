//! Which league was met at which address.
//!
//! A league is known by its key. So a stranger cannot take a known league's address, and an address
//! that only forwards to a known league cannot pass as another.

use super::error::LeagueError;
use slipframe_rollback::{Fingerprint, ServerAddress};
use slipframe_tracks::{read_text, write_atomically};
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const HEADING: &str =
    "# Slipframe's known leagues: on each line an address, and the ID of its league.\n";
/// About ten thousand leagues.
const MAX_FILE_BYTES: usize = 1 << 20;

/// The file in which a player's leagues are remembered.
#[derive(Clone, Debug)]
pub struct KnownLeagues(Option<PathBuf>);

/// A league that the player must accept before anything is sent to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnexpectedLeague {
    /// The address that was dialled.
    pub server: String,
    /// Of the league that answered.
    pub id: Fingerprint,
    /// Of the one that was there before, if any.
    pub expected: Option<Fingerprint>,
    /// Another address at which the one that answered is known.
    pub known_at: Option<String>,
}

impl fmt::Display for UnexpectedLeague {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { server, id, expected, known_at } = self;
        if let Some(expected) = expected {
            write!(
                out,
                "The league at {server} has another key: its ID was {expected}, and is now {id}. \
                Either its operator has started it afresh, or somebody is posing as it. Ask the \
                operator for its ID before you accept it."
            )?;
        }
        if let Some(known_at) = known_at {
            let gap = if expected.is_some() { " " } else { "" };
            write!(
                out,
                "{gap}{server} is not a new league: it leads to the one that you know at {known_at} \
                (ID {id}). Whatever you do here, such as a race or a change of name, happens there."
            )?;
        }
        Ok(())
    }
}

struct Line {
    text: String,
    entry: Option<(ServerAddress, Fingerprint)>,
}

impl KnownLeagues {
    /// Those of the player whose key is in this file: `player.key.leagues` for `player.key`.
    pub fn beside(key_file: &Path) -> Self {
        Self(Some(key_file.with_added_extension("leagues")))
    }

    /// Every league is then met for the first time, for ever.
    pub fn never_remembered() -> Self {
        Self(None)
    }

    /// The file, which need not exist.
    pub fn path(&self) -> Option<&Path> {
        self.0.as_deref()
    }

    /// Remembers a league that is new, or is the one that has been `accepted`.
    pub(super) fn check_for_player(
        &self,
        server: &ServerAddress,
        id: Fingerprint,
        accepted: Option<Fingerprint>,
    ) -> Result<(), LeagueError> {
        let lines = self.read()?;
        let known = compare(&lines, server, id);
        let expected = accepted.or(known.expected);
        if expected.map_or(known.known_at.is_some(), |expected| expected != id) {
            return Err(LeagueError::Unexpected(UnexpectedLeague { expected, ..known }));
        }
        if known.expected != Some(id) {
            self.remember(lines, server, id);
        }
        Ok(())
    }

    /// For somebody who only reads, and so can come to no harm at a second address.
    pub(super) fn check_for_reader(
        &self,
        server: &ServerAddress,
        id: Fingerprint,
    ) -> Result<(), LeagueError> {
        let known = compare(&self.read()?, server, id);
        match known.expected {
            Some(expected) if expected != id => Err(LeagueError::Unexpected(known)),
            _ => Ok(()),
        }
    }

    fn read(&self) -> Result<Vec<Line>, LeagueError> {
        let Some(path) = &self.0 else { return Ok(Vec::new()) };
        let text = match read_text(path, MAX_FILE_BYTES) {
            Err(error) if error.cause.kind() == ErrorKind::NotFound => HEADING.to_owned(),
            read => read.map_err(|error| LeagueError::KnownLeagues(error.to_string()))?.text,
        };
        read_lines(&text).map_err(|number| {
            let path = path.display();
            LeagueError::KnownLeagues(format!(
                "line {number} of {path} is not an address and an ID"
            ))
        })
    }

    /// A key in a folder that cannot be written must still work, as it does with SSH.
    fn remember(&self, lines: Vec<Line>, server: &ServerAddress, id: Fingerprint) {
        let Some(path) = &self.0 else { return };
        let others =
            lines.iter().filter(|line| line.entry.as_ref().is_none_or(|(at, _)| at != server));
        let text: String = others.map(|line| format!("{}\n", line.text)).collect();
        if let Err(error) = write_atomically(path, format!("{text}{server} {id}\n").as_bytes()) {
            tracing::warn!("cannot remember the league's key in {}: {error}", path.display());
        }
    }
}

fn compare(lines: &[Line], server: &ServerAddress, id: Fingerprint) -> UnexpectedLeague {
    let entries = || lines.iter().filter_map(|line| line.entry.as_ref());
    UnexpectedLeague {
        server: server.to_string(),
        id,
        expected: entries().rfind(|(at, _)| at == server).map(|(_, id)| *id),
        known_at: entries()
            .find(|entry| entry.0 != *server && entry.1 == id)
            .map(|it| it.0.to_string()),
    }
}

/// Or gives the number of a line that cannot be read.
fn read_lines(text: &str) -> Result<Vec<Line>, usize> {
    let is_separator = |letter: char| letter.is_whitespace() || ",;=\"".contains(letter);
    let read = |(number, line): (usize, &str)| {
        let words = line.trim_matches(is_separator);
        let entry = (words.split_once(is_separator).filter(|_| !words.starts_with('#')))
            .and_then(|(server, id)| server.parse().ok().zip(id.parse().ok()));
        // Whatever looks like an entry is one, or a slip would quietly forget a league.
        let is_title = number == 1 && !words.contains(':');
        if entry.is_none() && !(words.is_empty() || words.starts_with('#') || is_title) {
            return Err(number);
        }
        Ok(Line { text: line.to_owned(), entry })
    };
    let text = text.replace("\r\n", "\n");
    (1..).zip(text.split_terminator(['\n', '\r'])).map(read).collect()
}

/// For the fuzz target.
#[cfg(fuzzing)]
impl KnownLeagues {
    /// Whether the text could be the file's.
    pub fn can_read(text: &str) -> bool {
        read_lines(text).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(letter: &str) -> Fingerprint {
        letter.repeat(24).parse().unwrap()
    }

    /// What was expected, and where else it is known.
    fn doubt(checked: Result<(), LeagueError>) -> (Option<Fingerprint>, Option<String>) {
        let Err(LeagueError::Unexpected(league)) = checked else { panic!("{checked:?}") };
        (league.expected, league.known_at)
    }

    #[test]
    fn a_changed_key_and_a_second_address_each_have_to_be_accepted() {
        let folder = tempfile::tempdir().unwrap();
        let known = KnownLeagues::beside(&folder.path().join("player.key"));
        let [club, other] = ["club", "other"].map(|name| name.parse::<ServerAddress>().unwrap());
        let check = |server, letter, accepted| known.check_for_player(server, id(letter), accepted);
        assert_eq!([check(&club, "A", None), check(&club, "A", None)], [Ok(()), Ok(())]);
        assert_eq!(doubt(check(&club, "B", None)), (Some(id("A")), None));
        assert_eq!(doubt(known.check_for_reader(&club, id("B"))), (Some(id("A")), None));
        assert_eq!(doubt(check(&other, "A", None)), (None, Some("ws://club:3536".into())));
        assert_eq!(known.check_for_reader(&other, id("A")), Ok(()));

        // Accepting one ID lets no other in, and changes nothing.
        assert_eq!(doubt(check(&club, "B", Some(id("C")))).0, Some(id("C")));
        assert_eq!(check(&club, "A", None), Ok(()));
        for (server, letter) in [(&other, "A"), (&club, "B")] {
            assert_eq!(check(server, letter, Some(id(letter))), Ok(()));
            assert_eq!(check(server, letter, None), Ok(()));
        }
        assert_eq!(doubt(check(&club, "A", None)).0, Some(id("B")));
    }

    #[test]
    fn a_file_that_was_edited_reads_the_same_or_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let known = KnownLeagues::beside(&folder.path().join("player.key"));
        let (path, club) = (known.path().unwrap(), "club".parse().unwrap());
        let letters = "aaaa ".repeat(6);
        std::fs::write(path, format!("\u{feff}My leagues\r\n\r\n# a note\r\n CLUB;\t{letters}"))
            .unwrap();
        assert_eq!(doubt(known.check_for_player(&club, id("B"), None)).0, Some(id("A")));

        let broken = "ws://club:3536 AAAA-AAAA\n";
        std::fs::write(path, broken).unwrap();
        let error = known.check_for_player(&club, id("A"), None).unwrap_err().to_string();
        assert!(error.contains("line 1 of"), "{error}");
        assert_eq!(std::fs::read_to_string(path).unwrap(), broken);
    }
}
