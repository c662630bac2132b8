//! Which key or gamepad button does what.

use std::collections::BTreeMap;
use std::fmt::Debug;

use bevy::prelude::*;
use bevy::reflect::Typed;
use serde::de::{DeserializeOwned, Error, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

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

/// A key, or a button of a gamepad or the mouse.
pub trait Button: Copy + Debug + PartialEq + Typed + Serialize + DeserializeOwned {
    /// Its name as a player knows it. A key has that of its place on a US keyboard.
    fn label(self) -> String;
}

impl Button for KeyCode {
    fn label(self) -> String {
        let name = format!("{self:?}");
        let prefixes = ["Key", "Digit", "Arrow"];
        if let Some(rest) = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)) {
            return rest.to_owned();
        }
        let side = |side| name.strip_suffix(side).map(|key| format!("{side} {key}"));
        side("Left").or_else(|| side("Right")).unwrap_or(name)
    }
}

impl Button for GamepadButton {
    fn label(self) -> String {
        match self {
            Self::South => "A (bottom)",
            Self::East => "B (right)",
            Self::West => "X (left)",
            Self::North => "Y (top)",
            Self::LeftTrigger => "Left bumper",
            Self::RightTrigger => "Right bumper",
            Self::LeftTrigger2 => "Left trigger",
            Self::RightTrigger2 => "Right trigger",
            Self::LeftThumb => "Left stick click",
            Self::RightThumb => "Right stick click",
            other => return format!("{other:?}").replace("DPad", "Pad "),
        }
        .to_owned()
    }
}

impl Button for MouseButton {
    fn label(self) -> String {
        format!("{self:?} button")
    }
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

    pub fn label(&self, action: Action) -> String {
        self.get(action).map_or("None".to_owned(), B::label)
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
        let buttons = names.into_iter().map(|(action, name)| match button_named(&name) {
            Some(button) => Ok((action, button)),
            None => Err(D::Error::custom(format!("there is no key or button {name:?}"))),
        });
        buttons.collect::<Result<_, _>>().map(Self)
    }
}

/// Takes Bevy's name (`KeyW`) or the label (`W`), in any letter case.
fn button_named<B: Button>(name: &str) -> Option<B> {
    let variants = B::type_info().as_enum().ok()?.variant_names();
    variants.iter().find_map(|variant| {
        let parsed: Result<B, serde::de::value::Error> =
            B::deserialize(variant.into_deserializer());
        let spelled = |spelling: &str| spelling.eq_ignore_ascii_case(name.trim());
        parsed.ok().filter(|button| spelled(variant) || spelled(&button.label()))
    })
}

#[cfg(test)]
mod tests {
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
