//! Smoke, dust, sparks, flames, lights and shots, painted afresh every frame.

use std::f32::consts::TAU;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;
use rand::random_range;
use slipframe_rules::{Car, PatchKind, Shot, Surface, Track};

use super::car_art;
use super::drawing::{LEVELS, Layer, Paint, shown_if};
use super::palette::{DIRT, Palette};
use super::poses::{Poses, level_near};
use super::shapes::Shapes;
use crate::cues::{CarCue, Cue};
use crate::motion::{Pose, Presence, number, vector};
use crate::stage::{RunId, Stage, tyre_slide};
use crate::storage::Settings;
use crate::theme::{ACCENT, BOOST, PAINTS};

const MAX_PARTICLES: usize = 500;
const PUFFS_PER_SECOND: f32 = 60.0;
/// Above this speed, in m/s, the air is seen to rush past.
const STREAKS_FROM: f32 = 36.0;
const SMOKE: Color = Color::srgb(0.9, 0.91, 0.95);
const BRAKE_LIGHT: Color = Color::srgb(1.0, 0.12, 0.1);

/// A mesh for all the effects of one level that lie under the cars, or over them.
#[derive(Component)]
pub(super) struct Sheet {
    level: usize,
    over_cars: bool,
}

pub(super) fn spawn_sheets(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    paint: Res<Paint>,
) {
    for level in 0..LEVELS {
        for (layer, over_cars) in [(Layer::Smoke, false), (Layer::Sparks, true)] {
            let sheet = Sheet { level: level.into(), over_cars };
            commands.spawn((
                sheet,
                paint.on(meshes.add(Shapes::default().into_mesh()), layer.z(level)),
                NoFrustumCulling,
            ));
        }
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Puff,
    Spark,
    /// A line of rushing air.
    Streak,
    Confetti,
}

struct Particle {
    kind: Kind,
    level: u8,
    position: Vec2,
    velocity: Vec2,
    color: Color,
    /// From 0 to 1.
    age: f32,
    life_s: f32,
}

#[derive(Default)]
pub(super) struct Particles {
    run: Option<RunId>,
    all: Vec<Particle>,
    puffs_owed: f32,
}

fn any_direction() -> Vec2 {
    Vec2::from_angle(random_range(0.0..TAU))
}

impl Particles {
    fn emit(&mut self, kind: Kind, level: u8, position: Vec2, velocity: Vec2, color: Color) {
        let life_s = match kind {
            Kind::Puff => random_range(0.5..1.0),
            Kind::Spark | Kind::Streak => random_range(0.2..0.5),
            Kind::Confetti => random_range(1.5..3.0),
        };
        if self.all.len() < MAX_PARTICLES {
            self.all.push(Particle { kind, level, position, velocity, color, age: 0.0, life_s });
        }
    }

    fn burst(&mut self, cue: CarCue, car: &Car, pose: &Pose, level: u8) {
        let events = car.events();
        let (count, position, color) = match cue {
            CarCue::Impact => (
                6 + number(events.impact_strength).min(20.0) as usize,
                vector(events.impact_position),
                ACCENT,
            ),
            CarCue::Hit => (40, pose.position, ACCENT),
            CarCue::Respawn => (20, pose.position, BOOST),
            _ => return,
        };
        for _ in 0..count {
            self.emit(
                Kind::Spark,
                level,
                position,
                pose.velocity * 0.6 + any_direction() * random_range(6.0..24.0),
                color,
            );
        }
    }

    fn celebrate(&mut self, pose: &Pose) {
        for (_, color) in PAINTS.into_iter().cycle().take(160) {
            let velocity = pose.velocity * 1.5 + any_direction() * random_range(4.0..50.0);
            self.emit(Kind::Confetti, LEVELS - 1, pose.position, velocity, color);
        }
    }

    fn rush(&mut self, car: &Car, pose: &Pose, level: u8) {
        let over = (pose.velocity.length() - STREAKS_FROM) / 20.0;
        if rand::random::<f32>() < over + f32::from(car.is_boosting()) {
            let aside =
                pose.velocity.perp().normalize_or_zero() * random_range(-1.0..1.0_f32).cbrt();
            let position = pose.position + pose.velocity * random_range(0.1..0.8) + aside * 22.0;
            self.emit(Kind::Streak, level, position, -pose.velocity, Color::WHITE.with_alpha(0.25));
        }
    }

    /// One puff from each tyre that has reason to, `ago_s` back along the car's path.
    fn puff(&mut self, track: &Track, car: &Car, pose: &Pose, level: u8, ago_s: f32) {
        let dust =
            |color: Color| color.lighter(0.12).with_alpha((pose.velocity.length() / 40.0).min(0.6));
        let color = match (car.surface(), car.patch(track)) {
            _ if car.is_stunned() => Color::srgba(0.1, 0.1, 0.12, 0.8),
            (Surface::RunOff, _) => dust(Palette::of(track.setting()).run_off),
            (_, Some(PatchKind::Dirt)) => dust(DIRT),
            (_, Some(PatchKind::BoostPad)) => BOOST.with_alpha(0.3),
            _ => SMOKE.with_alpha((tyre_slide(car) - 0.5) * 0.42),
        };
        for hub in car_art::REAR_WHEELS.into_iter().filter(|_| color.alpha() > 0.04) {
            let position = pose.point(hub) - pose.velocity * ago_s;
            self.emit(
                Kind::Puff,
                level,
                position,
                pose.velocity * 0.2 + any_direction() * 2.0,
                color,
            );
        }
    }

    fn age(&mut self, elapsed_s: f32) {
        self.all.retain_mut(|particle| {
            particle.age += elapsed_s / particle.life_s;
            particle.position += particle.velocity * elapsed_s;
            particle.velocity *= (-3.0 * elapsed_s).exp();
            particle.age < 1.0
        });
    }
}

impl Particle {
    fn paint(&self, [under, over]: &mut [Shapes; 2]) {
        let color = self.color.with_alpha(self.color.alpha() * (1.0 - self.age));
        over.height = 0.0;
        match self.kind {
            Kind::Puff => under.glow(self.position, 0.9 + 2.0 * self.age.sqrt(), color),
            Kind::Spark => {
                over.line(self.position, self.position - self.velocity * 0.035, 0.16, color)
            }
            Kind::Streak => {
                over.height = 4.0;
                over.line(self.position, self.position + self.velocity * 0.16, 0.09, color);
            }
            Kind::Confetti => {
                over.height = 1.0 + 24.0 * self.age * (1.0 - self.age);
                let turned = Vec2::from_angle(self.life_s * 40.0 + self.age * 20.0);
                over.line(self.position, self.position + turned * 0.55, 0.32, self.color);
            }
        }
    }
}

/// What a car carries with it: flames, brake lights, the wake that it rides in, a charging shot.
fn paint_car_lights(
    [under, over]: &mut [Shapes; 2],
    car: &Car,
    pose: &Pose,
    paint: Color,
    frame: u32,
) {
    let frame_of_car = Isometry2d::new(pose.position, Rot2::radians(pose.heading));
    (under.frame, over.frame) = (frame_of_car, frame_of_car);
    (under.height, over.height) = (0.4, 0.7);
    if car.is_boosting() {
        under.glow(vec2(-3.2, 0.0), 2.6, BOOST.with_alpha(0.5));
        for (pipe, y) in [(0, -0.38), (1, 0.38)] {
            let length = 2.6 + 0.5 * ((frame / 2 + pipe) % 3) as f32;
            for (share, color) in [(1.0, BOOST.with_alpha(0.85)), (0.55, Color::WHITE)] {
                let flame = [(0.0, 0.0), (-0.5, 0.34), (-length, 0.0), (-0.5, -0.34)];
                under.polygon(&flame.map(|(x, out)| vec2(-2.0, y) + vec2(x, out) * share), color);
            }
        }
    }
    if car.is_braking() {
        car_art::TAIL_LIGHTS.into_iter().for_each(|light| over.glow(light, 0.75, BRAKE_LIGHT));
    }
    let slipstream = number(car.slipstream().max(car.tow()));
    for (streak, y) in (0..).zip([-1.9, -1.4, 1.4, 1.9]).filter(|_| slipstream > 0.15) {
        let x = 5.0 - ((frame + streak * 7) % 16) as f32 * 0.55;
        over.rectangle(vec2(x, y), vec2(2.2, 0.07), Color::WHITE.with_alpha(0.45 * slipstream));
    }
    if let Some(frames_left) = car.wind_up_frames() {
        let charge = 1.0 / (1.0 + frames_left as f32 / 6.0);
        over.glow(vec2(2.6, 0.0), 1.0 + 2.4 * charge, paint.lighter(0.2));
        over.disc(vec2(2.6, 0.0), 0.55 * charge, Color::WHITE);
        over.rectangle(vec2(17.0, 0.0), vec2(28.0, 0.1), paint.with_alpha(0.6 * charge));
    }
    (under.frame, over.frame) = default();
}

fn paint_shot(over: &mut Shapes, shot: &Shot, paint: Color, lag_s: f32) {
    let (velocity, radius) = (vector(shot.velocity), number(Shot::RADIUS));
    let position = vector(shot.position) - velocity * lag_s;
    let across = velocity.perp().normalize_or_zero() * radius;
    over.polygon(
        &[position + across, position - velocity * 0.07, position - across],
        paint.with_alpha(0.7),
    );
    over.glow(position, radius * 3.5, paint);
    over.disc(position, radius * 0.8, Color::WHITE);
}

pub(super) fn draw_particles(
    mut particles: Local<Particles>,
    mut cues: MessageReader<Cue>,
    mut sheets: Query<(&Sheet, &Mesh2d, &mut Visibility)>,
    mut meshes: ResMut<Assets<Mesh>>,
    (stage, settings): (Res<Stage>, Res<Settings>),
    poses: Res<Poses>,
    time: Res<Time>,
) {
    if particles.run.replace(stage.run) != Some(stage.run) {
        particles.all.clear();
    }
    let (elapsed_s, track) = (time.delta_secs() * stage.speed, stage.rules.track());
    particles.age(elapsed_s);
    for cue in cues.read() {
        match *cue {
            Cue::Car(seat, cue) if !poses.cars[seat].is_guess && settings.flashes => {
                particles.burst(cue, stage.car(seat), &poses.cars[seat].pose, poses.levels[seat]);
            }
            Cue::Decided(Some(seat)) | Cue::Point(seat) => {
                particles.celebrate(&poses.cars[seat].pose)
            }
            _ => {}
        }
    }
    particles.puffs_owed += elapsed_s.min(0.2) * PUFFS_PER_SECOND;
    while particles.puffs_owed >= 1.0 {
        particles.puffs_owed -= 1.0;
        let ago_s = particles.puffs_owed / PUFFS_PER_SECOND;
        for seat in poses.known_seats(&stage).filter(|_| !stage.state().is_over()) {
            let (car, pose, level) = (stage.car(seat), &poses.cars[seat].pose, poses.levels[seat]);
            particles.puff(track, car, pose, level, ago_s);
            particles.rush(car, pose, level);
        }
    }

    let mut painted: [[Shapes; 2]; LEVELS as usize] = default();
    particles
        .all
        .iter()
        .for_each(|particle| particle.paint(&mut painted[usize::from(particle.level)]));
    for seat in poses.known_seats(&stage).filter(|_| !stage.state().is_over()) {
        let car = stage.car(seat);
        paint_car_lights(
            &mut painted[usize::from(poses.levels[seat])],
            car,
            &poses.cars[seat].pose,
            stage.paint(seat),
            // The frame is what makes flames and streaks flicker.
            if settings.flashes { stage.state().frame() } else { 0 },
        );
    }
    // A shot is real even while its car is still gliding to its place.
    let is_real = |seat: &usize| stage.presence(*seat) != Presence::Guessed;
    for seat in stage.seats().filter(is_real).filter(|_| !stage.state().is_over()) {
        if let Some(shot) = stage.car(seat).shot() {
            paint_shot(
                &mut painted[usize::from(level_near(track, shot.gate()))][1],
                &shot,
                stage.paint(seat),
                stage.clip.lag_s(),
            );
        }
    }
    for (sheet, mesh, mut visibility) in &mut sheets {
        let shapes = std::mem::take(&mut painted[sheet.level][usize::from(sheet.over_cars)]);
        visibility.set_if_neq(shown_if(!shapes.is_empty()));
        if !shapes.is_empty() {
            meshes.insert(mesh.id(), shapes.into_mesh()).expect("the entity holds the handle");
        }
    }
}
