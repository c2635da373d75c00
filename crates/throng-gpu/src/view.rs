//! A camera and its viewport.

use glam::{Mat4, UVec2, Vec2};

/// Names a view from one frame to the next. The host picks the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ViewId(pub u32);

/// Which end of the depth range is near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DepthMode {
    /// Near is 0; the host clears depth to 1.
    #[default]
    Standard,
    /// Near is 1; the host clears depth to 0. With a float depth buffer, this is far more precise.
    Reversed,
}

impl DepthMode {
    /// The depth to clear to.
    pub fn clear_value(self) -> f32 {
        f32::from(self == Self::Standard)
    }

    /// The test that nearer surfaces pass, and those that a depth pre-pass has already drawn.
    pub fn compare(self) -> wgpu::CompareFunction {
        match self {
            Self::Standard => wgpu::CompareFunction::LessEqual,
            Self::Reversed => wgpu::CompareFunction::GreaterEqual,
        }
    }
}

/// One camera for one frame, with its own culling and its own levels of detail.
///
/// ```
/// # use throng_gpu::{View, ViewId};
/// use glam::Vec3;
/// use glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
///
/// let view_from_world = look_at_mat4(Vec3::new(0.0, 8.0, 20.0), Vec3::ZERO, Vec3::Y);
/// let clip_from_view = perspective(0.8, 1280.0 / 720.0, 0.1, 1000.0);
/// let view = View::new(ViewId(0), view_from_world, clip_from_view, [1280, 720]).draw_distance(500.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    id: ViewId,
    view_from_world: Mat4,
    clip_from_view: Mat4,
    settings: ViewSettings,
}

/// All of a [`View`] but its camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is documented at its builder")]
pub struct ViewSettings {
    pub size_px: UVec2,
    pub layers: u32,
    pub draw_distance: f32,
    pub max_error_px: f32,
    pub level_bias: f32,
    pub fixed_level: Option<usize>,
    pub culling: bool,
    pub occluder_size_px: Option<f32>,
    pub shadows: bool,
    pub depth_only: bool,
    pub surfaces_only: bool,
    pub depth_mode: Option<DepthMode>,
    pub jitter_px: Vec2,
    pub culling_camera: Option<(Mat4, Mat4)>,
    pub depth_range: [f32; 2],
    pub clamps_depth: bool,
    pub color_format: Option<wgpu::TextureFormat>,
    pub depth_format: Option<wgpu::TextureFormat>,
    pub sample_count: Option<u32>,
    pub triangle_budget: Option<u32>,
    pub supersamples: u32,
}

impl View {
    /// A view that fills a viewport of `size_px`, wherever the host puts that.
    ///
    /// The projection may be perspective or orthographic, with or without a far plane, and maps
    /// depth to the range from 0 to 1 as `glam::camera::rh::proj::directx` does. The camera
    /// may be mirrored or left-handed, and its near plane oblique. A view of no size draws nothing.
    pub fn new(id: ViewId, view_from_world: Mat4, clip_from_view: Mat4, size_px: [u32; 2]) -> Self {
        let settings = ViewSettings {
            size_px: size_px.into(),
            layers: u32::MAX,
            draw_distance: f32::MAX,
            max_error_px: 1.0,
            level_bias: 0.0,
            fixed_level: None,
            culling: true,
            occluder_size_px: None,
            shadows: true,
            depth_only: false,
            surfaces_only: false,
            depth_mode: None,
            jitter_px: Vec2::ZERO,
            culling_camera: None,
            depth_range: [0.0, 1.0],
            clamps_depth: false,
            color_format: None,
            depth_format: None,
            sample_count: None,
            triangle_budget: None,
            supersamples: 1,
        };
        Self { id, view_from_world, clip_from_view, settings }
    }

    /// Shows only what shares a layer with `mask`. The default is all layers.
    #[must_use]
    pub fn layers(mut self, mask: u32) -> Self {
        self.settings.layers = mask;
        self
    }

    /// Leaves out units whose middles are farther than this from the eye. By default none is.
    #[must_use]
    pub fn draw_distance(mut self, world_units: f32) -> Self {
        self.settings.draw_distance = world_units;
        self
    }

    /// Draws each unit at the coarsest level whose error is within this. The default is 1.
    #[must_use]
    pub fn max_error(mut self, pixels: f32) -> Self {
        self.settings.max_error_px = pixels;
        self
    }

    /// Each step above 0 chooses levels as if units were half as large, and each below as if twice.
    #[must_use]
    pub fn level_bias(mut self, steps: f32) -> Self {
        self.settings.level_bias = steps;
        self
    }

    /// Draws every unit at this level, or at its model's last if that has fewer.
    #[must_use]
    pub fn fixed_level(mut self, level: impl Into<Option<usize>>) -> Self {
        self.settings.fixed_level = level.into();
        self
    }

    /// Turning this off draws even what cannot be seen. The picture stays the same.
    #[must_use]
    pub fn culling(mut self, enabled: bool) -> Self {
        self.settings.culling = enabled;
        self
    }

    /// Lets units with a diagonal of at least this many pixels cull the units behind them.
    ///
    /// Their depth is drawn an extra time, which pays only where they form a closed front.
    #[must_use]
    pub fn occluder_size(mut self, pixels: impl Into<Option<f32>>) -> Self {
        self.settings.occluder_size_px = pixels.into();
        self
    }

    /// Turning this off spares a view, such as a minimap, the cascades of the lighting's shadows.
    #[must_use]
    pub fn shadows(mut self, enabled: bool) -> Self {
        self.settings.shadows = enabled;
        self
    }

    /// Makes it a light's view, for a shadow map of the host's own: it holds only the models that
    /// cast shadows, nothing in it is shaded, and it does not count as seeing a unit.
    #[must_use]
    pub fn depth_only(mut self, enabled: bool) -> Self {
        self.settings.depth_only = enabled;
        self
    }

    /// Makes it a view that the host lights itself, from `Pass::surfaces`. It has no colour pass, and
    /// the compute rasteriser works out surfaces in place of colours. It cannot be supersampled.
    #[must_use]
    pub fn surfaces_only(mut self, enabled: bool) -> Self {
        self.settings.surfaces_only = enabled;
        self
    }

    /// Says which end of this view's depth range is near, if that differs from the renderer's.
    #[must_use]
    pub fn depth_mode(mut self, mode: DepthMode) -> Self {
        self.settings.depth_mode = Some(mode);
        self
    }

    /// Says what the viewport's `min_depth` and `max_depth` are. The defaults are 0 and 1.
    #[must_use]
    pub fn depth_range(mut self, min: f32, max: f32) -> Self {
        self.settings.depth_range = [min, max];
        self
    }

    /// Has a [depth-only](Self::depth_only) view keep the casters in front of its near plane, at
    /// that plane's depth. Nothing in such a view is occluded.
    #[must_use]
    pub fn clamp_depth(mut self, enabled: bool) -> Self {
        self.settings.clamps_depth = enabled;
        self
    }

    /// Says what this view's colour target holds, if that differs from the renderer's.
    #[must_use]
    pub fn color_format(mut self, format: wgpu::TextureFormat) -> Self {
        self.settings.color_format = Some(format);
        self
    }

    /// Says what this view's depth target holds, if that differs from the renderer's.
    #[must_use]
    pub fn depth_format(mut self, format: wgpu::TextureFormat) -> Self {
        self.settings.depth_format = Some(format);
        self
    }

    /// Says how many samples this view's targets have (MSAA), if that differs from the renderer's.
    #[must_use]
    pub fn sample_count(mut self, sample_count: u32) -> Self {
        self.settings.sample_count = Some(sample_count);
        self
    }

    /// Has the compute rasteriser draw units with 4 or 16 samples a pixel, and blend them over what
    /// the host has drawn, by their coverage. The default is 1, which turns that off.
    ///
    /// It needs no MSAA, but the host must draw all that lies behind the crowd first, the sky too.
    #[must_use]
    pub fn supersample(mut self, samples: u32) -> Self {
        self.settings.supersamples = samples;
        self
    }

    /// Coarsens all units' levels evenly, as far as it takes to draw no more triangles than this.
    /// Each of the view's shadow cascades gets as many. By default there is no budget.
    ///
    /// No unit is dropped, so a view may pass it with every unit at its last level. A
    /// [fixed level](Self::fixed_level) ignores it.
    #[must_use]
    pub fn triangle_budget(mut self, triangles: impl Into<Option<u32>>) -> Self {
        self.settings.triangle_budget = triangles.into();
        self
    }

    /// Says that the projection shifts the picture this far right and down, as for temporal
    /// anti-aliasing. Motion vectors and shadow cascades leave the shift out.
    #[must_use]
    pub fn jitter(mut self, pixels: [f32; 2]) -> Self {
        self.settings.jitter_px = pixels.into();
        self
    }

    /// Culls and chooses levels as `other`'s camera would, so that one can fly round the result.
    /// The hardware draws all of such a view, and nothing in it is occluded.
    #[must_use]
    pub fn cull_as(mut self, other: &Self) -> Self {
        self.settings.culling_camera = Some((other.view_from_world, other.clip_from_view));
        self
    }

    /// The name that it was given.
    pub fn id(&self) -> ViewId {
        self.id
    }

    /// The camera's view matrix.
    pub fn view_from_world(&self) -> Mat4 {
        self.view_from_world
    }

    /// The camera's projection.
    pub fn clip_from_view(&self) -> Mat4 {
        self.clip_from_view
    }

    /// The viewport's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.settings.size_px.into()
    }

    /// For Throng's own crates.
    #[doc(hidden)]
    pub fn settings(&self) -> &ViewSettings {
        &self.settings
    }

    /// For Throng's own crates: whether it has no pixels.
    #[doc(hidden)]
    pub fn is_empty(&self) -> bool {
        self.settings.size_px.min_element() == 0
    }

    /// For Throng's own crates: itself, or for an empty view one pixel that sees nothing. A
    /// minimised window's projection is often NaN.
    #[doc(hidden)]
    #[must_use]
    pub fn or_blind(self) -> Self {
        if !self.is_empty() {
            return self;
        }
        let blind = Self::new(self.id, Mat4::IDENTITY, Mat4::IDENTITY, [1; 2]);
        blind.layers(0).shadows(false).depth_only(self.settings.depth_only)
    }
}
