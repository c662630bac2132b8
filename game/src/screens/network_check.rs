//! What this network allows, found out without a race.

use bevy::prelude::*;
use slipframe_rollback::host::{Host, Reach, ServerCheck, check_server};

use super::inviting::{PAGE_WIDTH, forwarded_row, reach_plate};
use super::pages::{drawing, inset, paragraph, remark, show_menu};
use super::room_opener::start_inviting;
use crate::background::Job;
use crate::language::Message;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove};
use crate::storage::Settings;
use crate::theme::BAD;
use crate::ui::{Ui, panel};

pub fn plugin(app: &mut App) {
    let start = |mut commands: Commands, settings: Res<Settings>| {
        commands.insert_resource(Check::start(&settings))
    };
    app.add_systems(OnOpen(Screen::NetworkCheck), start)
        .add_systems(Update, drawing(Screen::NetworkCheck, check_screen))
        .add_systems(OnClose(Screen::NetworkCheck), remove::<Check>);
}

#[derive(Resource)]
enum Check {
    Asking(Host),
    /// With the way to the server, if one is set.
    Answered(Reach, Option<Job<Result<ServerCheck, Message>>>),
    Failed(std::io::Error),
}

impl Check {
    fn start(settings: &Settings) -> Self {
        start_inviting(settings).map_or_else(Self::Failed, Self::Asking)
    }

    fn follow(&mut self, settings: &Settings) {
        let Self::Asking(host) = self else { return };
        let Some(reach) = host.reach() else { return };
        // The host goes first, or a server at `localhost` would be this one.
        *self = Self::Answered(reach, None);
        if let (Self::Answered(_, job), true) = (self, settings.has_server()) {
            let server = settings.server_address();
            *job = Some(Job::wait_for(move || Ok(check_server(&server?)?)));
        }
    }
}

fn check_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut check: ResMut<Check>,
    mut settings: ResMut<Settings>,
) {
    ui.page("network check");
    check.follow(&settings);
    let (home, server) = match &mut *check {
        Check::Asking(_) => (inset().child(paragraph(tr!("network-asking-your-router"))), None),
        Check::Answered(reach, server) => (reach_plate(reach), server.as_mut()),
        Check::Failed(error) => {
            (inset().child(paragraph(tr!("network-no-server", cause = *error)).color(BAD)), None)
        }
    };
    let server = server.map(|job| match job.ready() {
        None => inset().child(remark(tr!("network-measuring"))),
        Some(Ok(measured)) => inset().children(measured.advice().into_iter().map(remark)),
        Some(Err(error)) => inset().child(remark(&*error).color(BAD)),
    });
    let again = ui.button(tr!("network-check-again"));
    if forwarded_row(&mut ui, &mut settings) || again {
        match &*check {
            Check::Asking(host) => host.set_forwarded(settings.forwarded().unwrap_or_default()),
            _ => *check = Check::start(&settings),
        }
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    let page = panel(tr!("network-your-network")).width(PAGE_WIDTH).child(home).children(server);
    let page = page.child(ui.rows());
    show_menu(&mut ui, page);
}
