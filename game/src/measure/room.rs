//! An online room with no server or network.

use slipframe_netcode::racing::RaceFlags;
use slipframe_netcode::{Meeting, Peer, PeerSettings};
use slipframe_rules::RaceFrameRules;

use crate::process::Process;
use crate::session::online::{Online, RoomPlan};

/// The host's end and the guest's, each with its thread.
pub(crate) fn room_in_memory(
    rules: RaceFrameRules,
    settings: PeerSettings,
    bot: Option<RaceFlags>,
) -> anyhow::Result<[Online; 2]> {
    let plan = RoomPlan {
        // Never called.
        server: "localhost".parse().map_err(anyhow::Error::msg)?,
        meeting: Meeting::Quick { max_rtt_ms: 0 },
        rules: rules.clone(),
        settings: settings.clone(),
        car: Default::default(),
        hosted: None,
        league: None,
        starts_ready: true,
        bot,
    };
    let peers = Peer::pair(rules, [settings.clone(), settings]);
    Ok(peers.map(|peer| Online::over(peer, plan.clone(), &Process::default())))
}
