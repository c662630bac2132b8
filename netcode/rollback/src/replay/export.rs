//! Any game's inputs as CSV.

use super::Replay;
use super::diff::as_text;
use crate::game::Game;
use serde_json::Value;
use std::io::{self, Write};

impl<G: Game> Replay<G> {
    /// Writes a row for each frame, with a column for each field of each player's input.
    pub(crate) fn write_csv(&self, out: impl Write) -> io::Result<()> {
        // An input with a `Serialize` of its own need not have the same fields on every frame.
        let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(out);
        let names = cells::<G>(&Default::default())?.into_iter().map(|(name, _)| name);
        csv.write_record(["frame".to_owned()].into_iter().chain(names))?;
        for (frame, inputs) in self.inputs.iter().enumerate() {
            let values = cells::<G>(inputs)?.into_iter().map(|(_, value)| value);
            csv.write_record([frame.to_string()].into_iter().chain(values))?;
        }
        csv.flush()
    }
}

fn cells<G: Game>(inputs: &[G::Input; 2]) -> io::Result<Vec<(String, String)>> {
    let mut cells = Vec::new();
    for (player, input) in ["p1", "p2"].into_iter().zip(inputs) {
        flatten(player.to_owned(), &serde_json::to_value(input)?, &mut cells);
    }
    Ok(cells)
}

fn flatten(name: String, value: &Value, cells: &mut Vec<(String, String)>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| flatten(format!("{name}_{key}"), value, cells));
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(format!("{name}_{index}"), item, cells);
            }
        }
        value => cells.push((name, as_text(value))),
    }
}
