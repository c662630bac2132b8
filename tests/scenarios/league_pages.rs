//! The league's pages in a real browser, on a phone and on a desktop.

use crate::harness::{LeaguePlayer, PAGES, block_on, isolated, quick_race};

const MARKUP: &str = "\"><script>alert(1)</script>&lt;'";
const WIDEST: &str = "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW";

#[test]
fn the_pages_read_well_and_names_stay_text() {
    isolated(|world| {
        let _league = world.league("--ranked-laps 2 --name Club<b>&amp;");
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
        let screens = [[320, 740], [1100, 800]];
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

        for screen in screens {
            browser.use_screen(screen);
            browser.open(PAGES);
            browser.check_page(
                "standings",
                &[MARKUP, WIDEST, "1500?", "Club<b>&amp;", "Track of the week: Oval"],
            );
            browser.follow("alert(1)");
            browser.check_page("player", &[MARKUP, "Zoë", "−162", "not rated", "Oval · "]);
            assert_eq!(
                (points_in(".chart polyline"), browser.value_of("document.title.length > 32")),
                (5, true.into())
            );
            let broken = "[...document.querySelectorAll('dd')].some(it => it.scrollWidth > it.clientWidth || it.clientHeight > 50)";
            assert_eq!(browser.value_of(broken), false, "a tile is broken");
            browser.follow("Won");
            browser.check_page(
                "forfeit",
                &[&format!("{MARKUP} won by forfeit"), "its winner nothing"],
            );
            browser.open(&format!("{PAGES}/races/{}", race["race_id"].as_str().unwrap()));
            browser.check_page("race", &[&lap(&race), "formula", "Download the replay"]);
            assert!(points_in(".chart polyline") > 20);
            browser.follow("Races");
            browser.check_page("races", &[MARKUP, "won by forfeit", "Ada"]);
            browser.follow("Week");
            browser.check_page("week", &["Oval", &lap(&trial)]);
            browser.follow("Tracks");
            browser.check_page("tracks", &["Glacier", &lap(&trial)]);
            browser.follow("Cy");
            browser.check_page("board", &["Oval", &lap(&trial)]);
            assert!(points_in(".map .road") > 50);
            browser.follow(&lap(&trial));
            browser.check_page("trial", &["Time trial by Cy"]);
            browser.follow("Tracks");
            browser.follow("Players");
            browser.check_page("published", &[MARKUP, "by Di"]);
            browser.follow("by Di");
            browser.check_page("published-board", &[MARKUP, "Download the track"]);
            browser.open(&format!("{PAGES}/players?name=script"));
            browser.check_page("search", &[MARKUP]);
        }
    });
}
