//! What describes a scene, besides its models.

use throng::glam::Vec3;
use throng::{Raster, Show};

#[derive(Clone, Debug, PartialEq)]
pub struct SceneSettings {
    pub count: usize,
    /// World units for each model unit.
    pub scale: f32,
    /// Between neighbours. In the viewer, 0 fits it to the model.
    pub spacing: f32,
    /// Seconds since the start.
    pub time: f64,
    /// A name or an index. With none, units play each clip in turn.
    pub clip: Option<String>,
    /// Blends each unit's clip with the model's next.
    pub blend_weight: Option<f32>,
    /// Plays that second clip as a layer, through this mask or below this joint.
    pub mask: Option<String>,
    /// Sets every unit's transform each frame.
    pub moving: bool,
    /// Gives every unit its joints each frame.
    pub ragdolls: bool,
    /// Ticks a second. With none, each frame is a step.
    pub tick_rate: Option<f32>,
    pub health_bars: bool,
    /// Bands of team colours.
    pub teams: Option<u32>,
    /// Dresses each unit from its index.
    pub variety: bool,
    /// Copies of the model, each with its own meshes and textures.
    pub models: u16,

    pub camera: CameraPreset,
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    /// Vertical, in degrees.
    pub fov: f32,
    /// In pixels.
    pub size: [u32; 2],
    /// Columns of a split screen.
    pub views: u32,
    pub draw_distance: Option<f32>,

    /// Every unit's level, or none to choose by `lod_error`.
    pub lod: Option<usize>,
    /// In pixels.
    pub lod_error: f32,
    pub triangle_budget: Option<u32>,
    pub raster: Raster,
    /// In MiB.
    pub pose_budget: Option<u32>,
    pub no_cull: bool,
    pub msaa: u32,
    pub supersamples: u32,
    pub shadows: bool,
    /// Point lights, spread over the grid.
    pub lights: usize,
    pub show: Show,
    pub floor: bool,
    /// The height of a wall across the grid.
    pub wall: Option<f32>,
    /// The wall culls nothing.
    pub no_occlusion: bool,
    /// Units with a diagonal of this many pixels cull those behind them.
    pub occluders: Option<f32>,
}

/// Where the camera stands, unless an eye and a target are given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraPreset {
    Overview,
    Ground,
}

impl Default for SceneSettings {
    fn default() -> Self {
        Self {
            count: 1,
            scale: 1.0,
            spacing: 2.0,
            time: 0.0,
            clip: None,
            blend_weight: None,
            mask: None,
            moving: false,
            ragdolls: false,
            tick_rate: None,
            health_bars: false,
            teams: None,
            variety: false,
            models: 1,
            camera: CameraPreset::Overview,
            eye: None,
            target: None,
            fov: 45.0,
            size: [1920, 1080],
            views: 1,
            draw_distance: None,
            lod: None,
            lod_error: 1.0,
            triangle_budget: None,
            raster: Raster::Auto,
            pose_budget: None,
            no_cull: false,
            msaa: 1,
            supersamples: 1,
            shadows: false,
            lights: 0,
            show: Show::default(),
            floor: false,
            wall: None,
            no_occlusion: false,
            occluders: None,
        }
    }
}

impl SceneSettings {
    /// Units in a row of the grid.
    pub fn side(&self) -> usize {
        ((self.count as f64).sqrt().ceil() as usize).max(1)
    }

    /// The length of the grid's side.
    pub fn extent(&self) -> f32 {
        self.side() as f32 * self.spacing
    }
}
