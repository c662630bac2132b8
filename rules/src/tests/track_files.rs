use super::*;

const HEADER: &str = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n";
const ROWS: &str = "0.5,0,6.25,5.5
1100.125,-2.5,6,5.5
1200,80.75,6,5.5
1100,160,7,5.5
0,160,6,5.5
-80,80,6,5.5
";

fn read(text: &str) -> Result<Track, String> {
    Track::parse("dir/Test.csv", text, Scale::default()).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(result: Result<Track, impl ToString>, words: &str) {
    let message = result.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[test]
fn files_as_people_save_them_give_the_same_hash() {
    let clean = format!("{HEADER}{ROWS}");
    let german = clean.replace(',', ";").replace('.', ",");
    let each_row = |edit: fn(Vec<&str>) -> String| -> String {
        clean
            .lines()
            .map(|line| edit(line.trim_start_matches("# ").split(',').collect()) + "\n")
            .collect()
    };
    let spellings = [
        format!("\u{feff}{clean}"),
        format!("\u{feff}{ROWS}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(',', " , "),
        clean.replace(',', "\t"),
        clean.replace(',', "   "),
        clean.replace('\n', "\n\n,,,\n  \n"),
        clean.replace('\n', ",\n"),
        clean.to_uppercase(),
        clean.trim_end().to_owned(),
        format!("My circuit, 2, 2024\n# surveyed in May\n\n{clean}# the end\n"),
        format!("My circuit 2024\n{ROWS}"),
        format!("{HEADER}m,m,m,m\n{ROWS}"),
        format!("{clean}0.50,0.0,6.25,5.5\n"),
        format!("sep=;\n{german}"),
        german.replace("1100,125", "1.100,125"),
        german.replace(';', "\t"),
        clean.replace("1100.125", "\"1,100.125\"").replace("80.75", "8.075e+01"),
        each_row(|cells| format!("\"{}\"", cells.join("\",\"").replace('.', ","))),
        each_row(|cells| format!("{},note,{},{},{}", cells[3], cells[1], cells[0], cells[2])),
        german,
    ];
    let expected = read(&clean).unwrap();
    assert_eq!((expected.name(), expected.point_count()), ("Test", 6));
    for text in spellings {
        assert_eq!(read(&text).map(|track| track.hash()), Ok(expected.hash()), "{text}");
    }
    assert_ne!(read(&clean.replace("6.25", "6.251")).unwrap().hash(), expected.hash());
}

#[test]
fn the_third_column_is_the_right_width() {
    let gate = read("0,0,3,9\n200,0,3,9\n200,99,3,9\n-99,99,3,9\n-99,0,3,9").unwrap().gates()[0];
    assert_between(gate.road_edge(Side::Left).y - gate.centre().y, 9, 9);
    assert_between(gate.road_edge(Side::Right).y - gate.centre().y, -3, -3);
}

#[test]
fn one_width_column_or_none_gives_an_even_road() {
    let hash = |header: &str, widths: &str| {
        let rows = ["0,0", "90,0", "90,90", "0,90"].map(|point| format!("{point}{widths}\n"));
        read(&format!("{header}\n{}", rows.concat())).unwrap().hash()
    };
    assert_eq!(hash("X (m),Y (m),Width (m)", ",9"), hash("", ",4.5,4.5"));
    assert_eq!(hash("x,y", ""), hash("", ",6,6"));
}

#[test]
fn a_bad_file_names_its_line_and_cause() {
    let with_row = |row: &str| {
        read(&format!("{HEADER}\n{}", ROWS.replace("1200,80.75,6,5.5", row)).replace('\n', "\r\n"))
    };
    assert_refused(with_row("NaN,80,6,5"), "line 5: x is \"NaN\", which is not a number");
    assert_refused(with_row("#REF!,80,6,5"), "line 5: x is \"#REF!\"");
    assert_refused(with_row("1200,80,6"), "line 5: the left width is missing");
    assert_refused(with_row("1200,80,-0.5,9"), "line 5: a width is negative: -0.5 m");
    assert_refused(
        with_row("1200,80,1.1,1.1"),
        "line 5: the road is 2.2 m wide, too narrow for two cars",
    );
    assert_refused(with_row("1200,80,1.1,1.1"), "try --scale 5");
    assert_refused(with_row("1200,80,31,6"), "line 5: the road reaches 31 m");
    assert_refused(
        with_row("1200,80,75,6,5,5"),
        "line 5: the row has more than the file's 4 columns",
    );
    assert_refused(
        with_row("1200,\"80,75\",6,5"),
        "line 5: y is \"80,75\", but the file's decimal mark is '.'",
    );
    assert_refused(with_row("999999999,80,6,5"), "longer than 100 km");
    assert_refused(read(&format!("nan,nan,6,6\n{ROWS}")), "line 1: x is \"nan\"");
    assert_refused(read(""), "too few points");
    assert_refused(read("0,0,6,6\n90,0,6,6\n0,90,6,6\n0,0,6,6"), "too few points");
    assert_refused(read("0,0,6\n90,0,6"), "line 1: 3 columns are ambiguous");
    assert_refused(read("x,y,left\n90,0,6"), "line 1: \"left\" is the width to one side");
    assert_refused(read("0,0\n9,0\n9,9\n0,9"), "the lap is 36 m long");
    assert_refused(read("0,0\n100,0\n200,0\n100,0"), "doubles back");
    let arc: String =
        (0..100).map(|step| format!("{},{},6,6\n", step * 5, step * step / 20)).collect();
    assert_refused(read(&arc), "line 100: the loop is open");
}

#[test]
fn a_bad_toml_file_names_its_line_and_cause() {
    let read = |line: &str| {
        Track::parse(
            "a.TOML",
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
        Track::parse("a.toml", "points = [\n[0, 0],\n[1]]", Scale::default()),
        "line 3: a point is [x, y]",
    );
}

/// A square with this many points, `step_mm` apart, far from the origin as map coordinates are.
fn square(points: i64, step_mm: i64) -> String {
    let side = points / 4;
    let corner = |index: i64| {
        let along = index % side;
        let [x, y] = [[along, 0], [side, along], [side - along, side], [0, side - along]]
            [(index / side) as usize];
        [500_000_000 + x * step_mm, 5_400_000_000 + y * step_mm, 6_000, 6_000]
    };
    csv(&(0..points).map(corner).collect::<Vec<_>>())
}

#[test]
fn the_largest_track_loads_and_stays_small_and_a_larger_one_is_refused() {
    let track = read(&square(100_000, 1000)).unwrap();
    assert_eq!(track.length_mm(), 100_000_000);
    let mut race = Race::started(track, MAX_LAPS);
    let bytes = postcard::to_stdvec(&race.rules).unwrap();
    assert!(bytes.len() < 1 << 20, "{} bytes", bytes.len());
    let lap = race.lap_gates();
    race.place(1, 98 * lap + lap / 2, Fixed::ZERO, 50);
    race.hold([THROTTLE.with_fire(true); 2], 120);

    assert_refused(read(&square(100_004, 500)), "more than 100,000 points");
    assert_refused(read(&square(400, 251_000)), "longer than 100 km");
    assert_refused(read(&" ".repeat(Track::MAX_FILE_BYTES + 1)), "larger than");
    assert_refused(read(&"0,0\n60,0\n60,60\n0,60\n".repeat(400)), "too many times");
}

#[test]
fn scaling_resizes_and_stops_widening_at_60_metres() {
    let track = read(ROWS).unwrap();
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
fn barriers_never_cross_even_round_corners_tighter_than_the_road() {
    let tight = read(
        "0,0,11,11\n150,0,11,11\n150,9,11,11\n60,9,11,11\n60,70,11,11\n-40,70,11,11\n-40,0,11,11",
    );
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
