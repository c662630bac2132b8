//! The window: shapes for what the rules spawn, the score, and the keys that are no part of a match.

use crate::rules::*;
use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy::text::TextBounds;
use slipframe_bevy::prelude::*;

const SEAT_NAMES: [&str; 2] = ["Blue", "Orange"];
const SEAT_COLOURS: [Color; 2] = [Color::srgb(0.35, 0.7, 1.0), Color::srgb(1.0, 0.6, 0.2)];
const SEEK_FRAMES: u32 = 300;

pub fn plugin(app: &mut App) {
    let window =
        Window { title: OrbitDuel::NAME.to_owned(), resolution: (960, 600).into(), ..default() };
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .insert_resource(ClearColor(Color::srgb(0.02, 0.02, 0.06)))
        .add_systems(Startup, spawn_scenery)
        .add_systems(
            Update,
            (draw_ships, draw_particles, fade, shake, write_score, write_notice, obey_keys),
        );
}

/// A seat's keys. Online, either set works.
pub fn pad(keys: &ButtonInput<KeyCode>, sets: &[usize]) -> Pad {
    use KeyCode::*;
    let is_held = |choices: [KeyCode; 2]| sets.iter().any(|set| keys.pressed(choices[*set]));
    Pad {
        left: is_held([KeyA, ArrowLeft]),
        right: is_held([KeyD, ArrowRight]),
        thrust: is_held([KeyW, ArrowUp]),
        fire: is_held([Space, Enter]),
    }
}

#[derive(Resource)]
struct Art {
    hulls: [Handle<Mesh>; 2],
    shield: Handle<Mesh>,
    paints: [Handle<ColorMaterial>; 2],
}

#[derive(Component)]
struct ScoreText;

#[derive(Component)]
struct NoticeText;

fn spawn_scenery(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut paints: ResMut<Assets<ColorMaterial>>,
) {
    let scaling_mode = ScalingMode::AutoMin { min_width: ARENA.x, min_height: ARENA.y };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Msaa::Off, Projection::Orthographic(projection)));
    commands.spawn((
        Sprite::from_color(Color::srgb(0.05, 0.05, 0.11), ARENA),
        Transform::from_xyz(0.0, 0.0, -2.0),
    ));
    let sun = (
        Mesh2d(meshes.add(Circle::new(SUN_RADIUS))),
        MeshMaterial2d(paints.add(Color::srgb(1.0, 0.93, 0.6))),
    );
    commands.spawn((sun, Transform::from_xyz(0.0, 0.0, 1.0)));
    commands.spawn((
        ScoreText,
        Text2d::default(),
        Transform::from_xyz(0.0, ARENA.y / 2.0 - 24.0, 2.0),
    ));
    let wrapped = (
        TextBounds::new_horizontal(ARENA.x - 60.0),
        TextLayout::new(Justify::Center, LineBreak::WordOrCharacter),
    );
    commands.spawn((NoticeText, Text2d::default(), wrapped, Transform::from_xyz(0.0, -160.0, 2.0)));
    let nose = Vec2::new(SHIP_RADIUS + 4.0, 0.0);
    let hulls = [7.0, 13.0]
        .map(|y| meshes.add(Triangle2d::new(nose, Vec2::new(-11.0, y), Vec2::new(-11.0, -y))));
    let shield = meshes.add(Annulus::new(SHIELD_RADIUS - 2.5, SHIELD_RADIUS));
    commands.insert_resource(Art {
        hulls,
        shield,
        paints: SEAT_COLOURS.map(|colour| paints.add(colour)),
    });
}

/// An entity is `Added` here whenever it appears: by a spawn, a rollback or a seek.
fn draw_ships(
    mut commands: Commands,
    art: Res<Art>,
    new_ships: Query<(Entity, &Ship), Added<Ship>>,
    new_shields: Query<(Entity, &ChildOf), Added<Shield>>,
    ships: Query<&Ship>,
) {
    let paint = |ship: &Ship| MeshMaterial2d(art.paints[ship.seat].clone());
    for (entity, ship) in &new_ships {
        commands.entity(entity).insert((Mesh2d(art.hulls[ship.seat].clone()), paint(ship)));
    }
    for (entity, owner) in &new_shields {
        if let Ok(ship) = ships.get(owner.parent()) {
            commands.entity(entity).insert((Mesh2d(art.shield.clone()), paint(ship)));
        }
    }
}

fn draw_particles(
    mut commands: Commands,
    bullets: Query<(Entity, &Bullet), Added<Bullet>>,
    sparks: Query<(Entity, &Spark), Added<Spark>>,
) {
    for (entity, bullet) in &bullets {
        commands
            .entity(entity)
            .insert(Sprite::from_color(SEAT_COLOURS[bullet.seat].lighter(0.12), Vec2::splat(6.0)));
    }
    for (entity, spark) in &sparks {
        commands
            .entity(entity)
            .insert(Sprite::from_color(SEAT_COLOURS[spark.seat], Vec2::splat(3.0)));
    }
}

fn fade(mut particles: Query<(&FramesLeft, &mut Sprite)>) {
    for (left, mut sprite) in &mut particles {
        sprite.color.set_alpha((f32::from(left.0) / 20.0).min(1.0));
    }
}

/// A predicted effect: it must come at once, and a wrong one does no harm.
fn shake(
    mut blasts: MessageReader<Blast>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
    mut strength: Local<f32>,
    time: Res<Time>,
) {
    *strength += blasts.read().map(|blast| f32::from(blast.sparks) / 10.0).sum::<f32>();
    *strength = (*strength - 25.0 * time.delta_secs()).clamp(0.0, 10.0);
    camera.translation = (Vec2::from_angle(time.elapsed_secs() * 70.0) * *strength).extend(0.0);
}

fn write_score(
    mut text: Single<&mut Text2d, With<ScoreText>>,
    board: Res<Scoreboard>,
    game: If<Res<OrbitDuel>>,
    time: Res<Time<GgrsTime>>,
    local: Res<LocalPlayers>,
) {
    let name = |seat: usize| {
        if local.0 == [seat] {
            format!("{} (you)", SEAT_NAMES[seat])
        } else {
            SEAT_NAMES[seat].to_owned()
        }
    };
    let ([a, b], left) =
        (board.points, u64::from(game.seconds).saturating_sub(time.elapsed().as_secs()));
    text.0 = format!("{} {a}      {}:{:02}      {b} {}", name(0), left / 60, left % 60, name(1));
}

/// A confirmed effect: nobody is told of a point that a rollback could take back.
fn write_notice(
    mut text: Single<&mut Text2d, With<NoticeText>>,
    session: Res<Session<OrbitDuel>>,
    (mut points, mut endings): (MessageReader<Point>, MessageReader<MatchEnded<OrbitDuel>>),
    (mut news, mut news_until): (Local<String>, Local<f32>),
    time: Res<Time>,
) {
    if let Some(Point(seat)) = points.read().last() {
        (*news, *news_until) =
            (format!("{} scores!", SEAT_NAMES[*seat]), time.elapsed_secs() + 1.5);
    }
    if let Some(MatchEnded { result }) = endings.read().last() {
        *news = result
            .outcome
            .winner()
            .map_or("Nobody wins.".to_owned(), |seat| format!("{} wins!", SEAT_NAMES[seat]));
    }
    let is_stalled =
        session.peer().and_then(Peer::current_match).is_some_and(|it| it.outage.is_some());
    text.0 = match session.phase() {
        Phase::Playing if is_stalled => session.status(),
        Phase::Playing if time.elapsed_secs() < *news_until => news.clone(),
        Phase::Playing => String::new(),
        Phase::Lobby if session.spectator().is_none() && !news.is_empty() => {
            format!("{}\n{}\nPress R for a rematch.", *news, session.status())
        }
        _ => format!("{}\n{}", *news, session.status()),
    };
}

fn obey_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut session: ResMut<Session<OrbitDuel>>,
    mut exit: MessageWriter<AppExit>,
) {
    if keys.just_pressed(KeyCode::Escape) {
        exit.write(AppExit::Success);
    }
    if keys.just_pressed(KeyCode::KeyR) && session.phase() == Phase::Lobby {
        session.set_ready(true);
    }
    let Some(replay) = session.replay_mut() else { return };
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::ArrowLeft => replay.seek(replay.frame().saturating_sub(SEEK_FRAMES)),
            KeyCode::ArrowRight => replay.seek(replay.frame() + SEEK_FRAMES),
            KeyCode::Space => replay.set_speed(1.0 - replay.speed()),
            _ => {}
        }
    }
}
