//! Picking a track by its map, from any row that steps through tracks.

use bevy::prelude::*;
use slipframe_rules::{CarChoice, Track};

use super::pages::{WIDE_PAGE, drawing, show_dialog};
use super::track_requests::{Keep, Open};
use crate::hud::Pictures;
use crate::medals::{Medal, Medals};
use crate::navigation::{Navigator, Screen};
use crate::series::step_among;
use crate::session::{held_medal, setup};
use crate::storage::Records;
use crate::theme::{ACCENT, INK, ROW, TEXT};
use crate::ui::{Element, MenuInput, Ui, column, heading, panel, row};
use crate::words;

/// With text of the usual size.
const COLUMNS: f32 = 6.0;
/// The built-in tracks fill the first page.
const PER_PAGE: usize = 24;
const TILE_WIDTH: f32 = 186.0;
const FULL_PAGE_HEIGHT: f32 = 520.0;
const GAP: f32 = 8.0;

pub fn plugin(app: &mut App) {
    app.init_resource::<TrackGrid>()
        .add_systems(Update, drawing(Screen::TrackGrid, grid_screen))
        .add_systems(Last, open_when_asked.run_if(not(in_state(Screen::TrackGrid))));
}

#[derive(Resource, Default)]
pub struct TrackGrid {
    /// Each with the medal that the player holds on it.
    tracks: Vec<(Track, Option<Medal>)>,
    may_open_files: bool,
    is_asked_for: bool,
    page: usize,
    /// The track to move the focus to.
    focus: Option<usize>,
    picked: Option<Track>,
    /// The row gets the focus back.
    has_just_closed: bool,
}

impl TrackGrid {
    /// A row whose arrows step through `tracks`, and which opens the grid when it is pressed. Gives
    /// the track that the player has picked either way.
    pub fn row(
        &mut self,
        ui: &mut Ui,
        label: String,
        current: &Track,
        (tracks, may_open_files): (&[Track], bool),
    ) -> Option<Track> {
        if self.has_just_closed {
            ui.focus_next_row();
        }
        let (step, is_pressed) = ui.dial(label, words::track(current.name(), 19));
        if is_pressed {
            let at = tracks.iter().position(|it| it.hash() == current.hash()).unwrap_or(0);
            let tracks = tracks.iter().map(|track| (track.clone(), None)).collect();
            let (page, focus) = (at / PER_PAGE, Some(at));
            *self = Self { tracks, may_open_files, is_asked_for: true, page, focus, ..default() };
        }
        self.picked.take().or_else(|| (step != 0).then(|| step_among(tracks, current, step)))
    }
}

fn open_when_asked(mut grid: ResMut<TrackGrid>, mut navigator: Navigator, records: Res<Records>) {
    // The row has had its frame to take the pick, unless it has gone meanwhile.
    (grid.picked, grid.has_just_closed) = (None, false);
    if std::mem::take(&mut grid.is_asked_for) {
        for (track, medal) in &mut grid.tracks {
            *medal = held_medal(&records, &setup::time_trial(track, 1, CarChoice::default()));
        }
        navigator.open(Screen::TrackGrid);
    }
}

fn tile(track: &Track, medal: Option<Medal>, is_focused: bool, pictures: &mut Pictures) -> Element {
    let name = heading(words::track(track.name(), 21), 15.0);
    let medal = Medals::of(track).map(|_| pictures.medal(medal, 34.0).corner(-2.0, 2.0));
    column()
        .centered()
        .width(TILE_WIDTH)
        .style(|node| node.padding = UiRect::vertical(px(2)))
        .round(8.0)
        .fill(ROW)
        .edge(3.0, if is_focused { ACCENT } else { ROW })
        .child(pictures.map(track, 126.0))
        .child(name.centered().wrap().color(if is_focused { ACCENT } else { TEXT }))
        .children(medal)
}

fn grid_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut grid: ResMut<TrackGrid>,
    mut pictures: Pictures,
    mut opener: MessageWriter<Open>,
    mut kept: MessageReader<Keep>,
) {
    ui.page("tracks");
    let TrackGrid { tracks, may_open_files, page, focus, picked, has_just_closed, .. } = &mut *grid;
    let mut rows = Vec::<Vec<_>>::new();
    for (index, (track, medal)) in tracks.iter().enumerate().skip(*page * PER_PAGE).take(PER_PAGE) {
        if focus.take_if(|at| *at == index).is_some() {
            ui.focus_next_row();
        }
        if (index % PER_PAGE).is_multiple_of((COLUMNS / ui.text_scale) as usize) {
            rows.push(Vec::new());
        }
        let (element, is_pressed) = ui.tile(&words::track(track.name(), 40), |is_focused| {
            tile(track, *medal, is_focused, &mut pictures)
        });
        rows.last_mut().expect("one has begun").push(element);
        *picked = picked.take().or(is_pressed.then(|| track.clone()));
    }

    let (pages, mut buttons) = (tracks.len().div_ceil(PER_PAGE), Vec::new());
    let mut button = |label: String| {
        let (element, is_pressed) = ui.tile(&label, |is_focused| {
            let [fill, ink] = if is_focused { [ACCENT, INK] } else { [ROW, TEXT] };
            row()
                .centered()
                .min_width(TILE_WIDTH)
                .min_height(38.0)
                .pad(12.0, 0.0)
                .round(6.0)
                .fill(fill)
                .child(heading(&label, 19.0).color(ink))
        });
        buttons.push(element);
        is_pressed
    };
    let turn = -i32::from(pages > 2 && button(tr!("tracks-previous-page")))
        + i32::from(pages > 1 && button(tr!("tracks-next-page")));
    let asks_for_file = *may_open_files && button(tr!("open-a-file"));
    let leaves = button(tr!("back")) || ui.take(MenuInput::Back);
    rows.push(buttons);
    ui.move_among_tiles(&Vec::from_iter(rows.iter().map(Vec::len)));

    let title = if pages > 1 {
        tr!("tracks-page-title", page = *page + 1, pages)
    } else {
        tr!("tracks-tracks")
    };
    if turn != 0 {
        *page = (*page as i32 + turn).rem_euclid(pages as i32) as usize;
        *focus = Some(*page * PER_PAGE);
    }
    let opened = kept.read().last().map(|keep| keep.track.clone());
    if *may_open_files {
        opener.write_batch(Open::by_shortcut(&mut ui).or(asks_for_file.then_some(Open::Dialog)));
        *picked = picked.take().or(opened);
    }
    if leaves || picked.is_some() {
        navigator.back();
        *has_just_closed = true;
    }
    let mut rows = rows
        .into_iter()
        .map(|tiles| row().flowing().gap(GAP).align(AlignItems::Stretch).children(tiles));
    let buttons = rows.next_back();
    // As high as a full page, so that the buttons stay where they are.
    let maps = column().gap(GAP).min_height(FULL_PAGE_HEIGHT / ui.text_scale).children(rows);
    show_dialog(&mut ui, panel(&title).width(WIDE_PAGE).gap(GAP).child(maps).children(buttons));
}
