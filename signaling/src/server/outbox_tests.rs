//! What an outbox promises, however its senders and its writer take turns.

use std::time::Instant;

use matchbox_protocol::PeerId;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use uuid::Uuid;

use super::outbox::{Item, NEWEST_KEPT, Outbox, STALE_AFTER, outbox};
use crate::protocol::Member;

const MAX_BYTES: usize = 64 * 1024;

fn id(number: u8) -> PeerId {
    PeerId(Uuid::from_u128(number.into()))
}

fn join(outbox: &Outbox, number: u8, seated: bool) {
    outbox.push(Item::Text(format!("+{number}")), None);
    outbox.add_sender(Member { id: id(number), seated });
}

fn batch(outbox: &Outbox, now: Instant) -> Vec<Item> {
    let mut items = Vec::new();
    outbox.take_batch(now, |item| items.push(item));
    items
}

fn drain(outbox: &Outbox, now: Instant) -> Vec<Item> {
    let batches = std::iter::repeat_with(|| batch(outbox, now));
    batches.take_while(|items| !items.is_empty()).flatten().collect()
}

#[test]
fn only_the_newest_fresh_packets_are_kept() {
    let ((outbox, _closed), now) = (outbox(MAX_BYTES), Instant::now());
    join(&outbox, 1, true);
    drain(&outbox, now);
    let displaced = (0..100).filter(|&n| outbox.push_unreliable(vec![n], id(1), now)).count();
    assert_eq!(displaced, 100 - NEWEST_KEPT);
    let newest: Vec<_> = (displaced as u8..100).map(|n| Item::Packet(vec![n])).collect();
    assert_eq!(drain(&outbox, now), newest);

    outbox.push_unreliable(vec![0], id(1), now);
    assert_eq!(outbox.take_batch(now + 2 * STALE_AFTER, |item| panic!("{item:?}")), 1);
}

#[test]
fn the_opponents_packet_is_in_the_next_write_whatever_spectators_send() {
    let ((outbox, _closed), now) = (outbox(MAX_BYTES), Instant::now());
    (0..9).for_each(|number| join(&outbox, number, number == 8));
    drain(&outbox, now);
    for spectator in (0..8).cycle().take(100) {
        outbox.push(Item::Packet(vec![0; 300]), Some(id(spectator)));
        outbox.push_unreliable(vec![0; 2000], id(spectator), now);
    }
    outbox.push_unreliable(vec![8], id(8), now);
    let items = batch(&outbox, now);
    assert!(items.contains(&Item::Packet(vec![8])));
    assert!(items.iter().map(|item| item.bytes().len()).sum::<usize>() < 8000);
}

#[test]
fn a_clients_own_pongs_take_nothing_from_a_senders_share() {
    let (outbox, _closed) = outbox(MAX_BYTES);
    join(&outbox, 1, true);
    (0..MAX_BYTES / 100 - 2).for_each(|_| outbox.push(Item::Pong(vec![0; 100]), None));
    assert!(outbox.fits_in_share(&Item::Packet(vec![0; 1000]), id(1)));
}

/// Packets are `[sender, reliable, serial, ..]`.
#[test]
fn packets_come_between_joined_and_left_and_senders_never_close_the_receiver() {
    for seed in 0..200 {
        let mut rng = StdRng::seed_from_u64(seed);
        let ((outbox, mut closed), now) = (outbox(MAX_BYTES), Instant::now());
        let (mut here, mut heard, mut reliable) = (Vec::new(), Vec::new(), Vec::new());
        for serial in 0..=u8::MAX {
            if here.is_empty() || rng.random_ratio(1, 10) {
                join(&outbox, serial, rng.random());
                here.push(serial);
            }
            let index = rng.random_range(..here.len());
            let sender = here[index];
            let mut packet = vec![sender, 0, serial];
            packet.resize(rng.random_range(3..2065), 0);
            match rng.random_range(0..20) {
                0 => {
                    outbox.remove_sender(id(here.remove(index)));
                    outbox.push(Item::Text(format!("-{sender}")), None);
                }
                1..=3 => heard.extend(batch(&outbox, now)),
                4..=10 => _ = outbox.push_unreliable(packet, id(sender), now),
                _ => {
                    packet[1] = 1;
                    let item = Item::Packet(packet);
                    if outbox.fits_in_share(&item, id(sender)) {
                        outbox.push(item, Some(id(sender)));
                        reliable.push(serial);
                    }
                }
            }
        }
        heard.extend(drain(&outbox, now));
        assert!(closed.try_recv().is_err(), "seed {seed}");

        let (mut named, mut arrived) = ([false; 256], Vec::new());
        for item in heard {
            if let Item::Text(text) = &item {
                named[text[1..].parse::<usize>().unwrap()] = text.starts_with('+');
            } else if let [sender, is_reliable, serial, ..] = *item.bytes() {
                assert!(named[usize::from(sender)], "seed {seed}");
                arrived.extend((is_reliable == 1).then_some(serial));
            }
        }
        assert_eq!(arrived, reliable, "seed {seed}");
    }
}
