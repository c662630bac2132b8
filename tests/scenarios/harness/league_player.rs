//! A league's player whose every message a test writes, as a changed program would.

use super::SERVER;
use slipframe_netcode::league::protocol::{Errand, Notice};
use slipframe_netcode::league::{KnownLeagues, League, LeagueError, PlayerKey, Socket};
use slipframe_rollback::Game;
use slipframe_rollback::refereed::{InputLink, RefereedPlayer, Start};
use slipframe_rules::{Bot, BotLevel, QuantizedInput, RaceFrameRules};
use std::time::{Duration, Instant};

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

/// The league's reason, which there must be.
#[track_caller]
pub fn refusal<T>(answer: Result<T, LeagueError>) -> String {
    match answer.map(drop) {
        Err(LeagueError::Refused(cause)) => cause.to_string(),
        other => panic!("not a refusal: {other:?}"),
    }
}

#[derive(Clone)]
pub struct LeaguePlayer {
    pub key: PlayerKey,
    pub league: League,
}

/// A connection that sends whatever inputs it is given.
pub struct Sender {
    pub socket: Socket,
    link: InputLink,
    pub inputs: Vec<QuantizedInput>,
    theirs: Vec<QuantizedInput>,
}

impl Sender {
    pub fn new(socket: Socket, inputs: Vec<QuantizedInput>) -> Self {
        Self { socket, link: InputLink::new(Instant::now()), inputs, theirs: Vec::new() }
    }

    /// Sends until the league's last word. It can be cancelled.
    pub async fn answer(&mut self) -> Result<Notice, LeagueError> {
        loop {
            for datagram in self.link.transmit(Instant::now(), &self.inputs, &self.theirs) {
                self.socket.send_datagram(datagram);
            }
            match tokio::time::timeout(Duration::from_millis(10), self.socket.answer()).await {
                Ok(Ok(Notice::Datagram(datagram))) => {
                    let arrived =
                        self.link.receive(Instant::now(), &datagram, &self.inputs, &self.theirs);
                    self.theirs.extend(arrived.into_iter().flat_map(|it| it.inputs));
                }
                Ok(answer) => return answer,
                Err(_) => {}
            }
        }
    }

    /// Adds each input when `due` says, counting from `start` in seconds. Gives any answer meanwhile.
    pub async fn play(
        &mut self,
        inputs: &[QuantizedInput],
        start: Instant,
        due: impl Fn(f64) -> f64,
    ) -> Option<Result<Notice, LeagueError>> {
        for input in inputs {
            let due = start + Duration::from_secs_f64(due(self.inputs.len() as f64 / 60.0));
            if let Ok(answer) = tokio::time::timeout_at(due.into(), self.answer()).await {
                return Some(answer);
            }
            self.inputs.push(*input);
        }
        None
    }
}

pub struct Seated {
    pub sender: Sender,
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
                    Vec::new(),
                    &settings,
                );
                let starts_at =
                    now + Duration::from_millis((-start.clock_ms).try_into().unwrap_or(0));
                return Ok(Seated {
                    sender: Sender::new(socket, Vec::new()),
                    start,
                    race_id: player.unwrap().match_id().to_string(),
                    starts_at,
                });
            }
        }
    }
}

impl Seated {
    /// Adds one input, and sends until the result.
    pub async fn end_with(&mut self, input: QuantizedInput) -> Result<Notice, LeagueError> {
        self.sender.inputs.push(input);
        self.sender.answer().await
    }

    /// Sends each frame's input `held` after it is due. Gives the result, if that comes meanwhile.
    pub async fn play(&mut self, inputs: &[QuantizedInput], held: Duration) -> Option<Notice> {
        self.sender.play(inputs, self.starts_at + held, |s| s).await.map(Result::unwrap)
    }

    /// A hard bot's whole race, with every input marked, so that the other car makes no difference.
    pub fn race_apart(&self) -> Vec<QuantizedInput> {
        let rules = RaceFrameRules::read_setup(self.start.rules, &self.start.setup).unwrap();
        let seat = usize::from(self.start.seat);
        let (mut bot, mut state) =
            (Bot::new(&rules, seat, BotLevel::Hard, 0), rules.initial_state());
        let mut inputs = Vec::new();
        while !state.is_over() {
            let mut both = [QuantizedInput::default(); 2];
            both[seat] = bot.drive(&state).with_apart(true);
            inputs.push(both[seat]);
            state = rules.advance_one_frame(&state, both);
        }
        inputs
    }
}

/// `loser` resigns on the first frame. Gives the race's id, once either has been told its result.
pub async fn quick_race(
    winner: &LeaguePlayer,
    loser: &LeaguePlayer,
    code: &str,
) -> Result<String, LeagueError> {
    let (mut winning, mut losing) = tokio::try_join!(winner.sit(code), loser.sit(code))?;
    match tokio::join!(winning.end_with(<_>::default()), losing.end_with(QuantizedInput::RESIGN)) {
        (Ok(Notice::Result { rating, .. }), _) | (_, Ok(Notice::Result { rating, .. })) => {
            rating.map(|_| winning.race_id).map_err(|cause| LeagueError::Refused(cause.into()))
        }
        (failed, _) => Err(failed.unwrap_err()),
    }
}
