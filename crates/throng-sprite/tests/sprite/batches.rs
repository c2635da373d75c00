//! Order, batches and materials.

use proptest::prelude::*;
use throng_sprite::wgpu::util::DeviceExt;
use throng_sprite::*;

use crate::host::*;

const INVERT: &str = "fn shade(fragment: SpriteFragment) -> vec4<f32> {
    return vec4(fragment.color.a - fragment.color.rgb, fragment.color.a);
}";

fn square(x: f32) -> Shape {
    Shape::rect(Rect::new([x, 0.0], [8.0, 8.0]))
}

proptest! {
    #[test]
    fn the_order_is_by_layer_then_depth_then_drawing(
        keys in prop::collection::vec((0..3u8, prop_oneof![Just(1.0), -1e6f32..1e6], any::<bool>()), 0..700),
    ) {
        let (mut canvas, mut builder) = (Canvas::new(), Canvas::new());
        let mut index = 0.0;
        for run in keys.chunk_by(|a, b| a.2 == b.2) {
            for &(layer, depth, is_static) in run {
                let to = if is_static { &mut builder } else { &mut canvas };
                to.set_layer(Layer::world(layer));
                to.draw(square(index).depth(depth));
                index += 1.0;
            }
            canvas.draw_static(&builder.build_static());
        }
        let mut expected: Vec<usize> = (0..keys.len()).collect();
        expected.sort_by(|&a, &b| keys[a].0.cmp(&keys[b].0).then(keys[a].1.total_cmp(&keys[b].1)));
        let list = canvas.record(&[]);
        let order: Vec<usize> = list.quads().map(|quad| quad.bounds.unwrap().min.x as usize).collect();
        prop_assert_eq!(order, expected);
        prop_assert!(list.batches().len() <= 1);
    }
}

#[test]
fn a_break_says_why_and_names_its_sprites() {
    let (mut atlas, mut canvas) = (small_atlas(), Canvas::new());
    let hero = Sprite::new(atlas.add("hero", &solid([8, 8], RED)).unwrap());
    canvas.set_batch_id(3);
    canvas.draw(hero);
    canvas.draw(hero.depth(2.0));
    canvas.set_batch_id(0);
    canvas.set_label("portal");
    canvas.set_material(&SpriteMaterial::new("swirl").shader(INVERT));
    canvas.draw(square(20.0).depth(1.0));
    let list = canvas.record(&[]);

    let [first, second, third] = list.batches() else { panic!("{list:?}") };
    assert!(first.broken_by().is_none() && third.material().is_none());
    assert_eq!(second.broken_by().unwrap().cause, BreakCause::Shader);
    assert_eq!(
        second.broken_by().unwrap().explain(&atlas),
        "a shape of \"portal\" (layer 0, depth 1, at 24, 4, material \"swirl\") needs another \
         shader than sprite \"hero\" (layer 0, depth 0, at 0, 0), which parts batch id 3"
    );
}

#[test]
fn a_batch_id_joins_what_would_alternate() {
    let material = SpriteMaterial::new("swirl").shader(INVERT);
    let batch_sizes = |id: u16| {
        let mut canvas = Canvas::new();
        for is_own in [false, true, false, true] {
            canvas.set_batch_id(if is_own { id } else { 0 });
            canvas.set_material(is_own.then_some(&material));
            canvas.draw(square(0.0));
        }
        canvas.record(&[]).batches().iter().map(Batch::quad_count).collect::<Vec<_>>()
    };
    assert_eq!([batch_sizes(0), batch_sizes(1)], [vec![1; 4], vec![2; 2]]);
}

#[test]
fn materials_bring_textures_shaders_and_bindings_in_order() {
    let (mut minimap, mut host, atlas) = (Host::new(), Host::new(), Atlas::default());
    minimap.paint(&atlas, |canvas| canvas.draw(Shape::circle([0.0, 0.0], 500.0).color(BLUE)));
    let textured = SpriteMaterial::new("minimap").texture(&minimap.color);

    let layout = GPU.0.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[wgpu::BindGroupLayoutEntry {
            binding: 0,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty: wgpu::BindingType::Buffer {
                ty: Default::default(),
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        }],
    });
    let buffer = GPU.0.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[0f32, 1.0, 0.0, 1.0]),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = GPU.0.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries,
    });
    let wgsl = "@group(2) @binding(0) var<uniform> paint: vec4<f32>;
        fn shade(fragment: SpriteFragment) -> vec4<f32> { return paint * fragment.color.a; }";

    let picture = host.paint(&atlas, |canvas| {
        canvas.draw(square(12.0).color(RED).depth(3.0));
        canvas.draw(square(500.0).depth(-1.0));
        canvas.set_material(&textured);
        canvas.draw(Sprite::texture([SIDE; 2]).size([16.0, 16.0]));
        canvas.set_material(&SpriteMaterial::new("invert").shader(INVERT));
        canvas.draw(square(4.0).color(RED).depth(1.0));
        canvas.set_material(
            &SpriteMaterial::new("paint").shader_with_bindings(wgsl, &layout, &group),
        );
        canvas.draw(square(8.0).depth(2.0));
    });
    assert_eq!([1, 5, 9, 13].map(|x| picture.at(x, 2)), [BLUE, Rgba::hex(0x00ffff), GREEN, RED]);
    assert_eq!(host.renderer.stats().draws, 5);
}

#[test]
fn a_broken_material_is_an_error_that_names_it() {
    let (mut host, atlas, mut canvas) = (Host::new(), Atlas::default(), Canvas::new());
    let many_samples = target(wgpu::TextureFormat::Rgba8Unorm, 4);
    for (material, cause) in [
        (
            SpriteMaterial::new("bad").shader(&INVERT.replace("color.rgb", "color.rgb + typo")),
            "typo",
        ),
        (SpriteMaterial::new("bad").texture(&many_samples), "samples"),
    ] {
        canvas.set_material(&material);
        canvas.draw(square(0.0));
        let error = host.show(&atlas, &[(&view(), &canvas.record(&[]))]).err().unwrap().to_string();
        assert!(error.starts_with("material \"bad\"") && error.contains(cause), "{error}");
    }
    assert_eq!(host.paint(&atlas, |canvas| canvas.draw(square(0.0))).area(0), 64.0);
}

#[test]
fn a_materials_names_cannot_clash_with_the_layers_own() {
    let wgsl = "struct Varyings { view: vec4<f32> }
        const quads = vec4(0.0, 1.0, 0.0, 1.0);
        fn place() -> Varyings { return Varyings(quads); }
        fn shade(fragment: SpriteFragment) -> vec4<f32> { return place().view; }";
    let picture = Host::new().paint(&Atlas::default(), |canvas| {
        canvas.set_material(&SpriteMaterial::new("clashing").shader(wgsl));
        canvas.draw(square(0.0));
    });
    assert_eq!(picture.at(1, 2), GREEN);
}
