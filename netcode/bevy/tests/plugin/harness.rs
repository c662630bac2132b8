//! Small games, and apps that play them on a clock that the test turns.

pub use bevy::prelude::*;
pub use serde::{Deserialize, Serialize};
pub use slipframe_bevy::prelude::*;
pub use slipframe_bevy::rollback::{Game, InputDelay, MatchResult};

use bevy::time::TimeUpdateStrategy;
use std::time::Duration;

pub type Pads = GgrsConfig<u8>;
pub const FRAMES: u32 = 240;

/// A game with these rules, which ends in a draw after [`FRAMES`].
macro_rules! game {
    ($name:ident, $build:expr) => {
        #[derive(Resource, Clone, Serialize, Deserialize)]
        struct $name;

        impl BevyGame for $name {
            const NAME: &'static str = stringify!($name);
            const VERSION: u16 = 1;
            type Config = Pads;

            fn build(app: &mut App) {
                let build: fn(&mut App) -> &mut App = $build;
                build(app.rollback_resource_with_copy::<Total>().init_resource::<Total>());
            }

            fn outcome(world: &mut World) -> Option<Outcome> {
                let is_over = world.resource::<RollbackFrameCount>().0 >= FRAMES as i32;
                is_over.then_some(Outcome::Finished { winner: None })
            }
        }
    };
}
pub(crate) use game;

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub value: u32,
}

impl Total {
    /// The result depends on the order of the calls.
    pub fn stir(&mut self, number: u32) -> u32 {
        self.value = self.value.wrapping_mul(31).wrapping_add(number + 1);
        self.value
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Rollback)]
pub struct Unit {
    pub seat: usize,
    pub health: u32,
}

pub fn with_units(app: &mut App) -> &mut App {
    app.rollback_component_with_copy::<Unit>().add_systems(Startup, |mut commands: Commands| {
        commands.spawn_batch([0, 1].map(|seat| Unit { seat, health: 100 }));
    })
}

/// From 0 to 3. It changes often, so that there are many rollbacks.
pub fn input(seat: usize, frame: u32) -> u8 {
    ((frame / (5 + 2 * seat as u32)).wrapping_mul(2_654_435_761) >> 30) as u8
}

pub fn run_synctest<G: BevyGame<Config = Pads>>(
    game: G,
) -> Result<World, slipframe_bevy::SyncTestError> {
    synctest(game, FRAMES, |frame, _| [0, 1].map(|seat| input(seat, frame))).map(|it| it.world)
}

#[derive(Resource)]
struct Results<G: BevyGame>(Vec<MatchResult<Setup<G>>>);

pub fn app_with<G: BevyGame<Config = Pads>>(session: Session<G>) -> App {
    let read =
        |mut commands: Commands, local: Res<LocalPlayers>, frame: Res<RollbackFrameCount>| {
            let inputs = local.0.iter().map(|&seat| (seat, input(seat, frame.0 as u32)));
            commands.insert_resource(LocalInputs::<Pads>(inputs.collect()));
        };
    let keep = |mut ended: MessageReader<MatchEnded<G>>, mut results: ResMut<Results<G>>| {
        results.0.extend(ended.read().map(|it| it.result.clone()));
    };
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SlipframePlugin::<G>::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)))
        .insert_resource(Results::<G>(Vec::new()))
        .insert_resource(session)
        .add_systems(ReadInputs, read)
        .add_systems(First, keep);
    app
}

pub fn results<G: BevyGame>(app: &App) -> &[MatchResult<Setup<G>>] {
    &app.world().resource::<Results<G>>().0
}

pub fn session<G: BevyGame>(app: &mut App) -> Mut<'_, Session<G>> {
    app.world_mut().resource_mut()
}

/// A round trip of 200 ms, with 10% loss and no input delay.
pub fn bad_link() -> PeerSettings {
    let mut settings = PeerSettings::default();
    (settings.conditions.latency_ms, settings.conditions.loss_percent) = (100, 10.0);
    (settings.input_delay, settings.random_seed) = (InputDelay::Frames(0), Some(1));
    settings
}

pub fn pair<G: BevyGame<Config = Pads>>(game: G) -> [App; 2] {
    Peer::pair(Setup::new(game), [bad_link(), bad_link()])
        .map(|peer| app_with(Session::online(peer)))
}

#[track_caller]
pub fn run_until<const N: usize>(apps: &mut [App; N], is_done: impl Fn(&App) -> bool) {
    for _ in 0..10_000 {
        if apps.iter().all(&is_done) {
            return;
        }
        apps.iter_mut().for_each(App::update);
    }
    panic!("it did not happen in 100 s");
}

#[track_caller]
pub fn finish<G: BevyGame, const N: usize>(apps: &mut [App; N]) -> [MatchResult<Setup<G>>; N] {
    run_until(apps, |app| !results::<G>(app).is_empty());
    apps.each_ref().map(|app| results(app)[0].clone())
}

pub fn play_locally<G: BevyGame<Config = Pads>>(game: G) -> MatchResult<Setup<G>> {
    let [result] = finish(&mut [app_with(Session::local(game, Recording::Off))]);
    result
}

pub fn frame(app: &App) -> u32 {
    app.world().resource::<RollbackFrameCount>().0 as u32
}

pub fn all<C: Component + Clone>(world: &mut World) -> Vec<C> {
    let mut query = world.query::<(&RollbackId, &C)>();
    query.iter(world).sort::<&RollbackId>().map(|(_, it)| it.clone()).collect()
}
