//! The screens of a league: its menu, the player's account, the lap boards and a rating.

mod account;
mod boards;
mod broken_key;
pub mod in_race;
mod key_change;
mod membership;
mod menu;
mod published;
pub(super) mod rating;
#[cfg(all(test, target_os = "linux"))]
pub(super) mod sample_answers;
mod week;

use bevy::prelude::*;

pub(super) use broken_key::open_league;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        membership::plugin,
        menu::plugin,
        account::plugin,
        broken_key::plugin,
        boards::plugin,
        published::plugin,
        week::plugin,
    ));
}
