//! Races at once, in real time. All are as long as each other, so their results come in a crowd.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use slipframe_netcode::league::Socket;
use slipframe_netcode::league::protocol::Errand;
use slipframe_rollback::RoomCode;
use tokio::time::{sleep, sleep_until};

use crate::driver::{Script, drive, sign_up};
use crate::{League, spread};

const RACES: u32 = 500;
/// The races start, and so finish, within five seconds.
const START_INTERVAL: Duration = Duration::from_millis(10);
/// By then all have started, and none has finished.
const BUSY: std::ops::Range<Duration> = Duration::from_secs(10)..Duration::from_secs(25);

pub async fn measure(league: &League) -> Result<()> {
    let (scripts, members) =
        (Script::for_both_grids()?, sign_up(&league.address, 2 * RACES).await?);
    let began = Instant::now();
    let players = (0..).zip(members).map(|(number, member): (u32, _)| {
        let scripts = scripts.clone();
        tokio::spawn(async move {
            sleep(START_INTERVAL * (number / 2)).await;
            let code: RoomCode = format!("LOAD{}", number / 2).parse()?;
            let errand = Errand::Race { car: [0; 2], rival: None };
            drive(Socket::open(&member, Some(&code), &errand).await?, &scripts).await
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
        "{RACES} races at once: {:.0}% of one core, {:.0} MB at most",
        share * 100.0,
        league.megabytes("VmHWM")?
    );
    println!(
        "  From a changed input's due time until the rival has it: {}",
        spread(waits.concat())
    );
    println!("  From the finish to the rated result: {}", spread(results));
    Ok(())
}
