//! The road and what stands beside it, drawn from the same gates that the rules drive through.

mod barriers;
mod corners;
mod features;
mod plan;
mod road;
mod signs;
mod sketch;
mod start;

pub use self::plan::{Plan, Stretch};
pub use self::sketch::Sketch;
pub use self::start::{place_stands, start_area};
use super::art::Art;

pub fn stretch(plan: &Plan, stretch: &Stretch) -> Art {
    let mut art = Art::default();
    road::paint_surface(&mut art.ground, plan, stretch);
    features::paint_patches(&mut art.ground, plan, stretch);
    road::paint_lines(&mut art.ground, plan, stretch);
    barriers::build(&mut art, plan, stretch);
    features::stand_obstacles(&mut art, plan, stretch);
    signs::warn_of_corners(&mut art, plan, stretch);
    art
}
