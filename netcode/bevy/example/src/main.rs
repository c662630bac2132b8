//! Orbit Duel, a whole game on slipframe-bevy. `rules.rs` is all that the netcode runs.

mod bot;
mod headless;
mod rules;
#[cfg(feature = "window")]
mod view;

use bevy::prelude::*;
use clap::Parser;
use rules::{Config, OrbitDuel, Scoreboard};
use slipframe_bevy::prelude::*;
use slipframe_bevy::{Start, default_settings};
use std::path::PathBuf;

/// Turn with A and D, thrust with W and fire with Space. A second player has the arrows and Enter.
/// In a replay, the arrows seek and Space pauses.
#[derive(Parser, Resource, Clone)]
struct Arguments {
    #[command(subcommand)]
    start: Start,
    /// Let a bot fly: your ship online, and the second on this computer
    #[arg(long, global = true)]
    bot: bool,
    /// Open no window. Bots fly, and it exits after one match
    #[arg(long, global = true, default_value_t = !cfg!(feature = "window"))]
    headless: bool,
    /// The match's length, if you are the host
    #[arg(long, global = true, default_value_t = 60)]
    seconds: u16,
    /// Save the replay to this file, and not among your data
    #[arg(long, global = true)]
    record: Option<PathBuf>,
    /// Give yourself a point on this frame, to see a desync repaired
    #[arg(long, global = true, value_name = "FRAME")]
    cheat: Option<u32>,
}

fn main() -> AppExit {
    let arguments = Arguments::parse();
    let mut settings = default_settings::<OrbitDuel>();
    if let Some(path) = arguments.record.clone() {
        settings.recording = Recording::File { path, overwrite: false };
    }
    let mut session =
        arguments.start.clone().session(OrbitDuel { seconds: arguments.seconds }, settings);
    if let Some(frame) = arguments.cheat {
        session.inject_desync(frame, |world| world.resource_mut::<Scoreboard>().points[1] += 1);
    }
    let mut app = App::new();
    match arguments.headless {
        #[cfg(feature = "window")]
        false => app.add_plugins(view::plugin),
        _ => app.add_plugins(headless::plugin),
    };
    app.add_plugins(SlipframePlugin::<OrbitDuel>::default())
        .insert_resource(session)
        .insert_resource(arguments)
        .add_systems(ReadInputs, read_inputs)
        .run()
}

fn read_inputs(
    mut commands: Commands,
    local: Res<LocalPlayers>,
    arguments: Res<Arguments>,
    ships: bot::Ships,
    #[cfg(feature = "window")] keys: Option<Res<ButtonInput<KeyCode>>>,
) {
    let pad = |seat: usize| {
        let is_bot = arguments.headless || (arguments.bot && local.0.last() == Some(&seat));
        #[cfg(feature = "window")]
        if let Some(keys) = keys.as_ref().filter(|_| !is_bot) {
            let is_alone = local.0.len() == 1 || arguments.bot;
            return view::pad(keys, if is_alone { &[0, 1] } else { std::slice::from_ref(&seat) });
        }
        if is_bot { bot::fly(seat, &ships) } else { default() }
    };
    commands.insert_resource(LocalInputs::<Config>(
        local.0.iter().map(|&seat| (seat, pad(seat))).collect(),
    ));
}

#[cfg(test)]
mod tests {
    use super::*;
    use slipframe_bevy::SyncTestError;
    use slipframe_bevy::rollback::Replay;

    #[test]
    fn the_rules_are_deterministic_through_a_fight() -> Result<(), SyncTestError> {
        let fly = |ships: bot::Ships| [0, 1].map(|seat| bot::fly(seat, &ships));
        let passed = synctest(OrbitDuel { seconds: 15 }, 900, |_, world| {
            world.run_system_cached(fly).unwrap()
        })?;
        assert!(passed.outcome.is_some() && passed.world.resource::<Scoreboard>().points != [0, 0]);
        Ok(())
    }

    /// `scripts/check-bevy` verifies the same file on another processor.
    #[test]
    fn a_stored_match_still_verifies() {
        let replay =
            Replay::<Setup<OrbitDuel>>::from_bytes(include_bytes!("../match.slip")).unwrap();
        assert!(replay.verify().unwrap().verified && replay.frames() > 1000);
    }
}
