//! Where shadows fall.

use throng::glam::{Mat4, Quat, Vec3, Vec3Swizzles};
use throng::{
    Crowd, DepthMode, Lighting, Model, ModelId, ModelShadows, Pass, Play, RenderError, Shadows,
    Spawn, Transform, UnitId, View, wgpu,
};
use throng_asset::data::Facing;

use crate::cameras::{Camera, pixel_of, project};
use crate::models::{army, card_data, post};
use crate::picture::Picture;
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [192, 192];
/// A point's shadow lies as far along -Z from its foot as the point is high.
const TO_SUN: Vec3 = Vec3::new(0.0, 1.0, 1.0);

fn lighting() -> Lighting {
    let shadows = Shadows::default().distance(40.0).resolution(512);
    Lighting::default()
        .sun_direction(TO_SUN)
        .sun_color(Vec3::ONE)
        .ambient_color(Vec3::ZERO)
        .shadows(shadows)
}

fn host(gpu: Gpu) -> Host {
    let mut host = Host::new(gpu, SIZE);
    host.renderer.set_lighting(lighting()).unwrap();
    host
}

/// Lays a white floor under a crowd.
pub fn add_floor(crowd: &mut Crowd) -> ModelId {
    let floor = crowd.add_model(Model::from_data(card_data(Facing::Front)).unwrap());
    let flat = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    crowd
        .spawn(floor, Transform::from_xyz(0.0, 0.0, 60.0).with_rotation(flat).with_scale(60.0))
        .unwrap();
    floor
}

/// A post on a floor, with its arm bowed 1.5 radians towards -X.
fn bowed_post() -> (Crowd, UnitId, ModelId) {
    let mut crowd = Crowd::new();
    let (floor, model) = (add_floor(&mut crowd), crowd.add_model(post()));
    let unit = crowd
        .spawn(model, Spawn::new(Transform::IDENTITY).play(Play::new("bow").start(1.0)))
        .unwrap();
    (crowd, unit, floor)
}

fn from_behind() -> View {
    Camera::new([0.0, 5.0, -4.0], [0.0, 0.0, -1.0], SIZE).perspective().fixed_level(0)
}

fn is_shaded(picture: &Picture, view: &View, x: f32, z: f32) -> bool {
    let red = picture.at(pixel_of(view, [x, 0.0, z]))[0];
    assert!(!(30..200).contains(&red), "({x}, {z}) is half lit: {red}");
    red < 30
}

#[test]
fn a_pose_casts_its_shadow_where_the_sun_puts_it() {
    let (mut crowd, unit, _) = bowed_post();
    let (mut full, mut baseline, view) = (host(Gpu::full()), host(Gpu::baseline()), from_behind());
    let mut pictures = |crowd: &Crowd| {
        let [hardware, compute] = full.on_both_paths(|host| host.render(crowd, &[view]));
        let stats = full.renderer.stats();
        assert!(stats.views[0].shadow_compute_units > 0 && stats.units.visible == crowd.len());
        let on_defaults = baseline.on_both_paths(|host| host.render(crowd, &[view]));
        [hardware, compute].into_iter().chain(on_defaults)
    };
    for picture in pictures(&crowd) {
        let shaded = |x, z| is_shaded(&picture, &view, x, z);
        assert!(shaded(0.0, -0.6) && shaded(-0.8, -1.05));
        assert!(
            !shaded(0.8, -1.05)
                && !shaded(0.0, -1.9)
                && !shaded(-1.3, -1.05)
                && !shaded(-0.7, -0.3)
        );
        // The edge is soft.
        assert!(picture.pixels.iter().filter(|pixel| (60..180).contains(&pixel[0])).count() > 100);
    }

    crowd.play(unit, Play::new("bow")).unwrap();
    let carried = crowd.spawn_attached(crowd.model_of(unit).unwrap(), unit, "tip").unwrap();
    crowd.set_transform(carried, Transform::from_xyz(1.0, -2.0, 0.0)).unwrap();
    for picture in pictures(&crowd) {
        let shaded = |x, z| is_shaded(&picture, &view, x, z);
        assert!(
            shaded(0.0, -1.8) && shaded(1.0, -1.8) && !shaded(-0.8, -1.05) && !shaded(0.5, -1.8)
        );
    }
}

#[test]
fn a_caster_behind_the_camera_shades_what_is_in_front() {
    let (mut crowd, unit, _) = bowed_post();
    crowd.set_transform(unit, Transform::from_xyz(0.0, 50.0, 50.0).with_scale(3.0)).unwrap();
    let view = Camera::new([0.0, 4.0, 6.0], [0.0, 0.0, -1.0], SIZE).perspective();
    let mut host = host(Gpu::full());
    host.renderer.set_raster(throng::Raster::Compute);
    let picture = host.render(&crowd, &[view]);
    assert!(is_shaded(&picture, &view, 0.0, -1.5) && !is_shaded(&picture, &view, 1.5, -1.5));
    assert_eq!((host.renderer.stats().units.visible, host.renderer.stats().units.culled), (1, 1));
}

#[test]
fn a_layer_casts_its_shadow_even_from_out_of_view() {
    let (mut crowd, unit, _) = bowed_post();
    let mut host = host(Gpu::baseline());
    // It sees the arm's shadow, far from the post's own feet.
    crowd.set_transform(unit, Transform::from_xyz(0.0, 9.0, 0.0)).unwrap();
    let view = Camera::new([0.0, 3.0, -10.0], [0.0, 0.0, -10.0], SIZE).perspective();
    let by_clip = host.render(&crowd, &[view]);
    crowd.stop(unit).unwrap();
    crowd.play_layer(unit, 0, throng::LayerPlay::new(Play::new("bow").start(1.0))).unwrap();
    let by_layer = host.render(&crowd, &[view]);
    assert!(is_shaded(&by_layer, &view, -0.8, -10.05) && by_layer.differing(&by_clip, 8) < 0.01);
    assert_eq!(host.renderer.stats().units.visible, 1);
}

#[test]
fn each_switch_turns_the_shadow_off() {
    let (mut crowd, unit, floor) = bowed_post();
    let (mut host, model) = (host(Gpu::baseline()), crowd.model_of(unit).unwrap());
    let mut shaded =
        |crowd: &Crowd, view: View| is_shaded(&host.render(crowd, &[view]), &view, 0.0, -0.6);
    let view = from_behind();
    assert!(shaded(&crowd, view) && !shaded(&crowd, view.shadows(false)));
    for (model, off) in
        [(model, ModelShadows::new().cast(false)), (floor, ModelShadows::new().receive(false))]
    {
        crowd.set_model_shadows(model, off).unwrap();
        assert!(!shaded(&crowd, view));
        crowd.set_model_shadows(model, ModelShadows::new()).unwrap();
    }
    crowd.set_model_shadows(model, ModelShadows::new().cast_to_level(0)).unwrap();
    let view = view.fixed_level(None);
    assert!(shaded(&crowd, view) && !shaded(&crowd, view.max_error(8.0)));
    assert_eq!(Lighting::default().shadow_settings(), None);
}

#[test]
fn both_paths_shade_an_army_alike_in_each_view() {
    let mut crowd = army(300, 40.0);
    add_floor(&mut crowd);
    let camera = Camera::new([-20.0, 6.0, -9.0], Vec3::ZERO, [96, 192]);
    let views = [
        camera.perspective(),
        Camera { id: 1, eye: Vec3::new(3.0, 20.0, -9.0), ..camera }.orthographic(20.0),
    ];
    let mut host = host(Gpu::full());
    let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &views));
    assert!(hardware.differing(&compute, 8) < 0.03);
    assert!(
        hardware.columns(96..192).differing(&host.render(&crowd, &views[1..]).columns(0..96), 8)
            < 0.03
    );
    let unshaded = host.render(&crowd, &views.map(|view| view.shadows(false)));
    for columns in [0..96, 96..192] {
        assert!(hardware.columns(columns.clone()).differing(&unshaded.columns(columns), 60) > 0.03);
    }
}

fn cascades(host: &mut Host, view: View) -> Vec<Mat4> {
    let Gpu { device, queue } = &host.gpu;
    let opened =
        host.gpu.run(|encoder| host.renderer.open_shadows(device, queue, encoder, &[view]));
    opened.unwrap().iter().map(|cascade| cascade.clip_from_world()).collect()
}

#[test]
fn cascades_hold_the_view_and_move_by_whole_texels() {
    let mut host = host(Gpu::baseline());
    let first = cascades(&mut host, from_behind());
    for step in 1..20 {
        let eye = Vec3::new(0.37, 0.11, -0.23) * step as f32;
        let view = Camera::new(eye, eye + Vec3::Z.rotate_y(step as f32) - Vec3::Y * 0.3, SIZE)
            .perspective();
        let moved = cascades(&mut host, view);
        for (first, moved) in std::iter::zip(&first, &moved) {
            assert_eq!(
                [first.x_axis, first.y_axis, first.z_axis],
                [moved.x_axis, moved.y_axis, moved.z_axis]
            );
            let texels = (moved.w_axis - first.w_axis).truncate().xy() * 256.0;
            assert!(texels.abs_diff_eq(texels.round(), 0.01), "{texels}");
        }
        let far_corner =
            view.view_from_world().inverse().transform_point3(Vec3::new(0.414, 0.414, -1.0) * 40.0);
        let place = moved[3].project_point3(far_corner);
        assert!(place.xy().abs().max_element() < 1.0 && (0.0..1.0).contains(&place.z));
    }
    let Gpu { device, queue } = &host.gpu;
    let other = host.gpu.run(|encoder| {
        host.renderer.prepare(device, queue, encoder, &Crowd::new(), &[from_behind()])
    });
    assert!(matches!(other, Err(RenderError::InvalidLighting(_))));
}

/// Draws one triangle, given in the world.
fn host_triangle(
    host: &Host,
    pass: &mut wgpu::RenderPass<'_>,
    clip_from_world: Mat4,
    corners: [[f32; 3]; 3],
    lighting: Option<&wgpu::BindGroup>,
) {
    let vector = |numbers: &[f32]| {
        format!("vec{}f({})", numbers.len(), format!("{numbers:?}").trim_matches(['[', ']']))
    };
    let world = corners.map(|corner| vector(&corner)).join(",");
    let clip = corners
        .map(|corner| vector(&(clip_from_world * Vec3::from(corner).extend(1.0)).to_array()))
        .join(",");
    let source = format!(
        "{}
        struct Corner {{ @builtin(position) clip: vec4f, @location(0) world: vec3f }}
        @vertex fn place(@builtin(vertex_index) i: u32) -> Corner {{ return Corner(array({clip})[i], array({world})[i]); }}
        @fragment fn shade(in: Corner) -> @location(0) vec4f {{
            return throng_builtin(throng_surface(in.world, vec3(0.0, 1.0, 0.0), vec3(1.0)));
        }}",
        throng::lighting_wgsl(2)
    );
    let device = &host.gpu.device;
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let bind_group_layouts = &[None, None, lighting.map(|_| host.renderer.lighting_layout())];
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts,
        ..Default::default()
    });
    let targets = &[Some(crate::support::COLOR_FORMAT.into())];
    pass.set_pipeline(&device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: lighting.map(|_| wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: throng::ShadowCascade::FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }));
    pass.set_bind_group(2, lighting, &[]);
    pass.draw(0..3, 0..1);
}

#[test]
fn the_host_casts_into_the_maps_and_samples_them() {
    let (crowd, ..) = bowed_post();
    let (mut host, view) = (host(Gpu::full()), from_behind());
    let roof = [[0.6, 3.0, 0.5], [2.6, 3.0, 0.5], [0.6, 3.0, 2.5]];
    host.on_both_paths(|host| {
        let Gpu { device, queue } = host.gpu.clone();
        host.gpu.clone().run(|encoder| {
            for cascade in host.renderer.open_shadows(&device, &queue, encoder, &[view]).unwrap() {
                host_triangle(
                    host,
                    &mut cascade.begin_pass(encoder),
                    cascade.clip_from_world(),
                    roof,
                    None,
                );
            }
        });
        let crowds_floor = host.render(&crowd, &[view]);
        host.pass(&[&host.color], Some(0.0), |pass| {
            let ground = [[-9.0, 0.0, -3.0], [9.0, 0.0, -3.0], [0.0, 0.0, 9.0]];
            let lighting = host.renderer.lighting_bind_group(view.id()).unwrap();
            host_triangle(
                host,
                pass,
                view.clip_from_view() * view.view_from_world(),
                ground,
                Some(lighting),
            );
        });
        for picture in [crowds_floor, host.gpu.picture(&host.color)] {
            let shaded = |x, z| is_shaded(&picture, &view, x, z);
            assert!(shaded(1.0, -2.0) && shaded(-0.8, -1.05) && !shaded(-1.0, -2.0));
        }
    });
}

#[test]
fn a_depth_only_view_holds_the_casters_for_a_map_of_the_hosts_own() {
    let (mut crowd, _, floor) = bowed_post();
    crowd.set_model_shadows(floor, ModelShadows::new().cast(false)).unwrap();
    let camera = Camera {
        id: 7,
        depth_mode: DepthMode::Standard,
        ..Camera::new([0.0, 10.0, 0.0], Vec3::ZERO, SIZE)
    };
    let light =
        camera.orthographic(6.0).depth_only(true).depth_mode(DepthMode::Standard).fixed_level(0);
    let away = Camera::new([0.0, 99.0, 0.0], [0.0, 200.0, 1.0], SIZE).perspective();
    Host::new(Gpu::full(), SIZE).on_both_paths(|host| {
        host.prepare(&crowd, &[away, light]);
        host.pass(&[], Some(1.0), |pass| {
            host.renderer.draw_pass(pass, light.id(), Pass::depth()).unwrap();
            assert!(host.renderer.draw(pass, light.id()).is_err());
        });
        let (depth, on_arm) = (host.gpu.picture::<f32>(&host.depth), [-0.5, 1.236, 0.0]);
        assert!((depth.at(pixel_of(&light, on_arm)) - project(&light, on_arm).z).abs() < 1e-4);
        assert_eq!(depth.at(pixel_of(&light, [1.0, 0.0, 0.0])), 1.0);
        assert_eq!(host.renderer.stats().units.visible, 0);
    });
}
