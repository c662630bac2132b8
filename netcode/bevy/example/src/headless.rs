//! With no window: plays or watches one match, prints its result, and exits.

use crate::rules::{OrbitDuel, Point};
use bevy::app::ScheduleRunnerPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use slipframe_bevy::prelude::*;
use slipframe_bevy::rollback::Game;
use std::time::Duration;

pub fn plugin(app: &mut App) {
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_millis(4));
    app.add_plugins((MinimalPlugins.set(runner), LogPlugin::default())).add_systems(Update, report);
}

fn report(
    mut session: ResMut<Session<OrbitDuel>>,
    (mut points, mut endings): (MessageReader<Point>, MessageReader<MatchEnded<OrbitDuel>>),
    mut exit: MessageWriter<AppExit>,
) {
    points.read().for_each(|Point(seat)| println!("Seat {seat} scores."));
    if let Some(MatchEnded { result }) = endings.read().next() {
        let checksum = Setup::<OrbitDuel>::checksum(&result.state);
        println!(
            "Result: {} after {} frames, checksum {checksum:016x}",
            result.outcome, result.frames
        );
        if let Some(stats) = result.stats {
            println!(
                "Link: {}, {} rollbacks, {} of {} desyncs repaired",
                stats.path, stats.rollbacks, stats.recoveries, stats.desyncs
            );
        }
        exit.write(AppExit::Success);
    } else if session.error().is_some() {
        exit.write(AppExit::error());
    } else if session.replay_mut().is_some_and(|it| it.frame() == it.replay().frames()) {
        exit.write(AppExit::Success);
    }
}
