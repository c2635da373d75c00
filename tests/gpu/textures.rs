//! Sampling the models' textures, in every format that a device may have.

use std::sync::LazyLock;

use throng::glam::{Vec2, Vec3, Vec4};
use throng::{Crowd, MaterialDescriptor, Model, ModelMemory, Transform, View, wgpu};
use throng_asset::data::{
    Facing, ModelData, Span, Storage, TextureData, TextureRef, Wrap, linear_from_srgb8,
    srgb8_from_linear,
};

use crate::cameras::Camera;
use crate::models::{add_texture, alone, card_data};
use crate::picture::Picture;
use crate::support::{Gpu, Host, noise};

const SIDE: usize = 64;
const SIZE: [u32; 2] = [SIDE as u32; 2];

/// The card fills it.
fn head_on() -> View {
    Camera::new([0.0, 1.0, 10.0], Vec3::Y, SIZE).orthographic(1.0)
}

/// An unlit card with a texture of this size, whose texels or blocks are noise at every mip level.
pub fn noisy_card(size: [u32; 2], storage: Storage, seed: u64) -> ModelData {
    let mut data = card_data(Facing::Front);
    let mut texture = TextureData { storage, ..TextureData::new(size, true, Span::default()) };
    texture.texels = Span::new(0..texture.mip_range(texture.mip_count() - 1).end);
    let byte = |index: usize| (256.0 * noise(index, seed)) as u8;
    for at in texture.texels.range() {
        if storage == Storage::Rgba8 {
            data.texels.push([byte(3 * at), byte(3 * at + 1), byte(3 * at + 2), 255]);
        } else {
            // BC7's mode 3, which is opaque.
            data.blocks.push(std::array::from_fn(|i| if i == 0 { 8 } else { byte(16 * at + i) }));
        }
    }
    data.meta.textures = vec![texture];
    let material = &mut data.meta.materials[0];
    let max_mip = texture.mip_count() as u8 - 1;
    material.base_color_texture =
        Some(TextureRef { texture: 0, wrap: [Wrap::Repeat; 2], nearest: false, max_mip });
    material.unlit = true;
    data
}

/// What glTF's sampler gives at a pixel of [`head_on`].
fn expected(data: &ModelData, mips: &[Vec<[u8; 4]>], [x, y]: [usize; 2]) -> [u8; 3] {
    let (material, texture) = (&data.meta.materials[0], &data.meta.textures[0]);
    let used = material.base_color_texture.unwrap();
    let size = Vec2::from(texture.size.map(|texels| texels as f32));
    let uv = material.uv((Vec2::new(x as f32, y as f32) + 0.5) / SIDE as f32 * 65535.0);
    let uv = Vec2::from_array([0, 1].map(|axis| match used.wrap[axis] {
        Wrap::Repeat => uv[axis].rem_euclid(1.0),
        Wrap::Clamp => uv[axis].clamp(0.0, 1.0),
        Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
    }));
    let texels_per_pixel = (Vec2::from(material.uv_extent) * size).max_element() / SIDE as f32;
    let mip = texels_per_pixel.log2().clamp(0.0, used.max_mip.into());
    let bilinear = |mip: u32| {
        let [width, height] = texture.mip_size(mip).map(|texels| texels as i32);
        let at = uv * size / (1 << mip) as f32 - 0.5;
        let at = if used.nearest && mip == 0 { at.round() } else { at };
        let texel = |right: i32, down: i32| {
            let x = used.wrap[0].apply(at.x.floor() as i32 + right, width);
            let y = used.wrap[1].apply(at.y.floor() as i32 + down, height);
            Vec4::from(mips[mip as usize][(y * width + x) as usize].map(linear_from_srgb8))
        };
        let row = |down: i32| texel(0, down).lerp(texel(1, down), at.x - at.x.floor());
        row(0).lerp(row(1), at.y - at.y.floor())
    };
    let color = bilinear(mip as u32).lerp(bilinear(mip.ceil() as u32), mip.fract());
    color.truncate().to_array().map(srgb8_from_linear)
}

/// Of each channel of each pixel.
fn errors(data: &ModelData, picture: &Picture) -> Vec<u8> {
    let texture = &data.meta.textures[0];
    let mips = Vec::from_iter(
        (0..texture.mip_count()).map(|mip| data.mip_texels(texture, mip).into_owned()),
    );
    let error = |index: usize| {
        let pixel = [index % SIDE, index / SIDE];
        let (found, wanted) = (picture.at(pixel), expected(data, &mips, pixel));
        [0, 1, 2].map(|channel| found[channel].abs_diff(wanted[channel]))
    };
    (0..SIDE * SIDE).flat_map(error).collect()
}

#[test]
fn an_image_of_any_size_is_filtered_and_wrapped_as_gltf_says() {
    use Wrap::{Clamp, Mirror, Repeat};
    let blocks = Storage::Bc7 { allows_etc2: false };
    let cases = [
        ([32, 32], Storage::Rgba8, [Repeat, Repeat], false, 0.7),
        ([48, 48], Storage::Rgba8, [Repeat, Clamp], true, 1.0 / 3.0),
        ([5, 3], Storage::Rgba8, [Mirror, Repeat], false, 2.5),
        ([1, 1], Storage::Rgba8, [Repeat, Repeat], false, 2.5),
        ([64, 64], Storage::Rgba8, [Repeat, Repeat], false, 3.1),
        ([128, 32], blocks, [Repeat, Mirror], false, 1.4),
        ([50, 70], blocks, [Clamp, Repeat], false, 2.9),
        ([32, 32], blocks, [Repeat, Repeat], false, 45.3),
    ];
    // They lie side by side in the atlases, and none may bleed into another.
    let mut crowd = Crowd::new();
    let cards = cases.map(|(size, storage, wrap, nearest, repeats)| {
        let mut data = noisy_card(size, storage, size[0].into());
        let material = &mut data.meta.materials[0];
        (material.uv_min, material.uv_extent) = ([-0.125; 2], [repeats; 2]);
        material.base_color_texture =
            material.base_color_texture.map(|used| TextureRef { wrap, nearest, ..used });
        (crowd.add_model(Model::from_data(data.clone()).unwrap()), data)
    });
    let [mut full, mut baseline] = [Gpu::full(), Gpu::baseline()].map(|gpu| Host::new(gpu, SIZE));
    for (model, data) in cards {
        let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
        let pictures = full.on_both_paths(|host| host.render(&crowd, &[head_on()]));
        for picture in pictures.into_iter().chain([baseline.render(&crowd, &[head_on()])]) {
            let worst = errors(&data, &picture).into_iter().max().unwrap();
            let used = data.meta.materials[0].base_color_texture.unwrap();
            assert!(
                worst <= if used.nearest { 1 } else { 4 },
                "{:?}: {worst}",
                data.meta.textures[0]
            );
        }
        crowd.despawn(unit).unwrap();
    }
}

/// A card whose smooth texture of 256 texels a side has been through the baker's compression.
static SMOOTH_CARD: LazyLock<ModelData> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let image =
        image::RgbImage::from_fn(256, 256, |x, y| [60 + x as u8 / 2, 40 + y as u8 / 2, 90].into());
    image.save(folder.path().join("skin.png")).unwrap();
    std::fs::write(folder.path().join("sword.glb"), throng::builtin::SWORD).unwrap();
    let recipe = "source = 'sword.glb'\n[[material]]\nname = 'steel'\ntexture = 'skin.png'";
    std::fs::write(folder.path().join("sword.toml"), recipe).unwrap();
    let baked = throng::bake::bake(folder.path().join("sword.toml"), &Default::default()).unwrap();
    let mut data = noisy_card([256; 2], Storage::Bc7 { allows_etc2: true }, 0);
    let texture = baked.data().meta.textures[0];
    assert_eq!(texture.storage, data.meta.textures[0].storage);
    data.blocks = baked.data().blocks[texture.texels.range()].to_vec();
    data
});

#[test]
fn each_device_gets_the_smallest_format_that_it_has() {
    use wgpu::Features as Has;
    let offered = Gpu::full().device.features();
    assert!(offered.intersects(Has::TEXTURE_COMPRESSION_BC | Has::TEXTURE_COMPRESSION_ETC2));
    let with_bc = Gpu::open(|adapter| wgpu::DeviceDescriptor {
        required_features: adapter.features() & Has::TEXTURE_COMPRESSION_BC,
        ..Default::default()
    });
    let with_etc2 = Gpu::open(|adapter| wgpu::DeviceDescriptor {
        required_features: adapter.features() & Has::TEXTURE_COMPRESSION_ETC2,
        ..Default::default()
    });
    // Most desktop adapters lack ETC2, and give a device with no compression for it.
    let (crowd, _) = alone(SMOOTH_CARD.clone());
    let raw_bytes = 4 * 256 * 256 * 4 / 3;
    for gpu in [with_bc, with_etc2, Gpu::baseline()] {
        let features = gpu.device.features();
        let (most_bytes, most_error) = match features {
            Has::TEXTURE_COMPRESSION_BC => (raw_bytes / 3, 0.5),
            Has::TEXTURE_COMPRESSION_ETC2 => (raw_bytes / 6, 3.0),
            _ => (raw_bytes * 4 / 3, 0.5),
        };
        let mut host = Host::new(gpu, SIZE);
        host.prepare(&alone(card_data(Facing::Front)).0, &[head_on()]);
        let untextured = host.renderer.stats().memory.model_bytes;
        let mut host = Host::new(host.gpu, SIZE);
        let errors = errors(&SMOOTH_CARD, &host.render(&crowd, &[head_on()]));
        let mean_error =
            errors.iter().map(|&error| f32::from(error)).sum::<f32>() / errors.len() as f32;
        let bytes = host.renderer.stats().memory.model_bytes - untextured;
        let told = ModelMemory::of(crowd.model(crowd.models().next().unwrap()).unwrap(), features);
        assert!(mean_error <= most_error, "{features:?}: {mean_error}");
        assert!(
            (told.texture_bytes..=most_bytes).contains(&bytes),
            "{features:?}: {bytes}, {told:?}"
        );
    }
}

#[test]
fn a_flat_shaded_material_has_its_triangles_normals() {
    let mut data = card_data(Facing::Both);
    data.vertices.iter_mut().for_each(|vertex| vertex.set_normal(Vec3::new(1.0, 1.0, -0.2)));
    data.meta.materials[0].flat_shaded = true;
    let (mut crowd, unit) = alone(data);
    crowd.set_transform(unit, Transform::IDENTITY.with_yaw(0.5)).unwrap();
    let front = Vec3::new(0.5_f32.sin(), 0.0, 0.5_f32.cos());
    let behind = Camera::new([1.0, 2.0, -3.0], Vec3::Y, SIZE).perspective();
    let mut host = Host::new(Gpu::full(), SIZE);
    for (view, normal) in [(head_on(), front), (behind, -front)] {
        for picture in host.on_both_paths(|host| host.normals(&crowd, view)) {
            let found = Vec4::from(picture.at([SIDE / 2 + 3, SIDE / 2])).truncate();
            assert!(found.abs_diff_eq(normal, 0.01), "{found}");
        }
    }
}

#[test]
fn a_levels_own_uvs_are_kept_from_a_hosts_material() {
    let wgsl = "fn throng_shade(s: ThrongSurface) -> vec4f { return vec4(f32(s.has_uv), s.base_color.g, s.uv.x, 1.0); }";
    let mut data = card_data(Facing::Front);
    data.meta.materials[0].base_color_texture =
        add_texture(&mut data, true, |_, _, _| [0, 99, 0, 255]);
    data.meta.materials[0].is_atlas = true;
    let mut host = Host::new(Gpu::baseline(), SIZE);
    let material = host.renderer.create_material(MaterialDescriptor::new("uvs", wgsl)).unwrap();
    host.renderer.set_default_material(Some(&material)).unwrap();
    assert_eq!(host.render(&alone(data).0, &[head_on()]).at([40, 40]), [0, 99, 0, 255]);
}

#[test]
fn a_levels_own_alpha_keeps_the_team_color_off() {
    let mut host = Host::new(Gpu::full(), SIZE);
    for (alpha, red) in [(255, 255), (0, 0), (128, srgb8_from_linear(128.0 / 255.0))] {
        let mut data = card_data(Facing::Front);
        data.meta.materials[0].base_color_texture =
            add_texture(&mut data, true, |_, _, _| [255, 255, 255, alpha]);
        (data.meta.materials[0].is_atlas, data.meta.materials[0].unlit) = (true, true);
        data.meta.team_color = [0.0, 1.0, 0.0];
        let (crowd, _) = alone(data);
        for picture in host.on_both_paths(|host| host.render(&crowd, &[head_on()])) {
            let found = picture.at([40, 40]);
            assert!(found[0].abs_diff(red) <= 1 && found[1] == 255 && found[3] == 255, "{found:?}");
        }
    }
}
