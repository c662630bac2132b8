//! The parts of a track, for `slipframe-tracks`. They are not a stable interface.

pub use super::columns::Widths;
pub use super::csv::{Spot, Table};
pub use super::draft::{Draft, Item, Knot};
pub use super::features::Kind;
pub use super::outline::{MAX_POINTS, Point, USUAL_RUN_OFF_MM, USUAL_WIDTH_MM};
pub use super::spline::curve_between;
use super::{Extras, Scale, Surface, Track, TrackError, built_in, csv, outline, toml};
use crate::frame::footing::Footing;
use crate::model::Vehicle;
use crate::text::Flaw;
pub use crate::text::Trouble;
use crate::{CarChoice, Fixed, Tuning};

/// What a TOML file says.
pub fn read_draft(text: &str) -> Result<Draft, TrackError> {
    toml::read(text, Scale::default()).map_err(TrackError)
}

/// What a CSV file holds.
pub fn read_table(text: &str) -> Result<Table, TrackError> {
    csv::read(text).map_err(TrackError)
}

/// The track that the draft's file gives.
pub fn build_draft(draft: &Draft) -> Result<Track, TrackError> {
    Track::of_draft("", draft, Scale::default()).map_err(TrackError)
}

/// The track along a centre line, to which `scale` has been applied.
pub fn build_line(name: &str, points: Vec<Point>, scale: Scale) -> Result<Track, TrackError> {
    let build = |outline| Track::build(name, outline, Extras::default());
    csv::close_loop(points, scale).and_then(build).map_err(TrackError)
}

/// The file of the built-in track with this geometry, and whether it is driven the other way.
pub fn built_in_file(track: &Track) -> Option<(&'static str, bool)> {
    built_in::file_of(track.hash())
}

/// The points that are hashed.
pub fn centre_line(track: &Track) -> &[Point] {
    track.0.outline.points()
}

/// All that a draft of the track has but its points and its width.
pub fn draft_without_road(track: &Track) -> Draft {
    let (outline, Extras { setting, author_ms }) = (&track.0.outline, track.0.extras);
    let items = outline.features().iter();
    Draft {
        name: Some(track.name().to_owned()),
        setting,
        author_ms,
        run_off: outline.run_off_mm(),
        items: items.map(|it| Item { kind: it.kind, numbers: it.numbers(), line: 0 }).collect(),
        ..Draft::default()
    }
}

/// The usual car's sideways grip on a gate's centre, in m/s².
pub fn grip_on_centre_line(track: &Track, gate: usize) -> Fixed {
    let car = CarChoice::default();
    let vehicle = Vehicle::new(car, car.model.chassis(), &Tuning::standard());
    let footing = Footing::of(Surface::Asphalt, track.patch_at(gate, Fixed::ZERO), &vehicle);
    vehicle.tuning.grip * footing.grip
}

/// A [`TrackError`] in its parts.
#[allow(missing_docs, reason = "the names say it")]
pub struct Fault<'a> {
    pub line: u32,
    pub cause: &'a str,
    pub advice: &'a str,
    pub trouble: Trouble,
    /// In millimetres from the first point.
    pub place: Option<[i64; 2]>,
}

/// Takes an error apart.
pub fn fault(TrackError(flaw): &TrackError) -> Fault<'_> {
    let Flaw { line, cause, advice, trouble, place } = flaw;
    Fault { line: *line, cause, advice, trouble: *trouble, place: *place }
}

/// An error that blames a line, or with 0 none.
pub fn error(line: u32, cause: impl Into<String>) -> TrackError {
    TrackError(Flaw::at(line, cause))
}

/// The same error, with other advice or none.
pub fn with_advice(TrackError(flaw): TrackError, advice: String) -> TrackError {
    TrackError(Flaw { advice, ..flaw })
}

/// For a reader that stops at [`MAX_POINTS`].
pub fn too_many_points() -> TrackError {
    TrackError(outline::too_many_points())
}

/// Refuses a line whose ends are too far apart for a lap.
pub fn check_closed(points: &[Point]) -> Result<(), TrackError> {
    csv::open_gap(points).map_or(Ok(()), |flaw| Err(TrackError(flaw)))
}
