//! Resizing and mip levels, in linear light and weighted by alpha.

use glam::Vec4;
use image::RgbaImage;
use throng_asset::data::AlphaMode;

use super::texel::Encoding;

/// The weight of a clear texel's colour: enough to keep it where all its neighbours are clear too.
const CLEAR_WEIGHT: f32 = 1.0 / 1024.0;

/// A texel in the form that can be averaged.
fn premultiplied(texel: [u8; 4], encoding: Encoding) -> Vec4 {
    let linear = encoding.decode(texel);
    if encoding == Encoding::Weights {
        linear
    } else {
        linear.with_w(1.0) * (linear.w + CLEAR_WEIGHT)
    }
}

fn encoded(sum: Vec4, encoding: Encoding) -> [u8; 4] {
    let plain = encoding == Encoding::Weights;
    encoding.encode(if plain { sum } else { (sum / sum.w).with_w(sum.w - CLEAR_WEIGHT) })
}

/// An image's texels, followed by those of each smaller mip level.
pub(super) fn mip_chain(
    image: &RgbaImage,
    alpha_mode: AlphaMode,
    encoding: Encoding,
) -> Vec<[u8; 4]> {
    let mut chain: Vec<[u8; 4]> = image.as_chunks().0.to_vec();
    let mask = match alpha_mode {
        AlphaMode::Mask(cutoff) => Some((cutoff, coverage(&chain, cutoff, 1.0))),
        _ => None,
    };
    let size = [image.width(), image.height()].map(|texels| texels as usize);
    let mut level = Vec::new();
    for mip in 1..=size[0].max(size[1]).next_power_of_two().ilog2() {
        let [columns, rows] = size.map(|texels| halving_taps(texels, mip));
        let width = size[0].div_ceil(1 << (mip - 1));
        level = match mip {
            1 => filtered(width, &columns, &rows, |at| premultiplied(chain[at], encoding)),
            _ => filtered(width, &columns, &rows, |at| level[at]),
        };
        let start = chain.len();
        chain.extend(level.iter().map(|&sum| encoded(sum, encoding)));
        if let Some((cutoff, wanted)) = mask {
            keep_coverage(&mut chain[start..], cutoff, wanted);
        }
    }
    chain
}

/// Shrinks whichever of an image's width and height are over `largest_side`.
pub(crate) fn scaled_down(image: RgbaImage, largest_side: u32, encoding: Encoding) -> RgbaImage {
    let old = [image.width(), image.height()];
    let [width, height] = old.map(|texels| texels.min(largest_side));
    if old == [width, height] {
        return image;
    }
    let [columns, rows] = old.map(|texels| box_taps(texels, texels.min(largest_side)));
    let pixels: &[[u8; 4]] = image.as_chunks().0;
    let sums = filtered(old[0] as usize, &columns, &rows, |at| premultiplied(pixels[at], encoding));
    RgbaImage::from_fn(width, height, |x, y| {
        encoded(sums[(y * width + x) as usize], encoding).into()
    })
}

/// The old texels along one axis that make a new one, and their weights.
type Taps = Vec<(usize, f32)>;

fn filtered(
    old_width: usize,
    columns: &[Taps],
    rows: &[Taps],
    old_texel: impl Fn(usize) -> Vec4,
) -> Vec<Vec4> {
    let mut texels = Vec::with_capacity(columns.len() * rows.len());
    let mut row = vec![Vec4::ZERO; old_width];
    for taps in rows {
        row.fill(Vec4::ZERO);
        for &(y, weight) in taps {
            for (x, sum) in row.iter_mut().enumerate() {
                *sum += old_texel(y * old_width + x) * weight;
            }
        }
        let texel = |taps: &Taps| taps.iter().map(|&(x, weight)| row[x] * weight).sum::<Vec4>();
        texels.extend(columns.iter().map(texel));
    }
    texels
}

/// Averages the old texels in a box from `from` to `to`, counted in old texels.
fn taps_between(from: f64, to: f64) -> Taps {
    let weight = |i: usize| ((to.min(i as f64 + 1.0) - from.max(i as f64)) / (to - from)) as f32;
    (from as usize..to.ceil() as usize).map(|i| (i, weight(i))).collect()
}

fn box_taps(old: u32, new: u32) -> Vec<Taps> {
    let edge = |index: u32| f64::from(index) * f64::from(old) / f64::from(new);
    (0..new).map(|index| taps_between(edge(index), edge(index + 1))).collect()
}

/// From the level before `mip`, whose last texel counts only as far as it covers the image.
fn halving_taps(image_texels: usize, mip: u32) -> Vec<Taps> {
    let end = image_texels as f64 / f64::from(1_u32 << (mip - 1));
    let starts = (0..image_texels.div_ceil(1 << mip)).map(|index| 2.0 * index as f64);
    starts.map(|from| taps_between(from, end.min(from + 2.0))).collect()
}

/// The share of texels that pass the cutoff once their alpha is multiplied by `gain`.
fn coverage(texels: &[[u8; 4]], cutoff: f32, gain: f32) -> f32 {
    let passes = |texel: &&[u8; 4]| (f32::from(texel[3]) * gain).round() >= cutoff * 255.0;
    texels.iter().filter(passes).count() as f32 / texels.len() as f32
}

/// Raises alpha until as much passes the cutoff as at full size, or hair and leaves would thin
/// out with distance. After Castaño, "Computing Alpha Mipmaps".
fn keep_coverage(texels: &mut [[u8; 4]], cutoff: f32, wanted: f32) {
    if coverage(texels, cutoff, 1.0) >= wanted {
        return;
    }
    let (mut low, mut high) = (1.0_f32, 8.0);
    for _ in 0..10 {
        let gain = low.midpoint(high);
        *(if coverage(texels, cutoff, gain) < wanted { &mut low } else { &mut high }) = gain;
    }
    texels.iter_mut().for_each(|texel| texel[3] = (f32::from(texel[3]) * high).round() as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(side: u32, colors: &[[u8; 4]]) -> RgbaImage {
        RgbaImage::from_fn(side, side, |x, _| colors[x as usize % colors.len()].into())
    }

    #[test]
    fn black_and_white_average_in_linear_light() {
        let image = scaled_down(stripes(128, &[[0, 0, 0, 255], [255; 4]]), 64, Encoding::Srgb);
        let chain = mip_chain(&image, AlphaMode::Opaque, Encoding::Srgb);
        assert_eq!(chain.len(), (4 * 64 * 64 - 1) / 3);
        assert!(chain.iter().all(|&texel| texel == [188, 188, 188, 255]));
    }

    #[test]
    fn data_averages_as_it_is() {
        let image = stripes(64, &[[0, 0, 0, 255], [200, 200, 200, 255]]);
        let chain = mip_chain(&image, AlphaMode::Opaque, Encoding::Data);
        assert_eq!(chain.last(), Some(&[100, 100, 100, 255]));
    }

    #[test]
    fn clear_texels_do_not_tint_their_neighbours() {
        let image = stripes(64, &[[255, 0, 0, 255], [0, 255, 0, 0]]);
        let [red, green, _, alpha] =
            *mip_chain(&image, AlphaMode::Blend, Encoding::Srgb).last().unwrap();
        assert!(red == 255 && green <= 4 && alpha.abs_diff(128) <= 1);
    }

    #[test]
    fn an_odd_size_keeps_its_texels_and_its_mean() {
        let colors = [[210, 0, 0, 255], [0, 90, 0, 255], [0, 0, 30, 255]];
        let chain = mip_chain(&stripes(3, &colors), AlphaMode::Opaque, Encoding::Data);
        assert_eq!(chain[..9], colors.repeat(3));
        assert_eq!(chain[9..11], [[105, 45, 0, 255], colors[2]]);
        assert_eq!(chain[13..], [[70, 30, 10, 255]]);
    }

    #[test]
    fn thin_cutouts_do_not_vanish() {
        let image = stripes(64, &[[255; 4], [0; 4], [0; 4], [0; 4]]);
        assert!(mip_chain(&image, AlphaMode::Mask(0.5), Encoding::Srgb).last().unwrap()[3] >= 128);
    }
}
