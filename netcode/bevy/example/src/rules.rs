//! Two ships circle a sun and shoot at each other. Three shields circle each ship, and stop a bullet each.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use slipframe_bevy::prelude::*;
use std::f32::consts::{PI, TAU};

pub const ARENA: Vec2 = Vec2::new(960.0, 600.0);
pub const SUN_RADIUS: f32 = 30.0;
pub const SHIP_RADIUS: f32 = 13.0;
pub const SHIELD_RADIUS: f32 = 7.0;
pub const BULLET_SPEED: f32 = 380.0;
const POINTS_TO_WIN: u32 = 5;
/// The sun's pull, times the square of the distance.
const GRAVITY: f32 = 3.0e6;
const THRUST: f32 = 260.0;
const MAX_SPEED: f32 = 280.0;
const TURN_RATE: f32 = 4.2;
const START_DISTANCE: f32 = 240.0;
const SHIELD_DISTANCE: f32 = 27.0;
const RELOAD_FRAMES: u8 = 16;
const BULLET_FRAMES: u16 = 110;
const RESPAWN_FRAMES: u16 = 70;

/// The options, which the host chooses.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct OrbitDuel {
    pub seconds: u16,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    pub left: bool,
    pub right: bool,
    pub thrust: bool,
    pub fire: bool,
}

pub type Config = GgrsConfig<Pad>;

impl BevyGame for OrbitDuel {
    const NAME: &'static str = "Orbit Duel";
    const VERSION: u16 = 1;
    type Config = Config;

    fn build(app: &mut App) {
        app.rollback_component_with_clone::<Transform>()
            .rollback_component_with_copy::<Velocity>()
            .rollback_component_with_copy::<Ship>()
            .rollback_component_with_copy::<Shield>()
            .rollback_component_with_copy::<Bullet>()
            .rollback_component_with_copy::<Spark>()
            .rollback_component_with_copy::<FramesLeft>()
            .rollback_resource_with_copy::<Scoreboard>()
            .rollback_resource_with_copy::<Dice>()
            .predicted_effect::<Blast>()
            .confirmed_effect::<Point>()
            .init_resource::<Scoreboard>()
            .add_systems(MatchStart, |mut commands: Commands, seed: Res<MatchSeed>| {
                commands.insert_resource(Dice(seed.0));
            })
            .add_systems(
                GgrsSchedule,
                (
                    launch_ships,
                    steer,
                    fall,
                    circle_shields,
                    stop_bullets,
                    wreck_ships,
                    throw_sparks,
                    age,
                )
                    .chain(),
            );
    }

    fn outcome(world: &mut World) -> Option<Outcome> {
        let [a, b] = world.resource::<Scoreboard>().points;
        let is_time_up =
            world.resource::<Time>().elapsed().as_secs() >= world.resource::<Self>().seconds.into();
        let winner = (a != b).then_some(usize::from(b > a));
        (is_time_up || a.max(b) >= POINTS_TO_WIN).then_some(Outcome::Finished { winner })
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[require(Rollback)]
pub struct Velocity(pub Vec2);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Ship {
    pub seat: usize,
    reload: u8,
}

/// A child of its ship.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Shield {
    phase: f32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Bullet {
    /// It passes through the ship that fired it.
    #[entities]
    shooter: Entity,
    pub seat: usize,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Spark {
    pub seat: usize,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct FramesLeft(pub u16);

#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Scoreboard {
    pub points: [u32; 2],
    frames_to_launch: [u16; 2],
}

/// Random numbers that roll back.
#[derive(Resource, Clone, Copy, Serialize, Deserialize)]
struct Dice(u64);

impl Dice {
    /// From 0 to 1.
    fn roll(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }
}

/// Something has broken. The rules answer with sparks, and the picture with a shake.
#[derive(Message, Clone, PartialEq)]
pub struct Blast {
    at: Vec2,
    seat: usize,
    pub sparks: u8,
}

/// This seat has scored, for certain.
#[derive(Message, Clone, PartialEq)]
pub struct Point(pub usize);

pub fn heading(ship: &Transform) -> Vec2 {
    (ship.rotation * Vec3::X).truncate()
}

/// A new ship starts in orbit, across the sun from the other.
fn launch_ships(
    mut commands: Commands,
    mut board: ResMut<Scoreboard>,
    ships: Query<(&Ship, &Transform)>,
) {
    for seat in (0..2).filter(|seat| ships.iter().all(|(ship, _)| ship.seat != *seat)) {
        if board.frames_to_launch[seat] > 0 {
            board.frames_to_launch[seat] -= 1;
            continue;
        }
        let away = ships
            .single()
            .ok()
            .and_then(|(_, rival)| (-rival.translation.truncate()).try_normalize());
        let side = away.unwrap_or([Vec2::NEG_X, Vec2::X][seat]);
        commands.spawn((
            Ship { seat, reload: 0 },
            Transform::from_translation((side * START_DISTANCE).extend(0.0))
                .with_rotation(Quat::from_rotation_z(side.perp().to_angle())),
            Velocity(side.perp() * (GRAVITY / START_DISTANCE).sqrt()),
            Children::spawn(SpawnIter(
                (0..3).map(|nth| (Shield { phase: nth as f32 * TAU / 3.0 }, Transform::default())),
            )),
        ));
    }
}

fn steer(
    mut commands: Commands,
    mut ships: Query<(Entity, &RollbackId, &mut Ship, &mut Transform, &mut Velocity)>,
    mut dice: ResMut<Dice>,
    inputs: Res<PlayerInputs<Config>>,
    time: Res<Time>,
) {
    // Sorted, because each ship rolls the dice.
    for (shooter, _, mut ship, mut transform, mut velocity) in
        ships.iter_mut().sort::<&RollbackId>()
    {
        let (seat, (pad, _)) = (ship.seat, inputs[ship.seat]);
        transform
            .rotate_z((f32::from(pad.left) - f32::from(pad.right)) * TURN_RATE * time.delta_secs());
        let ahead = heading(&transform);
        let at = |distance: f32| {
            Transform::from_translation(transform.translation + (ahead * distance).extend(0.0))
        };
        if pad.thrust {
            velocity.0 =
                (velocity.0 + ahead * THRUST * time.delta_secs()).clamp_length_max(MAX_SPEED);
            let backwards = Vec2::from_angle(PI + (dice.roll() - 0.5) * 0.6).rotate(ahead);
            commands.spawn((
                Spark { seat },
                at(-SHIP_RADIUS),
                Velocity(velocity.0 + backwards * 170.0),
                FramesLeft(18),
            ));
        }
        ship.reload = ship.reload.saturating_sub(1);
        if pad.fire && ship.reload == 0 {
            ship.reload = RELOAD_FRAMES;
            let flight = Velocity(velocity.0 + ahead * BULLET_SPEED);
            commands.spawn((
                Bullet { shooter, seat },
                at(SHIP_RADIUS),
                flight,
                FramesLeft(BULLET_FRAMES),
            ));
        }
    }
}

/// What leaves the arena comes back on the other side.
fn fall(mut bodies: Query<(&mut Transform, &mut Velocity)>, time: Res<Time>) {
    for (mut transform, mut velocity) in &mut bodies {
        let at = transform.translation.truncate();
        let distance = at.length().max(SUN_RADIUS);
        velocity.0 -= at * (GRAVITY / (distance * distance * distance) * time.delta_secs());
        let moved = at + velocity.0 * time.delta_secs();
        transform.translation = ((moved + ARENA / 2.0).rem_euclid(ARENA) - ARENA / 2.0).extend(0.0);
    }
}

fn circle_shields(mut shields: Query<(&Shield, &mut Transform)>, time: Res<Time>) {
    for (shield, mut transform) in &mut shields {
        let angle = shield.phase + time.elapsed_secs() * 2.5;
        transform.translation = (Vec2::from_angle(angle) * SHIELD_DISTANCE).extend(0.0);
    }
}

fn stop_bullets(
    mut commands: Commands,
    bullets: Query<(Entity, &RollbackId, &Bullet, &Transform)>,
    shields: Query<(Entity, &RollbackId, &ChildOf, &Transform), With<Shield>>,
    ships: Query<(&Ship, &Transform)>,
    mut blasts: MessageWriter<Blast>,
) {
    let mut shields: Vec<_> = shields.iter().sort::<&RollbackId>().collect();
    for (entity, _, bullet, transform) in bullets.iter().sort::<&RollbackId>() {
        let at = transform.translation.truncate();
        let hit = shields.iter().enumerate().find_map(|(index, (_, _, owner, offset))| {
            let (ship, ship_at) = ships.get(owner.parent()).ok()?;
            let distance = ship_at.transform_point(offset.translation).truncate().distance(at);
            (owner.parent() != bullet.shooter && distance < SHIELD_RADIUS + 4.0)
                .then_some((index, ship.seat))
        });
        if let Some((index, seat)) = hit {
            commands.entity(shields.remove(index).0).despawn();
            blasts.write(Blast { at, seat, sparks: 12 });
        }
        if hit.is_some() || at.length() < SUN_RADIUS {
            commands.entity(entity).despawn();
        }
    }
}

fn wreck_ships(
    mut commands: Commands,
    ships: Query<(Entity, &RollbackId, &Ship, &Transform)>,
    bullets: Query<(&Bullet, &Transform)>,
    mut board: ResMut<Scoreboard>,
    mut blasts: MessageWriter<Blast>,
    mut points: MessageWriter<Point>,
) {
    for (entity, _, &Ship { seat, .. }, transform) in ships.iter().sort::<&RollbackId>() {
        let at = transform.translation.truncate();
        let hits = |(bullet, its): (&Bullet, &Transform)| {
            bullet.shooter != entity && its.translation.truncate().distance(at) < SHIP_RADIUS
        };
        if at.length() < SUN_RADIUS + SHIP_RADIUS / 2.0 || bullets.iter().any(hits) {
            commands.entity(entity).despawn();
            board.points[1 - seat] += 1;
            board.frames_to_launch[seat] = RESPAWN_FRAMES;
            blasts.write(Blast { at, seat, sparks: 80 });
            points.write(Point(1 - seat));
        }
    }
}

fn throw_sparks(mut commands: Commands, mut blasts: MessageReader<Blast>, mut dice: ResMut<Dice>) {
    for &Blast { at, seat, sparks } in blasts.read() {
        for _ in 0..sparks {
            let flight =
                Velocity(Vec2::from_angle(dice.roll() * TAU) * (30.0 + dice.roll() * 220.0));
            let life = FramesLeft(20 + (dice.roll() * 50.0) as u16);
            commands.spawn((
                Spark { seat },
                Transform::from_translation(at.extend(0.0)),
                flight,
                life,
            ));
        }
    }
}

fn age(mut commands: Commands, mut mortals: Query<(Entity, &mut FramesLeft)>) {
    for (entity, mut left) in &mut mortals {
        left.0 -= 1;
        if left.0 == 0 {
            commands.entity(entity).despawn();
        }
    }
}
