//! For tests that have no league: full answers from one, with long names.

use bevy::prelude::*;
use slipframe_netcode::league::protocol::{
    Board, Profile, Published, Rating, Time, TrackList, Week,
};
use slipframe_netcode::league::{Doubt, League, LeagueError, UnexpectedLeague};
use slipframe_signaling::seal::ServerKey;

use super::boards::Boards;
use super::membership::Membership;
use super::published::Listing;
use crate::background::Job;

pub const NAME: &str = "Maximiliane Wombwell";
pub const RATING: Rating = Rating { points: 1888, is_provisional: true };

pub fn league(world: &World) -> League {
    world.resource::<Membership>().league.clone()
}

pub fn is_asking(world: &World) -> bool {
    world.resource::<Membership>().is_asking()
}

pub fn changed_key(world: &mut World) {
    let id = ServerKey::random().fingerprint();
    let league = UnexpectedLeague {
        server: "ws://127.0.0.1:3536".to_owned(),
        id,
        doubt: Doubt::Replaces(id),
    };
    world.resource_mut::<Membership>().known = Some(Err(LeagueError::Unexpected(league)));
}

pub fn profile(world: &mut World, is_member: bool) {
    let profile =
        Profile { name: NAME.to_owned(), rating: RATING, wins: 128, losses: 128, is_banned: false };
    world.resource_mut::<Membership>().known = Some(Ok(is_member.then_some(profile)));
}

pub fn board_of_the_week(world: &mut World) {
    let (name, car) = (NAME.to_owned(), "speedster".to_owned());
    let time = Time { rank: 0, name, car, lap_ms: 88_888, race_id: String::new() };
    let times = (101..=110).map(|rank| Time { rank, ..time.clone() }).collect();
    let last_winner = Some(NAME.to_owned());
    let week =
        Week { id: 1, track: 0, track_name: String::new(), seconds_left: 90_000, last_winner };
    let mut boards = Boards::default().within(week);
    boards.board = Some(Job::Done(Ok(Board { times, next: Some(String::new()) })));
    world.insert_resource(boards);
}

pub fn published_tracks(world: &mut World) {
    let track = Published {
        hash: 0,
        name: NAME.to_owned(),
        author: NAME.to_owned(),
        length_mm: 12_345_678,
    };
    let list = TrackList { tracks: vec![track; 10], next: Some(String::new()) };
    world.resource_mut::<Listing>().page = Some(Job::Done(Ok(list)));
}
