//! Materials that a host writes.

use throng::glam::{Vec3, Vec4};
use throng::wgpu::util::DeviceExt;
use throng::{
    Color, Material, MaterialDescriptor, Model, Pass, Raster, RenderError, Transform, wgpu,
};
use throng_asset::data::Facing;

use crate::cameras::{Camera, pixel_of};
use crate::models::{alone, army, card_data};
use crate::support::{Gpu, Host};

const SIZE: [u32; 2] = [128, 128];

fn material(host: &Host, wgsl: &str) -> Material {
    host.renderer.create_material(MaterialDescriptor::new("test", wgsl)).unwrap()
}

/// Two storage buffers that each hold one vector: all that the default limits leave a material.
fn two_buffers(device: &wgpu::Device, value: [f32; 4]) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let (contents, usage) = (bytemuck::bytes_of(&value), wgpu::BufferUsages::STORAGE);
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    });
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: true },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries =
        &[0, 1].map(|binding| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
    let layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let entries = &[0, 1]
        .map(|binding| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries,
    });
    (layout, group)
}

#[test]
fn a_g_buffer_gets_the_surface_and_the_hosts_own_data_on_both_paths() {
    // Each of these names is also one of the renderer's own.
    let wgsl = "
        @group(3) @binding(0) var<storage> view: vec4f;
        @group(3) @binding(1) var<storage> frame: vec4f;
        struct Fragment { @location(0) place: vec4f, @location(2) tables: vec4f }
        fn skin(s: ThrongSurface) -> vec4f { return vec4(s.uv_dx.x, s.uv_dy.y, s.tint.g, s.user_data.z * view.x + frame.y); }
        fn throng_shade(s: ThrongSurface) -> Fragment { return Fragment(vec4(s.position.xy, s.uv), skin(s)); }";
    let (mut crowd, unit) = alone(card_data(Facing::Front));
    crowd.set_tint(unit, Color::from_srgb(255, 188, 0)).unwrap();
    crowd.set_user_data(unit, [0.0, 0.0, 7.0, 0.0]).unwrap();
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(2.0);
    let mut host = Host::new(Gpu::full(), SIZE);
    let (layout, group) = two_buffers(&host.gpu.device, [0.0; 4]);
    let format = wgpu::TextureFormat::Rgba32Float;
    let descriptor = MaterialDescriptor::new("deferred", wgsl)
        .bind_group(&layout, &group)
        .targets(&[Some(format.into()), None, Some(format.into())]);
    let deferred = host.renderer.create_material(descriptor).unwrap();
    deferred.set_bind_group(&two_buffers(&host.gpu.device, [2.0, 3.0, 0.0, 0.0]).1);
    host.renderer.set_default_material(Some(&deferred)).unwrap();
    host.on_both_paths(|host| {
        assert_eq!(host.render(&crowd, &[view]).drawn(), 0);
        let targets = [(); 2].map(|()| host.gpu.target(SIZE, format, 1));
        host.pass_with_gaps(&[Some(&targets[0]), None, Some(&targets[1])], Some(0.0), |pass| {
            host.renderer.draw_material(pass, view.id(), &deferred).unwrap();
        });
        let [place, rest] =
            targets.map(|target| Vec4::from(host.gpu.picture::<[f32; 4]>(&target).at([79, 39])));
        let (x, y) = (15.5 / 64.0, 24.5 / 64.0);
        assert!(place.abs_diff_eq(Vec4::new(x, 1.0 + y, 0.5 + x, 0.5 - y), 1e-3), "{place}");
        assert!(rest.abs_diff_eq(Vec4::new(1.0 / 64.0, 1.0 / 64.0, 0.503, 17.0), 1e-3), "{rest}");
    });
}

#[test]
fn each_model_keeps_its_own_material_on_both_paths() {
    let crowd = army(400, 30.0);
    let [soldier, sword] = Vec::from_iter(crowd.models()).try_into().unwrap();
    let view = Camera::new([0.0, 3.0, 19.0], Vec3::ZERO, SIZE).perspective();
    let mut host = Host::new(Gpu::full(), SIZE);
    let builtin = host.render(&crowd, &[view]);
    let same =
        material(&host, "fn throng_shade(s: ThrongSurface) -> vec4f { return throng_builtin(s); }");
    let pink = material(
        &host,
        "fn throng_shade(s: ThrongSurface) -> vec4f { return vec4(1.0, 0.0, 1.0, 1.0); }",
    );
    host.renderer.set_material(soldier, Some(&same)).unwrap();
    for picture in host.on_both_paths(|host| host.render(&crowd, &[view])) {
        assert!(builtin.differing(&picture, 8) < 0.03);
    }
    host.renderer.set_material(sword, Some(&pink)).unwrap();
    let [hardware, compute] = host.on_both_paths(|host| host.render(&crowd, &[view]));
    let swords = hardware.pixels.iter().filter(|&&pixel| pixel == [255, 0, 255, 255]).count();
    assert!(swords > 30 && swords < hardware.drawn() / 3 && hardware.differing(&compute, 8) < 0.03);
    [soldier, sword].into_iter().for_each(|model| host.renderer.set_material(model, None).unwrap());
    assert!(builtin.differing(&host.render(&crowd, &[view]), 8) < 0.03);
}

#[test]
fn a_vertex_hook_or_a_discard_keeps_to_the_hardware_and_shapes_every_pass() {
    let (mut crowd, unit) = alone(card_data(Facing::Front));
    let plain = crowd.add_model(Model::from_data(card_data(Facing::Front)).unwrap());
    crowd.spawn(plain, Transform::from_xyz(0.0, -1.5, 0.0)).unwrap();
    crowd.set_transform(unit, Transform::from_xyz(-5.0, 0.0, 0.0)).unwrap();
    crowd.set_user_data(unit, [5.0, 0.0, 0.0, 0.0]).unwrap();
    let wgsl = "
        fn throng_displace(v: ThrongVertex) -> vec3f { return vec3(v.user_data.x, 0.0, 0.0); }
        fn cut(x: f32) { if x > 0.0 { discard; } }
        fn throng_shade(s: ThrongSurface) -> vec4f { cut(s.position.x); return vec4(1.0); }";
    let view = Camera::new([0.0, 1.0, 9.0], Vec3::Y, SIZE).orthographic(4.0);
    let mut host = Host::new(Gpu::full(), SIZE);
    host.renderer.set_raster(Raster::Compute);
    let moved = host
        .renderer
        .create_material(MaterialDescriptor::new("moved", wgsl).bounds_margin(5.0))
        .unwrap();
    host.renderer.set_material(crowd.model_of(unit).unwrap(), Some(&moved)).unwrap();

    let color = host.render(&crowd, &[view]);
    let stats = host.renderer.stats().views.remove(0);
    assert!(moved.needs_hardware() && (stats.units.visible, stats.compute_units) == (2, 1));
    let ids = host.draw_pass::<u32>(&view, Pass::UNIT_ID_FORMAT, Pass::unit_ids());
    host.pass(&[], Some(0.0), |pass| {
        host.renderer.draw_pass(pass, view.id(), Pass::depth()).unwrap()
    });
    let depth = host.gpu.picture::<f32>(&host.depth);
    for (x, shows) in [(-0.25, true), (0.25, false)] {
        let pixel = pixel_of(&view, [x, 1.0, 0.0]);
        assert_eq!([color.at(pixel)[3] > 0, ids.at(pixel) > 0, depth.at(pixel) > 0.0], [shows; 3]);
    }
}

#[test]
fn mistakes_come_back_as_errors_with_their_lines() {
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let shade = |body: &str| {
        format!(
            "// One.\n\nfn throng_shade(s: ThrongSurface) -> vec4f {{\n    let a = 1.0;\n    {body}\n}}"
        )
    };
    let descriptor = |wgsl: &str| MaterialDescriptor::new("toon", wgsl);
    let good = shade("return vec4(a);");
    let (layout, group) = two_buffers(&host.gpu.device, [0.0; 4]);
    let texture = |group: u32| {
        format!("\n@group({group}) @binding(0) var t: texture_2d<f32>;\n")
            + &shade("return textureLoad(t, vec2(0), 0);")
    };
    for (descriptor, line, word) in [
        (descriptor(&shade("return vec4(a) + ;")), Some(5), "expected"),
        (descriptor(&shade("return s.colour;")), Some(5), "colour"),
        (descriptor(&shade("return vec4(frame.job_limit);")), Some(5), "frame"),
        (descriptor(&shade("return s.normal;")), Some(5), "return"),
        (
            descriptor("\nfn throng_shade(s: f32) -> vec4f { return vec4(s); }"),
            Some(2),
            "ThrongSurface",
        ),
        (descriptor("fn shade() {}"), None, "neither"),
        (
            descriptor("fn throng_displace(v: ThrongVertex) -> vec3f { return v.normal; }"),
            None,
            "bounds_margin",
        ),
        (descriptor(&texture(0)).bind_group(&layout, &group), Some(2), "@group(3)"),
        (descriptor(&texture(3)).bind_group(&layout, &group), None, "binding"),
        (descriptor(&good).targets(&[Some(Pass::UNIT_ID_FORMAT.into())]), None, "incompatible"),
    ] {
        let error = host.renderer.create_material(descriptor).unwrap_err();
        assert!(
            matches!(error, RenderError::InvalidMaterial { line: found, .. } if found == line),
            "{error}"
        );
        assert!(
            error.to_string().starts_with("material toon") && error.to_string().contains(word),
            "{error}"
        );
    }
    let foreign = material(&Host::new(Gpu::baseline(), SIZE), &good);
    assert!(host.renderer.set_default_material(Some(&foreign)).is_err());
}
