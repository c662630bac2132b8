use super::*;

#[test]
fn the_same_oval_under_other_names_has_the_same_hash() {
    let reference = case("reference.csv");
    for name in ["telemetry.csv", "swapped.csv", "xyz.csv", "raceline.csv"] {
        assert_eq!(case(name).hash(), reference.hash(), "{name}");
    }
    assert_length(&case("feet.csv"), 507.0, 0.002);
    type Row = fn(f64, f64) -> String;
    let rows: [(&str, Row); 11] = [
        ("SessionTime,Status,X,Y,Source", |x, y| {
            format!("1,OnTrack,{:.0},{:.0},pos", x * 10.0, y * 10.0)
        }),
        ("Time,WorldPositionY,WorldPositionX", |x, y| format!("3,{y},{x}")),
        ("x_cm,y_cm", |x, y| format!("{},{}", x * 100.0, y * 100.0)),
        ("X (km),Y (km),Speed", |x, y| format!("{:.5},{:.5},9", x / 1000.0, y / 1000.0)),
        ("t,x,y\ns,mm,mm", |x, y| format!("1,{:.0},{:.0}", x * 1000.0, y * 1000.0)),
        ("x,y,left_wheel_speed,right_wheel_speed", |x, y| format!("{x},{y},20,21")),
        ("x,y,bandwidth,car_width", |x, y| format!("{x},{y},20,7")),
        ("x,y,z,w", |x, y| format!("{x},{y},0,8")),
        ("pos_x,pos_y,pos_z", |x, y| format!("{x},2,{}", -y)),
        ("a,b,height,speed", |x, y| format!("{x},{y},7,9")),
        ("x,y,lat,long", |x, y| format!("{x},{y},{},{}", x / 50.0, y / 50.0)),
    ];
    for (header, row) in rows {
        assert_eq!(
            track("a.csv", &table(header, &points(&reference), row)).hash(),
            reference.hash(),
            "{header}"
        );
    }
}

#[test]
fn widths_that_the_first_release_read_are_still_read() {
    let oval = points(&case("reference.csv"));
    let hash = |header, rest: &str| {
        track("a.csv", &table(header, &oval, |x, y| format!("{x},{y},{rest}"))).hash()
    };
    for header in
        ["x,y,w_trk_right,w_trk_left", "x,y,right_gap,left_gap", "E,N,B_re,B_li", "東,北,右幅,左幅"]
    {
        assert_eq!(hash(header, "4,5"), hash("", "4,5"), "{header}");
    }
    assert_eq!(
        hash("x,y,right,left,inner_x,inner_y,outer_x,outer_y", "4,5,0,0,1,1"),
        hash("", "4,5")
    );
    assert_eq!(hash("x,y,circuit_width", "9"), hash("", "4.5,4.5"));
}

#[test]
fn each_column_is_accounted_for() {
    let notes = read("a.csv", &case_text("telemetry.csv")).unwrap().notes;
    let told = r#"Columns: "pos_x" is x, "pos_y" is y. None is a width, so the road is 12 m wide. Ignored: "pos_z", "speed"."#;
    assert_eq!(english(&notes), told);
    let bare = table("", &points(&case("reference.csv")), |x, y| format!("{x},{y},4,5"));
    assert_noted("a.csv", &bare, "column 3 is the right width");
}

#[test]
fn a_named_column_is_never_taken_for_another() {
    let oval = points(&case("reference.csv"));
    for header in ["time,speed", "distance,elevation", "y,height"] {
        assert_refused(
            "a.csv",
            &table(header, &oval, |x, y| format!("{x},{y}")),
            "no two columns are named",
        );
    }
    assert_refused("cones.csv", &case_text("cones.csv"), "cone map");
    let colours =
        table("", &oval, |x, y| format!("{},{x},{y}", if x > 0.0 { "Blue" } else { "yellow" }));
    assert_refused("a.csv", &colours, "cone map");
}

#[test]
fn borders_give_the_road_between_them() {
    let ring = |radius: f64, count: u32| -> Vec<_> {
        let angles =
            (0..count).map(|step| f64::from(step) * std::f64::consts::TAU / f64::from(count));
        angles.map(|angle| [radius * angle.cos(), radius * angle.sin()]).collect()
    };
    let (inner, outer) = (ring(92.0, 90), ring(108.0, 130));
    let paired = table(
        "pos_x,pos_y,left_border_x,left_border_y,right_border_x,right_border_y",
        &ring(1.0, 90),
        |x, y| {
            format!(
                "{},{},{},{},{},{}",
                x * 95.0,
                y * 95.0,
                x * 92.0,
                y * 92.0,
                x * 108.0,
                y * 108.0
            )
        },
    );
    let mut uneven = "outer_x,outer_y,inner_x,inner_y\n".to_owned();
    for (index, [x, y]) in outer.iter().rev().enumerate() {
        let other = inner.get(index).map_or(",".to_owned(), |[x, y]| format!("{x},{y}"));
        uneven += &format!("{x},{y},{other}\n");
    }
    let labelled = table("side,x,y", &inner, |x, y| format!("left,{x},{y}"))
        + &table("", &outer, |x, y| format!("RIGHT,{x},{y}"));
    for text in [paired, uneven, labelled] {
        let road = track("a.csv", &text);
        assert_length(&road, 628.3, 0.003);
        let widths = road.centre_line().iter().map(|it| it.left + it.right);
        assert!(
            is_anticlockwise(&road) && widths.into_iter().all(|mm| (15_800..16_200).contains(&mm))
        );
    }
}

#[test]
fn a_long_list_of_ignored_columns_is_cut_short() {
    let ring = points(&case("reference.csv"));
    let wide = table("x_cm,y_cm,a,b,c,e,f,g,h,i,j", &ring, |x, y| format!("{x:.0}00,{y:.0}00"));
    assert_noted("a.csv", &wide, r#"Columns: "x_cm" times 0.01 is x, "y_cm" times 0.01 is y."#);
    assert_noted("a.csv", &wide, r#"Ignored: "a", "b", "c", "e", "f", "g", "h", "i" and more."#);
}
