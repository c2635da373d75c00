//! How the sun's shadows are drawn.

const MAX_CASCADES: usize = 4;

/// How the sun's shadows are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadows {
    pub(crate) distance: f32,
    pub(crate) cascades: usize,
    pub(crate) resolution: u32,
    pub(crate) max_error_texels: f32,
    pub(crate) bias_texels: f32,
}

impl Default for Shadows {
    /// Four cascades of 2048 by 2048 texels, reaching 200 world units.
    fn default() -> Self {
        Self {
            distance: 200.0,
            cascades: MAX_CASCADES,
            resolution: 2048,
            max_error_texels: 2.0,
            bias_texels: 2.0,
        }
    }
}

impl Shadows {
    /// Shadows show this far ahead of the eye, and fade over the last tenth. What casts them may
    /// lie up to four times as far again towards the sun.
    #[must_use]
    pub fn distance(self, world_units: f32) -> Self {
        Self { distance: world_units, ..self }
    }

    /// Each view has this many maps, from 1 to 4. In perspective, each reaches three times as far
    /// as the one before it.
    #[must_use]
    pub fn cascades(self, cascades: usize) -> Self {
        Self { cascades, ..self }
    }

    /// Each map has this many texels a side.
    #[must_use]
    pub fn resolution(self, texels: u32) -> Self {
        Self { resolution: texels, ..self }
    }

    /// Each unit casts at the coarsest level whose error is within this. The default is 2.
    #[must_use]
    pub fn max_error(self, texels: f32) -> Self {
        Self { max_error_texels: texels, ..self }
    }

    /// A caster must be this far above a surface to shade it. The default is 2. Less than the
    /// [error](Self::max_error) lets units blotch themselves; more parts shadows from their feet.
    #[must_use]
    pub fn bias(self, texels: f32) -> Self {
        Self { bias_texels: texels, ..self }
    }

    pub(crate) fn fault(&self, limits: &wgpu::Limits) -> Option<&'static str> {
        let checks = [
            ((1e-6..1e12).contains(&self.distance), "its shadows need a finite distance above 0"),
            ((1..=MAX_CASCADES).contains(&self.cascades), "its shadows need 1 to 4 cascades"),
            (
                (64..=limits.max_texture_dimension_2d).contains(&self.resolution),
                "its shadows need a resolution from 64 to the device's largest texture",
            ),
            (
                [self.max_error_texels, self.bias_texels].iter().all(|x| (0.0..1e6).contains(x)),
                "its shadows need a finite error and bias of 0 or more",
            ),
        ];
        checks.into_iter().find(|(holds, _)| !holds).map(|(_, cause)| cause)
    }
}
