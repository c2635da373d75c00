//! Grass and flowers on the hills.

use anyhow::Result;
use throng::Color;
use throng::glam::Vec2;
use throng::scatter::{Grass, Layout, Map, Rules, Scatter};
use throng_app::Gpu;

use crate::land::on_ground;

/// It grows this far past the armies.
const MARGIN: f32 = 500.0;
const MAP_SPACING: f32 = 4.0;

pub fn hills(half_size: Vec2) -> Result<Map> {
    let texels = (2.0 * (half_size + MARGIN) / MAP_SPACING).ceil().as_uvec2() + 1;
    Ok(Map::from_fn(texels.into(), MAP_SPACING, |at| on_ground(at).y)?)
}

/// Blades stand at full density out to a tenth of `distance` from the eye.
pub fn sow(gpu: &Gpu, hills: Map, half_size: Vec2, distance: f32) -> Result<Scatter> {
    let mut scatter = Scatter::new(&gpu.device);
    let half = half_size + MARGIN;
    let hills = scatter.add_map(hills)?;
    let layout =
        |spacing: f32| Layout::new(spacing, distance).thin_from(distance / 10.0).area(-half, half);
    // Short enough for the fallen to show.
    scatter.add_grass(
        layout(0.09),
        Rules::meadow().height_map(hills),
        Grass::new().size(0.3, 0.028),
    )?;

    let petals = [Color::from_srgb(250, 248, 235), Color::from_srgb(250, 205, 50)];
    let flowers = Rules::new()
        .seed(1)
        .height_map(hills)
        .density(0.3)
        .colors(petals)
        .patches(9.0, 0.7)
        .scale(0.6..=0.9);
    scatter.add_grass(layout(0.45), flowers, Grass::flowers(Color::from_srgb(80, 120, 45)))?;
    Ok(scatter)
}
