//! Databases that are locked, full, behind a pooler, or named in other ways.

use crate::harness::{
    LeaguePlayer, PAGES, POSTGRES, Program, World, binary, block_on, fetch, isolated, quick_race,
    rating_of, refusal, wait_until,
};
use std::io::Write;
use std::process::{Child, Command, Stdio};

fn health() -> (u16, String) {
    let (status, words) = fetch(&format!("{PAGES}/health"));
    (status, String::from_utf8(words).unwrap())
}

fn psql(world: &World) -> Command {
    world.command("psql", "-h 127.0.0.1 -U league postgres")
}

/// Until its input is closed.
fn lock_row_of(name: &str, world: &World) -> Child {
    let psql = psql(world).stdin(Stdio::piped()).spawn().unwrap();
    let lock = format!(
        "BEGIN; UPDATE players SET wins = 0 WHERE name = '{name}';\n\\! touch {name}.locked"
    );
    writeln!(psql.stdin.as_ref().unwrap(), "{lock}").unwrap();
    wait_until(|| world.path(&format!("{name}.locked")).exists());
    psql
}

#[test]
fn a_result_that_still_waits_after_a_restart_holds_up_no_other() {
    isolated(|world| {
        let _postgres = world.postgres();
        let league = world.league(POSTGRES);
        let [ada, bob, cy, di] = ["Ada", "Bob", "Cy", "Di"].map(LeaguePlayer::called);
        let mut locks = ["Ada", "Cy"].map(|name| lock_row_of(name, world));
        for (winner, loser) in [(&ada, &bob), (&cy, &di)] {
            assert!(block_on(quick_race(winner, loser, "X")).is_err());
        }
        drop(league);
        locks[1].wait().unwrap();
        world.league(POSTGRES).wait_for_log("race stored");
        locks[0].wait().unwrap();
    });
}

#[test]
fn one_locked_row_holds_up_nobody_else_and_what_is_refused_is_not_done() {
    isolated(|world| {
        let _postgres = world.postgres();
        let league = world.league(POSTGRES);
        let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(LeaguePlayer::called);
        let mut psql = lock_row_of("Ada", world);

        let refusals = std::thread::scope(|scope| {
            let renames = [(); 6].map(|()| scope.spawn(|| refusal(ada.league.rename("Eve"))));
            renames.map(|rename| rename.join().unwrap())
        });
        block_on(quick_race(&bob, &cy, "FREE")).unwrap();
        assert!(refusals.iter().all(|cause| cause.contains("busy")), "{refusals:?}");
        assert!(refusal(block_on(quick_race(&ada, &bob, "HELD"))).contains("will count"));

        // Its input ends, and so does the transaction.
        psql.wait().unwrap();
        league.wait_for_log_count("race stored", 2);
        assert_eq!((rating_of("Eve"), rating_of("Bob").map(|it| it[2])), (None, Some(1)));
    });
}

#[test]
fn a_full_disk_starts_no_race_and_is_not_healthy() {
    isolated(|world| {
        std::fs::create_dir("/run/small").unwrap();
        let mount = world.command("mount", "-t tmpfs -o size=8m tmpfs /run/small").status();
        assert!(mount.unwrap().success());
        let _league = world.league("--database /run/small/league.db");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);

        assert!(std::fs::write("/run/small/filler", vec![1; 8 << 20]).is_err());
        let (status, words) = health();
        assert!(status == 503 && words.contains("disk is full"));
        assert!(refusal(block_on(ada.sit("FULL"))).contains("disk is full"));
        world.bot("Cy", "trial --track oval").finish().assert_fails(1, "disk is full");

        std::fs::remove_file("/run/small/filler").unwrap();
        wait_until(|| health() == (200, "ok\n".to_owned()));
        block_on(quick_race(&ada, &bob, "ROOM")).unwrap();
    });
}

#[test]
fn a_server_that_has_refused_a_result_for_room_is_given_no_more() {
    isolated(|world| {
        let _postgres = world.postgres();
        let league = world.league(POSTGRES);
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let run = |sql| assert!(psql(world).args(["-c", sql]).status().unwrap().success());
        run(
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$; \
             CREATE TRIGGER no_room BEFORE INSERT ON replays EXECUTE FUNCTION no_room()",
        );
        assert!(refusal(block_on(quick_race(&ada, &bob, "X"))).contains("will count"));
        assert!(refusal(block_on(ada.sit("X"))).contains("disk is full"));
        // It is full for every node, so none is taken out of service for it.
        assert_eq!(health(), (200, "its disk is full, so only rooms work\n".to_owned()));

        run("DROP TRIGGER no_room ON replays");
        league.wait_for_log("race stored");
        assert_eq!(rating_of("Bob"), Some([1338, 0, 1]));
        wait_until(|| health().1 == "ok\n");
    });
}

#[test]
fn a_database_that_cannot_be_meant_as_a_file_is_refused_unquoted() {
    let world = World::new();
    for (database, cause) in [
        ("host=db.example password=hunter2", "postgres://"),
        ("Server=db.example;Password=hunter2", "postgres://"),
        ("\"host=db.example password=hunter2\"", "postgres://"),
        ("postgres://league:12?x=hunter2@db.example/league", "%3F"),
        ("the-league:hunter2@db.example/league", "postgres://"),
        ("mysql://league:hunter2@db.example/league", "postgres://"),
        ("postgres://league:hunter2/x@db.example/league", "%2F"),
        ("postgres://league:12?hunter2@db.example/league", "%3F"),
    ] {
        let mut command = world.command(binary("slipframe-league"), "restore none.db --database");
        let refused = Program::start(command.arg(database)).finish();
        refused.assert_fails(2, cause);
        assert!(!refused.stderr.contains("hunter2"), "{}", refused.stderr);
    }
}

#[test]
fn the_log_names_the_database_and_says_when_it_is_new() {
    isolated(|world| {
        let _postgres = world.postgres();
        let file = world.path("slipframe-league.db").display().to_string();
        for (flags, name) in [
            (
                "--database postgres://league:hunter#2@127.0.0.1/postgres?passwd=hunter2",
                "127.0.0.1:5432/postgres",
            ),
            ("", &file),
        ] {
            for news in ["made a new, empty league", "opened the league"] {
                let log = world.league(flags).log();
                let line = log.lines().find(|line| line.contains(news));
                assert!(line.is_some_and(|line| line.contains(name)), "{log}");
                assert!(!log.contains("hunter"), "{log}");
            }
        }
    });
}

#[test]
fn pgbouncer_works_or_its_setting_is_named() {
    isolated(|world| {
        let _postgres = world.postgres();
        let flags = "--database postgres://league@127.0.0.1:6432/postgres";
        let ignoring = "ignore_startup_parameters = extra_float_digits";
        for (settings, advice) in [
            (String::new(), ignoring),
            (format!("{ignoring}\npool_mode = transaction"), "pool_mode = session"),
        ] {
            let _pgbouncer = world.pgbouncer(&settings);
            let league = world.start("slipframe-league", flags);
            league.wait_for_log(advice);
            league.finish().assert_fails(1, advice);
        }
        let _pgbouncer = world.pgbouncer(ignoring);
        let _league = world.league(flags);
        block_on(quick_race(&LeaguePlayer::called("Ada"), &LeaguePlayer::called("Bob"), "X"))
            .unwrap();
    });
}
