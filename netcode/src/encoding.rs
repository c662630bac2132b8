//! Encodings that datagrams, lobby messages and replays share.

use bytemuck::Pod;
use serde::Serialize;

/// The most characters in a player's name.
pub(crate) const MAX_NAME_CHARS: usize = 32;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("postcard can encode every type that is sent or stored")
}

/// Packs a run of inputs as one bit for each byte, set where the byte differs from the same byte
/// of the input before, and then the bytes that differ. Players seldom change their input, so
/// most frames cost only their bits.
pub(crate) fn pack_inputs<T: Pod>(inputs: &[T]) -> Vec<u8> {
    let bytes: &[u8] = bytemuck::cast_slice(inputs);
    let mut packed = vec![0; bytes.len().div_ceil(8)];
    for (at, &byte) in bytes.iter().enumerate() {
        if byte != byte_before::<T>(bytes, at) {
            packed[at / 8] |= 1 << (at % 8);
            packed.push(byte);
        }
    }
    packed
}

/// Undoes [`pack_inputs`], or gives `None` if `packed` is not exactly `count` inputs.
pub(crate) fn unpack_inputs<T: Pod>(packed: &[u8], count: u8) -> Option<Vec<T>> {
    let mut inputs = vec![T::zeroed(); count.into()];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut inputs);
    let (differs, changes) = packed.split_at_checked(bytes.len().div_ceil(8))?;
    let mut changes = changes.iter();
    for at in 0..bytes.len() {
        bytes[at] = match differs[at / 8] >> (at % 8) & 1 {
            0 => byte_before::<T>(bytes, at),
            _ => *changes.next()?,
        };
    }
    changes.next().is_none().then_some(inputs)
}

fn byte_before<T>(bytes: &[u8], at: usize) -> u8 {
    at.checked_sub(size_of::<T>()).map_or(0, |earlier| bytes[earlier])
}

/// Makes somebody else's text safe to show: no terminal escapes, line breaks or direction marks.
pub(crate) fn plain_text(text: &str, max_chars: usize) -> String {
    let is_layout = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .take(max_chars)
        .map(|c| if c.is_control() || is_layout(c) { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn inputs_survive_packing(inputs in prop::collection::vec(0u16..600, 0..=255)) {
            let unpacked = unpack_inputs(&pack_inputs(&inputs), inputs.len() as u8);
            prop_assert_eq!(unpacked, Some(inputs));
        }

        #[test]
        fn packing_of_the_wrong_length_is_refused(inputs in prop::collection::vec(any::<u16>(), 1..50)) {
            let (mut packed, count) = (pack_inputs(&inputs), inputs.len() as u8);
            prop_assert_eq!(unpack_inputs::<u16>(&packed[..packed.len() - 1], count), None);
            packed.push(0);
            prop_assert_eq!(unpack_inputs::<u16>(&packed, count), None);
        }
    }

    #[test]
    fn a_held_input_costs_a_bit_a_byte() {
        assert_eq!(pack_inputs(&[0x0102u16; 40]).len(), 10 + 2);
    }

    #[test]
    fn escapes_and_line_breaks_do_not_survive() {
        assert_eq!(plain_text("Zoë\x1b[2J\n\u{202e}x", 9), "Zoë\u{fffd}[2J\u{fffd}\u{fffd}");
    }
}
