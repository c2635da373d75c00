//! Grids of heights or densities, and their copies on the GPU.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{I64Vec2, UVec2, Vec2};
use throng_gpu::internal::{Recorder, TooLarge, max_binding_bytes};

use crate::area::Rect;
use crate::error::{Result, ScatterError, require, require_length};
use crate::programs::storage_buffer;
use crate::records::MapInfo;

/// A map in a [`Scatter`](crate::Scatter).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MapId(u64);

/// A grid of numbers over the world's X and Z, blended linearly between its texels.
#[derive(Clone, PartialEq)]
pub struct Map {
    size: UVec2,
    spacing: f32,
    origin: Vec2,
    repeats: bool,
    values: Vec<f32>,
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Map of {} texels, {} apart from {}", self.size, self.spacing, self.origin)
    }
}

impl Map {
    /// `values` come in rows along X. Texel `[x, z]` lies at `origin + [x, z] * spacing`.
    ///
    /// The map's middle is at the world's origin, and its edges' values go on for ever.
    pub fn new(size: [u32; 2], spacing: f32, values: Vec<f32>) -> Result<Self> {
        let map = Self::without_values(size, spacing)?;
        check_values(size, &values)?;
        Ok(Self { values, ..map })
    }

    /// The same, from a function of each texel's X and Z in the world.
    pub fn from_fn(size: [u32; 2], spacing: f32, value: impl FnMut(Vec2) -> f32) -> Result<Self> {
        let origin = Self::without_values(size, spacing)?.origin;
        let texels = (0..size[1]).flat_map(|z| (0..size[0]).map(move |x| UVec2::new(x, z)));
        let places = texels.map(|texel| origin + texel.as_vec2() * spacing);
        Self::new(size, spacing, places.map(value).collect())
    }

    fn without_values(size: [u32; 2], spacing: f32) -> Result<Self> {
        let fits = size.iter().all(|side| (1..=16384).contains(side));
        require(fits, "a map's width and height", "from 1 to 16,384 texels")?;
        require_length(spacing, "a map's spacing")?;
        let size = UVec2::from(size);
        let origin = (size - 1).as_vec2() * spacing / -2.0;
        Ok(Self { size, spacing, origin, repeats: false, values: Vec::new() })
    }

    /// Moves the map so that its first texel lies at this X and Z.
    #[must_use]
    pub fn origin(self, origin: impl Into<Vec2>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Tiles the world with it, every `size * spacing`.
    #[must_use]
    pub fn repeat(self, repeats: bool) -> Self {
        Self { repeats, ..self }
    }

    /// Its texels along X and Z.
    pub fn size(&self) -> [u32; 2] {
        self.size.into()
    }

    /// From one texel to the next.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// Its texels, in rows along X.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Its value at an X and Z in the world, as the GPU has it.
    pub fn sample(&self, at: impl Into<Vec2>) -> f32 {
        let texel = self.texel_at(at.into());
        let (first, past) = (texel.floor().as_i64vec2(), texel - texel.floor());
        let value = |x: i64, z: i64| {
            let texel = self.inside(first.saturating_add(I64Vec2::new(x, z)));
            self.values[(texel.y * i64::from(self.size.x) + texel.x) as usize]
        };
        let [near, far] = [0, 1].map(|z| value(0, z) + (value(1, z) - value(0, z)) * past.x);
        near + (far - near) * past.y
    }

    fn texel_at(&self, at: Vec2) -> Vec2 {
        (at - self.origin) * self.spacing.recip()
    }

    fn inside(&self, texel: I64Vec2) -> I64Vec2 {
        let size = self.size.as_i64vec2();
        if self.repeats { texel.rem_euclid(size) } else { texel.clamp(I64Vec2::ZERO, size - 1) }
    }

    /// Whether a value or a slope anywhere in `rect` depends on one of these texels.
    pub(crate) fn reads(&self, rect: Rect, first: [u32; 2], size: [u32; 2]) -> bool {
        let low = (self.texel_at(rect.min) - 0.5).floor().as_i64vec2();
        let high = (self.texel_at(rect.max) + 0.5).ceil().as_i64vec2();
        let (start, end) = (self.inside(low), self.inside(high));
        (0..2).all(|axis| {
            let (first, last) = (i64::from(first[axis]), i64::from(first[axis] + size[axis]) - 1);
            let (reaches_it, starts_in_time) = (end[axis] >= first, start[axis] <= last);
            if self.repeats && high[axis].abs_diff(low[axis]) >= u64::from(self.size[axis]) {
                true
            } else if start[axis] > end[axis] {
                reaches_it || starts_in_time
            } else {
                reaches_it && starts_in_time
            }
        })
    }
}

fn check_values([width, height]: [u32; 2], values: &[f32]) -> Result<()> {
    let fits = values.len() as u64 == u64::from(width) * u64::from(height);
    require(fits, "the number of a map's values", "its width times its height")?;
    require(
        values.iter().all(|value| value.abs() <= 1e9),
        "a map's values",
        "within a billion of 0",
    )
}

pub(crate) struct StoredMap {
    pub map: Map,
    pub buffer: wgpu::Buffer,
    /// The least and greatest value that it has ever held.
    pub range: [f32; 2],
    /// Values that the GPU lacks.
    unsent: Vec<Range<usize>>,
}

fn widened(range: [f32; 2], values: &[f32]) -> [f32; 2] {
    values.iter().fold(range, |[low, high], &value| [low.min(value), high.max(value)])
}

pub(crate) struct Maps {
    stored: BTreeMap<MapId, StoredMap>,
    added: u64,
    /// Bound in place of a map that is not there.
    nothing: wgpu::Buffer,
}

impl Maps {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            stored: BTreeMap::new(),
            added: 0,
            nothing: storage_buffer(device, "Maps::nothing", 16),
        }
    }

    pub fn add(&mut self, device: &wgpu::Device, map: Map) -> Result<MapId> {
        require(map.origin.is_finite(), "a map's origin", "finite")?;
        let bytes = size_of_val(&map.values[..]) as u64;
        TooLarge::check("the map, in bytes,", bytes, max_binding_bytes(&device.limits()))?;
        self.added += 1;
        let stored = StoredMap {
            buffer: storage_buffer(device, "StoredMap::buffer", bytes),
            range: widened([f32::MAX, f32::MIN], &map.values),
            unsent: std::iter::once(0..map.values.len()).collect(),
            map,
        };
        self.stored.insert(MapId(self.added), stored);
        Ok(MapId(self.added))
    }

    pub fn get(&self, id: MapId) -> Result<&StoredMap> {
        self.stored.get(&id).ok_or(ScatterError::StaleMap(id))
    }

    pub fn remove(&mut self, id: MapId) -> Result<()> {
        self.stored.remove(&id).map(drop).ok_or(ScatterError::StaleMap(id))
    }

    pub fn edit(
        &mut self,
        id: MapId,
        first: [u32; 2],
        size: [u32; 2],
        values: &[f32],
    ) -> Result<()> {
        let stored = self.stored.get_mut(&id).ok_or(ScatterError::StaleMap(id))?;
        let end = UVec2::from(first).saturating_add(size.into());
        let fits = end.cmple(stored.map.size).all() && !size.contains(&0);
        require(fits, "an edit", "one texel or more, all inside its map")?;
        check_values(size, values)?;
        let width = stored.map.size.x as usize;
        for (z, row) in std::iter::zip(first[1] as usize.., values.chunks(size[0] as usize)) {
            let start = z * width + first[0] as usize;
            stored.map.values[start..start + row.len()].copy_from_slice(row);
            match stored.unsent.last_mut() {
                Some(last) if last.end == start => last.end += row.len(),
                _ => stored.unsent.push(start..start + row.len()),
            }
        }
        stored.range = widened(stored.range, values);
        Ok(())
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>) {
        for stored in self.stored.values_mut() {
            for run in std::mem::take(&mut stored.unsent) {
                let (offset, values) = (4 * run.start as u64, &stored.map.values[run]);
                recorder.upload(&stored.buffer, offset, bytemuck::cast_slice(values));
            }
        }
    }

    /// Has the next upload send everything.
    pub fn forget(&mut self) {
        for stored in self.stored.values_mut() {
            stored.unsent = std::iter::once(0..stored.map.values.len()).collect();
        }
    }

    pub fn find(&self, id: Option<MapId>) -> Option<&StoredMap> {
        self.stored.get(&id?)
    }

    pub fn buffer(&self, id: Option<MapId>) -> &wgpu::Buffer {
        self.find(id).map_or(&self.nothing, |stored| &stored.buffer)
    }

    pub fn record(&self, id: Option<MapId>) -> MapInfo {
        let absent = MapInfo { texels_per_unit: 1.0, ..Default::default() };
        self.find(id).map_or(absent, |StoredMap { map, .. }| MapInfo {
            origin: map.origin.into(),
            size: map.size.into(),
            texels_per_unit: map.spacing.recip(),
            repeats: map.repeats.into(),
            ..absent
        })
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.stored.values().map(|stored| stored.buffer.size()).sum()
    }
}
