//! The league's pages in a real browser, on a phone and on a desktop.

use crate::harness::{Browser, LeaguePlayer, PAGES, api, block_on, isolated, quick_race};
use serde_json::json;

const MARKUP: &str = "\"><script>alert(1)</script>&lt;'";
const WIDEST: &str = "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW";

/// What every page must be: whole, our own, no wider than the screen, and showing these words.
#[track_caller]
fn check(browser: &Browser, name: &str, width: u32, words: &[&str]) {
    let text = browser.value_of("document.body.innerText");
    browser.photograph(&format!("{name}-{width}"));
    for word in words {
        assert!(text.as_str().unwrap().contains(word), "{name} lacks {word:?}: {text}");
    }
    let needed = browser.value_of("document.documentElement.scrollWidth");
    assert!(needed.as_u64() <= Some(width.into()), "{name} is {needed} wide, on {width}");
    let facts = browser.value_of(
        "[document.scripts.length, \
         [...document.fonts].some(font => font.status == 'loaded'), \
         performance.getEntriesByType('resource').every(it => it.name.startsWith(location.origin))]",
    );
    assert_eq!(
        (facts, browser.complaints()),
        (json!([0, true, true]), json!([])),
        "{name} at {width}"
    );
}

#[test]
fn the_pages_read_well_and_names_stay_text() {
    isolated(|world| {
        let _league = world.league("--ranked-laps 2");
        let ring = "points = [[0, -30], [30, 0], [0, 30], [-30, 0]]";
        std::fs::write(
            world.path("a.toml"),
            format!("name = {MARKUP:?}\n{ring}").replace("\\'", "'"),
        )
        .unwrap();
        let publisher = world.bot("Di", "trial --track a.toml --publish");
        let bots = [
            world.bot("Ada", "peer --ranked --car formula"),
            world.bot("Bob", "peer --ranked"),
            world.bot("Cy", "trial --track oval --laps 1"),
        ];
        let [marked, wide, zoe] = [MARKUP, WIDEST, "Zoë"].map(LeaguePlayer::called);
        for (winner, loser) in
            [(&wide, &marked), (&zoe, &marked), (&marked, &zoe), (&wide, &marked), (&wide, &marked)]
        {
            block_on(quick_race(winner, loser, "QUICK")).unwrap();
        }
        let browser = world.browser();
        let screens = [[360, 740], [1100, 800]];
        bots[0].wait_for_log("racing");
        for screen in screens {
            browser.use_screen(screen);
            browser.open(&format!("{PAGES}/live"));
            check(
                &browser,
                "live",
                screen[0],
                &["Ada", "Bob", api("live")["races"][0]["code"].as_str().unwrap()],
            );
        }
        let [race, _, trial] = bots.map(|bot| bot.finish().success());
        publisher.finish().success();
        let lap = |report: &serde_json::Value| {
            format!("0:{:06.3}", report["lap_times_ms"][0][0].as_f64().unwrap() / 1000.0)
        };
        let points_in = |selector| {
            browser
                .value_of(&format!("document.querySelector('{selector}').points.length"))
                .as_u64()
                .unwrap()
        };

        for screen @ [width, _] in screens {
            browser.use_screen(screen);
            browser.open(PAGES);
            check(&browser, "standings", width, &[MARKUP, WIDEST, "1500?"]);
            browser.follow("alert(1)");
            check(&browser, "player", width, &[MARKUP, "Zoë", "−162", "not rated"]);
            assert_eq!(
                (points_in(".chart polyline"), browser.value_of("document.title.length > 32")),
                (5, true.into())
            );
            browser.follow("Won");
            check(
                &browser,
                "forfeit",
                width,
                &[&format!("{MARKUP} won by forfeit"), "its winner nothing"],
            );
            browser.open(&format!("{PAGES}/races/{}", race["race_id"].as_str().unwrap()));
            check(&browser, "race", width, &[&lap(&race), "formula", "Download the replay"]);
            assert!(points_in(".chart polyline") > 20);
            browser.follow("Tracks");
            check(&browser, "tracks", width, &["Glacier", &lap(&trial)]);
            browser.follow("Cy");
            check(&browser, "board", width, &["Oval", &lap(&trial)]);
            assert!(points_in(".map .road") > 50);
            browser.follow(&lap(&trial));
            check(&browser, "trial", width, &["Time trial by Cy"]);
            browser.follow("Tracks");
            browser.follow("Players");
            check(&browser, "published", width, &[MARKUP, "by Di"]);
            browser.follow("by Di");
            check(&browser, "published-board", width, &[MARKUP, "Download the track"]);
        }
        browser.open(&format!("{PAGES}/?limit=3"));
        browser.follow("Next page");
        assert_eq!(browser.value_of("document.querySelector('tbody td').innerText"), "4");
    });
}
