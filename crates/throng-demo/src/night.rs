//! The light by day and by night, and the torches.

use anyhow::Result;
use throng::glam::Vec3;
use throng::{Fog, Light, Lighting, Renderer, ToneMapping};

use crate::MAP_VIEW;
use crate::battle::Battle;

const FLAME: Vec3 = Vec3::new(5.2, 2.4, 0.65);
const TORCH_RANGE: f32 = 7.0;
/// Just over the flame, in the torch's own space.
const FLAME_PLACE: Vec3 = Vec3::new(0.0, 0.95, 0.0);

pub fn daylight() -> Lighting {
    Lighting::default()
        .sun_direction(Vec3::new(-0.35, 0.33, 0.9))
        .sun_color(Vec3::new(1.75, 1.35, 0.85))
        .sky_and_ground(Vec3::new(0.24, 0.31, 0.46), Vec3::new(0.09, 0.1, 0.05))
        .fog(Fog::new(Vec3::new(0.66, 0.63, 0.6), 1300.0).start(120.0))
        .tone_mapping(ToneMapping::Soft)
}

fn moonlight() -> Lighting {
    daylight()
        .sun_direction(Vec3::new(0.8, 0.3, 0.45))
        .sun_color(Vec3::new(0.075, 0.11, 0.2))
        .sky_and_ground(Vec3::new(0.014, 0.02, 0.04), Vec3::new(0.006, 0.006, 0.007))
        .fog(Fog::new(Vec3::new(0.016, 0.022, 0.045), 900.0).start(60.0))
}

/// The map keeps its daylight.
pub fn set_night(renderer: &mut Renderer, battle: &mut Battle, is_night: bool) -> Result<()> {
    let shadows = renderer.lighting().shadow_settings();
    renderer.set_lighting(if is_night { moonlight() } else { daylight() }.shadows(shadows))?;
    renderer.set_view_lighting(MAP_VIEW, daylight().light_scale(0.0))?;
    for light in Vec::from_iter(renderer.lights()) {
        renderer.remove_light(light)?;
    }
    let flame = Light::point(FLAME, TORCH_RANGE).radius(0.9).at(FLAME_PLACE);
    for torch in battle.carry_torches(is_night)? {
        let anchor = renderer.anchor(&battle.crowd, torch)?;
        renderer.add_light(flame.on(anchor))?;
    }
    Ok(())
}
