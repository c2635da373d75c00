//! Sprites, shapes and labels that follow points of a 3D scene on the GPU.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use glam::Vec3;
use rustc_hash::FxHashMap;
use throng_gpu::{Anchor, lock};

use crate::error::{Result, SpriteError};
use crate::identity::Identity;
use crate::records::{
    Extension, HAS_NORMAL, IS_AT_POINT, IS_DEPTH_TESTED, IS_MARKER, IS_ON_GROUND, IS_WORLD_SIZED,
    KIND_MASK, KIND_SHAPE, NORMAL_SHIFT, Quad, Slot,
};
use crate::shape::share_bits;
use crate::{Drawable, Rgba};

/// What a marker's own coordinates mean. Their origin is its anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MarkerSpace {
    /// Points on the screen: it has one size at any distance.
    #[default]
    Screen,
    /// World units times the anchor's scale, facing the camera.
    Facing,
    /// World units times the anchor's scale, lying flat with its Y along the world's Z. It is level
    /// unless it has a [normal](Marker::ground_normal), or its view a [ground](crate::SpriteView::ground).
    Ground,
}

/// Where a marker is, and when it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    anchor: Option<Anchor>,
    point: Vec3,
    lift: f32,
    space: MarkerSpace,
    is_hidden_by_depth: bool,
    max_distance: f32,
    ground_normal: Option<Vec3>,
}

impl Marker {
    /// Follows an anchor.
    pub fn on(anchor: Anchor) -> Self {
        Self { anchor: Some(anchor), ..Self::at(Vec3::ZERO) }
    }

    /// Stays at a point of the world.
    pub fn at(point: Vec3) -> Self {
        let (space, max_distance) = (MarkerSpace::Screen, f32::MAX);
        Self {
            anchor: None,
            point,
            lift: 0.0,
            space,
            is_hidden_by_depth: false,
            max_distance,
            ground_normal: None,
        }
    }

    /// Raises it along the world's Y, by this times the anchor's scale.
    #[must_use]
    pub fn lift(self, lift: f32) -> Self {
        Self { lift, ..self }
    }

    /// Says what its coordinates mean.
    #[must_use]
    pub fn space(self, space: MarkerSpace) -> Self {
        Self { space, ..self }
    }

    /// Lets what is nearer in the pass's depth target cover it. By default nothing does.
    #[must_use]
    pub fn hidden_by_depth(self, is_hidden_by_depth: bool) -> Self {
        Self { is_hidden_by_depth, ..self }
    }

    /// Shows it only within this distance of the eye.
    #[must_use]
    pub fn max_distance(self, world_units: f32) -> Self {
        Self { max_distance: world_units, ..self }
    }

    /// In [`MarkerSpace::Ground`], lays it on a slope with this normal, whatever the view's ground.
    #[must_use]
    pub fn ground_normal(self, normal: impl Into<Option<Vec3>>) -> Self {
        Self { ground_normal: normal.into(), ..self }
    }

    /// Its quads' flags, and their extensions' `place`.
    fn encode(&self) -> (u32, [u32; 4]) {
        let space = match self.space {
            MarkerSpace::Screen => 0,
            MarkerSpace::Facing => IS_WORLD_SIZED,
            MarkerSpace::Ground => IS_ON_GROUND | normal_flags(self.ground_normal),
        };
        let flags = IS_MARKER | space | if self.is_hidden_by_depth { IS_DEPTH_TESTED } else { 0 };
        let reach = self.max_distance.to_bits();
        match self.anchor {
            Some(anchor) => (flags, [anchor.index(), anchor.stamp(), self.lift.to_bits(), reach]),
            None => {
                let [x, y, z] = (self.point + Vec3::Y * self.lift).to_array().map(f32::to_bits);
                (flags | IS_AT_POINT, [x, y, z, reach])
            }
        }
    }
}

/// One that has no direction is level.
fn normal_flags(normal: Option<Vec3>) -> u32 {
    normal.map_or(0, |normal| {
        let upwards = (normal * normal.y.signum()).normalize_or(Vec3::Y);
        let [x, _, z] =
            upwards.to_array().map(|it| (255.0 * (it.clamp(-1.0, 1.0) + 1.0)).round() as u32);
        HAS_NORMAL | (x | z << 9) << NORMAL_SHIFT
    })
}

/// A marker in a set of [`Markers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkerId {
    index: u32,
    generation: u32,
}

/// A set of markers that lives on the GPU, where each view places and culls them.
///
/// A frame costs the CPU only the markers that changed. They keep one order among themselves,
/// whatever their distance; for a chosen order, use several sets.
#[derive(Default)]
pub struct Markers {
    pub(crate) store: Arc<Mutex<MarkerStore>>,
    entries: Vec<Entry>,
    free_entries: Vec<u32>,
    /// The first parts of unused stretches, by their length.
    free_parts: FxHashMap<usize, Vec<u32>>,
}

struct Entry {
    /// Odd while it is in use.
    generation: u32,
    parts: Range<u32>,
}

/// A quad and its extension.
pub(crate) type Part = [Slot; 2];

#[derive(Default)]
pub(crate) struct MarkerStore {
    pub identity: Identity,
    pub parts: Vec<Part>,
    /// Counts every change of a part.
    pub revision: u64,
    /// The parts of the latest changes.
    recent: VecDeque<u32>,
}

impl MarkerStore {
    fn edit(&mut self, index: u32) -> &mut Part {
        // A reader that is further behind than this does better to upload everything.
        if self.recent.len() > self.parts.len() / 4 + 64 {
            self.recent.pop_front();
        }
        self.recent.push_back(index);
        self.revision += 1;
        &mut self.parts[index as usize]
    }

    /// The parts that changed after `revision`, in order, unless that is too long ago.
    pub fn changed_since(&self, revision: u64) -> Option<Vec<u32>> {
        let skipped =
            self.recent.len().checked_sub(usize::try_from(self.revision - revision).ok()?)?;
        let mut changed: Vec<u32> = self.recent.range(skipped..).copied().collect();
        changed.sort_unstable();
        changed.dedup();
        Some(changed)
    }
}

impl Markers {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The markers in it, those whose anchors are gone included.
    pub fn len(&self) -> usize {
        self.entries.len() - self.free_entries.len()
    }

    /// Whether it has no markers.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a marker that shows `look`, whose origin goes to the anchor.
    pub fn add(&mut self, marker: Marker, look: impl Drawable) -> MarkerId {
        let parts = self.store_parts(marker, look);
        let index = self.free_entries.pop().unwrap_or_else(|| {
            self.entries.push(Entry { generation: 0, parts: 0..0 });
            self.entries.len() as u32 - 1
        });
        let entry = &mut self.entries[index as usize];
        (entry.parts, entry.generation) = (parts, entry.generation.wrapping_add(1));
        MarkerId { index, generation: entry.generation }
    }

    /// Gives a marker another place and look.
    pub fn replace(&mut self, id: MarkerId, marker: Marker, look: impl Drawable) -> Result<()> {
        self.free(self.parts_of(id)?);
        self.entries[id.index as usize].parts = self.store_parts(marker, look);
        Ok(())
    }

    /// Removes a marker.
    pub fn remove(&mut self, id: MarkerId) -> Result<()> {
        self.free(self.parts_of(id)?);
        let entry = &mut self.entries[id.index as usize];
        entry.generation = entry.generation.wrapping_add(1);
        self.free_entries.push(id.index);
        Ok(())
    }

    /// Fills the marker's topmost shape, as a bar, to a share from 0 to 1.
    pub fn set_filled(&mut self, id: MarkerId, share: f32) -> Result<()> {
        self.edit_shape(id, |quad| quad.source = share_bits(share))
    }

    /// Sets the colour of the marker's topmost shape.
    pub fn set_color(&mut self, id: MarkerId, color: impl Into<Rgba>) -> Result<()> {
        self.edit_shape(id, |quad| quad.color = color.into().bits())
    }

    /// Sets the marker's [`ground_normal`](Marker::ground_normal).
    pub fn set_ground_normal(
        &mut self,
        id: MarkerId,
        normal: impl Into<Option<Vec3>>,
    ) -> Result<()> {
        let (mut store, flags) = (lock(&self.store), normal_flags(normal.into()));
        for index in self.parts_of(id)? {
            let quad: &mut Quad = bytemuck::cast_mut(&mut store.edit(index)[0]);
            quad.flags = quad.flags & (HAS_NORMAL - 1) | flags;
        }
        Ok(())
    }

    fn edit_shape(&mut self, id: MarkerId, edit: impl FnOnce(&mut Quad)) -> Result<()> {
        let mut store = lock(&self.store);
        let quad = |index: u32| bytemuck::cast::<_, Quad>(store.parts[index as usize][0]);
        let shape = self.parts_of(id)?.rfind(|&index| quad(index).flags & KIND_MASK == KIND_SHAPE);
        let shape =
            shape.ok_or_else(|| SpriteError::InvalidArgument("the marker has no shape".into()))?;
        edit(bytemuck::cast_mut(&mut store.edit(shape)[0]));
        Ok(())
    }

    fn parts_of(&self, id: MarkerId) -> Result<Range<u32>> {
        let entry = self.entries.get(id.index as usize);
        let entry = entry.filter(|entry| entry.generation == id.generation);
        entry.map(|entry| entry.parts.clone()).ok_or(SpriteError::Stale("marker"))
    }

    fn free(&mut self, parts: Range<u32>) {
        let mut store = lock(&self.store);
        parts.clone().for_each(|index| *store.edit(index) = Part::default());
        self.free_parts.entry(parts.len()).or_default().push(parts.start);
    }

    fn store_parts(&mut self, marker: Marker, look: impl Drawable) -> Range<u32> {
        let mut count = 0;
        look.quads(&mut |_, _| count += 1);
        let mut store = lock(&self.store);
        let first = self.free_parts.get_mut(&count).and_then(Vec::pop).unwrap_or_else(|| {
            let first = store.parts.len();
            store.parts.resize(first + count, Part::default());
            first as u32
        });
        let ((flags, place), mut end) = (marker.encode(), first);
        look.quads(&mut |quad, style| {
            let quad = Quad { flags: quad.flags | flags, ..quad };
            *store.edit(end) = [bytemuck::cast(quad), bytemuck::cast(Extension { style, place })];
            end += 1;
        });
        first..end
    }
}

impl std::fmt::Debug for Markers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Markers").field("len", &self.len()).finish_non_exhaustive()
    }
}
