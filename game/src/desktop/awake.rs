//! Keeps the screen on during a race. A desktop does not count a gamepad as activity.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use bevy::prelude::*;

use crate::stage::{Audience, Stage};
use crate::step::Step;

/// Under the minute that is the shortest delay a screen saver's settings offer.
const RESET_EVERY: Duration = Duration::from_secs(20);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, stay_awake.in_set(Step::Present));
}

fn is_racing(stage: &Stage) -> bool {
    stage.audience != Audience::Nobody && stage.speed != 0.0 && !stage.confirmed.is_over()
}

fn stay_awake(stage: Res<Stage>, mut holding: Local<Option<Sender<()>>>) {
    holding.take_if(|_| !is_racing(&stage));
    if is_racing(&stage) && holding.is_none() {
        let (sender, released) = mpsc::channel();
        *holding = Some(sender);
        // The desktop may be slow to answer, and Windows ties the request to a thread.
        std::thread::spawn(move || hold_until(&released));
    }
}

fn hold_until(released: &Receiver<()>) {
    let _request = keepawake::Builder::default()
        .display(true)
        .reason("A race is running")
        .app_name("Slipframe")
        .app_reverse_domain("slipframe")
        .create()
        .inspect_err(|cause| debug!("the desktop will not keep the screen on: {cause}"));
    loop {
        #[cfg(target_os = "linux")]
        crate::platform::reset_screen_saver();
        if released.recv_timeout(RESET_EVERY) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{bot_race, rules_for};
    use crate::motion::Clip;
    use crate::stage::RunId;

    #[test]
    fn the_screen_may_sleep_in_menus_pauses_and_results() {
        let rules = rules_for("oval", 1, false);
        let states = bot_race(&rules, 1).0;
        let keeps_awake = |frame: usize, audience, speed| {
            let clip = Clip::new([states[frame]], 0.0, 0.0);
            let stage = Stage::new(RunId::fresh(), &rules, &default(), clip);
            is_racing(&Stage { audience, speed, ..stage })
        };
        assert!(keeps_awake(300, Audience::Driver, 1.0));
        assert!(keeps_awake(300, Audience::Spectator, 0.25));
        assert!(!keeps_awake(300, Audience::Nobody, 1.0));
        assert!(!keeps_awake(300, Audience::Driver, 0.0));
        assert!(!keeps_awake(states.len() - 1, Audience::Driver, 1.0));
    }
}
