//! Two bots who race behind the menus.

use bevy::prelude::*;
use rand::seq::IndexedRandom;
use slipframe_rules::{
    Bot, BotLevel, CarChoice, CarModel, RaceFrameRules, RaceOptions, RaceState, Track,
};

use super::setup::standard_rules;
use crate::background::Job;
use crate::motion::{Clip, FRAME_S};
use crate::stage::{RunId, Stage};

/// The backdrop opens on cars that are already at speed.
const OPENING_FRAME: f64 = 330.0;

pub fn plugin(app: &mut App) {
    let mut backdrop = Backdrop::new(rand::random_range(..Track::built_in_names().count()));
    app.insert_resource(backdrop.advance(0.0)).insert_resource(backdrop);
}

#[derive(Resource)]
pub struct Backdrop {
    number: usize,
    run: RunId,
    rules: RaceFrameRules,
    bots: [Bot; 2],
    states: [RaceState; 2],
    now: f64,
    next: Option<Job<Box<Self>>>,
}

impl Backdrop {
    fn new(number: usize) -> Self {
        let names: Vec<_> = Track::built_in_names().collect();
        let track =
            Track::built_in(names[number % names.len()]).expect("the name is a built-in one");
        let rules = standard_rules(track, RaceOptions::default());
        let car = |_| {
            let model = CarModel::ALL.choose(&mut rand::rng()).expect("there are cars");
            CarChoice::new(*model, rand::random())
        };
        let rules = rules.with_cars([0, 1].map(car));
        Self {
            number,
            run: RunId::fresh(),
            bots: [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, rand::random())),
            states: [rules.initial_state(); 2],
            now: OPENING_FRAME,
            next: None,
            rules,
        }
    }

    fn advance(&mut self, elapsed_s: f32) -> Stage {
        if self.states[1].winner().is_some() || self.states[1].is_over() {
            let number = self.number + 1;
            self.next.get_or_insert_with(|| Job::start(move || Box::new(Self::new(number))));
        }
        if let Some(next) = Job::take_done(&mut self.next) {
            *self = *next;
        }
        self.now += f64::from(elapsed_s / FRAME_S);
        while f64::from(self.states[1].frame()) < self.now && !self.states[1].is_over() {
            let state = self.states[1];
            let inputs = self.bots.each_mut().map(|bot| bot.drive(&state));
            self.states = [state, self.rules.advance_one_frame(&state, inputs)];
        }
        Stage::new(self.run, &self.rules, &default(), Clip::new(self.states, self.now, 0.0))
    }
}

pub fn stage_backdrop(mut backdrop: ResMut<Backdrop>, mut stage: ResMut<Stage>, time: Res<Time>) {
    *stage = backdrop.advance(time.delta_secs());
}
