//! What an online room keeps beside its races: the series, its next track, and quick phrases.
//!
//! Both windows count the series from their own confirmed results. The host moves the track on.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{GuestId, LobbyView, MatchResult};
use slipframe_rules::{RaceFrameRules, Track};

use super::setup::on_track;
use super::summary::is_scored;
use crate::notices::Notices;
use crate::series::{AFTER_A_RACE, Note, Plan, Series, step_track};
use crate::series_names::PHRASES;
use crate::words;

/// Phrases that come faster are dropped.
const PHRASE_INTERVAL: Duration = Duration::from_secs(1);
/// As many as the room keeps a score for.
const GUESTS_KEPT: usize = 16;

type Lobby = LobbyView<RaceFrameRules>;

#[derive(Default)]
pub struct Evening {
    pub series: Series,
    /// The phrase that the player has dialled.
    pub phrase: usize,
    /// For the host to offer, as soon as the lobby takes changes.
    due_track: Option<Track>,
    guest: Option<GuestId>,
    /// The series of guests who have gone, the latest first.
    put_aside: VecDeque<(GuestId, Series)>,
    unsent: Vec<Note>,
    /// The series as the next race's journal would have it.
    journalled: Series,
    last_heard: Option<Instant>,
    last_said: Option<Instant>,
}

impl Evening {
    /// `note` is the journal's.
    pub fn after_crash(note: &[u8]) -> Self {
        match Note::from_bytes(note) {
            Some(Note::Series(series)) => Self { series, ..Self::default() },
            _ => Self::default(),
        }
    }

    /// As host. Another format begins a new series.
    pub fn choose(&mut self, plan: Plan) {
        if std::mem::replace(&mut self.series.plan, plan).format != plan.format {
            self.series.rounds.clear();
        }
        self.announce();
    }

    fn announce(&mut self) {
        self.due_track = self.series.cup_track();
        self.unsent.push(Note::about(&self.series));
    }

    /// A guest who comes back carries on with their own series, and any other starts level.
    pub(super) fn meet(&mut self, lobby: &Lobby) {
        if let Some(gone) = self.guest.replace(lobby.guest).filter(|last| *last != lobby.guest) {
            let place = self.put_aside.iter().position(|(guest, _)| *guest == lobby.guest);
            let series = match place.and_then(|place| self.put_aside.remove(place)) {
                Some((_, series)) => series,
                None => Series::new(self.series.plan),
            };
            let series_of_gone = std::mem::replace(&mut self.series, series);
            if !series_of_gone.rounds.is_empty() {
                self.put_aside.push_front((gone, series_of_gone));
                self.put_aside.truncate(GUESTS_KEPT);
            }
        }
        if lobby.seat == 0 && self.series.plan != Plan::default() {
            self.announce();
        }
    }

    pub fn has_just_spoken(&self) -> bool {
        self.last_said.is_some_and(|at| at.elapsed() < PHRASE_INTERVAL * 3 / 2)
    }

    pub fn say(&mut self) {
        if !self.has_just_spoken() {
            self.unsent.push(Note::Phrase(self.phrase as u8));
            self.last_said = Some(Instant::now());
        }
    }

    /// For the player whose turn it is to pick.
    pub fn step_track(&mut self, lobby: &Lobby, step: i32) {
        if lobby.seat == 0 {
            self.due_track =
                Some(step_track(self.due_track.as_ref().unwrap_or(lobby.game.track()), step));
        } else {
            self.unsent.push(Note::StepTrack { step: step as i8 });
        }
    }

    pub(super) fn count(&mut self, result: &MatchResult<RaceFrameRules>) {
        let track = result.replay.game().track();
        self.phrase = AFTER_A_RACE;
        if is_scored(result) {
            self.series.count(result.replay.game(), result.outcome.winner(), &result.state);
            self.due_track = Some(self.series.next_track(track, rand::random()));
        }
    }

    pub(super) fn hear(
        &mut self,
        note: Note,
        lobby: &Lobby,
        is_racing: bool,
        notices: &mut Notices,
    ) {
        match note {
            Note::Series(series) if lobby.seat == 1 => self.series = series,
            Note::StepTrack { step }
                if lobby.seat == 0 && self.series.picker() == Some(1) && !is_racing =>
            {
                self.step_track(lobby, step.into());
            }
            Note::Phrase(index)
                if !is_racing
                    && self.last_heard.is_none_or(|at| at.elapsed() > PHRASE_INTERVAL) =>
            {
                let name = words::name(&lobby.names[1 - lobby.seat]);
                notices.tell(message!(
                    "phrase-heard",
                    name,
                    phrase = PHRASES[usize::from(index)]()
                ));
                self.last_heard = Some(Instant::now());
            }
            _ => {}
        }
    }

    /// What the room's thread should do. A change of track waits for the lobby to be open.
    pub(super) fn commands(&mut self, lobby: &Lobby, is_open: bool) -> Vec<PlayerCommand> {
        let is_change =
            |track: &Track| lobby.seat == 0 && track.hash() != lobby.game.track().hash();
        let rules = self
            .due_track
            .take_if(|_| is_open)
            .filter(is_change)
            .map(|track| on_track(&lobby.game, track));
        let change = rules.map(|rules| PlayerCommand::SetRules(Box::new(rules)));
        let tell = |note: Note| PlayerCommand::SendMessage(note.to_bytes());
        let remember = (self.journalled != self.series).then(|| {
            self.journalled = self.series.clone();
            PlayerCommand::SetRejoinNote(Note::about(&self.series).to_bytes())
        });
        self.unsent.drain(..).map(tell).chain(change).chain(remember).collect()
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rollback::PeerSettings;
    use slipframe_rules::BotLevel;

    use super::*;
    use crate::fixtures::{bot_result, rules_for};
    use crate::measure::room_in_memory;
    use crate::series::{Cup, Format, Rotation};

    const CUP: Plan = Plan { format: Format::Cup(Cup::Sunrise), rotation: Rotation::Same };

    /// As the host sees it. Each has another guest, and they are all called "Player".
    fn new_lobby() -> Lobby {
        let room = room_in_memory(rules_for("oval", 1, false), PeerSettings::default(), None);
        let [mut host, _guest] = room.unwrap();
        host.wait_for_lobby()
    }

    fn first_race() -> MatchResult<RaceFrameRules> {
        bot_result(&rules_for("oval", 1, false), BotLevel::Hard)
    }

    fn after_one_race(lobby: &Lobby, plan: Plan) -> Evening {
        let mut evening = Evening::default();
        evening.meet(lobby);
        evening.choose(plan);
        evening.count(&first_race());
        evening
    }

    #[test]
    fn a_series_outlasts_a_new_rotation_and_a_guests_return_but_not_a_stranger() {
        let (lobby, plan) = (new_lobby(), Plan { format: Format::BestOf(5), ..Plan::default() });
        let mut evening = after_one_race(&lobby, plan);
        evening.choose(Plan { rotation: Rotation::Next, ..plan });
        evening.meet(&lobby);
        assert_eq!(evening.series.rounds.len(), 1);
        assert_eq!(evening.unsent.last(), Some(&Note::Series(evening.series.clone())));
        evening.meet(&new_lobby());
        assert_eq!(evening.series.rounds, []);
    }

    #[test]
    fn a_cup_waits_for_its_guest_while_a_visitor_plays_for_something_else() {
        let (lobby, mut visit) = (new_lobby(), new_lobby());
        visit.names[1] = "A visitor".to_owned();
        let mut evening = after_one_race(&lobby, CUP);
        let cup = evening.series.clone();
        evening.meet(&visit);
        assert_eq!(evening.series, Series::new(CUP));
        evening.choose(Plan::default());
        evening.meet(&lobby);
        assert_eq!(evening.series, cup);
        assert_eq!(evening.unsent.last(), Some(&Note::Series(cup)));
        assert_eq!(evening.due_track.unwrap().name(), "Meadow");
    }

    #[test]
    fn an_unverified_race_is_no_part_of_a_cup() {
        let (mut evening, mut result) = (Evening::default(), first_race());
        evening.choose(CUP);
        result.verified = false;
        evening.count(&result);
        assert_eq!(evening.series, Series::new(CUP));
        assert_eq!(evening.due_track.unwrap().name(), "Oval");
    }
}
