//! Grass: its shape and its wind.

mod blades;
mod shader;

use std::f64::consts::TAU;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use throng_crowd::Color;

pub(crate) use blades::Blades;
pub use shader::GrassShader;
pub(crate) use shader::OwnShader;

use crate::error::{Result, require, require_length};
use crate::records::GrassView;
use crate::scatter::Camera;

/// From a blade's foot to its tip: share of the height, share of the width, share of the item's
/// colour, and brightness.
type Rows = [[f32; 4]; 4];

const LEAF: Rows =
    [[0.0, 0.9, 1.0, 0.3], [0.4, 1.0, 1.0, 0.64], [0.75, 0.65, 1.0, 0.95], [1.0, 0.0, 1.0, 1.15]];
const FLAT_LEAF: Rows = [
    [0.0, 1.45, 1.0, 0.42],
    [0.4, 0.87, 1.0, 0.69],
    [0.75, 0.3625, 1.0, 0.93],
    [1.0, 0.0, 1.0, 1.1],
];
const FLOWER: Rows =
    [[0.0, 0.1, 0.0, 0.5], [0.9, 0.08, 0.0, 1.0], [0.96, 1.0, 1.0, 1.05], [1.0, 0.0, 1.0, 1.1]];
const FLAT_FLOWER: Rows =
    [[0.93, 0.9, 1.0, 1.0], [0.93, 0.9, 1.0, 1.0], [0.965, 0.45, 1.0, 1.05], [1.0, 0.0, 1.0, 1.1]];

/// How a field's blades look and move. Their colours and scales come from its [`Rules`](crate::Rules).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grass {
    height: f32,
    width: f32,
    lean: f32,
    /// Flowers have one.
    stem_color: Option<Color>,
    wind: Vec2,
    gust_length: f32,
    gust_speed: f32,
    curved_px: f32,
}

impl Default for Grass {
    fn default() -> Self {
        Self::new()
    }
}

impl Grass {
    /// Leaves 0.45 units high and 0.02 wide, in a light wind.
    pub fn new() -> Self {
        Self {
            height: 0.45,
            width: 0.02,
            lean: 0.7,
            stem_color: None,
            wind: Vec2::new(0.5, 0.2),
            gust_length: 11.0,
            gust_speed: 3.5,
            curved_px: 32.0,
        }
    }

    /// Thin stems of this colour, each with a head in its item's colour.
    pub fn flowers(stem_color: Color) -> Self {
        Self { stem_color: Some(stem_color), lean: 0.25, ..Self::new().size(0.55, 0.045) }
    }

    /// The height and width of a blade of scale 1.
    #[must_use]
    pub fn size(self, height: f32, width: f32) -> Self {
        Self { height, width, ..self }
    }

    /// In still air, a tip leans out by up to this share of its height.
    #[must_use]
    pub fn lean(self, share: f32) -> Self {
        Self { lean: share, ..self }
    }

    /// The wind's direction in X and Z. Its length is how far a gust pushes a tip, as a share of
    /// its height. It blows by the crowd's clock.
    #[must_use]
    pub fn wind(self, wind: impl Into<Vec2>) -> Self {
        Self { wind: wind.into(), ..self }
    }

    /// Gusts are `length` apart, and travel `speed` units a second.
    #[must_use]
    pub fn gusts(self, length: f32, speed: f32) -> Self {
        Self { gust_length: length, gust_speed: speed, ..self }
    }

    /// A blade that would be lower than this on the screen is a single triangle. The default is 32.
    #[must_use]
    pub fn curved_above(self, pixels: f32) -> Self {
        Self { curved_px: pixels, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require_length(self.height, "a blade's height")?;
        require_length(self.width, "a blade's width")?;
        require((0.0..=10.0).contains(&self.lean), "a blade's lean", "from 0 to 10")?;
        require(self.wind.length() <= 10.0, "the wind's strength", "at most 10")?;
        require_length(self.gust_length, "the gusts' length")?;
        require((0.0..=1e9).contains(&self.gust_speed), "the gusts' speed", "from 0 to a billion")?;
        require(self.curved_px >= 0.0, "the height of a curved blade in pixels", "0 or more")
    }

    /// The part of a view's record that the look decides.
    fn record(&self, camera: &Camera, seconds: f64) -> GrassView {
        let (geometry, settings) = (&camera.geometry, camera.view.settings());
        let sized = |rows: Rows| {
            rows.map(|row| (Vec4::from(row) * Vec4::new(1.0, 0.4 * self.width, 1.0, 1.0)).into())
        };
        let (rows, flat_rows) =
            if self.stem_color.is_some() { (FLOWER, FLAT_FLOWER) } else { (LEAF, FLAT_LEAF) };

        // Phases are taken at the eye in doubles, so the wind is as smooth far away and much later.
        let wave_number = TAU / f64::from(self.gust_length);
        let gusts_per_unit = (self.wind.normalize_or(Vec2::X).as_dvec2() * wave_number).as_vec2();
        let (eye, waves): (DVec2, DVec2) =
            (geometry.eye.xz().as_dvec2(), gusts_per_unit.as_dvec2());
        let travel = wave_number * f64::from(self.gust_speed) * seconds;
        let (along, across) = (eye.dot(waves), eye.perp_dot(waves));
        let phases = [along - travel, 0.5 * across + 0.25 * along - 0.37 * travel, 2.3 * travel];

        let curved_w =
            self.height * geometry.pixels_per_unit * (-settings.level_bias).exp2() / self.curved_px;
        let curved_distance = match geometry.w_row.truncate().length() {
            0.0 if curved_w > geometry.w_row.w => f32::MAX,
            0.0 => 0.0,
            w_per_unit => curved_w / w_per_unit,
        };
        GrassView {
            clip_from_relative: geometry.clip_from_relative.to_cols_array_2d(),
            planes: geometry.planes.map(Into::into),
            rows: sized(rows),
            flat_rows: sized(flat_rows),
            eye: geometry.eye.into(),
            height: self.height,
            stem_color: self.stem_color.map_or(Vec3::ZERO.into(), Color::to_linear),
            lean: self.lean,
            gusts_per_unit: gusts_per_unit.into(),
            wind: self.wind.into(),
            phases: phases.map(|phase| phase.rem_euclid(TAU) as f32),
            curved_distance: curved_distance.clamp(1e-20, 1e20),
            extent: [1.2 * self.height, self.width],
            culls: settings.culling.into(),
            ..Default::default()
        }
    }
}
