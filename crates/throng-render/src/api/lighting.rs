//! The light that the built-in look uses.

use glam::{Quat, Vec3};

use super::{RenderError, Result, Shadows};

/// WGSL that lights a host's own surfaces as the crowd is lit, with its lights, shadows and fog.
///
/// Paste it into a shader, give the pipeline [`Renderer::lighting_layout`] as bind group `group`,
/// and bind [`Renderer::lighting_bind_group`] there. The manual's page on lighting lists its functions.
///
/// [`Renderer::lighting_layout`]: crate::Renderer::lighting_layout
/// [`Renderer::lighting_bind_group`]: crate::Renderer::lighting_bind_group
pub fn lighting_wgsl(group: u32) -> String {
    // A host's pipeline is compiled once, so it keeps the code for lights behind a branch.
    let wgsl = throng_shaders::LIGHTING.wgsl.replace("override ", "const ");
    wgsl.replace("@group(1)", &format!("@group({group})"))
}

/// What becomes of light that is too bright for the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Nothing: a float target keeps it, and any other clips it.
    #[default]
    None,
    /// Colours up to 0.7 stay as they are. Brighter ones keep their hue and roll off towards white.
    Soft,
}

/// Haze that thickens with distance from the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    pub(crate) color: Vec3,
    pub(crate) half_distance: f32,
    pub(crate) start: f32,
}

impl Fog {
    /// Fog of a linear colour, through which half of the light gets in each `half_distance`.
    pub fn new(color: Vec3, half_distance: f32) -> Self {
        Self { color, half_distance, start: 0.0 }
    }

    /// Keeps the air clear up to this distance.
    #[must_use]
    pub fn start(self, start: f32) -> Self {
        Self { start, ..self }
    }
}

/// A sun, light from the sky and the ground, shadows and fog.
///
/// Colours are linear. A light of 1 makes a matt surface that faces it show about its own colour.
///
/// ```
/// # use {glam::Vec3, throng_render::{Fog, Lighting, Shadows}};
/// let dusk = Lighting::default()
///     .sun_direction(Vec3::new(-1.0, 0.3, 0.2))
///     .sun_color(Vec3::new(1.0, 0.6, 0.3))
///     .shadows(Shadows::default())
///     .fog(Fog::new(Vec3::new(0.3, 0.2, 0.25), 400.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    pub(crate) to_sun: Vec3,
    pub(crate) sun_color: Vec3,
    pub(crate) sky_color: Vec3,
    pub(crate) ground_color: Vec3,
    pub(crate) up: Vec3,
    pub(crate) shadows: Option<Shadows>,
    pub(crate) fog: Option<Fog>,
    pub(crate) exposure: f32,
    pub(crate) tone_mapping: ToneMapping,
    pub(crate) light_scale: f32,
    pub(crate) uses_environment: bool,
    pub(crate) environment_scale: f32,
    pub(crate) environment_rotation: Quat,
}

impl Default for Lighting {
    /// A white sun of 0.8 towards (0.4, 1, 0.6), and ambient light of 0.25.
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(0.4, 1.0, 0.6).normalize(),
            sun_color: Vec3::splat(0.8),
            sky_color: Vec3::splat(0.25),
            ground_color: Vec3::splat(0.25),
            up: Vec3::Y,
            shadows: None,
            fog: None,
            exposure: 1.0,
            tone_mapping: ToneMapping::None,
            light_scale: 1.0,
            uses_environment: true,
            environment_scale: 1.0,
            environment_rotation: Quat::IDENTITY,
        }
    }
}

impl Lighting {
    /// Puts the sun in this direction, of any length.
    #[must_use]
    pub fn sun_direction(self, to_sun: Vec3) -> Self {
        Self { to_sun: to_sun.normalize(), ..self }
    }

    /// Sets the light on a surface that faces the sun.
    #[must_use]
    pub fn sun_color(self, sun_color: Vec3) -> Self {
        Self { sun_color, ..self }
    }

    /// Sets the same light from every direction.
    #[must_use]
    pub fn ambient_color(self, color: Vec3) -> Self {
        self.sky_and_ground(color, color)
    }

    /// Sets the light from above and from below.
    #[must_use]
    pub fn sky_and_ground(self, sky_color: Vec3, ground_color: Vec3) -> Self {
        Self { sky_color, ground_color, ..self }
    }

    /// Says where the sky is. The default is +Y.
    #[must_use]
    pub fn up(self, up: Vec3) -> Self {
        Self { up: up.normalize(), ..self }
    }

    /// Has the sun cast shadows. By default it casts none.
    #[must_use]
    pub fn shadows(self, shadows: impl Into<Option<Shadows>>) -> Self {
        Self { shadows: shadows.into(), ..self }
    }

    /// Adds fog. By default there is none.
    #[must_use]
    pub fn fog(self, fog: impl Into<Option<Fog>>) -> Self {
        Self { fog: fog.into(), ..self }
    }

    /// Multiplies all light before tone mapping. The default is 1.
    #[must_use]
    pub fn exposure(self, exposure: f32) -> Self {
        Self { exposure, ..self }
    }

    /// Says what becomes of light that is too bright.
    #[must_use]
    pub fn tone_mapping(self, tone_mapping: ToneMapping) -> Self {
        Self { tone_mapping, ..self }
    }

    /// Multiplies every point and spot [`Light`](crate::Light). The default is 1, and 0 spares a view
    /// their cost.
    #[must_use]
    pub fn light_scale(self, light_scale: f32) -> Self {
        Self { light_scale, ..self }
    }

    /// Turning this off keeps the sky's and the ground's colours, though the renderer has an
    /// [`Environment`](crate::Environment).
    #[must_use]
    pub fn use_environment(self, enabled: bool) -> Self {
        Self { uses_environment: enabled, ..self }
    }

    /// Multiplies the environment's light. The default is 1.
    #[must_use]
    pub fn environment_scale(self, environment_scale: f32) -> Self {
        Self { environment_scale, ..self }
    }

    /// Turns the environment within the world.
    #[must_use]
    pub fn environment_rotation(self, rotation: Quat) -> Self {
        let environment_rotation = Quat::from_vec4(glam::Vec4::from(rotation).normalize());
        Self { environment_rotation, ..self }
    }

    /// The settings of the sun's shadows, if it casts any.
    pub fn shadow_settings(&self) -> Option<Shadows> {
        self.shadows
    }

    pub(crate) fn checked(self, limits: &wgpu::Limits) -> Result<Self> {
        let is_color = |color: Vec3| color.is_finite() && color.min_element() >= 0.0;
        let is_fog = |fog: Fog| {
            is_color(fog.color)
                && fog.half_distance.recip().is_finite()
                && fog.half_distance > 0.0
                && fog.start.is_finite()
        };
        let colors =
            [self.sun_color, self.sky_color, self.ground_color, Vec3::splat(self.exposure)];
        let cause = if !self.to_sun.is_finite() || !self.up.is_finite() {
            Some("the sun and the sky each need a direction")
        } else if !colors.into_iter().all(is_color) {
            Some("its colours and its exposure must be finite, and 0 or more")
        } else if ![self.light_scale, self.environment_scale]
            .iter()
            .all(|it| (0.0..=1e12).contains(it))
        {
            Some("its scales of the lights and the environment must be from 0 to 1e12")
        } else if !self.environment_rotation.is_finite() {
            Some("its environment needs a rotation that is finite and not zero")
        } else if !self.fog.is_none_or(is_fog) {
            Some("its fog needs a colour of 0 or more, a half distance above 0 and a finite start")
        } else {
            self.shadows.and_then(|shadows| shadows.fault(limits))
        };
        cause.map_or(Ok(self), |cause| Err(RenderError::InvalidLighting(cause)))
    }
}
