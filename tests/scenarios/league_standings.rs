//! The order of the standings, and the ways of climbing them that must not work.

use crate::harness::{
    LeaguePlayer, PAGES, POSTGRES, Program, SERVER, World, api, block_on, fetch, in_repository,
    isolated, quick_race, rating_of, refusal,
};
use serde_json::json;

/// Name, rating, deviation, days since their last race, wins and losses. Their names are in the order
/// of the standings, and their spellings are as the last release had them.
const PLAYERS: &str = "('Settled', 1560, 60, 0, 45, 30), ('Unsure', 1600, 100, 0, 9, 5), \
    ('Weak', 1100, 60, 0, 5, 40), ('Away', 1900, 60, 1500, 50, 10), ('Lucky', 1662, 290, 0, 1, 0), \
    ('Loser', 1338, 290, 0, 0, 1), ('Milan', 1500, 350, 0, 0, 0)";

#[test]
fn settled_players_come_first_and_a_rank_needs_a_race() {
    isolated(|world| {
        let released = in_repository("tests/stored/fb3da44/league/league.db");
        std::fs::copy(released, world.path("old.db")).unwrap();
        let sql = format!(
            "UPDATE players SET status = 'banned' WHERE status = 'active'; \
             WITH new (name, rating, deviation, days, wins, losses) AS (VALUES {PLAYERS}) \
             INSERT INTO players (id, status, public_key, name, folded_name, name_shape, rating, \
             deviation, volatility, rated_at, wins, losses) SELECT rating, 'active', name, name, name, \
             name, rating, deviation, 0.06, (unixepoch() - days * 86400) * 1000000, \
             wins, losses FROM new"
        );
        let run = "import sqlite3, sys; sqlite3.connect('old.db').executescript(sys.argv[1])";
        assert!(world.command("python3", "-c").args([run, &sql]).status().unwrap().success());
        let _postgres = world.postgres();
        assert_eq!(world.operate(&format!("restore old.db {POSTGRES}")).code, Some(0));

        for database in ["--database old.db", POSTGRES] {
            let _league = world.league(database);
            let (mut page, mut rows) = (api("players?limit=4"), Vec::new());
            for _ in 0..2 {
                let players = page["players"].as_array().unwrap().iter();
                rows.extend(players.map(|it| json!([it["rank"], it["name"], it["provisional"]])));
                if page["next"].is_string() {
                    page = api(&format!("players?limit=4&after={}", page["next"]));
                }
            }
            let expected = json!([
                [1, "Settled", false],
                [2, "Unsure", false],
                [3, "Weak", false],
                [4, "Away", true],
                [5, "Lucky", true],
                [6, "Loser", true],
                [null, "Milan", true]
            ]);
            assert_eq!(json!(rows), expected, "{database}");
            assert!(String::from_utf8(fetch(&format!("{PAGES}/")).1).unwrap().contains("1900?"));
            assert!(refusal(LeaguePlayer::stranger().league.sign_up("miIan")).contains("taken"));
        }
    });
}

#[test]
fn throwaway_keys_give_nothing() {
    isolated(|world| {
        let _league = world.league("");
        let eve = LeaguePlayer::called("Eve");
        for name in ["One", "Two", "Three"] {
            let race = block_on(quick_race(&eve, &LeaguePlayer::called(name), "X")).unwrap();
            let why = &api(&format!("races/{race}"))["unrated"];
            assert!(why.as_str().is_some_and(|it| it.contains("yet to finish")), "{why}");
        }
        assert_eq!(rating_of("Eve"), Some([1500, 0, 0]));
    });
}

#[test]
fn leaving_and_joining_again_resets_no_limit() {
    isolated(|world| {
        let _league = world.league("--max-races-per-day 1");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        block_on(quick_race(&ada, &bob, "X")).unwrap();
        for name in ["Ava", "Eva"] {
            ada.league.delete().unwrap();
            ada.league.sign_up(name).unwrap();
            let cy = LeaguePlayer::called(&format!("{name}'s rival"));
            assert!(refusal(block_on(quick_race(&ada, &cy, name))).contains("in 24 hours"));
        }
    });
}

fn ban_a_winner(world: &World, database: &str) {
    let _league = world.league(database);
    let race = |rival| {
        [("Eve", "hard"), (rival, "easy")]
            .map(|(name, level)| world.bot(name, &format!("peer --ranked --bot-level {level}")))
    };
    race("Ada").map(Program::finish)[0].success();
    assert_eq!(rating_of("Ada"), Some([1338, 0, 1]));

    world.lab(&format!("account --server {SERVER} --key Eve.key --delete Eve")).success();
    let [_eve, bob] = race("Bob");
    bob.wait_for_log("first frame");
    assert_eq!(world.operate(&format!("ban Eve {database}")).code, Some(0));
    assert_eq!(rating_of("Ada"), Some([1500, 0, 0]));
    let bob = bob.finish();
    assert!(bob.stdout.contains("Eve was banned"), "{}", bob.stdout);
    // Eve had finished a race, so this forfeit counts.
    assert_eq!(rating_of("Bob").map(|it| it[1]), Some(1));
}

#[test]
fn a_ban_gives_the_rivals_their_points_back_and_ends_a_race() {
    isolated(|world| ban_a_winner(world, ""));
}

#[test]
fn a_ban_does_the_same_on_postgres() {
    isolated(|world| {
        let _postgres = world.postgres();
        ban_a_winner(world, POSTGRES);
    });
}
