//! The renderer that a host holds.

use throng_crowd::{Crowd, UnitId};
use throng_gpu::internal::{Recorder, Timer, Uploader};
use throng_gpu::{PassTimer, View, ViewId};

use crate::capture::Capturer;
use crate::error::Result;
use crate::occlusion::HostDepth;
use crate::programs::Programs;
use crate::raster::{Calibration, Costs, pixel_count};
use crate::scene::{FrameSettings, Scene, max_slots};
use crate::stats::StatsReader;
use crate::{Lighting, MeshCapture, Raster, RendererOptions, Stats, UnitCounts};

/// With fewer triangles than this for each pixel, no device gains enough to be worth measuring.
const CALIBRATION_TRIANGLES_PER_PX: f32 = 1.0 / 64.0;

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
    programs: Programs,
    scene: Scene,
    lighting: Lighting,
    raster: Raster,
    tuning: Tuning,
    host_depths: Vec<HostDepth>,
    watched: Option<UnitId>,
    stats: StatsReader,
    capturer: Option<Capturer>,
    frame: u64,
    max_units: usize,
}

/// How far [`Raster::Auto`] has got.
enum Tuning {
    NotStarted,
    Measuring(Box<Calibration>),
    Done(Costs),
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer")
            .field("options", &self.state.programs.options)
            .finish_non_exhaustive()
    }
}

impl Renderer {
    /// Compiles the pipelines for a kind of render pass.
    pub fn new(device: &wgpu::Device, options: RendererOptions) -> Result<Self> {
        options.check(device)?;
        let programs = Programs::new(device, options);
        let can_measure = programs.compute.is_some()
            && device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let state = State {
            scene: Scene::new(device, &programs),
            programs,
            lighting: Lighting::default(),
            raster: Raster::default(),
            tuning: if can_measure { Tuning::NotStarted } else { Tuning::Done(Costs::RULE) },
            host_depths: Vec::new(),
            watched: None,
            stats: StatsReader::default(),
            capturer: None,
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
    /// It leaves the pass with its own pipeline, bind group 0, index buffer and vertex buffers.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, view: ViewId) -> Result<()> {
        self.state.scene.draw(pass, &self.state.programs, view)
    }

    /// The figures of the newest frame that the GPU has finished.
    pub fn stats(&self) -> Stats {
        Stats { passes: self.timer.latest(), ..self.state.stats.latest() }
    }

    /// Has the statistics say what becomes of this unit in each view.
    pub fn watch(&mut self, unit: impl Into<Option<UnitId>>) {
        self.state.watched = unit.into();
    }

    /// Timestamps that put one of the host's passes into [`Stats::passes`], if the device has any.
    ///
    /// The pass must be recorded with them, after this frame's [`prepare`](Self::prepare).
    pub fn time_pass(&mut self, name: &'static str) -> Option<PassTimer> {
        self.timer.time(name)
    }

    /// The light.
    pub fn lighting(&self) -> Lighting {
        self.state.lighting
    }

    /// Changes the light from the next [`prepare`](Self::prepare) on.
    pub fn set_lighting(&mut self, lighting: Lighting) -> Result<()> {
        self.state.lighting = lighting.checked()?;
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

    /// Whether the device has what the compute rasteriser needs.
    pub fn has_compute_raster(&self) -> bool {
        self.state.programs.compute.is_some()
    }

    /// Whether [`Raster::Auto`] is still measuring the device, which adds a little to each frame.
    pub fn is_calibrating(&self) -> bool {
        self.state.raster == Raster::Auto && matches!(self.state.tuning, Tuning::Measuring(_))
    }

    /// Lowers the number of jobs that the compute rasteriser takes on for a view, so that tests
    /// can reach its overflow.
    #[doc(hidden)]
    pub fn limit_compute_jobs(&mut self, jobs: u32) {
        self.state.scene.job_limit = self.state.scene.job_limit.min(jobs);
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
        Ok(self.state.scene.crowd.units.transforms.records().buffer())
    }

    /// Reads one level of a shown unit back from the skinning shader, as the last
    /// [`prepare`](Self::prepare) posed it.
    pub fn capture_mesh(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        unit: UnitId,
        level: usize,
    ) -> Result<MeshCapture> {
        self.record(device, queue, encoder, |state, recorder| {
            let capturer =
                state.capturer.get_or_insert_with(|| Capturer::new(device, &state.programs));
            capturer.capture(recorder, &state.scene, crowd, unit, level)
        })
    }

    /// Has the next [`prepare`](Self::prepare) upload everything, because an encoder that this
    /// renderer recorded into was dropped instead of submitted.
    pub fn resync(&mut self) {
        self.state.scene.forget();
        self.timer.discard();
        if let Tuning::Measuring(_) = self.state.tuning {
            self.state.tuning = Tuning::NotStarted;
        }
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
            costs: self.costs(recorder, views)?,
            host_depths: &host_depths,
        };
        self.scene.prepare(recorder, &self.programs, views, &settings)?;

        let known = Stats {
            frame: self.frame,
            units: UnitCounts { total: crowd.len(), ..UnitCounts::default() },
            fading_units: crowd.fading_count(),
            draws: self.scene.culling.frame.draw_count as usize * views.len(),
            upload_bytes: recorder.uploader.end_frame(),
            memory: self.scene.gpu_memory(),
            watched: self.watched.filter(|&unit| crowd.contains(unit)),
            ..Stats::default()
        };
        self.stats.read(recorder, &self.scene, known);
        Ok(())
    }

    /// The costs that choose this frame's rasterisers, after any step of calibration.
    fn costs(&mut self, recorder: &mut Recorder<'_>, views: &[View]) -> Result<Costs> {
        match self.raster {
            Raster::Compute => return Ok(Costs::ALWAYS),
            Raster::Hardware => return Ok(Costs::NEVER),
            // The compute rasteriser gives all samples of a pixel one colour.
            _ if self.programs.options.sample_count > 1 => return Ok(Costs::NEVER),
            Raster::Rule => return Ok(Costs::RULE),
            Raster::Auto => {}
        }
        let is_busy = |view: &View| {
            self.scene.triangle_bound() as f32
                > CALIBRATION_TRIANGLES_PER_PX * pixel_count(view.size()) as f32
        };
        if matches!(self.tuning, Tuning::NotStarted) && views.iter().any(is_busy) {
            self.tuning =
                Tuning::Measuring(Box::new(Calibration::new(recorder.device, &self.programs)));
        }
        if let Tuning::Measuring(calibration) = &mut self.tuning
            && let Some(costs) = calibration.step(recorder, &self.programs)?
        {
            self.tuning = Tuning::Done(costs);
        }
        Ok(if let Tuning::Done(costs) = self.tuning { costs } else { Costs::RULE })
    }
}
