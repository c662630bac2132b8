//! Browsers that follow the running races.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::task::JoinHandle;

use crate::League;

/// Gives how long after its due time each moment came, but for those from before the viewer did.
async fn view(url: String, clock_starts_at: Instant) -> Result<Vec<Duration>> {
    let (mut socket, _) = tokio_tungstenite::connect_async(url).await?;
    let (came_at, mut delays) = (Instant::now(), Vec::new());
    loop {
        let update: Value =
            serde_json::from_slice(&socket.next().await.context("cut off")??.into_data())?;
        match (update["kind"].as_str(), update["value"].as_array()) {
            (Some("moments"), Some(moments)) => {
                let clocks =
                    moments.iter().filter_map(|moment| moment[0].as_u64()).filter(|ms| *ms > 0);
                let due = clocks.map(|ms| clock_starts_at + Duration::from_millis(ms));
                delays.extend(due.filter(|at| *at > came_at).map(|at| at.elapsed()));
            }
            (Some("over"), _) if !delays.is_empty() => return Ok(delays),
            _ => bail!("{update}"),
        }
    }
}

/// `starts` is by the code to watch with.
pub async fn start(
    league: &League,
    starts: &HashMap<String, Instant>,
    for_each_race: u32,
) -> Result<Vec<JoinHandle<Result<Vec<Duration>>>>> {
    let answer = league.get("/api/v1/live?limit=200").await?;
    let live: Value = serde_json::from_str(answer.split_once("\r\n\r\n").context("no body")?.1)?;
    let mut viewers = Vec::new();
    for race in live["races"].as_array().context("no races")? {
        let [id, code] = ["race_id", "code"].map(|key| race[key].as_str().unwrap_or_default());
        for _ in 0..for_each_race {
            let url = format!("ws://{}/races/{id}/0.view", league.address);
            viewers.push(tokio::spawn(view(url, *starts.get(code).context("an unknown race")?)));
        }
    }
    Ok(viewers)
}
