//! Builds every module that the library can. `tools/check-shaders.sh` gives them to other compilers.

use throng::glam::Vec3;
use throng::{DepthMode, MaterialDescriptor, Pass, Raster, wgpu};
use throng_asset::data::Facing;
use throng_gpu::internal::{ALL_SHADERS, Compiler, Program};

use crate::cameras::Camera;
use crate::models::{alone, card_data};
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [32, 32];

#[test]
fn every_linked_shader_is_valid() {
    let compiler = Compiler::new(&Gpu::full().device, None);
    for shader in ALL_SHADERS {
        let checked = compiler.checked(|| compiler.module(&Program::new(shader, &[])));
        assert_eq!(checked.err(), None, "{}", shader.name);
    }
}

#[test]
fn every_generated_entry_point_draws() {
    const SHADES: &str = "fn throng_shade(s: ThrongSurface) -> vec4f { return s.base_color; }";
    const DISCARDS: &str = "fn throng_shade(s: ThrongSurface) -> vec4f {
        if s.uv.x < 0.5 { discard; } return vec4(s.motion, 0.0, 1.0); }";
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(2.0);
    let (signed, gpu) = (wgpu::TextureFormat::Rgba16Float, Gpu::full());
    for (facing, raster, wgsl, samples) in [
        (Facing::Front, Raster::Hardware, None, 1),
        (Facing::Cutout, Raster::Hardware, Some(DISCARDS), 1),
        (Facing::Cutout, Raster::Compute, None, 1),
        (Facing::Front, Raster::Compute, Some(SHADES), 1),
        (Facing::Cutout, Raster::Hardware, None, 4),
        (Facing::Cutout, Raster::Compute, Some(SHADES), 4),
    ] {
        let mut host = Host::with(gpu.clone(), SIZE, COLOR_FORMAT, DepthMode::Reversed, samples);
        let renderer = &mut host.renderer;
        renderer.set_options(renderer.options().motion_vectors(true)).unwrap();
        renderer.set_raster(raster);
        let create =
            |wgsl| renderer.create_material(MaterialDescriptor::new("test", wgsl)).unwrap();
        let material = wgsl.map(create);
        renderer.set_default_material(material.as_ref()).unwrap();
        let drawn = host.render(&alone(card_data(facing)).0, &[view]).drawn();
        assert!(drawn >= 128);
        host.pass(&[], Some(0.0), |pass| {
            host.renderer.draw_pass(pass, view.id(), Pass::depth()).unwrap();
        });
        if samples == 1 {
            let unsigned = host.draw_pass(&view, COLOR_FORMAT, Pass::normals(COLOR_FORMAT));
            let ids = host.draw_pass::<u32>(&view, Pass::UNIT_ID_FORMAT, Pass::unit_ids());
            assert_eq!(unsigned.drawn(), drawn);
            assert_eq!(ids.pixels.iter().sum::<u32>() as usize, drawn);
            for kind in [Pass::normals(signed), Pass::motion(signed)] {
                let picture = host.draw_pass::<[u16; 4]>(&view, signed, kind);
                assert_eq!(picture.pixels.iter().filter(|pixel| pixel[3] > 0).count(), drawn);
            }
        }
    }
}

#[test]
fn both_rasterisers_store_the_same_surfaces() {
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(2.0);
    let (gpu, crowd) = (Gpu::full(), alone(card_data(Facing::Cutout)).0);
    let mut host = Host::with(gpu.clone(), SIZE, COLOR_FORMAT, DepthMode::Reversed, 1);
    let drawn = host.render(&crowd, &[view]).drawn();
    let [hardware, compute] = host.on_both_paths(|host| {
        host.prepare(&crowd, &[view.surfaces_only(true)]);
        let targets = [0, 1].map(|_| gpu.target(SIZE, Pass::SURFACE_FORMAT, 1));
        host.pass(&targets.each_ref(), Some(0.0), |pass| {
            host.renderer.draw_pass(pass, view.id(), Pass::surfaces()).unwrap();
        });
        targets.map(|target| gpu.picture::<[u16; 4]>(&target).pixels)
    });
    assert_eq!(hardware[0].iter().filter(|texel| texel[2] & 1 == 1).count(), drawn);
    assert!(drawn >= 128 && hardware == compute);
}
