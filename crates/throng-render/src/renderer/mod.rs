//! The renderer that a host holds.

mod anchors;
mod customize;
mod external;
mod inspect;
mod streaming;

use throng_crowd::{Crowd, UnitId};
use throng_gpu::internal::{Compiler, Recorder, Timer, Uploader};
use throng_gpu::{View, ViewId};

use crate::api::{Lighting, Pass, Raster, RenderStats, RendererOptions, Result, Show, UnitCounts};
use crate::context::Context;
use crate::frame::Scene;
use crate::material::Material;
use crate::readback::{Capturer, Picker, StatsReader};
use crate::resident::max_slots;
use crate::tuning::Tuning;
use crate::views::{FrameSettings, HostDepth, ShadowCascade};

/// Draws a [`Crowd`] inside the host's own passes.
///
/// The host owns the device, the targets and the submit. Nothing here waits for the GPU. Each
/// renderer keeps its own place in a crowd's changes, so several can draw one crowd.
pub struct Renderer {
    uploader: Uploader,
    timer: Timer,
    state: State,
}

/// All of a renderer that a [`Recorder`] does not borrow.
struct State {
    context: Context,
    scene: Scene,
    lighting: Lighting,
    show: Show,
    raster: Raster,
    tuning: Tuning,
    host_depths: Vec<HostDepth>,
    watched: Option<UnitId>,
    stats: StatsReader,
    capturer: Option<Capturer>,
    picker: Option<Picker>,
    frame: u64,
    max_units: usize,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer")
            .field("options", &self.state.context.options)
            .finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer for a kind of render pass. Each pipeline is compiled when it is first needed.
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Result<Self> {
        options.check(device)?;
        let context = Context::new(Compiler::new(device, None), options);
        let state = State {
            scene: Scene::new(&context, &Material::builtin()),
            tuning: Tuning::new(&context),
            context,
            show: Show::default(),
            lighting: Lighting::default(),
            raster: Raster::default(),
            host_depths: Vec::new(),
            watched: None,
            stats: StatsReader::default(),
            capturer: None,
            picker: None,
            frame: 0,
            max_units: usize::try_from(max_slots(&device.limits())).unwrap_or(usize::MAX),
        };
        Ok(Self { uploader: Uploader::default(), timer: Timer::new(device), state })
    }

    /// Uploads the crowd's changes, and records all that must run before `views` are drawn.
    ///
    /// Submit `encoder` before the next call, or else call [`resync`](Self::resync). After an
    /// error the encoder can still be submitted, but no view can be drawn.
    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        views: &[View],
    ) -> Result<()> {
        self.record(device, queue, encoder, |state, recorder| state.prepare(recorder, crowd, views))
    }

    /// Draws a view of the last [`prepare`](Self::prepare) into the pass's viewport.
    ///
    /// Models whose material has targets of its own are left out. It leaves the pass with its own
    /// pipeline, bind groups, index buffer and vertex buffers.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: ViewId) -> Result<()> {
        let context = &self.state.context;
        self.state.scene.draw(pass, context, view, context.options.target(), None)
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
        let context = &self.state.context;
        let target = kind.target(context.device(), &context.options)?;
        self.state.scene.draw(pass, context, view, target, None)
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
        self.record(device, queue, encoder, |state, recorder| {
            state.scene.views.open_shadows(recorder, &state.context, &state.lighting, views)
        })
    }

    /// The bytes of joint matrices that the pose pass may write each frame.
    pub fn pose_budget(&self) -> u64 {
        self.state.scene.resident.pose_budget_bytes
    }

    /// Limits the pose pass to this many bytes of joint matrices a frame, at 48 a joint. The
    /// default is 32 MiB, and only what the blended units need is allocated.
    ///
    /// Past it, the smallest units are mixed from the bone texture, without their layers and
    /// turned joints, and counted in [`RenderStats::pose_overflow`].
    pub fn set_pose_budget(&mut self, bytes: u64) {
        self.state.scene.resident.pose_budget_bytes = bytes;
    }

    /// The largest crowd capacity that the device can hold, for `Crowd::set_capacity_limit`.
    pub fn max_units(&self) -> usize {
        self.state.max_units
    }

    /// Has the next [`prepare`](Self::prepare) cull a view's units against the host's own depth.
    ///
    /// `depth` must hold this frame's walls and terrain by then, with the view's top left corner
    /// at `origin_px`. It is a view of the depth alone, of a texture with `TEXTURE_BINDING` usage
    /// and one sample. A renderer with MSAA ignores it.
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
    /// indexed by `UnitId::index`. It is replaced, with its contents, when the crowd grows. The
    /// crowd never sees what the GPU writes: its queries go on using the transforms that it was
    /// given, and giving it one overwrites the GPU's.
    pub fn transform_buffer(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
    ) -> Result<&wgpu::Buffer> {
        self.record(device, queue, encoder, |state, recorder| state.scene.upload(recorder, crowd))?;
        Ok(self.state.scene.resident.transform_buffer())
    }

    /// Has the next [`prepare`](Self::prepare) upload everything, because an encoder that this
    /// renderer recorded into was dropped instead of submitted.
    pub fn resync(&mut self) {
        self.state.scene.resident.forget();
        self.state.scene.views.shadow_maps.forget();
        self.state.scene.views.close();
        self.timer.discard();
        self.state.tuning.interrupt();
    }

    /// Runs `work`, and closes its uploads whether or not it fails.
    fn record<T>(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        work: impl FnOnce(&mut State, &mut Recorder<'_>) -> Result<T>,
    ) -> Result<T> {
        let result = work(
            &mut self.state,
            &mut Recorder {
                device,
                queue,
                encoder,
                uploader: &mut self.uploader,
                timer: &mut self.timer,
            },
        );
        self.uploader.finish(encoder);
        result
    }
}

impl State {
    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        crowd: &Crowd,
        views: &[View],
    ) -> Result<()> {
        self.frame += 1;
        recorder.timer.collect(recorder.device, recorder.queue, recorder.encoder);
        let host_depths = std::mem::take(&mut self.host_depths);
        self.scene.upload(recorder, crowd)?;
        let settings = FrameSettings {
            lighting: self.lighting,
            show: self.show,
            costs: self.tuning.costs(
                recorder,
                &self.context,
                self.raster,
                &self.scene.resident,
                views,
            )?,
            host_depths: &host_depths,
        };
        self.scene.prepare(recorder, &self.context, views, &settings)?;

        let known = RenderStats {
            frame: self.frame,
            units: UnitCounts { total: crowd.len(), ..UnitCounts::default() },
            fading_units: crowd.fading_count(),
            draws: self.scene.views.lists.draw_count(),
            upload_bytes: recorder.uploader.end_frame(),
            model_upload_bytes: self.scene.resident.models.end_frame(),
            loading_models: self.scene.resident.models.loading().len(),
            memory: self.scene.gpu_memory(),
            watched: self.watched.filter(|&unit| crowd.contains(unit)),
            ..RenderStats::default()
        };
        self.stats.read(recorder, &self.scene, known);
        Ok(())
    }
}
