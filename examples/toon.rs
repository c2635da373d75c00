//! A toon material, with a flash when a unit is hit.

mod common;

use throng::glam::Vec3;
use throng::{Crowd, Lighting, MaterialDescriptor, Play, Shadows, Spawn, Transform};

const TOON: &str = "
struct Flash { color: vec3<f32>, now: f32 }
@group(3) @binding(0) var<uniform> flash: Flash;

fn throng_shade(surface: ThrongSurface) -> vec4<f32> {
    let sun = dot(surface.normal, throng_sun_direction()) * throng_shadow(surface);
    let band = 0.3 + 0.35 * step(0.1, sun) + 0.35 * step(0.6, sun);
    let inked = step(0.22, dot(surface.normal, throng_to_camera(surface)));
    let color = surface.base_color.rgb * band * (0.15 + 0.85 * inked);

    // A hit is one write, of when its flash ends. The flash then fades with no more uploads.
    let flashing = saturate((surface.user_data.x - flash.now) / 0.25);
    return throng_output(throng_fog(mix(color, flash.color, flashing), surface));
}";

fn main() -> common::Result {
    let mut crowd = Crowd::new();
    let soldier = crowd.add_model(common::soldier()?);
    for (index, clip) in ["attack", "hit", "run", "cheer"].into_iter().enumerate() {
        let place = Transform::from_xyz(1.4 * index as f32 - 2.1, 0.0, 0.0).with_yaw(0.5);
        let unit = crowd.spawn(soldier, Spawn::new(place).play(Play::new(clip).start(0.2)))?;
        if clip == "hit" {
            crowd.set_user_data(unit, [crowd.time() as f32 + 0.25, 0.0, 0.0, 0.0])?;
        }
    }
    crowd.advance(0.1)?;

    let canvas = common::Canvas::new()?;
    let mut renderer = canvas.renderer()?;
    let shadows = Shadows::default().distance(20.0);
    renderer.set_lighting(Lighting::default().sun_direction(Vec3::ONE).shadows(shadows))?;
    let layout = common::uniform_layout(&canvas.device);
    let flash: [f32; 4] = [1.0, 0.85, 0.6, crowd.time() as f32];
    let group = common::uniform(&canvas.device, &layout, bytemuck::bytes_of(&flash));
    let toon = renderer
        .create_material(MaterialDescriptor::new("toon", TOON).bind_group(&layout, &group))?;
    renderer.set_material(soldier, Some(&toon))?;

    let (view, mut encoder) = (common::camera([0.0, 1.7, 5.5], [0.0, 1.0, 0.0]), canvas.encoder());
    renderer.prepare(&canvas.device, &canvas.queue, &mut encoder, &crowd, &[view])?;
    renderer.draw(&mut canvas.pass(&mut encoder), view.id())?;
    canvas.save(encoder)
}
