//! Reads what can still be read of a TOML file that has faults.

use super::files::parse_text;

/// Each costs a parse of those before it. A file of settings has about fifty.
const MAX_LINES: usize = 1000;

/// The table of every line that, after those that were taken before it, parses and `is_usable`.
///
/// It goes by lines, since a parser lets one open quote or bracket swallow the rest of the file.
pub fn table_of(text: &str, is_usable: impl Fn(toml::Table) -> bool) -> toml::Table {
    let (mut taken, mut table) = (String::new(), toml::Table::new());
    let mut is_under_faulty_heading = false;
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    for line in lines.take(MAX_LINES) {
        let is_heading = line.starts_with('[');
        if is_under_faulty_heading && !is_heading {
            continue;
        }
        let longer = format!("{taken}{line}\n");
        let is_legible = |it: &toml::Table| !it.to_string().contains(char::REPLACEMENT_CHARACTER);
        match parse_text(&longer).ok().filter(|it| is_legible(it) && is_usable(it.clone())) {
            Some(fuller) => (taken, table, is_under_faulty_heading) = (longer, fuller, false),
            None => is_under_faulty_heading = is_heading,
        }
    }
    table
}
