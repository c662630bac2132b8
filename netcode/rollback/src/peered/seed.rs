//! A match's seed, made of a share from each player.
//!
//! The guest commits to its share by sending a hash of it. The host's start then fixes the match
//! and shows the host's share, and only then does the guest show its own. So neither can fit its
//! share, or its choices, to the other's.

pub(super) type Share = [u8; 16];
pub(super) type Commitment = [u8; 32];

/// Only the match's two players know it. The replay has just the seed, which does not give it away.
pub(super) type Proof = [u8; 32];

pub(super) fn prove(host: &Share, guest: &Share) -> Proof {
    blake3::derive_key("slipframe-rollback rejoin", &[*host, *guest].concat())
}

pub(super) fn commit(share: &Share) -> Commitment {
    blake3::hash(share).into()
}

pub(super) fn combine(host: &Share, guest: &Share) -> u64 {
    let hash = blake3::Hasher::new().update(host).update(guest).finalize();
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("the hash has 32 bytes"))
}
