//! Debian's Chromium, worked through its WebDriver.

use super::league::{agent, wait_until};
use super::{Program, World};
use serde_json::{Value, json};
use std::env::var_os;
use std::path::PathBuf;

const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";

pub struct Browser {
    session: String,
    _driver: Program,
}

fn try_post(url: &str, body: Value) -> Result<Value, Value> {
    let mut response = agent().post(url).send(body.to_string()).unwrap();
    let answer: Value =
        serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap();
    if response.status().is_success() { Ok(answer["value"].clone()) } else { Err(answer) }
}

#[track_caller]
fn post(url: &str, body: Value) -> Value {
    try_post(url, body).unwrap_or_else(|answer| panic!("{url}: {answer}"))
}

impl World {
    /// Only for use inside `isolated`, where we are root and so can have no sandbox.
    pub fn browser(&self) -> Browser {
        let driver = Program::start(&mut self.command("chromedriver", "--port=9515"));
        driver.wait_for_log("started successfully");
        let profile = format!("--user-data-dir={}", self.path("chromium").display());
        let flags = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
            &profile,
        ];
        let wanted = json!({ "acceptInsecureCerts": true, "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "WARNING" } });
        let session = post(
            "http://127.0.0.1:9515/session",
            json!({ "capabilities": { "alwaysMatch": wanted } }),
        );
        let session =
            format!("http://127.0.0.1:9515/session/{}", session["sessionId"].as_str().unwrap());
        Browser { session, _driver: driver }
    }
}

impl Browser {
    #[track_caller]
    fn ask(&self, what: &str, body: Value) -> Value {
        post(&format!("{}/{what}", self.session), body)
    }

    pub fn use_screen(&self, [width, height]: [u32; 2]) {
        let screen = json!({ "width": width, "height": height, "screenWidth": width, "screenHeight": height, "deviceScaleFactor": 1, "mobile": width < 600 });
        self.devtools("Emulation.setDeviceMetricsOverride", screen);
    }

    fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.ask("goog/cdp/execute", json!({ "cmd": command, "params": parameters }))
    }

    /// The tests' own expressions still run.
    pub fn use_scripts(&self, are_on: bool) {
        self.devtools("Emulation.setScriptExecutionDisabled", json!({ "value": !are_on }));
    }

    /// Types these characters, or WebDriver's for other keys, such as [`ENTER`].
    pub fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        let keyboard =
            json!({ "type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>() });
        self.ask("actions", json!({ "actions": [keyboard] }));
    }

    /// Presses Tab until the focus is on something with these words in its text or its label.
    #[track_caller]
    pub fn tab_to(&self, words: &str) {
        let is_there = |_| {
            self.press(TAB);
            let label = self.value_of("document.activeElement.ariaLabel ?? document.activeElement.closest('a, button')?.innerText ?? ''");
            label.as_str().unwrap().contains(words)
        };
        assert!((0..80).any(is_there), "Tab never reaches {words:?}");
    }

    #[track_caller]
    pub fn text_of(&self, selector: &str) -> String {
        let text = self.value_of(&format!("document.querySelector({selector:?})?.innerText ?? ''"));
        text.as_str().unwrap().to_owned()
    }

    /// Until a page has loaded on which this is true. One that is being left may answer with an error.
    #[track_caller]
    pub fn wait_for(&self, condition: &str) {
        let script = format!("return document.readyState == 'complete' && Boolean({condition})");
        let (url, body) =
            (format!("{}/execute/sync", self.session), json!({ "script": script, "args": [] }));
        wait_until(|| try_post(&url, body.clone()) == Ok(true.into()));
    }

    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, words: &str) {
        self.wait_for(&format!(
            "document.querySelector({selector:?})?.innerText.includes({words:?})"
        ));
    }

    /// The serious and critical faults that axe-core finds. `scripts/test` installs it.
    pub fn accessibility_faults(&self) -> Value {
        let cache = var_os("XDG_CACHE_HOME")
            .map_or_else(|| PathBuf::from(var_os("HOME").unwrap()).join(".cache"), PathBuf::from);
        let axe =
            std::fs::read_to_string(cache.join("slipframe/node/node_modules/axe-core/axe.min.js"));
        self.ask(
            "execute/sync",
            json!({ "script": axe.expect("axe-core is installed"), "args": [] }),
        );
        self.value_of(
            "axe.run({ preload: false }).then(({ violations }) => violations.filter(it => ['serious', 'critical'].includes(it.impact)) \
             .flatMap(it => it.nodes.map(node => `${it.id}: ${node.html} ${node.failureSummary}`)))",
        )
    }

    /// What every page must be: whole, our own, no wider than the screen, accessible, and showing these words.
    #[track_caller]
    pub fn check_page(&self, name: &str, words: &[&str]) {
        let (text, width) = (self.text_of("body"), self.value_of("screen.width"));
        self.photograph(&format!("{name}-{width}"));
        for word in words {
            assert!(text.contains(word), "{name} lacks {word:?}: {text}");
        }
        let needed = self.value_of("document.documentElement.scrollWidth");
        assert!(needed.as_u64() <= width.as_u64(), "{name} is {needed} wide, on {width}");
        let facts = self.value_of(
            "[[...document.scripts].every(script => script.src.startsWith(location.origin)), \
             [...document.fonts].some(font => font.status == 'loaded'), \
             performance.getEntriesByType('resource').every(it => it.name.startsWith(location.origin)), \
             Boolean(document.querySelector('nav [href=\"/join\"]'))]",
        );
        assert_eq!(
            (facts, self.complaints()),
            (json!([true, true, true, true]), json!([])),
            "{name} at {width}"
        );
        assert_eq!(self.accessibility_faults(), json!([]), "{name} at {width}");
    }

    /// The whole page, with a clear background wherever it paints none.
    pub fn png(&self) -> Vec<u8> {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let clear = json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } });
        self.devtools("Emulation.setDefaultBackgroundColorOverride", clear);
        let picture =
            self.devtools("Page.captureScreenshot", json!({ "captureBeyondViewport": true }));
        self.devtools("Emulation.setDefaultBackgroundColorOverride", json!({}));
        BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap()
    }

    pub fn open(&self, url: &str) {
        self.ask("url", json!({ "url": url }));
    }

    /// Clicks the link whose text has this in it.
    #[track_caller]
    pub fn follow(&self, text: &str) {
        let link = self.ask("element", json!({ "using": "partial link text", "value": text }));
        let id = link.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.ask(&format!("element/{id}/click"), json!({}));
    }

    /// An expression's value, once the page's fonts are in.
    #[track_caller]
    pub fn value_of(&self, expression: &str) -> Value {
        let script = format!("return document.fonts.ready.then(() => {expression})");
        self.ask("execute/sync", json!({ "script": script, "args": [] }))
    }

    /// What has failed to load or was blocked since the last call.
    pub fn complaints(&self) -> Value {
        self.ask("se/log", json!({ "type": "browser" }))
    }

    /// Saves the screen as `name.png`, if `SLIPFRAME_SCREENSHOTS` names a folder.
    pub fn photograph(&self, name: &str) {
        let Some(folder) = var_os("SLIPFRAME_SCREENSHOTS") else { return };
        std::fs::write(PathBuf::from(folder).join(format!("{name}.png")), self.png()).unwrap();
    }
}
