//! The same particles under bevy_ggrs with checksums and under slipframe-bevy, in turns in one process.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use cpu_time::ProcessTime;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use slipframe_bevy::rollback::{Game, Peer, PeerSettings, PlainDriver, Recording};
use slipframe_bevy::{BevyGame, Session, Setup, SlipframePlugin};
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Four are spawned on each frame.
const LIFE_FRAMES: u16 = 251;
const ROLLBACK_FRAMES: usize = 8;
const WARM_FRAMES: u32 = 600;
const TEN_MINUTES: u32 = 36_000;
const SAMPLES: usize = 400;
const FRAME: Duration = Duration::from_nanos(16_666_667);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Velocity(Vec3);

#[derive(Component, Clone, Copy, Hash, Serialize, Deserialize)]
struct FramesLeft(u16);

#[derive(Resource, Clone, Copy, Default, Hash, Serialize, Deserialize)]
struct Dice(u32);

fn spawn<Rollback: Component + Default>(mut commands: Commands, mut dice: ResMut<Dice>) {
    for _ in 0..4 {
        dice.0 = dice.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let velocity = Velocity(Vec3::new((dice.0 >> 24) as f32, (dice.0 >> 16 & 255) as f32, 0.0));
        commands.spawn((
            Rollback::default(),
            Transform::default(),
            velocity,
            FramesLeft(LIFE_FRAMES),
        ));
    }
}

fn fly(
    mut commands: Commands,
    mut particles: Query<(Entity, &mut Transform, &mut Velocity, &mut FramesLeft)>,
) {
    for (entity, mut transform, mut velocity, mut left) in &mut particles {
        velocity.0.y -= 3.0;
        transform.translation += velocity.0 / 60.0;
        left.0 -= 1;
        if left.0 == 0 {
            commands.entity(entity).despawn();
        }
    }
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Particles;

impl BevyGame for Particles {
    const NAME: &'static str = "Particles";
    const VERSION: u16 = 1;
    type Config = slipframe_bevy::GgrsConfig<u8>;

    fn build(app: &mut App) {
        use slipframe_bevy::{GgrsSchedule, Rollback, RollbackApp};
        app.rollback_component_with_clone::<Transform>()
            .rollback_component_with_copy::<Velocity>()
            .rollback_component_with_copy::<FramesLeft>()
            .rollback_resource_with_copy::<Dice>()
            .init_resource::<Dice>()
            .add_systems(GgrsSchedule, (spawn::<Rollback>, fly).chain());
    }
}

fn headless_app() -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    app
}

fn assert_has_1000_particles(world: &mut World) {
    assert_eq!(world.query::<&Velocity>().iter(world).count(), 1000);
}

/// Each call loads a frame, and then plays and saves eight.
fn bevy_ggrs_after(frames: u32) -> Box<dyn FnMut()> {
    use bevy_ggrs::{AdvanceWorld, LocalInputs, checksum_hasher, prelude::*};
    type Config = GgrsConfig<u8>;
    fn hash(vector: Vec3) -> u64 {
        let mut hasher = checksum_hasher();
        vector.to_array().map(f32::to_bits).hash(&mut hasher);
        hasher.finish()
    }
    let mut app = headless_app();
    app.add_plugins(GgrsPlugin::<Config>::default())
        .rollback_component_with_clone::<Transform>()
        .rollback_component_with_copy::<Velocity>()
        .rollback_component_with_copy::<FramesLeft>()
        .rollback_resource_with_copy::<Dice>()
        .checksum_component::<Transform>(|it| hash(it.translation))
        .checksum_component::<Velocity>(|it| hash(it.0))
        .checksum_component_with_hash::<FramesLeft>()
        .checksum_resource_with_hash::<Dice>()
        .init_resource::<RollbackFrameRate>()
        .init_resource::<Dice>()
        .add_systems(GgrsSchedule, (spawn::<Rollback>, fly).chain())
        .add_systems(ReadInputs, |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>([(0, 0), (1, 0)].into()));
        })
        .add_observer(|_: On<SyncTestMismatch>| -> () {
            panic!("bevy_ggrs has stopped rolling back")
        });
    (0..frames).for_each(|_| app.world_mut().run_schedule(AdvanceWorld));
    let session = SessionBuilder::<Config>::new().with_check_distance(ROLLBACK_FRAMES - 1);
    app.insert_resource(Session::SyncTest(session.start_synctest_session().unwrap()));
    (0..3 * ROLLBACK_FRAMES).for_each(|_| app.update());
    assert_has_1000_particles(app.world_mut());
    Box::new(move || app.update())
}

/// Each call loads a frame, and then plays, saves and hashes eight.
fn rollback_after(frames: u32) -> Box<dyn FnMut()> {
    let setup = Setup::new(Particles);
    let mut state = (0..frames).fold(setup.start(), |state, _| setup.advance(&state, default()));
    assert_has_1000_particles(&mut setup.world_at(&state).unwrap());
    let mut kept = VecDeque::new();
    Box::new(move || {
        kept.clear();
        for _ in 0..ROLLBACK_FRAMES {
            kept.push_back(setup.advance(kept.back().unwrap_or(&state), default()));
            black_box(kept.back().map(Setup::<Particles>::checksum));
        }
        state = kept[0].clone();
    })
}

/// Each call is a whole update of an app: one frame is played, and copied into its world.
fn plain_frame() -> Box<dyn FnMut()> {
    let mut app = headless_app();
    app.add_plugins(SlipframePlugin::<Particles>::default());
    app.insert_resource(Session::local(Particles, Recording::Off));
    (0..WARM_FRAMES).for_each(|_| app.update());
    assert_has_1000_particles(app.world_mut());
    Box::new(move || app.update())
}

fn median_microseconds<const N: usize>(mut subjects: [Box<dyn FnMut()>; N]) -> [u128; N] {
    let mut samples = [const { Vec::new() }; N];
    let mut order: [usize; N] = std::array::from_fn(|index| index);
    for _ in 0..SAMPLES {
        // Or one would always find the caches as the largest has left them.
        order.shuffle(&mut rand::rng());
        for index in order {
            let started = ProcessTime::now();
            subjects[index]();
            samples[index].push(started.elapsed().as_micros());
        }
    }
    samples.map(|mut it| *it.select_nth_unstable(SAMPLES / 2).1)
}

/// The larger of the two peers' reports of a desync on `frame`, at a round trip of 200 ms.
fn desync_report_bytes(frame: u32) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = PeerSettings::default();
    (settings.conditions.latency_ms, settings.recording) =
        (100, Recording::Folder(folder.path().into()));
    let mut peers = Peer::pair(Setup::new(Particles), [settings.clone(), settings]);
    let spoil = move |setup: &Setup<Particles>, state: &mut slipframe_bevy::Snapshot<Particles>| {
        if state.frame() == frame {
            *state = setup.edited(state, |world| world.resource_mut::<Dice>().0 ^= 1);
        }
    };
    let (mut drivers, mut now) =
        ([PlainDriver::default(), PlainDriver::with_fault(spoil)], Instant::now());
    let mut reports = Vec::new();
    while reports.len() < 2 {
        now += FRAME / 2;
        for (peer, driver) in peers.iter_mut().zip(&mut drivers) {
            peer.set_ready(reports.is_empty());
            peer.tick(now, driver, |_, _, state| {
                Setup::<Particles>::input((state.frame() / 20 % 4) as u8)
            });
            if peer.stats().recoveries > 0 {
                peer.resign();
            }
            reports.extend(
                peer.take_result().map(|result| result.desync_reports[0].metadata().unwrap().len()),
            );
        }
    }
    reports[0].max(reports[1])
}

/// A run of changed lines counts as the longer of its two sides. Blank lines do not count.
fn lines_changed_in_the_guide() -> usize {
    let blocks =
        include_str!("../../../docs/bevy.md").split("```").filter_map(|it| it.strip_prefix("diff"));
    let lines: Vec<_> = blocks.flat_map(str::lines).filter(|line| line.len() > 1).collect();
    let count = |run: &[&str], sign| run.iter().filter(|line| line.starts_with(sign)).count();
    lines.split(|line| line.starts_with(' ')).map(|run| count(run, '+').max(count(run, '-'))).sum()
}

fn main() {
    println!("The guide's port changes {} lines.", lines_changed_in_the_guide());
    let [theirs, theirs_later, ours, ours_later, plain] = median_microseconds([
        bevy_ggrs_after(WARM_FRAMES),
        bevy_ggrs_after(TEN_MINUTES),
        rollback_after(WARM_FRAMES),
        rollback_after(TEN_MINUTES),
        plain_frame(),
    ]);
    println!("An 8-frame rollback of 1,000 entities, in median µs of processor time:");
    println!("  bevy_ggrs       {theirs:6}, and {theirs_later:6} after ten minutes");
    println!("  slipframe-bevy  {ours:6}, and {ours_later:6} after ten minutes");
    println!(
        "  which is {}% of bevy_ggrs's time, and {}% of its own after ten minutes",
        100 * ours / theirs,
        100 * ours_later / ours
    );
    println!("A whole update, with one frame and its copy to the player's world: {plain}");
    for seconds in [10, 60, 180] {
        println!("A desync report after {seconds} s: {} bytes", desync_report_bytes(seconds * 60));
    }
}
