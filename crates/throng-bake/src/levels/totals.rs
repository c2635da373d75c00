//! Sums of area and colour over silhouettes.

use glam::{Vec3A, Vec4};

use super::raster::View;
use super::shading::SUNS;
use super::surface::{Materials, Surface, perceptual};

/// Integrals over silhouettes.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub area: f32,
    pub albedo: Vec3A,
    pub lit: [Vec3A; SUNS],
    /// The mean over the suns on the perceptual scale, which falls short of `lit` by its contrast.
    pub perceived: Vec3A,
    /// Brightness that takes the team colour.
    pub team: f32,
    /// The area in each region.
    pub regions: Vec4,
}

impl Totals {
    pub fn of(view: &View, materials: &Materials, surfaces: impl Iterator<Item = Surface>) -> Self {
        let (suns, area) = (view.suns(), view.pixel.powi(2));
        let mut totals = Self::default();
        for surface in surfaces {
            let albedo = materials.albedo(&surface);
            let response = suns.response(surface.normal, surface.finish.as_ref());
            totals.area += area;
            totals.albedo += albedo * area;
            totals.regions += surface.regions * area;
            totals.team += surface.color.element_sum() * surface.team_weight * area;
            for (sum, lit) in totals.lit.iter_mut().zip(response.lit(albedo)) {
                *sum += lit * area;
                totals.perceived += perceptual(lit) * (area / SUNS as f32);
            }
        }
        totals
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            albedo: self.albedo + other.albedo,
            lit: std::array::from_fn(|sun| self.lit[sun] + other.lit[sun]),
            perceived: self.perceived + other.perceived,
            team: self.team + other.team,
            regions: self.regions + other.regions,
        }
    }

    /// The mean of `lit` over the suns.
    pub fn lit_by_all(&self) -> Vec3A {
        self.lit.iter().sum::<Vec3A>() / SUNS as f32
    }

    /// The means over the silhouettes.
    pub fn means(self) -> Self {
        let share = if self.area > 0.0 { self.area.recip() } else { 0.0 };
        Self {
            area: 1.0,
            albedo: self.albedo * share,
            lit: self.lit.map(|lit| lit * share),
            perceived: self.perceived * share,
            team: self.team * share,
            regions: self.regions * share,
        }
    }
}
