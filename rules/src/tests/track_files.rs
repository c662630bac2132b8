use super::*;

#[track_caller]
fn assert_refused(result: Result<Track, impl ToString>, words: &str) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// Points in metres, on a road of this width to each side.
fn road(points: &[[i64; 2]], half_width: i64) -> Result<Track, TrackError> {
    let point = |&[x, y]: &[i64; 2]| [x, y, half_width, half_width].map(|metres| metres * 1000);
    along(&points.iter().map(point).collect::<Vec<_>>())
}

#[test]
fn a_bad_toml_file_names_its_line_and_cause() {
    let read = |line: &str| {
        Track::from_toml(
            "a",
            &format!("\n{line}\npoints = [[0, 0], [90, 0],\n[90, 90], [0, 90]]"),
            Scale::default(),
        )
    };
    assert_eq!(read("Width = 1_2.0").unwrap().hash(), read("name = 'Other'").unwrap().hash());
    assert_refused(read("widht = 12"), "line 2: \"widht\" is not a key");
    assert_refused(read("width = nan"), "line 2: width must be a number");
    assert_refused(read("width = 12,5"), "line 2: this is not valid TOML");
    assert_refused(read("run_off = 16"), "run_off is 16 m");
    assert_refused(read(&format!("name = {}", "[".repeat(100_000))), "not valid TOML");
    assert_refused(
        Track::from_toml("a", "points = [\n[0, 0],\n[1]]", Scale::default()),
        "line 3: a point is [x, y]",
    );
}

/// A square with this many points, `step_mm` apart, far from the origin as map coordinates are.
fn square(points: i64, step_mm: i64) -> Result<Track, TrackError> {
    let side = points / 4;
    let corner = |index: i64| {
        let along = index % side;
        let [x, y] = [[along, 0], [side, along], [side - along, side], [0, side - along]]
            [(index / side) as usize];
        [500_000_000 + x * step_mm, 5_400_000_000 + y * step_mm, 6_000, 6_000]
    };
    along(&(0..points).map(corner).collect::<Vec<_>>())
}

#[test]
fn the_largest_track_loads_and_stays_small_and_a_larger_one_is_refused() {
    let track = square(100_000, 1000).unwrap();
    assert_eq!(track.length_mm(), 100_000_000);
    let mut race = Race::started(track, MAX_LAPS);
    let bytes = postcard::to_stdvec(&race.rules).unwrap();
    assert!(bytes.len() < 1 << 20, "{} bytes", bytes.len());
    let lap = race.lap_gates();
    race.place(1, 98 * lap + lap / 2, Fixed::ZERO, 50);
    race.hold([THROTTLE.with_fire(true); 2], 120);

    assert_refused(square(100_004, 500), "more than 100,000 points");
    assert_refused(square(400, 251_000), "longer than 100 km");
    let laps = [[0, 0], [60, 0], [60, 60], [0, 60]].repeat(400);
    assert_refused(road(&laps, 6), "too many times");
}

#[test]
fn scaling_resizes_and_stops_widening_at_60_metres() {
    let track =
        road(&[[0, 0], [1100, -2], [1200, 80], [1100, 160], [0, 160], [-80, 80]], 6).unwrap();
    let scaled = |scale: &str| track.scaled(scale.parse().unwrap()).unwrap();
    assert_eq!(scaled("0,5").length_mm() / 1000, track.length_mm() / 2000);
    assert_eq!(scaled("1.0").hash(), track.hash());
    let gate = scaled("10").gates()[100];
    assert_between(
        (gate.road_edge(Side::Left) - gate.road_edge(Side::Right)).length() * 10,
        599,
        601,
    );
    for scale in ["0", "-1", "1001", "nan", ""] {
        assert!(scale.parse::<Scale>().is_err(), "{scale}");
    }
}

#[test]
fn an_advised_scale_is_the_one_that_typing_it_gives() {
    for thousandths in (1..3000).chain([999_999, 1_000_000]) {
        let typed = format!("{}.{:03}", thousandths / 1000, thousandths % 1000);
        assert_eq!(Scale::from_thousandths(thousandths), Some(typed.parse().unwrap()), "{typed}");
    }
    assert_eq!([0, 1_000_001].map(Scale::from_thousandths), [None; 2]);
}

#[test]
fn barriers_never_cross_even_round_corners_tighter_than_the_road() {
    let tight = road(&[[0, 0], [150, 0], [150, 9], [60, 9], [60, 70], [-40, 70], [-40, 0]], 11);
    for track in Track::built_in_names().filter_map(Track::built_in).chain([tight.unwrap()]) {
        let gates = track.gates();
        let wall = |index: usize, side| {
            (
                gates[index].level(),
                gates[index].barrier(side),
                gates[(index + 1) % gates.len()].barrier(side),
            )
        };
        let walls: Vec<_> =
            (0..gates.len()).flat_map(|index| Side::BOTH.map(|side| wall(index, side))).collect();
        let splits = |from: Vec2, to: Vec2, ends: [Vec2; 2]| {
            ends.map(|end| (to - from).cross(end - from).signum()).iter().product::<i32>() < 0
        };
        for &(level, a, b) in &walls {
            for &(_, c, d) in
                walls.iter().filter(|wall| wall.0 == level && wall.1.is_within(Fixed::int(30), a))
            {
                assert!(!(splits(a, b, [c, d]) && splits(c, d, [a, b])), "{track:?} at {a:?}");
            }
        }
    }
}
