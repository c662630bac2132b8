//! Tracks: from a file to the gates that the rules drive through.
//!
//! A `toml` file's `draft`, or a centre line, gives an `outline`, which is hashed and stored. From it
//! `spine` makes an even centre line, and `corridor` lays gates along that, with `bridges` where
//! it crosses itself and barriers wherever they fit. `layout` puts the outline's `features` on the gates.

mod bridges;
mod built_in;
mod corridor;
mod draft;
mod error;
mod features;
mod gate;
mod item_kind;
mod layout;
mod neighbours;
mod outline;
mod scale;
mod setting;
mod spine;
mod spline;
mod stored;
mod toml;

use std::fmt;
use std::sync::Arc;

pub use self::draft::{Draft, Item, Knot};
pub use self::error::{Advice, TrackError, Trouble};
pub use self::gate::{Gate, Side, Surface};
pub use self::item_kind::ItemKind;
use self::layout::Layout;
pub use self::layout::{Obstacle, Patch, PatchKind};
pub use self::outline::{MAX_POINTS, RoadPoint, USUAL_WIDTH_MM, check_closed};
use self::outline::{Outline, USUAL_RUN_OFF_MM};
pub use self::scale::{Scale, ScaleError};
pub use self::setting::Setting;
pub use self::spline::curve_between;
pub(crate) use self::stored::StoredTrack;
pub use self::toml::read_draft;
use crate::math::{Fixed, Vec2};

/// A lap has this many sectors of equal length, each ending in a checkpoint.
pub(crate) const SECTORS: usize = 3;

/// Things this many gates apart or fewer can affect each other. A bridge is always further along.
const STRETCH_GATES: u32 = 24;
const MAX_NAME_CHARS: usize = 40;
const REVERSED: &str = " reversed";

/// A closed road between two barriers. It is valid once it exists, and cloning is cheap.
#[derive(Clone)]
pub struct Track(Arc<Built>);

struct Built {
    name: String,
    outline: Outline,
    hash: u64,
    length_mm: u32,
    gates: Vec<Gate>,
    layout: Layout,
    extras: Extras,
}

/// What travels with a track, and is no part of its hash.
#[derive(Clone, Copy, Default)]
struct Extras {
    setting: Option<Setting>,
    author_ms: Option<u32>,
}

impl Track {
    pub(crate) const GRID_GATES_BACK: i32 = 3;
    /// Two cars that stand so far to each side just clear each other.
    pub(crate) const NARROWEST_LANE: Fixed = Fixed::lit("1.25");

    /// The built-in track of this name, in any letter case.
    pub fn built_in(name: &str) -> Option<Self> {
        built_in::find(name)
    }

    /// The names of the built-in tracks, `oval` first, and then each again with `-reversed`.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        built_in::names()
    }

    /// Reads a TOML file. The track gets `usual_name` unless the file gives one.
    pub fn from_toml(usual_name: &str, text: &str, scale: Scale) -> Result<Self, TrackError> {
        Self::of_draft(usual_name, &toml::read(text, scale)?, scale)
    }

    /// The track that the draft's file gives.
    pub fn from_draft(draft: &Draft) -> Result<Self, TrackError> {
        Self::of_draft("", draft, Scale::default())
    }

    /// The track along a centre line, to which `scale` has been applied.
    pub fn from_centre_line(
        name: &str,
        points: Vec<RoadPoint>,
        scale: Scale,
    ) -> Result<Self, TrackError> {
        // Too few points or a stray one leave a gap too, and are the better explanation.
        let closed = check_closed(&points);
        let outline = Outline::new(points, USUAL_RUN_OFF_MM, scale)?;
        closed?;
        Self::build(name, outline, Extras::default())
    }

    fn of_draft(usual_name: &str, draft: &Draft, scale: Scale) -> Result<Self, TrackError> {
        let extras = Extras { setting: draft.setting, author_ms: draft.author_ms };
        Self::build(draft.name.as_deref().unwrap_or(usual_name), draft.outline(scale)?, extras)
    }

    /// For another road, on which the author's time was not set.
    fn setting_alone(&self) -> Extras {
        Extras { author_ms: None, ..self.0.extras }
    }

    /// The same road, longer and wider by `scale`.
    pub fn scaled(&self, scale: Scale) -> Result<Self, TrackError> {
        if scale == Scale::default() {
            return Ok(self.clone());
        }
        Self::build(self.name(), self.0.outline.scaled(scale)?, self.setting_alone())
    }

    /// The same road driven the other way, from the same start line. Its name says so.
    pub fn reversed(&self) -> Result<Self, TrackError> {
        let stem: String = self.name().chars().take(MAX_NAME_CHARS - REVERSED.len()).collect();
        let name = self.name().strip_suffix(REVERSED).map_or(stem + REVERSED, str::to_owned);
        Self::build(&name, self.0.outline.reversed()?, self.setting_alone())
    }

    fn build(name: &str, outline: Outline, extras: Extras) -> Result<Self, TrackError> {
        let name: String = name.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect();
        let gates = corridor::lay(&outline)?;
        let length_mm = outline::length_mm(outline.points());
        Ok(Self(Arc::new(Built {
            name: if name.trim().is_empty() { "Track" } else { name.trim() }.to_owned(),
            layout: Layout::new(outline.features(), &gates, length_mm)?,
            hash: outline.hash(),
            length_mm: length_mm as u32,
            gates,
            outline,
            extras,
        })))
    }

    /// At most 40 characters, none of them a control character.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Identifies the road and what is on it. The name, the setting and the way the file was saved
    /// do not change it.
    pub fn hash(&self) -> u64 {
        self.0.hash
    }

    /// The [`name`](Self::name) of the built-in track with this geometry, whatever this one is called.
    pub fn built_in_name(&self) -> Option<&'static str> {
        built_in::with_hash(self.hash()).map(Self::name)
    }

    /// The file of the built-in track with this geometry, and whether it is driven the other way.
    pub fn built_in_file(&self) -> Option<(&'static str, bool)> {
        built_in::file_of(self.hash())
    }

    /// All that a draft of the track has but its points and its width.
    pub fn draft_without_road(&self) -> Draft {
        let (outline, Extras { setting, author_ms }) = (&self.0.outline, self.0.extras);
        let items = outline.features().iter();
        Draft {
            name: Some(self.name().to_owned()),
            setting,
            author_ms,
            run_off: outline.run_off_mm(),
            items: items.map(|it| Item { kind: it.kind, numbers: it.numbers(), line: 0 }).collect(),
            ..Draft::default()
        }
    }

    /// The setting that its file gives. With none, that of the built-in track with this geometry,
    /// since older replays hold no setting.
    pub fn setting(&self) -> Setting {
        let built_in = || built_in::with_hash(self.hash())?.0.extras.setting;
        self.0.extras.setting.or_else(built_in).unwrap_or_default()
    }

    /// The lap from the grid that its file gives as its author's best. Nothing vouches for it.
    pub fn author_time_ms(&self) -> Option<u32> {
        self.0.extras.author_ms
    }

    /// Dirt, ice and boost pads. Where two overlap, the later one counts.
    pub fn patches(&self) -> &[Patch] {
        &self.0.layout.patches
    }

    /// In driving order.
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.0.layout.obstacles
    }

    #[inline]
    pub(crate) fn patch_under(&self, gate: u32, position: Vec2) -> Option<PatchKind> {
        self.0.layout.patch_at(gate as usize, || self.gate(gate).offset(position))
    }

    pub(crate) fn patch_at(&self, gate: usize, offset: Fixed) -> Option<PatchKind> {
        self.0.layout.patch_at(gate, || offset)
    }

    #[inline]
    pub(crate) fn obstacles_near(&self, gate: u32) -> &[Obstacle] {
        self.0.layout.obstacles_near(gate as usize)
    }

    pub(crate) fn gaps(&self, gate: usize) -> Vec<[Fixed; 2]> {
        self.0.layout.gaps(gate, self.gates())
    }

    /// One lap along the centre line, in millimetres.
    pub fn length_mm(&self) -> u32 {
        self.0.length_mm
    }

    /// The points that are hashed and stored.
    pub fn centre_line(&self) -> &[RoadPoint] {
        self.0.outline.points()
    }

    /// How many centre-line points the track is stored as.
    pub fn point_count(&self) -> usize {
        self.0.outline.points().len()
    }

    /// Cross-sections about 2 m apart, in driving order. The first is the start line, and the
    /// last joins it. Straight lines between them are exactly what the cars drive on and hit.
    pub fn gates(&self) -> &[Gate] {
        &self.0.gates
    }

    /// The gates at which the sectors begin, as indices. The first is the start line.
    pub fn checkpoints(&self) -> [usize; SECTORS] {
        std::array::from_fn(|sector| sector * self.gates().len() / SECTORS)
    }

    /// The position and heading of the left and the right grid slot.
    pub fn grid(&self) -> [(Vec2, Vec2); 2] {
        let gate = self.wrap(-Self::GRID_GATES_BACK);
        let lane = self.grid_lane(gate);
        [lane, -lane].map(|lane| self.parking_spot(gate, lane))
    }

    /// How far to each side two cars stand that start at this gate.
    pub(crate) fn grid_lane(&self, gate: u32) -> Fixed {
        (self.gate(gate).road_width() / 5).clamp(Self::NARROWEST_LANE, Fixed::int(3))
    }

    #[inline]
    pub(crate) fn gate(&self, index: u32) -> &Gate {
        &self.0.gates[index as usize]
    }

    #[inline]
    pub(crate) fn gate_count(&self) -> u32 {
        self.0.gates.len() as u32
    }

    /// From one gate to the next, along the road's middle.
    pub(crate) fn gate_mm(&self) -> i64 {
        (self.length_mm() / self.gate_count()).into()
    }

    #[inline]
    pub(crate) fn next(&self, gate: u32) -> u32 {
        if gate + 1 == self.gate_count() { 0 } else { gate + 1 }
    }

    #[inline]
    pub(crate) fn previous(&self, gate: u32) -> u32 {
        if gate == 0 { self.gate_count() - 1 } else { gate - 1 }
    }

    /// The gate that lies `progress` gates from the start line.
    pub(crate) fn wrap(&self, progress: i32) -> u32 {
        progress.rem_euclid(self.gate_count() as i32) as u32
    }

    pub(crate) fn is_same_stretch(&self, one: u32, other: u32) -> bool {
        let apart = one.abs_diff(other);
        apart.min(self.gate_count() - apart) <= STRETCH_GATES
    }

    /// Walks from a gate nearby to the one just behind `point`, and counts the gates passed.
    /// It gives up at the end of the stretch.
    #[inline(always)]
    pub(crate) fn locate(&self, mut gate: u32, point: Vec2) -> Option<(u32, i32)> {
        let is_past = |gate| self.gate(gate).ahead(point) >= Fixed::ZERO;
        if is_past(gate) {
            for passed in 0..STRETCH_GATES as i32 {
                let next = self.next(gate);
                if !is_past(next) {
                    return Some((gate, passed));
                }
                gate = next;
            }
        } else {
            for passed in 1..STRETCH_GATES as i32 {
                gate = self.previous(gate);
                if is_past(gate) {
                    return Some((gate, -passed));
                }
            }
        }
        None
    }

    /// Whether `point` is between this gate, the next, and the barriers.
    pub(crate) fn holds(&self, gate: u32, point: Vec2) -> bool {
        self.gate(gate).ahead(point) >= Fixed::ZERO
            && self.gate(self.next(gate)).ahead(point) < Fixed::ZERO
            && self.gate(gate).nearest_barrier(point).0 >= Fixed::ZERO
    }

    /// A position and heading halfway to the next gate, `lane` to the left of the road's middle.
    pub(crate) fn parking_spot(&self, gate: u32, lane: Fixed) -> (Vec2, Vec2) {
        let (behind, ahead) = (self.gate(gate), self.gate(self.next(gate)));
        let spot = behind.parking_spot(lane);
        (
            spot + (ahead.parking_spot(lane) - spot) / 2,
            (behind.forward() + ahead.forward()).direction(),
        )
    }
}

impl fmt::Debug for Track {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Track({:?}, {:016x})", self.name(), self.hash())
    }
}
