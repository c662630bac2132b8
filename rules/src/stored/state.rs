//! The state's fields that each rules version stores and hashes, in their order.

use crate::state::RaceState;

const V1_BYTES: usize = 340;
const V2_BYTES: usize = 344;
const V3_BYTES: usize = 368;

/// Hands `$visit` the bytes of each field in turn.
macro_rules! fields {
    ($visit:ident, $owner:expr; $($field:ident)*) => {
        $($visit(bytemuck::bytes_of_mut(&mut $owner.$field));)*
    };
}

/// One list serves to write and to read, so the two cannot differ.
#[inline(always)]
fn fields_v1(state: &mut RaceState, mut visit: impl FnMut(&mut [u8])) {
    fields!(visit, state; frame clock_frames contacts countdown_frames time_limit_frames
        phase first forfeit contact_quiet_frames);
    for car in &mut state.cars {
        fields!(visit, car; position velocity heading spin steering drift boost_charge slipstream);
        fields!(visit, car.place; gate progress along);
        fields!(visit, car.timing; checkpoints lap_started_ms sector_started_ms sector_ms
            last_lap_ms best_lap_ms finish_ms);
        fields!(visit, car.weapon.shot; position velocity gate);
        fields!(visit, car.weapon; shot_frames wind_up_frames reload_frames);
        fields!(visit, car.events; impacts impact_strength impact_position boosts shots hits
            respawns);
        fields!(visit, car; status surface level accelerating braking boosting wrong_way
            wrong_way_frames stuck_frames ghost_frames stun_frames impact_quiet_frames);
    }
}

/// Each version stores what the one before did, and then its own fields.
#[inline(always)]
fn fields(version: u32, state: &mut RaceState, mut visit: impl FnMut(&mut [u8])) {
    fields_v1(state, &mut visit);
    if version >= 2 {
        fields!(visit, state; apart);
    }
    if version >= 3 {
        fields!(visit, state.duel; points clock_frames round_frames wind_up_frames taker takers_side
            regroup_at);
        for car in &mut state.cars {
            fields!(visit, car; tow);
        }
    }
}

fn stored_bytes(version: u32) -> Option<usize> {
    match version {
        1 => Some(V1_BYTES),
        2 => Some(V2_BYTES),
        3 => Some(V3_BYTES),
        _ => None,
    }
}

/// Calls `take` with `state` as `version` stores it. Nothing is allocated.
pub(crate) fn with_bytes<T>(version: u32, state: &RaceState, take: impl FnOnce(&[u8]) -> T) -> T {
    // Only corrupted memory has no layout, and its checksum must differ.
    let Some(length) = stored_bytes(version) else { return take(bytemuck::bytes_of(state)) };
    let (mut bytes, mut at) = ([0; V3_BYTES], 0);
    fields(version, &mut { *state }, |field| {
        bytes[at..at + field.len()].copy_from_slice(field);
        at += field.len();
    });
    take(&bytes[..length])
}

/// What a version added is left out while it is zero, so that a race which uses none of it has the
/// checksums that it had before.
pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    let is_enough = |length: &usize| bytes.iter().skip(*length).all(|byte| *byte == 0);
    let length = [V1_BYTES, V2_BYTES].into_iter().find(is_enough).unwrap_or(bytes.len());
    xxhash_rust::xxh3::xxh3_64(&bytes[..length])
}

/// Reads what `version` stored. A field that came later keeps the value that it has in `start`.
#[cfg(feature = "rollback")]
pub(crate) fn read(version: u32, mut bytes: &[u8], start: RaceState) -> Option<RaceState> {
    if stored_bytes(version) != Some(bytes.len()) {
        return None;
    }
    let mut state = start;
    fields(version, &mut state, |field| {
        let stored;
        (stored, bytes) = bytes.split_at(field.len());
        field.copy_from_slice(stored);
    });
    Some(state)
}

impl RaceState {
    /// The XXH3 hash of the state that its rules version stores, the same on every platform.
    pub fn checksum(&self) -> u64 {
        with_bytes(self.rules_version, self, checksum)
    }
}
