//! Sends a time trial to a league as it is driven. The race itself is local, and outlives any fault.

use super::connection::Connection;
use super::error::LeagueError;
use super::protocol::{Errand, MAX_REQUEST_BYTES, Notice, Request, Timed};
use super::requests::League;
use slipframe_rollback::refereed::InputLink;
use slipframe_rules::{QuantizedInput, RaceFrameRules};
use slipframe_tracks::code;
use slipframe_tracks::design::Draft;
use std::time::Instant;

/// One attempt. If it is dropped before the finish, the laps that were finished still count.
pub struct TrialStream {
    connection: Connection,
    link: InputLink,
    inputs: Vec<QuantizedInput>,
    outcome: Option<Result<Timed, LeagueError>>,
}

impl TrialStream {
    /// Begin it with the countdown. The league takes only the track, laps and car from `rules`.
    pub fn begin(league: &League, rules: &RaceFrameRules) -> Self {
        let (track, laps) = (rules.track().hash(), rules.options().laps);
        let errand = Errand::Trial { track, car: rules.cars()[0].to_bytes(), laps };
        Self::over(league.connect(None, errand))
    }

    /// The same for one lap of the track that `draft` gives, which finishing publishes.
    pub fn publishing(league: &League, rules: &RaceFrameRules, draft: &Draft) -> Self {
        let (track, code) = (rules.track().hash(), code::of_draft(draft));
        let (car, code_bytes) = (rules.cars()[0].to_bytes(), code.len() as u32);
        let connection = league.connect(None, Errand::Publish { track, car, code_bytes });
        for piece in code.as_bytes().chunks(MAX_REQUEST_BYTES / 2) {
            connection.send(Request::Piece(piece.to_vec()));
        }
        Self::over(connection)
    }

    fn over(connection: Connection) -> Self {
        Self { connection, link: InputLink::new(Instant::now()), inputs: Vec::new(), outcome: None }
    }

    /// The driver's input for the next frame.
    pub fn push(&mut self, input: QuantizedInput) {
        self.inputs.push(input);
    }

    /// The league's answer, once it has one. A refusal may come in mid-race. Ask on every frame,
    /// after the finish too: this is what sends the inputs.
    pub fn outcome(&mut self) -> Option<&Result<Timed, LeagueError>> {
        let now = Instant::now();
        while self.outcome.is_none()
            && let Some(heard) = self.connection.poll()
        {
            self.outcome = match heard {
                Ok(Notice::Ping { .. }) => None,
                Ok(Notice::Datagram(datagram)) => {
                    let arrived = self.link.receive(now, &datagram, &self.inputs, &[]);
                    arrived.err().map(|_| Err(LeagueError::out_of_turn()))
                }
                Ok(Notice::Timed(timed)) => Some(Ok(timed)),
                Ok(Notice::NotYetStored(cause)) => {
                    Some(Err(LeagueError::NotYetStored(cause.into())))
                }
                Ok(_) => Some(Err(LeagueError::out_of_turn())),
                Err(error) => Some(Err(error)),
            };
        }
        if self.outcome.is_none() {
            let datagrams = self.link.transmit(now, &self.inputs, &[]);
            datagrams.into_iter().for_each(|it| self.connection.send(Request::Datagram(it)));
        }
        self.outcome.as_ref()
    }
}
