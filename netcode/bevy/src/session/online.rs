//! Playing against another computer.

use super::progress::{Clock, Controls, Progress};
use crate::game::BevyGame;
use crate::setup::{Setup, Snapshot};
use crate::view::Moment;
use slipframe_rollback::{Peer, Phase, PlainDriver};
use std::time::{Duration, Instant};

/// Longer than a farewell and the swap of records can take.
const MAX_FAREWELL: Duration = Duration::from_secs(10);

pub(super) struct Online<G: BevyGame> {
    pub peer: Peer<Setup<G>>,
    pub driver: PlainDriver<Setup<G>>,
    /// Until the next match starts.
    pub is_ready: bool,
    matches_ended: u32,
    #[cfg(feature = "online")]
    pub host: Option<slipframe_rollback::host::Host>,
}

impl<G: BevyGame> Online<G> {
    pub fn new(peer: Peer<Setup<G>>) -> Self {
        Self {
            peer,
            driver: PlainDriver::default(),
            is_ready: true,
            matches_ended: 0,
            #[cfg(feature = "online")]
            host: None,
        }
    }

    pub fn tick(&mut self, Clock { now, .. }: Clock, controls: &mut Controls<G>) -> Progress<G> {
        let mut confirmed = Vec::new();
        if self.is_ready {
            self.peer.set_ready(true);
        }
        self.peer.tick_with_confirmed(
            now,
            &mut self.driver,
            |_, seat, _| controls(&[seat])[seat],
            |frame| confirmed.push(Snapshot::clone(&frame.state)),
        );
        let (match_number, result) = (self.matches_ended, self.peer.take_result());
        self.matches_ended += u32::from(result.is_some());
        let newest = match &result {
            Some(result) => Some((result.replay.game().clone(), result.state.clone())),
            None => self.peer.current_match().map(|view| (view.game, view.state)),
        };
        self.is_ready &= newest.is_none();
        let moment = newest.map(|(setup, newest)| Moment {
            match_number,
            setup,
            newest,
            confirmed,
            is_jump: false,
        });
        Progress { moment, result }
    }

    /// Blocks until the other player knows, so that they do not wait for this one to rejoin.
    pub fn say_farewell(&mut self, now: Instant) {
        self.peer.leave();
        let started = Instant::now();
        while self.peer.phase() != Phase::Closed && started.elapsed() < MAX_FAREWELL {
            self.tick(Clock { now: now + started.elapsed(), elapsed: Duration::ZERO }, &mut |_| {
                Default::default()
            });
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub fn status(&self) -> String {
        match (self.peer.phase(), self.peer.lobby()) {
            (Phase::Lobby, Some(lobby)) if lobby.ready[lobby.seat] => {
                format!("Waiting for {} to be ready.", lobby.names[1 - lobby.seat])
            }
            (Phase::Lobby, Some(lobby)) => {
                format!("In the lobby with {}.", lobby.names[1 - lobby.seat])
            }
            (Phase::Playing, _)
                if self.peer.current_match().is_some_and(|it| it.outage.is_some()) =>
            {
                "The connection is silent. Waiting for it to come back.".to_owned()
            }
            (Phase::Playing, _) => "Playing.".to_owned(),
            (Phase::Waiting, _) => self
                .invitation_advice()
                .unwrap_or_else(|| "Connected, and waiting for a player.".to_owned()),
            (Phase::Closed, _) => "Disconnected.".to_owned(),
            (Phase::Connecting | Phase::Lobby, _) => "Connecting.".to_owned(),
        }
    }

    #[cfg(feature = "online")]
    fn invitation_advice(&self) -> Option<String> {
        let reach = self.host.as_ref()?.reach()?;
        let advice: Vec<_> = reach.advice().iter().map(ToString::to_string).collect();
        Some(format!(
            "Send your friend this invitation:\n{}\n{}",
            reach.invitation,
            advice.join(" ")
        ))
    }

    #[cfg(not(feature = "online"))]
    fn invitation_advice(&self) -> Option<String> {
        None
    }
}
