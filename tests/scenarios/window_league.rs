//! From the title screen to a rating change and a ghost, by the keyboard alone.

use crate::harness::{LeaguePlayer, Window, World, isolated, rating_of};
use slipframe_netcode::league::PlayerKey;

fn open_ranked(world: &World) -> Window {
    world.give("ada", "settings.toml", "name = 'Ada'\nserver = '10.77.0.1'");
    let window = world.title_screen("ada");
    window.choose("Race online");
    window.choose("Ranked");
    window
}

#[test]
fn a_newcomer_joins_races_and_meets_a_ghost() {
    isolated(|world| {
        let _league = world.league("");
        let (rival, trial) =
            (world.bot("Bob", "peer --ranked"), world.bot("Cy", "trial --track oval --laps 1"));
        let window = open_ranked(world);
        window.wait_for_page("join the league", 1);
        window.choose("Join this league");
        window.wait_for_page("league", 1);
        window.go_to("Find a race");
        window.send("key Return keydown Up", "race 1 starts");
        window.game.wait_for_log("page: the rival");
        // The bot's time trial began first, so by its end the race is well under way.
        trial.finish().success();
        window.send("keyup Up key Escape", "page: race menu");
        window.send("key Down Down", "focus: ");
        window.send("key Return", "rating: ");
        assert_eq!(window.latest("rating: "), "1338? (-162)");
        assert_eq!(
            (&rival.finish().success()["rating"], rating_of("Ada")),
            (&1500.into(), Some([1338, 0, 1]))
        );

        window.wait_for_page("results", 1);
        window.choose("Back to the league");
        window.game.wait_for_log("league: \"Ada\", rated 1338?");
        window.wait_for_page("league", 2);
        window.choose("Lap boards");
        window.game.wait_for_log("1 times");
        window.go_to("1. Cy");
        window.send("key v", "playing a replay");
        window.send("key Escape", "1 times");
        window.send("key Escape", "focus: \"Lap boards");
        window.go_to("Track of the week");
        window.send("key Return", "board of \"Oval\": 1 times");
        window.go_to("1. Cy");
        // After the countdown, a pause costs the run its place.
        window.send("key Return keydown Up", "cue: Car(0, Impact)");
        assert_eq!(window.latest("racing the ghost "), "\"Cy\"");
        window.send("keyup Up key Escape", "The run still counts for your own records");
        assert!(window.latest("The league refused: ").contains("paused"));
        window.close();
        assert!(world.kept_by("ada", "player.key").exists());
    });
}

#[test]
fn a_player_who_missed_a_whole_race_sees_its_result() {
    isolated(|world| {
        let _league = world.league("");
        let ada = LeaguePlayer::called("Ada");
        world.give("ada", "player.key", &ada.key.secret_text());
        let window = open_ranked(world);
        window.wait_for_page("league", 1);
        window.go_to("Code");
        window.xdotool("key ctrl+a m e e t");
        world.miss_a_race(&ada, "MEET");
        window.send("key Return", "rating: ");
        assert_eq!(window.latest("rating: "), "1338? (-162)");
        assert_eq!(rating_of("Ada"), Some([1338, 0, 1]));
        window.wait_for_page("results", 1);
        window.choose("Back to the league");
    });
}

#[test]
fn a_corrupt_key_is_kept_and_replaced_by_a_pasted_or_a_new_one() {
    isolated(|world| {
        let _league = world.league("");
        world.lab("account --server 10.77.0.1 --key laptop.key --name Ada").success();
        let carried = PlayerKey::open(&world.path("laptop.key")).unwrap();
        let kept = |name: &str| std::fs::read_to_string(world.kept_by("ada", name)).unwrap();
        world.give("ada", "player.key", "cut sh");
        world.give("ada", "settings.toml", "server = '10.77.0.1'");
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.go_to("Ranked");
        window.send("key Return", "not a player key");
        window.wait_for_page("broken key", 1);
        window.choose("Start with a new key");
        window.wait_for_page("join the league", 1);
        assert_eq!(kept("player.old-1.key"), "cut sh");

        window.choose("Account");
        window.go_to("Copy my public key");
        window.send("key Return", "on the clipboard");
        let account = world.lab("account --server 10.77.0.1 --key ada/slipframe/player.key");
        assert_eq!(account.success()["public_key"], window.run("xclip", "-selection clipboard -o"));
        window.send("key Escape", "page: join the league");
        window.send("key Escape", "page: online");

        world.give("ada", "player.key", "");
        window.choose("Ranked");
        let _clipboard = window.copy(world, &carried.secret_text());
        window.choose("Paste a secret key");
        window.wait_for_page("league", 1);
        assert_eq!([kept("player.old-1.key"), kept("player.old-2.key")], ["cut sh", ""]);

        window.choose("Account");
        window.choose("Leave the league");
        window.go_to("Delete Ada");
    });
}

#[test]
fn a_changed_key_is_explained_before_it_can_be_accepted() {
    isolated(|world| {
        let _league = world.league("");
        world.give("ada", "settings.toml", "server = '10.77.0.1'");
        world.give("ada", "player.key.leagues", &format!("10.77.0.1 {}", "A".repeat(24)));
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Ranked");
        window.wait_for_page("unexpected league", 1);
        assert_eq!(window.latest("focus: "), "\"Back\"");
        window.choose("Accept the new key");
        window.wait_for_page("join the league", 1);
    });
}

#[test]
fn a_rename_by_another_address_is_asked_about() {
    isolated(|world| {
        let (_league, other) = (world.league(""), crate::harness::Forwarder::start(None).address);
        world.give("ada", "settings.toml", &format!("server = '{other}'"));
        world.give("ada", "player.key", &LeaguePlayer::called("Ada").key.secret_text());
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Ranked");
        for (visit, answer) in [(1, "page: unexpected league"), (2, "league: \"AdaX\"")] {
            window.game.wait_for_log_count("league: \"Ada\"", visit);
            window.wait_for_page("league", visit);
            window.choose("Account");
            window.xdotool("key End X");
            window.send("key Return", answer);
            if visit == 1 {
                window.wait_for_page("unexpected league", 1);
                assert!(crate::harness::rating_of("Ada").is_some());
                window.go_to("Yes, accept");
                window.send("key Return", "page: league");
            }
        }
    });
}
