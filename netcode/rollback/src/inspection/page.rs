//! One web page that shows a match's records, and needs no network.

use super::Inspection;
use serde_json::json;

const PAGE: &str = include_str!("page.html");
const SCRIPT: &str = include_str!("page.js");

impl Inspection {
    /// A page with both peers on one time axis, each input's way between them, and the graphs.
    pub fn html(&self) -> String {
        let incidents = self.incidents.iter().map(|it| {
            json!({ "start": it.span.start, "end": it.span.end, "title": it.kind.title().english(), "text": it.to_string() })
        });
        let data = json!({
            "players": self.players,
            "incidents": incidents.collect::<Vec<_>>(),
            "remarks": self.summaries().chain(self.notes.iter().map(ToString::to_string)).collect::<Vec<_>>(),
        });
        let data = serde_json::to_string(&(data, self.sides())).expect("its keys are text");
        // With no `<` in it, no name can end the element that holds it.
        let data = data.replace('<', "\\u003c");
        format!(
            "{PAGE}<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{SCRIPT}</script>\n"
        )
    }
}
