//! The renderer's default light and its metallic-roughness model, for four suns at once.
//!
//! It follows the shaders' `throng_light`. `tests/gpu/baked_light.rs` compiles this file on its own
//! and compares the two, so it imports nothing from its crate.

use glam::{Vec3A, Vec4};
use throng_asset::data::MaterialMean;

pub(super) const SUNS: usize = 4;
const AMBIENT: f32 = 0.25;
const SUNLIGHT: f32 = 0.8;
const SUN_ELEVATION_DEGREES: f32 = 54.0;
/// The share of light that a surface which is not metal reflects head on.
const DIELECTRIC: f32 = 0.04;
/// A sharper highlight is as bright on average, but a survey's few pixels would seldom find it.
const LEAST_SPREAD: f32 = 0.2;

/// The sun behind a view's camera, to its right, ahead of it and to its left.
pub(super) struct Suns {
    directions: [Vec3A; SUNS],
    toward_eye: Vec3A,
    /// The reciprocal length of the sum of each direction and `toward_eye`.
    halfway_scales: Vec4,
    /// Schlick's weight of grazing reflection, for each.
    grazing: Vec4,
}

/// What leaves a point under each sun is `albedo * gain + gloss + emissive`.
pub(super) struct Response {
    pub gain: Vec4,
    gloss: Vec4,
    emissive: Vec3A,
}

impl Suns {
    /// For a camera with these axes, of which `right` is level.
    pub fn new(right: Vec3A, toward_eye: Vec3A) -> Self {
        let (high, wide) = libm::sincos(SUN_ELEVATION_DEGREES.to_radians().into());
        let (high, wide) = (high as f32, wide as f32);
        let behind = right.cross(Vec3A::Y);
        let directions = [behind, right, -behind, -right].map(|side| side * wide + Vec3A::Y * high);
        let lengths = Vec4::from(directions.map(|sun| (sun + toward_eye).length().max(1e-3)));
        let grazing = (1.0 - lengths / 2.0).map(|away| away.powi(5));
        Self { directions, toward_eye, halfway_scales: lengths.recip(), grazing }
    }

    /// `finish` is `None` for a surface that is unlit.
    #[inline]
    pub fn response(&self, normal: Vec3A, finish: Option<&MaterialMean>) -> Response {
        let Some(&MaterialMean { metallic, roughness, occlusion, emissive }) = finish else {
            return Response { gain: Vec4::ONE, gloss: Vec4::ZERO, emissive: Vec3A::ZERO };
        };
        let cosines = Vec4::from(self.directions.map(|sun| normal.dot(sun))).max(Vec4::ZERO);
        let to_eye = normal.dot(self.toward_eye);
        let (facing, spread) = (to_eye.abs().max(1e-3), roughness.powi(2).max(LEAST_SPREAD));
        let aligned = ((cosines + to_eye) * self.halfway_scales).saturate();
        let peak = spread / (1.0 + aligned * aligned * (spread * spread - 1.0));
        let masking = (2.0 * facing * cosines).lerp(cosines + facing, spread);
        let highlight = 0.5 * peak * peak / masking;

        // Each reflectance is a constant plus a share of the albedo, which is taken as mid-grey
        // where it would multiply itself.
        let (matt, head_on) = (1.0 - metallic, DIELECTRIC * (1.0 - metallic));
        let mirrored = head_on + (1.0 - roughness - head_on).max(0.0) * (1.0 - facing).powi(5);
        let reflected = head_on + (1.0 - head_on) * self.grazing;
        let (ambient, sunlight) = (AMBIENT * occlusion, SUNLIGHT * cosines);
        let diffuse = |reflected: Vec4| matt * (1.0 - reflected - 0.5 * metallic);
        Response {
            gain: ambient * (diffuse(Vec4::splat(mirrored)) + metallic)
                + sunlight * (diffuse(reflected) + metallic * highlight),
            gloss: ambient * mirrored + sunlight * reflected * highlight,
            emissive: emissive.into(),
        }
    }
}

impl Response {
    /// The linear light under each sun, as far as a screen shows it.
    #[inline]
    pub fn lit(&self, albedo: Vec3A) -> [Vec3A; SUNS] {
        std::array::from_fn(|sun| {
            (albedo * self.gain[sun] + self.gloss[sun] + self.emissive).min(Vec3A::ONE)
        })
    }
}
