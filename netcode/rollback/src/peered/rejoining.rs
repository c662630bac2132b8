//! A session whose program, or whose other end's, was started again in mid-match.

use super::Session;
use super::lobby::LobbyMemory;
use super::messages::{Message, MessageCounts};
use super::playing::PeeredMatch;
use super::scores::Scores;
use super::seed::Proof;
use crate::error::ConnectError;
use crate::game::Game;
use crate::link::{RejoinAnswer, RejoinRequest};
use crate::settings::PeerSettings;
use crate::timeline::Journal;
use rand::rngs::StdRng;
use std::time::{Duration, Instant};

impl<G: Game> Session<G> {
    /// The session that `journal` and these desync reports were written in. Its match waits for the other player's answer.
    pub fn after_crash(
        (now, unix_ms): (Instant, i64),
        memory: LobbyMemory,
        (journal, reports): (Journal<G>, Vec<Vec<u8>>),
        settings: &PeerSettings,
        random: StdRng,
    ) -> Self {
        let mut session =
            Self::new(now, usize::from(memory.seat != 0), settings, Scores::of_new_room(), random);
        // Before now in any case, or we would seem to have stayed on the server.
        let absence = journal.moment.age(unix_ms).max(Duration::from_millis(1));
        let crashed_at = now.checked_sub(absence).unwrap_or(now);
        (session.link_worked_at, session.link.delivered_sent_at) = (crashed_at, crashed_at);
        let (playing, request) = PeeredMatch::after_crash((now, unix_ms), crashed_at, journal);
        let match_number = playing.number();
        tracing::info!(
            "rejoining match {}, after {:.1} s away",
            match_number + 1,
            absence.as_secs_f32()
        );
        reports.into_iter().for_each(|report| session.record_swap.add_desync_report(report));
        session.playing = Some(playing);
        let recalled = session.lobby.recall(now, memory, match_number);
        session.lobby.outbox.send(&Message::Rejoin {
            match_number,
            proof: session.lobby.proof,
            request,
        });
        session.fail_on(now, recalled);
        session
    }

    /// It stays so if that fails.
    pub fn is_rejoining(&self) -> bool {
        self.playing.as_ref().is_some_and(PeeredMatch::is_rejoining)
            || self.closing.as_ref().is_some_and(|closing| closing.was_rejoining)
    }

    /// A match that has just been settled is answered for too, so that the other player sees its end.
    pub(super) fn answer_rejoin(
        &mut self,
        match_number: u32,
        proof: Proof,
        request: RejoinRequest,
    ) {
        let is_last_match = Some(match_number) == self.lobby.matches_started.checked_sub(1);
        // A hash compares in constant time.
        let is_proven = blake3::Hash::from(proof) == self.lobby.proof;
        let has_given_up = self.playing.is_some() && self.is_closing();
        if !is_last_match || !is_proven || has_given_up || self.link.has_answered(request) {
            return;
        }
        tracing::info!("the other player's program was started again, and rejoins the match");
        let inputs = match &mut self.playing {
            Some(playing) => Some(playing.welcome_back(request)),
            None => self.last_inputs.as_ref(),
        };
        let Some(inputs) = inputs else { return };
        let answer = self.link.answer_rejoin(request, inputs.local(), inputs.remote());
        self.lobby.outbox.send(&Message::Rejoined(answer, self.game_messages.counts()));
        self.game_messages.send_all_again();
        self.record_swap.send_all_again();
    }

    pub(super) fn take_rejoin_answer(
        &mut self,
        now: Instant,
        answer: &RejoinAnswer,
        counts: MessageCounts,
    ) -> Result<(), ConnectError> {
        // Any other answers an earlier request, and has been sent again on a new connection.
        if let Some(playing) = self.playing.as_mut().filter(|playing| playing.awaits(answer))
            && self.closing.is_none()
        {
            playing.rejoin(now, answer, &mut self.link)?;
            self.game_messages.rejoin(counts)?;
            self.lobby.outbox.forget_rejoin_request();
            tracing::info!("rejoined the match");
        }
        Ok(())
    }
}
