//! A game's own input type, and the fixed number of bytes in which it travels.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bytemuck::Pod;
use serde::{Serialize, de::DeserializeOwned};
use slipframe_rollback::ggrs::InputStatus;
use std::marker::PhantomData;
use std::net::SocketAddr;

/// The first of an input's bytes, when postcard's follow. With any other it is the default input.
const WRITTEN: u8 = 1;

/// Names a game's input type. `Address` is not used.
///
/// An input travels in `BYTES` bytes, which must be one more than one and a half times its size,
/// and at most 32. The compiler says so if they are too few.
#[derive(Debug)]
pub struct GgrsConfig<Input, Address = SocketAddr, const BYTES: usize = 8>(
    PhantomData<(Input, Address)>,
);

/// Implemented by [`GgrsConfig`].
pub trait Config: Send + Sync + 'static {
    /// One player's controls for one frame. The other player's can be any value of the type.
    type Input: Copy + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync;
    #[doc(hidden)]
    type Bytes: Pod + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync;
    #[doc(hidden)]
    const RESIGN: Self::Bytes;
}

/// The input of a game's [`Config`].
pub type InputOf<C> = <C as Config>::Input;

impl<Input, Address, const BYTES: usize> Config for GgrsConfig<Input, Address, BYTES>
where
    Input: Copy + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    Address: Send + Sync + 'static,
    [u8; BYTES]: Default + Serialize + DeserializeOwned,
{
    type Input = Input;
    type Bytes = [u8; BYTES];

    const RESIGN: [u8; BYTES] = {
        // postcard writes a `u16` in up to three bytes. Only `Option<bool>` and its kind take more.
        assert!(
            size_of::<Input>() * 3 / 2 < BYTES,
            "this input needs more room: write GgrsConfig<YourInput, (), 32>, which holds 21 bytes"
        );
        [u8::MAX; BYTES]
    };
}

/// For the rules: both players' inputs on this frame, by seat.
///
/// The status is always `Confirmed`: rules that could tell a guess from a fact would not agree.
#[derive(Resource, Deref, DerefMut)]
pub struct PlayerInputs<C: Config>(Vec<(C::Input, InputStatus)>);

/// What a system in [`ReadInputs`](crate::ReadInputs) inserts: an input for each of the [`LocalPlayers`].
#[derive(Resource)]
pub struct LocalInputs<C: Config>(pub HashMap<usize, C::Input>);

/// The seats that are played on this computer: one online, two offline, and none for a viewer.
#[derive(Resource, Default, PartialEq)]
pub struct LocalPlayers(pub Vec<usize>);

impl<C: Config> PlayerInputs<C> {
    pub(crate) fn from_bytes(inputs: [C::Bytes; 2]) -> Self {
        let read = |bytes: C::Bytes| match bytemuck::bytes_of(&bytes) {
            [WRITTEN, written @ ..] => postcard::from_bytes(written).unwrap_or_default(),
            _ => C::Input::default(),
        };
        Self(inputs.map(|bytes| (read(bytes), InputStatus::Confirmed)).into())
    }
}

/// The default input is all zeros, which is what the netcode guesses at first.
pub(crate) fn input_bytes<C: Config>(input: C::Input) -> Result<C::Bytes, &'static str> {
    let mut bytes = C::Bytes::default();
    if let [first, rest @ ..] = bytemuck::bytes_of_mut(&mut bytes)
        && input != C::Input::default()
    {
        *first = WRITTEN;
        postcard::to_slice(&input, rest)
            .map_err(|_| "an input needs more room: write `GgrsConfig<YourInput, (), 32>`")?;
    }
    Ok(bytes)
}
