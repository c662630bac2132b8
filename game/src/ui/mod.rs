//! A small immediate-mode layer over Bevy's UI.
//!
//! Every frame, a screen describes what it shows as a tree of [`Element`]s, and asks its widgets
//! what the player did. `mount` then brings Bevy's entities in line with that tree.

mod editing;
mod element;
mod fonts;
mod input;
mod keyboard;
#[cfg(test)]
mod layout_faults;
mod mount;
mod press;
mod scrolling;
mod sizing;
mod spoken;
mod spots;

mod widgets;

use bevy::prelude::*;
use bevy::ui::UiSystems;
use bevy::ui_widgets::ImeSystems;
use bevy::window::PrimaryWindow;

pub use element::{Element, Target, column, heading, image, row, text};
#[cfg(test)]
pub use layout_faults::layout_faults;
pub use press::{Hotkey, MenuInput, Shortcut};
pub use spots::{MARGIN, Spot};
pub use widgets::{Ui, key_hints, panel};

use crate::step::Step;
use crate::storage::Settings;

/// The window that all sizes in the interface are written for.
const DESIGN_SIZE: Vec2 = Vec2::new(1280.0, 720.0);

pub fn plugin(app: &mut App) {
    fonts::install(app.world_mut());
    app.init_resource::<Ui>()
        .init_resource::<mount::Mounted>()
        // What an input method types goes through the menus' queue, or it would overtake the keys there.
        .configure_sets(PreUpdate, ImeSystems::HandleEvents.run_if(|| false))
        .add_systems(
            PostUpdate,
            sizing::keep_text_sharp.after(UiSystems::Layout).before(UiSystems::PostLayout),
        )
        .add_systems(
            Update,
            (
                (
                    scale_to_window,
                    input::read_menu_input,
                    input::read_pointer,
                    scrolling::scroll,
                    editing::read_editors,
                )
                    .chain()
                    .in_set(Step::Input),
                (widgets::end_frame, mount::mount_elements, editing::update_editors)
                    .chain()
                    .in_set(Step::Present),
            ),
        );
}

fn scale_to_window(
    window: Single<&Window, With<PrimaryWindow>>,
    mut scale: ResMut<UiScale>,
    mut ui: ResMut<Ui>,
    settings: Res<Settings>,
) {
    // Each scale fills a glyph atlas of its own, so a dragged window moves in steps.
    let fitting = (window.size() / DESIGN_SIZE).min_element();
    let stepped = ((fitting * 20.0).floor() / 20.0).max(0.2);
    (ui.text_scale, ui.width) = (settings.text_size as f32 / 100.0, window.width() / stepped);
    if scale.0 != stepped {
        scale.0 = stepped;
    }
}
