//! Which league was met at which address.
//!
//! A league is known by its key. So a stranger cannot take a known league's address, and an address
//! that only forwards to a known league cannot pass as another.

use super::error::LeagueError;
use slipframe_message::{Message, message, shown_as_message};
use slipframe_rollback::{Fingerprint, ServerAddress};
use slipframe_tracks::{read_text, write_atomically};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const HEADING: &str =
    "# Slipframe's known leagues: on each line an address, and the ID of its league.\n";
/// Beside spaces, as a spreadsheet might save the file.
const SEPARATORS: &str = ",;=\"";
/// About ten thousand leagues.
const MAX_FILE_BYTES: usize = 1 << 20;

/// The file in which a player's leagues are remembered.
#[derive(Clone, Debug)]
pub struct KnownLeagues(Option<PathBuf>);

/// A league that the player must accept before they go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnexpectedLeague {
    /// The address that was dialled.
    pub server: String,
    /// Of the league that answered.
    pub id: Fingerprint,
    /// What is odd about it.
    pub doubt: Doubt,
}

/// Why a league is not taken on trust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The league at that address was this other one.
    Replaces(Fingerprint),
    /// The player knows it at this other address.
    KnownAt(String),
    /// It has the player from another address, if it knows which, and so will not rename or delete them.
    JoinedAt(Option<String>),
}

impl UnexpectedLeague {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        let (Self { server, doubt, .. }, id) = (self, self.id.to_string());
        match doubt {
            Doubt::Replaces(old) => message!(
                "league-other-key",
                "The league at {server} has another key: its ID was {old}, and is now {id}. Either \
                its operator has started it afresh, or somebody is posing as it. Ask the operator \
                for its ID before you accept it.",
                server,
                old = old.to_string(),
                id
            ),
            Doubt::KnownAt(other) => message!(
                "league-known-elsewhere",
                "{server} is not a new league: it leads to the one that you know at {other} (ID \
                {id}). Whatever you do here, such as a race or a change of name, happens there.",
                server,
                other,
                id
            ),
            Doubt::JoinedAt(Some(other)) => message!(
                "league-joined-elsewhere",
                "Nothing was changed. {server} leads to the league with ID {id}, and you joined it \
                at {other}. What you do here happens there.",
                server,
                id,
                other
            ),
            Doubt::JoinedAt(None) => message!(
                "league-joined-before",
                "Nothing was changed. {server} leads to the league with ID {id}, which you have \
                joined before. If that was at another address, this one may only forward to it, \
                and what you do here happens there.",
                server,
                id
            ),
        }
    }
}

shown_as_message!(UnexpectedLeague);

struct Line {
    text: String,
    entry: Option<(String, Fingerprint)>,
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
        let remembered = id_at(&lines, server);
        let replaces = |old| (old != id).then_some(Doubt::Replaces(old));
        let elsewhere = entries(&lines).find(|entry| entry.1 == id);
        let doubt = match accepted {
            Some(accepted) => replaces(accepted),
            None if remembered == Some(id) => None,
            // That says more than a changed key does, and its operator could not explain it away.
            None => {
                elsewhere.map(|it| Doubt::KnownAt(it.0.clone())).or(remembered.and_then(replaces))
            }
        };
        refuse_if_any(doubt, server, id)?;
        if remembered != Some(id) {
            self.remember(lines, server, id);
        }
        Ok(())
    }

    pub(super) fn has_another_at(
        &self,
        server: &ServerAddress,
        id: Fingerprint,
    ) -> Result<bool, LeagueError> {
        Ok(id_at(&self.read()?, server).is_some_and(|remembered| remembered != id))
    }

    /// For somebody who only reads, and so can come to no harm at a second address.
    pub(super) fn check_for_reader(
        &self,
        server: &ServerAddress,
        id: Fingerprint,
        accepted: Option<Fingerprint>,
    ) -> Result<(), LeagueError> {
        let expected = accepted.or(id_at(&self.read()?, server));
        refuse_if_any(expected.filter(|it| *it != id).map(Doubt::Replaces), server, id)
    }

    fn read(&self) -> Result<Vec<Line>, LeagueError> {
        let Some(path) = &self.0 else { return Ok(Vec::new()) };
        let text = match read_text(path, MAX_FILE_BYTES) {
            Err(error) if error.cause.kind() == ErrorKind::NotFound => HEADING.to_owned(),
            read => read.map_err(|error| LeagueError::KnownLeagues(error.into()))?.text,
        };
        read_lines(&text).map_err(|number| {
            LeagueError::KnownLeagues(message!(
                "league-bad-known-line",
                "line {number} of {path} is not an address and an ID",
                number,
                path
            ))
        })
    }

    /// A key in a folder that cannot be written must still work, as it does with SSH.
    fn remember(&self, lines: Vec<Line>, server: &ServerAddress, id: Fingerprint) {
        let (Some(path), server) = (&self.0, &spelling(server)) else { return };
        let others =
            lines.iter().filter(|line| line.entry.as_ref().is_none_or(|(at, _)| at != server));
        let text: String = others.map(|line| format!("{}\n", line.text)).collect();
        if let Err(error) = write_atomically(path, format!("{text}{server} {id}\n").as_bytes()) {
            tracing::warn!("cannot remember the league's key in {}: {error}", path.display());
        }
    }
}

/// The one way in which an address is written and compared.
fn spelling(server: &ServerAddress) -> String {
    let escape =
        |text: String, mark: char| text.replace(mark, &format!("%{:02X}", u32::from(mark)));
    SEPARATORS.chars().fold(server.to_string(), escape)
}

fn entries(lines: &[Line]) -> impl DoubleEndedIterator<Item = &(String, Fingerprint)> {
    lines.iter().filter_map(|line| line.entry.as_ref())
}

fn id_at(lines: &[Line], server: &ServerAddress) -> Option<Fingerprint> {
    let server = spelling(server);
    entries(lines).rfind(|(at, _)| *at == server).map(|(_, id)| *id)
}

pub(super) fn refuse_if_any(
    doubt: Option<Doubt>,
    server: &ServerAddress,
    id: Fingerprint,
) -> Result<(), LeagueError> {
    let unexpected = |doubt| UnexpectedLeague { server: server.to_string(), id, doubt };
    doubt.map_or(Ok(()), |doubt| Err(LeagueError::Unexpected(unexpected(doubt))))
}

/// Or gives the number of a line that cannot be read.
fn read_lines(text: &str) -> Result<Vec<Line>, usize> {
    let is_separator = |letter: char| letter.is_whitespace() || SEPARATORS.contains(letter);
    let read = |(number, line): (usize, &str)| {
        let words = line.trim_matches(is_separator);
        let entry = (words.split_once(is_separator).filter(|_| !words.starts_with('#'))).and_then(
            |(server, id)| server.parse().ok().as_ref().map(spelling).zip(id.parse().ok()),
        );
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

    fn doubt(checked: Result<(), LeagueError>) -> Doubt {
        let Err(LeagueError::Unexpected(league)) = checked else { panic!("{checked:?}") };
        league.doubt
    }

    #[test]
    fn a_changed_key_and_a_second_address_each_have_to_be_accepted() {
        let folder = tempfile::tempdir().unwrap();
        let known = KnownLeagues::beside(&folder.path().join("player.key"));
        let [club, other] = ["club", "other"].map(|name| name.parse::<ServerAddress>().unwrap());
        let check = |server, letter, accepted| known.check_for_player(server, id(letter), accepted);
        assert_eq!([check(&club, "A", None), check(&club, "A", None)], [Ok(()), Ok(())]);
        assert_eq!(doubt(check(&club, "B", None)), Doubt::Replaces(id("A")));
        assert_eq!(doubt(known.check_for_reader(&club, id("B"), None)), Doubt::Replaces(id("A")));
        assert_eq!(doubt(check(&other, "A", None)), Doubt::KnownAt("ws://club:3536".into()));
        assert_eq!(known.check_for_reader(&other, id("A"), None), Ok(()));

        // Accepting one ID lets no other in, and changes nothing.
        assert_eq!(doubt(check(&club, "B", Some(id("C")))), Doubt::Replaces(id("C")));
        assert_eq!(check(&club, "A", None), Ok(()));
        for (server, letter) in [(&other, "A"), (&club, "B")] {
            assert_eq!(check(server, letter, Some(id(letter))), Ok(()));
            assert_eq!(check(server, letter, None), Ok(()));
        }
        assert_eq!(doubt(check(&club, "C", None)), Doubt::Replaces(id("B")));
        assert_eq!(doubt(check(&club, "A", None)), Doubt::KnownAt("ws://other:3536".into()));
    }

    #[test]
    fn an_address_of_any_spelling_is_remembered() {
        for address in ["wss://club/play/", "wss://club/a,b;", "ws://club/?x=1", "[::1]:9"] {
            let folder = tempfile::tempdir().unwrap();
            let known = KnownLeagues::beside(&folder.path().join("player.key"));
            let check =
                |letter| known.check_for_player(&address.parse().unwrap(), id(letter), None);
            assert_eq!([check("A"), check("A")], [Ok(()), Ok(())], "{address}");
            assert_eq!(doubt(check("B")), Doubt::Replaces(id("A")));
        }
    }

    #[test]
    fn a_file_that_was_edited_reads_the_same_or_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let known = KnownLeagues::beside(&folder.path().join("player.key"));
        let (path, club) = (known.path().unwrap(), "club".parse().unwrap());
        let letters = "aaaa ".repeat(6);
        std::fs::write(path, format!("\u{feff}My leagues\r\n\r\n# a note\r\n CLUB;\t{letters}"))
            .unwrap();
        assert_eq!(doubt(known.check_for_player(&club, id("B"), None)), Doubt::Replaces(id("A")));

        let broken = "ws://club:3536 AAAA-AAAA\n";
        std::fs::write(path, broken).unwrap();
        let error = known.check_for_player(&club, id("A"), None).unwrap_err().to_string();
        assert!(error.contains("line 1 of"), "{error}");
        assert_eq!(std::fs::read_to_string(path).unwrap(), broken);
    }
}
