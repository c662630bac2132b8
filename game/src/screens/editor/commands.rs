//! What the editor's buttons do beyond the track itself: driving it, saving it and passing it on.

use bevy::clipboard::Clipboard;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::WindowCloseRequested;
use slipframe_netcode::league::{League, PlayerKey};
use slipframe_netcode::racing::time_trial::empty_seat;
use slipframe_rollback::{LocalMatch, Recording, Replay};
use slipframe_rules::{Bot, BotLevel, FRAMES_PER_SECOND, RaceFrameRules};
use slipframe_tracks::code;
use slipframe_tracks::design::Draft;

use super::state::{Desk, Dialog, Intent, Shelf};
use crate::background::Job;
use crate::editor::{Document, Editor};
use crate::language::Message;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::screens::clipboard::copy;
use crate::screens::race_picker::RaceChoice;
use crate::screens::track_requests::Open;
use crate::session::offline::{Mode, Offline};
use crate::session::setup::time_trial;
use crate::session::viewer::Viewer;
use crate::storage::{Folders, Records, Settings, library};
use crate::words;

/// A bot that is stuck shows where.
const LONGEST_BOTS_LAP_S: u32 = 1200;

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Drive,
    BotsLap,
    Save,
    New,
    Open,
    Copy,
    Paste,
    Publish,
    Leave,
}

#[derive(SystemParam)]
pub struct Commander<'w, 's> {
    pub editor: ResMut<'w, Editor>,
    pub desk: ResMut<'w, Desk>,
    pub notices: ResMut<'w, Notices>,
    pub opener: MessageWriter<'w, Open>,
    navigator: Navigator<'w, 's>,
    exit: MessageWriter<'w, AppExit>,
    clipboard: ResMut<'w, Clipboard>,
    choice: ResMut<'w, RaceChoice>,
    settings: Res<'w, Settings>,
    folders: Res<'w, Folders>,
}

impl Commander<'_, '_> {
    pub fn obey(&mut self, command: Command) {
        self.editor.mouse.gesture = None;
        self.desk.cancel_jobs();
        let done = self.try_to(command);
        self.notices.or_report(done);
    }

    fn try_to(&mut self, command: Command) -> Result<(), Message> {
        match command {
            Command::Drive => self.drive(None)?,
            Command::BotsLap => {
                let rules = self.one_lap()?;
                self.desk.bots_lap = Some(Job::start(move || bots_lap(rules)));
            }
            Command::Save => self.save()?,
            Command::New => self.ask(Intent::Replace(Box::default())),
            Command::Open => {
                let files = library::track_files(&self.folders);
                self.desk.dialog = Some(Dialog::Open(Shelf { files, page: 0 }));
            }
            Command::Copy => {
                self.editor.track()?;
                let code = code::of_draft(self.editor.document.draft());
                if copy(&mut self.clipboard, code, &mut self.notices) {
                    self.notices.tell(message!("editor-code-copied"));
                }
            }
            Command::Paste => drop(self.opener.write(Open::Clipboard)),
            Command::Publish => {
                self.editor.track()?;
                let key = PlayerKey::open(&self.folders.key())
                    .map_err(|cause| message!("editor-replace-key", cause))?;
                let league =
                    League::new(self.settings.server_address()?, key, self.folders.known_leagues());
                self.notices
                    .tell(message!("editor-asking-league", server = league.server().to_string()));
                self.desk.asking_league = Some(Job::wait_for(move || {
                    let advice = || message!("editor-join-first");
                    league.profile()?.ok_or_else(advice).map(|_| league)
                }));
            }
            Command::Leave => self.ask(Intent::Leave),
        }
        Ok(())
    }

    fn one_lap(&self) -> Result<RaceFrameRules, Message> {
        Ok(time_trial(&self.editor.track()?, 1, self.settings.car))
    }

    /// With a league, finishing the lap publishes the track.
    fn drive(&mut self, league: Option<League>) -> Result<(), Message> {
        let mut offline =
            Offline::new(Mode::TimeTrial, self.one_lap()?, self.settings.player_name());
        offline.publishes = league.is_some().then(|| self.editor.document.draft().clone());
        (offline.league, self.desk.is_driving) = (league, true);
        self.navigator.open_with(Screen::OfflineRace, offline);
        Ok(())
    }

    pub fn finish_jobs(&mut self) {
        if let Some(replay) = Job::take_done(&mut self.desk.bots_lap) {
            self.navigator.open_with(Screen::Viewer, Viewer::new(&replay, 0));
        } else if let Some(answer) = Job::take_done(&mut self.desk.asking_league) {
            let started = answer.and_then(|league| self.drive(Some(league)));
            self.notices.or_report(started);
        }
    }

    pub fn save(&mut self) -> Result<(), Message> {
        if let Some(cause) = self.editor.document.save(&self.folders)? {
            self.notices.warn(message!("editor-file-left-alone", cause));
        }
        let path = self.editor.document.file().expect("it has been saved");
        match self.editor.track() {
            Ok(track) => {
                self.notices.tell(message!("saved", path));
                self.choice.choose(track, &self.folders)?;
            }
            Err(_) => self.notices.warn(message!("editor-saved-with-fault", path)),
        }
        Ok(())
    }

    pub fn open(&mut self, document: Document) {
        self.ask(Intent::Replace(Box::new(document)));
    }

    /// Asks first if there is work to lose.
    fn ask(&mut self, intent: Intent) {
        match self.editor.document.is_unsaved() {
            true => self.desk.dialog = Some(Dialog::Unsaved(intent)),
            false => self.carry_out(intent),
        }
    }

    pub fn carry_out(&mut self, intent: Intent) {
        self.desk.dialog = None;
        self.desk.cancel_jobs();
        self.editor.document.give_up_changes();
        match intent {
            Intent::Leave => self.navigator.back(),
            Intent::Quit => drop(self.exit.write(AppExit::Success)),
            Intent::Replace(document) => self.editor.replace(*document),
        }
    }
}

fn bots_lap(rules: RaceFrameRules) -> Replay<RaceFrameRules> {
    let mut bot = Bot::new(&rules, 0, BotLevel::Hard, 0);
    let mut race = LocalMatch::new(rules, [tr!("bot"), tr!("name-nobody")], &Recording::Off);
    while !race.is_over() && race.frame() < LONGEST_BOTS_LAP_S * FRAMES_PER_SECOND {
        race.advance([bot.drive(race.state()), empty_seat(race.state())]);
    }
    race.finish().replay
}

/// Closing the window asks first.
pub fn hear_window(
    mut closings: MessageReader<WindowCloseRequested>,
    commander: Option<Commander>,
) {
    if closings.read().count() > 0
        && let Some(mut commander) = commander
        && commander.editor.document.is_unsaved()
    {
        commander.navigator.back_to(Screen::Editor);
        commander.ask(Intent::Quit);
    }
}

/// After a test drive, the author's best lap from the grid sets the medals.
pub fn take_author_time(mut commander: Commander, records: Res<Records>) {
    if std::mem::take(&mut commander.desk.is_driving)
        && let Ok(rules) = commander.one_lap()
        && let Some(best) = records.best_first_lap(&rules)
        && let draft = commander.editor.document.draft().clone()
        && draft.author_ms.is_none_or(|held| best.ms < held)
    {
        commander.editor.document.change(Draft { author_ms: Some(best.ms), ..draft });
        commander.notices.tell(message!("editor-lap-sets-medals", time = words::time(best.ms)));
    }
}
