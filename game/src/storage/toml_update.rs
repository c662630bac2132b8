//! Changes values in a TOML file, and leaves its comments, order and spelling as they were typed.

use std::path::Path;

use serde::Serialize;
use toml_edit::{DocumentMut, Item, TableLike};

use super::files::{not_saved, read_text, write_atomically};
use crate::language::Message;

/// Writes only what differs between `old` and `new`, so an edit made meanwhile stands too.
pub fn update<T: Serialize>(path: &Path, old: &T, new: &T) -> Result<(), Message> {
    let parse = |text: String| text.parse::<DocumentMut>().map_err(Message::quoting);
    let document = |value| parse(toml::to_string(value).map_err(Message::quoting)?);
    let (old, new) = (document(old)?, document(new)?);
    let mut typed = read_text(path).and_then(parse).map_err(|cause| not_saved(path, cause))?;
    if typed.to_string().trim().is_empty() {
        typed = new;
    } else {
        let mut orphans = String::new();
        apply(typed.as_table_mut(), old.as_table(), new.as_table(), &mut orphans);
        typed.set_trailing(orphans + typed.trailing().as_str().unwrap_or_default());
    }
    write_atomically(path, typed.to_string().as_bytes())
}

/// Hands the key's comments to the value after it, or to `orphans` if there is none.
fn remove(table: &mut dyn TableLike, key: &str, orphans: &mut String) {
    let Some((name, item)) = table.get_key_value(key) else { return };
    let around = [name.leaf_decor().prefix(), item.as_value().and_then(|it| it.decor().suffix())];
    let lines = around.into_iter().filter_map(|text| text?.as_str()).flat_map(str::lines);
    let comments: String =
        lines.filter(|line| line.contains('#')).flat_map(|line| [line.trim(), "\n"]).collect();
    let mut later = table.iter_mut().skip_while(|(name, _)| name.get() != key).skip(1);
    match later.find(|(_, item)| item.is_value()) {
        Some((mut next, _)) if !comments.is_empty() => {
            let own = next.leaf_decor().prefix().and_then(|text| text.as_str()).unwrap_or_default();
            let both = comments + own;
            next.leaf_decor_mut().set_prefix(both);
        }
        _ => orphans.push_str(&comments),
    }
    drop(later);
    table.remove(key);
}

fn apply(
    typed: &mut dyn TableLike,
    old: &dyn TableLike,
    new: &dyn TableLike,
    orphans: &mut String,
) {
    let spelling = |typed: &dyn TableLike, key: &str| {
        let known = typed.iter().map(|(known, _)| known).find(|it| it.eq_ignore_ascii_case(key));
        known.unwrap_or(key).to_owned()
    };
    for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(key)) {
        let key = spelling(typed, key);
        remove(typed, &key, orphans);
    }
    for (key, item) in new.iter() {
        let (before, key) = (old.get(key), spelling(typed, key));
        if before.is_some_and(|before| before.to_string() == item.to_string()) {
            continue;
        }
        let tables = before.and_then(Item::as_table_like).zip(item.as_table_like());
        match (typed.get_mut(&key), item, tables) {
            (Some(Item::Value(kept)), Item::Value(value), _) => {
                let comments = kept.decor().clone();
                *kept = value.clone();
                *kept.decor_mut() = comments;
            }
            (Some(kept), _, Some((old, new))) if kept.is_table_like() => {
                apply(kept.as_table_like_mut().expect("it is a table"), old, new, orphans);
            }
            _ => drop(typed.insert(&key, item.clone())),
        }
    }
}
