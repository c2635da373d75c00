//! The sprite scene of `throng bench sprites`.

use bevy::{
    asset::RenderAssetUsages,
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::SpriteAlphaMode,
};

use crate::args::Args;

const PAGE_SIZE: u32 = 256;
const CELL_SIZE: u32 = 24;
const PADDING: u32 = 4;
const CELLS_PER_ROW: u32 = 10;
const IMAGES_PER_PAGE: u32 = CELLS_PER_ROW * CELLS_PER_ROW;

#[derive(Component)]
pub struct Mover {
    home: Vec2,
    swing: Vec2,
}

/// The same numbers as Throng's benchmark draws.
fn random_share(index: u32, salt: u32) -> f32 {
    let mut bits = u64::from(index) << 32 | u64::from(salt + 1);
    for _ in 0..3 {
        bits = (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    (bits >> 48) as f32 / 65536.0
}

/// Even images are opaque squares, and odd ones soft discs.
fn page(number: u32) -> Image {
    let texel = |index: u32| {
        let place = UVec2::new(index % PAGE_SIZE, index / PAGE_SIZE);
        let cell = (place / CELL_SIZE).min(UVec2::splat(CELLS_PER_ROW - 1));
        let image = number * IMAGES_PER_PAGE + cell.y * CELLS_PER_ROW + cell.x;
        let [red, green, blue] = [0, 1, 2].map(|salt| (random_share(image, salt) * 256.0) as u8);
        let from_middle = ((place % CELL_SIZE).as_vec2() - PADDING as f32 - 7.5).length();
        let disc = (64.0 * (8.0 - from_middle)) as u8;
        [red, green, blue, if image % 2 == 0 { 255 } else { disc }]
    };
    Image::new(
        Extent3d { width: PAGE_SIZE, height: PAGE_SIZE, depth_or_array_layers: 1 },
        TextureDimension::D2,
        (0..PAGE_SIZE * PAGE_SIZE).flat_map(texel).collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

/// Spawns the camera and the sprites, and returns the image they render to.
pub fn spawn(world: &mut World, args: &Args) -> Handle<Image> {
    let format = TextureFormat::Rgba8UnormSrgb;
    let target = world.add_asset(Image::new_target_texture(args.size.x, args.size.y, format, None));
    world.spawn((
        Camera2d,
        RenderTarget::from(target.clone()),
        Msaa::Off,
        Tonemapping::None,
        DebandDither::Disabled,
    ));

    let pages: Vec<Handle<Image>> =
        (0..args.pages).map(|number| world.add_asset(page(number))).collect();
    for index in 0..args.count as u32 {
        let [x, y, swing_x, swing_y, depth, image] =
            [3, 4, 5, 6, 7, 8].map(|salt| random_share(index, salt));
        let number = (image * (args.pages * IMAGES_PER_PAGE) as f32) as u32;
        let cell = UVec2::new(number % CELLS_PER_ROW, number % IMAGES_PER_PAGE / CELLS_PER_ROW);
        let corner = (cell * CELL_SIZE + PADDING).as_vec2();
        let rect = Some(Rect::from_corners(corner, corner + 16.0));
        let page_number = number / IMAGES_PER_PAGE;
        let image = pages[page_number as usize].clone();

        // Bevy's Y runs up, from the middle.
        let home = Vec2::new(x - 0.5, 0.5 - y) * args.size.as_vec2();
        let swing = Vec2::new(swing_x - 0.5, 0.5 - swing_y) * 16.0;
        let nudge = if args.group_pages { page_number as f32 / args.pages as f32 } else { 0.0 };
        let transform = Transform::from_translation(home.extend((depth * 8.0).floor() + nudge));
        let is_opaque = args.sprite_mesh && number % 2 == 0;
        let alpha_mode = if is_opaque { SpriteAlphaMode::Opaque } else { SpriteAlphaMode::Blend };
        world.spawn((
            Mover { home, swing },
            transform,
            Sprite { image, rect, alpha_mode, ..default() },
        ));
    }
    target
}

pub fn swing(time: Res<Time>, mut movers: Query<(&Mover, &mut Transform)>) {
    let swung = time.elapsed_secs().sin();
    movers.par_iter_mut().for_each(|(mover, mut transform)| {
        transform.translation = (mover.home + mover.swing * swung).extend(transform.translation.z);
    });
}
