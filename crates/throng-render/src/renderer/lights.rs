//! Point and spot lights, and the environment.

use super::Renderer;
use crate::api::{Environment, Light, LightId, RenderError, Result};
use crate::passes::environment::EnvironmentFilter;
use crate::resident::max_lights;

impl Renderer {
    /// Adds a light, from the next [`prepare`](Self::prepare) on.
    pub fn add_light(&mut self, light: Light) -> Result<LightId> {
        self.state.scene.lights.add(light, &self.state.context.device().limits())
    }

    /// A light as it was last set.
    pub fn light(&self, id: LightId) -> Result<Light> {
        self.state.scene.lights.get(id)
    }

    /// Replaces a light.
    pub fn set_light(&mut self, id: LightId, light: Light) -> Result<()> {
        self.state.scene.lights.set(id, light)
    }

    /// Removes a light. One whose unit has been despawned is out, but stays until this is called.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.state.scene.lights.remove(id)
    }

    /// Every light.
    pub fn lights(&self) -> impl Iterator<Item = LightId> {
        self.state.scene.lights.ids()
    }

    /// The most lights that the device can hold: 262,144 on WebGPU's default limits.
    pub fn max_lights(&self) -> usize {
        max_lights(&self.state.context.device().limits()) as usize
    }

    /// How many lights may overlap before they are thinned.
    pub fn light_budget(&self) -> u32 {
        self.state.scene.lights.budget
    }

    /// Sets that, from 1 to 1,024. The default is 128.
    ///
    /// Where more lights of a like range and brightness overlap, some fade out and the others brighten
    /// to make up for them. [`RenderStats::thinned_lights`](crate::RenderStats::thinned_lights) counts both.
    pub fn set_light_budget(&mut self, lights: u32) -> Result<()> {
        if !(1..=1024).contains(&lights) {
            return Err(RenderError::InvalidLighting("the light budget must be from 1 to 1,024"));
        }
        self.state.scene.lights.budget = lights;
        Ok(())
    }

    /// The environment, if it has one.
    pub fn environment(&self) -> Option<&Environment> {
        self.state.scene.environment.as_ref().map(EnvironmentFilter::source)
    }

    /// Has an environment give the ambient light and the reflections, or with none the
    /// [sky's and the ground's colours](crate::Lighting::sky_and_ground) again.
    ///
    /// The next [`prepare`](Self::prepare) reads and blurs it. Set a cube map again whenever its
    /// texels change, and do not destroy it while it is set.
    pub fn set_environment(&mut self, environment: Option<&Environment>) {
        self.state.scene.environment = environment.cloned().map(EnvironmentFilter::new);
    }

    /// For Throng's own crates: whether their pipelines need the code for lights and an environment.
    #[doc(hidden)]
    pub fn has_lights(&self) -> bool {
        self.state.context.has_lights || self.state.scene.has_lights()
    }
}
