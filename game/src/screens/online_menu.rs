//! The ways into an online room.

use bevy::prelude::*;
use slipframe_rollback::MAX_NAME_LETTERS;
use slipframe_rollback::host::Host;
use slipframe_rollback::{Meeting, RoomCode};

use super::league::open_league;
use super::pages::{COLUMN_WIDTH, MENU_WIDTH, columns, drawing, remark, show_menu};
use super::room_opener::{RoomOpener, start_inviting};
use super::takeover::ChosenOpening;
use crate::lan::Lookout;
use crate::language::Message;
use crate::language::translate;
use crate::navigation::{OnClose, Screen, remove};
use crate::notices::Notices;
use crate::storage::{Folders, MAX_SERVER_CHARACTERS};
use crate::theme::ACCENT;
use crate::ui::{Element, Ui, panel};
use crate::words;

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::OnlineMenu), |mut commands: Commands| {
        commands.insert_resource(Nearby(Lookout::start()));
    })
    .add_systems(OnExit(Screen::OnlineMenu), remove::<Nearby>)
    .add_systems(OnClose(Screen::OnlineMenu), remove::<ChosenOpening>)
    .add_systems(Update, drawing(Screen::OnlineMenu, online_screen));
}

#[derive(Resource)]
struct Nearby(Result<Lookout, Message>);

fn online_screen(
    mut ui: ResMut<Ui>,
    mut notices: ResMut<Notices>,
    mut nearby: ResMut<Nearby>,
    mut opener: RoomOpener,
    folders: Res<Folders>,
) {
    ui.page_keeping_focus("online");
    let has_server = opener.settings.has_server();
    let or_server = |remark: String| if has_server { remark } else { tr!("online-needs-a-server") };
    if ui.button_with(tr!("invite-a-friend"), tr!("online-anywhere-with-no-server")) {
        notices.or_report(opener.host_here(start_inviting(&opener.settings)));
    }
    if ui.button_with(tr!("join-by-code"), tr!("online-or-by-invitation")) {
        opener.navigator.open(Screen::CodeToJoin);
    }
    if ui.button_with(tr!("online-host-on-this-network"), tr!("online-for-anyone-nearby")) {
        notices.or_report(opener.host_here(Host::for_local_networks()));
    }
    if ui.button_with(tr!("online-host-a-race"), or_server(tr!("online-get-a-code"))) {
        notices.or_report(opener.meet_on_own_server(Meeting::Room(RoomCode::random())));
    }
    let max_rtt_ms = opener.settings.max_ping_ms;
    if ui.button_with(tr!("quick-match"), or_server(tr!("online-anyone-within", ms = max_rtt_ms))) {
        notices.or_report(opener.meet_on_own_server(Meeting::Quick { max_rtt_ms }));
    }
    if ui.button_with(tr!("ranked"), or_server(tr!("online-ratings-and-lap-boards"))) {
        notices.or_report(open_league(&mut opener.navigator, &opener.settings, &folders));
    }
    if ui.button(tr!("watch")) {
        opener.navigator.open(Screen::CodeToWatch);
    }
    if ui.button(tr!("online-check-my-network")) {
        opener.navigator.open(Screen::NetworkCheck);
    }
    ui.field(tr!("online-your-name"), &mut opener.settings.name, MAX_NAME_LETTERS);
    ui.field(tr!("server"), &mut opener.settings.server, MAX_SERVER_CHARACTERS);
    ui.toggle(tr!("online-hide-my-address"), &mut opener.settings.hide_address);
    if ui.back(tr!("back")) {
        opener.navigator.back();
    }
    let advice = remark(if opener.settings.hide_address {
        tr!("online-address-hidden")
    } else {
        tr!("online-address-shown")
    });
    let advice = opener.opening.as_deref().map_or(advice, |ChosenOpening(opening, _)| {
        let at = words::time_of_frame(opening.frames());
        remark(tr!("online-drive-on-advice", time = at)).color(ACCENT)
    });
    let page = panel(tr!("race-online")).width(MENU_WIDTH).gap(10.0).child(ui.rows()).child(advice);
    let list = nearby_games(&mut ui, &mut nearby, &mut opener);
    show_menu(&mut ui, columns([page, list]));
}

/// They come last in the focus order, so that one turning up moves no other row.
fn nearby_games(ui: &mut Ui, nearby: &mut Nearby, opener: &mut RoomOpener) -> Element {
    let advice = match &mut nearby.0 {
        Err(error) => translate(error),
        Ok(lookout) => {
            let mut advice = tr!("nearby-none");
            for game in lookout.games() {
                advice = tr!("nearby-choose");
                if ui.button_with(tr!("nearby-join", name = game.host), game.address.to_string()) {
                    opener.meet(game.server.clone(), Meeting::Join(game.code.clone()));
                }
            }
            advice
        }
    };
    panel(tr!("nearby-title")).width(COLUMN_WIDTH + 40.0).child(ui.rows()).child(remark(advice))
}
