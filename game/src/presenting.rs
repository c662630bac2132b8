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
/// A frame that is later than this was slow, and is no reason to hurry the next.
const LONGEST_MADE_UP: Duration = Duration::from_millis(20);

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
    mut due: Local<Option<Instant>>,
) {
    let in_software =
        adapter.is_some_and(|adapter| adapter.device_type == wgpu_types::DeviceType::Cpu);
    let Some(fps) = limit.0.or(in_software.then_some(SOFTWARE_RENDERING_FPS)) else { return };
    std::thread::sleep(time_to_wait(&mut due, Instant::now(), Duration::from_secs(1) / fps));
}

/// Counts from when the last frame was due, so a sleep that overruns shortens the next. Windows
/// before 10 (1803) wakes only every 15.6 ms.
fn time_to_wait(due: &mut Option<Instant>, now: Instant, period: Duration) -> Duration {
    let next = due.map_or(now, |due| due + period);
    *due = Some(if now > next + LONGEST_MADE_UP { now } else { next });
    next.saturating_duration_since(now)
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

/// For a renderer that stops with the next frame's image in hand. wgpu panics if that is dropped once
/// its device has gone.
pub fn abandon_images(renderer: &mut World) {
    for window in
        renderer.get_resource_mut::<ExtractedWindows>().iter_mut().flat_map(|it| it.values_mut())
    {
        std::mem::forget((window.swap_chain_texture_view.take(), window.swap_chain_texture.take()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_kept_though_every_sleep_ends_on_a_coarse_tick() {
        const TICK_US: u128 = 15_625;
        for fps in [30, 60, 144] {
            let (start, mut due, mut clock_us, mut frames) = (Instant::now(), None, 0, 0_u32);
            while clock_us < 10_000_000 {
                clock_us += 2_000;
                let now = start + Duration::from_micros(clock_us as u64);
                let wait = time_to_wait(&mut due, now, Duration::from_secs(1) / fps);
                if !wait.is_zero() {
                    clock_us = (clock_us + wait.as_micros()).next_multiple_of(TICK_US);
                }
                frames += 1;
            }
            assert!(frames.abs_diff(10 * fps) <= 3, "{frames} frames in 10 s at {fps}");
        }
    }
}
