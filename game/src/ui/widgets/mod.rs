//! Buttons, choices and sliders, and the focus that moves between them.

mod text_field;
mod tiles;

use std::collections::HashMap;

use accesskit::Role;
use bevy::prelude::*;
use bevy::text::TextEdit;

use super::element::{Element, Target, column, heading, row, text};
use super::press::{Hotkey, MenuInput, Pointer, Press, Shortcut};
use super::spoken::Spoken;
use super::spots::{Spot, Spots};
use crate::language::IntoWords;
use crate::sound::{Effect, Speaker};
use crate::{theme, words};

const ROW_HEIGHT: f32 = 38.0;
const COMPACT_ROW_HEIGHT: f32 = 28.0;

/// This frame's input, and what the screens have drawn so far.
#[derive(Resource, Default)]
pub struct Ui {
    pub(super) press: Press,
    pub(super) pointer: Pointer,
    /// The new text of each field that the player has changed, by its label.
    pub(super) edited: HashMap<String, String>,
    /// This frame's key, for the field that has the focus.
    pub(super) edit: Option<TextEdit>,
    /// An input method has a draft.
    pub(super) is_composing: bool,
    /// A screen reader is listening.
    pub(super) is_spoken: bool,
    /// Widgets added while this is set are small.
    pub compact: bool,
    /// The last press was a gamepad's, so hints should name its buttons.
    pub prefers_gamepad: bool,
    /// 1 for the usual size of text, up to 2.
    pub text_scale: f32,
    /// The window's, in the layout's pixels.
    pub(super) width: f32,
    /// As the last frame was drawn.
    pub(super) drawn_focus: usize,
    pub(super) drawn_widgets: usize,
    pub(super) scroll_bars: Vec<Element>,
    page: &'static str,
    /// Whether a page has been opened this frame. Without one, only the mouse reaches widgets.
    paged: bool,
    focus: usize,
    /// Only the mouse has moved it: the player has not clicked its row or pressed a key since.
    pub(super) is_focus_by_hover: bool,
    kept_focus: HashMap<&'static str, usize>,
    announced: Option<String>,
    /// A gamepad is spelling in the focused field, so its directions pick letters.
    pub(super) spelling: bool,
    widgets: usize,
    rows: Vec<Element>,
    scenery: Vec<Element>,
    spots: Spots,
    layers: Vec<Element>,
    feedback: Option<Effect>,
}

/// A widget's place in the focus order, and how that makes it look.
#[derive(Clone, Copy)]
struct Slot {
    index: usize,
    focused: bool,
    size: f32,
}

impl Slot {
    fn ink(self, otherwise: Color) -> Color {
        if self.focused { theme::INK } else { otherwise }
    }

    fn value(self, value: impl IntoWords) -> Element {
        heading(value, self.size).color(self.ink(theme::TEXT))
    }
}

impl Ui {
    /// Opens a page of widgets for this frame. The focus starts at the top of a new one, and this
    /// returns whether it is new.
    pub fn page(&mut self, name: &'static str) -> bool {
        self.paged = true;
        let is_new = self.page != name;
        if is_new {
            debug!("page: {name}");
            self.consume_if(self.press.repeated);
            (self.page, self.focus, self.announced, self.spelling) = (name, 0, None, false);
        }
        is_new
    }

    /// Like [`Ui::page`], for one that the player goes on from: coming back finds the focus where
    /// it was, unless that was on the way out.
    pub fn page_keeping_focus(&mut self, name: &'static str) {
        let returning = self.page(name);
        let remembered = self.kept_focus.entry(name).or_default();
        if returning {
            self.focus = *remembered;
        }
        *remembered = self.focus;
    }

    #[cfg(test)]
    pub fn focused_row(&self) -> &str {
        self.announced.as_deref().unwrap_or_default()
    }

    /// So large that a race's picture has no room for all its cards.
    pub fn has_large_text(&self) -> bool {
        self.text_scale > 1.25
    }

    /// A row, or a column if the text is large.
    pub fn row_if_room(&self) -> Element {
        if self.has_large_text() { column() } else { row() }
    }

    /// The widest that an element can ask to be, at this size of text.
    pub fn room(&self) -> f32 {
        self.width / self.text_scale
    }

    pub(super) fn page_name(&self) -> &'static str {
        self.page
    }

    /// Draws an element over those shown before it.
    pub fn show(&mut self, layer: Element) {
        self.layers.push(layer);
    }

    /// Draws an element under all the rest, for what moves with the race.
    pub fn show_in_scene(&mut self, layer: Element) {
        self.scenery.push(layer);
    }

    /// Draws a card at the picture's edge, under those that are there and behind any page.
    pub fn place(&mut self, spot: Spot, cards: impl IntoIterator<Item = Element>) {
        cards.into_iter().for_each(|card| self.spots.add(spot, card));
    }

    pub(super) fn take_layers(&mut self) -> [Element; 4] {
        let sheet = |layers: &mut Vec<Element>| column().cover().children(layers.drain(..));
        let spots = std::mem::take(&mut self.spots).into_layer();
        // With no size of its own, or it would take the mouse from the text fields.
        let scroll_bars = column().corner(0.0, 0.0).children(self.scroll_bars.drain(..));
        [sheet(&mut self.scenery), spots, sheet(&mut self.layers), scroll_bars]
    }

    /// The widgets added since the last call, one under another.
    pub fn rows(&mut self) -> Element {
        let gap = if self.compact { 3.0 } else { 5.0 };
        column().gap(gap).children(self.rows.drain(..))
    }

    /// Puts something that is not a widget between the rows.
    pub fn add(&mut self, element: Element) {
        self.rows.push(element);
    }

    /// Makes the mouse take `element` for the widget that was added last.
    pub fn as_part_of_last_row(&self, element: Element) -> Element {
        element.target(Target::Widget(self.widgets - 1))
    }

    /// Whether this is what the player pressed. Only the first to ask is told.
    pub fn take(&mut self, meaning: MenuInput) -> bool {
        let pressed = self.press.meaning == Some(meaning);
        self.consume_if(pressed)
    }

    /// Like [`Ui::take`], for one key or one gamepad button.
    pub fn take_shortcut(&mut self, key: Hotkey, button: GamepadButton) -> bool {
        let is_pressed = match key {
            Hotkey::Typing(letter) => self.press.shortcut == Some(Shortcut::Letter(letter)),
            Hotkey::At(place) => self.press.key == Some(place),
        };
        self.consume_if(is_pressed || self.press.button == Some(button))
    }

    /// Like [`Ui::take_shortcut`], but a key that is held does not repeat.
    pub fn take_fresh_shortcut(&mut self, key: Hotkey, button: GamepadButton) -> bool {
        !self.press.repeated && self.take_shortcut(key, button)
    }

    pub fn pressed_key(&self) -> Option<KeyCode> {
        self.press.key
    }

    /// Like [`Ui::take`], for a key that no gamepad has.
    pub fn take_key(&mut self, key: KeyCode) -> bool {
        self.consume_if(self.press.key == Some(key))
    }

    /// The same, by the key's letter.
    pub fn take_letter(&mut self, shortcut: Shortcut) -> bool {
        // Only undoing and redoing are worth repeating.
        let may_repeat =
            matches!(shortcut, Shortcut::Command('z' | 'y') | Shortcut::ShiftCommand('z'));
        self.consume_if(
            self.press.shortcut == Some(shortcut) && (may_repeat || !self.press.repeated),
        )
    }

    /// For a mouse that has left the rows, so that a text field which it passed over takes no more
    /// keys. One that was clicked or typed in keeps them until the next click.
    pub fn release_focus(&mut self) {
        if self.is_focus_by_hover || self.pointer.clicked {
            (self.focus, self.is_focus_by_hover) = (0, true);
        }
    }

    /// Moves the focus to the row that is added next.
    pub fn focus_next_row(&mut self) {
        self.focus = self.widgets;
    }

    pub fn is_last_row_in_focus(&self) -> bool {
        self.paged && self.focus + 1 == self.widgets
    }

    /// The name of a key or of a gamepad button, whichever the player is using.
    pub fn cap(&self, key: impl IntoWords, button: impl IntoWords) -> String {
        if self.prefers_gamepad { button.into_words() } else { key.into_words() }
    }

    /// Whether the player asked for the race's menu. A pad's back button may be driving the car.
    pub fn take_pause(&mut self) -> bool {
        self.take_shortcut(Hotkey::At(KeyCode::Escape), GamepadButton::Start)
    }

    /// Whichever key or gamepad button went down, for rebinding.
    pub fn take_any(&mut self) -> (Option<KeyCode>, Option<GamepadButton>) {
        let press = std::mem::take(&mut self.press);
        (press.key, press.button)
    }

    /// The same for the mouse, whose click then presses nothing.
    pub fn take_mouse_button(&mut self) -> Option<MouseButton> {
        (self.pointer.clicked, self.pointer.drag) = (false, None);
        self.pointer.pressed.take()
    }

    fn consume_if(&mut self, pressed: bool) -> bool {
        if pressed {
            self.press = Press::default();
        }
        pressed
    }

    pub fn clicked(&mut self, target: Target) -> bool {
        let clicked = self.pointer.clicked && self.pointer.over.first() == Some(&target);
        self.pointer.clicked &= !clicked;
        clicked
    }

    pub fn is_under_mouse(&self, target: Target) -> bool {
        self.pointer.over.contains(&target)
    }

    /// How far across the target the mouse is, while its button is held on it.
    pub fn dragged(&self, target: Target) -> Option<f32> {
        let (held, across) = self.pointer.drag?;
        (held == target).then_some(across)
    }

    fn slot(&mut self, label: &str) -> Slot {
        let index = self.widgets;
        self.widgets += 1;
        let hovered = self.pointer.over.contains(&Target::Widget(index));
        // The way to an input method's list of words leads over other rows.
        let has_moved = self.pointer.moved && !self.is_composing;
        if hovered && self.paged && (has_moved || self.pointer.clicked) {
            self.spelling &= self.focus == index;
            self.is_focus_by_hover |= self.focus != index;
            self.focus = index;
        }
        let is_clicked = hovered && self.pointer.clicked;
        let Press { key, button, edit, .. } = &self.press;
        self.is_focus_by_hover &=
            !is_clicked && key.is_none() && button.is_none() && edit.is_none();
        let focused = if self.paged { self.focus == index } else { hovered };
        if focused && self.announced.as_deref() != Some(label) {
            debug!("focus: {label:?}");
            self.announced = Some(label.to_owned());
        }
        let size = if self.compact { 15.0 } else { 19.0 };
        Slot { index, focused, size }
    }

    fn has_keys(&self, slot: Slot) -> bool {
        slot.focused && self.paged
    }

    fn accepted(&mut self, slot: Slot) -> bool {
        let accepted = self.clicked(Target::Widget(slot.index))
            || self.has_keys(slot) && self.take(MenuInput::Accept);
        if accepted {
            self.feedback = Some(Effect::MenuAccept);
        }
        accepted
    }

    fn stepped(&mut self, slot: Slot) -> i32 {
        let mut asked = |target, meaning| {
            i32::from(self.clicked(target) || self.has_keys(slot) && self.take(meaning))
        };
        let step = asked(Target::More(slot.index), MenuInput::Right)
            - asked(Target::Less(slot.index), MenuInput::Left);
        if step != 0 {
            self.feedback = Some(Effect::MenuMove);
        }
        step
    }

    fn spoken(&self, slot: Slot, role: Role, label: &str, value: &str) -> Option<Spoken> {
        self.is_spoken.then(|| {
            let name =
                if value.is_empty() { label.to_owned() } else { tr!("spoken-row", label, value) };
            Spoken { is_focused: self.has_keys(slot), ..Spoken::new(role, name) }
        })
    }

    fn add_row(&mut self, slot: Slot, spoken: Option<Spoken>, label: Element, value: Element) {
        let height = if self.compact { COMPACT_ROW_HEIGHT } else { ROW_HEIGHT };
        let frame = row().spread().flowing().min_height(height).pad(slot.size * 0.8, 0.0);
        let frame = frame
            .style(|node| (node.column_gap, node.align_content) = (px(12), AlignContent::Center));
        let fill = if slot.focused { theme::ACCENT } else { theme::ROW };
        let frame = frame.round(6.0).fill(fill).target(Target::Widget(slot.index));
        self.rows.push(frame.spoken(spoken).child(label).child(value));
    }

    fn add_labelled(&mut self, slot: Slot, spoken: Option<Spoken>, label: &str, value: Element) {
        self.add_row(
            slot,
            spoken,
            text(label, slot.size).color(slot.ink(theme::MUTED)).fill_rest(),
            value,
        );
    }

    pub fn button(&mut self, label: impl IntoWords) -> bool {
        self.button_with(label, "")
    }

    /// A button with a remark at its right end.
    pub fn button_with(&mut self, label: impl IntoWords, remark: impl IntoWords) -> bool {
        self.button_showing(label, remark, row())
    }

    /// A button with a remark, and a picture after that.
    pub fn button_showing(
        &mut self,
        label: impl IntoWords,
        remark: impl IntoWords,
        picture: Element,
    ) -> bool {
        let (label, remark) = (&label.into_words(), &remark.into_words());
        let slot = self.slot(label);
        let spoken = self
            .spoken(slot, Role::Button, label, "")
            .map(|it| Spoken { remark: remark.to_owned(), ..it });
        let remark = text(remark, slot.size - 4.0).color(slot.ink(theme::MUTED)).at_end();
        self.add_row(
            slot,
            spoken,
            slot.value(label),
            row().fill_rest().at_end().gap(4.0).child(remark).child(picture),
        );
        self.accepted(slot)
    }

    /// The last button of a page, which Escape also presses.
    pub fn back(&mut self, label: impl IntoWords) -> bool {
        let pressed = self.button(label) || self.take(MenuInput::Back);
        if pressed {
            self.kept_focus.remove(self.page);
        }
        pressed
    }

    /// A row that only informs, and that the focus passes over.
    pub fn fact(&mut self, label: impl IntoWords, value: impl IntoWords) {
        let line = row().spread().gap(12.0).min_height(ROW_HEIGHT).pad(16.0, 0.0);
        self.rows.push(line.child(text(label, 19.0).muted()).child(heading(value, 19.0).at_end()));
    }

    /// A value between two arrows. Returns -1, 0 or 1: the way the player moved it.
    pub fn stepper(&mut self, label: impl IntoWords, value: impl IntoWords) -> i32 {
        let (step, accepted) = self.dial(label, value);
        step + i32::from(accepted)
    }

    /// Like [`Ui::stepper`], for a value to act on. Also returns whether the player pressed it.
    pub fn dial(&mut self, label: impl IntoWords, value: impl IntoWords) -> (i32, bool) {
        let (label, value) = (&label.into_words(), &value.into_words());
        let slot = self.slot(label);
        let arrow = |glyph, target| {
            let glyph = heading(glyph, slot.size + 6.0).color(slot.ink(theme::MUTED));
            row().centered().width(slot.size * 1.3).target(target).child(glyph)
        };
        let shown = row()
            .centered()
            .width(slot.size * 10.2)
            .child(slot.value(value).wrap().centered().grow());
        let control = row()
            .child(arrow("‹", Target::Less(slot.index)))
            .child(shown)
            .child(arrow("›", Target::More(slot.index)));
        self.add_labelled(slot, self.spoken(slot, Role::SpinButton, label, value), label, control);
        (self.stepped(slot), self.accepted(slot))
    }

    /// Steps through `options`, wrapping round. Returns whether `value` changed.
    pub fn choice<T: Copy + PartialEq>(
        &mut self,
        label: impl IntoWords,
        value: &mut T,
        options: &[T],
        name: impl Fn(T) -> String,
    ) -> bool {
        let step = self.stepper(label, name(*value));
        if step != 0 {
            let at = options.iter().position(|option| option == value).unwrap_or(0);
            *value = options[(at as i32 + step).rem_euclid(options.len() as i32) as usize];
        }
        step != 0
    }

    /// Turns a list's pages, which count from 0.
    pub fn pager(&mut self, page: &mut usize, pages: usize) {
        let all: Vec<_> = (0..pages).collect();
        self.choice(tr!("page"), page, &all, |page| tr!("page-of", page = page + 1, pages));
    }

    pub fn toggle(&mut self, label: impl IntoWords, value: &mut bool) -> bool {
        self.choice(label, value, &[false, true], words::on_or_off)
    }

    /// A number from 0 to `max` in twenty steps. Returns whether `value` changed.
    pub fn slider(
        &mut self,
        label: impl IntoWords,
        value: &mut u32,
        max: u32,
        with_unit: fn(u32) -> String,
    ) -> bool {
        let label = &label.into_words();
        let slot = self.slot(label);
        let (before, notch) = (*value, (max / 20).max(1));
        if let Some(across) = self.dragged(Target::Groove(slot.index)) {
            *value = (across * (max / notch) as f32).round() as u32 * notch;
        }
        let step = self.stepped(slot);
        if step != 0 {
            *value = value.saturating_add_signed(step * notch as i32).min(max);
        }
        let color = if slot.focused { theme::TEXT } else { theme::ACCENT };
        let bar = row().grow().height(8.0).filled_to(*value as f32 / max as f32, color);
        let groove = row().size(slot.size * 7.5, COMPACT_ROW_HEIGHT).child(bar);
        let number = row().width(slot.size * 4.0).at_end();
        let control = row()
            .child(groove.target(Target::Groove(slot.index)))
            .child(number.child(slot.value(with_unit(*value))));
        let spoken = self.spoken(slot, Role::Slider, label, &with_unit(*value));
        self.add_labelled(slot, spoken, label, control);
        *value != before
    }
}

/// Moves the focus by whatever input no widget took.
pub(super) fn end_frame(mut ui: ResMut<Ui>, speaker: Res<Speaker>) {
    let count = std::mem::take(&mut ui.widgets);
    (ui.drawn_focus, ui.drawn_widgets) = (ui.focus, count);
    if !std::mem::take(&mut ui.paged) {
        ui.page = "";
    } else if count > 0 {
        let step = i32::from(ui.take(MenuInput::Down)) - i32::from(ui.take(MenuInput::Up));
        ui.focus = (ui.focus.min(count - 1) as i32 + step).rem_euclid(count as i32) as usize;
        if step != 0 {
            ui.feedback = Some(Effect::MenuMove);
        }
    }
    ui.rows.clear();
    if let Some(effect) = ui.feedback.take() {
        speaker.play(effect, 1.0);
    }
}

/// A dark card with a title.
pub fn panel(title: impl IntoWords) -> Element {
    let mark = row().size(6.0, 28.0).round(2.0).fill(theme::ACCENT).turned(0.2).picture();
    let title = row().gap(14.0).child(mark).child(heading(title, 32.0));
    column().gap(16.0).pad(32.0, 26.0).round(14.0).fill(theme::PANEL).child(title)
}

/// A line of keys, each with what it does.
pub fn key_hints(hints: impl IntoIterator<Item = (impl IntoWords, impl IntoWords)>) -> Element {
    let line = row().flowing().style(|node| (node.column_gap, node.row_gap) = (px(18), px(4)));
    line.children(hints.into_iter().map(|(key, action)| {
        let key = &key.into_words();
        // The typeface's Q has so short a tail that in a small window it is an O.
        let tail = row().size(2.5, 9.0).fill(theme::TEXT).turned(-0.7).pinned(vec2(0.64, 0.72));
        let cap = row().pad(7.0, 2.0).round(4.0).fill(theme::LINE).child(heading(key, 14.0));
        let cap = cap.children((key == "Q").then_some(tail));
        row().gap(7.0).child(cap).child(text(action, 15.0).muted())
    }))
}
