//! A program that is killed in mid-race and started again goes back into that race.

use crate::harness::{
    MID_RACE, Program, SERVER, World, assert_race_finished, assert_won_by_forfeit, isolated,
};
use nix::sys::signal::Signal::SIGKILL;
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

const NAMES: [&str; 2] = ["Ada", "Bob"];

fn kill(program: Program) {
    program.signal(SIGKILL);
    assert_eq!(program.finish().code, None);
}

/// Kills one of the two in mid-race, and starts it again once the other has missed it. `start` starts
/// the player with this name, who records into `NAME.slip`.
fn assert_rejoins(world: &World, crasher: usize, start: impl Fn(&str) -> Program) {
    let first = start("Ada");
    first.wait_for_log("waiting for a player");
    let mut players = vec![first, start("Bob")];
    world.wait_for_frame(&format!("{}.slip", NAMES[crasher]), MID_RACE);
    kill(players.remove(crasher));
    let survivor = players.remove(0);
    std::thread::sleep(std::time::Duration::from_secs(2));
    let returned = start(NAMES[crasher]);
    returned.wait_for_log("rejoined the match");
    let [returned, survivor] = assert_race_finished(world, &[returned.finish(), survivor.finish()]);

    assert!(returned["replay"].as_str().unwrap().ends_with(&format!("{}.slip", NAMES[crasher])));
    assert!(survivor["apart_frames"].as_u64() > Some(60), "{survivor}");
    let files = world.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(files.filter(|path| path.extension().is_some_and(|it| it == "slip")).count(), 2);
    let replay = Replay::<RaceFrameRules>::load(&world.path("Ada.slip")).unwrap();
    let seat = replay.players().iter().position(|name| name == NAMES[crasher]).unwrap();
    let inputs = Vec::from_iter(replay.inputs()[MID_RACE as usize..].iter().map(|it| it[seat]));
    let hands_off =
        inputs.windows(100).position(|run| run.iter().all(|it| !it.throttle() && it.steer() == 0));
    assert!(inputs[hands_off.unwrap()..].iter().any(|it| it.throttle()), "it never drove again");
}

fn in_a_room(world: &World, crasher: usize, flags: &str) {
    let _server = world.server();
    let start =
        |name: &str| world.peer(&format!("--laps 1 --name {name} --record {name}.slip {flags}"));
    assert_rejoins(world, crasher, start);
}

#[test]
fn the_host_of_a_room_rejoins() {
    isolated(|world| in_a_room(world, 0, ""));
}

#[test]
fn the_guest_of_a_room_rejoins_through_the_server() {
    isolated(|world| in_a_room(world, 1, "--path server"));
}

#[test]
fn a_stranger_from_quick_match_rejoins() {
    isolated(|world| {
        let _server = world.server();
        assert_rejoins(world, 1, |name| {
            let flags = format!("--server {SERVER} --laps 1 --name {name} --record {name}.slip");
            world.start("slipframe-lab", &format!("peer --json --quick {flags}"))
        });
    });
}

fn by_invitation(world: &World, crasher: usize) {
    assert_rejoins(world, crasher, |name| {
        let way = match std::fs::read_to_string(world.path("invitation")) {
            Ok(invitation) if name == "Bob" => format!("--invitation {invitation}"),
            _ => "--invite invitation".to_owned(),
        };
        let flags = format!("--laps 1 --name {name} --record {name}.slip {way}");
        world.start("slipframe-lab", &format!("peer --json {flags}"))
    });
}

#[test]
fn a_host_with_no_server_rejoins() {
    isolated(|world| by_invitation(world, 0));
}

#[test]
fn an_invited_guest_rejoins() {
    isolated(|world| by_invitation(world, 1));
}

#[test]
fn a_ranked_player_rejoins() {
    isolated(|world| {
        let _league = world.league("");
        assert_rejoins(world, 1, |name| {
            world.bot(name, &format!("peer --ranked --room PAIR --record {name}.slip"))
        });
    });
}

#[test]
fn nobody_else_gets_the_seat_of_a_player_who_has_crashed() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host("--laps 9 --record Ada.slip");
        let guest = world.peer("--name Bob");
        world.wait_for_frame("Ada.slip", MID_RACE);
        kill(guest);
        // The same name and command, from another computer.
        World::new().peer("--name Bob").finish().assert_fails(1, "full");
        assert_won_by_forfeit(world, &host.finish(), 0);
    });
}

/// The example game. `ways` are the host's and the guest's first arguments.
fn tug_of_war(world: &World, ways: [&str; 2], crasher: usize) {
    let start = |seat: usize| {
        world.start("examples/tug_of_war", &format!("{} {}.slip", ways[seat], NAMES[seat]))
    };
    let mut players = vec![start(0), start(1)];
    world.wait_for_frame(&format!("{}.slip", NAMES[crasher]), 60);
    kill(players.remove(crasher));
    let [returned, survivor] = [start(crasher), players.remove(0)].map(Program::finish);
    let results = [&returned, &survivor].map(|it| it.stdout.lines().next().unwrap_or(&it.stderr));
    assert!(results[0].starts_with("finished") && results[0] == results[1], "{results:?}");
    for name in NAMES {
        let tool = |command: &str| {
            world.start("examples/tug_of_war", &format!("{command} {name}.slip")).finish().stdout
        };
        assert!(tool("verify").contains(results[0]));
        assert!(tool("inspect").contains("game stopped, and was back"), "{}", tool("inspect"));
    }
}

#[test]
fn another_game_rejoins_over_webrtc() {
    isolated(|world| {
        let _server = world.server();
        tug_of_war(world, [&format!("play {SERVER} ROPE"); 2], 1);
    });
}

#[test]
fn either_end_of_another_game_rejoins_over_plain_udp() {
    isolated(|_| {
        for crasher in 0..2 {
            tug_of_war(&World::new(), ["host 127.0.0.1:7000", "join 127.0.0.1:7000"], crasher);
        }
    });
}

#[test]
fn a_spectator_from_before_the_hosts_crash_is_not_shown_its_address_as_a_guest() {
    isolated(|world| {
        let _server = world.server();
        let flags = format!("{} --races 2 --keep-room --record Ada.slip", world.short_race());
        let (host, guest) = (world.host(&flags), world.peer("--name Bob"));
        guest.wait_for_log("racing");
        let spectator =
            world.start("slipframe-lab", &format!("watch --server {SERVER} --room TEST"));
        spectator.wait_for_log("racing");
        [spectator, host].into_iter().for_each(kill);
        let _host = world.peer(&flags);
        guest.finish().success();
        assert_eq!(world.peer("--name Eve").finish().success()["path"], "server");
    });
}
