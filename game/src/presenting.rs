//! When frames are drawn. All waiting comes after a frame is presented and before the next one's
//! input is read, so that no key waits with it.

use std::num::NonZero;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::view::{ExtractedWindows, prepare_windows};
use bevy::render::{Render, RenderApp, RenderSystems};

/// For a window's `desired_maximum_frame_latency`. Bevy's default lets two frames queue.
pub const QUEUED_FRAMES: Option<NonZero<u32>> = NonZero::new(1);
/// With no graphics card, drawing any faster than this would starve the race of processor time.
const SOFTWARE_RENDERING_FPS: u32 = 30;

#[derive(Resource)]
struct FrameLimit(Option<u32>);

pub fn pace_frames(app: &mut App, max_fps: Option<u32>) {
    let Some(renderer) = app.get_sub_app_mut(RenderApp) else {
        app.insert_resource(FrameLimit(max_fps)).add_systems(Last, limit_frame_rate);
        return;
    };
    renderer.insert_resource(FrameLimit(max_fps)).add_systems(
        Render,
        (limit_frame_rate, wait_for_display).chain().after(RenderSystems::PostCleanup),
    );
}

fn limit_frame_rate(
    limit: Res<FrameLimit>,
    adapter: Option<Res<RenderAdapterInfo>>,
    mut last_frame: Local<Option<Instant>>,
) {
    let in_software =
        adapter.is_some_and(|adapter| adapter.device_type == wgpu_types::DeviceType::Cpu);
    if let (Some(fps), Some(last_frame)) =
        (limit.0.or(in_software.then_some(SOFTWARE_RENDERING_FPS)), *last_frame)
    {
        std::thread::sleep((Duration::from_secs(1) / fps).saturating_sub(last_frame.elapsed()));
    }
    *last_frame = Some(Instant::now());
}

/// With vsync, a frame waits when it asks for an image to draw on, which Bevy does after reading
/// the input. It keeps an image that it already has, so this asks for the next frame's now.
fn wait_for_display(world: &mut World) -> Result {
    let windows = world.resource::<ExtractedWindows>();
    // There, an image that a resize discards makes the next wait run to its timeout.
    let is_dx12 = world.resource::<RenderAdapterInfo>().backend == wgpu_types::Backend::Dx12;
    if !is_dx12 && windows.values().all(|window| window.swap_chain_texture.is_none()) {
        world.run_system_cached(prepare_windows)?;
    }
    Ok(())
}
