//! Fits the demo's windows side by side on the screen.

use bevy::prelude::*;
use bevy::window::{Monitor, PrimaryMonitor, PrimaryWindow};

/// In logical pixels, on a screen with room to spare. The bot's window is half as wide and high.
const PLAYER_SIZE: Vec2 = vec2(960.0, 540.0);
/// Room for a window's borders and title bar, which cannot be measured until it is shown.
const DECORATIONS: Vec2 = vec2(24.0, 56.0);
/// Room for a desktop's panels, half above and half below.
const PANELS: Vec2 = vec2(0.0, 96.0);

#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub enum DemoWindow {
    Bot,
    /// A size that the player asked for is kept, even if it covers the bot's window.
    Player {
        chosen_size: Option<UVec2>,
    },
}

impl DemoWindow {
    /// Hidden until [`place_window`] has seen the screen.
    pub fn hidden(self, window: Window) -> Window {
        let size = match self {
            Self::Bot => (PLAYER_SIZE / 2.0).as_uvec2(),
            Self::Player { chosen_size } => chosen_size.unwrap_or(PLAYER_SIZE.as_uvec2()),
        };
        Window {
            visible: false,
            focused: self != Self::Bot,
            resolution: size.into(),
            // An X11 window manager places a window itself, unless it was created with a position.
            position: WindowPosition::Centered(MonitorSelection::Primary),
            resize_constraints: WindowResizeConstraints {
                min_width: 1.0,
                min_height: 1.0,
                ..default()
            },
            ..window
        }
    }

    /// The outer top left corner and the inner size, in physical pixels.
    fn place_on(self, screen: Vec2, scale_factor: f32) -> (Vec2, Vec2) {
        let [decorations, panels] = [DECORATIONS, PANELS].map(|room| room * scale_factor.max(1.0));
        let room = screen - panels - decorations * vec2(2.0, 1.0);
        let zoom = (room / (PLAYER_SIZE * vec2(1.5, 1.0))).min_element().min(scale_factor);
        let player = (PLAYER_SIZE * zoom).max(Vec2::splat(2.0));
        let bot = player / 2.0;
        let both = player + decorations + Vec2::X * (bot.x + decorations.x);
        let corner = (screen - both) / 2.0;
        let (corner, size) = match self {
            Self::Bot => (corner, bot),
            Self::Player { chosen_size } => (
                corner + Vec2::X * (bot.x + decorations.x),
                chosen_size.map_or(player, |size| size.as_vec2() * scale_factor),
            ),
        };
        (corner.min(screen - size - decorations).max(Vec2::ZERO).floor(), size.floor())
    }
}

pub fn place_window(
    role: Res<DemoWindow>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    monitors: Query<(&Monitor, Has<PrimaryMonitor>)>,
) {
    // Both processes must pick the same one, also where none is primary.
    let first = monitors
        .iter()
        .min_by_key(|(monitor, is_primary)| (!is_primary, monitor.physical_position.to_array()));
    if let Some((monitor, _)) = first {
        let (corner, size) =
            role.place_on(monitor.physical_size().as_vec2(), window.scale_factor());
        window.position.set(monitor.physical_position + corner.as_ivec2());
        window.resolution.set_physical_resolution(size.x as u32, size.y as u32);
    }
    window.visible = true;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(window: DemoWindow, screen: Vec2, scale_factor: f32) -> Rect {
        let (corner, size) = window.place_on(screen, scale_factor);
        Rect::from_corners(corner, corner + size + DECORATIONS * scale_factor)
    }

    #[test]
    fn both_windows_lie_apart_on_any_screen() {
        for screen in [(640, 480), (1366, 768), (1080, 1920), (3440, 720), (3840, 2160)] {
            for scale_factor in [0.75, 1.0, 1.25, 2.0, 3.0] {
                let screen = UVec2::from(screen).as_vec2();
                let [bot, player] = [DemoWindow::Bot, DemoWindow::Player { chosen_size: None }]
                    .map(|window| frame(window, screen, scale_factor));
                let both = bot.union(player);
                assert!(
                    both.min.min_element() >= 0.0
                        && both.max.cmple(screen).all()
                        && bot.max.x <= player.min.x,
                    "{bot:?} and {player:?} on {screen} at {scale_factor}"
                );
            }
        }
    }

    #[test]
    fn a_chosen_size_is_kept_and_moved_onto_the_screen() {
        let window = DemoWindow::Player { chosen_size: Some(uvec2(1280, 700)) };
        let frame = frame(window, vec2(1366.0, 768.0), 1.0);
        assert_eq!((frame.size() - DECORATIONS, frame.max), (vec2(1280., 700.), vec2(1366., 768.)));
    }
}
