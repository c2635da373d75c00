//! The scene's point lights.

use anyhow::{Result, ensure};
use throng::glam::Vec3;
use throng::{Light, Renderer};

use super::SceneSettings;
use super::grid::fraction;

const COLORS: [Vec3; 4] = [
    Vec3::new(1.0, 0.45, 0.12),
    Vec3::new(0.15, 0.45, 1.0),
    Vec3::new(1.0, 0.15, 0.2),
    Vec3::new(0.25, 1.0, 0.35),
];

/// Spreads the settings' lights over the grid, in place of any that the renderer has. Each hangs
/// just over the heads of units as tall as the spacing, and reaches twice that far.
pub fn spread_lights(renderer: &mut Renderer, settings: &SceneSettings) -> Result<()> {
    let (count, most) = (settings.lights, renderer.max_lights());
    ensure!(count <= most, "{count} lights are more than the {most} that the device can hold");
    for old in Vec::from_iter(renderer.lights()) {
        renderer.remove_light(old)?;
    }
    let spacing = settings.spacing;
    // More lights than units would turn everything white.
    let brightness = 1.5 * spacing * spacing * (settings.count as f32 / count as f32).min(1.0);
    for index in 0..count {
        let [x, z] = [0.754_877_666, 0.569_840_291]
            .map(|step| ((fraction(index, step) + 0.5).fract() - 0.5) * settings.extent());
        let color =
            COLORS[(fraction(index, 0.618_033_989) * 4.0) as usize % COLORS.len()] * brightness;
        let light = Light::point(color, 2.0 * spacing).radius(0.3 * spacing);
        renderer.add_light(light.at(Vec3::new(x, 1.1 * spacing, z)))?;
    }
    Ok(())
}
