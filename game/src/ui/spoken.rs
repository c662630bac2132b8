//! What a screen reader is told of each element. Nothing is, until one asks.

use accesskit::{Live, Node, Role};
use bevy::a11y::AccessibilityNode;
use bevy::prelude::*;

#[derive(Component, Clone, PartialEq)]
pub(super) struct Spoken {
    pub role: Role,
    /// With the value, since only a change of name is announced on every system.
    pub name: String,
    pub remark: String,
    pub is_focused: bool,
    /// A picture, or part of a widget whose name says it all.
    pub is_hidden: bool,
    /// Read out when it appears, wherever the focus is.
    pub is_news: bool,
}

impl Spoken {
    pub fn new(role: Role, name: impl Into<String>) -> Self {
        let (name, remark) = (name.into(), String::new());
        Self { role, name, remark, is_focused: false, is_hidden: false, is_news: false }
    }

    pub fn node(&self) -> AccessibilityNode {
        let mut node = Node::new(self.role);
        match self.role {
            Role::Label => node.set_value(&*self.name),
            _ => node.set_label(&*self.name),
        }
        if !self.remark.is_empty() {
            node.set_description(&*self.remark);
        }
        // Only what has this action can have the focus.
        if ![Role::Label, Role::GenericContainer].contains(&self.role) {
            node.add_action(accesskit::Action::Focus);
        }
        if self.is_hidden {
            node.set_hidden();
        }
        if self.is_news {
            node.set_live(Live::Polite);
        }
        node.into()
    }
}
