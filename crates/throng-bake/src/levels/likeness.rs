//! The largest size at which a level is hard to tell from full detail.
//!
//! Both are drawn lit, over grey, with four samples a pixel and a slight blur for the screen and
//! the eye. Their difference is the root mean square over the unit's pixels, in steps of 8-bit sRGB.

use std::sync::OnceLock;

use glam::{Vec3A, Vec4};

use super::closeups::spiral_axes;
use super::mesh::{Fragment, Mesh};
use super::raster::View;
use super::shading::{SUNS, Suns};
use super::surface::Surface;
use super::survey::Survey;
use crate::portable;

/// Heights of a unit in pixels, and the difference that passes at each. A smaller unit shows less
/// that could be recognised, and one of a few pixels is only its area and colour.
///
/// They are below the limits in `docs/levels.md`, since some poses and views are worse than the
/// mean, and a crowd has fewer pixels of background round each unit.
const TOLERANCES: [(f32, f32); 7] =
    [(2.0, 30.0), (4.0, 14.0), (8.0, 5.8), (16.0, 5.4), (32.0, 5.0), (64.0, 4.3), (128.0, 4.3)];
/// A long, low model counts as at least this share of its diagonal tall.
const LEAST_HEIGHT: f32 = 0.25;
/// The search starts where the level's distance from full detail is this many pixels.
const FIRST_TRY_PX: f32 = 0.5;

/// Pixels that full detail covers in all pictures of one size, and the least and most pictures.
const PIXELS: f32 = 12_000.0;
const PICTURES: [usize; 2] = [16, 96];
/// The sines of the elevations that crowds are seen from.
const ELEVATIONS: [f32; 2] = [0.0, 0.85];
const BACKGROUND: Vec4 = Vec4::new(0.18, 0.18, 0.18, 0.0);
/// A Gaussian of 0.7 pixels.
const BLUR: [f32; 5] = [0.0096, 0.2054, 0.57, 0.2054, 0.0096];
/// A pixel with less coverage is not the unit's.
const LEAST_COVERAGE: f32 = 0.05;

pub(super) struct Likeness<'a> {
    survey: &'a Survey<'a>,
    /// As a share of the diagonal.
    height: f32,
    /// Full detail at each size, drawn when it is first needed.
    portraits: [OnceLock<Vec<Portrait>>; TOLERANCES.len()],
}

struct Portrait {
    pose: usize,
    /// Of two samples along each pixel.
    view: View,
    suns: Suns,
    sun: usize,
    /// Linear light, and coverage.
    pixels: Vec<Vec4>,
}

impl<'a> Likeness<'a> {
    /// `height` is the model's, as a share of its diagonal.
    pub fn new(survey: &'a Survey<'a>, height: f32) -> Self {
        Self { survey, height: height.max(LEAST_HEIGHT), portraits: Default::default() }
    }

    /// The side of a pixel, as a share of the diagonal, of the largest unit that a level passes
    /// for. It is at least the level's `distance` from full detail.
    pub fn error(&self, level: &Mesh, distance: f32) -> f32 {
        let pixel = |size: usize| self.height / TOLERANCES[size].0;
        let excess = |size: usize| {
            let difference = self.difference(level, size);
            (difference / TOLERANCES[size].1).max(1e-3)
        };
        let first = (0..TOLERANCES.len()).rfind(|&size| distance <= FIRST_TRY_PX * pixel(size));
        let mut size = first.unwrap_or(0);
        let mut own = excess(size);
        loop {
            let next = if own > 1.0 { size.wrapping_sub(1) } else { size + 1 };
            if own <= 1.0 && pixel(size) <= distance {
                return distance;
            }
            if next >= TOLERANCES.len() {
                // The difference that a moved outline makes grows as the root of the size.
                return distance.max(pixel(size) * own.powi(if own > 1.0 { 1 } else { 2 }));
            }
            let other = excess(next);
            if (other > 1.0) != (own > 1.0) {
                let share = portable::ln(own) / (portable::ln(own) - portable::ln(other));
                return distance.max(pixel(size) * portable::pow(pixel(next) / pixel(size), share));
            }
            (size, own) = (next, other);
        }
    }

    /// The difference at the size whose pixels are nearest to this side.
    pub fn difference_near(&self, level: &Mesh, pixel: f32) -> f32 {
        let size = portable::log2(self.height / (pixel * TOLERANCES[0].0)).round() as usize;
        self.difference(level, size.min(TOLERANCES.len() - 1))
    }

    fn difference(&self, level: &Mesh, size: usize) -> f32 {
        let (mut squares, mut count) = (0.0, 0.0);
        // Not in parallel: a thread that waits for this must not take up work that needs it too.
        let portraits = self.portraits[size].get_or_init(|| self.portraits(size));
        for portraits in portraits.chunk_by(|a, b| a.pose == b.pose) {
            let bones = &self.survey.poses[portraits[0].pose].bones;
            let at_vertices = self.survey.materials.vertex_surfaces(level, bones);
            for portrait in portraits {
                for (own, full) in
                    self.draw(portrait, level, &at_vertices).iter().zip(&portrait.pixels)
                {
                    if own.w.max(full.w) > LEAST_COVERAGE {
                        squares += srgb(*own).distance_squared(srgb(*full));
                        count += 3.0;
                    }
                }
            }
        }
        255.0 * (squares / f32::max(count, 1.0)).sqrt()
    }

    fn portraits(&self, size: usize) -> Vec<Portrait> {
        let (survey, pixel) = (self.survey, self.height / TOLERANCES[size].0);
        let count = ((PIXELS * pixel * pixel / survey.mean_area()) as usize)
            .clamp(PICTURES[0], PICTURES[1]);
        let portrait = |index: usize| {
            let pose = index * survey.poses.len() / count;
            let [right, up, toward_eye] = spiral_axes(index, ELEVATIONS);
            // A square grid that is turned by this much is the usual pattern of four samples.
            let (sin, cos) = portable::sin_cos(libm::atanf(0.5));
            let axes = [right * cos + up * sin, up * cos - right * sin, toward_eye];
            let points = survey.poses[pose].full.positions.iter().copied();
            let shown = survey.wardrobe.outfit(index, 2).shown;
            let view = View::with_pixel(points, axes, pixel / 2.0).showing(shown);
            let suns = Suns::new(right, toward_eye);
            let blank = Portrait { pose, view, suns, sun: index % SUNS, pixels: Vec::new() };
            let at_vertices =
                survey.materials.vertex_surfaces(survey.full, &survey.poses[pose].bones);
            Portrait { pixels: self.draw(&blank, survey.full, &at_vertices), ..blank }
        };
        (0..count).map(portrait).collect()
    }

    fn draw(&self, portrait: &Portrait, mesh: &Mesh, at_vertices: &[Surface]) -> Vec<Vec4> {
        let (Portrait { view, suns, sun, .. }, materials) = (portrait, &self.survey.materials);
        let positions = Vec::from_iter(at_vertices.iter().map(|vertex| vertex.position));
        let [width, height] = [view.width, view.height].map(|samples| samples.div_ceil(2));
        let lens = Some(view.lens(2.0 * view.pixel));
        let mut fragments =
            Vec::from_iter(self.survey.draw(view, mesh, &positions).into_iter().map(|own| {
                let (x, y) = (own.pixel % view.width as u32, own.pixel / view.width as u32);
                Fragment { pixel: y / 2 * width as u32 + x / 2, ..own }
            }));
        // The two rows of samples of a row of pixels are each in order, so this is one merge.
        for row in fragments.chunk_by_mut(|a, b| a.pixel / width as u32 == b.pixel / width as u32) {
            row.sort_by_key(|fragment| fragment.pixel);
        }
        let mut pixels = vec![Vec4::ZERO; width * height];
        for samples in fragments.chunk_by_mut(|a, b| a.pixel == b.pixel) {
            // A GPU shades each triangle once in a pixel: in the middle if it covers it all.
            samples.sort_by_key(|sample| sample.triangle);
            for own in samples.chunk_by(|a, b| a.triangle == b.triangle) {
                let mut fragment = own[0];
                if let [first, _, _, last] = own {
                    fragment.shares = Vec3A::from(first.shares).midpoint(last.shares.into()).into();
                }
                let surface = materials.surface_through(lens, mesh, at_vertices, &fragment);
                let response = suns.response(surface.normal, surface.finish.as_ref());
                let light = response.lit(materials.albedo(&surface))[*sun].extend(1.0);
                pixels[fragment.pixel as usize] += (light - BACKGROUND) * (own.len() as f32 / 4.0);
            }
        }
        blurred(&blurred(&pixels, 1), width)
    }
}

/// Blurs along pixels that are `step` apart. The view's margin keeps the rows from mixing.
fn blurred(pixels: &[Vec4], step: usize) -> Vec<Vec4> {
    let mut blurred = vec![Vec4::ZERO; pixels.len()];
    for (window, sum) in pixels.windows(4 * step + 1).zip(blurred.iter_mut().skip(2 * step)) {
        *sum = BLUR.iter().enumerate().map(|(tap, &weight)| window[tap * step] * weight).sum();
    }
    blurred
}

/// The encoded colour of a pixel that holds its difference from the background.
fn srgb(pixel: Vec4) -> Vec3A {
    let encoded = |x: f32| {
        if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * portable::pow(x, 1.0 / 2.4) - 0.055 }
    };
    Vec3A::from_vec4(pixel + BACKGROUND).map(encoded)
}
