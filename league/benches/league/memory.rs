//! The league's memory, while players queue and race for an hour.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};
use slipframe_netcode::league::Socket;
use slipframe_netcode::league::protocol::{Errand, Notice};
use tokio::task::JoinSet;
use tokio::time::interval;

use crate::League;
use crate::driver::{Script, drive, sign_up};

const PLAYERS: u32 = 60;
const MINUTES: u32 = 60;

async fn queue_and_race(
    member: &slipframe_netcode::league::League,
    scripts: &[Script],
) -> Result<()> {
    let mut queue = Socket::open(member, None, &Errand::Queue).await?;
    loop {
        if let Notice::Matched { code, rival } = queue.answer().await? {
            drop(queue);
            let errand = Errand::Race { car: [0; 2], rival: Some(rival) };
            let socket = Socket::open(member, Some(&code.parse()?), &errand).await?;
            return drive(socket, scripts, |_, _| ()).await.map(drop);
        }
    }
}

pub async fn measure(league: &League) -> Result<()> {
    let (scripts, finishes) = (Script::for_both_grids()?, Arc::new(AtomicU32::new(0)));
    let mut players = JoinSet::<Result<()>>::new();
    for member in sign_up(&league.address, PLAYERS).await? {
        let (scripts, finishes) = (scripts.clone(), finishes.clone());
        players.spawn(async move {
            loop {
                queue_and_race(&member, &scripts).await?;
                finishes.fetch_add(1, Ordering::Relaxed);
            }
        });
    }
    println!("| minute | races | resident | allocated |\n| --- | --- | --- | --- |");
    let mut minutes = interval(Duration::from_secs(60));
    for minute in 0..=MINUTES {
        minutes.tick().await;
        if let Some(ended) = players.try_join_next() {
            bail!("a player stopped: {ended:?}");
        }
        let (resident, allocated) = (league.megabytes("VmRSS")?, league.megabytes("RssAnon")?);
        let races = finishes.load(Ordering::Relaxed) / 2;
        println!("| {minute} | {races} | {resident:.1} MB | {allocated:.1} MB |");
    }
    Ok(())
}
