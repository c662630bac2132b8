//! The lab's bots are not the person at this computer, and no key or player is lost unasked.

use crate::harness::{Finished, SERVER, World, isolated};
use slipframe_netcode::league::PlayerKey;

const PERSONS_KEY: &str = ".config/slipframe/player.key";

fn account(world: &World, flags: &str) -> Finished {
    world.lab(&format!("account --server {SERVER} {flags}"))
}

#[test]
fn with_no_key_a_bot_is_a_player_of_its_own() {
    isolated(|world| {
        let _league = world.league("");
        account(world, &format!("--key {PERSONS_KEY} --name Ada")).success();
        assert!(account(world, "").success()["name"].is_null());

        let trial = world.lab(&format!("trial --server {SERVER} --laps 1")).success();
        let name = trial["players"][0].as_str().unwrap();
        assert!(name.starts_with("Bot "), "{trial}");
        assert_eq!(account(world, "").success()["name"], name);
    });
}

#[test]
fn deleting_takes_the_name_of_that_keys_player() {
    isolated(|world| {
        let _league = world.league("");
        for name in ["Ada", "Bob"] {
            account(world, &format!("--key {name}.key --name {name}")).success();
        }
        account(world, "--key Ada.key --delete").assert_fails(2, "--delete <NAME>");
        account(world, "--key Ada.key --delete Bob").assert_fails(1, r#"is "Ada", and not "Bob""#);
        account(world, "--key new.key --delete Bob").assert_fails(1, "not a player");
        let names =
            || ["Ada", "Bob"].map(|it| account(world, &format!("--key {it}.key")).success());
        assert_eq!(names().map(|it| it["name"].is_string()), [true, true]);
        account(world, "--key Ada.key --delete ada").success();
        assert_eq!(names().map(|it| it["name"].is_string()), [false, true]);
    });
}

#[test]
fn the_public_key_is_given_to_members_and_others() {
    isolated(|world| {
        let _league = world.league("");
        let key = PlayerKey::open(&world.path("ada.key")).unwrap();
        let digits = key.public().map(|byte| format!("{byte:02x}")).concat();
        for flags in ["", "--name Ada"] {
            let flags = format!("--key ada.key {flags}");
            assert_eq!(account(world, &flags).success()["public_key"], digits);
            let plain = format!("account --server {SERVER} {flags}");
            assert!(world.start("slipframe-lab", &plain).finish().stdout.contains(&digits));
        }
    });
}

#[test]
fn a_key_that_is_pasted_on_a_full_disk_leaves_the_old_one_in_place() {
    isolated(|world| {
        let run = |program, arguments| {
            assert!(world.command(program, arguments).status().unwrap().success());
        };
        run("mkdir", "/run/small");
        run("mount", "-t tmpfs -o size=64k tmpfs /run/small");
        let path = std::path::Path::new("/run/small/player.key");
        let old = PlayerKey::open(path).unwrap();
        assert!(std::fs::write("/run/small/filler", [1; 1 << 17]).is_err());

        let error = PlayerKey::random().install(path).unwrap_err().to_string();
        assert!(error.contains("No space left"), "{error}");
        assert_eq!(PlayerKey::open(path).unwrap().public(), old.public());
    });
}
