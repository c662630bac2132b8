//! Decodes a client's message.

use matchbox_protocol::{JsonPeerRequest, PeerId};

use super::closing::Closing;
use super::outbox::to_json;
use crate::protocol::Notice;

/// A signal, ready for its receiver.
#[derive(Debug)]
pub struct Signal {
    pub receiver: PeerId,
    pub text: String,
}

/// None for a keep-alive.
///
/// A signal's data is parsed and written out again rather than copied, so that the receiver is
/// never sent JSON that it cannot parse, such as JSON nested too deep.
pub fn decode(text: &str, sender: PeerId, max_bytes: usize) -> Result<Option<Signal>, Closing> {
    let request = serde_json::from_str(text)
        .map_err(|error| Closing::bad_request(format!("not a matchbox request: {error}")))?;
    let JsonPeerRequest::Signal { receiver, data } = request else {
        return Ok(None);
    };
    // matchbox spells this the same way.
    let text = to_json(&Notice::Signal { sender, data });
    // It can grow: 1e15 is written out in full.
    if text.len() > max_bytes {
        return Err(Closing::MessageSize(max_bytes));
    }
    Ok(Some(Signal { receiver, text }))
}
