//! What a league refuses, and what a plain server says to a ranked player.

use crate::harness::{
    LeaguePlayer, PAGES, SERVER, api, block_on, fetch, isolated, quick_race, refusal,
};
use slipframe_netcode::league::protocol::{Errand, Notice, Request};

#[test]
fn a_plain_server_says_that_it_is_no_league() {
    isolated(|world| {
        let _server = world.server();
        for command in ["peer --ranked", "peer --ranked --room TEST", "trial --track oval"] {
            world.bot("Ada", command).finish().assert_fails(1, "is not a league");
        }
        std::fs::write(world.path("Bob.key"), "my password").unwrap();
        world.bot("Bob", "peer --ranked").finish().assert_fails(2, "not a player key");
    });
}

#[test]
fn each_limit_is_named_when_it_is_passed() {
    isolated(|world| {
        let _league =
            world.league("--max-sign-ups-per-day 4 --max-races-per-day 1 --max-ranked-races 1");
        let [ada, bob, cy, di] = ["Ada", "Bob", "Cy", "Di"].map(LeaguePlayer::called);
        assert!(
            refusal(LeaguePlayer::stranger().league.sign_up("Ed")).contains("the limit is 4 a day")
        );
        assert!(refusal(ada.league.rename(&"x".repeat(9999))).contains("1 to 32 letters"));
        block_on(async {
            let answer = async |player: &LeaguePlayer, errand| {
                player.open("X", errand).await?.answer().await
            };
            quick_race(&ada, &bob, "ONCE").await.unwrap();
            assert!(
                refusal(answer(&ada, Errand::Queue).await).contains("1 ranked races in 24 hours")
            );
            assert!(
                refusal(answer(&LeaguePlayer::stranger(), Errand::Queue).await)
                    .contains("not signed up")
            );
            let oval = slipframe_rules::Track::built_in("oval").unwrap().hash();
            for (errand, cause) in [
                (Errand::Trial { track: oval, car: [0; 2], laps: 6 }, "1 to 5 laps"),
                (Errand::Trial { track: oval, car: [9; 2], laps: 1 }, "a car that"),
                (Errand::Board { track: oval, after: Some("x".into()) }, "`after`"),
                (Errand::Replay { race_id: "\0".into() }, "no replay"),
                (Errand::SignUp("x".repeat(249_000)), "the limit is 2048 bytes"),
            ] {
                assert!(refusal(answer(&cy, errand).await).contains(cause), "{cause}");
            }

            let mut flooding = cy.open("X", Errand::Watch("X".into())).await.unwrap();
            for _ in 0..5000 {
                let _ = flooding.send(&Request::Pong).await;
            }
            assert!(refusal(flooding.answer().await).contains("the limit is 120 a second"));

            let mut alone = cy
                .open("LONELY", Errand::Race { car: [0; 2], rival: Some([0; 16]) })
                .await
                .unwrap();
            assert_eq!(
                (alone.answer().await, alone.answer().await),
                (Ok(Notice::Waiting), Ok(Notice::NoShow))
            );
            let _racing = tokio::try_join!(cy.sit("FULL"), di.sit("FULL")).unwrap();
            assert!(refusal(cy.sit("MORE").await).contains("all the races that it can referee"));
        });
    });
}

#[test]
fn a_key_has_two_seats_and_a_login_is_for_one_address() {
    isolated(|world| {
        let _league = world.league(&format!("--public-address example.org,{SERVER}"));
        let ada = LeaguePlayer::called("Ada");
        block_on(async {
            let mut waiting = Vec::new();
            for code in ["ONE", "TWO"] {
                let errand = Errand::Race { car: [0; 2], rival: None };
                waiting.push(ada.open(code, errand).await.unwrap());
                assert_eq!(waiting.last_mut().unwrap().answer().await, Ok(Notice::Waiting));
            }
            assert!(refusal(ada.sit("THREE").await).contains("in 2 ranked races already"));
        });
        world.lab("account --server 127.0.0.1 --key k").assert_fails(1, "another address");
    });
}

#[test]
fn connections_and_requests_count_against_their_address() {
    isolated(|world| {
        let _league = world.league("--max-requests-per-minute 2 --max-connections-per-address 1");
        let statuses = [(); 3].map(|()| fetch(&format!("{PAGES}/api/v1/players")).0);
        assert_eq!(statuses, [200, 200, 429]);
        let host = world.host("");
        world.lab(&format!("account --server {SERVER} --key k")).assert_fails(1, "the limit is 1");
        drop(host);
    });
}

#[test]
fn the_api_describes_every_route_and_explains_bad_requests() {
    isolated(|world| {
        let _league = world.league("");
        let race =
            block_on(quick_race(&LeaguePlayer::called("Ada"), &LeaguePlayer::called("Bob"), "X"))
                .unwrap();
        let (description, hash) = (api("openapi.json"), api("tracks")["tracks"][0]["hash"].clone());
        let paths = description["paths"].as_object().unwrap();
        assert_eq!(paths.len(), 11);
        for (path, item) in paths.iter().filter(|(path, _)| !path.ends_with("published/{hash}")) {
            let url = path.replace("{race_id}", &race).replace("{hash}", hash.as_str().unwrap());
            let (status, body) = fetch(&format!("{PAGES}{url}"));
            assert_eq!(status, 200, "{path}");
            let schema = &item["get"]["responses"]["200"]["content"]["application/json"]["schema"];
            if let Some(reference) = schema["$ref"].as_str() {
                let keys = |value: &serde_json::Value| {
                    value.as_object().unwrap().keys().cloned().collect::<Vec<_>>()
                };
                let described = &description.pointer(&reference[1..]).unwrap()["properties"];
                assert_eq!(
                    keys(described),
                    keys(&serde_json::from_slice(&body).unwrap()),
                    "{path}"
                );
            }
        }
        for (route, status, cause) in [
            ("players?limit=201", 400, "1 to 200"),
            ("players?limit=x", 400, "`limit` is a number"),
            ("players?limit=1&limit=2", 400, "more than once"),
            ("players?after=NaN_1_1", 400, "`after`"),
            ("tracks/0123/times", 404, "no such track"),
            ("races/%00", 404, "no such race"),
            ("races/%ff/replay", 400, "UTF-8"),
            ("nothing", 404, "no such page"),
        ] {
            let (found, body) = fetch(&format!("{PAGES}/api/v1/{route}"));
            let error =
                serde_json::from_slice::<serde_json::Value>(&body).unwrap()["error"].to_string();
            assert!(found == status && error.contains(cause), "{route}: {found} {error}");
        }
    });
}
