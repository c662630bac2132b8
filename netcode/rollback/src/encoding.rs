//! Encodings that datagrams, lobby messages and replays share.

use bytemuck::Pod;
use serde::{Serialize, de::DeserializeOwned};

/// Turns a value into bytes with [postcard], as a game's setup is by default.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, String> {
    postcard::to_stdvec(value).map_err(explain)
}

/// Undoes [`encode`]. It serves for an older setup, a lobby choice or a game's own message.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    postcard::from_bytes(bytes).map_err(explain)
}

fn explain(error: postcard::Error) -> String {
    use postcard::Error::*;
    match error {
        SerializeSeqLengthUnknown => {
            "postcard cannot write `serde(flatten)`, or a list of unknown length".to_owned()
        }
        WontImplement => {
            "postcard cannot read `serde(tag)`, `serde(untagged)` or `serde(flatten)`".to_owned()
        }
        // postcard drops the type's own message.
        SerdeDeCustom => "one of its values was refused".to_owned(),
        DeserializeUnexpectedEnd => "it ends too soon".to_owned(),
        other => other.to_string(),
    }
}

/// For this crate's own types, which hold nothing of a game's but bytes.
pub(crate) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    encode(value).expect("postcard can encode every type that is sent or stored")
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

/// How many of the first `inputs` pack into `max_bytes`.
pub(crate) fn count_that_fits<T: Pod>(inputs: &[T], max_bytes: usize) -> usize {
    let bytes: &[u8] = bytemuck::cast_slice(inputs);
    let mut changes = 0;
    let overflows_at = (0..bytes.len()).find(|&at| {
        changes += usize::from(bytes[at] != byte_before::<T>(bytes, at));
        (at + 1).div_ceil(8) + changes > max_bytes
    });
    overflows_at.map_or(inputs.len(), |at| at / size_of::<T>())
}

/// The most that one input adds to a packed run.
pub(crate) const fn max_packed_bytes<T>() -> usize {
    size_of::<T>() + size_of::<T>().div_ceil(8)
}

/// Undoes [`pack_inputs`], or gives `None` if `packed` is not exactly `count` inputs.
pub(crate) fn unpack_inputs<T: Pod>(packed: &[u8], count: u16) -> Option<Vec<T>> {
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
            let unpacked = unpack_inputs(&pack_inputs(&inputs), inputs.len() as u16);
            prop_assert_eq!(unpacked, Some(inputs));
        }

        #[test]
        fn as_many_fit_as_can(inputs in prop::collection::vec([0u8..3, 0u8..3, 0u8..3], 0..60), max_bytes in 0usize..120) {
            let count = count_that_fits(&inputs, max_bytes);
            prop_assert!(pack_inputs(&inputs[..count]).len() <= max_bytes);
            prop_assert!(count == inputs.len() || pack_inputs(&inputs[..=count]).len() > max_bytes);
        }

        #[test]
        fn packing_of_the_wrong_length_is_refused(inputs in prop::collection::vec(any::<u16>(), 1..50)) {
            let (mut packed, count) = (pack_inputs(&inputs), inputs.len() as u16);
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
