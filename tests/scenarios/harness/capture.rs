//! The packets that badlink has captured.

use super::World;
use std::collections::BTreeSet;
use std::net::IpAddr;

const FILE_HEADER_BYTES: usize = 24;
const PACKET_HEADER_BYTES: usize = 16;

pub struct Capture(Vec<Vec<u8>>);

impl Capture {
    pub fn read(world: &World, file: &str) -> Self {
        let bytes = std::fs::read(world.path(file)).unwrap();
        let (mut rest, mut packets) = (&bytes[FILE_HEADER_BYTES..], Vec::new());
        while let Some((header, after)) = rest.split_first_chunk::<PACKET_HEADER_BYTES>() {
            let length = u32::from_le_bytes(*header.last_chunk().unwrap());
            let packet;
            (packet, rest) = after.split_at(length as usize);
            packets.push(packet.to_vec());
        }
        Self(packets)
    }

    /// Without the multicast by which a host announces itself to its own link.
    pub fn destinations(&self) -> BTreeSet<String> {
        let destination = |packet: &Vec<u8>| match packet[0] >> 4 {
            4 => IpAddr::from(*packet[16..].first_chunk::<4>().unwrap()),
            _ => IpAddr::from(*packet[24..].first_chunk::<16>().unwrap()),
        };
        self.0
            .iter()
            .map(destination)
            .filter(|ip| !ip.is_multicast())
            .map(|ip| ip.to_string())
            .collect()
    }

    /// Whether any packet has `text` in it, bare or under a WebSocket client's mask, which is no secret.
    pub fn shows(&self, text: &str) -> bool {
        // The mask repeats every four bytes, so it cancels out of these differences.
        let differences =
            |bytes: &[u8]| bytes.windows(5).map(|it| it[0] ^ it[4]).collect::<Vec<_>>();
        assert!(text.len() >= 10, "a shorter text could be found by chance");
        let wanted = differences(text.as_bytes());
        self.0.iter().any(|packet| differences(packet).windows(wanted.len()).any(|it| it == wanted))
    }
}
