//! The flags that describe a scene.

use std::path::PathBuf;

use clap::{ValueEnum, value_parser};
use throng::glam::Vec3;
use throng::{Raster, Show};
use throng_app::scene::{CameraPreset, SceneSettings};

use crate::source::{Source, finite, not_negative, positive, share, tick_rate_from};

#[derive(clap::Args, Clone)]
pub struct SceneArgs {
    #[command(flatten)]
    pub source: Source,

    /// Units in the square grid
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Crowd")]
    pub count: usize,
    /// World units for each model unit
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = positive, help_heading = "Crowd")]
    pub scale: f32,
    /// Distance between neighbours
    #[arg(long, value_name = "M", default_value_t = 2.0, value_parser = positive, help_heading = "Crowd")]
    pub spacing: f32,
    /// Seconds since the start
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = seconds, help_heading = "Crowd")]
    pub time: f64,
    /// Have every unit play this clip, by name or index, instead of each clip in turn
    #[arg(long, help_heading = "Crowd")]
    pub clip: Option<String>,
    /// Have every unit blend its clip with the model's next one, which gets this weight
    #[arg(long, value_name = "W", value_parser = share, help_heading = "Crowd")]
    pub blend_weight: Option<f32>,
    /// Play that second clip as a layer, on this joint and those below it or through the recipe's mask of this name
    #[arg(long, value_name = "NODE", requires = "blend_weight", help_heading = "Crowd")]
    pub mask: Option<String>,
    /// Set every unit's transform each frame, sliding it round its cell
    #[arg(long, help_heading = "Crowd")]
    pub moving: bool,
    /// Set all of every unit's joints in the world each frame, as a physics engine would
    #[arg(long, help_heading = "Crowd")]
    pub ragdolls: bool,
    /// Advance and move the crowd only this many times a second, and draw the moments in between
    #[arg(long, value_name = "HZ", value_parser = tick_rate_from(0.1), help_heading = "Crowd")]
    pub tick_rate: Option<f32>,
    /// Have every unit carry a model on a socket
    #[arg(long, value_name = "SOCKET=MODEL", value_parser = attachment, help_heading = "Crowd")]
    pub attach: Vec<(String, PathBuf)>,
    /// Give every unit a health bar from the 2D layer
    #[arg(long, help_heading = "Crowd")]
    pub health_bars: bool,
    /// Split the grid into this many bands of different team colours
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Crowd")]
    pub teams: Option<u32>,
    /// Give each unit a skin, outfits and colours of its own, from those that the model has
    #[arg(long, help_heading = "Crowd")]
    pub variety: bool,
    /// Load the model this many times over, each with its own meshes
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..), help_heading = "Crowd")]
    pub models: u16,

    /// Where the camera stands, unless --eye and --target say
    #[arg(long, value_enum, default_value_t = Camera::Overview, help_heading = "Camera")]
    pub camera: Camera,
    /// The camera's position
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub eye: Option<Vec3>,
    /// The point that it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub target: Option<Vec3>,
    /// Vertical field of view in degrees
    #[arg(long, value_name = "DEG", default_value_t = 45.0, value_parser = field_of_view, help_heading = "Camera")]
    pub fov: f32,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = size, help_heading = "Camera")]
    pub size: [u32; 2],
    /// Split the screen into columns, each camera turned further about Y
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..), help_heading = "Camera")]
    pub views: u32,
    /// Leave out units farther away than this
    #[arg(long, value_name = "M", value_parser = not_negative, help_heading = "Camera")]
    pub draw_distance: Option<f32>,

    /// The level of detail of every unit
    #[arg(long, value_name = "auto|K", default_value = "auto", value_parser = level, help_heading = "Drawing")]
    pub lod: Lod,
    /// The error that `--lod auto` allows
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, value_parser = not_negative, help_heading = "Drawing")]
    pub lod_error: f32,
    /// Coarsen each view's levels evenly, as far as it takes to draw no more triangles than this
    #[arg(long, value_name = "N", help_heading = "Drawing")]
    pub triangle_budget: Option<u32>,
    /// Which rasteriser draws the units
    #[arg(long, value_enum, default_value_t = RasterChoice::Auto, help_heading = "Drawing")]
    pub raster: RasterChoice,
    /// The MiB of joint matrices that the pose pass may write each frame [default: 32]
    #[arg(long, value_name = "MIB", help_heading = "Drawing")]
    pub pose_budget: Option<u32>,
    /// Draw even the units that cannot be seen
    #[arg(long, help_heading = "Drawing")]
    pub no_cull: bool,
    /// Use WebGPU's default limits and no optional feature
    #[arg(long, help_heading = "Drawing")]
    pub baseline: bool,
    /// Samples for each pixel of the targets (MSAA)
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Drawing")]
    pub msaa: u32,
    /// Rasterise units with this many samples a pixel, and blend them over the background
    #[arg(long, value_name = "4|16", value_parser = supersamples, help_heading = "Drawing")]
    pub supersample: Option<u32>,
    /// Have the sun cast shadows: four cascades of 2048 by 2048, reaching 200
    #[arg(long, help_heading = "Drawing")]
    pub shadows: bool,
    /// Spread this many bright point lights over the grid, each reaching twice the spacing
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Drawing")]
    pub lights: usize,
    /// Take ambient light and reflections from an equirectangular .hdr, .png, .jpg or .webp image
    #[arg(long, value_name = "IMAGE", help_heading = "Drawing")]
    pub environment: Option<PathBuf>,
    /// Show a debug view
    #[arg(long, value_enum, value_name = "VIEW", help_heading = "Drawing")]
    pub show: Option<ShowChoice>,
    /// Draw a mid-grey floor under the grid
    #[arg(long, help_heading = "Drawing")]
    pub floor: bool,
    /// Draw a wall this high across the grid, 30 from its +Z edge or at its middle, and cull the units behind it
    #[arg(long, value_name = "HEIGHT", value_parser = positive, help_heading = "Drawing")]
    pub wall: Option<f32>,
    /// Do not cull the units behind the wall
    #[arg(long, requires = "wall", help_heading = "Drawing")]
    pub no_occlusion: bool,
    /// Let units with a diagonal of this many pixels cull the units behind them
    #[arg(long, value_name = "PIXELS", value_parser = not_negative, help_heading = "Drawing")]
    pub occluders: Option<f32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Camera {
    /// From above, with the whole grid in view
    Overview,
    /// From 6 up, just outside the grid's +Z edge
    Ground,
}

impl From<Camera> for CameraPreset {
    fn from(camera: Camera) -> Self {
        match camera {
            Camera::Overview => Self::Overview,
            Camera::Ground => Self::Ground,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RasterChoice {
    /// The faster for each unit: by a fixed rule in `render`, elsewhere by measuring
    Auto,
    /// Indirect instancing
    Hardware,
    /// The compute rasteriser, for all units that are not too near
    Compute,
}

impl RasterChoice {
    pub fn or(self, auto: Raster) -> Raster {
        match self {
            Self::Auto => auto,
            Self::Hardware => Raster::Hardware,
            Self::Compute => Raster::Compute,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ShowChoice {
    /// A hue for each level of detail, from red for 0
    Level,
    /// Orange for the hardware rasteriser, blue for compute
    Raster,
    /// Normals in the world
    Normals,
    /// A hue for each unit
    UnitId,
    /// The spheres that units are culled by
    Bounds,
}

impl From<ShowChoice> for Show {
    fn from(choice: ShowChoice) -> Self {
        match choice {
            ShowChoice::Level => Self::Level,
            ShowChoice::Raster => Self::Raster,
            ShowChoice::Normals => Self::Normals,
            ShowChoice::UnitId => Self::UnitId,
            ShowChoice::Bounds => Self::Bounds,
        }
    }
}

/// A fixed level, or none for `auto`.
#[derive(Clone, Copy)]
pub struct Lod(pub Option<usize>);

impl SceneArgs {
    /// `auto` is what `--raster auto` stands for.
    pub fn settings(&self, auto: Raster) -> SceneSettings {
        SceneSettings {
            count: self.count,
            scale: self.scale,
            spacing: self.spacing,
            time: self.time,
            clip: self.clip.clone(),
            blend_weight: self.blend_weight,
            mask: self.mask.clone(),
            moving: self.moving,
            ragdolls: self.ragdolls,
            tick_rate: self.tick_rate,
            health_bars: self.health_bars,
            teams: self.teams,
            variety: self.variety,
            models: self.models,
            camera: self.camera.into(),
            eye: self.eye,
            target: self.target,
            fov: self.fov,
            size: self.size,
            views: self.views,
            draw_distance: self.draw_distance,
            lod: self.lod.0,
            lod_error: self.lod_error,
            triangle_budget: self.triangle_budget,
            raster: self.raster.or(auto),
            pose_budget: self.pose_budget,
            no_cull: self.no_cull,
            msaa: self.msaa,
            supersamples: self.supersample.unwrap_or(1),
            shadows: self.shadows,
            lights: self.lights,
            show: self.show.map(Into::into).unwrap_or_default(),
            floor: self.floor,
            wall: self.wall,
            no_occlusion: self.no_occlusion,
            occluders: self.occluders,
        }
    }
}

type Parsed<T> = Result<T, &'static str>;

fn level(text: &str) -> Parsed<Lod> {
    if text == "auto" {
        Ok(Lod(None))
    } else {
        text.parse().map(|level| Lod(Some(level))).map_err(|_| "expected auto or a level's number")
    }
}

fn seconds(text: &str) -> Parsed<f64> {
    not_negative(text).and_then(|_| text.trim().parse().map_err(|_| "expected a number"))
}

fn field_of_view(text: &str) -> Parsed<f32> {
    positive(text)
        .ok()
        .filter(|&degrees| degrees < 180.0)
        .ok_or("expected degrees between 0 and 180")
}

fn point(text: &str) -> Parsed<Vec3> {
    let numbers = text.split(',').map(finite).collect::<Parsed<Vec<f32>>>().ok();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .map(Vec3::from_array)
        .ok_or("expected three numbers, as in 0,1.5,-4")
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.parse().ok().filter(|&pixels| pixels > 0);
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height, as in 1920x1080")
}

fn attachment(text: &str) -> Parsed<(String, PathBuf)> {
    let (socket, model) = text
        .split_once('=')
        .ok_or("expected a socket and a model, as in AP_hand_r=builtin:sword")?;
    Ok((socket.into(), model.into()))
}

fn supersamples(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|samples| [1, 4, 16].contains(samples)).ok_or("expected 4 or 16")
}
