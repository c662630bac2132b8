//! A visitor's ordinary jobs on a league's site: joining, finding somebody, and following old links.

use crate::harness::{
    Browser, ENTER, LeaguePlayer, PAGES, POSTGRES, SERVER, World, api, block_on, fetch, header_of,
    in_repository, isolated, quick_race, rating_of,
};
use serde_json::Value;

const PHONE: [u32; 2] = [320, 640];

fn page(path: &str) -> String {
    String::from_utf8(fetch(&format!("{PAGES}{path}")).1).unwrap()
}

fn page_of(name: &str) -> String {
    let players = api("players")["players"].as_array().unwrap().clone();
    format!(
        "/players/{}",
        players.iter().find(|it| it["name"] == name).unwrap()["id"].as_str().unwrap()
    )
}

fn copy_released_league(world: &World) {
    std::fs::copy(in_repository("tests/stored/fb3da44/league/league.db"), world.path("old.db"))
        .unwrap();
}

fn choose(browser: &Browser, words: &str) {
    let before = browser.value_of("location.href");
    browser.tab_to(words);
    browser.press(ENTER);
    browser.wait_for(&format!("location.href != {before}"));
}

#[test]
fn a_newcomer_joins_by_the_address_that_they_copy() {
    isolated(|world| {
        let _league = world.league("--name Harbour --about <i>Thursdays</i> --download-url https://games.example/slipframe");
        let browser = world.browser();
        browser.use_screen(PHONE);
        browser.open(&format!("{PAGES}/tracks"));
        browser.tab_to("Join");
        let colours = browser.value_of("(({ color, backgroundColor }) => [color, backgroundColor])(getComputedStyle(document.activeElement))");
        assert_ne!(colours[0], colours[1], "a focused button cannot be read");
        browser.press(ENTER);
        browser.wait_for_text("h1", "Join Harbour");
        browser.check_page("join", &["racing game for two", "<i>Thursdays</i>", "League ID"]);
        browser.tab_to("Download");
        assert_eq!(
            browser.value_of("document.activeElement.href"),
            "https://games.example/slipframe"
        );
        browser.tab_to("Copy");
        browser.press(ENTER);
        browser.wait_for_text("[role=status]", "Copied");
        let copied = browser.value_of("getSelection().toString()");
        world
            .lab(&format!("account --server {} --key ada.key --name Ada", copied.as_str().unwrap()))
            .success();
        assert!(page("/join").contains(SERVER) && rating_of("Ada").is_some());

        world.operate("--download-url javascript:alert(1)").assert_fails(2, "https://");
        let _other =
            world.league_on(3537, "--database other.db --public-address wss://club.example");
        browser.open("http://10.77.0.1:3537/join");
        assert_eq!(browser.text_of("code"), "wss://club.example");
    });
}

#[test]
fn a_player_is_found_by_the_keyboard_and_lists_turn_both_ways() {
    isolated(|world| {
        copy_released_league(world);
        let _league = world.league("--database old.db");
        let browser = world.browser();
        browser.use_screen(PHONE);
        browser.open(&format!("{PAGES}/?limit=3"));
        let mut pages = vec![browser.text_of("tbody")];
        for turn in ["Next page", "Next page", "Previous page", "Previous page"] {
            choose(&browser, turn);
            pages.push(browser.text_of("tbody"));
        }
        assert!(pages[1].starts_with('4') && pages[2].starts_with('7'), "{pages:?}");
        assert_eq!([&pages[3], &pages[4]], [&pages[1], &pages[0]]);
        assert_eq!(browser.text_of("[rel=prev]"), "");

        browser.tab_to("A player's name");
        browser.press(&format!("COMET{ENTER}"));
        browser.wait_for_text("h1", "Find a player");
        choose(&browser, "Blue Comet");
        let players = api("players")["players"].as_array().unwrap().clone();
        let rank = &players.iter().find(|it| it["name"] == "Blue Comet").unwrap()["rank"];
        browser
            .check_page("ranked-player", &[&format!("Rank\n{rank}\n"), "Only time trials count"]);

        browser.open(&format!("{PAGES}/?after=-99999_0_50"));
        browser.check_page("past-the-end", &["past the end"]);
        assert!(!browser.text_of("main").contains("Nobody has joined"));
    });
}

/// What each page of a list has in its table, forwards to the end and then backwards.
fn turn_pages(path: &str) -> [Vec<String>; 2] {
    let mut query = "?limit=2".to_owned();
    ["next", "prev"].map(|way| {
        let mut pages = Vec::new();
        loop {
            let html = page(&format!("{path}{query}"));
            pages.push(html.split_once("<main>").unwrap().1.to_owned());
            let Some((_, link)) = html.split_once(&format!("rel=\"{way}\" href=\"")) else {
                break pages;
            };
            query = link.split('"').next().unwrap().replace("&amp;", "&");
        }
    })
}

#[test]
fn either_database_lists_and_searches_a_released_league() {
    isolated(|world| {
        copy_released_league(world);
        let _postgres = world.postgres();
        assert_eq!(world.operate(&format!("restore old.db {POSTGRES}")).code, Some(0));
        for database in ["--database old.db", POSTGRES] {
            let _league = world.league(database);
            for path in ["/", "/races", "/tracks/a585153491db67d6", &page_of("Zoë")] {
                let [forwards, mut backwards] = turn_pages(path);
                backwards.reverse();
                assert!(forwards.len() > 2 && forwards == backwards, "{path}");
            }
            let races = api("races")["races"].as_array().unwrap().clone();
            assert!(
                races.len() == 23
                    && races.is_sorted_by(|a, b| a["ended_at"].as_str() > b["ended_at"].as_str())
            );
            assert!(races.iter().all(|race| *race == api(&format!("races/{}", race["race_id"]))));
            let times = api("tracks/375e6fc301316ca4/times")["times"].clone();
            for race in [&races[0], &times[0]] {
                assert!(
                    page(&format!("/races/{}", race["race_id"].as_str().unwrap()))
                        .contains("data-moments=\"[[")
                );
            }
            let found = |text: &str| {
                page(&format!("/players?name={text}")).matches("href=\"/players/").count()
            };
            assert_eq!(
                ["ZO", "%D0%B4%D0%BC%D0%B8", "%25", "_", "%00", "Corn"].map(found),
                [1, 1, 0, 0, 0, 0]
            );
        }
    });
}

#[test]
fn a_rating_graph_ends_at_the_rating_after_a_strike() {
    isolated(|world| {
        let _league = world.league("");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let races = [(); 3].map(|()| block_on(quick_race(&bob, &ada, "X")).unwrap());
        assert_eq!(world.operate(&format!("strike {}", races[0])).code, Some(0));
        let (html, rating) = (page(&page_of("Ada")), rating_of("Ada").unwrap()[0] as f64);
        let after = |text: &str, start: &str| text.split_once(start).unwrap().1.to_owned();
        let figure = after(&html, "<figure");
        let [high, low] = [1, 2].map(|at| {
            figure
                .split("muted\">")
                .nth(at)
                .unwrap()
                .split('<')
                .next()
                .unwrap()
                .parse::<f64>()
                .unwrap()
        });
        let points = after(&figure, "points=\"");
        let last_y: f64 =
            points.split('"').next().unwrap().rsplit(',').next().unwrap().parse().unwrap();
        let graphed = high - last_y / 300.0 * (high - low);
        assert!((graphed - rating).abs() < 1.0, "it ends at {graphed}, not {rating}");
    });
}

#[test]
fn a_deleted_player_is_no_link_and_a_gone_replay_is_a_page() {
    isolated(|world| {
        let _league = world.league("--kept-replays 1");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let races = [(); 2].map(|()| block_on(quick_race(&ada, &bob, "X")).unwrap());
        let bobs_page = page_of("Bob");
        bob.league.delete().unwrap();
        for path in [page_of("Ada"), format!("/races/{}", races[1])] {
            let html = page(&path);
            assert!(html.contains("Deleted player") && !html.contains(&bobs_page), "{path}");
        }
        let browser = world.browser();
        browser.open(&format!("{PAGES}/api/v1/races/{}/replay", races[0]));
        assert_eq!(browser.text_of("main .card"), "The replay is no longer kept.");
    });
}

#[test]
fn a_link_to_a_lap_outlives_a_better_one() {
    isolated(|world| {
        let _league = world.league("");
        let lap = |flags: &str| {
            world.bot("Cy", &format!("trial --track oval --laps 1 {flags}")).finish().success()
        };
        let [old, new] = ["--bot-level medium", ""]
            .map(lap)
            .map(|run| run["race_id"].as_str().unwrap().to_owned());
        let html = page(&format!("/races/{old}"));
        assert!(html.contains("data-moments") && html.contains(&format!("/races/{new}")), "{html}");
        world.lab(&format!("account --server {SERVER} --key Cy.key --delete Cy")).success();
        assert_eq!([old, new].map(|id| fetch(&format!("{PAGES}/races/{id}")).0), [404, 404]);
    });
}

#[test]
fn a_ruling_names_its_player() {
    isolated(|world| {
        let _league = world.league("");
        let [ada, bob] = ["Ada", "Bob"].map(LeaguePlayer::called);
        let race = block_on(async {
            let (mut seated, _rival) = tokio::try_join!(ada.sit("X"), bob.sit("X")).unwrap();
            crate::harness::wait_until(|| api("live")["races"][0].is_object());
            assert_eq!(world.operate("ban Bob").code, Some(0));
            seated.end_with(<_>::default()).await.unwrap();
            seated.race_id
        });
        let ruling = api(&format!("races/{race}"))["ruling"].as_str().unwrap().to_owned();
        assert!(
            ruling.starts_with("Bob ") && page(&format!("/races/{race}")).contains("card\">Bob "),
            "{ruling}"
        );
    });
}

#[test]
fn a_trailing_slash_changes_nothing() {
    isolated(|world| {
        let _league = world.league("");
        assert_eq!(page("/tracks/"), page("/tracks"));
        assert_eq!(api("players/?limit=1")["next"], Value::Null);
        assert_eq!(fetch(&format!("{PAGES}//club.example/")).0, 404);
    });
}

#[test]
fn another_site_can_read_the_api_and_downloads_have_names() {
    isolated(|world| {
        copy_released_league(world);
        let _league = world.league("--database old.db");
        let header = |route: &str, name| {
            header_of(&format!("{PAGES}/api/v1/{route}"), name).unwrap_or_default()
        };
        assert_eq!(
            ["players", "nothing"].map(|route| header(route, "access-control-allow-origin")),
            ["*", "*"]
        );
        assert!(
            header("published/375e6fc301316ca4", "content-disposition")
                .contains("\"Needle.track\"")
        );
        let lap = api("tracks/375e6fc301316ca4/times")["times"][0]["race_id"].clone();
        let name =
            header(&format!("races/{}/replay", lap.as_str().unwrap()), "content-disposition");
        assert!(name.contains("-Needle") && name.ends_with(".slip"), "{name}");
    });
}
