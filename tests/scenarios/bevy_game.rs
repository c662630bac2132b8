//! The example game on slipframe-bevy, as whole programs.

use crate::harness::{Badlink, Finished, Program, SERVER, World, binary, isolated};
use nix::sys::signal::Signal;

fn start(world: &World, arguments: &str) -> Program {
    world.start("orbit-duel", &format!("--headless {arguments}"))
}

fn line_of<'a>(output: &'a str, prefix: &str) -> &'a str {
    output.lines().find_map(|line| line.strip_prefix(prefix)).unwrap_or_else(|| panic!("{output}"))
}

fn result_of(finished: &Finished) -> &str {
    assert_eq!(finished.code, Some(0), "{}{}", finished.stdout, finished.stderr);
    line_of(&finished.stdout, "Result: ")
}

#[test]
fn two_finish_through_a_bad_link_with_a_late_spectator_and_a_repaired_desync() {
    isolated(|world| {
        let game = format!("'{}' --headless", binary("orbit-duel").display());
        let mut link =
            Badlink::new("--rtt 200 --jitter 20 --loss 10").race("--seconds 15 --record a.slip");
        link.commands = [(); 2].map(|()| format!("{game} room {SERVER} TEST"));
        link.peers[1] = "--cheat 400 --record b.slip".to_owned();
        link.before[1] = format!(
            "(until [ -s b.slip ]; do sleep 0.1; done; sleep 4; \
             {game} watch '{SERVER}#TEST' --record seen.slip >seen.txt) &"
        );
        let [host, guest] = link.run(world);
        let seen = std::fs::read_to_string(world.path("seen.txt")).unwrap();
        let result = result_of(&host);
        assert!(result.starts_with("finished"), "{result}");
        assert_eq!([result_of(&guest), line_of(&seen, "Result: ")], [result; 2]);
        for link in [&host, &guest].map(|it| line_of(&it.stdout, "Link: ")) {
            assert!(link.starts_with("direct, ") && !link.contains(" 0 rollbacks"), "{link}");
            assert!(link.ends_with("1 of 1 desyncs repaired"), "{link}");
        }
        for file in ["a.slip", "b.slip", "seen.slip"] {
            let verified = start(world, &format!("replay verify {file}")).finish();
            assert!(
                verified.stdout.starts_with(&format!("{file}: {result}")),
                "{}",
                verified.stderr
            );
        }
        let inspected = start(world, "replay inspect a.slip").finish().stdout;
        assert!(
            inspected.contains("wrong on frame 400: resources.Scoreboard.points[1]"),
            "{inspected}"
        );
    });
}

#[test]
fn a_friend_joins_by_invitation_and_rejoins_after_being_killed() {
    isolated(|world| {
        let host = start(world, "invite --lan --seconds 12");
        host.wait_for_log("slipframe-invite-");
        let join = format!(
            "join slipframe-invite-{} --record b.slip",
            line_of(&host.log(), "slipframe-invite-")
        );
        let guest = start(world, &join);
        world.wait_for_frame("b.slip", 120);
        guest.signal(Signal::SIGKILL);
        guest.finish();
        let returned = start(world, &join).finish();
        assert!(result_of(&returned).starts_with("finished"));
        assert_eq!(result_of(&returned), result_of(&host.finish()));
    });
}

#[test]
fn a_file_that_is_no_replay_of_its_own_is_named() {
    let world = World::new();
    let racers = crate::harness::in_repository("tests/golden/v1-oval.slip");
    for (file, cause) in
        [("missing.slip", "cannot read"), (racers.to_str().unwrap(), "another game")]
    {
        let viewed = start(&world, &format!("view {file}")).finish();
        assert!(viewed.code == Some(2) && viewed.stderr.contains(cause), "{}", viewed.stderr);
    }
}
