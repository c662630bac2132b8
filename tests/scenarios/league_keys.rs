//! A league is known by its key, at whatever address.

use crate::harness::{Finished, Forwarder, POSTGRES, SERVER, World, isolated, rating_of};
use nix::sys::signal::Signal;
use std::os::unix::fs::PermissionsExt;

fn account(world: &World, server: &str, flags: &str) -> Finished {
    world.lab(&format!("account --server {server} --key ada.key {flags}"))
}

#[test]
fn an_address_that_only_forwards_cannot_pass_as_another_league() {
    isolated(|world| {
        let (_league, other) = (world.league(""), Forwarder::start(None).address);
        let id = account(world, SERVER, "--name Ada").success()["league_id"].clone();
        for flags in ["--name Eve", "--delete Ada"] {
            account(world, &other, flags)
                .assert_fails(1, &format!("the one that you know at {SERVER}"));
        }
        assert!(rating_of("Ada").is_some());

        let accept = format!("--accept-league {}", id.as_str().unwrap());
        assert_eq!(account(world, &other, &accept).success()["name"], "Ada");
        assert_eq!(account(world, &other, "").success()["league_id"], id);
    });
}

#[test]
fn nor_can_it_on_a_computer_that_has_never_met_the_league() {
    isolated(|world| {
        let (_league, other) = (world.league(""), Forwarder::start(None).address);
        let id = account(world, SERVER, "--name Ada").success()["league_id"].clone();
        std::fs::remove_file(world.path("ada.key.leagues")).unwrap();
        for flags in ["--name Eve", "--delete Ada"] {
            account(world, &other, flags).assert_fails(1, &format!("you joined it at {SERVER}"));
        }
        assert!(rating_of("Ada").is_some());
        let accept = format!("--name Eve --accept-league {}", id.as_str().unwrap());
        assert_eq!(account(world, &other, &accept).success()["name"], "Eve");
    });
}

#[test]
fn nor_can_one_that_used_to_be_a_league_of_its_own() {
    isolated(|world| {
        let (_league, other) = (world.league(""), Forwarder::start(None).address);
        let id = account(world, SERVER, "--name Ada").success()["league_id"].clone();
        let (file, old) = (world.path("ada.key.leagues"), format!("{other} {}\n", "A".repeat(24)));
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap() + &old).unwrap();
        account(world, &other, "").assert_fails(1, &format!("the one that you know at {SERVER}"));

        // Accepting a new key says nothing of where the address leads.
        std::fs::write(&file, old).unwrap();
        let accept = format!("--delete Ada --accept-league {}", id.as_str().unwrap());
        account(world, &other, &accept).assert_fails(1, &format!("you joined it at {SERVER}"));
        assert!(rating_of("Ada").is_some());
    });
}

#[test]
fn a_changed_key_is_explained_and_nothing_is_sent_until_it_is_accepted() {
    isolated(|world| {
        let first = world.league("");
        let old = account(world, SERVER, "--name Ada").success()["league_id"].clone();
        assert!(first.log().contains(old.as_str().unwrap()));
        drop(first);

        let _impostor = world.league("--database other.db");
        let refused = account(world, SERVER, "--name Ada");
        refused.assert_fails(1, &format!("its ID was {}", old.as_str().unwrap()));
        world
            .lab(&format!("trial --server {SERVER} --key ada.key"))
            .assert_fails(1, "--accept-league");
        assert_eq!(rating_of("Ada"), None);
        let accept = format!("--accept-league {}", refused.json()["league_id"].as_str().unwrap());
        account(world, SERVER, &accept).success();
        assert_eq!(account(world, SERVER, "--name Ada").success()["name"], "Ada");
    });
}

#[test]
fn the_key_is_private_and_outlasts_a_restart_a_backup_and_a_move() {
    isolated(|world| {
        let _postgres = world.postgres();
        // It has made a key of its own by the time that the backup comes.
        drop(world.league(POSTGRES));
        let league = world.league("");
        account(world, SERVER, "--name Ada").success();
        assert_eq!(world.operate("backup copy.db").code, Some(0));
        for file in ["slipframe-league.db", "slipframe-league.db-wal", "copy.db"] {
            assert_eq!(
                world.path(file).metadata().unwrap().permissions().mode() & 0o007,
                0,
                "{file}"
            );
        }
        league.signal(Signal::SIGTERM);
        league.finish();
        assert_eq!(world.operate(&format!("restore copy.db {POSTGRES}")).code, Some(0));
        for database in ["", "--database copy.db", POSTGRES] {
            let _league = world.league(database);
            assert_eq!(account(world, SERVER, "").success()["name"], "Ada");
        }
    });
}
