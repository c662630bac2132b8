//! Races at once, in real time. All are as long as each other, so their results come in a crowd.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use slipframe_netcode::league::Socket;
use slipframe_netcode::league::protocol::Errand;
use slipframe_rollback::RoomCode;
use tokio::time::{sleep, sleep_until};

use crate::driver::{Script, drive, sign_up};
use crate::{League, spread, viewers};

/// The races start, and so finish, within five seconds.
const START_INTERVAL: Duration = Duration::from_millis(10);
/// By then all have started, and none has finished.
const BUSY: std::ops::Range<Duration> = Duration::from_secs(10)..Duration::from_secs(25);
const VIEWERS_ARRIVE: Duration = Duration::from_secs(2);

pub async fn measure(league: &League, races: u32, viewers_a_race: u32) -> Result<()> {
    let (scripts, members) =
        (Script::for_both_grids()?, sign_up(&league.address, 2 * races).await?);
    let (began, starts) = (Instant::now(), Arc::new(Mutex::new(HashMap::new())));
    let players = (0..).zip(members).map(|(number, member): (u32, _)| {
        let (scripts, starts) = (scripts.clone(), starts.clone());
        tokio::spawn(async move {
            sleep(START_INTERVAL * (number / 2)).await;
            let code: RoomCode = format!("LOAD{}", number / 2).parse()?;
            let errand = Errand::Race { car: [0; 2], rival: None };
            let note = |code, at| _ = starts.lock().expect("nothing panics").insert(code, at);
            drive(Socket::open(&member, Some(&code), &errand).await?, &scripts, note).await
        })
    });
    let players: Vec<_> = players.collect();
    sleep_until((began + BUSY.start - VIEWERS_ARRIVE).into()).await;
    let starts = starts.lock().expect("nothing panics").clone();
    let viewers = viewers::start(league, &starts, viewers_a_race).await?;
    sleep_until((began + BUSY.start).into()).await;
    let before = league.processor_time()?;
    sleep_until((began + BUSY.end).into()).await;
    let share = (league.processor_time()? - before).div_duration_f64(BUSY.end - BUSY.start);
    ensure!(players.iter().all(|player| !player.is_finished()), "a race ended early");

    let raced = try_join_all(players).await?.into_iter().collect::<Result<Vec<_>>>()?;
    let (waits, results): (Vec<_>, Vec<_>) = raced.into_iter().unzip();
    println!(
        "{races} races at once, with {} viewers: {:.0}% of one core, {:.0} MB at most",
        viewers.len(),
        share * 100.0,
        league.megabytes("VmHWM")?
    );
    println!(
        "  From a changed input's due time until the rival has it: {}",
        spread(waits.concat())
    );
    println!("  From the finish to the rated result: {}", spread(results));
    let delays = try_join_all(viewers).await?.into_iter().collect::<Result<Vec<_>>>()?.concat();
    if !delays.is_empty() {
        println!("  From a frame's due time until a viewer has it: {}", spread(delays));
    }
    Ok(())
}
