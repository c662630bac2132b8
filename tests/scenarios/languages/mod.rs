//! The code and the language files have the same messages, and no words go round the files.

mod sources;

use crate::harness::in_repository;
use fluent_syntax::ast::{Entry, Expression, InlineExpression, Pattern, PatternElement};
use sources::Source;
use std::collections::{BTreeMap, BTreeSet};

/// The crates whose messages can reach the screen.
const CRATES: [&str; 8] =
    ["game", "league", "message", "netcode", "netcode/rollback", "rules", "signaling", "tracks"];
/// The game's files that write only to a terminal or to the operating system.
const NOT_FOR_THE_SCREEN: [&str; 10] = [
    "app.rs",
    "cli.rs",
    "demo/",
    "desktop/",
    "logging.rs",
    "main.rs",
    "measure/",
    "platform/",
    "sound/",
    "storage/folders.rs",
];
/// The game's name, and what is printed on a gamepad's buttons.
const IN_EVERY_LANGUAGE: [&str; 8] = ["SLIP", "FRAME", "Select", "Start", "LB", "RB", "LT", "RT"];

/// Texts that are rightly in no file, by how they begin.
const EXCEPTIONS: [&str; 5] = [
    // It goes into the TOML parser's error, which is in English.
    "storage/records_file.rs: {text:?} is not a hash",
    "screens/opening.rs: slip",
    "session/thread.rs: the session's thread panicked",
    "ui/keyboard.rs: {:?}",
    "ui/widgets/text_field.rs: ABC",
];

struct Entered {
    variables: BTreeSet<String>,
    /// As `format!` would take it, if it has no plural or other choice.
    plain: Option<String>,
}

fn read_file(text: &str) -> Result<BTreeMap<String, Entered>, String> {
    let file = fluent_syntax::parser::parse(text).map_err(|(_, faults)| {
        format!("line {}: {}", text[..faults[0].pos.start].lines().count(), faults[0])
    })?;
    let mut messages = BTreeMap::new();
    for entry in file.body {
        let Entry::Message(message) = entry else { continue };
        let (id, mut variables) = (message.id.name, BTreeSet::new());
        let plain =
            read_pattern(&message.value.ok_or(format!("{id} has no text"))?, &mut variables);
        if messages.insert(id.to_owned(), Entered { variables, plain }).is_some() {
            return Err(format!("{id} is there twice"));
        }
    }
    Ok(messages)
}

fn read_pattern(pattern: &Pattern<&str>, variables: &mut BTreeSet<String>) -> Option<String> {
    let parts = pattern.elements.iter().map(|element| match element {
        PatternElement::TextElement { value } => Some(value.to_string()),
        PatternElement::Placeable { expression: Expression::Inline(inline) } => {
            read_inline(inline, variables)
        }
        PatternElement::Placeable { expression: Expression::Select { selector, variants } } => {
            read_inline(selector, variables);
            variants.iter().for_each(|variant| drop(read_pattern(&variant.value, variables)));
            None
        }
    });
    Vec::from_iter(parts).into_iter().collect()
}

fn read_inline(
    inline: &InlineExpression<&str>,
    variables: &mut BTreeSet<String>,
) -> Option<String> {
    match inline {
        InlineExpression::VariableReference { id } => {
            variables.insert(id.name.to_owned());
            Some(format!("{{{}}}", id.name))
        }
        InlineExpression::StringLiteral { value } => Some(value.to_string()),
        InlineExpression::FunctionReference { arguments, .. } => {
            arguments.positional.iter().for_each(|it| drop(read_inline(it, variables)));
            None
        }
        _ => None,
    }
}

fn english() -> BTreeMap<String, Entered> {
    read_file(&std::fs::read_to_string(in_repository("assets/languages/en.ftl")).unwrap()).unwrap()
}

fn differences(
    english: &BTreeMap<String, Entered>,
    other: &BTreeMap<String, Entered>,
) -> Vec<String> {
    let ids: BTreeSet<_> = english.keys().chain(other.keys()).collect();
    let difference = |id: &String| match (english.get(id), other.get(id)) {
        (_, None) => Some(format!("{id} is missing")),
        (None, _) => Some(format!("{id} is not used")),
        (Some(one), Some(other)) => (one.variables != other.variables)
            .then(|| format!("{id} must have {:?}", one.variables)),
    };
    ids.into_iter().filter_map(difference).collect()
}

#[test]
fn every_language_has_the_english_messages_with_their_variables_and_no_others() {
    let (english, mut faults, mut files) = (english(), Vec::new(), 0);
    for file in std::fs::read_dir(in_repository("assets/languages")).unwrap().map(Result::unwrap) {
        let read = read_file(&std::fs::read_to_string(file.path()).unwrap());
        let found = read.map_or_else(|fault| vec![fault], |it| differences(&english, &it));
        faults.extend(found.iter().map(|fault| format!("{}: {fault}", file.file_name().display())));
        files += 1;
    }
    assert!(files >= 6);
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_english_file_has_the_messages_that_the_code_uses_and_no_others() {
    let (english, mut faults) = (english(), BTreeSet::new());
    let mut unused: BTreeSet<_> = english.keys().collect();
    let sources = CRATES.iter().flat_map(|name| sources::of_crate(&in_repository(name)));
    for used in sources.flat_map(|(_, source)| source.messages) {
        unused.remove(&used.id);
        let fault = match english.get(&used.id) {
            None => "is missing",
            Some(entered) if entered.variables != used.values => "has other variables",
            Some(Entered { plain: Some(plain), .. })
                if used.english.is_some_and(|it| it != *plain) =>
            {
                "has other words than the code, so its translations may be out of date"
            }
            Some(_) => continue,
        };
        faults.insert(format!("{} {fault}", used.id));
    }
    faults.extend(unused.iter().map(|id| format!("{id} is not used")));
    assert_eq!(Vec::from_iter(faults), [""; 0]);
}

/// Outside the files that draw, one word in small letters is a key of a file, and no player's text.
fn bypasses(file: &str, source: &Source) -> Vec<String> {
    let draws = ["hud/", "screens/", "ui/", "words.rs"].iter().any(|it| file.starts_with(it));
    let is_words = |text: &&String| {
        let outside_gaps: String = text.split(['{', '}']).step_by(2).collect();
        let has_word = outside_gaps.split(|it: char| !it.is_alphabetic()).any(|it| it.len() > 1);
        let is_prose = outside_gaps.contains(|it: char| it == ' ' || it.is_uppercase());
        has_word && (draws || is_prose) || draws && text.contains(":?}")
    };
    let words = source.loose_texts.iter().filter(is_words);
    words
        .filter(|it| !IN_EVERY_LANGUAGE.contains(&it.as_str()))
        .map(|it| format!("{file}: {it}"))
        .collect()
}

#[test]
fn the_game_has_no_words_of_its_own_for_the_screen() {
    let mut sources = sources::of_crate(&in_repository("game"));
    sources.retain(|(file, _)| !NOT_FOR_THE_SCREEN.iter().any(|it| file.starts_with(it)));
    let found = sources.iter().flat_map(|(file, source)| bypasses(file, source));
    let found = found.filter(|it| !EXCEPTIONS.iter().any(|start| it.starts_with(start)));
    assert_eq!(Vec::from_iter(found), [""; 0]);
}

#[test]
fn each_kind_of_fault_is_found() {
    let [english, other] = ["a = A\nb = { $x } B\n", "b = { $y ->\n *[other] B\n}\nc = C\n"]
        .map(|it| read_file(it).unwrap());
    assert_eq!(
        differences(&english, &other),
        ["a is missing", "b must have {\"x\"}", "c is not used"]
    );
    assert!(read_file("a = { $x\n").is_err() && read_file("a = A\na = B\n").is_err());

    let source = Source::read(
        r#"fn f() {
            debug!("logged");
            ui.page("named");
            ui.button_with(tr!("id", laps = g(1, "inner"), car), format!("{laps} laps"));
            text(format!("{mode:?}"), format!("{a} · {b}"));
        }
        #[cfg(test)]
        mod tests { const A: &str = "a test's"; }"#,
    );
    assert_eq!(bypasses("hud/", &source), ["hud/: inner", "hud/: {laps} laps", "hud/: {mode:?}"]);
    assert_eq!(source.messages[0].values, ["car", "laps"].map(String::from).into());
}
