//! Links that fail just as a ranked race starts.

use crate::harness::{
    Forwarder, LeaguePlayer, LinkFault, Program, World, assert_race_finished, block_on, isolated,
    rating_of,
};
use slipframe_netcode::league::Socket;
use slipframe_netcode::league::protocol::{Errand, Notice};
use std::time::Duration;
use tokio::time::{sleep, timeout};

fn assert_race_survives(world: &World, fault: LinkFault) {
    let _league = world.league("--ranked-laps 2");
    let link = Forwarder::start(Some(fault));
    let flags = format!("peer --json --ranked --server {} --key Ada.key --name Ada", link.address);
    let bots = [world.start("slipframe-lab", &flags), world.bot("TheRival", "peer --ranked")];
    for report in assert_race_finished(world, &bots.map(Program::finish)) {
        assert!(report["rating"].is_i64(), "{report}");
    }
    assert!(link.has_had_its_fault());
}

#[test]
fn a_hiccup_as_the_start_arrives_is_no_forfeit() {
    isolated(|world| assert_race_survives(world, LinkFault::Hiccup(Duration::from_millis(2800))));
}

#[test]
fn a_start_that_was_lost_is_sent_again() {
    isolated(|world| assert_race_survives(world, LinkFault::Reset));
}

/// The names in the race that starts, or `None` if the player is told to wait.
async fn next_race(socket: &mut Socket) -> Option<[String; 2]> {
    loop {
        match socket.answer().await.unwrap() {
            Notice::Start { start, .. } => return Some(start.names),
            Notice::Waiting => return None,
            _ => {}
        }
    }
}

fn errand() -> Errand {
    Errand::Race { car: [0; 2], rival: None }
}

#[test]
fn a_player_whose_link_died_while_waiting_is_in_no_race() {
    isolated(|world| {
        let _league = world.league("");
        let [gone, ada, bob] = ["Gone", "Ada", "Bob"].map(LeaguePlayer::called);
        block_on(async {
            let mut silent = gone.open("MEET", errand()).await.unwrap();
            assert_eq!(next_race(&mut silent).await, None);
            let mut second = ada.open("MEET", errand()).await.unwrap();
            assert_eq!(next_race(&mut second).await, None);
            let (names, seated) = tokio::join!(next_race(&mut second), bob.sit("MEET"));
            assert_eq!([names.unwrap(), seated.unwrap().start.names], [["Ada", "Bob"]; 2]);
        });
    });
}

#[test]
fn a_player_whose_link_died_while_the_rival_was_slow_is_in_no_race() {
    isolated(|world| {
        let _league = world.league("");
        let [ada, gone] = ["Ada", "Gone"].map(LeaguePlayer::called);
        block_on(async {
            let mut slow = ada.open("MEET", errand()).await.unwrap();
            assert_eq!(next_race(&mut slow).await, None);
            let mut silent = gone.open("MEET", errand()).await.unwrap();
            assert!(timeout(Duration::from_secs(2), next_race(&mut silent)).await.is_err());
            sleep(Duration::from_secs(2)).await;
            assert_eq!(next_race(&mut slow).await, None);
        });
        assert_eq!(["Ada", "Gone"].map(rating_of), [Some([1500, 0, 0]); 2]);
    });
}

#[test]
fn a_player_who_accepted_and_comes_back_too_late_is_told_the_result() {
    isolated(|world| {
        let _league = world.league("");
        let ada = LeaguePlayer::called("Ada");
        world.miss_a_race(&ada, "MEET");
        block_on(async {
            let mut again = ada.open("MEET", errand()).await.unwrap();
            assert!(next_race(&mut again).await.is_some());
            let told = again.answer().await;
            assert!(matches!(told, Ok(Notice::Result { rating: Ok(it), .. }) if it.change < 0));
            assert_eq!(next_race(&mut ada.open("MEET", errand()).await.unwrap()).await, None);
        });
    });
}

#[test]
fn the_report_of_a_race_that_was_missed_names_the_right_seat() {
    isolated(|world| {
        let _league = world.league("");
        let ada = LeaguePlayer::called("Ada");
        std::fs::write(world.path("Ada.key"), ada.key.secret_text()).unwrap();
        world.miss_a_race(&ada, "MEET");
        let report = world.bot("Ada", "peer --ranked --room MEET").finish().success();
        assert_eq!([&report["seat"], &report["winner"]], [1, 0]);
    });
}
