use rand::{Rng, SeedableRng, rngs::StdRng};
use slipframe_tracks::Point;
use slipframe_tracks::design::{self, Curve, Draft, ItemKind, edits};

use super::*;

fn draft_of(name: &str) -> Draft {
    design::copy_of(&Track::built_in(name).unwrap())
}

#[test]
fn a_saved_draft_opens_as_it_was() {
    for name in Track::built_in_names() {
        let (draft, built_in) = (draft_of(name), Track::built_in(name).unwrap());
        let text = design::to_toml(&draft);
        assert_eq!(design::read(&text).unwrap(), draft);
        assert_eq!(track("a.toml", &text).hash(), design::check(&draft).unwrap().hash());
        assert!(name.ends_with("reversed") || track("a.toml", &text).hash() == built_in.hash());
    }
}

#[test]
fn any_track_becomes_a_few_points_that_follow_it() {
    for name in Track::built_in_names().take(12) {
        let given = Track::built_in(name).unwrap().scaled("1.5".parse().unwrap()).unwrap();
        let draft = design::copy_of(&given);
        let (copy, curve) = (design::check(&draft).unwrap(), Curve::of(&draft));
        let stray = |gate: &slipframe_rules::Gate| {
            curve.locate(<(f64, f64)>::from(gate.centre().to_num()).into()).unwrap().offset.abs()
        };
        assert!(given.gates().iter().map(stray).all(|metres| metres < 1.2), "{name}");
        assert!(draft.knots.len() < 70, "{name}: {}", draft.knots.len());
        assert_length(&copy, length_m(&given), 0.005);
        assert_eq!(
            (copy.patches().len(), copy.obstacles().len()),
            (given.patches().len(), given.obstacles().len())
        );
    }
}

#[test]
fn a_copy_of_a_kart_track_is_as_long() {
    let kart = Track::built_in("switchback").unwrap().scaled("0.45".parse().unwrap()).unwrap();
    assert_length(&design::check(&design::copy_of(&kart)).unwrap(), length_m(&kart), 0.01);
}

#[test]
fn a_rough_stroke_becomes_a_track_wherever_it_ends() {
    let mut random = StdRng::seed_from_u64(1);
    for turns in [0.88, 1.0, 1.12] {
        for is_eight in [false, true] {
            let stroke = (0..300).map(|step| {
                let angle = f64::from(step) / 300.0 * turns * std::f64::consts::TAU;
                let y = if is_eight { (2.0 * angle).sin() } else { angle.sin() };
                Point::new(
                    200.0 * angle.cos() + random.random_range(-2.0..2.0),
                    110.0 * y + random.random_range(-2.0..2.0),
                )
            });
            let knots = design::sketched(&stroke.collect::<Vec<_>>(), 0.64).unwrap();
            assert!(knots.len() < 30, "{}", knots.len());
            let drawn = design::check(&Draft { knots, ..Draft::default() }).unwrap();
            assert_eq!(drawn.gates().iter().any(|gate| gate.level() > 0), is_eight);
            assert_two_bots_lap(&drawn);
        }
    }
    assert!(design::sketched(&[Point::ZERO, Point::new(5.0, 5.0)], 0.64).is_none());
}

#[test]
fn what_is_on_the_road_stays_where_it_was_put() {
    let draft = draft_of("depot");
    let (curve, first) = (Curve::of(&draft), edits::places(&draft).next().unwrap());
    let spot = |along| curve.locate(curve.at(along, 0.0).unwrap().0).unwrap();
    let draft = edits::paint(&draft, ItemKind::Ice, spot(100.0), -40.0);
    let obstacles = |draft: &Draft| -> Vec<_> {
        let (curve, items) = (Curve::of(draft), draft.items.iter());
        items
            .filter(|it| it.kind == ItemKind::Obstacle)
            .map(|it| curve.middle_of(it).unwrap())
            .collect()
    };
    let iced_m = |draft: &Draft| {
        draft
            .items
            .iter()
            .filter(|it| it.kind == ItemKind::Ice)
            .map(|it| (it.numbers[1] - it.numbers[0]) / 1000)
            .sum::<i64>()
    };
    for changed in [
        edits::reverse(&draft),
        edits::start_at(&draft, spot(80.0)),
        edits::add_knot(&draft, spot(30.0)),
        edits::move_knot(&draft, 0, first + slipframe_tracks::Vec2::new(-9.0, -3.0)),
    ] {
        assert_ne!(changed.knots, draft.knots);
        assert!(
            obstacles(&draft)
                .iter()
                .zip(obstacles(&changed))
                .all(|(was, is)| was.distance(is) < 0.5)
        );
        assert!((38..=41).contains(&iced_m(&changed)), "{:?}", changed.items);
    }
}

#[test]
fn no_edit_gives_a_draft_that_cannot_be_saved() {
    let mut random = StdRng::seed_from_u64(2);
    let mut draft = draft_of("orchard");
    for _ in 0..400 {
        let to = Point::new(random.random_range(-200.0..200.0), random.random_range(-200.0..200.0));
        let (at, index) =
            (Curve::of(&draft).locate(to).unwrap(), random.random_range(0..draft.knots.len()));
        draft = match random.random_range(0..8) {
            0 => edits::move_knot(&draft, index, to),
            1 => edits::add_knot(&draft, at),
            2 => edits::start_at(&draft, at),
            3 => edits::reverse(&draft),
            4 => edits::paint(&draft, ItemKind::Dirt, at, to.x),
            5 => edits::place_item(&draft, at, random.random::<bool>().then_some(1000)),
            _ if draft.knots.len() > edits::MIN_KNOTS => edits::remove_knot(&draft, index),
            _ => draft,
        };
        draft.items.truncate(12);
        assert_eq!(design::read(&design::to_toml(&draft)).unwrap(), draft);
    }
}

#[test]
fn a_fault_is_placed_on_the_map() {
    let fault = |text: &str| design::check(&design::read(text).unwrap()).unwrap_err();
    let square = "points = [[1000, 0], [1200, 0], [1200, 200], [1000, 200, 12]]";
    let narrow = fault(&square.replace("12]", "3]"));
    assert_eq!(
        (narrow.at, narrow.remedy.english()),
        (Some(Point::new(1000.0, 200.0)), "Widen the road here.")
    );
    let blocked = fault(&format!("{square}\nobstacles = [[5, 0, 1]]"));
    assert!(blocked.at.unwrap().distance(Point::new(1000.0, 0.0)) < 6.0, "{blocked:?}");
    let flat = fault(
        "points = [[700, -9], [1300, 9], [1400, 90], [1500, 0], [1400, -90], [1300, -9], [700, 9], [600, 90], [500, 0], [600, -90]]",
    );
    assert!(
        flat.remedy.english().contains("squarely") && (700.0..1300.0).contains(&flat.at.unwrap().x),
        "{flat:?}"
    );
}

#[test]
fn a_hand_written_file_keeps_its_comments_with_what_they_are_about() {
    let typed = "# My track\nName = 'Mine'  # for now\n# my best\nauthor_time = 20\nRun-Off = 4.0\n\nPOINTS = [  # clockwise\n  [0, 0], [120, 0],  # the straight\n  # the top\n  [150, 100],\n  [40, 80, 10],  # narrow\n  [-70, 5]  # home\n]\ndirt = [[10, 20]] # mud\n# The end\n";
    let draft = design::read(typed).unwrap();
    assert_eq!(design::updated_toml(typed, &draft).unwrap(), typed);

    let mut changed = edits::remove_knot(&edits::move_knot(&draft, 3, Point::new(44.0, 88.5)), 2);
    (changed.author_ms, changed.run_off, changed.items) = (None, 5000, Vec::new());
    for newline in ["\n", "\r\n"] {
        let saved = design::updated_toml(&typed.replace('\n', newline), &changed).unwrap();
        assert_eq!(design::read(&saved).unwrap(), changed);
        for kept in typed.lines().filter_map(|line| Some(&line[line.find('#')?..])) {
            assert!(saved.contains(&format!("{kept}{newline}")), "{kept:?} is not in\n{saved}");
        }
        for kept in [
            "Name = 'Mine'  # for now",
            "Run-Off = 5",
            "[120, 0], # the straight",
            "[44, 88.5, 10], # narrow",
        ] {
            assert!(saved.contains(kept), "{kept:?} is not in\n{saved}");
        }
    }
}
