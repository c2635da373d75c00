//! A viewport and its cameras.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2};
use throng_gpu::internal::ANCHOR_BYTES;
use throng_gpu::{DepthMode, View, ViewId};

use crate::records::ViewRecord;
use crate::{GroundHeights, Rect, SpriteOptions};

/// Looks at the world and overlap layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera2d {
    center: Vec2,
    zoom: f32,
    rotation: f32,
}

impl Camera2d {
    /// Shows `center` in the middle of the view, one point to a unit.
    pub fn new(center: impl Into<Vec2>) -> Self {
        Self { center: center.into(), zoom: 1.0, rotation: 0.0 }
    }

    /// Makes a unit this many points long.
    #[must_use]
    pub fn zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    /// Turns the camera clockwise, and so the picture the other way.
    #[must_use]
    pub fn rotation(self, radians: f32) -> Self {
        Self { rotation: radians, ..self }
    }

    fn turn(self) -> Vec2 {
        Vec2::from_angle(-self.rotation) * self.zoom
    }
}

/// One viewport for one frame.
#[derive(Clone, Debug)]
pub struct SpriteView {
    id: ViewId,
    size_px: UVec2,
    scale_factor: f32,
    camera: Option<Camera2d>,
    options: Option<SpriteOptions>,
    pub(crate) scene: Option<View>,
    pub(crate) anchors: Option<wgpu::Buffer>,
    pub(crate) ground: Option<GroundHeights>,
}

impl SpriteView {
    /// A view that fills a viewport of `size_px`, wherever the host puts that. Until it has a
    /// camera, the world's coordinates are the screen's.
    pub fn new(id: ViewId, size_px: [u32; 2]) -> Self {
        let size_px = size_px.into();
        Self {
            id,
            size_px,
            scale_factor: 1.0,
            camera: None,
            options: None,
            scene: None,
            anchors: None,
            ground: None,
        }
    }

    /// A view with the id and size of a 3D one, whose camera, layers and draw distance its
    /// markers follow, and whose own formats and samples it takes. Other views show no markers.
    pub fn over(scene: &View) -> Self {
        Self { scene: Some(*scene), ..Self::new(scene.id(), scene.size()) }
    }

    /// Makes a point this many pixels long, as a window's DPI scale says.
    #[must_use]
    pub fn scale_factor(self, scale_factor: f32) -> Self {
        Self { scale_factor, ..self }
    }

    /// Sets the 2D camera.
    #[must_use]
    pub fn camera(self, camera: Camera2d) -> Self {
        Self { camera: Some(camera), ..self }
    }

    /// Says that this view is drawn in another kind of pass than the renderer's.
    #[must_use]
    pub fn options(self, options: SpriteOptions) -> Self {
        Self { options: Some(options), ..self }
    }

    /// Names the storage buffer in which markers find their [`Anchor`](crate::Anchor)s.
    #[must_use]
    pub fn anchors(self, buffer: &wgpu::Buffer) -> Self {
        Self { anchors: Some(buffer.clone()), ..self }
    }

    /// Has markers in [`MarkerSpace::Ground`](crate::MarkerSpace::Ground) follow the slope of these
    /// heights, wherever their anchors go. Each keeps its anchor's height over them.
    #[must_use]
    pub fn ground(self, heights: &GroundHeights) -> Self {
        Self { ground: Some(heights.clone()), ..self }
    }

    /// The name that it was given.
    pub fn id(&self) -> ViewId {
        self.id
    }

    /// The viewport's width and height in points.
    pub fn size_points(&self) -> Vec2 {
        self.size_px.as_vec2() / self.scale_factor
    }

    /// Where the 2D camera shows a place, in points.
    pub fn screen_from_world(&self, place: Vec2) -> Vec2 {
        let camera = self.camera_or_default();
        self.size_points() / 2.0 + camera.turn().rotate(place - camera.center)
    }

    /// The place that the 2D camera shows at a point, such as the pointer's.
    pub fn world_from_screen(&self, point: Vec2) -> Vec2 {
        let camera = self.camera_or_default();
        let from_middle = (point - self.size_points() / 2.0) / camera.zoom;
        camera.center + Vec2::from_angle(camera.rotation).rotate(from_middle)
    }

    /// Holds all that the 2D camera shows.
    pub fn visible_world(&self) -> Rect {
        let screen = Rect::new(Vec2::ZERO, self.size_points());
        Rect::around(screen.corners().map(|corner| self.world_from_screen(corner)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.size_px.min_element() == 0
    }

    /// Of its pass, given the renderer's.
    pub(crate) fn options_or(&self, usual: SpriteOptions) -> SpriteOptions {
        self.options.unwrap_or(self.scene.as_ref().map_or(usual, |scene| usual.over(scene)))
    }

    pub(crate) fn world_units_per_point(&self) -> f32 {
        self.camera_or_default().zoom.recip()
    }

    fn camera_or_default(&self) -> Camera2d {
        self.camera.unwrap_or_else(|| Camera2d::new(self.size_points() / 2.0))
    }

    /// Lacks its counts. The error says what makes the view unusable.
    pub(crate) fn record(&self, depth: DepthMode) -> Result<ViewRecord, &'static str> {
        let camera = self.camera_or_default();
        let is_storage = |buffer: &wgpu::Buffer| {
            buffer.usage().contains(wgpu::BufferUsages::STORAGE) && buffer.size() >= ANCHOR_BYTES
        };
        if !(self.scale_factor > 0.0 && self.scale_factor.is_finite()) {
            return Err("its scale factor is not a positive number");
        } else if !(camera.zoom > 0.0 && camera.turn().is_finite() && camera.center.is_finite()) {
            return Err("its 2D camera is not finite, or its zoom is not positive");
        } else if !self.anchors.as_ref().is_none_or(is_storage) {
            return Err("its anchors are not in a storage buffer that holds at least one");
        } else if self.ground.as_ref().is_some_and(|ground| !ground.origin.is_finite()) {
            return Err("its ground's origin is not finite");
        }
        let mut record = ViewRecord {
            size_px: self.size_px.as_vec2(),
            camera_turn: camera.turn() * self.scale_factor,
            scale_factor: self.scale_factor,
            near_depth: 1.0 - depth.clear_value(),
            ..ViewRecord::zeroed()
        };
        if self.camera.is_some() {
            (record.camera_center, record.camera_center_px) = (camera.center, record.size_px / 2.0);
        }
        if let Some(ground) = &self.ground {
            (record.ground_origin, record.ground_repeats) = (ground.origin, ground.repeats.into());
            record.ground_texels_per_unit = ground.spacing.recip();
        }
        if let Some(scene) = &self.scene {
            let geometry = scene.geometry(depth)?;
            record.clip_from_relative = geometry.clip_from_relative;
            (record.eye, record.pixels_per_unit) = (geometry.eye, geometry.pixels_per_unit);
            record.draw_distance = scene.settings().draw_distance;
            record.layers = scene.settings().layers;
        }
        Ok(record)
    }
}
