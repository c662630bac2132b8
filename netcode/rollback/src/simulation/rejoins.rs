//! Programs that are killed in mid-match, and started again.

use super::*;
use crate::link::RejoinRequest;
use crate::{ConnectError, Interrupted, Outcome};
use std::path::PathBuf;

/// A pair that keeps its files, and whose programs can be replaced.
pub struct Crashing {
    pub pair: Pair,
    inboxes: [Inbox; 2],
    settings: [PeerSettings; 2],
    pub folder: tempfile::TempDir,
}

pub fn playing_apart(frames: u32) -> Mixer {
    Mixer { can_play_apart: true, ..Mixer::lasting(frames) }
}

impl Crashing {
    pub fn new(game: Mixer, conditions: Conditions) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut settings = recording_into(&folder, settings(conditions, 2));
        for (seat, settings) in settings.iter_mut().enumerate() {
            settings.name = ["Ada", "Bob"][seat].to_owned();
            settings.rejoin_folder = Some(folder.path().join(format!("journals{seat}")));
        }
        let (pair, inboxes) = Pair::tapped(game, settings.clone());
        Self { pair, inboxes, settings, folder }
    }

    fn journals(&self, seat: usize) -> Vec<PathBuf> {
        let entries = self.settings[seat].rejoin_folder.as_ref().unwrap().read_dir().unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    fn interrupted(&self, seat: usize) -> Option<Interrupted<Mixer>> {
        Interrupted::in_folder(self.settings[seat].rejoin_folder.as_ref().unwrap()).next()
    }

    pub fn kill(&mut self, seat: usize) {
        self.pair.peers[seat] =
            Peer::over(MemoryTransport::default(), Mixer::lasting(1), <_>::default());
        self.pair.running[seat] = false;
    }

    pub fn start_again(&mut self, seat: usize) {
        let (own, other) = (self.inboxes[seat].clone(), self.inboxes[1 - seat].clone());
        while own.pop().is_some() {}
        other.push(Event::Connected { remote: Remote::Player, hosting: seat == 1 });
        let (interrupted, settings) =
            (self.interrupted(seat).unwrap(), self.settings[seat].clone());
        self.pair.peers[seat] =
            Peer::rejoin_over(MemoryTransport::between(own, other), interrupted, settings);
        (self.pair.drivers[seat], self.pair.running[seat]) = (PlainDriver::default(), true);
    }

    pub fn crash(&mut self, seat: usize, away_ms: u64) {
        self.kill(seat);
        self.pair.run_for(Duration::from_millis(away_ms));
        self.start_again(seat);
    }

    /// Each player has one replay, which is that of the result, and no journal.
    #[track_caller]
    fn finish(&mut self) -> [MatchResult<Mixer>; 2] {
        let results = self.pair.finish_in_agreement();
        let files = self.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let replays = files.filter(|path| path.extension().is_some_and(|it| it == "slip"));
        assert_eq!(replays.count(), 2 * self.pair.matches_wanted);
        for (seat, result) in results.iter().enumerate() {
            assert_eq!(
                std::fs::read(result.replay_path.as_ref().unwrap()).unwrap(),
                result.replay.bytes()
            );
            assert!(
                matches!(result.outcome, Outcome::Finished { .. }) && result.verified,
                "{:?}",
                result.notes
            );
            assert_eq!(result.stats.unwrap().desyncs, 0);
            assert_eq!(self.journals(seat), [""; 0].map(PathBuf::from));
        }
        results
    }
}

#[test]
fn a_player_who_comes_back_has_missed_frames_hands_off_and_stalled_nobody() {
    for (seat, away_ms) in [(0, 100), (1, 100), (0, 5000), (1, 5000), (0, 28_000), (1, 28_000)] {
        let mut crashing = Crashing::new(playing_apart(2500), link(50, 10, 3.0));
        crashing.pair.controls = |_, _| 7;
        crashing.pair.run_to_frame(seat, 300);
        crashing.crash(seat, away_ms);
        crashing.pair.run_for(Duration::from_secs(1));
        let [host_frame, guest_frame] = crashing.pair.frames();
        assert!(host_frame.abs_diff(guest_frame) < 10, "{host_frame} and {guest_frame}");

        let results = crashing.finish();
        let survivor = results[1 - seat].stats.unwrap();
        assert_eq!((survivor.stalled_frames, survivor.rejoins), (0, 1));
        let driven = results[0].replay.inputs().iter().map(|pair| pair[seat] & !Mixer::APART == 7);
        let missed = driven.skip(2).filter(|was_driven| !was_driven).count() as u64;
        assert!(missed.abs_diff(away_ms * 60 / 1000) < 15, "{missed} frames in {away_ms} ms");
    }
}

#[test]
fn a_match_can_be_rejoined_from_its_start_to_its_last_frame() {
    for (seat, can_play_apart) in [(0, true), (1, true), (0, false), (1, false)] {
        for ticks in (0..1150).step_by(23) {
            let mut crashing =
                Crashing::new(Mixer { can_play_apart, ..Mixer::lasting(100) }, link(50, 0, 0.0));
            crashing.pair.run_until(|pair| pair.peers[seat].phase() == Phase::Playing);
            (0..ticks).for_each(|_| crashing.pair.tick());
            if crashing.pair.peers[seat].phase() == Phase::Playing {
                crashing.crash(seat, 700);
            }
            crashing.finish();
        }
    }
}

#[test]
fn a_player_who_crashes_as_the_other_settles_still_gets_the_result() {
    let mut crashing = Crashing::new(playing_apart(100), link(50, 0, 0.0));
    crashing.pair.run_until(|pair| pair.results.iter().any(|results| !results.is_empty()));
    let slower = crashing.pair.results.iter().position(Vec::is_empty).unwrap();
    crashing.crash(slower, 3000);
    crashing.finish();
}

#[test]
fn both_can_crash_at_once_or_in_turn() {
    for apart_ms in [0, 2, 40, 300, 4000] {
        let mut crashing = Crashing::new(playing_apart(1500), link(50, 0, 0.0));
        crashing.pair.run_to_frame(0, 200);
        crashing.kill(0);
        crashing.kill(1);
        crashing.pair.run_for(Duration::from_secs(3));
        crashing.start_again(1);
        crashing.pair.run_for(Duration::from_millis(apart_ms));
        crashing.start_again(0);
        for seat in [1, 1, 0, 1] {
            crashing.pair.run_for(Duration::from_millis(apart_ms + 2));
            crashing.crash(seat, 500);
        }
        crashing.finish();
    }
}

#[test]
fn the_score_the_messages_and_a_rematch_go_on_after_a_crash() {
    for seat in 0..2 {
        let mut crashing = Crashing::new(playing_apart(300), link(30, 0, 0.0));
        crashing.pair.matches_wanted = 3;
        let talk = |pair: &mut Pair, word: &[u8]| {
            pair.peers.iter_mut().for_each(|peer| peer.send_message(word).unwrap());
            pair.run_for(Duration::from_millis(200));
            for peer in &mut pair.peers {
                assert_eq!([peer.take_message(), peer.take_message()], [Some(word.to_vec()), None]);
            }
        };
        crashing.pair.run_until(|pair| {
            pair.peers[seat].current_match().is_some_and(|it| it.number == 1 && it.frame > 50)
        });
        talk(&mut crashing.pair, b"before");
        crashing.crash(seat, 1000);
        crashing.pair.run_for(Duration::from_millis(200));
        talk(&mut crashing.pair, b"after");
        crashing.finish();

        let wins = |seat| {
            crashing.pair.results[0].iter().filter(|it| it.outcome.winner() == Some(seat)).count()
                as u32
        };
        for peer in &crashing.pair.peers {
            let lobby = peer.lobby().unwrap();
            assert_eq!(
                (lobby.score, lobby.names),
                ([wins(0), wins(1)], ["Ada", "Bob"].map(String::from))
            );
        }
    }
}

#[test]
fn a_match_that_has_adopted_a_state_can_be_rejoined() {
    for seat in 0..2 {
        let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
        crashing.pair.quirks[1] = (100, 5);
        crashing.pair.run_to_frame(0, 400);
        crashing.pair.quirks[1] = (0, 0);
        crashing.crash(seat, 2000);
        for result in crashing.pair.finish_in_agreement() {
            assert_eq!(
                (result.frames, result.verified, result.stats.unwrap().desyncs),
                (900, false, 2)
            );
        }
    }
}

#[test]
fn the_survivor_is_believed_only_about_the_last_moment() {
    for (lost_frames, is_believed) in [(40, true), (90, false)] {
        let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
        crashing.pair.run_to_frame(1, 300);
        crashing.kill(1);
        let saved = std::fs::read(crashing.journals(1).remove(0)).unwrap();
        crashing.start_again(1);
        crashing.pair.run_to_frame(1, 300 + lost_frames);
        crashing.kill(1);
        // To the one who returns, this is the same as a survivor who makes inputs up.
        std::fs::write(crashing.journals(1).remove(0), saved).unwrap();
        crashing.start_again(1);
        // A farewell would abandon the match, which the survivor wins if nobody comes back.
        crashing.pair.run_for(Duration::from_secs(4));
        assert!(crashing.pair.results[0].is_empty());
        let results = crashing.pair.finish();
        assert_eq!(results[1].frames == 900, is_believed);
        crashing.pair.run_for(Duration::from_secs(6));
        assert_eq!(
            crashing.pair.peers[1].error(),
            (!is_believed).then_some(&ConnectError::UnsavedInputs)
        );
    }
}

#[test]
fn the_survivor_cannot_resign_for_the_one_who_returns() {
    let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
    crashing.pair.run_to_frame(1, 300);
    crashing.kill(1);
    let path = crashing.journals(1).remove(0);
    let saved = std::fs::read(&path).unwrap();
    crashing.start_again(1);
    crashing.pair.run_to_frame(1, 320);
    crashing.pair.peers[1].resign();
    crashing.pair.run_for(Duration::from_millis(60));
    crashing.kill(1);
    crashing.journals(1).into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
    std::fs::write(path, saved).unwrap();
    crashing.pair.run_for(Duration::from_millis(100));
    crashing.start_again(1);
    crashing.pair.run_until(|pair| !pair.results[1].is_empty());
    assert_eq!(crashing.pair.results[1][0].outcome, Outcome::Abandoned);
}

#[test]
fn an_answer_that_comes_late_makes_the_survivor_stall_no_frame() {
    let mut crashing = Crashing::new(playing_apart(1500), link(30, 0, 0.0));
    crashing.pair.run_to_frame(1, 300);
    crashing.crash(1, 2000);
    crashing.pair.tick();
    crashing.pair.running[1] = false;
    crashing.pair.run_for(Duration::from_secs(3));
    let events = Vec::from_iter(std::iter::from_fn(|| crashing.inboxes[1].pop()));
    let messages = events.into_iter().filter(|it| matches!(it, Event::Message(..)));
    messages.for_each(|message| assert!(crashing.inboxes[1].push(message)));
    crashing.pair.running[1] = true;
    assert_eq!(crashing.finish()[0].stats.as_ref().unwrap().stalled_frames, 0);
}

#[test]
fn a_second_crash_finds_the_newest_ticket_and_one_that_is_discarded_none() {
    let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
    crashing.pair.run_to_frame(0, 100);
    crashing.inboxes[0].push(Event::Ticket(b"a new address".to_vec()));
    crashing.pair.run_to_frame(0, 200);
    crashing.kill(0);
    assert_eq!(crashing.interrupted(0).unwrap().ticket(), b"a new address");
    crashing.interrupted(0).unwrap().discard();
    assert!(crashing.journals(0).is_empty());
}

#[cfg(feature = "webrtc")]
#[test]
fn a_stranger_who_knocks_at_a_restarted_server_ends_no_rejoin() {
    let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
    crashing.pair.run_to_frame(0, 100);
    crashing.crash(0, 1000);
    let spare = Peer::over(MemoryTransport::default(), Mixer::lasting(1), <_>::default());
    let host = std::mem::replace(&mut crashing.pair.peers[0], spare);
    crashing.pair.peers[0] = host.with_server_in_a_game(true);
    crashing.inboxes[0].push(Event::Newcomer);
    assert_eq!(crashing.finish()[0].frames, 900);
}

#[test]
fn nobody_else_can_take_the_seat() {
    let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
    crashing.pair.run_to_frame(1, 100);
    crashing.kill(1);
    crashing.pair.run_for(Duration::from_secs(1));
    while crashing.inboxes[1].pop().is_some() {}
    let request = RejoinRequest { run: i64::MAX, own: 0, theirs: 0 };
    crashing.inboxes[0].push(message_event(&Message::Rejoin {
        match_number: 0,
        proof: [0; 32],
        request,
    }));
    crashing.pair.run_for(Duration::from_secs(1));
    assert!(
        std::iter::from_fn(|| crashing.inboxes[1].pop())
            .all(|it| !matches!(it, Event::Message(..)))
    );
    crashing.start_again(1);
    crashing.finish();
}

#[test]
fn one_who_is_too_late_gets_a_closed_replay_and_no_result() {
    let mut crashing = Crashing::new(playing_apart(9000), link(30, 0, 0.0));
    crashing.pair.run_to_frame(1, 100);
    crashing.crash(1, 40_000);
    let [_, late] = crashing.pair.finish();
    assert_eq!((late.outcome, late.replay.is_complete()), (Outcome::Abandoned, true));
    assert!(crashing.interrupted(1).is_none());
}

#[test]
fn a_journal_is_offered_only_after_a_crash_and_to_one_program() {
    let mut crashing = Crashing::new(playing_apart(900), link(30, 0, 0.0));
    crashing.pair.run_to_frame(1, 100);
    assert!(crashing.interrupted(1).is_none());
    crashing.kill(1);
    let found = crashing.interrupted(1).unwrap();
    assert!(crashing.interrupted(1).is_none());
    assert_eq!((found.seat(), found.players()), (1, &["Ada", "Bob"].map(String::from)));
    drop(found);

    let journal = std::fs::File::options().write(true).open(&crashing.journals(1)[0]).unwrap();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&journal.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
    journal.set_modified(std::time::SystemTime::now() - Duration::from_secs(31)).unwrap();
    assert!(crashing.interrupted(1).is_none() && crashing.journals(1).is_empty());
}
