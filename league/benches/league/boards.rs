//! A board's page, with a million times stored.

use std::time::Instant;

use anyhow::{Result, ensure};
use rand::Rng;
use slipframe_rules::{PLAIN_RACE_VERSION, Track};
use sqlx::{AnyConnection, AssertSqlSafe, Connection, raw_sql};

use crate::{League, spread};

const PLAYERS: u32 = 250_000;
const TRACKS: usize = 4;
const REQUESTS: u32 = 5000;
const LAPS_MS: std::ops::Range<u32> = 20_000..60_000;

fn boards() -> Vec<String> {
    let tracks = Track::built_in_names().filter_map(Track::built_in).take(TRACKS);
    tracks.map(|track| format!("{:016x}", track.hash())).collect()
}

/// Every player has a time on every one of the boards. They have no replays, which no page reads.
pub async fn fill(url: &str) -> Result<()> {
    sqlx::any::install_default_drivers();
    let mut sql = format!(
        "INSERT INTO players (id, status, name, rating, deviation, volatility, rated_at, wins, losses) \
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {PLAYERS}) \
         SELECT i, 'active', 'Player ' || i, 1000 + i % 1000, 80, 0.06, 0, 0, 0 FROM n;"
    );
    let (fastest, range) = (LAPS_MS.start, LAPS_MS.len());
    for track in boards() {
        sql += &format!(
            "INSERT INTO races (id, track, rules, laps, outcome, checksum, frames, story, ended_at, struck) \
             SELECT '{track}' || id, '{track}', {PLAIN_RACE_VERSION}, 1, 'finished', '', 0, '', 0, 0 FROM players; \
             INSERT INTO times (player_id, track, rules, lap_ms, set_at, car, race_id) \
             SELECT id, '{track}', {PLAIN_RACE_VERSION}, {fastest} + id * 7919 % {range}, id, 'coupe', \
             '{track}' || id FROM players;"
        );
    }
    if url.starts_with("postgres") {
        sql += "ANALYZE;";
    }
    raw_sql(AssertSqlSafe(sql)).execute(&mut AnyConnection::connect(url).await?).await?;
    Ok(())
}

/// Each request is a new connection. Half are for the first page, and half for one at any depth.
pub async fn measure(league: &League) -> Result<()> {
    let (boards, mut samples) = (boards(), Vec::new());
    for number in 0..REQUESTS as usize {
        let lap_ms = rand::rng().random_range(LAPS_MS.start..LAPS_MS.end - 100);
        let query = if (number / TRACKS).is_multiple_of(2) {
            String::new()
        } else {
            format!("?after={lap_ms}_0_1")
        };
        let started = Instant::now();
        let page = league.get(&format!("/tracks/{}{query}", boards[number % TRACKS])).await?;
        samples.push(started.elapsed());
        ensure!(page.matches("<bdi>Player ").count() == 50, "not a full board: {page}");
    }
    println!(
        "A board's page of 50, with {} times stored: {}",
        PLAYERS as usize * TRACKS,
        spread(samples)
    );
    Ok(())
}
