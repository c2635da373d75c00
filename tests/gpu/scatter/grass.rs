//! How grass is drawn: culling, thinning, wind, light and the heat map.

use throng::glam::Vec3;
use throng::scatter::{
    Compaction, FieldId, Grass, GrassShader, Ground, Heat, Layout, Rules, Scatter, ScatterError,
};
use throng::{DepthMode, Environment, Fog, Light, Lighting, Shadows, Transform, wgpu};
use throng_gpu::internal::create_filled;

use super::{SIZE, Stage, along_x, from_above};
use crate::cameras::{Camera, pixel_of};
use crate::models::post;
use crate::picture::Picture;
use crate::support::{COLOR_FORMAT, Gpu, Host};

fn lawn() -> Layout {
    Layout::new(0.125, 16.0).thin_from(2.0).chunk_cells(16)
}

fn wide_blades() -> Grass {
    Grass::new().size(0.4, 0.06).curved_above(12.0)
}

fn stage_with(layout: Layout) -> (Stage, FieldId) {
    let mut stage = Stage::new(Gpu::baseline());
    let field = stage.scatter.add_grass(layout, Rules::meadow(), wide_blades()).unwrap();
    (stage, field)
}

fn brightness(picture: &Picture) -> u32 {
    picture.pixels.iter().map(|pixel| u32::from(pixel[1])).sum()
}

#[test]
fn culling_and_thinning_save_blades_and_change_no_pixel() {
    let (mut stage, field) = stage_with(lawn());
    let picture = stage.settled_picture(along_x(0.0));
    let (culled, stats) = (stage.stats(field).views[0], stage.stats(field));
    assert!(
        picture.drawn() > 5000
            && culled.blades < culled.triangles
            && culled.triangles < 4 * culled.blades
    );
    assert!(stage.render(&[along_x(0.0).culling(false)]) == picture);
    assert_eq!(stage.scatter.stats().draws, 2);
    let all_round = stage.stats(field).views[0].blades;
    assert!(2 * culled.blades < all_round && all_round < stats.accepted * 3 / 4, "{stats:?}");

    // The order of a chunk's list does not decide which blades are seen.
    let (mut stage, field) = stage_with(lawn().compaction(Compaction::AtomicAppend));
    assert!(stage.settled_picture(along_x(0.0)).differing(&picture, 0) < 0.001);
    assert_eq!(stage.stats(field).views[0].blades, culled.blades);
    assert!(stage.render(&[along_x(0.0).draw_distance(5.0)]).drawn() < picture.drawn() * 2 / 3);
}

#[test]
fn a_change_of_level_does_not_show() {
    // A second camera makes the chunks round it finer than the first needs them.
    let (mut stage, field) = stage_with(lawn().chunk_cells(64).pool(100));
    let picture = stage.settled_picture(along_x(-9.0));
    let level_ahead = |stage: &Stage| {
        let shown = stage.shown(field);
        shown.iter().find(|chunk| chunk.origin == throng::glam::Vec2::ZERO).unwrap().id.level()
    };
    assert_eq!(level_ahead(&stage), 2);
    let views =
        [along_x(-9.0), Camera { id: 1, ..Camera::new([1.0; 3], Vec3::ZERO, SIZE) }.perspective()];
    stage.settle(&views);
    assert_eq!(level_ahead(&stage), 0);
    assert!(stage.render(&views).differing(&picture, 8) < 0.01);
}

#[test]
fn wind_moves_the_blades_by_the_crowds_clock() {
    let (mut stage, field) = stage_with(lawn());
    for (wind, moves) in [([0.6, 0.2], true), ([0.0; 2], false)] {
        stage.scatter.set_grass(field, wide_blades().wind(wind)).unwrap();
        let before = stage.settled_picture(along_x(0.0));
        stage.crowd.advance(0.7).unwrap();
        let changed = stage.render(&[along_x(0.0)]).differing(&before, 4);
        assert!(if moves { changed > 0.2 } else { changed == 0.0 }, "{changed}");
    }
}

#[test]
fn grass_and_ground_take_the_crowds_light_fog_and_shadows() {
    for is_ground in [false, true] {
        let (mut stage, field) = stage_with(lawn());
        if is_ground {
            stage.scatter.remove_field(field).unwrap();
            stage.scatter.set_ground(Ground::new(20.0)).unwrap();
        }
        // Out of sight, between the sun and the view.
        let model = stage.crowd.add_model(post());
        stage.crowd.spawn(model, Transform::from_xyz(-14.0, 0.0, 0.0).with_scale(20.0)).unwrap();
        let sunlit = Lighting::default().sun_direction(Vec3::new(-1.0, 0.8, 0.0));
        let mut lit_by = |lighting: Lighting| {
            stage.host.renderer.set_lighting(lighting).unwrap();
            stage.settled_picture(along_x(0.0))
        };
        let (open, sunless) =
            (brightness(&lit_by(sunlit)), brightness(&lit_by(sunlit.sun_color(Vec3::ZERO))));
        let shaded =
            brightness(&lit_by(sunlit.shadows(Shadows::default().distance(20.0).resolution(128))));
        assert!(sunless <= shaded && shaded < open * 9 / 10, "{sunless}, {shaded}, {open}");
        let foggy = lit_by(sunlit.fog(Fog::new(Vec3::X, 0.01)));
        assert!(
            foggy.drawn() > 5000
                && foggy.pixels.iter().all(|&pixel| pixel == [0; 4] || pixel == [255, 0, 0, 255])
        );
    }
}

#[test]
fn grass_and_ground_take_lights_and_the_environment_as_they_take_the_sun_and_the_sky() {
    let (mut stage, _) = stage_with(lawn());
    stage.scatter.set_ground(Ground::new(20.0)).unwrap();
    let (to_sun, color, sky) =
        (Vec3::new(0.6, 0.8, 0.0), Vec3::new(1.5, 1.0, 0.5), [0.125, 0.25, 0.5]);
    let day = Lighting::default().sun_direction(to_sun).sun_color(color).ambient_color(sky.into());
    stage.host.renderer.set_lighting(day).unwrap();
    let expected = stage.settled_picture(along_x(0.0));
    stage.host.renderer.set_lighting(day.sun_color(Vec3::ZERO).ambient_color(Vec3::ZERO)).unwrap();
    assert_eq!(brightness(&stage.render(&[along_x(0.0)])), 0);

    stage.host.renderer.add_light(Light::point(color * 1e8, 1e6).at(to_sun * 1e4)).unwrap();
    stage
        .host
        .renderer
        .set_environment(Some(&Environment::from_equirectangular([1, 1], &sky).unwrap()));
    assert_eq!(stage.render(&[along_x(0.0)]).differing(&expected, 1), 0.0);
}

#[test]
fn a_shader_colours_each_pixel_of_a_fields_blades() {
    let (mut stage, field) = stage_with(lawn());
    let builtin = stage.settled_picture(along_x(0.0));
    let mut shade = |body: &str| {
        let wgsl = format!("fn throng_shade(s: ThrongSurface) -> vec4f {{\n{body}\n}}");
        let shader = GrassShader::new("own", wgsl);
        let set = stage.scatter.set_grass_shader(&stage.host.renderer, field, Some(&shader));
        set.map(|()| stage.render(&[along_x(0.0)]))
    };
    let same = shade("return throng_output(throng_blade_light(s));").unwrap();
    assert!(same.drawn() == builtin.drawn() && same.differing(&builtin, 12) < 0.02);

    // Blades are 0.4 high, on flat ground.
    let banded = "let fits = s.position.y < 0.4 * 2.0 * s.uv.y + 0.01 && s.normal.y > 0.99;
        return vec4(step(0.5, s.uv.y), f32(fits), step(0.99, length(throng_blade_facing())), 1.0);";
    let banded = shade(banded).unwrap();
    let count = |pixel: [u8; 4]| banded.pixels.iter().filter(|&&it| it == pixel).count();
    let (tips, feet) = (count([255; 4]), count([0, 255, 255, 255]));
    assert!(tips > 1000 && feet > 1000 && tips + feet == builtin.drawn(), "{tips} {feet}");

    let refusal = shade("return missing;").err().unwrap();
    assert!(matches!(refusal, ScatterError::InvalidShader { line: Some(2), .. }), "{refusal}");
    assert!(stage.render(&[along_x(0.0)]) == banded);

    let device = stage.host.gpu.device.clone();
    let ty = wgpu::BindingType::Buffer {
        ty: Default::default(),
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entries = &[wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    }];
    let layout =
        &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let bound = GrassShader::new(
        "bound",
        "@group(3) @binding(0) var<uniform> paint: vec4f;
        fn throng_shade(s: ThrongSurface) -> vec4f { return paint; }",
    );
    assert!(stage.scatter.set_grass_shader(&stage.host.renderer, field, Some(&bound)).is_err());
    let compiled = [[1.0_f32, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]].map(|paint| {
        let buffer = create_filled(
            &device,
            "paint",
            bytemuck::bytes_of(&paint),
            wgpu::BufferUsages::UNIFORM,
        );
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
        let group =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        let shader = bound.clone().bind_group(layout, &group);
        stage.scatter.set_grass_shader(&stage.host.renderer, field, Some(&shader)).unwrap();
        let (picture, painted) = (stage.render(&[along_x(0.0)]), paint.map(|it| it as u8 * 255));
        assert_eq!(picture.pixels.iter().filter(|&&it| it == painted).count(), builtin.drawn());
        stage.scatter.stats().compiled_pipelines
    });
    assert_eq!(compiled[0], compiled[1]);
    stage.scatter.set_grass_shader(&stage.host.renderer, field, None).unwrap();
    assert!(stage.render(&[along_x(0.0)]) == builtin);
}

#[test]
fn other_targets_and_projections_show_the_same_grass() {
    let camera = Camera::new([0.0, 1.5, 0.3], [5.0, 0.5, 0.3], SIZE);
    let (mut stage, _) = stage_with(lawn());
    let expected = stage.settled_picture(camera.perspective());
    assert!(stage.settled_picture(camera.orthographic(3.0)).drawn() > 2000);

    let gpu = Gpu::baseline();
    let scatter = Scatter::new(&gpu.device);
    let mut stage = Stage {
        host: Host::with(gpu, SIZE, COLOR_FORMAT, DepthMode::Standard, 4),
        scatter,
        ..stage
    };
    stage.scatter.add_grass(lawn(), Rules::meadow(), wide_blades()).unwrap();
    let smooth =
        stage.settled_picture(Camera { depth_mode: DepthMode::Standard, ..camera }.perspective());
    let coverage = smooth.pixels.iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum::<f32>();
    assert!((coverage / expected.drawn() as f32 - 1.0).abs() < 0.03);
}

#[test]
fn the_heat_map_colours_each_chunk_by_its_figures() {
    let mut stage = Stage::new(Gpu::baseline());
    let layout = Layout::new(1.0, 100.0).chunk_cells(16).area([-16.0, 0.0], [16.0, 16.0]);
    let rule = "fn throng_density(c: ThrongCandidate) -> f32 { return select(0.25, 17.0, c.cell.x >= 0); }";
    let field = stage.scatter.add_grass(layout, Rules::new().wgsl(rule), Grass::new()).unwrap();
    let view = from_above([0.0, 8.0], 40.0);
    assert!(stage.settled_picture(view).drawn() < 200);
    for &heat in Heat::ALL {
        stage.scatter.set_heat_map(Some((field, heat))).unwrap();
        let picture = stage.render(&[view]);
        let found = [-8.0, 8.0].map(|x| picture.at(pixel_of(&view, [x, 0.0, 8.0])));
        for (pixel, color) in found.iter().zip(heat.colors(&stage.shown(field))) {
            let linear = throng::Color::from_srgb(pixel[0], pixel[1], pixel[2]).to_linear();
            assert!(color.abs_diff_eq(linear.into(), 0.01), "{heat:?}: {pixel:?}");
        }
        let is_even = matches!(heat, Heat::State | Heat::Level | Heat::Candidates);
        assert_eq!(found[0] == found[1], is_even, "{heat:?}");
    }
    stage.scatter.remove_field(field).unwrap();
    assert_eq!(stage.render(&[view]).drawn(), 0);
}
