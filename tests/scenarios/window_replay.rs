//! Moving about in a replay shows the very states that the race went through.

use crate::harness::{Window, isolated};
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

#[test]
fn keys_and_the_seek_bar_reach_any_frame() {
    isolated(|world| {
        world.give("ada", "replays/empty.slip", "");
        world.lab("run --laps 9 --record ada/slipframe/replays/race.slip").success();
        let replay =
            Replay::<RaceFrameRules>::load(&world.kept_by("ada", "replays/race.slip")).unwrap();
        let states: Vec<_> = replay.states().collect();
        let frame_shown = |window: &Window| {
            let shown = window.latest("showing frame ");
            let frame: usize = shown.split(',').next().unwrap().parse().unwrap();
            assert_eq!(
                shown,
                format!("{frame}, checksum {:016x}, at speed 0", states[frame].checksum())
            );
            frame
        };

        let window = world.title_screen("ada");
        window.choose("Replays");
        window.go_to("empty.slip");
        window.send("key Return", "not a replay");
        window.go_to("Oval");
        window.send("key Return", "playing a replay");
        let after = |key| {
            window.send(&format!("key {key}"), "showing frame ");
            frame_shown(&window)
        };
        let paused_at = after("space");
        assert_eq!(
            ["Right", "period", "Right", "comma", "Left"].map(after),
            [300, 301, 601, 600, 300].map(|frames| paused_at + frames)
        );

        window.click([680, 655], "showing frame ");
        let share = frame_shown(&window) as f64 / states.len() as f64;
        assert!((0.65..0.8).contains(&share), "a click on the bar led to {share} of the race");
        window.xdotool("key Up");
        window.send("key space", "at speed 2");
        window.send("key Escape", "page: replays");

        window.go_to("Find");
        window.xdotool("type EMPTY");
        window.send("key Down", "focus: \"empty.slip");
        window.send("key Delete Delete", "deleted ");
        let kept = ["empty", "race"]
            .map(|name| world.kept_by("ada", &format!("replays/{name}.slip")).exists());
        assert_eq!(kept, [false, true]);
    });
}
