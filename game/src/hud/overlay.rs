//! How the connection is doing: a badge for every player, and the F3 overlay for the curious.

use std::collections::VecDeque;

use bevy::prelude::*;
use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{Conditions, NetStats, Phase};

use super::card::card;
use super::map::Canvas;
use crate::scene::ViewOptions;
use crate::session::online::Online;
use crate::theme::{ACCENT, BAD, BOOST, GOOD, LINE, PANEL, ROW};
use crate::ui::{Element, Hotkey, MARGIN, Spot, Ui, column, heading, image, row, text};
use crate::words;

const SAMPLE_EVERY_S: f32 = 0.1;
const SAMPLES: usize = 120;
const GRAPH_PIXELS: UVec2 = uvec2(360, 40);

#[derive(Resource, Default)]
pub struct Overlay {
    pub open: bool,
    /// Round trip, rollback depth and frame advantage.
    graphs: [Graph; 3],
    sampled: NetStats,
    since_sample_s: f32,
}

#[derive(Default)]
struct Graph {
    values: VecDeque<f32>,
    image: Option<Handle<Image>>,
    range: (f32, f32),
    /// Values that the image does not show yet.
    undrawn: u32,
}

impl Graph {
    fn push(&mut self, value: f32) {
        if self.values.len() == SAMPLES {
            self.values.pop_front();
        }
        self.values.push_back(value);
        self.undrawn += 1;
    }

    /// The scale goes up in multiples of `unit`, and is centred on zero if `unit` is negative.
    fn redraw(&mut self, unit: f32, color: Color, images: &mut Assets<Image>) {
        let peak = self.values.iter().fold(0.01, |peak, value| value.abs().max(peak));
        let top = (peak / unit.abs()).ceil() * unit.abs();
        self.range = (if unit < 0.0 { -top } else { 0.0 }, top);
        self.undrawn = 0;
        let size = GRAPH_PIXELS.as_vec2();
        let at = |index: usize, value: f32| {
            vec2(
                index as f32 / SAMPLES as f32 * size.x,
                value.remap(self.range.0, top, size.y - 2.0, 2.0),
            )
        };
        let mut canvas = Canvas::new(GRAPH_PIXELS);
        canvas.stroke(at(0, 0.0), at(SAMPLES, 0.0), 0.5, LINE);
        for (index, (from, to)) in
            (SAMPLES - self.values.len()..).zip(self.values.iter().zip(self.values.iter().skip(1)))
        {
            canvas.stroke(at(index, *from), at(index + 1, *to), 1.0, color);
        }
        let handle = self.image.get_or_insert_with(|| images.reserve_handle());
        images.insert(&*handle, canvas.into_image()).expect("the handle is held");
    }

    fn element(&self, label: String, value: String) -> Element {
        let title = fact(
            tr!("overlay-graph", label, least = self.range.0 as i32, most = self.range.1 as i32),
            value,
        );
        let picture = self.image.as_ref().map(|handle| image(handle).cover());
        column()
            .gap(1.0)
            .child(title)
            .child(row().height(36.0).round(4.0).fill(ROW).children(picture))
    }
}

fn fact(label: String, value: String) -> Element {
    row().spread().gap(8.0).child(text(label, 14.0).muted()).child(heading(value, 14.0).at_end())
}

/// Four bars and the round trip.
pub fn connection_quality(rtt_ms: u32, loss_percent: f32) -> Element {
    let (bars, color) = match rtt_ms as f32 + loss_percent * 10.0 {
        ..80.0 => (4, GOOD),
        ..170.0 => (3, GOOD),
        ..300.0 => (2, ACCENT),
        _ => (1, BAD),
    };
    let bar = |index: u32| {
        row().size(4.0, 5.0 + 4.0 * index as f32).round(1.0).fill(if index < bars {
            color
        } else {
            LINE
        })
    };
    let bars = row().gap(2.0).align(AlignItems::End).children((0..4).map(bar));
    row().gap(8.0).child(bars).child(heading(words::milliseconds(rtt_ms), 16.0))
}

impl Overlay {
    fn sample(&mut self, stats: NetStats) {
        let frames_redone =
            |stats: &NetStats| stats.mean_rollback_depth * f64::from(stats.rollbacks);
        let depth = match stats.rollbacks.saturating_sub(self.sampled.rollbacks) {
            0 => 0.0,
            rollbacks => {
                (frames_redone(&stats) - frames_redone(&self.sampled)) as f32 / rollbacks as f32
            }
        };
        for (graph, value) in
            self.graphs.iter_mut().zip([stats.rtt_ms as f32, depth, stats.frame_advantage])
        {
            graph.push(value);
        }
        (self.sampled, self.since_sample_s) = (stats, 0.0);
    }

    /// One a frame, to spread the work.
    fn redraw_a_graph(&mut self, images: &mut Assets<Image>) {
        let styles = [(100.0, GOOD), (10.0, ACCENT), (-2.0, BOOST)];
        let stale = self.graphs.iter_mut().zip(styles).filter(|(graph, _)| graph.undrawn > 0);
        if let Some((graph, (unit, color))) = stale.max_by_key(|(graph, _)| graph.undrawn) {
            graph.redraw(unit, color, images);
        }
    }

    fn figures(&self) -> Element {
        let stats = &self.sampled;
        let [round_trip, depth, advantage] = &self.graphs;
        column()
            .gap(2.0)
            .child(round_trip.element(tr!("overlay-round-trip"), words::milliseconds(stats.rtt_ms)))
            .child(depth.element(
                tr!("overlay-rollback-depth"),
                tr!(
                    "overlay-rollbacks",
                    count = stats.rollbacks,
                    mean = words::decimal(stats.mean_rollback_depth, 1)
                ),
            ))
            .child(
                advantage.element(
                    tr!("overlay-frame-advantage"),
                    format!("{:+.1}", stats.frame_advantage),
                ),
            )
            .child(fact(tr!("overlay-path"), words::path(stats.path)))
            .child(fact(
                tr!("overlay-sending"),
                tr!(
                    "overlay-send-rate",
                    rate = words::decimal(stats.send_rate_hz, 0),
                    loss = words::decimal(stats.loss_percent, 0)
                ),
            ))
            .child(fact(
                tr!("overlay-stalled"),
                tr!(
                    "overlay-stalls",
                    count = stats.stalled_frames,
                    longest = stats.longest_stall_frames
                ),
            ))
            .child(fact(
                tr!("overlay-delay-and-window"),
                tr!(
                    "overlay-two-frame-counts",
                    delay = stats.input_delay,
                    window = stats.max_rollback
                ),
            ))
            .child(fact(
                tr!("overlay-agreed", frame = stats.agreed_frame),
                format!("{:016x}", stats.agreed_checksum),
            ))
    }
}

fn conditioner_sliders(ui: &mut Ui, conditions: &mut Conditions) -> bool {
    let mut loss_percent = conditions.loss_percent.round() as u32;
    let lossier = ui.slider(tr!("overlay-add-loss"), &mut loss_percent, 40, words::percent);
    if lossier {
        conditions.loss_percent = loss_percent as f32;
    }
    lossier
        | ui.slider(
            tr!("overlay-add-latency"),
            &mut conditions.latency_ms,
            400,
            words::milliseconds,
        )
        | ui.slider(tr!("overlay-add-jitter"), &mut conditions.jitter_ms, 100, words::milliseconds)
}

pub(super) fn hide_overlay(mut options: ResMut<ViewOptions>) {
    options.overlay_is_showing = false;
}

pub(super) fn draw_overlay(
    mut ui: ResMut<Ui>,
    mut overlay: ResMut<Overlay>,
    mut options: ResMut<ViewOptions>,
    mut images: ResMut<Assets<Image>>,
    mut online: ResMut<Online>,
    time: Res<Time>,
) {
    options.overlay_is_showing = false;
    if online.snapshot.player.phase != Phase::Playing {
        return;
    }
    let stats = online.snapshot.player.stats;
    overlay.open ^= ui.take_shortcut(Hotkey::At(KeyCode::F3), GamepadButton::Select);
    options.overlay_is_showing = overlay.open;
    overlay.since_sample_s += time.delta_secs();
    if overlay.since_sample_s >= SAMPLE_EVERY_S {
        overlay.sample(stats);
    }
    let watching = (online.snapshot.player.lobby.as_ref())
        .map(|lobby| lobby.spectators)
        .filter(|count| *count > 0)
        .map(|count| text(tr!("spectator-count", count), 14.0).muted());
    let loss_percent = online.outage().map_or(stats.loss_percent, |_| 100.0);
    let badge =
        card().gap(2.0).child(connection_quality(stats.rtt_ms, loss_percent)).children(watching);
    ui.place(Spot::TopRight, [badge]);
    if overlay.open {
        overlay.redraw_a_graph(&mut images);
        ui.compact = true;
        ui.toggle(tr!("overlay-smoothing"), &mut options.smoothing);
        let mut conditions = online.plan.player.settings.conditions;
        let is_ranked = online.venue().is_ranked();
        if !is_ranked && conditioner_sliders(&mut ui, &mut conditions) {
            debug!("conditioner: {conditions:?}");
            online.send(PlayerCommand::SetConditions(conditions));
        }
        let controls = ui.rows();
        ui.compact = false;
        let legend = text(tr!("overlay-legend"), 13.0).muted();
        let figures = card().fill(PANEL).width(340.0).gap(6.0).child(overlay.figures());
        // Under the standing.
        let top = 134.0 * ui.text_scale;
        let sheet = column()
            .scrolling()
            .style(|node| node.max_height = percent(100.0 - 20.0 * ui.text_scale));
        ui.show(sheet.child(figures.child(controls).child(legend)).corner(MARGIN, top));
    }
}
