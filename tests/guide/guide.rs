//! The code in `docs/your-own-game.md`. Its own tests run, and so do these.

#![allow(dead_code, reason = "what opens a network is only compiled")]

include!(concat!(env!("OUT_DIR"), "/guide.rs"));

#[test]
fn the_manifest_names_every_crate_that_this_test_has() {
    let [guide, bevy_guide] =
        [include_str!("../../docs/your-own-game.md"), include_str!("../../docs/bevy.md")];
    let (_, dependencies) = include_str!("Cargo.toml").split_once("[dev-dependencies]\n").unwrap();
    for name in dependencies.lines().filter_map(|line| line.split([' ', '.']).next()) {
        match name {
            "bevy_ggrs" => assert!(bevy_guide.contains("it replaces bevy_ggrs")),
            "slipframe-bevy" => assert!(bevy_guide.contains("\nslipframe-bevy = ")),
            _ => assert!(guide.contains(&format!("\n{name} = ")), "{name}"),
        }
    }
}

#[test]
fn the_bevy_plugin_plays_a_match_and_announces_each_hit_once() {
    let [host, mut guest] = Peer::pair(Duel::new(3), Default::default());
    let mut app = App::new();
    app.init_resource::<ButtonInput<KeyCode>>().insert_resource(Time::<Real>::default());
    app.insert_resource(Online { peer: host, driver: default() }).add_plugins(online_plugin);
    app.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::Space);
    let (mut driver, mut now, mut hits) = (PlainDriver::default(), Instant::now(), 0);
    for _ in 0..1200 {
        now += Duration::from_millis(16);
        app.world_mut().resource_mut::<Time<Real>>().update_with_instant(now);
        app.update();
        hits += app.world_mut().resource_mut::<Messages<Hit>>().drain().count();
        guest.set_ready(hits == 0);
        guest.tick(now, &mut driver, |_, _, _| Pad::default());
    }
    let result = guest.take_result().unwrap();
    assert_eq!((result.outcome, hits), (Outcome::Finished { winner: Some(0) }, 3));
}

#[test]
fn a_setup_of_version_1_reads_and_keeps_its_checksum() {
    let old = Duel::read_setup(1, &[5]).unwrap();
    let state = old.start();
    assert_eq!((old.version(), old.write_setup().unwrap()), (1, vec![5]));
    assert_eq!(old.write_state(&state), bytes_of(&[5u32, 5, 0, 0, 0, 0, 0]));
    assert_eq!(Duel::checksum(&state), xxh3_64(&old.write_state(&state)));
    assert!(synctest(&old, 2, 600, |_, _| [Pad { strike: 1, resign: 0 }; 2]).is_ok());
}
