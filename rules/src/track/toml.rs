//! Reads a track written by hand: the points that a spline passes through, and what is on the road.
//!
//! It walks the parser's tree instead of deriving `Deserialize`, because only the tree has numbers
//! as they were typed. Serde would hand them over as floats.

use slipframe_message::{Message, message};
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

/// An hour.
pub(super) const MAX_AUTHOR_MS: u32 = 3_600_000;

/// What a TOML file says.
pub fn read_draft(text: &str) -> Result<Draft, TrackError> {
    read(text, Scale::default())
}

/// Scales all but the items.
pub(super) fn read(text: &str, scale: Scale) -> Result<Draft, TrackError> {
    if text.len() > MAX_BYTES {
        let limit = MAX_BYTES / 1024;
        let cause = message!("toml-too-large", "the file is larger than {limit} kB", limit);
        return Err(TrackError::new(cause));
    }
    let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_at = |offset| 1 + line_ends.partition_point(|end| *end < offset) as u32;
    let table = DeTable::parse(text).map_err(|error| {
        let line = error.span().map_or(0, |span| line_at(span.start));
        let detail = Message::quoting(error.message());
        TrackError::at(line, message!("toml-invalid", "this is not valid TOML: {detail}", detail))
    })?;

    let mut draft = Draft { width: scale.apply(USUAL_WIDTH_MM), ..Draft::default() };
    let mut points = None;
    let mut seen = Vec::new();
    for (key, value) in table.get_ref() {
        let line = line_at(key.span().start);
        let key = key.get_ref().to_lowercase().replace('-', "_");
        let refuse = |cause| TrackError::at(line, cause);
        if seen.contains(&key) {
            return Err(refuse(message!("toml-key-twice", "{key} is given twice", key)));
        }
        let list = || {
            let no_list = || refuse(message!("toml-needs-list", "{key} must be a list", key));
            value.get_ref().as_array().ok_or_else(no_list)
        };
        let metres = || {
            decimal(value).filter(|metres| *metres >= 0).ok_or_else(|| {
                refuse(message!(
                    "toml-needs-metres",
                    "{key} must be a number of metres, and not negative",
                    key
                ))
            })
        };
        match key.as_str() {
            "name" => {
                let name = value.get_ref().as_str().ok_or_else(|| {
                    refuse(message!("toml-needs-text", "{key} must be text in quotes", key))
                })?;
                draft.name = Some(name.to_owned());
            }
            "author_time" => {
                let ms = decimal(value).and_then(|it| (it * 1000).round().checked_to_num());
                let ms = ms.filter(|ms| (1..=MAX_AUTHOR_MS).contains(ms));
                let ms = ms.ok_or_else(|| {
                    refuse(message!(
                        "toml-needs-seconds",
                        "{key} must be a number of seconds, up to an hour",
                        key
                    ))
                })?;
                // It is not the time of a track of another size.
                draft.author_ms = Some(ms).filter(|_| scale == Scale::default());
            }
            "setting" => {
                let named = value.get_ref().as_str().and_then(Setting::named);
                draft.setting = Some(named.ok_or_else(|| {
                    refuse(message!(
                        "toml-needs-setting",
                        "{key} must be \"country\", \"harbour\", \"desert\", \"snow\" or \"city\"",
                        key
                    ))
                })?);
            }
            "width" => draft.width = scale.millimetres(metres()?),
            "run_off" => draft.run_off = Scale::default().millimetres(metres()?),
            "points" => points = Some(list()?),
            other => {
                let kind = ItemKind::ALL.into_iter().find(|kind| kind.key() == other);
                let kind = kind.ok_or_else(|| refuse(unknown_key(other)))?;
                for entry in list()?.iter() {
                    let numbers = lengths(entry, Scale::default()).unwrap_or_default();
                    let line = line_at(entry.span().start);
                    Feature::typed(kind, &numbers, line)?;
                    draft.items.push(Item { kind, numbers, line });
                }
            }
        }
        seen.push(key);
    }

    let points = points.ok_or_else(|| {
        TrackError::new(message!(
            "toml-no-points",
            "too few points: the file has no list named points"
        ))
    })?;
    let knots = points.iter().map(|value| knot(value, line_at(value.span().start), scale));
    Ok(Draft { knots: knots.collect::<Result<_, _>>()?, ..draft })
}

fn unknown_key(key: &str) -> Message {
    message!(
        "toml-unknown-key",
        "{key} is not a key; use name, setting, author_time, width, run_off, points, dirt, ice, boost_pads and obstacles",
        key = quote(key)
    )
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
            message!(
                "toml-bad-point",
                "a point is [x, y] or [x, y, width], each a finite number of metres"
            ),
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
