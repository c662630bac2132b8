//! Reads a track written by hand: the points that a spline passes through, and what is on the road.
//!
//! It walks the parser's tree instead of deriving `Deserialize`, because only the tree has numbers
//! as they were typed. Serde would hand them over as floats.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::draft::{Draft, Item, Knot};
use super::error::TrackError;
use super::features::Feature;
use super::item_kind::ItemKind;
use super::outline::USUAL_WIDTH_MM;
use super::{Scale, Setting};
use crate::text::{Decimal, parse_decimal, quote};

/// The tree takes many times the memory of its text.
const MAX_BYTES: usize = 1 << 20;

type Value<'a> = Spanned<DeValue<'a>>;

const KEYS: &str =
    "name, setting, author_time, width, run_off, points, dirt, ice, boost_pads and obstacles";
/// An hour.
pub(super) const MAX_AUTHOR_MS: u32 = 3_600_000;

/// What a TOML file says.
pub fn read_draft(text: &str) -> Result<Draft, TrackError> {
    read(text, Scale::default())
}

/// Scales all but the items.
pub(super) fn read(text: &str, scale: Scale) -> Result<Draft, TrackError> {
    if text.len() > MAX_BYTES {
        return Err(TrackError::new(format!("the file is larger than {} kB", MAX_BYTES / 1024)));
    }
    let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_at = |offset| 1 + line_ends.partition_point(|end| *end < offset) as u32;
    let table = DeTable::parse(text).map_err(|error| {
        let line = error.span().map_or(0, |span| line_at(span.start));
        TrackError::at(line, format!("this is not valid TOML: {}", error.message()))
    })?;

    let mut draft = Draft { width: scale.apply(USUAL_WIDTH_MM), ..Draft::default() };
    let mut points = None;
    let mut seen = Vec::new();
    for (key, value) in table.get_ref() {
        let line = line_at(key.span().start);
        let key = key.get_ref().to_lowercase().replace('-', "_");
        if seen.contains(&key) {
            return Err(TrackError::at(line, format!("{key} is given twice")));
        }
        let expected = |what| TrackError::at(line, format!("{key} must be {what}"));
        let metres = || {
            decimal(value)
                .filter(|metres| *metres >= 0)
                .ok_or_else(|| expected("a number of metres, and not negative"))
        };
        match key.as_str() {
            "name" => {
                let name = value.get_ref().as_str().ok_or_else(|| expected("text in quotes"))?;
                draft.name = Some(name.to_owned());
            }
            "author_time" => {
                let ms = decimal(value).and_then(|it| (it * 1000).round().checked_to_num());
                let ms = ms.filter(|ms| (1..=MAX_AUTHOR_MS).contains(ms));
                let ms = ms.ok_or_else(|| expected("a number of seconds, up to an hour"))?;
                // It is not the time of a track of another size.
                draft.author_ms = Some(ms).filter(|_| scale == Scale::default());
            }
            "setting" => {
                let named = value.get_ref().as_str().and_then(Setting::named);
                let names = r#""country", "harbour", "desert", "snow" or "city""#;
                draft.setting = Some(named.ok_or_else(|| expected(names))?);
            }
            "width" => draft.width = scale.millimetres(metres()?),
            "run_off" => draft.run_off = Scale::default().millimetres(metres()?),
            "points" => {
                points = Some(value.get_ref().as_array().ok_or_else(|| expected("a list"))?)
            }
            other => {
                let kind = ItemKind::ALL.into_iter().find(|kind| kind.key() == other);
                let unknown =
                    || TrackError::at(line, format!("{} is not a key; use {KEYS}", quote(other)));
                let kind = kind.ok_or_else(unknown)?;
                for entry in value.get_ref().as_array().ok_or_else(|| expected("a list"))?.iter() {
                    let numbers = lengths(entry, Scale::default()).unwrap_or_default();
                    let line = line_at(entry.span().start);
                    Feature::typed(kind, &numbers, line)?;
                    draft.items.push(Item { kind, numbers, line });
                }
            }
        }
        seen.push(key);
    }

    let points = points
        .ok_or_else(|| TrackError::new("too few points: the file has no list named points"))?;
    let knots = points.iter().map(|value| knot(value, line_at(value.span().start), scale));
    Ok(Draft { knots: knots.collect::<Result<_, _>>()?, ..draft })
}

/// A list of metres, in millimetres.
fn lengths(value: &Value<'_>, scale: Scale) -> Option<Vec<i64>> {
    let numbers = value.get_ref().as_array()?.iter();
    numbers.map(|number| decimal(number).map(|metres| scale.millimetres(metres))).collect()
}

fn knot(value: &Value<'_>, line: u32, scale: Scale) -> Result<Knot, TrackError> {
    match lengths(value, scale).as_deref() {
        Some(&[x, y]) => Ok(Knot { at: [x, y], width: None, line }),
        Some(&[x, y, width]) => Ok(Knot { at: [x, y], width: Some(width), line }),
        _ => Err(TrackError::at(
            line,
            "a point is [x, y] or [x, y, width], each a finite number of metres",
        )),
    }
}

fn decimal(value: &Value<'_>) -> Option<Decimal> {
    match value.get_ref() {
        DeValue::Integer(integer) if integer.radix() == 10 => parse_decimal(integer.as_str()),
        DeValue::Float(float) => parse_decimal(float.as_str()),
        _ => None,
    }
}
