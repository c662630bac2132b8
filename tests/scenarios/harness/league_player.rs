//! A league's player whose every message a test writes, as a changed program would.

use super::SERVER;
use slipframe_netcode::league::protocol::{Errand, Notice, Request};
use slipframe_netcode::league::{KnownLeagues, League, LeagueError, PlayerKey, Socket};
use slipframe_rollback::refereed::{InputBatch, RefereedPlayer, Start};
use slipframe_rules::{QuantizedInput, RaceFrameRules};
use std::time::{Duration, Instant};

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

/// The league's reason, which there must be.
#[track_caller]
pub fn refusal<T>(answer: Result<T, LeagueError>) -> String {
    match answer.map(drop) {
        Err(LeagueError::Refused(cause)) => cause,
        other => panic!("not a refusal: {other:?}"),
    }
}

#[derive(Clone)]
pub struct LeaguePlayer {
    pub key: PlayerKey,
    pub league: League,
}

pub struct Seated {
    pub socket: Socket,
    pub start: Start,
    pub race_id: String,
    pub starts_at: Instant,
}

impl LeaguePlayer {
    pub fn stranger() -> Self {
        Self::at(SERVER, PlayerKey::random())
    }

    pub fn at(server: &str, key: PlayerKey) -> Self {
        let known = KnownLeagues::never_remembered();
        Self { league: League::new(server.parse().unwrap(), key.clone(), known), key }
    }

    #[track_caller]
    pub fn called(name: &str) -> Self {
        let player = Self::stranger();
        player.league.sign_up(name).unwrap();
        player
    }

    pub async fn open(&self, code: &str, errand: Errand) -> Result<Socket, LeagueError> {
        Socket::open(&self.league, Some(&code.parse().unwrap()), &errand).await
    }

    /// Waits at `code` until a race starts.
    pub async fn sit(&self, code: &str) -> Result<Seated, LeagueError> {
        let mut socket = self.open(code, Errand::Race { car: [0; 2], rival: None }).await?;
        loop {
            if let Notice::Start { start, .. } = socket.answer().await? {
                let (now, settings) = (Instant::now(), Default::default());
                let player = RefereedPlayer::<RaceFrameRules>::new(
                    now,
                    start.clone(),
                    Duration::ZERO,
                    &settings,
                );
                let starts_at =
                    now + Duration::from_millis((-start.clock_ms).try_into().unwrap_or(0));
                return Ok(Seated {
                    socket,
                    start,
                    race_id: player.unwrap().match_id().to_string(),
                    starts_at,
                });
            }
        }
    }
}

impl Seated {
    pub async fn send(&mut self, first: u32, inputs: &[QuantizedInput]) -> Result<(), LeagueError> {
        self.socket.send(&Request::Inputs(InputBatch::new(first, inputs))).await
    }

    pub async fn result(&mut self) -> Result<Notice, LeagueError> {
        loop {
            if let result @ Notice::Result { .. } = self.socket.answer().await? {
                return Ok(result);
            }
        }
    }

    /// Sends each frame's input `held` after it is due, until the result or the last of `frames`.
    pub async fn drive(&mut self, frames: u32, held: Duration, input: QuantizedInput) {
        self.play(&vec![input; frames as usize], held).await;
    }

    pub async fn play(&mut self, inputs: &[QuantizedInput], held: Duration) {
        for (first, pair) in (0u32..).step_by(2).zip(inputs.chunks(2)) {
            let due = self.starts_at + Duration::from_secs(first.into()) / 60 + held;
            if tokio::time::timeout_at(due.into(), self.result()).await.is_ok()
                || self.send(first, pair).await.is_err()
            {
                return;
            }
        }
    }
}

/// `loser` resigns on the first frame. Gives the race's id, once either has been told its result.
pub async fn quick_race(
    winner: &LeaguePlayer,
    loser: &LeaguePlayer,
    code: &str,
) -> Result<String, LeagueError> {
    let (mut winning, mut losing) = tokio::try_join!(winner.sit(code), loser.sit(code))?;
    winning.send(0, &[QuantizedInput::default()]).await?;
    losing.send(0, &[QuantizedInput::RESIGN]).await?;
    match tokio::join!(winning.result(), losing.result()) {
        (Ok(Notice::Result { rating, .. }), _) | (_, Ok(Notice::Result { rating, .. })) => {
            rating.map(|_| winning.race_id).map_err(LeagueError::Refused)
        }
        (failed, _) => Err(failed.unwrap_err()),
    }
}
