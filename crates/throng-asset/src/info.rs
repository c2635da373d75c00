//! Read-only views of a model's clips, events, levels and bounds.

use glam::Vec3;

use crate::data::{ClipData, EventData, LevelData, ModelData};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    pub(crate) fn from_corners([min, max]: [[f32; 3]; 2]) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// The middle.
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The length along each axis.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f32 {
        self.size().length()
    }
}

/// One animation of a model.
#[derive(Clone, Copy)]
pub struct Clip<'a> {
    pub(crate) model: &'a ModelData,
    pub(crate) data: &'a ClipData,
    index: usize,
}

impl<'a> Clip<'a> {
    pub(crate) fn new(model: &'a ModelData, index: usize) -> Self {
        Self { model, data: &model.meta.clips[index], index }
    }

    /// Its place among the model's clips.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its name, which may be empty or repeated.
    pub fn name(&self) -> &'a str {
        &self.data.name
    }

    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.data.duration
    }

    /// The time of its first key, in seconds: where a loop wraps to.
    pub fn first_key_time(&self) -> f32 {
        self.data.start
    }

    /// Whether it loops unless a game says otherwise.
    pub fn is_looping(&self) -> bool {
        self.data.looping
    }

    /// Where its frames start in the bone texture.
    pub fn first_frame(&self) -> usize {
        self.data.frames.first as usize
    }

    /// The clip time of each of its frames in seconds. They need not be evenly spaced.
    pub fn frame_times(&self) -> impl ExactSizeIterator<Item = f32> + use<'a> {
        self.model.frames[self.data.frames.range()].iter().map(|frame| frame.time)
    }

    /// Its frames in the bone texture.
    pub fn frame_count(&self) -> usize {
        self.data.frames.count as usize
    }

    /// How far it strays from the source, as a share of the model's diagonal.
    pub fn error(&self) -> f32 {
        self.data.error
    }

    /// The box in model space that holds every pose, without root motion.
    pub fn bounds(&self) -> Bounds {
        Bounds::from_corners(self.data.bounds)
    }

    /// Its events, in order of time.
    pub fn events(&self) -> impl ExactSizeIterator<Item = ClipEvent<'a>> + use<'a> {
        self.data.events.iter().map(ClipEvent)
    }

    /// The event with this index.
    pub fn event_at(&self, index: usize) -> Option<ClipEvent<'a>> {
        self.data.events.get(index).map(ClipEvent)
    }

    /// Whether its travel and turn move the unit instead of the pose.
    pub fn has_root_motion(&self) -> bool {
        self.data.root_keys.count > 0
    }

    /// Its mean speed over the ground, in model units a second.
    ///
    /// That is the speed of its root motion. For a loop that plays on the spot, it is the speed at
    /// which its planted feet move back, or the one that the recipe gives.
    pub fn ground_speed(&self) -> f32 {
        if !self.has_root_motion() {
            return self.data.ground_speed;
        }
        let keys = &self.model.root_keys[self.data.root_keys.range()];
        let ground = |travel: [f32; 3]| Vec3::from(travel).with_y(0.0);
        let path =
            keys.windows(2).map(|pair| ground(pair[0].travel).distance(ground(pair[1].travel)));
        let seconds = self.data.duration - self.data.start;
        if seconds > 0.0 { path.fold(0.0, |sum, step| sum + step) / seconds } else { 0.0 }
    }
}

impl std::fmt::Debug for Clip<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Clip").field("index", &self.index).field("name", &self.name()).finish()
    }
}

/// A named moment in a clip, with its payload.
#[derive(Clone, Copy, Debug)]
pub struct ClipEvent<'a>(&'a EventData);

impl<'a> ClipEvent<'a> {
    /// What a game subscribes to.
    pub fn name(&self) -> &'a str {
        &self.0.name
    }

    /// Clip time in seconds.
    pub fn time(&self) -> f32 {
        self.0.time
    }

    /// The values that come with it.
    pub fn payload(&self) -> Payload<'a> {
        Payload { int: self.0.int, float: self.0.float, string: &self.0.string }
    }
}

/// The values that come with an event. Those that the artist left out are zero or empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Payload<'a> {
    /// An integer.
    pub int: i64,
    /// A float.
    pub float: f32,
    /// A string.
    pub string: &'a str,
}

/// One level of detail.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    pub(crate) model: &'a ModelData,
    pub(crate) data: &'a LevelData,
}

impl<'a> Level<'a> {
    pub(crate) fn new(model: &'a ModelData, data: &'a LevelData) -> Self {
        Self { model, data }
    }

    /// Number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.data.triangle_count()
    }

    /// Number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.data.vertices.count as usize
    }

    /// Most joints that move any one of its vertices.
    pub fn weight_count(&self) -> usize {
        usize::from(self.data.weights)
    }

    /// How far it is from full detail in shape, colour and shading: the side of a pixel at which
    /// the two are hard to tell apart, as a share of the model's diagonal.
    pub fn error(&self) -> f32 {
        self.data.error
    }

    /// Its mean silhouette area over poses and directions, as a share of full detail's.
    pub fn area(&self) -> f32 {
        self.data.area
    }

    /// The mean linear colour of that silhouette, unlit.
    pub fn color(&self) -> [f32; 3] {
        self.data.color
    }

    /// The share of the view's height at which it starts, if the artist chose one.
    pub fn screen_share(&self) -> Option<f32> {
        self.data.screen_share
    }

    /// Its triangles as vertex indices, front faces anticlockwise.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + use<'a> {
        let model = self.model;
        self.data.draws.iter().flat_map(move |draw| model.draw_triangles(draw)).copied()
    }
}
