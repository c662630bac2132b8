//! An online room with no server or network.

use slipframe_netcode::racing::RaceFlags;
use slipframe_netcode::{PlayerPlan, Venue};
use slipframe_rollback::{Meeting, Peer, PeerSettings};
use slipframe_rules::RaceFrameRules;

use crate::process::Process;
use crate::session::online::{Online, RoomPlan};

/// The host's end and the guest's, each with its thread.
pub(crate) fn room_in_memory(
    rules: RaceFrameRules,
    settings: PeerSettings,
    bot: Option<RaceFlags>,
) -> anyhow::Result<[Online; 2]> {
    // Never called.
    let server = "localhost".parse()?;
    let player = PlayerPlan {
        venue: Venue::Friendly { server, meeting: Meeting::Quick { max_rtt_ms: 0 } },
        rules: rules.clone(),
        opening: None,
        settings: settings.clone(),
        car: Default::default(),
    };
    let plan = RoomPlan { player, hosted: None, starts_ready: true, bot };
    let peers = Peer::pair(rules, [settings.clone(), settings]);
    Ok(peers.map(|peer| Online::over(peer, plan.clone(), &Process::default())))
}
