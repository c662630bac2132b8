//! CSV files in metres, however they were saved.

use slipframe_rules::{Side, Track};

const HEADER: &str = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n";
const ROWS: &str = "0.5,0,6.25,5.5
1100.125,-2.5,6,5.5
1200,80.75,6,5.5
1100,160,7,5.5
0,160,6,5.5
-80,80,6,5.5
";

fn read(text: &str) -> Result<Track, String> {
    super::read("Test.csv", text).map(|import| import.track)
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
    assert_eq!((gate.road_edge(Side::Left) - gate.centre()).to_num::<f64>()[1], 9.0);
    assert_eq!((gate.road_edge(Side::Right) - gate.centre()).to_num::<f64>()[1], -3.0);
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
