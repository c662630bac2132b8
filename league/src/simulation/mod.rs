//! Ranked races on a simulated network and clock, with faults drawn from a seed.
//!
//! The players, the race with its referee, and the store are the real ones. `node` stands in for the
//! tasks that join them to sockets. `SLIPFRAME_SEEDS=0..100000` runs more than the quick sample.

mod cheat;
mod network;
mod node;
mod plan;
mod promises;
mod world;

use std::collections::BTreeMap;

use plan::Plan;
use world::League;

#[test]
fn every_mix_of_faults_keeps_the_promises() {
    let seeds = std::env::var("SLIPFRAME_SEEDS").unwrap_or("0..400".to_owned());
    let (first, last) = seeds.split_once("..").expect("SLIPFRAME_SEEDS is FIRST..LAST");
    let (league, mut endings, mut broken) = (League::new(), BTreeMap::<_, u32>::new(), 0);
    for plan in (first.parse().unwrap()..last.parse().unwrap()).map(Plan::random) {
        let run = world::play(&league, &plan);
        if let Err(promise) = promises::check(&plan, &run) {
            println!("broken: {promise}, in {plan:?}");
            broken += 1;
        }
        *endings.entry(promises::kind_of(&run)).or_default() += 1;
    }
    println!("{endings:?}");
    assert_eq!(broken, 0);
    // Otherwise the plans would not be reaching the cases that matter.
    for kind in ["finished", "unrated", "forfeit", "abandoned", "lost in a restart"] {
        assert!(endings.contains_key(kind) || endings.values().sum::<u32>() < 400, "{kind}");
    }
}

#[test]
fn a_player_without_udp_whose_way_up_alone_was_cut_is_heard_again() {
    let league = League::new();
    for plan in [1752, 1755, 2937].map(Plan::random) {
        assert!(plan.links.iter().any(|link| link.without_udp.len() > 30_000));
        assert_eq!(promises::check(&plan, &world::play(&league, &plan)), Ok(()), "{plan:?}");
    }
}
