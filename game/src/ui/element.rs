//! A description of one box on the screen. Lengths are pixels of a 1280 × 720 window.

use accesskit::Role;
use bevy::prelude::*;
use unicode_width::UnicodeWidthStr;

use super::spoken::Spoken;
use crate::language::IntoWords;
use crate::theme;

/// In Latin letters, or half as many Chinese ones.
const LONGEST_WORD: usize = 16;

/// What a click on an element means. A number is a widget's place in the focus order.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Widget(usize),
    Less(usize),
    More(usize),
    Groove(usize),
    /// A control outside the focus order, which has a key of its own.
    Named(&'static str),
    /// The same, for one of several.
    Numbered(&'static str, u32),
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Content {
    #[default]
    Nothing,
    Text(Label),
    Image(Handle<Image>, Color),
    Field(Field),
}

/// A line of text to edit, as a screen wants it this frame.
#[derive(Component, Clone, PartialEq)]
pub(super) struct Field {
    pub name: String,
    pub text: String,
    /// In letters, as a person counts them.
    pub limit: usize,
    pub size: f32,
    pub focused: bool,
}

#[derive(Clone, PartialEq)]
pub(super) struct Label {
    pub text: String,
    pub size: f32,
    pub color: Color,
    pub bold: bool,
    pub justify: Justify,
    pub linebreak: LineBreak,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Look {
    pub node: Node,
    pub fill: Option<Color>,
    pub edge: Option<Color>,
    pub turn: Rot2,
    pub content: Content,
    pub target: Option<Target>,
    pub spoken: Option<Spoken>,
    pub is_news: bool,
    /// It keeps its size when the text grows.
    pub is_picture: bool,
}

#[derive(Default)]
#[must_use]
pub struct Element {
    pub(super) look: Box<Look>,
    pub(super) children: Vec<Element>,
}

/// Lays its children out from left to right, centred vertically.
pub fn row() -> Element {
    Element::default().style(|node| node.align_items = AlignItems::Center)
}

/// Lays its children out from top to bottom, at its own width.
pub fn column() -> Element {
    Element::default().style(|node| node.flex_direction = FlexDirection::Column)
}

pub fn text(text: impl IntoWords, size: f32) -> Element {
    let text = text.into_words();
    // Chinese has no spaces, and may break anywhere. A short label is better kept whole.
    let is_one_word = text.width() <= LONGEST_WORD && !text.contains(char::is_whitespace);
    Element::showing(Content::Text(Label {
        text,
        size,
        color: theme::TEXT,
        bold: false,
        justify: Justify::Left,
        linebreak: if is_one_word { LineBreak::NoWrap } else { LineBreak::WordBoundary },
    }))
}

pub fn heading(words: impl IntoWords, size: f32) -> Element {
    text(words, size).label(|label| label.bold = true)
}

pub fn image(handle: &Handle<Image>) -> Element {
    Element::showing(Content::Image(handle.clone(), Color::WHITE)).picture()
}

impl Element {
    pub(super) fn showing(content: Content) -> Self {
        let mut element = Self::default();
        element.look.content = content;
        element
    }

    fn label(mut self, change: impl FnOnce(&mut Label)) -> Self {
        if let Content::Text(label) = &mut self.look.content {
            change(label);
        }
        self
    }

    pub fn style(mut self, change: impl FnOnce(&mut Node)) -> Self {
        change(&mut self.look.node);
        self
    }

    pub fn child(mut self, child: Element) -> Self {
        self.children.push(child);
        self
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Element>) -> Self {
        self.children.extend(children);
        self
    }

    /// Colours text, or tints an image.
    pub fn color(mut self, color: Color) -> Self {
        match &mut self.look.content {
            Content::Text(label) => label.color = color,
            Content::Image(_, tint) => *tint = color,
            Content::Nothing | Content::Field(_) => {}
        }
        self
    }

    pub fn muted(self) -> Self {
        self.color(theme::MUTED)
    }

    /// Breaks a line inside a word too, for text that may have a path or an address in it.
    pub fn wrap(self) -> Self {
        self.label(|label| label.linebreak = LineBreak::WordOrCharacter)
    }

    /// On one line. In a card that takes its width from another child, text that may break gets a wrong height.
    pub fn unbroken(self) -> Self {
        self.label(|label| label.linebreak = LineBreak::NoWrap)
    }

    /// Centres text in its box, or children in theirs.
    pub fn centered(self) -> Self {
        self.label(|label| label.justify = Justify::Center).style(|node| {
            node.align_items = AlignItems::Center;
            node.justify_content = JustifyContent::Center;
        })
    }

    pub fn spread(self) -> Self {
        self.style(|node| node.justify_content = JustifyContent::SpaceBetween)
    }

    pub fn align(self, alignment: AlignItems) -> Self {
        self.style(|node| node.align_items = alignment)
    }

    /// Takes an equal share of the room that its siblings leave.
    pub fn grow(self) -> Self {
        self.style(|node| {
            node.flex_grow = 1.0;
            node.flex_basis = px(0);
            node.min_width = px(0);
        })
    }

    /// Like [`Element::grow`]. In a row that flows, it goes to the next line if it gets less than `width`.
    pub fn grow_from(self, width: f32) -> Self {
        self.grow().style(|node| node.flex_basis = px(width))
    }

    /// Like [`Element::grow`], but its words are never cut.
    pub fn fill_rest(self) -> Self {
        self.grow().style(|node| node.min_width = Val::Auto)
    }

    /// Children that do not fit go on in a new line.
    pub fn flowing(self) -> Self {
        self.style(|node| node.flex_wrap = FlexWrap::Wrap)
    }

    /// Puts text, or children, at the far end.
    pub fn at_end(self) -> Self {
        self.label(|label| label.justify = Justify::Right)
            .style(|node| node.justify_content = JustifyContent::End)
    }

    /// In the middle of a column's height, or at its top if it is taller.
    pub fn midway_down(self) -> Self {
        self.style(|node| (node.margin.top, node.margin.bottom) = (Val::Auto, Val::Auto))
    }

    /// For a column that may be higher than its place. See `scrolling.rs`.
    pub fn scrolling(self) -> Self {
        self.style(|node| node.overflow = Overflow::scroll_y())
    }

    /// Neither it nor its children grow with the text.
    pub fn picture(mut self) -> Self {
        self.look.is_picture = true;
        self
    }

    pub fn min_width(self, width: f32) -> Self {
        self.style(|node| (node.min_width, node.flex_shrink) = (px(width), 0.0))
    }

    pub fn min_height(self, height: f32) -> Self {
        self.style(|node| (node.min_height, node.flex_shrink) = (px(height), 0.0))
    }

    pub fn clip(self) -> Self {
        self.style(|node| node.overflow = Overflow::clip())
    }

    pub fn gap(self, gap: f32) -> Self {
        self.style(|node| (node.row_gap, node.column_gap) = (px(gap), px(gap)))
    }

    pub fn pad(self, sides: f32, ends: f32) -> Self {
        self.style(|node| node.padding = UiRect::axes(px(sides), px(ends)))
    }

    pub fn width(self, width: f32) -> Self {
        self.style(|node| (node.width, node.flex_shrink) = (px(width), 0.0))
    }

    pub fn height(self, height: f32) -> Self {
        self.style(|node| (node.height, node.flex_shrink) = (px(height), 0.0))
    }

    pub fn size(self, width: f32, height: f32) -> Self {
        self.width(width).height(height)
    }

    /// Lies over the whole of its parent.
    pub fn cover(self) -> Self {
        self.style(|node| {
            node.position_type = PositionType::Absolute;
            (node.width, node.height) = (percent(100), percent(100));
        })
    }

    /// Sits in a corner of its parent. Negative distances count from the right and the bottom.
    pub fn corner(self, x: f32, y: f32) -> Self {
        self.style(|node| {
            node.position_type = PositionType::Absolute;
            let horizontal = if x < 0.0 { &mut node.right } else { &mut node.left };
            *horizontal = px(x.abs());
            let vertical = if y < 0.0 { &mut node.bottom } else { &mut node.top };
            *vertical = px(y.abs());
        })
    }

    /// Has its middle at a point of its parent, from (0, 0) at the top left to (1, 1).
    pub fn pinned(self, point: Vec2) -> Self {
        let pin = row().centered().size(0.0, 0.0).style(|node| {
            node.position_type = PositionType::Absolute;
            (node.left, node.top) = (percent(point.x * 100.0), percent(point.y * 100.0));
        });
        pin.child(self.style(|node| node.flex_shrink = 0.0))
    }

    /// Fills a share of its width from the left, as a meter does.
    pub fn filled_to(self, share: f32, color: Color) -> Self {
        let bar = row().fill(color).round(3.0).style(|node| {
            (node.width, node.height) = (percent(share.clamp(0.0, 1.0) * 100.0), percent(100));
        });
        self.fill(theme::LINE).round(3.0).child(bar)
    }

    pub fn fill(mut self, color: Color) -> Self {
        self.look.fill = Some(color);
        self
    }

    pub fn edge(mut self, width: f32, color: Color) -> Self {
        self.look.edge = Some(color);
        self.style(|node| node.border = UiRect::all(px(width)))
    }

    pub fn round(self, radius: f32) -> Self {
        self.style(|node| node.border_radius = BorderRadius::all(px(radius)))
    }

    /// Turns clockwise.
    pub fn turned(mut self, radians: f32) -> Self {
        self.look.turn = Rot2::radians(radians);
        self
    }

    /// Has a screen reader read this text out when it appears.
    pub fn announced(mut self) -> Self {
        self.look.is_news = true;
        self
    }

    pub(super) fn spoken(mut self, spoken: Option<Spoken>) -> Self {
        self.look.spoken = spoken;
        self
    }

    /// Gives a description to all that have none. Bevy keeps their order only if every box has one.
    pub(super) fn describe(&mut self, is_in_widget: bool) {
        let Look { spoken, content, is_news, .. } = &mut *self.look;
        let is_widget = spoken.is_some();
        spoken.get_or_insert_with(|| {
            let plain = match content {
                Content::Text(label) => Spoken::new(Role::Label, &label.text),
                _ => Spoken::new(Role::GenericContainer, ""),
            };
            let is_hidden = is_in_widget || matches!(content, Content::Image(..));
            Spoken { is_hidden, is_news: *is_news, ..plain }
        });
        self.children.iter_mut().for_each(|child| child.describe(is_in_widget || is_widget));
    }

    pub fn target(mut self, target: Target) -> Self {
        self.look.target = Some(target);
        self
    }
}
