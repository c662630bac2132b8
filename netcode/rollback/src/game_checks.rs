//! What a game must survive to be played online. It is checked at the start, where the fault is
//! plainly the game's, and not blamed on the other player later.

use crate::game::{Game, accept_setup, is_marked_apart};
use crate::transport::MAX_MESSAGE_BYTES;
use bytemuck::bytes_of;

/// The largest [`Game::Input`] that can be played online.
pub const MAX_INPUT_BYTES: usize = 32;
/// The largest setup or state that fits a reliable message, with the rest of that message.
pub(crate) const MAX_STORED_BYTES: usize = MAX_MESSAGE_BYTES - 64;

/// Gives the game as a guest or a replay would have it.
pub(crate) fn check_game<G: Game>(game: &G) -> Result<G, String> {
    let input_bytes = size_of::<G::Input>();
    if input_bytes > MAX_INPUT_BYTES {
        return Err(format!(
            "its input has {input_bytes} bytes, and the limit is {MAX_INPUT_BYTES}"
        ));
    }
    [G::Input::default(), G::RESIGN].iter().try_for_each(check_input::<G>)?;
    if let Some(marked) = game.mark_apart(G::Input::default(), true) {
        check_input::<G>(&marked)?;
        if is_marked_apart(game, G::Input::default()) || !is_marked_apart(game, marked) {
            return Err("its mark for playing apart does not tell two inputs apart".to_owned());
        }
    }
    read_back(game, &write_setup(game)?)
}

pub(crate) fn read_back<G: Game>(game: &G, setup: &[u8]) -> Result<G, String> {
    accept_setup(game.version(), setup)
        .map_err(|cause| format!("its setup cannot be read back: {cause}"))
}

pub(crate) fn write_setup<G: Game>(game: &G) -> Result<Vec<u8>, String> {
    match game.write_setup() {
        Ok(setup) if setup.len() <= MAX_STORED_BYTES => Ok(setup),
        Ok(setup) => {
            Err(format!("its setup has {} bytes, and the limit is {MAX_STORED_BYTES}", setup.len()))
        }
        Err(cause) => Err(format!("its setup cannot be written: {cause}")),
    }
}

/// ggrs takes the other player's inputs through serde, in bincode.
pub(crate) fn check_input<G: Game>(input: &G::Input) -> Result<(), String> {
    match bincode::serialize(input).and_then(|bytes| bincode::deserialize::<G::Input>(&bytes)) {
        Ok(copy) if bytes_of(&copy) == bytes_of(input) => Ok(()),
        Ok(_) => Err(format!("its input {:?} comes back changed from serde", bytes_of(input))),
        Err(cause) => Err(format!("its input does not survive bincode: {cause}")),
    }
}
