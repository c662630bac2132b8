//! The online screens, worked by the keyboard. They open WebRTC and mDNS, so each test is isolated.

#[path = "../../../tests/tools/isolation.rs"]
mod isolation;

use std::time::Instant;

use bevy::prelude::KeyCode::{self, ArrowLeft, ArrowRight, Enter, Escape};
use bevy::prelude::{IntoScheduleConfigs, ResMut, UiGlobalTransform, Update, Vec2};
use slipframe_netcode::{Player, PlayerCommand};
use slipframe_rollback::{Phase, PlainDriver};
use slipframe_rules::{CarChoice, CarModel};
use slipframe_signaling::{DEFAULT_PORT, Server};

use super::windowless::{Game, Home, wait_until};
use crate::process::Process;
use crate::session::online::Online;
use crate::stage::Stage;
use crate::step::Step;
use crate::storage::Settings;
use crate::ui::Target;

const HOST: usize = 0;
const GUEST: usize = 1;

pub fn isolated(body: impl FnOnce()) {
    isolation::run_isolated(body, |body| body());
}

/// The one that a game with no server in its settings looks for.
fn server() -> Server {
    Server::start(([127, 0, 0, 1], DEFAULT_PORT).into()).unwrap()
}

#[track_caller]
fn wait_for_all_to_show(games: &mut [Game], words: &str) {
    wait_until(games, |games| games.iter_mut().all(|game| game.shows(words)));
}

#[track_caller]
fn wait_for_open_room(games: &mut [Game]) {
    wait_until(games, |games| games[HOST].get::<Online>().snapshot.player.phase == Phase::Waiting);
}

/// Waits until the lobby or the results offer this track to both.
#[track_caller]
fn wait_for_track(games: &mut [Game], track: &str) {
    wait_until(games, |games| {
        let lobby = |game: &Game| game.get::<Online>().snapshot.player.lobby.clone();
        games.iter().all(|game| lobby(game).is_some_and(|it| it.game.track().name() == track))
    });
}

/// Both press `button`, and the race begins.
#[track_caller]
fn start_race(games: &mut [Game], button: &str) {
    games.iter_mut().for_each(|game| game.choose(button));
    let is_racing = |game: &Game| game.get::<Online>().snapshot.player.phase == Phase::Playing;
    wait_until(games, |games| games.iter().all(is_racing));
}

#[track_caller]
fn give_up(games: &mut [Game], loser: usize) {
    games[loser].keys(&[Escape]);
    games[loser].choose("Give up");
    wait_for_all_to_show(games, "Watch the replay");
}

fn open_online_menu(home: &Home) -> Game {
    let mut game = home.open();
    game.choose("Race online");
    game
}

/// Ada hosts with no server, and Bob picks her game from the list, typing nothing.
fn lobby_on_this_network() -> ([Home; 2], [Game; 2]) {
    let homes = ["name = 'Ada'", "name = 'Bob'"].map(Home::with_settings);
    let games = lobby_of(&homes);
    (homes, games)
}

fn lobby_of(homes: &[Home; 2]) -> [Game; 2] {
    let mut games = homes.each_ref().map(open_online_menu);
    games[HOST].choose("Host on this network");
    wait_until(&mut games, |games| games[GUEST].shows("Join Ada"));
    games[GUEST].choose("Join Ada");
    wait_for_all_to_show(&mut games, "not ready");
    games
}

#[test]
fn a_game_is_found_on_the_network_raced_in_two_cars_and_its_loser_picks_the_next_track() {
    isolated(|| {
        let (homes, mut games) = lobby_on_this_network();
        for (player, row, keys) in [
            (HOST, "After a race", &[ArrowLeft][..]),
            (HOST, "Car", &[ArrowRight]),
            (GUEST, "Car", &[ArrowLeft]),
            (GUEST, "Colour", &[ArrowLeft]),
            (GUEST, "Say", &[ArrowRight, Enter]),
        ] {
            games[player].go_to(row);
            games[player].keys(keys);
        }
        // It follows the choice of car on one channel, so that has arrived too.
        wait_until(&mut games, |games| games[HOST].shows("Bob: Good race!"));
        wait_for_all_to_show(&mut games, "Loser picks");
        start_race(&mut games, "Ready");
        give_up(&mut games, GUEST);
        games[GUEST].go_to("Loser picks");
        games[GUEST].keys(&[ArrowRight, ArrowRight]);
        wait_for_track(&mut games, "Harbour");
        start_race(&mut games, "Next race");
        give_up(&mut games, HOST);

        let cars = [CarChoice::new(CarModel::Formula, 0), CarChoice::new(CarModel::Truck, 7)];
        for home in &homes {
            let raced = home.replays_in("replays");
            let facts: Vec<_> =
                raced.iter().map(|it| (it.game().track().name(), it.game().cars())).collect();
            assert_eq!(facts, [("Oval", cars), ("Harbour", cars)]);
        }
        let settings = homes[GUEST].text("settings.toml");
        assert!(settings.contains("red truck") && !settings.contains("10.77"), "{settings}");
    });
}

#[test]
fn the_lobby_and_the_results_say_what_is_so_for_both() {
    isolated(|| {
        let (_homes, mut games) = lobby_on_this_network();
        assert!(games[GUEST].shows("Blue") && !games[GUEST].shows("Orange"));
        for (row, key) in [("Play for", ArrowRight), ("Mode", ArrowRight)] {
            games[HOST].go_to(row);
            games[HOST].keys(&[key]);
        }
        wait_for_all_to_show(&mut games, "Race with catch-up");
        start_race(&mut games, "Ready");
        wait_for_all_to_show(&mut games, "BEST OF 3");
        give_up(&mut games, GUEST);
        assert!(
            games.iter_mut().all(|game| game.shows("Ada by forfeit") && game.shows("Good race!"))
        );
    });
}

#[test]
fn the_results_stop_saying_that_the_rival_has_left_once_they_are_back() {
    isolated(|| {
        let homes = ["name = 'Ada'", "name = 'Bob'"].map(Home::with_settings);
        let mut games = homes.each_ref().map(open_online_menu);
        games[HOST].choose("Host on this network");
        wait_until(&mut games, |games| games[GUEST].shows("Join Ada"));
        let mut plan = games[HOST].get::<Online>().plan.player.clone();
        plan.settings = Default::default();
        let (mut vanishing, mut driver) = (Player::connect(&plan), PlainDriver::default());
        let mut play_until = |games: &mut [Game], has_happened: fn(&mut Game) -> bool| {
            wait_until(games, |games| {
                vanishing.obey(PlayerCommand::SetReady(true));
                vanishing.tick(Instant::now(), &mut driver, |_, _, _| Default::default(), drop);
                has_happened(&mut games[HOST])
            });
        };
        play_until(&mut games, |host| host.shows("not ready"));
        games[HOST].choose("Ready");
        play_until(&mut games, |host| {
            let race = host.get::<Online>().snapshot.race.as_ref();
            race.is_some_and(|race| race.view.state.clock_ms() > 0)
        });
        drop(vanishing);
        wait_for_all_to_show(&mut games[..1], "The other player left.");

        wait_until(&mut games, |games| games[GUEST].shows("Join Ada"));
        games[GUEST].choose("Join Ada");
        wait_for_all_to_show(&mut games[..1], "Rematch");
        assert!(!games[HOST].shows("The other player left."));
    });
}

#[test]
fn a_guest_keeps_the_hosts_track_once_and_asks_for_catch_up_after_losing_by_far() {
    isolated(|| {
        let homes = ["name = 'Ada'", "name = 'Bob'"].map(Home::with_settings);
        let ring = "name = 'Ring'\nrun_off = 0\npoints = [[0, -30], [30, 0], [0, 30], [-30, 0]]";
        std::fs::create_dir(homes[HOST].path("tracks")).unwrap();
        std::fs::write(homes[HOST].path("tracks/ring.toml"), ring).unwrap();
        let last = "track = 'Ring'\nlaps = 1\nweapons = false";
        std::fs::write(homes[HOST].path("last-race.toml"), last).unwrap();
        let mut games = lobby_of(&homes);
        games[GUEST].choose("Keep this track");
        wait_until(&mut games, |games| games[GUEST].shows("now among your tracks"));
        assert!(!games[GUEST].shows("Keep this track"));

        start_race(&mut games, "Ready");
        games[HOST].set_key(KeyCode::KeyW, true);
        wait_until(&mut games, |games| games[GUEST].shows("Ada has won"));
        games[HOST].set_key(KeyCode::KeyW, false);
        games[GUEST].keys(&[Escape]);
        games[GUEST].choose("End the race");
        wait_for_all_to_show(&mut games, "for a closer race");
        games[GUEST].choose("Ask for catch-up");
        wait_until(&mut games, |games| games[HOST].shows("Bob: Catch-up next?"));
        games[HOST].choose("With catch-up");
        wait_for_all_to_show(&mut games, "Race with catch-up");
    });
}

#[test]
fn an_online_cup_goes_through_its_four_tracks_to_a_trophy() {
    isolated(|| {
        let (homes, mut games) = lobby_on_this_network();
        games[HOST].go_to("Play for");
        games[HOST].keys(&[ArrowLeft, ArrowLeft]);
        wait_for_all_to_show(&mut games, "Coast Cup");
        let tracks = ["Harbour", "Knot", "Depot", "Quarry"];
        for (number, track) in (1..).zip(tracks) {
            wait_for_track(&mut games, track);
            start_race(&mut games, if number == 1 { "Ready" } else { "Next race" });
            give_up(&mut games, if number == 1 { HOST } else { GUEST });
            let won = homes
                .each_ref()
                .map(|home| home.table("progress.toml")["cups"]["coast"]["online"]["won"].clone());
            assert_eq!(won, [(number == 4).into(), false.into()]);
        }
        wait_for_all_to_show(&mut games, "Ada takes the trophy");
        assert_eq!(games[GUEST].focused_row(), "Play it again");
        let raced = homes[GUEST].replays_in("replays");
        assert!(raced.iter().map(|replay| replay.game().track().name()).eq(tracks));
    });
}

#[test]
fn a_cup_waits_for_its_guest_while_a_stranger_of_that_name_visits() {
    isolated(|| {
        let ([_ada, bob], games) = lobby_on_this_network();
        let mut games = Vec::from(games);
        games[HOST].go_to("Play for");
        games[HOST].keys(&[ArrowLeft]);
        wait_for_track(&mut games, "Comet");
        start_race(&mut games, "Ready");
        give_up(&mut games, HOST);
        wait_for_track(&mut games, "Switchback");

        let stranger = Home::with_settings("name = 'Bob'");
        for (home, track, wins) in [(&stranger, "Comet", [0, 0]), (&bob, "Switchback", [0, 1])] {
            games.remove(GUEST).get::<Process>().finish();
            games.push(open_online_menu(home));
            wait_until(&mut games, |games| games[GUEST].shows("Join Ada"));
            games[GUEST].choose("Join Ada");
            wait_until(&mut games, |games| games[GUEST].shows("Summit Cup"));
            wait_for_track(&mut games, track);
            assert_eq!(games[GUEST].get::<Online>().evening.series.wins(), wins);
        }
    });
}

#[test]
fn a_rival_who_comes_ends_the_driving_that_passed_the_wait() {
    isolated(|| {
        let (_server, homes) = (server(), ["", ""].map(Home::with_settings));
        let mut games = homes.each_ref().map(open_online_menu);
        games[0].choose("Quick match");
        wait_until(&mut games, |games| games[0].shows("Drive meanwhile"));
        games[0].choose("Drive meanwhile");
        wait_until(&mut games, |games| games[0].shows("Waiting for a rival"));
        assert!(games[0].get::<Stage>().solo);

        games[1].choose("Quick match");
        wait_for_all_to_show(&mut games, "not ready");
        start_race(&mut games, "Ready");
        give_up(&mut games, 0);
        wait_for_all_to_show(&mut games, "wins by forfeit");
    });
}

#[test]
fn the_last_results_do_not_cover_a_quick_rematch_for_a_spectator() {
    isolated(|| {
        let (_homes, mut players) = lobby_on_this_network();
        let home = Home::with_settings("server = '127.0.0.1'");
        let watcher = &mut [open_online_menu(&home)];
        watcher[0].choose("Watch");
        watcher[0].type_text(&players[HOST].get::<Online>().venue().code().unwrap().to_string());
        watcher[0].keys(&[Enter]);
        start_race(&mut players, "Ready");
        wait_for_all_to_show(watcher, "LIVE");

        // It draws nothing until the next race is under way.
        give_up(&mut players, GUEST);
        start_race(&mut players, "Rematch");
        wait_until(&mut players, |players| players[HOST].get::<Stage>().confirmed.frame() > 180);
        wait_for_all_to_show(watcher, "Ada won the last race.");
        (0..120).for_each(|_| watcher[0].app.update());
        assert!(watcher[0].shows("stop watching") && !watcher[0].shows("Watch the replay"));
    });
}

#[test]
fn a_failure_is_shown_and_can_be_tried_again() {
    isolated(|| {
        let home = Home::with_settings("");
        let games = &mut [open_online_menu(&home)];
        games[0].choose("Quick match");
        wait_for_all_to_show(games, "No server is set");
        assert_eq!(games[0].focused_row(), "Invite a friend");

        let _server = server();
        games[0].choose("Try again");
        wait_for_all_to_show(games, "Looking for a rival");
        games[0].keys(&[Escape]);
        assert!(games[0].shows("Join by code"));
    });
}

#[test]
fn a_wrong_code_leads_back_to_the_code() {
    isolated(|| {
        let (_server, home) = (server(), Home::with_settings(""));
        let games = &mut [open_online_menu(&home)];
        games[0].choose("Join by code");
        games[0].type_text("ABCDEF");
        games[0].keys(&[Enter]);
        wait_for_all_to_show(games, "No such room");
        games[0].choose("Change the code");
        assert_eq!(games[0].focused_row(), "Room code");
    });
}

#[test]
fn a_plain_server_is_explained_to_one_who_wants_a_league() {
    isolated(|| {
        let (_server, home) = (server(), Home::with_settings("server = '127.0.0.1'"));
        let games = &mut [open_online_menu(&home)];
        games[0].choose("Ranked");
        wait_for_all_to_show(games, "is not a league");
        games[0].keys(&[Escape]);
        games[0].choose("Host a race");
        wait_for_all_to_show(games, "ROOM CODE");
    });
}

#[test]
fn a_server_that_is_named_localhost_counts_as_set() {
    isolated(|| {
        let homes = ["", "server = 'localhost'"].map(Home::with_settings);
        let mut games = homes.each_ref().map(open_online_menu);
        assert_eq!(games[0].get::<Settings>().server, "");
        games[1].choose("Quick match");
        wait_for_all_to_show(&mut games[1..], "No server runs on this computer");
        assert!(!games[1].shows("No server is set"));
    });
}

#[test]
fn an_invitation_that_works_only_at_home_says_so_until_a_port_is_forwarded() {
    isolated(|| {
        let home = Home::with_settings("");
        let games = &mut [open_online_menu(&home)];
        games[0].choose("Invite a friend");
        wait_for_all_to_show(games, "works only at home");
        assert!(games[0].shows("It shows your address"));
        games[0].go_to("Forwarded address");
        games[0].type_text("203.0.113.7");
        games[0].keys(&[Enter]);
        wait_for_all_to_show(games, "if the port is forwarded as you say");
        let reach = games[0].get::<Online>().plan.internet_host().unwrap().reach().unwrap();
        assert_eq!(
            reach.addresses,
            ["203.0.113.7:3536", "10.77.0.1:3536"]
                .map(|it| it.parse::<std::net::SocketAddr>().unwrap())
        );
    });
}

fn place_of_first_row(game: &mut Game) -> Vec2 {
    (0..3).for_each(|_| game.app.update());
    let world = game.app.world_mut();
    let mut rows = world.query::<(&Target, &UiGlobalTransform)>();
    rows.iter(world).find(|(target, _)| **target == Target::Widget(0)).unwrap().1.translation
}

#[test]
fn a_friend_who_starts_to_connect_moves_neither_the_focus_nor_the_rows() {
    isolated(|| {
        let (_server, home) = (server(), Home::with_settings(""));
        for (way, row) in [
            ("Invite a friend", "Forwarded address"),
            ("Host a race", "Copy the code"),
            ("Quick match", "Drive meanwhile"),
        ] {
            let games = &mut [open_online_menu(&home)];
            games[0].choose(way);
            wait_for_open_room(games);
            wait_for_all_to_show(games, row);
            games[0].go_to(row);
            let before = place_of_first_row(&mut games[0]);
            // A real friend is in this phase for too short a time to press keys in.
            let connect =
                |mut online: ResMut<Online>| online.snapshot.player.phase = Phase::Connecting;
            games[0].app.add_systems(Update, connect.after(Step::Session).before(Step::Screens));
            (0..3).for_each(|_| games[0].app.update());
            assert_eq!(games[0].focused_row(), row);
            assert_eq!(place_of_first_row(&mut games[0]), before, "{way}");
            games[0].choose("Drive meanwhile");
            wait_for_all_to_show(games, "Waiting for a rival");
        }
    });
}

#[test]
fn a_guest_who_hides_their_address_is_asked_before_an_invitation_shows_it() {
    isolated(|| {
        let homes = ["", "hide_address = true"].map(Home::with_settings);
        let mut games = homes.each_ref().map(open_online_menu);
        games[HOST].choose("Invite a friend");
        wait_for_all_to_show(&mut games[..1], "Copy the invitation");
        wait_for_open_room(&mut games);
        let invitation = games[HOST].get::<Online>().plan.invitation().unwrap();
        games[GUEST].choose("Join by code");
        games[GUEST].type_text(&invitation.to_string());
        games[GUEST].keys(&[Enter]);
        assert!(games[GUEST].shows("Show your address?"));
        assert!(!games[GUEST].app.world().contains_resource::<Online>());
        games[GUEST].choose("Show it");
        wait_for_all_to_show(&mut games, "Private room");
        assert!(!games.iter_mut().any(|game| game.shows(&invitation.room.to_string())));
    });
}

#[test]
fn the_network_is_checked_without_a_race() {
    isolated(|| {
        let _server = Server::start(([127, 0, 0, 1], 4000).into()).unwrap();
        let home = Home::with_settings("server = '127.0.0.1:4000'");
        let games = &mut [open_online_menu(&home)];
        games[0].choose("Check my network");
        for words in ["works only at home", "A round trip to the server takes", "There is no NAT"] {
            wait_for_all_to_show(games, words);
        }
    });
}

#[test]
fn clearing_a_forwarded_address_that_is_not_needed_keeps_the_room() {
    isolated(|| {
        let mut public = std::process::Command::new("ip");
        assert!(
            public.args("addr add 203.0.113.7/32 dev lo".split(' ')).status().unwrap().success()
        );
        let home = Home::with_settings("forwarded_address = '1'");
        let games = &mut [open_online_menu(&home)];
        games[0].choose("Invite a friend");
        wait_for_all_to_show(games, "has a public address");
        games[0].go_to("Forwarded address");
        games[0].keys(&[KeyCode::End, KeyCode::Backspace, Enter]);
        assert_eq!(games[0].get::<Settings>().forwarded_address, "");
        assert!(games[0].shows("Copy the invitation"));
    });
}

#[test]
fn two_friends_drive_on_from_a_frame_of_the_hosts_replay() {
    isolated(|| {
        let homes = ["name = 'Ada'", "name = 'Bob'"].map(Home::with_settings);
        let (mut host, original, frame) = super::takeover_tests::paused_replay(&homes[HOST]);
        host.keys(&[KeyCode::KeyT]);
        host.go_to("Online");
        // The second such row gives the host the second car.
        host.keys(&[KeyCode::ArrowDown, Enter]);
        let mut games = [host, open_online_menu(&homes[GUEST])];
        games[HOST].choose("Host on this network");
        wait_until(&mut games, |games| games[GUEST].shows("Join Ada"));
        games[GUEST].choose("Join Ada");
        wait_for_all_to_show(&mut games, &crate::words::time_of_frame(frame));
        start_race(&mut games, "Ready");
        give_up(&mut games, GUEST);
        assert!(games.iter_mut().all(|game| !game.shows("RACES WON")));
        for home in &homes {
            let driven = home.replays_in("replays").pop().unwrap();
            driven.verify().unwrap();
            assert_eq!(driven.taken_over_at(), Some(frame));
            assert_eq!(driven.players(), &["Bob", "Ada"]);
            assert_eq!(driven.inputs()[..frame as usize], original.inputs()[..frame as usize]);
            assert!(!home.path("records.toml").exists());
        }
    });
}
