//! A match's records in the JSON trace format, which Perfetto opens.

use super::Inspection;
use super::chart::{Side, Stretch};
use serde_json::{Value, json};

/// Slices on one thread must nest, so each sort has a thread of its own.
const THREADS: [&str; 5] = ["frames", "rollbacks", "arrivals", "stalls", "path"];
const APART_THREAD: usize = THREADS.len();
const INCIDENTS_PROCESS: usize = 3;
/// Of what takes no time.
const MOMENT_US: i64 = 500;

impl Inspection {
    /// A trace for Perfetto: a process for each player, and an arrow for each change of input.
    pub fn trace(&self) -> String {
        let sides = self.sides();
        // Perfetto drops events from before zero.
        let firsts = self.records.iter().flat_map(|it| {
            [
                it.samples.first().map(|it| it.0),
                it.paths.first().map(|it| it.0),
                it.arrivals.first().map(|it| it.0),
                it.frames.first().map(|it| it.0),
            ]
        });
        let starts = self.incidents.iter().map(|it| it.span.start);
        let mut trace = Trace {
            zero_ms: firsts.flatten().chain(starts).fold(0, i64::min),
            events: String::new(),
        };
        for side in &sides {
            trace.add_side(side, &self.players[side.seat]);
        }
        trace.name("process_name", (INCIDENTS_PROCESS, 0), "Incidents");
        for incident in &self.incidents {
            let (track, span) = (
                (INCIDENTS_PROCESS, incident.kind as usize * 3 + incident.seat.unwrap_or(2)),
                incident.span,
            );
            trace.name("thread_name", track, incident.kind.title().english());
            trace.slice(track, span.start, span.length() * 1000, incident.description.english());
        }
        format!(r#"{{"displayTimeUnit":"ms","traceEvents":[{}]}}"#, trace.events)
    }
}

/// A process, and a thread in it.
type Track = (usize, usize);

struct Trace {
    zero_ms: i64,
    /// As text, which takes a tenth of the memory.
    events: String,
}

impl Trace {
    fn add(&mut self, phase: &str, (pid, thread): Track, ms: i64, name: &str, mut event: Value) {
        // A thread whose number is its process's would take that one's name.
        let (ts, tid) = ((ms - self.zero_ms) * 1000, pid * 100 + thread);
        for (key, value) in [
            ("ph", json!(phase)),
            ("pid", json!(pid)),
            ("tid", json!(tid)),
            ("ts", json!(ts)),
            ("name", json!(name)),
        ] {
            event[key] = value;
        }
        self.events += if self.events.is_empty() { "" } else { ",\n" };
        self.events += &event.to_string();
    }

    fn name(&mut self, what: &str, track: Track, name: &str) {
        self.add("M", track, self.zero_ms, what, json!({ "args": { "name": name } }));
    }

    fn slice(&mut self, track: Track, ms: i64, length_us: i64, name: &str) {
        self.add("X", track, ms, name, json!({ "dur": length_us.max(MOMENT_US) }));
    }

    fn stretch(&mut self, track: Track, (start, end, name): &Stretch) {
        self.slice(track, *start, (end - start) * 1000, name);
    }

    fn add_side(&mut self, side: &Side<'_>, player: &str) {
        let (own, other) = (side.seat + 1, 2 - side.seat);
        let [frames, rollbacks, arrivals, stalls, path] = [0, 1, 2, 3, 4];
        self.name("process_name", (own, 0), player);
        for (thread, name) in THREADS.into_iter().chain(["apart"]).enumerate() {
            self.name("thread_name", (own, thread), name);
        }
        for played in side.frames.chunk_by(|a, b| a.0 == b.0) {
            self.slice(
                (own, frames),
                played[0].0,
                0,
                &format!("frame {}", played[played.len() - 1].1),
            );
        }
        for (ms, depth) in &side.rollbacks {
            self.slice((own, rollbacks), *ms, 0, &format!("rollback of {depth}"));
        }
        for together in side.incoming.chunk_by(|a, b| a.arrived == b.arrived) {
            let name =
                format!("inputs {} to {}", together[0].frame, together[together.len() - 1].frame);
            self.slice((own, arrivals), together[0].arrived, 0, &name);
        }
        for crossing in side.incoming.iter().filter(|it| it.is_change) {
            let Some(sent) = crossing.sent else { continue };
            let flow = json!({ "cat": "input", "id": u64::from(crossing.frame) * 2 + side.seat as u64, "bp": "e" });
            self.add("s", (other, frames), sent, "input", flow.clone());
            self.add("f", (own, arrivals), crossing.arrived, "input", flow);
        }
        for state in &side.states {
            self.stretch((own, if state.2 == "apart" { APART_THREAD } else { stalls }), state);
        }
        side.paths.iter().for_each(|stretch| self.stretch((own, path), stretch));
        for graph in &side.graphs {
            for (ms, value) in &graph.points {
                self.add("C", (own, 0), *ms, graph.name, json!({ "args": { graph.unit: value } }));
            }
        }
    }
}
