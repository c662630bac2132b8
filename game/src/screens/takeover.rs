//! Driving on from the frame that the viewer shows: alone, on a split screen or online.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_netcode::racing::Takeover;
use slipframe_rollback::{Opening, Phase};
use slipframe_rules::RaceFrameRules;

use super::pages::{MENU_WIDTH, remark, show_dialog};
use crate::controls::Layout;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::session::offline::Offline;
use crate::session::online::Online;
use crate::session::takeover::TakenOver;
use crate::session::viewer::Viewer;
use crate::stage::Stage;
use crate::storage::Settings;
use crate::theme::{GLASS, PANEL};
use crate::ui::{Element, Hotkey, Spot, Target, Ui, column, heading, key_hints, panel, row};
use crate::words;

/// By seat.
const TAKE_CAR: [(KeyCode, GamepadButton, [&str; 2]); 2] = [
    (KeyCode::Digit1, GamepadButton::LeftTrigger2, ["1", "LT"]),
    (KeyCode::Digit2, GamepadButton::RightTrigger2, ["2", "RT"]),
];

/// As the library waits.
const ONLINE_START_S: u64 = 3;

/// For the next room that the player opens, with their seat in it.
#[derive(Resource)]
pub struct ChosenOpening(pub Opening<RaceFrameRules>, pub usize);

#[derive(SystemParam)]
pub(super) struct TakingOver<'w> {
    settings: Res<'w, Settings>,
    online: Option<ResMut<'w, Online>>,
}

/// At the very end, the last frame that can be driven.
fn takeover(viewer: &Viewer, notices: &mut Notices) -> Option<Takeover> {
    let frame = viewer.frame().min(viewer.frames().saturating_sub(1));
    notices.or_report(Takeover::new(viewer.replay(), frame))
}

impl TakingOver<'_> {
    /// A room under the viewer whose next race this player chooses.
    fn hosted_room(&mut self) -> Option<&mut Online> {
        self.online.as_deref_mut().filter(|online| {
            let player = &online.snapshot.player;
            player.phase == Phase::Lobby
                && player.lobby.as_ref().is_some_and(|lobby| lobby.seat == 0)
        })
    }

    /// `seat` is `None` for a split screen.
    fn drive_here(
        &self,
        navigator: &mut Navigator,
        viewer: &Viewer,
        notices: &mut Notices,
        seat: Option<usize>,
    ) {
        if let Some(takeover) = takeover(viewer, notices) {
            let taken_over = TakenOver { takeover, seat, viewer: viewer.clone() };
            navigator
                .move_to(Screen::OfflineRace, Offline::taking_over(taken_over, &self.settings));
        }
    }

    /// Heeds the keys, and gives their hints. `can_race` is whether a race could start on this machine.
    pub fn keys(
        &mut self,
        ui: &mut Ui,
        navigator: &mut Navigator,
        (viewer, stage): (&mut Viewer, &Stage),
        notices: &mut Notices,
        can_race: bool,
    ) -> Option<Element> {
        let mut hints = Vec::new();
        let mut is_pressed = |key, button, [cap, pad_cap]: [&'static str; 2], label: String| {
            hints.push(key_hints([(ui.cap(cap, pad_cap), label)]).target(Target::Named(cap)));
            ui.take_shortcut(key, button) || ui.clicked(Target::Named(cap))
        };
        for seat in stage.seats().filter(|_| can_race) {
            let (key, button, caps) = TAKE_CAR[seat];
            if is_pressed(
                Hotkey::At(key),
                button,
                caps,
                tr!("hint-drive-on-as", name = stage.names[seat]),
            ) {
                self.drive_here(navigator, viewer, notices, Some(seat));
            }
        }
        if !stage.solo
            && (can_race || self.hosted_room().is_some())
            && is_pressed(
                Hotkey::Typing('t'),
                GamepadButton::Start,
                ["T", "Start"],
                tr!("hint-drive-on-together"),
            )
        {
            (viewer.is_in_menu, viewer.paused) = (true, true);
        }
        (!hints.is_empty()).then(|| {
            row()
                .flowing()
                .centered()
                .style(|node| (node.column_gap, node.row_gap) = (px(18), px(4)))
                .pad(12.0, 5.0)
                .round(8.0)
                .fill(GLASS)
                .children(hints)
        })
    }

    pub fn menu(
        &mut self,
        ui: &mut Ui,
        navigator: &mut Navigator,
        viewer: &mut Viewer,
        notices: &mut Notices,
        can_race: bool,
    ) {
        ui.page("together");
        if can_race && ui.button_with(tr!("split-screen"), tr!("two-players-here")) {
            self.drive_here(navigator, viewer, notices, None);
        }
        for seat in 0..2 {
            let name = words::name(&viewer.replay().players()[seat]);
            if ui.button_with(tr!("online"), tr!("takeover-in-car-of", name))
                && let Some(Takeover { opening, .. }) = takeover(viewer, notices)
                && notices.or_report(opening.check_for_online()).is_some()
            {
                match self.hosted_room() {
                    Some(room) => {
                        room.drive_on_from(opening, seat);
                        navigator.back_to(Screen::Room);
                    }
                    None if can_race => {
                        navigator.move_to(Screen::OnlineMenu, ChosenOpening(opening, seat))
                    }
                    None => notices.warn(message!("takeover-rival-left")),
                }
            }
        }
        viewer.is_in_menu = !ui.back(tr!("takeover-back-to-the-replay"));
        let title = tr!("takeover-title", time = words::time_of_frame(viewer.frame()));
        let page = panel(&title).width(MENU_WIDTH).child(ui.rows());
        show_dialog(ui, page.child(remark(tr!("takeover-advice"))));
    }
}

fn plate(words: String) -> Element {
    column()
        .centered()
        .gap(10.0)
        .pad(26.0, 16.0)
        .round(14.0)
        .fill(PANEL)
        .child(heading(words, 26.0))
}

/// While an offline race stands at its first frame.
pub(super) fn show_start(ui: &mut Ui, settings: &Settings, layout: &Layout) {
    let key = layout.label(settings.restart_key());
    let hint = key_hints([(ui.cap(key, "Select"), tr!("hint-try-again"))]);
    ui.place(Spot::Bottom, [plate(tr!("takeover-any-control-starts-race")).child(hint)]);
}

/// An online race from a replay has no countdown of its own.
pub(super) fn show_online_start(ui: &mut Ui, online: &Online) {
    let view = online.snapshot.race.as_ref().map(|race| &race.view);
    if view.is_some_and(|view| view.taken_over_at == Some(view.frame) && view.outage.is_none()) {
        let left_s = ONLINE_START_S.saturating_sub(online.since.elapsed().as_secs()).max(1);
        ui.place(Spot::Bottom, [plate(tr!("takeover-countdown", seconds = left_s))]);
    }
}
