//! The game in `docs/bevy.md`, before and after its port. The guide's own test runs, and so do these.

#![allow(dead_code, reason = "what opens a window or a network is only compiled")]

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use std::time::Duration;

fn app_with_space_held() -> App {
    let (mut app, mut keys) = (App::new(), ButtonInput::default());
    keys.press(KeyCode::Space);
    app.add_plugins(MinimalPlugins).insert_resource(keys);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(5)));
    app
}

mod unported {
    include!(concat!(env!("OUT_DIR"), "/unported.rs"));

    pub fn play_to(frame: i32) -> ([u32; 2], Vec<(Transform, Option<Vec2>)>) {
        let session = SessionBuilder::<Config>::new().start_synctest_session().unwrap();
        let mut app = super::app_with_space_held();
        app.add_plugins((GgrsPlugin::<Config>::default(), rules))
            .add_systems(ReadInputs, read_keys);
        app.insert_resource(Session::SyncTest(session));
        while app.world().resource::<bevy_ggrs::RollbackFrameCount>().0 < frame {
            app.update();
        }
        (app.world().resource::<Score>().0, super::sprites(app.world_mut()))
    }
}

mod ported {
    include!(concat!(env!("OUT_DIR"), "/ported.rs"));

    fn playing() -> App {
        let mut app = super::app_with_space_held();
        app.add_plugins(SlipframePlugin::<Catch>::default()).add_systems(ReadInputs, read_keys);
        app.insert_resource(Session::local(Catch, Recording::Off));
        app
    }

    #[test]
    fn it_shows_just_what_it_did_on_bevy_ggrs() {
        let mut app = playing();
        while app.world().resource::<RollbackFrameCount>().0 < 150 {
            app.update();
        }
        let shown = (app.world().resource::<Score>().0, super::sprites(app.world_mut()));
        assert!(shown.0[0] > 0 && shown.1.len() > 200);
        assert_eq!(shown, super::unported::play_to(150));
    }

    #[test]
    fn a_rematch_starts_from_nothing() {
        let (mut app, mut scores) = (playing(), Vec::new());
        app.add_systems(Update, play_again);
        for _ in 0..1000 {
            app.update();
            scores.push(app.world().resource::<Score>().0);
        }
        scores.dedup();
        assert!(scores.windows(2).any(|pair| pair[0][0] >= 100 && pair[1] == [0; 2]), "{scores:?}");
    }
}

fn sprites(world: &mut World) -> Vec<(Transform, Option<Vec2>)> {
    let mut query = world.query::<(&Transform, &Sprite)>();
    let mut sprites: Vec<_> = query.iter(world).map(|(at, look)| (*at, look.custom_size)).collect();
    sprites.sort_by_key(|(at, _)| at.translation.to_array().map(f32::to_bits));
    sprites
}
