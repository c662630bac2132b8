//! What this network allows, found out without a race.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use slipframe_rollback::host::{Host, Reach, ServerCheck, check_server};

use super::inviting::{PAGE_WIDTH, forwarded_row, reach_plate};
use super::pages::{drawing, inset, paragraph, remark, show_menu};
use crate::background::Job;
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove};
use crate::process::Process;
use crate::storage::Settings;
use crate::theme::BAD;
use crate::ui::{Ui, panel};

pub fn plugin(app: &mut App) {
    let start = |mut commands: Commands, settings: Res<Settings>, process: Res<Process>| {
        commands.insert_resource(Check::start(&settings, &process));
    };
    app.add_systems(OnOpen(Screen::NetworkCheck), start)
        .add_systems(Update, drawing(Screen::NetworkCheck, check_screen))
        .add_systems(OnClose(Screen::NetworkCheck), remove::<Check>);
}

#[derive(Resource)]
struct Check {
    reach: Arc<OnceLock<std::io::Result<Reach>>>,
    /// If one is set.
    server: Option<Job<anyhow::Result<ServerCheck>>>,
}

impl Check {
    fn start(settings: &Settings, process: &Process) -> Self {
        let reach = Arc::new(OnceLock::new());
        let (found, forwarded) = (Arc::clone(&reach), settings.forwarded().unwrap_or_default());
        // The process waits for this thread, so that closing the window leaves no port open.
        process.spawn(move || {
            found.get_or_init(|| {
                Host::for_the_internet(forwarded).map(|host| host.wait_for_reach())
            });
        });
        let server = settings.has_server().then(|| settings.server_address());
        Self {
            reach,
            server: server.map(|server| Job::wait_for(move || Ok(check_server(&server?)?))),
        }
    }
}

fn check_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut check: ResMut<Check>,
    mut settings: ResMut<Settings>,
    process: Res<Process>,
) {
    ui.page("network check");
    let home = match check.reach.get() {
        None => inset().child(paragraph("Asking your router…")),
        Some(Ok(reach)) => reach_plate(reach),
        Some(Err(error)) => {
            inset().child(paragraph(format!("No server can start here: {error}")).color(BAD))
        }
    };
    let server = check.server.as_mut().map(|job| match job.ready() {
        None => inset().child(remark("Measuring the way to your server…")),
        Some(Ok(measured)) => inset().children(measured.advice().into_iter().map(remark)),
        Some(Err(error)) => inset().child(remark(format!("{error:#}")).color(BAD)),
    });
    let again = ui.button("Check again");
    // Two checks at once would take each other's port.
    if (forwarded_row(&mut ui, &mut settings) || again) && check.reach.get().is_some() {
        *check = Check::start(&settings, &process);
    }
    if ui.back("Back") {
        navigator.back();
    }
    let page = panel("Your network").width(PAGE_WIDTH).child(home).children(server);
    let page = page.child(ui.rows());
    show_menu(&mut ui, page);
}
