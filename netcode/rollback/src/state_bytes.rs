//! How a state becomes bytes, for its checksum, the other peer and files.

use bytemuck::Pod;
use std::borrow::Cow;

/// A [state](crate::Game::State) as bytes. Every `Pod` type has this already.
///
/// Equal states must give equal bytes on every platform, so a `HashMap` cannot be part of one.
///
/// ```
/// use slipframe_rollback::{StateBytes, decode, encode};
/// use std::borrow::Cow;
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Field {
///     bullets: Vec<[i32; 2]>,
/// }
///
/// impl StateBytes for Field {
///     fn state_bytes(&self) -> Cow<'_, [u8]> {
///         encode(self).expect("postcard can write a list of numbers").into()
///     }
///
///     fn from_state_bytes(bytes: &[u8]) -> Option<Self> {
///         decode(bytes).ok()
///     }
/// }
/// ```
pub trait StateBytes: Sized {
    /// All of the state.
    fn state_bytes(&self) -> Cow<'_, [u8]>;

    /// Undoes [`state_bytes`](Self::state_bytes). The bytes may be anything, and need not be
    /// [validated](crate::Game::validate) here.
    fn from_state_bytes(bytes: &[u8]) -> Option<Self>;
}

impl<T: Pod> StateBytes for T {
    fn state_bytes(&self) -> Cow<'_, [u8]> {
        Cow::Borrowed(bytemuck::bytes_of(self))
    }

    fn from_state_bytes(bytes: &[u8]) -> Option<Self> {
        (bytes.len() == size_of::<T>()).then(|| bytemuck::pod_read_unaligned(bytes))
    }
}
