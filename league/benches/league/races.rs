//! Races at once, in real time. All are as long as each other, so their results come in a crowd.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::try_join_all;
use slipframe_netcode::league::protocol::{Errand, Notice, Request};
use slipframe_netcode::league::{KnownLeagues, PlayerKey, Socket};
use slipframe_rollback::refereed::InputBatch;
use slipframe_rollback::{Game, RoomCode, ServerAddress};
use slipframe_rules::{Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, Track, Tuning};
use tokio::time::{sleep, sleep_until, timeout_at};

use crate::{League, spread};

const RACES: u32 = 500;
/// The races start, and so finish, within five seconds.
const START_INTERVAL: Duration = Duration::from_millis(10);
/// By then all have started, and none has finished.
const BUSY: std::ops::Range<Duration> = Duration::from_secs(10)..Duration::from_secs(25);

/// Two bots' race, worked out beforehand.
struct Script {
    setup: Vec<u8>,
    inputs: [Vec<QuantizedInput>; 2],
    checksum: u64,
}

impl Script {
    fn new(swap_grid: bool) -> Result<Self> {
        let options = RaceOptions { laps: 2, weapons: false, swap_grid };
        let rules = RaceFrameRules::new(
            Track::built_in("oval").context("no oval")?,
            Tuning::standard(),
            options,
        )?;
        let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 1));
        let (mut state, mut inputs) = (rules.initial_state(), [Vec::new(), Vec::new()]);
        while !state.is_over() {
            let pair = bots.each_mut().map(|bot| bot.drive(&state));
            inputs.iter_mut().zip(pair).for_each(|(all, input)| all.push(input));
            state = rules.advance_one_frame(&state, pair);
        }
        Ok(Self {
            setup: rules.write_setup().map_err(anyhow::Error::msg)?,
            inputs,
            checksum: state.checksum(),
        })
    }
}

/// Gives how long after its due time each frame was confirmed, and then the result came.
async fn drive(mut socket: Socket, scripts: &[Script]) -> Result<(Vec<Duration>, Duration)> {
    let start = loop {
        if let Notice::Start { start, .. } = socket.answer().await? {
            break start;
        }
    };
    let starts_at = Instant::now() + Duration::from_millis(start.clock_ms.unsigned_abs().into());
    let due = |frame: u32| starts_at + Duration::from_secs(frame.into()) / 60;
    let script =
        scripts.iter().find(|script| script.setup == start.setup).context("another race")?;
    let (inputs, mut waits) = (&script.inputs[usize::from(start.seat)], Vec::new());
    let (mut sent, mut last_due) = (0, starts_at);
    loop {
        let next = inputs[sent as usize..].chunks(2).next();
        let until = if next.is_some() { due(sent) } else { last_due + Duration::from_secs(60) };
        match (timeout_at(until.into(), socket.answer()).await, next) {
            (Err(_), Some(next)) => {
                socket.send(&Request::Inputs(InputBatch::new(sent, next))).await?;
                (last_due, sent) = (due(sent), sent + next.len() as u32);
            }
            (Err(_), None) => bail!("no result came"),
            (Ok(notice), _) => match notice? {
                Notice::Frames(frames) => waits.push(due(frames.inputs.first).elapsed()),
                Notice::Result { verdict, rating } => {
                    ensure!(
                        verdict.checksum == script.checksum && rating.is_ok(),
                        "{verdict:?}, {rating:?}"
                    );
                    // The last frames come with the result.
                    waits.pop();
                    return Ok((waits, last_due.elapsed()));
                }
                Notice::Clock(_) => {}
                other => bail!("{other:?}"),
            },
        }
    }
}

pub async fn measure(league: &League) -> Result<()> {
    let server: ServerAddress = league.address.parse().map_err(anyhow::Error::msg)?;
    let (scripts, mut members) = ([Script::new(false)?, Script::new(true)?], Vec::new());
    for number in 0..2 * RACES {
        let known = KnownLeagues::never_remembered();
        let member =
            slipframe_netcode::league::League::new(server.clone(), PlayerKey::random(), known);
        Socket::open(&member, None, &Errand::SignUp(format!("Racer {number}")))
            .await?
            .answer()
            .await?;
        members.push(member);
    }
    let scripts = std::sync::Arc::new(scripts);
    let began = Instant::now();
    let players = (0..).zip(members).map(|(number, member): (u32, _)| {
        let scripts = scripts.clone();
        tokio::spawn(async move {
            sleep(START_INTERVAL * (number / 2)).await;
            let code: RoomCode = format!("LOAD{}", number / 2).parse()?;
            let errand = Errand::Race { car: [0; 2], rival: None };
            drive(Socket::open(&member, Some(&code), &errand).await?, &*scripts).await
        })
    });
    let players: Vec<_> = players.collect();
    sleep_until((began + BUSY.start).into()).await;
    let before = league.processor_time()?;
    sleep_until((began + BUSY.end).into()).await;
    let share = (league.processor_time()? - before).div_duration_f64(BUSY.end - BUSY.start);
    ensure!(players.iter().all(|player| !player.is_finished()), "a race ended early");

    let raced = try_join_all(players).await?.into_iter().collect::<Result<Vec<_>>>()?;
    let (waits, results): (Vec<_>, Vec<_>) = raced.into_iter().unzip();
    println!(
        "{RACES} races at once: {:.0}% of one core, {} at most",
        share * 100.0,
        league.peak_memory()?
    );
    println!("  From an input's due time to its confirmation: {}", spread(waits.concat()));
    println!("  From the finish to the rated result: {}", spread(results));
    Ok(())
}
