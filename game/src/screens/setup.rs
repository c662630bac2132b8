//! Setting up a race, a series or a time trial on this machine.

use bevy::prelude::*;
use slipframe_netcode::racing::AuthorLap;
use slipframe_rollback::MAX_NAME_LETTERS;
use slipframe_rules::{BotLevel, CarChoice, CarModel, RaceFrameRules, RaceOptions};

use super::pages::{COLUMN_WIDTH, WIDE_PAGE, columns, drawing, inset, remark, show_dialog};
use super::race_picker::{RacePicker, Rows, mode_advice};
use super::records::medal_times;
use super::{garage, series};
use crate::language::translate;
use crate::medals::Medal;
use crate::navigation::{Navigator, OnClose, Screen, remove};
use crate::notices::Notices;
use crate::series::{Cup, Plan, Series};
use crate::session::ghost::GhostChoice;
use crate::session::held_medal;
use crate::session::offline::{Mode, Offline};
use crate::session::setup::{on_track, standard_rules, time_trial};
use crate::storage::{Progress, Settings};
use crate::ui::{Ui, column, panel};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::RaceSetup, setup_screen))
        .add_systems(OnClose(Screen::RaceSetup), remove::<Setup>);
}

#[derive(Clone, Copy, PartialEq)]
enum Ghost {
    OwnBest,
    Medal(Medal),
    Nobody,
}

#[derive(Resource)]
pub(super) struct Setup {
    mode: Mode,
    pub plan: Plan,
    ghost: Ghost,
    /// If they have been changed here. A cup has its own, whatever was raced last.
    cup_options: Option<RaceOptions>,
}

impl Setup {
    pub fn new(mode: Mode) -> Self {
        Self { mode, plan: Plan::default(), ghost: Ghost::OwnBest, cup_options: default() }
    }

    fn rows(&self) -> Rows {
        match self.mode {
            Mode::TimeTrial | Mode::Lesson => Rows::OfTimeTrial,
            Mode::Bot(_) if self.plan.cup().is_some() => Rows::OfPlainRace,
            Mode::Bot(_) | Mode::SplitScreen => Rows::All,
        }
    }

    fn chosen(&self, last: &RaceFrameRules, progress: &Progress) -> RaceFrameRules {
        let of_cup =
            |(cup, rival)| self.cup_options.or(progress.options(cup, rival)).unwrap_or_default();
        let options = self.plan.cup().zip(self.mode.rival()).map_or(last.options(), of_cup);
        standard_rules(last.track().clone(), options)
    }

    /// With the rounds of a cup that is under way.
    fn series(&self, progress: &Progress) -> Series {
        let saved =
            self.plan.cup().zip(self.mode.rival()).map(|(cup, rival)| progress.rounds(cup, rival));
        Series { plan: self.plan, rounds: saved.unwrap_or_default().to_vec() }
    }

    fn rules(
        &self,
        chosen: &RaceFrameRules,
        series: &Series,
        settings: &Settings,
    ) -> RaceFrameRules {
        let other = match self.mode {
            Mode::Bot(BotLevel::Easy) => CarChoice::new(CarModel::Truck, 1),
            Mode::Bot(BotLevel::Medium) => CarChoice::new(CarModel::Speedster, 1),
            Mode::Bot(_) => CarChoice::new(CarModel::Formula, 1),
            Mode::SplitScreen => settings.second_car,
            Mode::TimeTrial | Mode::Lesson => {
                // A medal's ghost drives one lap.
                let laps =
                    if matches!(self.ghost, Ghost::Medal(_)) { 1 } else { chosen.options().laps };
                return time_trial(chosen.track(), laps, settings.car);
            }
        };
        let track = series.cup_track().unwrap_or_else(|| chosen.track().clone());
        on_track(chosen, track).with_cars([settings.car, other])
    }

    fn start(&self, chosen: &RaceFrameRules, series: Series, settings: &Settings) -> Offline {
        let mut offline =
            Offline::new(self.mode, self.rules(chosen, &series, settings), settings.player_name());
        if self.mode == Mode::SplitScreen {
            offline.names[1] = settings.second_player_name();
        }
        offline.series = series;
        offline.ghost_choice = match self.ghost {
            Ghost::OwnBest => GhostChoice::OwnBest,
            Ghost::Medal(medal) => GhostChoice::Medal(medal),
            Ghost::Nobody => GhostChoice::Nobody,
        };
        offline
    }

    /// Adds the row, and returns a word on the ghost.
    fn ghost_row(&mut self, ui: &mut Ui, rules: &RaceFrameRules, picker: &RacePicker) -> String {
        let medals =
            AuthorLap::of(rules.track()).into_iter().flat_map(|_| Medal::ALL.map(Ghost::Medal));
        let ghosts: Vec<_> =
            [Ghost::OwnBest].into_iter().chain(medals).chain([Ghost::Nobody]).collect();
        if !ghosts.contains(&self.ghost) {
            self.ghost = Ghost::OwnBest;
        }
        ui.choice(tr!("setup-ghost"), &mut self.ghost, &ghosts, |ghost| match ghost {
            Ghost::OwnBest => tr!("ghost-own-best"),
            Ghost::Medal(medal) => translate(&medal.full_name()),
            Ghost::Nobody => tr!("setup-no-ghost"),
        });
        match (self.ghost, picker.records.best_time_trial(rules)) {
            (Ghost::Medal(_), _) => tr!("setup-medal-ghost-advice"),
            (Ghost::Nobody, _) => tr!("setup-replay-ghost-advice"),
            (_, Some(best)) => {
                tr!(
                    "setup-ghost-time",
                    time = words::time(best.ms),
                    car = words::car_in_sentence(best.car)
                )
            }
            (_, None) => tr!("setup-no-ghost-yet"),
        }
    }
}

fn setup_screen(
    mut setup: ResMut<Setup>,
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut notices: ResMut<Notices>,
    mut picker: RacePicker,
    mut settings: ResMut<Settings>,
    progress: Res<Progress>,
) {
    ui.page("setup");
    let (chosen, series) = (setup.chosen(&picker.choice.rules, &progress), setup.series(&progress));
    let (rules, is_trial) =
        (setup.rules(&chosen, &series, &settings), setup.mode == Mode::TimeTrial);
    let ([own, other], raced) = (series.wins(), series.rounds.len());
    let so_far = tr!("setup-cup-so-far", race = raced + 1, score = words::score([own, other], 0));
    let (label, so_far) = if raced > 0 {
        (tr!("setup-continue"), so_far)
    } else {
        (tr!("setup-start"), String::new())
    };
    if ui.button_with(label, so_far) {
        navigator.open_with(Screen::OfflineRace, setup.start(&chosen, series.clone(), &settings));
    }
    if !is_trial {
        series::plan_rows(&mut ui, &mut setup.plan);
    }
    match picker.rows(&mut ui, &chosen, &series, setup.rows(), &mut notices) {
        Some(rules) if series.plan.cup().is_some() => setup.cup_options = Some(rules.options()),
        Some(rules) => picker.remember(&rules, &mut notices),
        None => {}
    }
    let (title, advice) = match &mut setup.mode {
        Mode::Bot(level) => {
            ui.choice(
                tr!("bot"),
                level,
                &[BotLevel::Easy, BotLevel::Medium, BotLevel::Hard],
                |level| match level {
                    BotLevel::Easy => tr!("bot-easy"),
                    BotLevel::Medium => tr!("bot-medium"),
                    _ => tr!("bot-hard"),
                },
            );
            (tr!("race-a-bot"), tr!("setup-bot-advice"))
        }
        Mode::SplitScreen => (tr!("split-screen"), tr!("setup-split-advice")),
        Mode::TimeTrial | Mode::Lesson => {
            (tr!("time-trial"), setup.ghost_row(&mut ui, &rules, &picker))
        }
    };
    let title = series.plan.cup().map_or(title, Cup::name);
    // Last, so that its coming and going moves no row under the focus.
    if raced > 0 && ui.button(tr!("setup-start-the-cup-again")) {
        navigator.open_with(
            Screen::OfflineRace,
            setup.start(&chosen, Series::new(setup.plan), &settings),
        );
    }
    let held = held_medal(&picker.records, &rules);
    let medals = medal_times(rules.track(), held, &mut picker.pictures).filter(|_| is_trial);
    let left = ui.rows().width(COLUMN_WIDTH).child(remark(advice).pad(2.0, 6.0));
    let left = left.children(medals.map(|medals| inset().child(medals)));

    let is_split = setup.mode == Mode::SplitScreen;
    garage::car_rows(&mut ui, &mut settings.car, is_split.then_some(0), None);
    if is_split {
        ui.field(tr!("setup-right-name"), &mut settings.second_name, MAX_NAME_LETTERS);
        let taken = Some(settings.car.colour);
        garage::car_rows(&mut ui, &mut settings.second_car, Some(1), taken);
    }
    ui.add(garage::showroom(&rules.cars()[setup.mode.drivers()], &mut picker.pictures));
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let right = column().width(COLUMN_WIDTH).child(ui.rows());
    let body = columns([left, picker.preview(&rules), right]);
    let foot = mode_advice(rules.options().mode).map_or_else(|| picker.where_tracks_go(), remark);
    show_dialog(&mut ui, panel(&title).width(WIDE_PAGE).child(body).child(foot));
}
