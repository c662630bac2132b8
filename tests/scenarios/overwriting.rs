//! No command replaces someone's file unasked, and none replaces what it reads.

use crate::harness::{SERVER, World, binary, in_repository, isolated};

fn give_drawing(world: &World) {
    std::fs::copy(in_repository("tests/cases/tracks/lap.svg"), world.path("mine.svg")).unwrap();
    world.lab("track convert mine.svg mine.toml").success();
}

fn text_of(world: &World, name: &str) -> String {
    std::fs::read_to_string(world.path(name)).unwrap()
}

#[test]
fn the_drawing_that_a_track_was_made_from_is_replaced_only_when_asked() {
    let world = World::new();
    give_drawing(&world);
    let drawing = text_of(&world, "mine.svg");
    world.lab("track check mine.toml --svg mine.svg").assert_fails(2, "--overwrite");
    assert_eq!(text_of(&world, "mine.svg"), drawing);
    world.lab("track check mine.toml --svg mine.svg --overwrite").success();
    assert_ne!(text_of(&world, "mine.svg"), drawing);
}

#[test]
fn our_own_picture_is_drawn_over_until_someone_edits_it() {
    let world = World::new();
    for (track, label) in [("knot", ">Knot, "), ("oval", ">Oval, ")] {
        world.lab(&format!("track check {track} --svg map.svg")).success();
        assert!(text_of(&world, "map.svg").contains(label));
    }
    let edited = text_of(&world, "map.svg").replace(">Oval, ", ">Our club's oval, ");
    std::fs::write(world.path("map.svg"), &edited).unwrap();
    world.lab("track check oval --svg map.svg").assert_fails(2, "--overwrite");
    assert_eq!(text_of(&world, "map.svg"), edited);
}

#[test]
fn an_export_replaces_a_file_only_when_asked() {
    let world = World::new();
    world.lab("run --laps 1 --record race.slip").success();
    let export = world.lab("replay export race.slip --output inputs.csv").success();
    assert_eq!(text_of(&world, "inputs.csv"), export["csv"]);
    std::fs::write(world.path("inputs.csv"), "mine").unwrap();
    world.lab("replay export race.slip --output inputs.csv").assert_fails(2, "--overwrite");
    assert_eq!(text_of(&world, "inputs.csv"), "mine");
    world.lab("replay export race.slip --output inputs.csv --overwrite").success();
    assert_eq!(text_of(&world, "inputs.csv"), export["csv"]);
}

#[test]
fn no_command_replaces_its_own_input_by_any_name() {
    isolated(|world| {
        give_drawing(world);
        try_to_replace_inputs(world);
    });
}

fn try_to_replace_inputs(world: &World) {
    world.lab("run --laps 1 --record race.slip").success();
    let inputs = world.lab("replay export race.slip").success();
    std::fs::write(world.path("inputs.csv"), inputs["csv"].as_str().unwrap()).unwrap();
    slipframe_netcode::league::PlayerKey::open(&world.path("ada.key")).unwrap();
    let server = format!("--server {SERVER}");
    let mut replaced = Vec::new();
    for (program, command, input) in [
        ("slipframe-lab", "track convert mine.toml --scale 2", "mine.toml"),
        ("slipframe-lab", "track check mine.svg --svg", "mine.svg"),
        ("slipframe-lab", "run --laps 1 --track mine.toml --record", "mine.toml"),
        ("slipframe-lab", "run --like race.slip --seed 5 --record", "race.slip"),
        ("slipframe-lab", "replay export race.slip --output", "race.slip"),
        ("slipframe-lab", "run --laps 1 --inputs inputs.csv --record", "inputs.csv"),
        (
            "slipframe-lab",
            &format!("peer {server} --room TEST --track mine.toml --record"),
            "mine.toml",
        ),
        ("slipframe-lab", &format!("peer {server} --ranked --key ada.key --record"), "ada.key"),
        ("slipframe-lab", &format!("trial {server} --track mine.toml --record"), "mine.toml"),
        ("slipframe-lab", &format!("trial {server} --key ada.key --record"), "ada.key"),
        (
            "slipframe",
            &format!("race {server} --room TEST --track mine.toml --record"),
            "mine.toml",
        ),
    ] {
        let (before, names) = (std::fs::read(world.path(input)).unwrap(), ["./", "soft-", "hard-"]);
        let [_, soft, hard] = names.map(|prefix| world.path(&format!("{prefix}{input}")));
        std::os::unix::fs::symlink(input, &soft).unwrap();
        std::fs::hard_link(world.path(input), &hard).unwrap();
        for prefix in names {
            let command = format!("{command} {prefix}{input} --overwrite");
            let mut command = world.command(binary(program), &command);
            let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output();
            let is_refused =
                String::from_utf8_lossy(&output.unwrap().stderr).contains("also reads");
            if !is_refused || std::fs::read(world.path(input)).unwrap() != before {
                replaced.push(format!("{:?}", command.get_args()));
                std::fs::write(world.path(input), &before).unwrap();
            }
        }
        [soft, hard].into_iter().for_each(|link| std::fs::remove_file(link).unwrap());
    }
    assert_eq!(replaced, [""; 0]);
}
