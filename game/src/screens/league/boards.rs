//! Each track's board, and its ghosts.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use slipframe_netcode::league::LeagueError;
use slipframe_netcode::league::protocol::{Board, Time, Week};
use slipframe_rollback::Replay;
use slipframe_rules::{RaceFrameRules, Track};
use slipframe_tracks::design::Draft;

use super::membership::Membership;
use crate::background::Job;
use crate::hud::Pictures;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::screens::garage;
use crate::screens::keeping::Keeper;
use crate::screens::pages::{
    COLUMN_WIDTH, WIDE_PAGE, columns, drawing, inset, remark, show_dialog,
};
use crate::screens::track_grid::TrackGrid;
use crate::series::built_in_tracks;
use crate::session::ghost::{GhostChoice, laps_against_best};
use crate::session::offline::{Mode, Offline};
use crate::session::setup;
use crate::session::viewer::Viewer;
use crate::storage::Settings;
use crate::theme::{BAD, LINE};
use crate::ui::{Element, Hotkey, Target, Ui, column, key_hints, panel, row, text};
use crate::words;

/// One from the grid, and a flying one.
const LAPS: u8 = 2;
/// A player who steps through the tracks asks only for the one that they stop at.
const SETTLING: Duration = Duration::from_millis(200);

pub fn plugin(app: &mut App) {
    app.init_resource::<Boards>()
        .add_systems(OnEnter(Screen::Boards), |mut boards: ResMut<Boards>| boards.turn_to(None))
        .add_systems(Update, drawing(Screen::Boards, boards_screen));
}

#[derive(Clone, Copy)]
enum Purpose {
    Race,
    Watch,
}

#[derive(Resource)]
pub(super) struct Boards {
    track: Track,
    /// Of a published track.
    draft: Option<Draft>,
    /// If only its times are shown. With when the league told of it.
    pub week: Option<(Week, Instant)>,
    after: Option<String>,
    turned_at: Instant,
    pub(super) board: Option<Job<Result<Board, LeagueError>>>,
    ghost: Option<Job<Result<(Replay<RaceFrameRules>, Purpose), LeagueError>>>,
}

impl Default for Boards {
    fn default() -> Self {
        let track = Track::built_in_names().find_map(Track::built_in).expect("there are tracks");
        Self::of(track, None)
    }
}

impl Boards {
    pub fn of(track: Track, draft: Option<Draft>) -> Self {
        Self {
            track,
            draft,
            week: None,
            after: None,
            turned_at: Instant::now(),
            board: None,
            ghost: None,
        }
    }

    pub fn within(self, week: Week) -> Self {
        Self { week: Some((week, Instant::now())), ..self }
    }

    fn turn_to(&mut self, after: Option<String>) {
        (self.after, self.turned_at, self.board, self.ghost) = (after, Instant::now(), None, None);
    }

    fn page(&mut self, membership: &Membership) -> Option<Result<Board, LeagueError>> {
        if self.board.is_none() && self.turned_at.elapsed() > SETTLING {
            let (league, track) = (membership.league.clone(), self.track.clone());
            let (week, after) = (self.week.clone(), self.after.clone());
            self.board = Some(Job::wait_for(move || {
                let board = match week {
                    Some((week, _)) => league.fetch_week_board(&week, after),
                    None => league.fetch_board(&track, after),
                };
                board.inspect(|board| {
                    debug!("board of {:?}: {} times", track.name(), board.times.len())
                })
            }));
        }
        self.board.as_mut()?.ready().cloned()
    }
}

/// When the board closes, `since_s` after the league was asked, and who won the last one.
fn news_of_week(week: &Week, since_s: u64) -> String {
    let closing = match u64::from(week.seconds_left).saturating_sub(since_s) {
        0 => tr!("boards-this-board-has-closed"),
        left @ ..7200 => tr!("week-closes-in-minutes", count = left.div_ceil(60)),
        left @ ..172_800 => tr!("week-closes-in-hours", count = left / 3600),
        left => tr!("week-closes-in-days", count = left / 86_400),
    };
    match &week.last_winner {
        Some(name) => {
            tr!("week-last-winner", closing, name = words::name(name))
        }
        None => closing,
    }
}

/// It counts for the board if the player has joined the league.
fn time_trial(track: &Track, laps: u8, membership: &Membership, settings: &Settings) -> Offline {
    let name = membership.profile().map_or_else(|| settings.player_name(), |own| own.name.clone());
    let mut offline =
        Offline::new(Mode::TimeTrial, setup::time_trial(track, laps, settings.car), name);
    offline.league = membership.profile().map(|_| membership.league.clone());
    offline
}

fn boards_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut boards: ResMut<Boards>,
    mut notices: ResMut<Notices>,
    mut pictures: Pictures,
    (mut keeper, mut grid): (Keeper, ResMut<TrackGrid>),
    (membership, mut settings): (Res<Membership>, ResMut<Settings>),
) {
    ui.page_keeping_focus("boards");
    if boards.week.is_some() {
        ui.fact(tr!("track"), words::track(boards.track.name(), 22));
    } else if let Some(track) =
        grid.row(&mut ui, tr!("track"), &boards.track, (&built_in_tracks(), false))
    {
        *boards = Boards::of(track, None);
    }
    let is_member = membership.profile().is_some();
    if ui.button_with(
        tr!("boards-set-a-time"),
        if is_member { tr!("boards-two-laps") } else { tr!("boards-join-first") },
    ) {
        navigator.open_with(
            Screen::OfflineRace,
            time_trial(&boards.track, LAPS, &membership, &settings),
        );
    }
    let mut car = settings.car;
    if garage::car_rows(&mut ui, &mut car, None, None) {
        settings.car = car;
    }
    keeper.button(&mut ui, &boards.track, boards.draft.as_ref());
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let map = inset().centered().child(pictures.map(&boards.track, 210.0));
    let left = column().width(COLUMN_WIDTH).gap(10.0).child(ui.rows()).child(map);
    let right = times(&mut ui, &mut boards, &membership).grow_from(500.0);

    match Job::take_done(&mut boards.ghost).and_then(|fetched| notices.or_report(fetched)) {
        Some((replay, Purpose::Watch)) => {
            navigator.open_with(Screen::Viewer, Viewer::new(&replay, 0))
        }
        Some((replay, Purpose::Race)) => {
            let mut offline =
                time_trial(&boards.track, laps_against_best(&replay), &membership, &settings);
            offline.ghost_choice = GhostChoice::BestLap(Box::new(replay));
            navigator.open_with(Screen::OfflineRace, offline);
        }
        None => {}
    }
    let hints = key_hints([
        (ui.cap(tr!("key-enter"), "A"), tr!("hint-race-ghost")),
        (ui.cap("V", "X"), tr!("hint-watch-it")),
    ]);
    let advice = remark(tr!("boards-advice"));
    let foot = row().flowing().gap(22.0).child(hints).child(advice.grow_from(400.0));
    let page = match &boards.week {
        Some((week, told_at)) => panel(tr!("track-of-the-week"))
            .child(remark(news_of_week(week, told_at.elapsed().as_secs()))),
        None => panel(tr!("lap-boards")),
    };
    show_dialog(&mut ui, page.width(WIDE_PAGE).child(columns([left, right])).child(foot));
}

/// They come last in the focus order, so that their arrival moves no other row.
fn times(ui: &mut Ui, boards: &mut Boards, membership: &Membership) -> Element {
    let board = match boards.page(membership) {
        None => return inset().child(remark(tr!("asking-the-league"))),
        Some(Err(error)) => return inset().child(remark(error.message()).color(BAD)),
        Some(Ok(board)) if board.times.is_empty() && boards.after.is_none() => {
            return inset().child(remark(tr!("boards-empty")));
        }
        Some(Ok(board)) => board,
    };
    for Time { rank, name, car, lap_ms, race_id } in board.times {
        let label = tr!("boards-rank-and-name", rank, name = words::name(&name));
        let watch = Target::Numbered("watch", rank);
        let chip = row()
            .pad(10.0, 3.0)
            .round(5.0)
            .fill(LINE)
            .target(watch)
            .child(text(tr!("watch"), 15.0));
        let car = car.parse().map_or(car, words::car_in_sentence);
        let figures = format!("{car}     {}   ", words::time(lap_ms));
        let purpose = if ui.button_showing(&label, &figures, chip) {
            Purpose::Race
        } else if ui.clicked(watch)
            || ui.is_last_row_in_focus()
                && ui.take_fresh_shortcut(Hotkey::Typing('v'), GamepadButton::West)
        {
            Purpose::Watch
        } else {
            continue;
        };
        let league = membership.league.clone();
        boards.ghost = Some(Job::wait_for(move || Ok((league.fetch_replay(&race_id)?, purpose))));
    }
    let label = if board.next.is_some() {
        tr!("boards-slower-times")
    } else {
        tr!("boards-back-to-the-fastest")
    };
    if (board.next.is_some() || boards.after.is_some()) && ui.button(label) {
        boards.turn_to(board.next);
    }
    ui.rows()
}
