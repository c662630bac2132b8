//! What happens when the graphics driver resets or fails.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderError, RenderErrorHandler, RenderErrorPolicy};

/// A device that is lost again so soon would only make the screen flash.
const SHORTEST_LIFE: Duration = Duration::from_secs(10);

/// Why the window had to close. It outlives the `App`.
#[derive(Resource, Clone, Default)]
pub struct GraphicsFailure {
    cause: Arc<OnceLock<String>>,
    last_lost_at: Option<Instant>,
}

impl GraphicsFailure {
    pub fn check(&self) -> anyhow::Result<()> {
        self.cause.get().map_or(Ok(()), |cause| Err(anyhow::Error::msg(cause.clone())))
    }
}

pub fn plugin(app: &mut App) {
    app.init_resource::<GraphicsFailure>().insert_resource(RenderErrorHandler(handle));
}

fn handle(error: &RenderError, world: &mut World, _: &mut World) -> RenderErrorPolicy {
    let mut failure = world.resource_mut::<GraphicsFailure>();
    let what = match error.ty {
        ErrorType::DeviceLost => {
            let before = failure.last_lost_at.replace(Instant::now());
            if before.is_none_or(|then| then.elapsed() > SHORTEST_LIFE) {
                warn!("the graphics device was lost, and is being opened again");
                return RenderErrorPolicy::Recover(default());
            }
            "the graphics device was lost twice in a row"
        }
        ErrorType::OutOfMemory => "the graphics card ran out of memory",
        ErrorType::Validation | ErrorType::Internal => "the graphics driver failed",
    };
    let advice = "Lower Graphics in the settings, or update the driver.";
    failure.cause.get_or_init(|| format!("{what}. {advice} {}", error.description));
    world.write_message(AppExit::error());
    RenderErrorPolicy::StopRendering
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_is_opened_again_once_and_then_the_game_ends_with_the_cause() {
        let mut app = App::new();
        let failure = app.add_plugins(plugin).world().resource::<GraphicsFailure>().clone();
        let lost = RenderError { ty: ErrorType::DeviceLost, description: default(), source: None };
        let policy = handle(&lost, app.world_mut(), &mut World::new());
        assert!(matches!(policy, RenderErrorPolicy::Recover(_)));
        assert!(app.should_exit().is_none() && failure.check().is_ok());
        handle(&lost, app.world_mut(), &mut World::new());
        assert!(app.should_exit().is_some());
        assert!(failure.check().unwrap_err().to_string().contains("device was lost"));
    }
}
