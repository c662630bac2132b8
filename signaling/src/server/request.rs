//! Decodes a client's message.

use matchbox_protocol::{JsonPeerRequest, PeerId};

use super::closing::Closing;
use super::outbox::to_json;
use crate::protocol::{Limit, Notice, Relayed, Request};

#[derive(Debug, PartialEq, Eq)]
pub enum Decoded {
    KeepAlive,
    /// `text` is ready for the receiver.
    Signal {
        receiver: PeerId,
        text: String,
    },
    Request(Request),
}

/// A signal's data is parsed and written out again rather than copied, so that the receiver is
/// never sent JSON that it cannot parse, such as JSON nested too deep.
pub fn decode(text: &str, sender: PeerId, max_bytes: usize) -> Result<Decoded, Closing> {
    if let Ok(request) = serde_json::from_str(text) {
        return Ok(Decoded::Request(request));
    }
    let request = serde_json::from_str(text).map_err(|error| {
        Closing::bad_request(format!(r#"not a matchbox request or {{"Playing":BOOL}}: {error}"#))
    })?;
    let JsonPeerRequest::Signal { receiver, data } = request else {
        return Ok(Decoded::KeepAlive);
    };
    // matchbox spells this the same way.
    let text = to_json(&Notice::Signal { sender, data });
    // It can grow: 1e15 is written out in full.
    if text.len() > max_bytes {
        return Err(Closing::Limit(Limit::MessageSize(max_bytes)));
    }
    Ok(Decoded::Signal { receiver, text })
}

pub fn decode_packet(bytes: &[u8]) -> Result<Relayed<'_>, Closing> {
    Relayed::decode(bytes).ok_or_else(|| {
        Closing::bad_request(format!(
            "not a relayed packet: expected a byte of 0 or 1, a 16-byte id and at most {} bytes",
            Relayed::MAX_PAYLOAD_BYTES
        ))
    })
}
