//! What a column's name says that it holds.
//!
//! A name has a meaning only if it is made wholly of known words, so `left_wheel_speed` is no width, and
//! `accel_x` no place.

use slipframe_rules::Decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    X,
    Y,
    Z,
    Longitude,
    Latitude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Of the centre line, or of the first or the second border.
    Place(Axis, Option<usize>),
    RightWidth,
    LeftWidth,
    Width,
    HalfWidth,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Meaning {
    pub role: Role,
    /// In metres, or for an angle in degrees.
    pub unit: Option<Decimal>,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Axis(Axis),
    Left,
    Right,
    /// Say a side only beside another word.
    L,
    R,
    Inner,
    Outer,
    Width,
    Half,
    /// A width only if it is to one side.
    Distance,
    /// Has a place, but not the road's width.
    Vehicle,
    Filler,
    Unit(Decimal),
}

const fn unit_of(metres: &str) -> Word {
    Word::Unit(Decimal::lit(metres))
}

#[rustfmt::skip]
const WORDS: &[(Word, &str)] = &[
    (Word::Axis(Axis::X), "x east easting eastings rechtswert"),
    (Word::Axis(Axis::Y), "y north northing northings hochwert"),
    (Word::Axis(Axis::Z), "z"),
    (Word::Axis(Axis::Longitude), "lon long lng longitude"),
    (Word::Axis(Axis::Latitude), "lat latitude"),
    (Word::Left, "left links gauche izquierda sinistra"),
    (Word::Right, "right rechts droite derecha destra"),
    (Word::L, "l"),
    (Word::R, "r"),
    (Word::Inner, "inner inside"),
    (Word::Outer, "outer outside"),
    (Word::Width, "w wid width widths breite largeur ancho larghezza"),
    (Word::Half, "half"),
    (Word::Distance, "d dist distance offset extent clearance margin space"),
    (Word::Vehicle, "car vehicle ego player"),
    (Word::Filler, "pos position pose world global local map coord coords coordinate coordinates \
        loc location point pt waypoint wp center centre mid middle line ref reference race racing \
        path track tr road lane asphalt surface gps gnss utm wgs84 decimal dd field motion \
        border bound boundary edge wall limit limits side hand total full of the to from c p wert ns ew"),
    (unit_of("1"), "m metre metres meter meters deg degree degrees px pixel pixels"),
    (unit_of("1000"), "km"),
    (unit_of("0.01"), "cm"),
    (unit_of("0.001"), "mm"),
    (unit_of("0.3048"), "ft foot feet"),
    (unit_of("0.9144"), "yd yard yards"),
    (unit_of("0.0254"), "in inch inches"),
    (unit_of("0.0000001"), "e7"),
    (unit_of("57.29577951308232"), "rad radians"),
];

/// What other columns of a log begin with.
const OTHER_THINGS: &str = "time speed vel dist alt ele height heading yaw psi angle theta kappa \
    curv acc throttle brake steer gear rpm index frame lap sector date";
const MAX_NAME_BYTES: usize = 48;

/// The fewest words that spell `name`.
fn words(name: &str) -> Option<Vec<Word>> {
    if name.len() > MAX_NAME_BYTES || !name.is_ascii() {
        return None;
    }
    let mut spelt: Vec<Option<Vec<Word>>> = vec![None; name.len() + 1];
    spelt[0] = Some(Vec::new());
    for start in 0..name.len() {
        let Some(before) = spelt[start].clone() else { continue };
        for (word, spellings) in WORDS {
            for spelling in spellings.split(' ').filter(|it| name[start..].starts_with(it)) {
                let known = &mut spelt[start + spelling.len()];
                if known.as_ref().is_none_or(|known| known.len() > before.len() + 1) {
                    *known = Some([&before[..], &[*word]].concat());
                }
            }
        }
    }
    spelt.pop()?
}

/// `name` is in lower case, with only its letters and digits.
pub(super) fn meaning(name: &str) -> Option<Meaning> {
    let words = words(name)?;
    let has = |word| words.contains(&word);
    let mut axes = words.iter().filter_map(|word| match word {
        Word::Axis(axis) => Some(*axis),
        _ => None,
    });
    let is_length = has(Word::Width) || has(Word::Distance);
    let (is_left, is_right) = (has(Word::Left) || has(Word::L), has(Word::Right) || has(Word::R));
    let is_plain = is_length || has(Word::Left) || has(Word::Right);
    let border = [is_left || has(Word::Inner), is_right || has(Word::Outer)];
    let role = match (axes.next(), axes.next()) {
        _ if border == [true; 2] => return None,
        (Some(axis), None) if !is_length => Role::Place(axis, border.iter().position(|it| *it)),
        (Some(_), _) => return None,
        _ if has(Word::Vehicle) => return None,
        _ if is_left && is_plain => Role::LeftWidth,
        _ if is_right && is_plain => Role::RightWidth,
        // A lone `w` is more often a quaternion's.
        _ if !has(Word::Width) || border != [false; 2] || name == "w" => return None,
        _ if has(Word::Half) => Role::HalfWidth,
        _ => Role::Width,
    };
    Some(Meaning { role, unit: last_unit(&words) })
}

/// So "x in m" is not in inches.
fn last_unit(words: &[Word]) -> Option<Decimal> {
    words.iter().rev().find_map(|word| match word {
        Word::Unit(metres) => Some(*metres),
        _ => None,
    })
}

/// For a row of units under the names.
pub(super) fn unit(name: &str) -> Option<Decimal> {
    words(name).filter(|words| words.len() == 1).as_deref().and_then(last_unit)
}

pub(super) fn is_another_thing(name: &str) -> bool {
    matches!(name, "s" | "sm" | "t" | "v" | "id")
        || OTHER_THINGS.split(' ').any(|start| name.starts_with(start))
}

/// For a name with words that we do not know. It may still be a width, unless it speaks of these.
pub(super) fn is_no_width(name: &str) -> bool {
    const NOT_ROADS: &str = "speed vel acc wheel tyre tire temp press rpm force slip susp damper \
        brake load ride height car vehicle front rear band pulse copy upright bright light turn \
        signal angle curv cone sensor lidar image trigger stick button key";
    name.ends_with(['x', 'y']) || NOT_ROADS.split(' ').any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_only_what_all_its_words_say() {
        let role = |name| meaning(name).map(|meaning| meaning.role);
        for name in ["x", "posx", "xrefm", "easting", "worldpositionx", "xinm", "utmeasting"] {
            assert_eq!(role(name), Some(Role::Place(Axis::X, None)), "{name}");
        }
        for name in ["wtrleftm", "left", "widthleftm", "distancetoleftedge", "wl"] {
            assert_eq!(role(name), Some(Role::LeftWidth), "{name}");
        }
        assert_eq!(role("rightbordery"), Some(Role::Place(Axis::Y, Some(1))));
        let others =
            "vxmps dx accelx xnormvecm copyright leftwheelspeed bandwidth carwidth latg max r w";
        for name in others.split(' ') {
            assert_eq!(role(name), None, "{name}");
        }
    }
}
