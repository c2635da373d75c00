//! What a renderer drew.

use throng_crowd::UnitId;
use throng_gpu::{PassTime, ViewId};

/// The newest frame that the GPU has finished.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RenderStats {
    /// Which call of `prepare` this is about, counting from 1; 0 until one has come back.
    pub frame: u64,
    /// Over all views but the depth-only ones. A unit is visible if it is in any, at the finest level that it has in any.
    pub units: UnitCounts,
    /// Each view's own figures, in the order that they were given.
    pub views: Vec<ViewStats>,
    /// Units in a fade.
    pub fading_units: usize,
    /// Blended units that the pose pass took.
    pub posed_units: usize,
    /// Those that it left to the bone texture for lack of [budget](crate::Renderer::set_pose_budget).
    pub pose_overflow: usize,
    /// Blended units that the device had no room for. Each shows only the clip that it plays or
    /// fades to.
    pub blend_overflow: usize,
    /// Units whose motion vectors hold only the camera's motion, since the crowd is past
    /// [`max_units`](crate::Renderer::max_units).
    pub motion_overflow: usize,
    /// Point and spot lights.
    pub lights: usize,
    /// Those of them that are not black, nor out with a hidden or despawned unit.
    pub shining_lights: usize,
    /// Those that were dimmed or brightened, since more than the
    /// [budget](crate::Renderer::set_light_budget) overlapped there.
    pub thinned_lights: usize,
    /// Pipelines that the renderer has compiled so far. A frame that adds one has a hitch.
    pub compiled_pipelines: usize,
    /// Indirect instanced draws over all views and cascades. They follow the models and their levels, never the
    /// units. The compute rasteriser adds one draw to each view that uses it.
    pub draws: usize,
    /// Bytes of units, tables and uniforms sent to the GPU. Models are not counted.
    pub upload_bytes: u64,
    /// What models took of the [upload budget](crate::Renderer::set_upload_budget).
    pub model_upload_bytes: u64,
    /// Models that are not [ready](crate::Renderer::is_model_ready) yet.
    pub loading_models: usize,
    /// GPU memory that the renderer holds.
    pub memory: GpuMemory,
    /// GPU time of each kind of pass, from a frame or so earlier. Empty without timestamps.
    pub passes: Vec<PassTime>,
    /// The unit that [`ViewStats::sighting`] is about.
    pub watched: Option<UnitId>,
}

/// What became of the units. `visible + culled + too_far = total`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitCounts {
    /// All units, attachments and scattered models included.
    pub total: usize,
    /// Drawn.
    pub visible: usize,
    /// Outside the frustum, occluded, hidden or on other layers.
    pub culled: usize,
    /// Those of the culled that were occluded.
    pub occluded: usize,
    /// In the frustum, but past the draw distance.
    pub too_far: usize,
    /// Visible units at each level, finest first.
    pub levels: Vec<usize>,
}

/// One view's figures.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewStats {
    /// Which view.
    pub id: ViewId,
    /// What became of the units in it.
    pub units: UnitCounts,
    /// Triangles of the visible units at their levels.
    pub triangles: u64,
    /// Vertices of the visible units at their levels.
    pub vertices: u64,
    /// Visible units that the compute rasteriser drew.
    pub compute_units: usize,
    /// Units that the hardware drew because the compute rasteriser had run out of pixel ids.
    pub compute_overflow: usize,
    /// Units drawn into its shadow cascades, each once for every cascade that it is in.
    pub shadow_casters: usize,
    /// Those of them that the compute rasteriser drew.
    pub shadow_compute_units: usize,
    /// Their triangles.
    pub shadow_triangles: u64,
    /// What became of the [watched](crate::Renderer::watch) unit.
    pub sighting: Option<Sighting>,
    /// Its [budget](throng_gpu::View::triangle_budget), if it has one.
    pub triangle_budget: Option<u32>,
    pub(crate) budget_steps: u32,
}

impl ViewStats {
    /// The steps of [level bias](throng_gpu::View::level_bias) that its triangle budget added.
    pub fn budget_bias(&self) -> f32 {
        self.budget_steps as f32 / super::BUDGET_STEPS_PER_BIAS as f32
    }
}

/// What became of one unit in one view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sighting {
    /// It was drawn, at this level.
    Visible(usize),
    /// It was outside the frustum, hidden or on other layers.
    Culled,
    /// It was behind something.
    Occluded,
    /// It was past the draw distance.
    TooFar,
}

/// GPU memory by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuMemory {
    /// What grows with units, views and lights.
    pub unit_bytes: u64,
    /// Meshes, bone matrices, textures and tables.
    pub model_bytes: u64,
    /// What grows with pixels: the compute rasteriser's targets, depth pyramids and shadow maps.
    pub target_bytes: u64,
}

impl GpuMemory {
    /// All kinds together.
    pub fn total_bytes(&self) -> u64 {
        self.unit_bytes + self.model_bytes + self.target_bytes
    }
}

/// GPU memory that one model takes, by kind. See [`ModelMemory::of`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelMemory {
    /// Its levels, as both rasterisers read them, and its tables.
    pub mesh_bytes: u64,
    /// Its rows of the bone texture.
    pub bone_texture_bytes: u64,
    /// Its images with their mip levels. Models that have the same image share it.
    pub texture_bytes: u64,
}

impl ModelMemory {
    /// All kinds together.
    pub fn total_bytes(&self) -> u64 {
        self.mesh_bytes + self.bone_texture_bytes + self.texture_bytes
    }
}
