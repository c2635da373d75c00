//! The renderer that a host holds.

mod anchors;
mod customize;
mod external;
mod inspect;
mod lights;
mod prepare;
mod streaming;
mod warm_up;

use throng_crowd::{Crowd, UnitId};
use throng_gpu::internal::{Compiler, HostGpu, Recorder, Recording};
use throng_gpu::{View, ViewId};

use crate::api::{Pass, Raster, RenderError, RenderStats, RendererOptions, Result, Show};
use crate::context::Context;
use crate::frame::Scene;
use crate::material::Material;
use crate::readback::{Capturer, Picker, StatsReader};
use crate::resident::max_units;
use crate::tuning::Tuning;
use crate::views::{HostDepth, Lightings, ShadowCascade, check_views};

/// Draws a [`Crowd`] inside the host's own passes.
///
/// The host owns the device, the targets and the submit. Nothing here waits for the GPU. Each
/// renderer keeps its own place in a crowd's changes, so several can draw one crowd.
///
/// ```
/// # use {throng_crowd::Crowd, throng_gpu::View, throng_render::*, wgpu::*};
/// # fn game(device: Device, queue: Queue, crowd: Crowd, view: View, targets: RenderPassDescriptor)
/// # -> Result<(), RenderError> {
/// let options = RendererOptions::new(TextureFormat::Rgba8UnormSrgb, TextureFormat::Depth32Float);
/// let mut renderer = Renderer::new(&device, options)?;
///
/// // Each frame:
/// let mut encoder = device.create_command_encoder(&Default::default());
/// renderer.prepare(&device, &queue, &mut encoder, &crowd, &[view])?;
/// renderer.draw(&mut encoder.begin_render_pass(&targets), view.id())?;
/// queue.submit([encoder.finish()]);
/// # Ok(())
/// # }
/// ```
pub struct Renderer {
    recording: Recording,
    state: State,
}

/// All of a renderer that a [`Recorder`] does not borrow.
struct State {
    context: Context,
    scene: Scene,
    lightings: Lightings,
    show: Show,
    raster: Raster,
    tuning: Tuning,
    host_depths: Vec<HostDepth>,
    watched: Option<UnitId>,
    stats: StatsReader,
    capturer: Option<Capturer>,
    picker: Option<Picker>,
    /// The figures that the last upload gave, and the number of the last frame.
    known: RenderStats,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer")
            .field("options", &self.state.context.options)
            .finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer for a kind of render pass. Each pipeline is compiled when it is first needed,
    /// or by [`warm_up`](Self::warm_up).
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Result<Self> {
        Self::with_compiler(Compiler::new(device, None), options)
    }

    /// As [`new`](Self::new), and its pipelines go through the host's cache.
    pub fn with_pipeline_cache(
        device: &wgpu::Device,
        options: RendererOptions,
        cache: &wgpu::PipelineCache,
    ) -> Result<Self> {
        Self::with_compiler(Compiler::new(device, Some(cache)), options)
    }

    fn with_compiler(compiler: Compiler, options: RendererOptions) -> Result<Self> {
        options.check(compiler.device())?;
        let create = || {
            let context = Context::new(compiler.clone(), options);
            let state = State {
                scene: Scene::new(&context, &Material::builtin()),
                tuning: Tuning::new(&context),
                context,
                show: Show::default(),
                lightings: Lightings::default(),
                raster: Raster::default(),
                host_depths: Vec::new(),
                watched: None,
                stats: StatsReader::default(),
                capturer: None,
                picker: None,
                known: RenderStats::default(),
            };
            Self { recording: Recording::new(&compiler), state }
        };
        compiler.checked(create).map_err(RenderError::UnsupportedDevice)
    }

    /// Draws a view of the last [`prepare`](Self::prepare) into the pass's viewport.
    ///
    /// Models whose material has targets of its own are left out. It leaves the pass with its own
    /// pipeline, bind groups, index buffer and vertex buffers.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: ViewId) -> Result<()> {
        self.state.scene.draw(pass, &self.state.context, view, None, None)
    }

    /// Draws all of a view's units into a pass of depth, normals, motion vectors or ids.
    ///
    /// Every pass gives a unit the same depth, so any can serve as another's depth pre-pass.
    pub fn draw_pass(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        view: ViewId,
        kind: Pass,
    ) -> Result<()> {
        self.state.scene.draw(pass, &self.state.context, view, Some(kind), None)
    }

    /// Clears the shadow maps of `views` and hands them out, nearest first for each view, so that
    /// the host can draw its own casters. None, if the lighting has no shadows.
    ///
    /// The next [`prepare`](Self::prepare) must have the same views and lighting. It adds the units.
    pub fn open_shadows(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        views: &[View],
    ) -> Result<Vec<ShadowCascade>> {
        let cameras = check_views(&self.state.context, &self.state.lightings, &[], views)?;
        self.record((device, queue, encoder), |state, recorder| {
            Ok(state.scene.views.shadow_maps.open(recorder, &cameras))
        })
    }

    /// How far between its last two ticks an interpolated crowd is drawn.
    pub fn tick_share(&self) -> f32 {
        self.state.scene.resident.tick_share
    }

    /// Draws a crowd that [is interpolated](throng_crowd::Crowd::set_interpolated) at this share of the
    /// way from its last tick but one to its last: the time that the game has left over, divided by a
    /// tick's. It is clamped to the range from 0 to 1, and is 1 at first.
    pub fn set_tick_share(&mut self, share: f32) {
        self.state.scene.resident.tick_share = if share < 1.0 { share.max(0.0) } else { 1.0 };
    }

    /// The bytes of joint matrices that the pose pass may write each frame.
    pub fn pose_budget(&self) -> u64 {
        self.state.scene.resident.pose_budget_bytes
    }

    /// Limits the pose pass to this many bytes of joint matrices a frame, at 48 a joint. The
    /// default is 32 MiB, and only what the blended units need is allocated.
    ///
    /// Past it, the smallest units are mixed from the bone texture, without their layers and
    /// the joints that the game moves, and counted in [`RenderStats::pose_overflow`].
    pub fn set_pose_budget(&mut self, bytes: u64) {
        self.state.scene.resident.pose_budget_bytes = bytes;
    }

    /// The largest crowd capacity that the device can hold with these options, in any number of
    /// views, for `Crowd::set_capacity_limit`.
    pub fn max_units(&self) -> usize {
        usize::try_from(max_units(&self.state.context)).unwrap_or(usize::MAX)
    }

    /// Has the next [`prepare`](Self::prepare) cull a view's units against the host's own depth.
    ///
    /// `depth` must hold this frame's walls and terrain by then, with the view's top left corner
    /// at `origin_px`. It is a view of the depth alone, of a texture with `TEXTURE_BINDING` usage.
    /// It is ignored unless it has as many samples as the view.
    pub fn occlude_with(
        &mut self,
        view: ViewId,
        depth: &wgpu::TextureView,
        origin_px: [u32; 2],
    ) -> Result<()> {
        self.state.host_depths.push(HostDepth::new(view, depth, origin_px)?);
        Ok(())
    }

    /// Uploads the crowd's changes ahead of [`prepare`](Self::prepare), and returns the units'
    /// transforms for the host's own compute pass to write before that.
    ///
    /// The buffer is an `array<ThrongTransform>` of [`TRANSFORM_WGSL`](crate::TRANSFORM_WGSL),
    /// indexed by `UnitId::index`. It is replaced, with its contents, when the crowd's size changes. The
    /// crowd never sees what the GPU writes: its queries go on using the transforms that it was
    /// given, and giving it one overwrites the GPU's.
    pub fn transform_buffer(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
    ) -> Result<&wgpu::Buffer> {
        self.upload(device, queue, encoder, crowd)?;
        Ok(self.state.scene.resident.transform_buffer())
    }

    /// Has the next [`prepare`](Self::prepare) upload everything. The renderer does this by itself
    /// once an encoder that it recorded into has been dropped instead of submitted.
    pub fn resync(&mut self) {
        self.state.scene.forget();
        self.recording.timer.discard();
        self.state.tuning.interrupt();
    }

    /// Runs `work` with the host's encoder.
    fn record<T>(
        &mut self,
        gpu: HostGpu<'_>,
        work: impl FnOnce(&mut State, &mut Recorder<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.recording.take_dropped() {
            self.resync();
        }
        let result = self.recording.record(gpu, |recorder| work(&mut self.state, recorder));
        result.map_err(RenderError::Device).inspect_err(|_| self.resync())?
    }
}
