//! Ends the game with the cause when the graphics driver resets or fails. Bevy can open the device
//! again, but then fails on what it had made with the old one.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderError, RenderErrorHandler, RenderErrorPolicy};
use slipframe_rollback::Phase;

use crate::presenting;
use crate::session::online::Online;

/// Why the window had to close. It outlives the `App`.
#[derive(Resource, Clone, Default)]
pub struct GraphicsFailure(Arc<OnceLock<String>>);

impl GraphicsFailure {
    pub fn check(&self) -> anyhow::Result<()> {
        self.0.get().map_or(Ok(()), |cause| Err(anyhow::Error::msg(cause.clone())))
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<GraphicsFailure>().insert_resource(RenderErrorHandler(handle));
}

fn handle(error: &RenderError, world: &mut World, renderer: &mut World) -> RenderErrorPolicy {
    presenting::abandon_images(renderer);
    let cause = match error.ty {
        ErrorType::DeviceLost => "the graphics device was lost",
        ErrorType::OutOfMemory => "the graphics card ran out of memory",
        ErrorType::Validation | ErrorType::Internal => "the graphics driver failed",
    };
    let is_racing = |online: &Online| online.snapshot.player.phase == Phase::Playing;
    let advice = if world.get_resource().is_some_and(is_racing) {
        // Dropping it would resign. Like this, the race is left as a crash leaves it.
        std::mem::forget(world.remove_resource::<Online>());
        "Start the game again at once to rejoin the race."
    } else {
        "If that happens again, lower Graphics in the settings, or update the driver."
    };
    world.resource::<GraphicsFailure>().0.get_or_init(|| format!("{cause}. {advice}"));
    world.write_message(AppExit::error());
    RenderErrorPolicy::StopRendering
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_ends_the_game_with_the_cause() {
        let mut app = App::new();
        let failure = app.add_plugins(plugin).world().resource::<GraphicsFailure>().clone();
        assert!(failure.check().is_ok());
        let lost = RenderError { ty: ErrorType::DeviceLost, description: default(), source: None };
        let handler = app.world().resource::<RenderErrorHandler>().0;
        handler(&lost, app.world_mut(), &mut World::new());
        assert!(app.should_exit().is_some());
        assert!(failure.check().unwrap_err().to_string().contains("device was lost"));
    }
}
