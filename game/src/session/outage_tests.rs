//! What two players' threads give their windows when the link is cut.

use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{Conditions, Peer, PeerSettings};
use slipframe_rules::{Bot, BotLevel, QuantizedInput};

use super::Summary;
use super::racer::{RaceSnapshot, Racer, RoomCommand};
use super::thread::Connection;
use crate::fixtures::{bot_race, rules_for};
use crate::motion::Presence;
use crate::stage::{Audience, RunId, Stage};

struct Room {
    racers: [Racer; 2],
    now: Instant,
}

impl Room {
    fn new(play_apart: bool, racer: impl Fn(Racer) -> Racer) -> Self {
        let mut settings = PeerSettings::default();
        settings.play_apart = play_apart;
        let racers = Peer::pair(rules_for("oval", 1, false), [settings.clone(), settings])
            .map(|peer| racer(Racer::new(peer, None)));
        let mut room = Self { racers, now: Instant::now() };
        room.run_for(0.1);
        room.racers.iter_mut().for_each(|racer| racer.obey(PlayerCommand::SetReady(true).into()));
        room
    }

    /// Gives the host's race after each tick.
    fn run_for(&mut self, seconds: f32) -> Vec<Arc<RaceSnapshot>> {
        let tick = |_| {
            self.now += Duration::from_millis(4);
            self.racers.iter_mut().for_each(|racer| racer.tick(self.now));
            self.racers[0].snapshot().race
        };
        (0..(seconds * 250.0) as u32).filter_map(tick).collect()
    }

    fn cut_for(&mut self, seconds: f32) {
        for (loss_percent, seconds) in [(100.0, seconds), (0.0, 0.0)] {
            let mut conditions = Conditions::default();
            conditions.loss_percent = loss_percent;
            self.racers
                .iter_mut()
                .for_each(|it| it.obey(PlayerCommand::SetConditions(conditions).into()));
            self.run_for(seconds);
        }
    }
}

#[test]
fn an_outage_across_the_finish_leaves_two_solid_cars_where_they_finished() {
    let race_s = bot_race(&rules_for("oval", 1, false), 1).0.len() as f32 / 60.0;
    for outage_s in [5.5, 6.0, 7.0, 8.0, 12.0] {
        let mut room = Room::new(true, |racer| {
            racer.driven_by(|rules, seat| Bot::new(rules, seat, BotLevel::Hard, 1))
        });
        room.run_for(race_s - 5.0);
        room.cut_for(outage_s);
        let races = room.run_for(8.0);
        for race in &races {
            let speed = race.present(Duration::ZERO, []).trail(1).pose().velocity.length();
            assert!(speed < 80.0, "{speed} m/s after {outage_s} s");
        }
        let (race, names) = (races.last().unwrap(), Default::default());
        let clip = race.present(Duration::ZERO, []);
        let mut stage = Stage {
            audience: Audience::Driver,
            ..Stage::new(RunId::fresh(), &race.view.game, &names, clip)
        };
        Summary::new(room.racers[0].take_result().unwrap()).linger(&mut stage, 0.0);
        assert!(stage.confirmed.is_over() && *stage.state() == stage.confirmed);
        assert_eq!(stage.presence(1), Presence::Solid);
    }
}

#[test]
fn a_tap_in_a_long_freeze_is_not_played_when_it_ends() {
    let mut room = Room::new(false, |racer| racer);
    room.run_for(6.0);
    room.cut_for(2.0);
    let idle = QuantizedInput::default();
    for input in [idle.with_throttle(true), idle] {
        room.racers[0].obey(RoomCommand::Drive(input));
    }
    room.cut_for(1.0);
    let races = room.run_for(2.0);
    assert!(races.last().unwrap().view.frame > races[0].view.frame + 60);
    assert!(races.iter().all(|race| !race.view.state.car(0).is_accelerating()));
}
