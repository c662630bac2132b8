//! The inspector's page, in Chromium, and its trace.

use crate::harness::{Badlink, World, in_repository, isolated};
use serde_json::{Value, json};

const NAME: &str = "</script><b>\"&x";

/// Ada's files of a race with an outage, against a rival whose name is markup.
fn race(world: &World) {
    let mut link = Badlink::new("--rtt 100 --from first.frame --blackout 5:2");
    link.peers = [
        format!("{} --name Ada --record ada.slip", world.short_race()),
        format!("--name '{NAME}'"),
    ];
    for peer in link.run(world) {
        peer.success();
    }
}

#[test]
fn the_page_draws_both_players_zooms_and_keeps_names_as_text() {
    isolated(|world| {
        race(world);
        world.lab("replay inspect ada.slip --html page.html").success();
        let browser = world.browser();
        browser.use_screen([1200, 900]);
        browser.open(&format!("file://{}", world.path("page.html").display()));
        let text_of = |selector: &str| {
            browser.value_of(&format!("document.querySelector('{selector}').textContent"))
        };
        assert_eq!(text_of("h1"), format!("Ada against {NAME}"));
        assert_eq!(browser.value_of("document.querySelectorAll('b').length"), 0);
        assert_eq!(browser.value_of("performance.getEntriesByType('resource').length"), 0);

        // Of each player's colour, between the two rows of frames.
        let ink = "[pen.getImageData(LEFT, PLAYER_Y[0] + 20, 1000, 90).data].flatMap(pixels => [[22, 104, 199], [194, 65, 12]].map(colour => {
            const isInk = at => colour.every((part, index) => Math.abs(pixels[at + index] - part) < 20);
            return pixels.some((alpha, at) => at % 4 == 3 && alpha > 50 && isInk(at - 3));
        }))";
        assert_eq!(browser.value_of(ink), json!([true, true]));
        let seconds_shown = || browser.value_of("(view.to - view.from) / 1000").as_f64().unwrap();
        let whole = seconds_shown();
        browser.value_of("document.getElementById('zoom-in').click()");
        assert!((seconds_shown() * 2.0 - whole).abs() < 0.01);
        let outage = "[...document.querySelectorAll('#incidents button')].find(it => it.textContent.includes('down for'))";
        browser.value_of(&format!("{outage}.click()"));
        assert_eq!(
            browser.value_of("view.from < 6000 && view.to > 6000 && view.from > 2000"),
            true
        );
        browser.photograph("inspector");
        assert_eq!(browser.complaints(), json!([]));
    });
}

#[test]
fn the_trace_has_both_players_and_an_arrow_for_each_change_of_input() {
    isolated(|world| {
        race(world);
        world.lab("replay inspect ada.slip --trace trace.json").success();
        world.lab("replay inspect ada.slip --trace trace.json").assert_fails(2, "--overwrite");
        world.lab("replay inspect ada.slip --html ada.net --overwrite").assert_fails(2, "ada.net");
        let trace: Value =
            serde_json::from_slice(&std::fs::read(world.path("trace.json")).unwrap()).unwrap();
        let events = trace["traceEvents"].as_array().unwrap();
        let having = |key: &'static str, value: &'static str| {
            events.iter().filter(move |it| it[key] == value)
        };
        let processes = having("name", "process_name").map(|it| &it["args"]["name"]);
        assert_eq!(Vec::from_iter(processes), ["Ada", NAME, "Incidents"]);
        assert!(
            having("ph", "s").count() > 10
                && having("ph", "s").count() == having("ph", "f").count()
        );
        for (start, end) in having("ph", "s").zip(having("ph", "f")) {
            assert!(start["id"] == end["id"] && start["pid"] != end["pid"]);
        }

        // After the outage, the other car is metres from where it was guessed to be.
        assert!(having("name", "Correction").any(|it| it["args"]["mm"].as_f64() > Some(500.0)));

        std::fs::write(world.path("ada.rival.net"), "something else").unwrap();
        let report = world.lab("replay inspect ada.slip").success();
        assert!(
            report["seats"] == json!([0])
                && report["notes"][0].as_str().unwrap().contains("left out")
        );
    });
}

#[test]
fn stored_records_still_show_what_was_done_to_their_race() {
    let file = in_repository("tests/stored/network-1/v1.slip");
    let report = World::new().lab(&format!("replay inspect {}", file.display())).success();
    let second = |it: &Value| (it["frame"].as_f64().unwrap() / 60.0).round();
    let found = report["incidents"].as_array().unwrap().iter();
    assert_eq!(
        json!(Vec::from_iter(found.map(|it| json!([it["kind"], second(it), it["seat"]])))),
        json!([
            ["outage", 8.0, 1],
            ["lag", 16.0, 1],
            ["loss", 16.0, 1],
            ["desync", 26.0, 1],
            ["slow_computer", 29.0, 1]
        ])
    );
    assert_eq!(report["incidents"][3]["fields"][0]["field"], "cars[1].position.x");
}
