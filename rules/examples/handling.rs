//! Prints how the first car accelerates, brakes and corners, and the bots' lap times in every car:
//! `cargo run -p slipframe-rules --example handling`.

use fixed::types::I32F32;
use slipframe_rules::{
    Bot, BotLevel, Car, CarChoice, CarModel, FRAMES_PER_SECOND, QuantizedInput, RaceFrameRules,
    RaceOptions, RaceState, Scale, Track, Tuning,
};

/// A straight of 3 km, 60 m wide, running east.
const PROVING_GROUND: &str = "width = 60
points = [[0, 0], [3000, 0], [3300, 0], [3300, 600], [-600, 600], [-600, 0], [-300, 0]]";

fn rules(track: Track) -> RaceFrameRules {
    RaceFrameRules::new(track, Tuning::standard(), RaceOptions::default()).unwrap()
}

#[derive(Clone)]
struct Run {
    rules: RaceFrameRules,
    state: RaceState,
}

impl Run {
    fn from_rest() -> Self {
        let rules = rules(Track::from_toml("ground", PROVING_GROUND, Scale::default()).unwrap());
        let mut run = Self { state: rules.initial_state(), rules };
        while run.state.countdown_frames() > 0 {
            run.hold(QuantizedInput::default(), 1);
        }
        run
    }

    fn at(speed: i64) -> Self {
        let mut run = Self::from_rest();
        while run.speed() < speed {
            run.hold(QuantizedInput::default().with_throttle(true), 1);
        }
        run
    }

    fn hold(&mut self, input: QuantizedInput, frames: u32) {
        for _ in 0..frames {
            self.state =
                self.rules.advance_one_frame(&self.state, [input, QuantizedInput::default()]);
        }
    }

    fn car(&self) -> &Car {
        self.state.car(0)
    }

    fn speed(&self) -> I32F32 {
        self.car().speed().to_num()
    }

    fn east(&self) -> I32F32 {
        self.car().position().x.to_num()
    }

    fn braking_distance(mut self) -> I32F32 {
        let start = self.east();
        while self.speed() > 1 {
            self.hold(QuantizedInput::default().with_brake(true), 1);
        }
        self.east() - start
    }

    /// Full lock for a second and a half, after a pull on the handbrake if `drifts`.
    fn corner(mut self, drifts: bool) -> String {
        let entry = self.speed();
        let mut before = self.car().velocity();
        for frame in 0..90 {
            before = self.car().velocity();
            let input =
                QuantizedInput::default().with_steer(-7).with_throttle(self.speed() < entry);
            self.hold(input.with_handbrake(drifts && frame < 12), 1);
        }
        let ([x0, y0], [x1, y1]) =
            (before.to_num::<I32F32>(), self.car().velocity().to_num::<I32F32>());
        let sideways = (x0 * y1 - y0 * x1) / self.speed() * i64::from(FRAMES_PER_SECOND);
        let radius = self.speed() * self.speed() / sideways;
        let sine = self.car().slip().to_num::<I32F32>().abs() / self.speed();
        let degrees = (sine + sine * sine * sine / 6) * 180 / I32F32::PI;
        format!("{radius:.0} m at {:.0} m/s, {degrees:.0}°", self.speed())
    }
}

/// A bot's time for three laps alone, over three seeds, as seconds a lap.
fn lap_s(track: &Track, level: BotLevel, model: CarModel) -> I32F32 {
    let rules = rules(track.clone()).with_cars([CarChoice::new(model, 0); 2]);
    let race_ms = |seed| {
        let (mut bot, mut state) = (Bot::new(&rules, 0, level, seed), rules.initial_state());
        while state.winner().is_none() {
            let out_of_the_way = QuantizedInput::default().with_apart(true);
            state = rules.advance_one_frame(&state, [bot.drive(&state), out_of_the_way]);
        }
        state.car(0).finish_ms().unwrap()
    };
    I32F32::from_num((0..3).map(race_ms).sum::<u32>()) / 9000
}

fn print_lap_times() {
    let models: Vec<_> = CarModel::ALL.iter().map(|model| format!("hard, {model}")).collect();
    println!("\n| track | length | easy | medium | {} |", models.join(" | "));
    println!("{}|", "| --- ".repeat(4 + models.len()));
    let mut totals = vec![I32F32::ZERO; models.len()];
    for name in Track::built_in_names() {
        let track = Track::built_in(name).unwrap();
        let [easy, medium] =
            [BotLevel::Easy, BotLevel::Medium].map(|level| lap_s(&track, level, CarModel::Coupe));
        let hard: Vec<_> =
            CarModel::ALL.iter().map(|model| lap_s(&track, BotLevel::Hard, *model)).collect();
        totals.iter_mut().zip(&hard).for_each(|(total, lap)| *total += lap);
        let cell = |lap| {
            if Some(lap) == hard.iter().min() {
                format!("**{lap:.1}**")
            } else {
                format!("{lap:.1}")
            }
        };
        let cells: Vec<_> = hard.iter().map(cell).collect();
        let metres = (track.length_mm() + 500) / 1000;
        println!("| `{name}` | {metres} m | {easy:.1} | {medium:.1} | {} |", cells.join(" | "));
    }
    let totals: Vec<_> = totals.iter().map(|total| format!("{total:.1}")).collect();
    println!("| all | | | | {} |", totals.join(" | "));
}

fn main() {
    println!("| speed | from rest | braking | full lock: radius, slip | drifting: radius, slip |");
    println!("| --- | --- | --- | --- | --- |");
    for speed in [10, 20, 30, 40, 50] {
        let run = Run::at(speed);
        let seconds = I32F32::from_num(run.state.clock_ms()) / 1000;
        let (metres, braking) =
            (run.east() - Run::from_rest().east(), run.clone().braking_distance());
        let [grip, drift] = [false, true].map(|drifts| run.clone().corner(drifts));
        println!(
            "| {speed} m/s | {seconds:.1} s, {metres:.0} m | {braking:.0} m | {grip} | {drift} |"
        );
    }
    print_lap_times();
}
