use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

/// A receiver that waits in the pits, and then goes round `laps` times at about 25 m/s.
fn log(track: &Track, laps: f64, hertz: f64, noise_m: f64, seed: u64) -> Vec<[f64; 2]> {
    let mut random = StdRng::seed_from_u64(seed);
    let gates: Vec<[f64; 2]> = track.gates().iter().map(|gate| gate.centre().to_num()).collect();
    let (mut fixes, mut drift, mut along) = (Vec::new(), [0.0; 2], 0.0);
    while along < laps * gates.len() as f64 {
        let [from, to] = [0, 1].map(|step| gates[(along as usize + step) % gates.len()]);
        let mut normal = || (0..12).map(|_| random.random::<f64>() - 0.5).sum::<f64>();
        drift =
            drift.map(|metres: f64| metres * (1.0 - 0.03 / hertz) + normal() * 0.3 / hertz.sqrt());
        let stray = if fixes.len() % 211 == 210 { 400.0 } else { 0.0 };
        fixes.push([0, 1].map(|axis| {
            from[axis]
                + (to[axis] - from[axis]) * along.fract()
                + drift[axis]
                + normal() * noise_m
                + stray
        }));
        if fixes.len() as f64 > 8.0 * hertz {
            along += (12.0 + 3.0 * (along / 37.0).sin()) / hertz;
        }
    }
    fixes
}

fn gpx(fixes: &[[f64; 2]]) -> String {
    let row = |x, y| {
        let [lon, lat] = degrees([x, y]);
        format!(r#"<trkpt lat="{lat:.7}" lon="{lon:.7}"><ele>3</ele></trkpt>"#)
    };
    table("<gpx><trk><trkseg>", fixes, row) + "</trkseg></trk></gpx>"
}

#[test]
fn noisy_laps_give_one_that_bots_can_drive() {
    let circuits = ["knot", "comet", "switchback"]
        .map(|name| Track::built_in(name).unwrap().scaled("2".parse().unwrap()).unwrap());
    for (seed, circuit) in (0..).zip(&circuits) {
        for (laps, hertz, noise_m) in [
            (3.4, 10.0, 1.5),
            (5.0, 1.0, 2.5),
            (1.3, 5.0, 1.0),
            (2.1, 25.0, 3.0),
            (1.0, 10.0, 0.5),
            (4.0, 10.0, 0.0),
        ] {
            println!("{circuit:?}: {laps} laps at {hertz} Hz with {noise_m} m");
            let lap = track("a.gpx", &gpx(&log(circuit, laps, hertz, noise_m, seed)));
            assert_length(&lap, length_m(circuit), 0.03);
            assert_two_bots_lap(&lap);
        }
    }
}

#[test]
fn noise_does_not_lengthen_one_lap_in_metres() {
    let (oval, mut random) = (Track::built_in("oval").unwrap(), StdRng::seed_from_u64(1));
    let shaken =
        points(&oval).into_iter().map(|point| point.map(|it| it + random.random_range(-1.5..1.5)));
    let text = table("t,x,y", &shaken.collect::<Vec<_>>(), |x, y| format!("0,{x},{y}"));
    assert_length(&track("a.csv", &text), length_m(&oval), 0.02);
}

#[test]
fn telemetry_of_several_laps_gives_one_and_says_so() {
    let oval = Track::built_in("oval").unwrap();
    let text =
        table("pos_x,pos_y", &log(&oval, 3.5, 20.0, 0.0, 1), |x, y| format!("{x:.3},{y:.3}"));
    let Import { track, notes, .. } = read("a.csv", &text).unwrap();
    assert_length(&track, length_m(&oval), 0.02);
    assert!(english(&notes).contains("the mean of 3 laps"), "{notes:?}");
}

#[test]
fn a_log_with_more_rows_than_a_track_may_have_points_gives_its_lap() {
    let circuit = Track::built_in("comet").unwrap().scaled("2".parse().unwrap()).unwrap();
    let fixes = log(&circuit, 20.0, 60.0, 0.3, 1);
    assert!(fixes.len() > 100_002);
    let rows = table("time,lat,lon", &fixes, |x, y| {
        let [lon, lat] = degrees([x, y]);
        format!("0,{lat:.7},{lon:.7}")
    });
    for (name, text) in [("a.csv", rows), ("a.gpx", gpx(&fixes))] {
        assert_length(&track(name, &text), length_m(&circuit), 0.03);
    }
}

#[test]
fn the_drive_to_the_circuit_is_left_out_of_a_days_log() {
    let circuit = Track::built_in("comet").unwrap();
    let drive = (0..3000)
        .map(|step| f64::from(step) * 20.0)
        .map(|far| [900.0 + far, 800.0 * (far / 5000.0).sin()]);
    let [there, home] = [drive.clone().rev().collect(), drive.collect()];
    let day = [there, log(&circuit, 4.0, 5.0, 0.5, 1), home].map(|fixes: Vec<_>| gpx(&fixes));
    assert_length(
        &track("a.gpx", &day.concat().replace("</gpx><gpx>", "")),
        length_m(&circuit),
        0.03,
    );
}
