//! Races and laps that play in a real browser: stored, live, compared, and as an overlay.

use crate::harness::{
    Browser, ENTER, LeaguePlayer, PAGES, SERVER, World, api, block_on, isolated, wait_until,
};
use serde_json::{Value, json};
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

const SCREENS: [[u32; 2]; 2] = [[320, 740], [1100, 800]];
const HOME: &str = "\u{e011}";
const END: &str = "\u{e010}";
const RIGHT: &str = "\u{e014}";
const DOWN: &str = "\u{e015}";

/// Where each car is drawn, in metres with north up.
fn cars(browser: &Browser) -> Vec<[f64; 2]> {
    let places = "[...document.querySelectorAll('.car')].map(car => car.transform.baseVal[0]?.matrix).filter(Boolean).map(({ e, f }) => [e / 10, -f / 10])";
    serde_json::from_value(browser.value_of(places)).unwrap()
}

fn wait_for_motion(browser: &Browser) {
    wait_until(|| !cars(browser).is_empty());
    let first = cars(browser);
    wait_until(|| cars(browser) != first);
}

fn assert_is_clear_around_the_track(world: &World, browser: &Browser) {
    browser.photograph("overlay");
    std::fs::write(world.path("overlay.png"), browser.png()).unwrap();
    let opacity = world
        .command("convert", "overlay.png -alpha extract -format %[fx:mean] info:")
        .output()
        .unwrap();
    let opacity: f64 = String::from_utf8(opacity.stdout).unwrap().parse().unwrap();
    assert!((0.05..0.6).contains(&opacity), "{opacity}");
}

fn seconds(ms: u64) -> String {
    format!("{:.3} s", ms as f64 / 1000.0)
}

#[test]
fn a_stored_race_plays_by_the_keyboard_and_reads_without_scripts() {
    isolated(|world| {
        let _league = world.league("--ranked-laps 2");
        let [race, _] = world.racing_bots().map(|bot| bot.finish().success());
        let address = format!("{PAGES}/races/{}", race["race_id"].as_str().unwrap());
        let totals = [0, 1].map(|seat| {
            race["lap_times_ms"][seat]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_u64)
                .sum::<u64>()
        });
        let winner = race["players"][race["winner"].as_u64().unwrap() as usize].as_str().unwrap();
        let margin = seconds(totals[0].abs_diff(totals[1]));
        let (headline, total) =
            (format!("{winner} won by {margin}"), format!("0:{:06.3}", totals[0] as f64 / 1000.0));

        let browser = world.browser();
        browser.open(&address);
        let bytes = browser.value_of(
            "performance.getEntries().reduce((sum, it) => sum + (it.transferSize ?? 0), 0)",
        );
        assert!((90_000..300_000).contains(&bytes.as_u64().unwrap()), "{bytes}");
        for screen in SCREENS {
            browser.use_screen(screen);
            browser.open(&address);
            browser.tab_to("Time");
            browser.press(&RIGHT.repeat(10));
            assert_eq!(browser.text_of(".clock"), "0:10.0");
            browser.check_page("playback", &[&headline, &total, "led by up to", "Ctrl+O"]);
        }
        assert_eq!(
            browser.value_of(
                "[...document.querySelectorAll('.chart text')].map(it => it.textContent)"
            ),
            json!(["Lap 1", "Lap 2"])
        );
        let replay = Replay::<RaceFrameRules>::load(&world.path("Ada.slip")).unwrap();
        let state = replay.states().find(|state| state.clock_ms() == 10_000).unwrap();
        for (seat, [x, y]) in cars(&browser).into_iter().enumerate() {
            let truly = state.car(seat).position();
            assert!((x - truly.x.to_num::<f64>()).hypot(y - truly.y.to_num::<f64>()) < 1.0);
        }
        browser.press(END);
        assert_eq!(
            browser.text_of(".gap").replace('\n', ""),
            format!("{winner} ahead by {margin}")
        );
        let end = browser.text_of(".clock");
        browser.press(HOME);
        browser.tab_to("Speed");
        browser.press(&DOWN.repeat(2));
        assert_eq!(browser.value_of("document.activeElement.value"), "4");
        browser.tab_to("Play");
        let on_the_grid = cars(&browser);
        browser.press(ENTER);
        wait_until(|| cars(&browser) != on_the_grid);
        browser.wait_for_text(".play", "Play");
        assert_eq!(browser.text_of(".clock"), end);

        browser.follow("an overlay");
        wait_for_motion(&browser);
        assert_is_clear_around_the_track(world, &browser);

        browser.use_scripts(false);
        browser.open(&address);
        browser.use_scripts(true);
        let text = browser.text_of("main");
        assert!(
            text.contains(&headline) && text.contains(&total) && !text.contains("Play\n"),
            "{text}"
        );
    });
}

#[test]
fn a_live_race_is_listed_without_a_reload_and_plays_to_its_result() {
    isolated(|world| {
        let _league = world.league("--ranked-laps 5");
        let browser = world.browser();
        browser.use_screen(SCREENS[0]);
        browser.open(&format!("{PAGES}/live"));
        browser.tab_to("Tracks");
        browser.value_of("getSelection().selectAllChildren(document.querySelector('h1'))");
        let _bots = world.racing_bots();
        browser.wait_for_text("#live-races", "Watch here");
        assert_eq!(
            browser.value_of("[document.activeElement.innerText, getSelection().toString()]"),
            json!(["Tracks", "Live now"])
        );
        let live = api("live")["races"][0].clone();
        let invitation = format!("{SERVER}#{}", live["code"].as_str().unwrap());
        for screen in SCREENS.into_iter().rev() {
            browser.use_screen(screen);
            browser.check_page("live", &["Ada", "Bob", &invitation]);
        }
        let watcher =
            world.start("slipframe-lab", &format!("watch --json --invitation {invitation}"));

        browser.follow("Watch here");
        wait_for_motion(&browser);
        browser.check_page("live-race", &[&invitation, "Pause"]);
        browser.wait_for_text(".news", "The race is over");
        browser.follow("See the result");
        browser.wait_for_text("h1", "won by");
        assert_eq!(watcher.finish().success()["race_id"], live["race_id"]);
    });
}

#[test]
fn a_players_overlay_is_empty_until_they_race() {
    isolated(|world| {
        let _league = world.league("--ranked-laps 2");
        world.lab(&format!("account --server {SERVER} --key Ada.key --name Ada")).success();
        let browser = world.browser();
        browser.open(&format!(
            "{PAGES}/players/{}/overlay",
            api("players")["players"][0]["id"].as_str().unwrap()
        ));
        assert_eq!(browser.text_of(".readout"), "");
        let _bots = world.racing_bots();
        browser.wait_for_text(".readout", "Bob");
        wait_for_motion(&browser);
        browser.wait_for("!document.querySelector('.readout')");
    });
}

#[test]
fn two_laps_are_ticked_on_a_board_and_played_together() {
    isolated(|world| {
        let _league = world.league("");
        let runs = [("Cy", "--car formula"), ("Di", "--bot-level medium")]
            .map(|(name, flags)| world.bot(name, &format!("trial --track oval --laps 2 {flags}")))
            .map(|bot| bot.finish().success());
        let margin =
            seconds(runs[1]["lap_ms"].as_u64().unwrap() - runs[0]["lap_ms"].as_u64().unwrap());
        let browser = world.browser();
        for screen in SCREENS {
            browser.use_screen(screen);
            browser.open(&format!("{PAGES}/tracks/{}", runs[0]["track_hash"].as_str().unwrap()));
            for (control, key) in [("lap of Cy", " "), ("lap of Di", " "), ("Compare two", ENTER)] {
                browser.tab_to(control);
                browser.press(key);
            }
            browser.wait_for_text("h1", "Cy against Di");
            browser.tab_to("Time");
            browser.press(END);
            assert_eq!(browser.text_of(".gap").replace('\n', ""), format!("Cy ahead by {margin}"));
            browser.press(&format!("{HOME}{}", RIGHT.repeat(12)));
            browser.check_page("comparison", &["Who gains", "Cy led by up to"]);
            assert_ne!(cars(&browser)[0], cars(&browser)[1]);
        }
        browser.open(&format!("{PAGES}/compare?lap={}", runs[0]["race_id"].as_str().unwrap()));
        browser.wait_for_text("main", "tick two laps");
    });
}

#[test]
fn viewers_are_limited_and_a_place_is_freed_by_leaving() {
    isolated(|world| {
        let _league = world.league("--max-viewers 1 --max-viewers-per-address 1");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        block_on(async {
            let (seated, _rival) = tokio::try_join!(ada.sit("X"), bob.sit("X")).unwrap();
            // Nobody drives, so a viewer who has a place hears nothing.
            let view = |host: &str, race: &str| {
                let stream = std::net::TcpStream::connect((host, 3536)).unwrap();
                let (mut socket, _) =
                    tungstenite::client(format!("ws://{host}/races/{race}/0.view"), stream)
                        .unwrap();
                socket.get_ref().set_read_timeout(Some(std::time::Duration::from_secs(2))).unwrap();
                (socket.read().map(|message| message.to_string()).unwrap_or_default(), socket)
            };
            let first = view("10.77.0.1", &seated.race_id);
            assert!(view("10.77.0.1", &seated.race_id).0.contains("your address has 1 viewers"));
            assert!(view("127.0.0.1", &seated.race_id).0.contains("the league has 1 viewers"));
            assert_eq!(first.0, "");
            drop(first);
            wait_until(|| view("10.77.0.1", &seated.race_id).0.is_empty());
            assert_eq!(view("10.77.0.1", "nothing").0, r#"{"kind":"over","value":false}"#);
        });
    });
}
