//! Pictures for the interface: cars, prizes and maps. Each is drawn once, in the background.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_rules::{CarChoice, Track};

use super::map::{self, Map};
use super::prizes;
use super::raster::rasterize;
use crate::background::Job;
use crate::medals::Medal;
use crate::scene::{Shapes, car_art};
use crate::ui::{Element, image};

/// More than any screen shows. The one that was used longest ago makes way.
const MAX_KEPT: usize = 64;
const CAR_PIXELS: UVec2 = uvec2(400, 240);
const PRIZE_PIXELS: u32 = 192;

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Car(CarChoice),
    Medal(Option<Medal>),
    Trophy(Option<Medal>),
    Flag,
    Pointer,
    /// By the track's hash.
    Map(u64),
}

#[derive(Resource, Default)]
pub struct Gallery(Vec<(Subject, Handle<Image>, Option<Job<Image>>)>);

#[derive(SystemParam)]
pub struct Pictures<'w> {
    gallery: ResMut<'w, Gallery>,
    images: ResMut<'w, Assets<Image>>,
}

impl Pictures<'_> {
    /// It shows nothing until it has been drawn.
    fn of(&mut self, subject: Subject, draw: impl FnOnce() -> Image + Send + 'static) -> Element {
        let kept = &mut self.gallery.0;
        let (_, handle, mut job) = match kept.iter().position(|(known, ..)| *known == subject) {
            Some(index) => kept.remove(index),
            None => (subject, self.images.reserve_handle(), Some(Job::start(draw))),
        };
        if let Some(drawn) = Job::take_done(&mut job) {
            self.images.insert(&handle, drawn).expect("the handle is held");
        }
        let element = image(&handle);
        kept.push((subject, handle, job));
        kept.drain(..kept.len().saturating_sub(MAX_KEPT));
        element
    }

    fn prize(
        &mut self,
        subject: Subject,
        size: f32,
        shapes: impl FnOnce() -> Shapes + Send + 'static,
    ) -> Element {
        let project =
            |point: Vec3| (point.truncate() * vec2(0.5, -0.5) + 0.5) * PRIZE_PIXELS as f32;
        self.of(subject, move || rasterize(&shapes(), UVec2::splat(PRIZE_PIXELS), project))
            .size(size, size)
    }

    pub fn medal(&mut self, medal: Option<Medal>, size: f32) -> Element {
        self.prize(Subject::Medal(medal), size, move || prizes::medal(medal))
    }

    /// In the metal of a medal, or as an empty place.
    pub fn trophy(&mut self, grade: Option<Medal>, size: f32) -> Element {
        self.prize(Subject::Trophy(grade), size, move || prizes::trophy(grade))
    }

    pub fn flag(&mut self, size: f32) -> Element {
        self.prize(Subject::Flag, size, prizes::flag)
    }

    /// From the front and above.
    pub fn car(&mut self, car: CarChoice, width: f32) -> Element {
        let project = |point: Vec3| {
            let turned = Vec2::from_angle(-0.55).rotate(point.truncate());
            vec2(turned.x, 0.32 - turned.y * 0.66 - point.z * 0.75) * 72.0
                + CAR_PIXELS.as_vec2() / 2.0
        };
        let draw = move || rasterize(&car_art::standing(car), CAR_PIXELS, project);
        self.of(Subject::Car(car), draw)
            .size(width, width * CAR_PIXELS.y as f32 / CAR_PIXELS.x as f32)
    }

    pub fn map(&mut self, track: &Track, width: f32) -> Element {
        let drawn = track.clone();
        self.of(Subject::Map(track.hash()), move || Map::of(&drawn).draw(&drawn))
            .size(width, width * map::SHAPE)
    }

    pub(super) fn pointer(&mut self) -> Element {
        self.of(Subject::Pointer, map::pointer)
    }
}
