//! Which key or gamepad button does what.

use std::collections::BTreeMap;

use serde::de::{Error, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

use super::button::Button;
use crate::language::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Accelerate,
    Brake,
    Left,
    Right,
    Handbrake,
    Boost,
    Fire,
    Respawn,
}

impl Action {
    pub const ALL: [Self; 8] = [
        Self::Accelerate,
        Self::Brake,
        Self::Left,
        Self::Right,
        Self::Handbrake,
        Self::Boost,
        Self::Fire,
        Self::Respawn,
    ];
}

/// The buttons of one device. An action that is left out has none.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bindings<B>(BTreeMap<Action, B>);

impl<B: Button> Bindings<B> {
    /// From buttons in the order of [`Action::ALL`].
    pub fn new(buttons: [B; 8]) -> Self {
        Self(Action::ALL.into_iter().zip(buttons).collect())
    }

    pub fn none() -> Self {
        Self(BTreeMap::new())
    }

    pub fn get(&self, action: Action) -> Option<B> {
        self.0.get(&action).copied()
    }

    pub fn label(&self, action: Action) -> Message {
        self.get(action).map_or(message!("key-none"), B::label)
    }

    pub fn action_of(&self, button: B) -> Option<Action> {
        self.0.iter().find(|(_, bound)| **bound == button).map(|(action, _)| *action)
    }

    /// Gives `button`'s job, if it has one here, to `substitute`.
    pub fn release(&mut self, button: B, substitute: Option<B>) {
        self.0.retain(|_, bound| {
            *bound != button || substitute.inspect(|other| *bound = *other).is_some()
        });
    }

    /// An action that already had the button gets this action's old one.
    pub fn bind(&mut self, action: Action, button: B) {
        self.release(button, self.get(action));
        self.0.insert(action, button);
    }

    pub fn fill_from(&mut self, defaults: Self) {
        for (action, button) in defaults.0 {
            if !self.0.values().any(|bound| *bound == button) {
                self.0.entry(action).or_insert(button);
            }
        }
    }
}

impl<'de, B: Button> Deserialize<'de> for Bindings<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = BTreeMap::<Action, String>::deserialize(deserializer)?;
        let buttons = names.into_iter().map(|(action, name)| Ok((action, button_named(&name)?)));
        buttons.collect::<Result<_, Message>>().map(Self).map_err(D::Error::custom)
    }
}

/// Takes Bevy's name (`KeyW`) or the English label (`W`), in any letter case.
pub(super) fn button_named<B: Button>(name: &str) -> Result<B, Message> {
    let variants = B::type_info().as_enum().expect("buttons are enums").variant_names();
    let found = variants.iter().find_map(|variant| {
        let parsed: Result<B, serde::de::value::Error> =
            B::deserialize(variant.into_deserializer());
        let spelled = |spelling: &str| spelling.eq_ignore_ascii_case(name.trim());
        parsed.ok().filter(|button| spelled(variant) || spelled(button.label().english()))
    });
    found.ok_or_else(|| message!("settings-no-such-button", name))
}

#[cfg(test)]
mod tests {
    use bevy::prelude::KeyCode;

    use super::*;
    use crate::storage::Settings;

    #[test]
    fn binding_a_key_in_use_swaps_the_two_actions() {
        let mut keys = Settings::default().left_keys;
        keys.bind(Action::Accelerate, KeyCode::KeyS);
        assert_eq!(keys.get(Action::Accelerate), Some(KeyCode::KeyS));
        assert_eq!(keys.get(Action::Brake), Some(KeyCode::KeyW));
    }
}
