//! The host's point and spot lights, and which of them have changed.

use std::collections::BTreeSet;
use std::ops::Range;

use throng_gpu::internal::{TooLarge, max_binding_bytes, runs_of};

use crate::abi::{
    THRONG_PRIVATE_FIRST_RANGE_EXPONENT, THRONG_PRIVATE_LIGHT_INDEX_BITS,
    THRONG_PRIVATE_LIGHT_LEVEL_SHIFT,
};
use crate::api::{Light, LightId, RenderError, Result};

const DEFAULT_BUDGET: u32 = 128;
/// No buffer takes more for a light.
const BUFFER_BYTES_PER_LIGHT: u64 = 128;

pub(crate) fn max_lights(limits: &wgpu::Limits) -> u64 {
    (max_binding_bytes(limits) / BUFFER_BYTES_PER_LIGHT).min(1 << THRONG_PRIVATE_LIGHT_INDEX_BITS)
}

/// A light's key, less its index. The range is rounded up, by at most a part in 512.
pub(crate) fn range_key(light: &Light) -> u32 {
    let top = (light.range.to_bits() - 1 - (THRONG_PRIVATE_FIRST_RANGE_EXPONENT << 23)) >> 14;
    top << THRONG_PRIVATE_LIGHT_INDEX_BITS
}

pub(crate) struct Lights {
    /// Lights that may overlap before they are thinned.
    pub budget: u32,
    /// Each with its stamp. The last is never empty.
    places: Vec<Option<(Light, u64)>>,
    free_places: BTreeSet<usize>,
    /// None once all must be sent.
    changed: Option<Vec<usize>>,
    last_stamp: u64,
    by_level: [i32; 32],
    following: i32,
}

impl Default for Lights {
    fn default() -> Self {
        Self {
            budget: DEFAULT_BUDGET,
            places: Vec::new(),
            free_places: BTreeSet::new(),
            changed: None,
            last_stamp: 0,
            by_level: [0; 32],
            following: 0,
        }
    }
}

impl Lights {
    pub fn count(&self) -> usize {
        self.places.len() - self.free_places.len()
    }

    pub fn place_count(&self) -> usize {
        self.places.len()
    }

    pub fn at(&self, place: usize) -> Option<&Light> {
        self.places[place].as_ref().map(|(light, _)| light)
    }

    /// A bit for each level of clusters that has lights.
    pub fn levels(&self) -> u32 {
        (0..).zip(self.by_level).map(|(level, count)| u32::from(count > 0) << level).sum()
    }

    pub fn any_follows(&self) -> bool {
        self.following > 0
    }

    pub fn ids(&self) -> impl Iterator<Item = LightId> {
        let places = (0..).zip(&self.places);
        places.filter_map(|(index, place)| Some(LightId { index, stamp: place.as_ref()?.1 }))
    }

    pub fn get(&self, id: LightId) -> Result<Light> {
        let place = self.places.get(id.index as usize).copied().flatten();
        let own = place.filter(|&(_, stamp)| stamp == id.stamp);
        own.map(|(light, _)| light).ok_or(RenderError::StaleLight(id))
    }

    pub fn add(&mut self, light: Light, limits: &wgpu::Limits) -> Result<LightId> {
        let light = light.checked()?;
        TooLarge::check("the number of lights", self.count() as u64 + 1, max_lights(limits))?;
        let index = self.free_places.pop_first().unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        self.last_stamp += 1;
        self.put(index, Some((light, self.last_stamp)));
        Ok(LightId { index: index as u32, stamp: self.last_stamp })
    }

    pub fn set(&mut self, id: LightId, light: Light) -> Result<()> {
        if self.get(id)? != light.checked()? {
            self.put(id.index as usize, Some((light, id.stamp)));
        }
        Ok(())
    }

    pub fn remove(&mut self, id: LightId) -> Result<()> {
        self.get(id)?;
        self.put(id.index as usize, None);
        self.free_places.insert(id.index as usize);
        while self.places.pop_if(|place| place.is_none()).is_some() {
            self.free_places.pop_last();
        }
        Ok(())
    }

    /// Has all of them count as changed.
    pub fn forget(&mut self) {
        self.changed = None;
    }

    pub fn take_changes(&mut self) -> Vec<Range<usize>> {
        let Some(mut changed) = self.changed.replace(Vec::new()) else {
            return runs_of(0..self.places.len());
        };
        changed.sort_unstable();
        changed.dedup();
        runs_of(changed.into_iter().filter(|&index| index < self.places.len()))
    }

    fn put(&mut self, index: usize, new: Option<(Light, u64)>) {
        let old = std::mem::replace(&mut self.places[index], new);
        for (place, change) in [(old, -1), (new, 1)] {
            let Some((light, _)) = place else { continue };
            self.by_level[(range_key(&light) >> THRONG_PRIVATE_LIGHT_LEVEL_SHIFT) as usize] +=
                change;
            self.following += change * i32::from(light.anchor.is_some());
        }
        self.changed.take_if(|changed| changed.len() > self.places.len());
        self.changed.iter_mut().for_each(|changed| changed.push(index));
    }
}
