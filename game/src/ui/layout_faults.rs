//! For tests: finds words that are cut off, or that something is drawn over.

use bevy::prelude::*;
use bevy::text::{ComputedTextBlock, EditableText};
use bevy::window::PrimaryWindow;

use super::mount::Mounted;
use super::scrolling::{area_of, content_height};

/// For rounding, in the window's pixels.
const SLACK: f32 = 1.5;

/// Words, or a filled box or a picture.
struct Mark {
    area: Rect,
    words: Option<String>,
}

struct Inspection<'a> {
    world: &'a World,
    /// In the order of drawing.
    marks: Vec<Mark>,
    faults: Vec<String>,
}

/// Of the cards round a race, and of each page. A page may cover those cards, and a notice a page.
pub fn layout_faults(world: &mut World) -> Vec<String> {
    let window = world.query_filtered::<&Window, With<PrimaryWindow>>().single(world).unwrap();
    let window = Rect::from_corners(Vec2::ZERO, window.physical_size().as_vec2());
    let root = world.resource::<Mounted>().root();
    let children = |entity| world.get::<Children>(entity).map_or(&[][..], |it| it);
    let [_scene, spots, pages, _scroll_bars] = children(root) else {
        panic!("the layers have changed")
    };
    let mut inspection = Inspection { world, marks: Vec::new(), faults: Vec::new() };
    for layer in [spots].into_iter().chain(children(*pages)) {
        inspection.marks.clear();
        inspection.visit(*layer, window);
    }
    inspection.faults
}

impl Inspection<'_> {
    /// `room` is what the window and the boxes around it leave.
    fn visit(&mut self, entity: Entity, mut room: Rect) {
        let entity = self.world.entity(entity);
        let (style, node) = (entity.get::<Node>().unwrap(), entity.get::<ComputedNode>().unwrap());
        let area = area_of(node, entity.get().unwrap());
        // A pin holds a label to a point of a map.
        if (style.width, style.height) == (px(0), px(0)) {
            return;
        }
        let is_filled = entity.get::<BackgroundColor>().is_some_and(|it| it.0.alpha() > 0.0);
        if let Some(text) = entity.get::<Text>().filter(|it| !it.0.trim().is_empty()) {
            let lines = entity.get::<ComputedTextBlock>().unwrap().buffer();
            let (size, inner) = (vec2(lines.width(), lines.height()), node.content_box().size());
            if size.min_element() == 0.0 || (size - inner).max_element() > SLACK {
                self.faults.push(format!("{:?} takes {size}, and has {inner}", text.0));
            }
            self.add(Mark { area, words: Some(text.0.clone()) }, room);
        } else if entity.contains::<EditableText>() {
            self.add(Mark { area, words: Some("a text field".to_owned()) }, room);
        } else if is_filled || entity.contains::<ImageNode>() {
            self.add(Mark { area, words: None }, room);
        }
        if is_filled || style.overflow != Overflow::visible() {
            room = room.intersect(area);
        }
        if style.overflow.y == OverflowAxis::Scroll {
            // All that scrolling can reach.
            room.min.y = area.min.y - node.scroll_position.y;
            let children = entity.get::<Children>().into_iter().flatten().map(|it| {
                self.world.entity(*it).components::<(&ComputedNode, &UiGlobalTransform)>()
            });
            room.max.y = room.min.y
                + content_height(node, entity.get().unwrap(), children).max(area.height());
        }
        for child in entity.get::<Children>().into_iter().flatten() {
            self.visit(*child, room);
        }
    }

    fn add(&mut self, mark: Mark, room: Rect) {
        let what =
            |mark: &Mark| mark.words.clone().unwrap_or(format!("a box of {}", mark.area.size()));
        let room = room.inflate(SLACK);
        if room.union(mark.area) != room {
            self.faults.push(format!(
                "{:?} is cut off: {:?} is not in {room:?}",
                what(&mark),
                mark.area
            ));
        }
        for under in self.marks.iter().filter(|it| it.words.is_some()) {
            if under.area.intersect(mark.area).size().min_element() > SLACK {
                self.faults.push(format!("{:?} covers {:?}", what(&mark), what(under)));
            }
        }
        self.marks.push(mark);
    }
}
