//! Reads a track written by hand: the points that a spline passes through, and what is on the road.
//!
//! It walks the parser's tree instead of deriving `Deserialize`, because only the tree has numbers
//! as they were typed. Serde would hand them over as floats.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::features::{Feature, Kind};
use super::outline::{self, Outline, Point, USUAL_RUN_OFF_MM, USUAL_WIDTH_MM};
use super::{Scale, Setting, spline};
use crate::text::number::{self, Decimal};
use crate::text::{self, Flaw, LineCounter, quote};

/// The tree takes many times the memory of its text.
const MAX_BYTES: usize = 1 << 20;

type Value<'a> = Spanned<DeValue<'a>>;

const KEYS: &str = "name, setting, width, run_off, points, dirt, ice, boost_pads and obstacles";

pub(super) fn read(
    text: &str,
    scale: Scale,
) -> Result<(Option<String>, Option<Setting>, Outline), Flaw> {
    let text = text::accept(text, MAX_BYTES)?;
    let line_at = |offset| LineCounter::new(text).line_at(offset);
    let table = DeTable::parse(text).map_err(|error| {
        let line = error.span().map_or(0, |span| line_at(span.start.saturating_sub(1)));
        Flaw::at(line, format!("this is not valid TOML: {}", error.message()))
    })?;

    let (mut name, mut setting, mut points, mut features) = (None, None, None, Vec::new());
    let (mut width_mm, mut run_off_mm) = (scale.apply(USUAL_WIDTH_MM), USUAL_RUN_OFF_MM);
    let mut seen = Vec::new();
    for (key, value) in table.get_ref() {
        let line = line_at(key.span().start);
        let key = key.get_ref().to_lowercase().replace('-', "_");
        if seen.contains(&key) {
            return Err(Flaw::at(line, format!("{key} is given twice")));
        }
        let expected = |what| Flaw::at(line, format!("{key} must be {what}"));
        let metres = || {
            decimal(value)
                .filter(|metres| *metres >= 0)
                .ok_or_else(|| expected("a number of metres, and not negative"))
        };
        match key.as_str() {
            "name" => {
                name = Some(value.get_ref().as_str().ok_or_else(|| expected("text in quotes"))?)
            }
            "setting" => {
                let named = value.get_ref().as_str().and_then(Setting::named);
                let names = r#""country", "harbour", "desert", "snow" or "city""#;
                setting = Some(named.ok_or_else(|| expected(names))?);
            }
            "width" => width_mm = scale.millimetres(metres()?),
            "run_off" => run_off_mm = Scale::default().millimetres(metres()?),
            "points" => {
                points = Some(value.get_ref().as_array().ok_or_else(|| expected("a list"))?)
            }
            other => {
                let kind = Kind::ALL.into_iter().find(|kind| kind.key() == other);
                let unknown =
                    || Flaw::at(line, format!("{} is not a key; use {KEYS}", quote(other)));
                let kind = kind.ok_or_else(unknown)?;
                let mut lines = LineCounter::new(text);
                for entry in value.get_ref().as_array().ok_or_else(|| expected("a list"))?.iter() {
                    let numbers = lengths(entry, Scale::default()).unwrap_or_default();
                    let line = lines.line_at(entry.span().start);
                    features.push(Feature::typed(kind, &numbers, line)?.scaled(scale));
                }
            }
        }
        seen.push(key);
    }

    let points =
        points.ok_or_else(|| Flaw::new("too few points: the file has no list named points"))?;
    let mut lines = LineCounter::new(text);
    let knots = points
        .iter()
        .map(|value| knot(value, lines.line_at(value.span().start), width_mm, scale))
        .collect::<Result<_, _>>()?;
    let outline = Outline::new(spline::through(&outline::clean(knots, scale)?), run_off_mm, scale)?;
    Ok((name.map(str::to_owned), setting, outline.with_features(features)?))
}

/// A list of metres, in millimetres.
fn lengths(value: &Value<'_>, scale: Scale) -> Option<Vec<i64>> {
    let numbers = value.get_ref().as_array()?.iter();
    numbers.map(|number| decimal(number).map(|metres| scale.millimetres(metres))).collect()
}

fn knot(value: &Value<'_>, line: u32, usual_width_mm: i64, scale: Scale) -> Result<Point, Flaw> {
    let (x, y, width) = match lengths(value, scale).as_deref() {
        Some(&[x, y]) => (x, y, usual_width_mm),
        Some(&[x, y, width]) => (x, y, width),
        _ => {
            return Err(Flaw::at(
                line,
                "a point is [x, y] or [x, y, width], each a finite number of metres",
            ));
        }
    };
    Ok(Point { x, y, left: width / 2, right: width / 2, line })
}

fn decimal(value: &Value<'_>) -> Option<Decimal> {
    match value.get_ref() {
        DeValue::Integer(integer) if integer.radix() == 10 => number::parse(integer.as_str(), '.'),
        DeValue::Float(float) => number::parse(float.as_str(), '.'),
        _ => None,
    }
}
