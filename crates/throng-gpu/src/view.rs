//! A camera and its viewport.

use glam::{DMat4, DVec4, Mat4, UVec2, Vec2, Vec3, Vec4};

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
    pub depth_mode: Option<DepthMode>,
    pub jitter_px: Vec2,
    pub culling_camera: Option<(Mat4, Mat4)>,
}

/// A view in relative space: the world, moved so that the eye is its origin.
#[derive(Clone, Copy, Debug)]
pub struct ViewGeometry {
    /// In the world.
    pub eye: Vec3,
    /// The projection, precise however far the eye is from the world's origin.
    pub clip_from_relative: Mat4,
    /// Of unit normal and positive inside. The near plane is last.
    pub planes: [Vec4; 6],
    /// A point's clip-space W in the camera that chooses levels.
    pub w_row: Vec4,
    /// Pixels that one world unit spans at a clip-space W of 1.
    pub pixels_per_unit: f32,
}

impl View {
    /// A view that fills a viewport of `size_px`, wherever the host puts that.
    ///
    /// The projection may be perspective or orthographic, with or without a far plane, and maps
    /// depth to the range from 0 to 1 as `glam::camera::rh::proj::directx` does.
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
            depth_mode: None,
            jitter_px: Vec2::ZERO,
            culling_camera: None,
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

    /// Says which end of this view's depth range is near, if that differs from the renderer's.
    #[must_use]
    pub fn depth_mode(mut self, mode: DepthMode) -> Self {
        self.settings.depth_mode = Some(mode);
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

    /// For Throng's own crates. The error says what makes the view unusable.
    #[doc(hidden)]
    pub fn geometry(&self, depth: DepthMode) -> Result<ViewGeometry, &'static str> {
        let own = self.own_geometry(depth)?;
        let Some((view_from_world, clip_from_view)) = self.settings.culling_camera else {
            return Ok(own);
        };
        let culling = Self { view_from_world, clip_from_view, ..*self }.own_geometry(depth)?;
        let clip_from_relative =
            own.clip_from_relative * Mat4::from_translation(culling.eye - own.eye);
        Ok(ViewGeometry { clip_from_relative, ..culling })
    }

    fn own_geometry(&self, depth: DepthMode) -> Result<ViewGeometry, &'static str> {
        let settings = &self.settings;
        let depth = settings.depth_mode.unwrap_or(depth);
        let (view, projection) = (self.view_from_world.as_dmat4(), self.clip_from_view.as_dmat4());
        for (holds, cause) in [
            (
                view.is_finite() && view.determinant() != 0.0,
                "its view matrix is not finite and invertible",
            ),
            (
                projection.is_finite() && projection.determinant() != 0.0,
                "its projection is not finite and invertible",
            ),
            (settings.size_px.min_element() > 0, "it has no pixels"),
            (settings.draw_distance >= 0.0, "its draw distance is negative or NaN"),
            (settings.max_error_px >= 0.0, "its error is negative or NaN"),
            (settings.jitter_px.is_finite(), "its jitter is not finite"),
            (settings.level_bias.abs() <= 32.0, "its level bias is not from -32 to 32"),
            (
                settings.occluder_size_px.is_none_or(|size| size >= 0.0),
                "its occluder size is negative or NaN",
            ),
        ] {
            if !holds {
                return Err(cause);
            }
        }

        let eye = view.inverse().w_axis.truncate().as_vec3();
        let clip_from_relative = projection * view * DMat4::from_translation(eye.as_dvec3());
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
        let (near, far) = if depth == DepthMode::Standard { (z, w - z) } else { (w - z, z) };
        // In perspective, the near plane must face away from the eye.
        if near.truncate().dot(w.truncate()) < 0.0 || near.truncate().length() == 0.0 {
            return Err("its projection does not match the renderer's depth mode");
        }
        let unit_plane = |plane: DVec4| match plane.truncate().length() {
            length if length > plane.w.abs() * 1e-30 => (plane / length).as_vec4(),
            _ => Vec4::new(0.0, 0.0, 0.0, f32::MAX),
        };
        let view_scale = view.x_axis.truncate().length() as f32;
        let zoom = Vec2::new(
            self.clip_from_view.x_axis.truncate().truncate().length(),
            self.clip_from_view.y_axis.truncate().truncate().length(),
        );
        Ok(ViewGeometry {
            eye,
            clip_from_relative: clip_from_relative.as_mat4(),
            planes: [w + x, w - x, w + y, w - y, far, near].map(unit_plane),
            w_row: w.as_vec4(),
            pixels_per_unit: (zoom * settings.size_px.as_vec2()).max_element() * 0.5 * view_scale,
        })
    }
}
