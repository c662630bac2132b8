//! Writes a draft as the documented TOML, and keeps what an author has typed around the numbers.

use std::collections::HashMap;

use slipframe_message::{Message, message};
use slipframe_rules::{Draft, ItemKind, TrackError, read_draft};
use toml_edit::{Array, DocumentMut, Item, RawString, Value};

const ENTRIES_A_LINE: usize = 5;

/// Without line numbers, so that two drafts of one track are equal.
pub fn read(text: &str) -> Result<Draft, TrackError> {
    let mut draft = read_draft(text)?;
    draft.knots.iter_mut().for_each(|knot| knot.line = 0);
    draft.items.iter_mut().for_each(|item| item.line = 0);
    draft.items.sort_by_key(|item| item.kind);
    Ok(draft)
}

/// A new file.
pub fn to_toml(draft: &Draft) -> String {
    updated_toml("", draft).expect("an empty file can be read")
}

/// A file that `typed` was, changed only where the draft differs. Every comment stays.
pub fn updated_toml(typed: &str, draft: &Draft) -> Result<String, TrackError> {
    let old = (!typed.trim().is_empty()).then(|| read(typed)).transpose()?;
    let parsed = typed.parse::<DocumentMut>();
    let mut file = parsed.map_err(|error| {
        let detail = Message::quoting(error.message());
        TrackError::new(message!("toml-invalid", "this is not valid TOML: {detail}", detail))
    })?;
    for (index, (key, value)) in scalars(draft).into_iter().enumerate() {
        if old.as_ref().is_none_or(|old| scalars(old)[index].1 != value) {
            set(&mut file, key, value.as_deref());
        }
    }
    let old_lists = old.as_ref().map(lists).unwrap_or_default();
    for (index, (key, entries)) in lists(draft).into_iter().enumerate() {
        let before = old_lists.get(index).map_or(&[][..], |(_, before)| before);
        if before != entries || index == 0 && old.is_none() {
            let typed = file.get(&spelling(&file, key)).and_then(Item::as_array);
            let list = list_text(typed.unwrap_or(&Array::new()), before, &entries);
            set(&mut file, key, Some(&list));
        }
    }
    let text = file.to_string();
    Ok(if typed.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
}

/// Metres from millimetres, or seconds from milliseconds.
fn decimal(thousandths: i64) -> String {
    let (sign, size) = (if thousandths < 0 { "-" } else { "" }, thousandths.unsigned_abs());
    let exact = format!("{sign}{}.{:03}", size / 1000, size % 1000);
    exact.trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn scalars(draft: &Draft) -> [(&'static str, Option<String>); 5] {
    let quoted = |text: &str| Value::from(text).to_string();
    [
        ("name", draft.name.as_deref().map(quoted)),
        ("setting", draft.setting.map(|setting| quoted(&setting.to_string()))),
        ("author_time", draft.author_ms.map(|ms| decimal(ms.into()))),
        ("width", Some(decimal(draft.width))),
        ("run_off", Some(decimal(draft.run_off))),
    ]
}

fn lists(draft: &Draft) -> Vec<(&'static str, Vec<Vec<i64>>)> {
    let points = draft.knots.iter().map(|knot| knot.at.into_iter().chain(knot.width).collect());
    let items = ItemKind::ALL.map(|kind| {
        let own = draft.items.iter().filter(|item| item.kind == kind);
        (kind.key(), own.map(|item| item.numbers.clone()).collect())
    });
    [("points", points.collect())].into_iter().chain(items).collect()
}

fn spelling(file: &DocumentMut, key: &str) -> String {
    let mut typed = file.iter().map(|(typed, _)| typed);
    typed.find(|typed| typed.to_lowercase().replace('-', "_") == key).unwrap_or(key).to_owned()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

/// Between values, a `#` can only begin one.
fn comments(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(|line| Some(line[line.find('#')?..].trim_end().to_owned()))
}

/// The comments of a key that goes are moved to the end of the file.
fn set(file: &mut DocumentMut, key: &str, value: Option<&str>) {
    let key = spelling(file, key);
    let value = value.map(|text| text.parse::<Value>().expect("it was written as TOML"));
    match (file.get_mut(&key).and_then(Item::as_value_mut), value) {
        (Some(kept), Some(mut value)) => {
            *value.decor_mut() = kept.decor().clone();
            *kept = value;
        }
        (None, Some(value)) => drop(file.insert(&key, Item::Value(value))),
        (_, None) => {
            let Some((key, Item::Value(gone))) = file.remove_entry(&key) else { return };
            let around = [raw(key.leaf_decor().prefix()), raw(gone.decor().suffix())];
            let kept: String = around.into_iter().flat_map(comments).map(|it| it + "\n").collect();
            let trailing = kept + raw(Some(file.trailing()));
            file.set_trailing(trailing);
        }
    }
}

/// What stands over an entry of a list, and after it on its line.
#[derive(Clone, Default)]
struct Remarks {
    above: Vec<String>,
    after: Vec<String>,
}

/// For each entry, and last for the end of the list.
fn remarks(list: &Array) -> Vec<Remarks> {
    let mut all = vec![Remarks::default(); list.len() + 1];
    let spaces =
        list.iter().map(|entry| raw(entry.decor().prefix())).chain([raw(Some(list.trailing()))]);
    for (index, space) in spaces.enumerate() {
        let (same_line, later) = space.split_once('\n').unwrap_or((space, ""));
        match index.checked_sub(1) {
            Some(before) => all[before].after.extend(comments(same_line)),
            None => all[0].above.extend(comments(same_line)),
        }
        all[index].above.extend(comments(later));
        if let Some(entry) = list.get(index) {
            all[index].after.extend(comments(&entry.clone().decorated("", "").to_string()));
            all[index].after.extend(comments(raw(entry.decor().suffix())));
        }
    }
    all
}

/// For each new entry, the old one that it is, or else the likest of those whose place it has taken.
fn origins(old: &[Vec<i64>], new: &[Vec<i64>]) -> Vec<Option<usize>> {
    const NEAR: usize = 8;
    let mut by_numbers: HashMap<_, _> = old.iter().zip(0..).collect();
    let mut origins: Vec<_> = new.iter().map(|entry| by_numbers.remove(entry)).collect();
    let mut next = 0;
    for (origin, entry) in origins.iter_mut().zip(new) {
        if origin.is_none() {
            let gone = old[next..].iter().take(NEAR).take_while(|it| by_numbers.contains_key(it));
            let unlikeness =
                |it: &&Vec<i64>| it.iter().zip(entry).map(|(a, b)| a.abs_diff(*b)).sum::<u64>();
            *origin = gone.min_by_key(unlikeness).and_then(|likest| by_numbers.remove(likest));
        }
        next = origin.map_or(next, |origin| origin + 1);
    }
    origins
}

fn list_text(typed: &Array, old: &[Vec<i64>], new: &[Vec<i64>]) -> String {
    let (mut remarks, mut lines, mut line) = (remarks(typed), Vec::new(), Vec::new());
    let end_line =
        |line: &mut Vec<String>| (!line.is_empty()).then(|| std::mem::take(line).join(" "));
    for (entry, origin) in new.iter().zip(origins(old, new)) {
        let Remarks { above, after } =
            origin.map(|index| std::mem::take(&mut remarks[index])).unwrap_or_default();
        if !above.is_empty() || line.len() == ENTRIES_A_LINE {
            lines.extend(end_line(&mut line));
        }
        lines.extend(above);
        line.push(format!(
            "[{}],",
            entry.iter().copied().map(decimal).collect::<Vec<_>>().join(", ")
        ));
        if !after.is_empty() {
            line.push(after.join(" "));
            lines.extend(end_line(&mut line));
        }
    }
    lines.extend(end_line(&mut line));
    lines.extend(remarks.into_iter().flat_map(|left| left.above.into_iter().chain(left.after)));
    match &lines[..] {
        [] => "[]".to_owned(),
        [only] if !only.contains('#') => format!("[{}]", only.trim_end_matches(',')),
        _ => format!("[\n    {}\n]", lines.join("\n    ")),
    }
}
