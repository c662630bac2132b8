//! The few properties of an SVG element that say whether it is a road, scenery or hidden.

use std::collections::HashMap;

use svgtypes::Length;

use crate::import::xml::Element;

const PROPERTIES: [&str; 7] =
    ["display", "visibility", "opacity", "fill", "fill-rule", "stroke", "stroke-width"];
/// A longer value is none of the words that are looked for.
const MAX_VALUE_BYTES: usize = 32;

/// A value for each of the [`PROPERTIES`].
type Declared<'a> = [Option<&'a str>; 7];

/// The style sheets' rules for one element name, `.class` or `#id`, as drawing programs write them.
pub(super) struct Sheets<'a>(HashMap<&'a str, Declared<'a>>);

/// What an element inherits.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    pub is_filled: bool,
    pub is_even_odd: bool,
    is_stroked: bool,
    stroke_width: f64,
}

impl Paint {
    pub const INITIAL: Self =
        Self { is_filled: true, is_even_odd: false, is_stroked: false, stroke_width: 1.0 };

    pub fn stroke_width(&self) -> f64 {
        if self.is_stroked { self.stroke_width } else { 0.0 }
    }
}

fn declared(body: &str) -> Declared<'_> {
    let mut declared = Declared::default();
    for (name, value) in body.split(';').filter_map(|it| it.split_once(':')) {
        let property = PROPERTIES.iter().position(|it| name.trim().eq_ignore_ascii_case(it));
        let value = value.split('!').next().unwrap_or_default().trim();
        property.into_iter().for_each(|at| declared[at] = Some(value));
    }
    declared
}

fn overridden<'a>(earlier: Declared<'a>, later: Declared<'a>) -> Declared<'a> {
    std::array::from_fn(|at| later[at].or(earlier[at]))
}

impl<'a> Sheets<'a> {
    pub fn of(text: &'a str) -> Self {
        let sheets = text.split("<style").skip(1).filter_map(|rest| rest.split("</style").next());
        let sheets = sheets.filter_map(|rest| Some(rest.split_once('>')?.1));
        let rules = sheets.flat_map(|it| it.split('}')).filter_map(|rule| rule.split_once('{'));
        let mut by_selector = HashMap::<_, Declared>::new();
        for (selectors, body) in rules {
            let body = declared(body);
            let selectors = ["<![CDATA[", "*/"]
                .iter()
                .fold(selectors, |text, end| text.rsplit(end).next().unwrap_or(text));
            for selector in selectors.split(',') {
                let known = by_selector.entry(selector.trim()).or_default();
                *known = overridden(*known, body);
            }
        }
        Self(by_selector)
    }

    /// `None` if the element is hidden.
    pub fn paint(&self, element: &Element, inherited: Paint) -> Option<Paint> {
        let attributes = PROPERTIES.map(|name| element.attribute(name));
        let [classes, id, style] =
            ["class", "id", "style"].map(|it| element.attribute(it).unwrap_or_default());
        let classes = classes.split_whitespace().map(|class| format!(".{class}"));
        let selectors =
            [element.name().to_owned()].into_iter().chain(classes).chain([format!("#{id}")]);
        let rules = selectors.filter_map(|selector| self.0.get(selector.as_str()).copied());
        let own = rules
            .chain([declared(&style)])
            .fold(attributes.each_ref().map(Option::as_deref), overridden);
        let [display, visibility, opacity, fill, fill_rule, stroke, stroke_width] =
            own.map(|value| {
                let value = value
                    .map(|it| it[..it.floor_char_boundary(MAX_VALUE_BYTES)].trim().to_lowercase());
                value.filter(|it| it != "inherit")
            });
        let shows = |colour: String| colour != "none" && colour != "transparent";
        let stroke_width = stroke_width.and_then(|it| it.parse::<Length>().ok());
        let is_hidden = display.as_deref() == Some("none")
            || visibility.as_deref() == Some("hidden")
            || opacity.as_deref() == Some("0");
        (!is_hidden).then(|| Paint {
            is_filled: fill.map_or(inherited.is_filled, shows),
            is_even_odd: fill_rule.map_or(inherited.is_even_odd, |rule| rule == "evenodd"),
            is_stroked: stroke.map_or(inherited.is_stroked, shows),
            stroke_width: stroke_width.map_or(inherited.stroke_width, |it| it.number),
        })
    }
}
