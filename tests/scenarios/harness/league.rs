//! The real league program, its lab bots and its API.

use super::program::PATIENCE;
use super::{Finished, LeaguePlayer, MID_RACE, Program, SERVER, World, block_on};
use serde_json::Value;
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

pub const PAGES: &str = "http://10.77.0.1:3536";

impl World {
    /// Starts a league at [`SERVER`], whose races are on the oval. Only for use inside `isolated`.
    pub fn league(&self, flags: &str) -> Program {
        self.league_on(3536, flags)
    }

    pub fn league_on(&self, port: u16, flags: &str) -> Program {
        let laps = if flags.contains("--ranked-laps") { "" } else { "--ranked-laps 1" };
        let flags = format!("--listen 0.0.0.0:{port} --ranked-tracks oval {laps} {flags}");
        let league = self.start("slipframe-league", &flags);
        league.wait_for_log("listening");
        league
    }

    /// One of the operator's commands.
    pub fn operate(&self, arguments: &str) -> Finished {
        self.start("slipframe-league", arguments).finish()
    }

    /// `player` accepts a race in seat 1 and loses their link, and a bot wins it by forfeit.
    pub fn miss_a_race(&self, player: &LeaguePlayer, code: &str) {
        let rival = self.bot("Bob", &format!("peer --ranked --room {code}"));
        rival.wait_for_log("waiting for a player");
        drop(block_on(player.sit(code)));
        rival.finish().success();
    }

    /// Starts `peer --ranked` or `trial` as the player with this name.
    pub fn bot(&self, name: &str, command: &str) -> Program {
        let login = format!("--json --server {SERVER} --key {name}.key --name {name}");
        self.start("slipframe-lab", &format!("{command} {login}"))
    }

    /// Ada and Bob, once their ranked race has started. They record it in `Ada.slip` and `Bob.slip`.
    pub fn racing_bots(&self) -> [Program; 2] {
        let bots = ["Ada", "Bob"]
            .map(|name| self.bot(name, &format!("peer --ranked --record {name}.slip")));
        bots.iter().for_each(|bot| bot.wait_for_log("racing"));
        bots
    }

    /// Cy, once the league is timing a lap and its countdown is over.
    pub fn lapping_bot(&self, league: &Program) -> Program {
        let trial = self.bot("Cy", "trial --track oval --laps 1 --record Cy.slip");
        league.wait_for_log("time trial starts");
        self.wait_for_frame("Cy.slip", MID_RACE);
        trial
    }

    /// Downloads a race's replay, and gives what verifying it reports.
    #[track_caller]
    pub fn verify_download(&self, race_id: &Value) -> Value {
        let (status, bytes) =
            fetch(&format!("{PAGES}/api/v1/races/{}/replay", race_id.as_str().unwrap()));
        assert_eq!(status, 200);
        std::fs::write(self.path("download.slip"), bytes).unwrap();
        let verified = self.lab("replay verify download.slip").success();
        assert_eq!((&verified["race_id"], &verified["standard_tuning"]), (race_id, &true.into()));
        verified
    }
}

pub(super) fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

#[track_caller]
pub fn fetch(url: &str) -> (u16, Vec<u8>) {
    let mut response = agent().get(url).call().unwrap();
    (response.status().as_u16(), response.body_mut().read_to_vec().unwrap())
}

#[track_caller]
pub fn header_of(url: &str, name: &str) -> Option<String> {
    let response = agent().get(url).call().unwrap();
    response.headers().get(name).map(|value| value.to_str().unwrap().to_owned())
}

/// What `/api/v1/{route}` answers, which must be a success.
#[track_caller]
pub fn api(route: &str) -> Value {
    let (status, body) = fetch(&format!("{PAGES}/api/v1/{}", route.replace('"', "")));
    assert_eq!(status, 200, "{route}: {}", String::from_utf8_lossy(&body));
    serde_json::from_slice(&body).unwrap()
}

/// A player's rounded rating, wins and losses. `None` if they are not in the standings.
pub fn rating_of(name: &str) -> Option<[i64; 3]> {
    let players = api("players?limit=200");
    let player =
        players["players"].as_array().unwrap().iter().find(|player| player["name"] == name)?;
    Some(["rating", "wins", "losses"].map(|key| player[key].as_f64().unwrap().round() as i64))
}

#[track_caller]
pub fn next_caller(listener: &TcpListener) -> TcpStream {
    listener.set_nonblocking(true).unwrap();
    let mut caller = None;
    wait_until(|| {
        caller = listener.accept().ok();
        caller.is_some()
    });
    caller.unwrap().0
}

#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}
