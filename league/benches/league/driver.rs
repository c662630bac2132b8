//! A player who costs the machine little, as its inputs are worked out beforehand.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use slipframe_netcode::league::protocol::{Errand, Notice};
use slipframe_netcode::league::{KnownLeagues, League, PlayerKey, Socket};
use slipframe_rollback::Game;
use slipframe_rollback::refereed::InputLink;
use slipframe_rules::{Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, Track, Tuning};
use tokio::time::interval_at;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Two bots' race, worked out beforehand.
pub struct Script {
    setup: Vec<u8>,
    inputs: [Vec<QuantizedInput>; 2],
    countdown_frames: u32,
    checksum: u64,
}

impl Script {
    pub fn for_both_grids() -> Result<Arc<[Self]>> {
        [false, true].into_iter().map(Self::new).collect()
    }

    fn new(swap_grid: bool) -> Result<Self> {
        let options = RaceOptions { laps: 2, swap_grid, ..RaceOptions::default() };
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
            countdown_frames: rules.initial_state().countdown_frames(),
            checksum: state.checksum(),
        })
    }
}

pub async fn sign_up(address: &str, count: u32) -> Result<Vec<League>> {
    let mut members = Vec::new();
    for number in 0..count {
        let server = address.parse().map_err(anyhow::Error::msg)?;
        let member = League::new(server, PlayerKey::random(), KnownLeagues::never_remembered());
        let errand = Errand::SignUp(format!("Racer {number}"));
        Socket::open(&member, None, &errand).await?.answer().await?;
        members.push(member);
    }
    Ok(members)
}

/// Gives how long after its due time each of the rival's changes came, and then the result.
/// `on_start` is told the code to watch with, and when the race's clock starts.
pub async fn drive(
    mut socket: Socket,
    scripts: &[Script],
    on_start: impl FnOnce(String, Instant),
) -> Result<(Vec<Duration>, Duration)> {
    let (start, watch_code) = loop {
        if let Notice::Start { start, watch_code, .. } = socket.answer().await? {
            break (start, watch_code);
        }
    };
    let starts_at = Instant::now() + Duration::from_millis(start.clock_ms.unsigned_abs().into());
    let overdue = |frame: usize| (starts_at + FRAME * frame as u32).elapsed();
    let script =
        scripts.iter().find(|script| script.setup == start.setup).context("another race")?;
    on_start(watch_code, starts_at + FRAME * script.countdown_frames);
    let (inputs, mut frames) =
        (&script.inputs[usize::from(start.seat)], interval_at(starts_at.into(), FRAME));
    let (mut link, mut own, mut theirs) = (InputLink::new(starts_at), &inputs[..0], Vec::new());
    let mut waits = Vec::new();
    loop {
        tokio::select! {
            _ = frames.tick() => {
                own = &inputs[..inputs.len().min(own.len() + 1)];
                for datagram in link.transmit(Instant::now(), own, &theirs) {
                    socket.send_datagram(datagram);
                }
            }
            notice = socket.answer() => match notice? {
                Notice::Datagram(datagram) => {
                    let arrived = link.receive(Instant::now(), &datagram, own, &theirs);
                    for input in arrived.map_err(|foul| anyhow::anyhow!("{foul:?}"))?.inputs {
                        waits.extend((theirs.last() != Some(&input)).then(|| overdue(theirs.len())));
                        theirs.push(input);
                    }
                }
                Notice::Result { ending, rating } => {
                    let is_right = ending.verdict.checksum == script.checksum && rating.is_ok();
                    ensure!(is_right, "{:?}, {rating:?}", ending.verdict);
                    return Ok((waits, overdue(inputs.len() - 1)));
                }
                other => bail!("{other:?}"),
            }
        }
    }
}
