//! Resizing and mip levels, in linear light and weighted by alpha.

use glam::Vec4;
use image::RgbaImage;
use throng_asset::data::{AlphaMode, TEXTURE_SIDES};

use super::texel::Encoding;

/// The weight of a clear texel's colour: enough to keep it where all its neighbours are clear too.
const CLEAR_WEIGHT: f32 = 1.0 / 1024.0;

/// A texel in the form that can be averaged.
fn premultiplied(linear: Vec4) -> Vec4 {
    linear.with_w(1.0) * (linear.w + CLEAR_WEIGHT)
}

/// The smallest side that holds an image, up to `largest_side`.
pub(super) fn fitting_side(pixels: &RgbaImage, largest_side: u32) -> u32 {
    let side = TEXTURE_SIDES.into_iter().find(|&side| side >= pixels.width().max(pixels.height()));
    side.map_or(largest_side, |side| side.min(largest_side))
}

/// An image as a square of `side` texels, followed by each smaller mip level.
pub(super) fn mip_chain(
    image: &RgbaImage,
    side: usize,
    nearest: bool,
    alpha_mode: AlphaMode,
    encoding: Encoding,
) -> Vec<[u8; 4]> {
    let encoded = |sum: Vec4| encoding.encode((sum / sum.w).with_w(sum.w - CLEAR_WEIGHT));
    let mut level = resized(image, side, nearest, encoding);
    let mut chain: Vec<[u8; 4]> = if image.dimensions() == (side as u32, side as u32) {
        image.as_chunks().0.to_vec()
    } else {
        level.iter().copied().map(encoded).collect()
    };
    let mask = match alpha_mode {
        AlphaMode::Mask(cutoff) => Some((cutoff, coverage(&chain, cutoff, 1.0))),
        _ => None,
    };
    for mip in 1..=side.ilog2() {
        let side = side >> mip;
        let below = |x: usize, y: usize| level[y * 2 * side + x] + level[y * 2 * side + x + 1];
        let texel = |i: usize| {
            (below(i % side * 2, i / side * 2) + below(i % side * 2, i / side * 2 + 1)) / 4.0
        };
        level = (0..side * side).map(texel).collect();
        let start = chain.len();
        chain.extend(level.iter().copied().map(encoded));
        if let Some((cutoff, wanted)) = mask {
            keep_coverage(&mut chain[start..], cutoff, wanted);
        }
    }
    chain
}

fn resized(image: &RgbaImage, side: usize, nearest: bool, encoding: Encoding) -> Vec<Vec4> {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let pixels: &[[u8; 4]] = image.as_chunks().0;
    let columns = taps(width, side, nearest);
    let mut resized = Vec::with_capacity(side * side);
    let mut row = vec![Vec4::ZERO; width];
    for rows in taps(height, side, nearest) {
        row.fill(Vec4::ZERO);
        for (y, weight) in rows {
            for (sum, &pixel) in row.iter_mut().zip(&pixels[y * width..]) {
                *sum += premultiplied(encoding.decode(pixel)) * weight;
            }
        }
        resized.extend(
            columns
                .iter()
                .map(|taps| taps.iter().map(|&(x, weight)| row[x] * weight).sum::<Vec4>()),
        );
    }
    resized
}

/// For each new texel along one axis, the old texels that make it and their weights.
fn taps(old: usize, new: usize, nearest: bool) -> Vec<Vec<(usize, f32)>> {
    let step = old as f64 / new as f64;
    // A box as wide as a new texel averages; one as wide as an old texel interpolates.
    let half_width = step.max(1.0) / 2.0;
    let taps_of = |index: usize| {
        let center = (index as f64 + 0.5) * step;
        if nearest && old < new {
            return vec![(center as usize, 1.0)];
        }
        let (from, to) = ((center - half_width).max(0.0), (center + half_width).min(old as f64));
        let weight =
            |i: usize| ((to.min(i as f64 + 1.0) - from.max(i as f64)) / (to - from)) as f32;
        (from as usize..to.ceil() as usize).map(|i| (i, weight(i))).collect()
    };
    (0..new).map(taps_of).collect()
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
        let chain = mip_chain(
            &stripes(128, &[[0, 0, 0, 255], [255; 4]]),
            64,
            false,
            AlphaMode::Opaque,
            Encoding::Srgb,
        );
        assert_eq!(chain.len(), (4 * 64 * 64 - 1) / 3);
        assert!(chain.iter().all(|&texel| texel == [188, 188, 188, 255]));
    }

    #[test]
    fn data_averages_as_it_is() {
        let image = stripes(64, &[[0, 0, 0, 255], [200, 200, 200, 255]]);
        let chain = mip_chain(&image, 64, false, AlphaMode::Opaque, Encoding::Data);
        assert_eq!(chain.last(), Some(&[100, 100, 100, 255]));
    }

    #[test]
    fn clear_texels_do_not_tint_their_neighbours() {
        let image = stripes(64, &[[255, 0, 0, 255], [0, 255, 0, 0]]);
        let [red, green, _, alpha] =
            *mip_chain(&image, 64, false, AlphaMode::Blend, Encoding::Srgb).last().unwrap();
        assert!(red == 255 && green <= 4 && alpha.abs_diff(128) <= 1);
    }

    #[test]
    fn a_nearest_palette_gains_no_colours_when_enlarged() {
        let colors = [[200, 10, 30, 255], [0, 90, 255, 255], [1, 2, 3, 255]];
        let chain = mip_chain(&stripes(3, &colors), 64, true, AlphaMode::Opaque, Encoding::Srgb);
        assert!(chain[..64 * 64].iter().all(|texel| colors.contains(texel)));
    }

    #[test]
    fn thin_cutouts_do_not_vanish() {
        let image = stripes(64, &[[255; 4], [0; 4], [0; 4], [0; 4]]);
        assert!(
            mip_chain(&image, 64, false, AlphaMode::Mask(0.5), Encoding::Srgb).last().unwrap()[3]
                >= 128
        );
    }
}
