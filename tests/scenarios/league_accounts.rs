//! Leaving a league, getting a new key, and what one address may store.

use crate::harness::{
    LeaguePlayer, PAGES, POSTGRES, SERVER, World, api, block_on, fetch, isolated, quick_race,
    rating_of, refusal,
};

fn assert_rivals_keep_their_replays(world: &World, database: &str) {
    let _league = world.league(&format!("{database} --max-joins-per-minute 99999"));
    let [leaver, bob, cy] = ["Leaver", "Bob", "Cy"].map(LeaguePlayer::called);
    // More than are renamed in one transaction.
    let races: Vec<_> =
        (0..60).map(|_| block_on(quick_race(&leaver, &bob, "X")).unwrap()).collect();
    let other = block_on(quick_race(&cy, &leaver, "X")).unwrap();
    let replay = |race: &str| fetch(&format!("{PAGES}/api/v1/races/{race}/replay"));
    leaver.league.delete().unwrap();

    for race in races.iter().chain([&other]) {
        let (status, bytes) = replay(race);
        assert!(status == 200 && !String::from_utf8_lossy(&bytes).contains("Leaver"), "{status}");
    }
    std::fs::write(world.path("kept.slip"), replay(&other).1).unwrap();
    let (kept, stored) =
        (world.lab("replay verify kept.slip").success(), api(&format!("races/{other}")));
    for key in ["players", "checksum", "winner"] {
        assert_eq!(kept[key], stored[key], "{key}");
    }
    // Nobody is left to keep these for.
    bob.league.delete().unwrap();
    assert_eq!([replay(&races[0]).0, replay(&other).0], [404, 200]);
}

#[test]
fn a_deleted_players_rivals_keep_their_replays() {
    isolated(|world| {
        let _postgres = world.postgres();
        assert_rivals_keep_their_replays(world, "");
        assert_rivals_keep_their_replays(world, POSTGRES);
    });
}

#[test]
fn a_banned_player_can_delete_their_data_and_stays_banned() {
    isolated(|world| {
        let _league = world.league("");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let race = block_on(quick_race(&ada, &bob, "X")).unwrap();
        assert_eq!(world.operate("ban Ada").code, Some(0));
        std::fs::write(world.path("ada.key"), ada.key.secret_text()).unwrap();
        let account = format!("account --server {SERVER} --key ada.key");
        assert_eq!(world.lab(&account).success()["banned"], true);
        world.lab(&format!("{account} --delete Ada")).success();
        assert!(!api(&format!("races/{race}")).to_string().contains("Ada"));
        assert!(refusal(ada.league.sign_up("Eve")).contains("banned"));
        LeaguePlayer::called("Ada");
    });
}

#[test]
fn the_operator_gives_a_name_a_new_key() {
    isolated(|world| {
        let _league = world.league("");
        let ([ada, bob], new) =
            (["Ada", "Bob"].map(LeaguePlayer::called), LeaguePlayer::stranger());
        block_on(quick_race(&bob, &ada, "X")).unwrap();
        let digits = |player: &LeaguePlayer| player.key.public_text().to_uppercase();
        let set_key = |name: &str, key: &str| world.operate(&format!("set-key {name} {key}"));

        set_key("Ada", &digits(&bob)).assert_fails(1, "is the key of \"Bob\"");
        set_key("Nobody", &digits(&new)).assert_fails(1, "no player is called");
        let secret = set_key("Ada", &new.key.secret_text());
        secret.assert_fails(1, "64 hexadecimal digits");
        assert!(!secret.stderr.contains(&new.key.secret_text()));

        assert_eq!(set_key("ada", &digits(&new)).code, Some(0));
        let profile = new.league.profile().unwrap().unwrap();
        assert_eq!(
            (profile.name.as_str(), profile.losses, ada.league.profile()),
            ("Ada", 1, Ok(None))
        );
    });
}

#[test]
fn what_one_address_stores_is_limited_whatever_its_keys() {
    isolated(|world| {
        let _league = world.league("--max-stored-kb-per-day 2");
        world.bot("Ada", "trial --track oval --laps 1").finish().success();
        for command in ["trial --track oval --laps 1 --car truck", "peer --ranked"] {
            world.bot("Bob", command).finish().assert_fails(1, "the limit is 2 kB a day");
        }
        assert_eq!(rating_of("Bob"), Some([1500, 0, 0]));
    });
}

#[test]
fn races_count_towards_what_an_address_stores() {
    isolated(|world| {
        let _league = world.league("--max-stored-kb-per-day 5");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let refused = (0..20).map(|_| block_on(quick_race(&ada, &bob, "X"))).find(Result::is_err);
        assert!(refusal(refused.unwrap()).contains("the limit is 5 kB a day"));
    });
}
