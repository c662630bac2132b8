//! What reaches the sound card during a race with rollbacks.

use crate::harness::{SAMPLE_RATE, SERVER, isolated};

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn loudness(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

#[test]
fn a_race_is_heard_without_clipping_and_follows_both_volumes() {
    isolated(|world| {
        let (_server, card) = (world.server(), world.sound_card());
        let _peer = world.host("--laps 20 --weapons --latency 100 --loss 5");
        world.give("ada", "settings.toml", "volume = 100\nmusic = 100");
        let window =
            world.window("ada", &format!("race --server {SERVER} --room TEST --bot --json"));
        window.take_keyboard("cue: Go");
        let loud = card.listen(5);
        assert!(loud.chunks_exact(SAMPLE_RATE / 20).all(|moment| loudness(moment) > 0.02));
        assert!(peak(&loud) < 0.98, "it peaks at {}", peak(&loud));

        window.send("key Escape", "focus: ");
        window.choose("Settings");
        let loudness_after = |slider: &str, notches: usize, seconds: usize| {
            window.go_to(slider);
            (0..notches).for_each(|_| window.send("key Left", "settings saved"));
            loudness(&card.listen(seconds))
        };
        let (cars, halved) = (loudness_after("Music", 20, 8), loudness_after("Volume", 10, 4));
        assert!((0.2..0.8).contains(&(cars / loudness(&loud))), "{cars} of {}", loudness(&loud));
        // The gain is the square of the setting.
        assert!((0.08..0.48).contains(&(halved / cars)), "{halved} of {cars}");
        assert_eq!(loudness_after("Volume", 10, 1), 0.0);
        if let Some(folder) = std::env::var_os("SLIPFRAME_SCREENSHOTS") {
            let path = std::path::Path::new(&folder).join("race.f32");
            std::fs::write(path, bytemuck::cast_slice(&card.since(0))).unwrap();
        }
        assert!(window.close().json()["rollbacks"].as_u64() > Some(0));
    });
}
