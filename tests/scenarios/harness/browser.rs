//! Debian's Chromium, worked through its WebDriver.

use super::league::agent;
use super::{Program, World};
use serde_json::{Value, json};

pub struct Browser {
    session: String,
    _driver: Program,
}

#[track_caller]
fn post(url: &str, body: Value) -> Value {
    let mut response = agent().post(url).send(body.to_string()).unwrap();
    let answer: Value =
        serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap();
    assert!(response.status().is_success(), "{url}: {answer}");
    answer["value"].clone()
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
        let wanted = json!({ "goog:chromeOptions": { "args": flags }, "goog:loggingPrefs": { "browser": "WARNING" } });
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
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600 });
        self.ask(
            "goog/cdp/execute",
            json!({ "cmd": "Emulation.setDeviceMetricsOverride", "params": screen }),
        );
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
        use base64::prelude::{BASE64_STANDARD, Engine};
        let Some(folder) = std::env::var_os("SLIPFRAME_SCREENSHOTS") else { return };
        let picture =
            self.ask("goog/cdp/execute", json!({ "cmd": "Page.captureScreenshot", "params": {} }));
        let png = BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
        std::fs::write(std::path::Path::new(&folder).join(format!("{name}.png")), png).unwrap();
    }
}
