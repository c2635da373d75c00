//! What a host can set on a renderer: targets, light, materials and the rasteriser.

use throng_asset::data::Facing;
use throng_crowd::ModelId;
use throng_gpu::ViewId;

use super::Renderer;
use crate::api::{Lighting, Raster, RendererOptions, Result, Show};
use crate::material::{Material, MaterialDescriptor};
use crate::passes::hardware;
use crate::resident::Needs;

impl Renderer {
    /// The kind of pass that it draws in.
    pub fn options(&self) -> RendererOptions {
        self.state.context.options
    }

    /// Changes the kind of pass, and keeps all that is on the GPU. No view can be drawn until the
    /// next [`prepare`](Self::prepare).
    pub fn set_options(&mut self, options: RendererOptions) -> Result<()> {
        options.check(self.state.context.device())?;
        self.state.context.options = options;
        self.state.scene.views.close();
        self.state.tuning.interrupt();
        Ok(())
    }

    /// The light.
    pub fn lighting(&self) -> Lighting {
        self.state.lightings.usual
    }

    /// Changes the light from the next [`prepare`](Self::prepare) on.
    pub fn set_lighting(&mut self, lighting: Lighting) -> Result<()> {
        self.state.lightings.usual = lighting.checked(&self.state.context.device().limits())?;
        Ok(())
    }

    /// The light in the views that have this id.
    pub fn view_lighting(&self, view: ViewId) -> Lighting {
        self.state.lightings.of(view)
    }

    /// Gives the views that have this id a light of their own, shadows and fog included, or with
    /// none the renderer's again.
    pub fn set_view_lighting(
        &mut self,
        view: ViewId,
        lighting: impl Into<Option<Lighting>>,
    ) -> Result<()> {
        let (limits, by_view) =
            (self.state.context.device().limits(), &mut self.state.lightings.by_view);
        match lighting.into() {
            Some(lighting) => by_view.insert(view, lighting.checked(&limits)?),
            None => by_view.remove(&view),
        };
        Ok(())
    }

    /// Which rasteriser is asked for.
    pub fn raster(&self) -> Raster {
        self.state.raster
    }

    /// Chooses the rasteriser from the next [`prepare`](Self::prepare) on.
    pub fn set_raster(&mut self, raster: Raster) {
        self.state.raster = raster;
    }

    /// Whether the device has what the compute rasteriser needs, which every device has. Without
    /// 64-bit atomics it takes two passes instead of one.
    pub fn has_compute_raster(&self) -> bool {
        true
    }

    /// Whether [`Raster::Auto`] is still measuring the device, which adds a little to each frame.
    pub fn is_calibrating(&self) -> bool {
        self.state.raster == Raster::Auto && self.state.tuning.is_measuring()
    }

    /// Lowers the number of jobs that the compute rasteriser takes on for a view, so that tests
    /// can reach its overflow.
    #[doc(hidden)]
    pub fn limit_compute_jobs(&mut self, jobs: u32) {
        self.state.scene.views.job_limit = self.state.scene.views.job_limit.min(jobs);
    }

    /// What the colour pass shows.
    pub fn show(&self) -> Show {
        self.state.show
    }

    /// Turns a debug view on or off from the next [`prepare`](Self::prepare) on.
    pub fn set_show(&mut self, show: Show) {
        self.state.show = show;
    }

    /// The layout of the bind group that [`lighting_wgsl`](crate::lighting_wgsl) reads.
    pub fn lighting_layout(&self) -> &wgpu::BindGroupLayout {
        self.state.context.light_bindings.layout()
    }

    /// That bind group, for a view of the last [`prepare`](Self::prepare).
    pub fn lighting_bind_group(&self, view: ViewId) -> Result<&wgpu::BindGroup> {
        self.state.scene.views.lighting_bind_group(view)
    }

    /// Checks and compiles a material. An error in its WGSL comes back with its line.
    pub fn create_material(&self, descriptor: MaterialDescriptor) -> Result<Material> {
        let (context, target) = (&self.state.context, self.options().target());
        let material = Material::new(self.state.scene.resident.builtin_material(), descriptor)?;
        // The device finds what does not fit the targets, the layout or itself.
        hardware::pipelines(context, &material, target, Facing::Front, Needs::default())?;
        Ok(material)
    }

    /// Gives a model's units a material from the next [`prepare`](Self::prepare) on, or with none
    /// the [default](Self::set_default_material) again.
    pub fn set_material(&mut self, model: ModelId, material: Option<&Material>) -> Result<()> {
        let material = self.own_material(material)?;
        self.state.scene.resident.assignment.set(model, material);
        Ok(())
    }

    /// The same for every model that has none of its own. With none, that is the built-in look.
    pub fn set_default_material(&mut self, material: Option<&Material>) -> Result<()> {
        let material = self.own_material(material)?;
        self.state.scene.resident.assignment.set_default(material);
        Ok(())
    }

    /// Draws only the units of a view that have this material, into a pass with its targets.
    pub fn draw_material(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        view: ViewId,
        material: &Material,
    ) -> Result<()> {
        self.state.scene.draw(pass, &self.state.context, view, None, Some(material))
    }

    fn own_material(&self, material: Option<&Material>) -> Result<Option<Material>> {
        let builtin = self.state.scene.resident.builtin_material();
        material.map_or(Ok(()), |material| material.check_owner(builtin))?;
        Ok(material.cloned())
    }
}
