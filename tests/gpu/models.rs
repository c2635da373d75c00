//! Models and crowds for tests.

use std::sync::LazyLock;

use throng::glam::{Quat, Vec3};
use throng::{Color, Crowd, Model, Play, PlayMode, RootMotion, Spawn, Transform, UnitId, builtin};
use throng_asset::data::{
    AlphaMode, DrawRange, Facing, LevelData, MaterialData, ModelData, Span, TextureData,
    TextureRef, Vertex, Wrap,
};
pub use throng_asset::test_models::{post, post_data};

use crate::support::noise;

fn baked(bytes: &[u8]) -> Model {
    throng::bake::bake_bytes("built-in.glb", bytes, &Default::default()).unwrap()
}

pub static SOLDIER: LazyLock<Model> = LazyLock::new(|| baked(builtin::SOLDIER));
pub static SWORD: LazyLock<Model> = LazyLock::new(|| baked(builtin::SWORD));

/// A white square that faces +Z, from (-0.5, 0.5) to (0.5, 1.5), with U along X and V downwards.
/// It turns about its middle as the arm of [`post`] does.
pub fn card_data(facing: Facing) -> ModelData {
    let mut data = post_data();
    let corner = |(u, v): (u16, u16)| {
        let mut vertex =
            Vertex { color: [255; 4], uv: [u, v].map(|x| x * u16::MAX), ..Default::default() };
        vertex.set_bind_position(Vec3::new(f32::from(u) - 0.5, 0.5 - f32::from(v), 0.0));
        vertex.set_normal(Vec3::Z);
        vertex.set_influences(&[(1, 1.0)], 1);
        vertex
    };
    data.vertices = [(0, 0), (0, 1), (1, 1), (1, 0)].map(corner).into();
    data.indices = vec![0, 1, 2, 0, 2, 3];
    data.meta.levels = vec![LevelData {
        vertices: Span::new(0..4),
        draws: vec![DrawRange { facing, indices: Span::new(0..6) }],
        textured: true,
        ..data.meta.levels[0].clone()
    }];
    data.meta.materials = vec![MaterialData {
        uv_extent: [1.0; 2],
        double_sided: facing != Facing::Front,
        alpha_mode: if facing == Facing::Cutout { AlphaMode::Mask(0.5) } else { AlphaMode::Opaque },
        ..Default::default()
    }];
    data
}

/// Adds a texture of 64 texels a side, given by mip level, U and V.
pub fn add_texture(
    data: &mut ModelData,
    srgb: bool,
    texel: impl Fn(u32, f32, f32) -> [u8; 4],
) -> Option<TextureRef> {
    let first = data.texels.len();
    for mip in 0..7 {
        let side = 64 >> mip;
        let middle = |index: u32| (index as f32 + 0.5) / side as f32;
        data.texels
            .extend((0..side * side).map(|i| texel(mip, middle(i % side), middle(i / side))));
    }
    let texture = data.meta.textures.len() as u32;
    let texels = Span::new(first..data.texels.len());
    data.meta.textures.push(TextureData::new([64; 2], srgb, texels));
    Some(TextureRef { texture, wrap: [Wrap::Clamp; 2], nearest: false, max_mip: 6 })
}

/// A crowd of one unit at the origin.
pub fn alone(model: impl Into<ModelData>) -> (Crowd, UnitId) {
    let mut crowd = Crowd::new();
    let model = crowd.add_model(Model::from_data(model.into()).unwrap());
    let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
    (crowd, unit)
}

/// Units of each model in turn, strewn over a square round the origin, in every clip and colour.
pub fn strewn(models: &[Model], count: usize, side: f32) -> (Crowd, Vec<UnitId>) {
    let mut crowd = Crowd::new();
    let models = Vec::from_iter(models.iter().map(|model| crowd.add_model(model.clone())));
    let spawn = |index: usize| {
        let random = |stream| noise(index, stream);
        let model = models[index % models.len()];
        let clips = Vec::from_iter(crowd.clips(model).unwrap());
        let clip = clips[(random(0) * clips.len() as f32) as usize];
        let position = Vec3::new(random(1) - 0.5, 0.0, random(2) - 0.5) * side;
        let transform = Transform::from_position(position)
            .with_rotation(Quat::from_rotation_y(7.0 * random(3)) * Quat::from_rotation_x(0.1))
            .with_scale(0.75 + 0.5 * random(4));
        let play = Play::new(clip).mode(PlayMode::Loop).start(random(5));
        let unit = crowd.spawn(model, Spawn::new(transform).play(play)).unwrap();
        crowd.set_root_motion(unit, RootMotion::Ignore).unwrap();
        crowd.set_team_color(unit, Color::from_linear(random(6), random(7), random(8))).unwrap();
        unit
    };
    let units = (0..count).map(spawn).collect();
    (crowd, units)
}

/// Armed soldiers, a third of them tinted and in a fade, and some with no helmet.
pub fn army(count: usize, side: f32) -> Crowd {
    let (mut crowd, units) = strewn(std::slice::from_ref(&SOLDIER), count, side);
    let sword = crowd.add_model(SWORD.clone());
    for (index, &unit) in units.iter().enumerate() {
        crowd.spawn_attached(sword, unit, "AP_hand_r").unwrap();
        crowd.set_part_hidden(unit, "helmet", index % 4 == 0).unwrap();
        if index % 3 == 0 {
            crowd.crossfade(unit, "cheer", 0.5).unwrap();
            crowd.set_tint(unit, Color::from_srgb(255, 200, 120)).unwrap();
        }
    }
    crowd.advance(0.2).unwrap();
    crowd
}
