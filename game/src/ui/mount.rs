//! Turns this frame's elements into Bevy entities, touching only what changed.

use std::mem::discriminant;

use bevy::a11y::AccessibilityRequested;
use bevy::prelude::*;

use super::editing::editor;
use super::element::{Content, Element, Look, Target, column};
use super::fonts::font;
use super::sizing::{EXACT_SIZE, enlarge, steady_lines};
use super::widgets::Ui;

/// The elements that are on the screen now.
#[derive(Resource, Default)]
pub(super) struct Mounted(Vec<Branch>);

#[cfg(test)]
impl Mounted {
    pub fn root(&self) -> Entity {
        self.0[0].entity
    }
}

struct Branch {
    entity: Entity,
    look: Box<Look>,
    children: Vec<Branch>,
}

pub(super) fn mount_elements(
    mut commands: Commands,
    mut ui: ResMut<Ui>,
    mut mounted: ResMut<Mounted>,
    screen_reader: Res<AccessibilityRequested>,
) {
    let mut root = column().cover().children(ui.take_layers());
    enlarge(&mut root, ui.text_scale, ui.width);
    steady_lines(&mut root);
    if std::mem::replace(&mut ui.is_spoken, screen_reader.get()) {
        root.describe(false);
    }
    reconcile(&mut commands, None, &mut mounted.0, vec![root]);
}

fn reconcile(
    commands: &mut Commands,
    parent: Option<Entity>,
    branches: &mut Vec<Branch>,
    elements: Vec<Element>,
) {
    // An entity serves again only for the same kind of content, since Bevy measures text and
    // images through components that they leave behind.
    let reusable = (branches.iter().zip(&elements))
        .take_while(|(old, new)| match (&old.look.content, &new.look.content) {
            (Content::Field(old), Content::Field(new)) => old.name == new.name,
            (old, new) => discriminant(old) == discriminant(new),
        })
        .count();
    for branch in branches.drain(reusable..) {
        commands.entity(branch.entity).despawn();
    }
    for (index, element) in elements.into_iter().enumerate() {
        if index == branches.len() {
            let mut entity = commands.spawn(Node::default());
            if let Some(parent) = parent {
                entity.insert(ChildOf(parent));
            }
            branches.push(Branch {
                entity: entity.id(),
                look: Box::default(),
                children: Vec::new(),
            });
        }
        let branch = &mut branches[index];
        if branch.look != element.look {
            restyle(commands.entity(branch.entity), &branch.look, &element.look);
            branch.look = element.look;
        }
        let parent = Some(branch.entity);
        reconcile(commands, parent, &mut branch.children, element.children);
    }
}

fn restyle(mut entity: EntityCommands, old: &Look, new: &Look) {
    if old.node != new.node {
        entity.insert(new.node.clone());
    }
    entity.insert((
        BackgroundColor(new.fill.unwrap_or(Color::NONE)),
        BorderColor::all(new.edge.unwrap_or(Color::NONE)),
        UiTransform::from_rotation(new.turn),
    ));
    if let Some(spoken) = new.spoken.as_ref().filter(|_| old.spoken != new.spoken) {
        // Bevy tells a node its place on the screen only when the layout has changed.
        entity.insert((spoken.node(), spoken.clone()));
        entity.entry::<ComputedNode>().and_modify(|mut layout| layout.set_changed());
    }
    match new.target {
        Some(target) => entity.insert(target),
        None => entity.remove::<Target>(),
    };
    match &new.content {
        same if *same == old.content => {}
        Content::Nothing => {}
        Content::Image(handle, tint) => {
            let image = ImageNode::new(handle.clone()).with_color(*tint);
            entity.insert(image.with_mode(NodeImageMode::Stretch));
        }
        Content::Field(field) => {
            entity.insert_if_new(editor(field)).insert(field.clone());
        }
        Content::Text(label) => {
            entity.insert((
                Text::new(&label.text),
                EXACT_SIZE,
                font(label.size, label.bold),
                TextColor(label.color),
                TextLayout::new(label.justify, label.linebreak),
            ));
        }
    }
}
