//! Whatever is accepted goes round, closes, and can be driven from the grid.

use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

fn plain(points: &[[f64; 2]]) -> String {
    table("x,y", points, |x, y| format!("{x:.2},{y:.2}"))
}

fn logged(points: &[[f64; 2]]) -> String {
    table("lon,lat", points, |x, y| format!("{:?}", degrees([x, y])).replace(['[', ']'], ""))
}

#[test]
fn a_large_gap_is_refused_and_a_small_one_is_told() {
    assert_refused("a.json", &case_text("open-fragment.geojson"), "open: its ends are 859 m apart");
    let mut lap = points(&case("reference.gpx"));
    lap.rotate_left(33);
    assert_noted("a.csv", &plain(&lap[..38]), "A straight closes the gap");
    let typed =
        [[400.0, 0.0], [400.0, 150.0], [200.0, 150.0], [200.0, 300.0], [0.0, 300.0], [0.0, 0.0]];
    assert_length(&track("a.csv", &plain(&typed)), 1400.0, 0.001);
    let stadium = r#"<path d="M300 0a50 50 0 0 1 0 100H0a50 50 0 0 1 0 -100" fill="none"/>"#;
    assert_length(&track("a.svg", &svg(stadium)), 914.2, 0.002);

    let gates = case("reference.gpx");
    let mut fixes: Vec<_> = gates.gates().iter().map(|gate| gate.centre().to_num()).collect();
    fixes.drain(300..700);
    assert_refused("a.csv", &logged(&fixes), "the recording jumps by");
}

#[test]
fn a_road_that_is_driven_out_and_back_is_no_lap() {
    let side = |aside: f64| {
        (0..100).map(move |step| {
            [f64::from(step) * 10.0, aside + 60.0 * (f64::from(step) / 16.0).sin()]
        })
    };
    for apart in [0.0, 3.0, 11.0] {
        let there_and_back: Vec<_> = side(0.0).chain(side(apart).rev()).collect();
        assert_refused("a.csv", &logged(&there_and_back), "goes out and doubles back");
    }
}

#[test]
fn a_corner_that_no_car_gets_round_is_refused_wherever_the_lap_starts() {
    let text = case_text("start-in-hairpin.svg");
    assert_refused("a.svg", &text, "the road doubles back on itself here, too tightly");
    let advised = import::read("a.svg", text.as_bytes(), "1.5".parse().unwrap()).unwrap();
    assert_a_bot_laps(&advised.track);
}

#[test]
fn any_polygon_that_is_accepted_is_lapped() {
    let (mut random, mut accepted, mut moved) = (StdRng::seed_from_u64(26), 0, 0);
    let count = std::env::var("SLIPFRAME_POLYGONS").map_or(150, |count| count.parse().unwrap());
    for _ in 0..count {
        // A loop with a thin finger, from any of its points.
        let [half, length] = [random.random_range(0.5..5.0), random.random_range(10.0..60.0)];
        let mut ring = vec![[0.0, -half], [half, 0.0], [half, length]];
        for step in 1..8 {
            let (angle, radius) =
                (f64::from(step) * std::f64::consts::FRAC_PI_4, random.random_range(25.0..70.0));
            ring.push([radius * angle.sin(), length + 60.0 - radius * angle.cos()]);
        }
        ring.extend([[-half, length], [-half, 0.0]]);
        ring.rotate_left(random.random_range(0..2) * random.random_range(0..12));
        if let Ok(import) = read("a.csv", &plain(&ring)) {
            println!("{ring:?} {:?}", import.notes);
            assert_a_bot_laps(&import.track);
            accepted += 1;
            moved += u32::from(english(&import.notes).contains("the start is moved"));
        }
    }
    assert!(accepted > count / 10 && moved > 0, "{accepted}, {moved}");
}

#[track_caller]
fn assert_a_bot_laps(track: &Track) {
    let options = RaceOptions { laps: 1, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(track.clone(), Tuning::standard(), options).unwrap();
    let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 0));
    let mut state = rules.initial_state();
    while (0..2).all(|seat| state.car(seat).finish_ms().is_none()) {
        assert!(state.clock_ms() < 300_000, "no finish");
        state = rules.advance_one_frame(&state, bots.each_mut().map(|bot| bot.drive(&state)));
    }
}
