//! Where a field's items go, and how they vary.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::RangeInclusive;

use glam::Vec3;
use throng_crowd::Color;

use crate::area::Rect;
use crate::chunks::Grid;
use crate::error::{Result, require, require_length, require_share};
use crate::map::Maps;
use crate::records::{MAX_COLORS, MAX_EXCLUSIONS, MAX_ITEMS_PER_CANDIDATE, RuleSet};
use crate::{Area, MapId};

/// Decides how many items each candidate yields, and what they are like.
///
/// The same rules give the same items, in whatever order chunks are generated.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub(crate) seed: u32,
    pub(crate) density: f32,
    pub(crate) height_map: Option<MapId>,
    pub(crate) density_map: Option<MapId>,
    pub(crate) wgsl: Option<String>,
    jitter: f32,
    max_slope: f32,
    exclusions: Vec<Area>,
    scale: RangeInclusive<f32>,
    yaw: RangeInclusive<f32>,
    colors: Vec<Color>,
    blends_colors: bool,
    patch_size: f32,
    patch_share: f32,
}

impl Default for Rules {
    fn default() -> Self {
        Self::new()
    }
}

impl Rules {
    /// One white item of scale 1 anywhere in each cell, at any yaw, on flat ground at Y = 0.
    pub fn new() -> Self {
        Self {
            seed: 0,
            density: 1.0,
            height_map: None,
            density_map: None,
            wgsl: None,
            jitter: 1.0,
            max_slope: FRAC_PI_2,
            exclusions: Vec::new(),
            scale: 1.0..=1.0,
            yaw: 0.0..=TAU,
            colors: vec![Color::WHITE],
            blends_colors: false,
            patch_size: 1.0,
            patch_share: 0.0,
        }
    }

    /// The same with the colours and heights of summer grass, in patches 14 units wide.
    pub fn meadow() -> Self {
        let greens = [[62, 112, 44], [96, 142, 48], [134, 162, 58], [184, 180, 92]];
        Self::new()
            .gradient(greens.map(|[red, green, blue]| Color::from_srgb(red, green, blue)))
            .scale(0.45..=1.4)
            .patches(14.0, 0.6)
    }

    /// Another seed gives other items. Fields with the same seed and spacing share their places.
    #[must_use]
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// The mean number of items for each candidate, from 0 to 16. At 1.25, a quarter have two.
    #[must_use]
    pub fn density(self, items: f32) -> Self {
        Self { density: items, ..self }
    }

    /// Multiplies the density by a map, clamped to the range from 0 to 1.
    #[must_use]
    pub fn density_map(self, map: MapId) -> Self {
        Self { density_map: Some(map), ..self }
    }

    /// Stands the items on a map of heights in world units.
    #[must_use]
    pub fn height_map(self, map: MapId) -> Self {
        Self { height_map: Some(map), ..self }
    }

    /// Leaves ground bare that is steeper than this.
    #[must_use]
    pub fn max_slope(self, radians: f32) -> Self {
        Self { max_slope: radians, ..self }
    }

    /// Leaves one more area bare, of up to 256.
    #[must_use]
    pub fn exclude(mut self, area: Area) -> Self {
        self.exclusions.push(area);
        self
    }

    /// At 0 items stand in the middles of their cells; at 1, the default, anywhere in them.
    #[must_use]
    pub fn jitter(self, share: f32) -> Self {
        Self { jitter: share, ..self }
    }

    /// Items' scales lie in this range, in steps of about 1%.
    #[must_use]
    pub fn scale(self, scale: RangeInclusive<f32>) -> Self {
        Self { scale, ..self }
    }

    /// Items' yaws about +Y lie in this range of radians.
    #[must_use]
    pub fn yaw(self, yaw: RangeInclusive<f32>) -> Self {
        Self { yaw, ..self }
    }

    /// Each item has one of these colours, of up to 8.
    #[must_use]
    pub fn colors(self, colors: impl IntoIterator<Item = Color>) -> Self {
        Self { colors: colors.into_iter().collect(), blends_colors: false, ..self }
    }

    /// Each item has a colour from a gradient through these, of up to 8.
    #[must_use]
    pub fn gradient(self, colors: impl IntoIterator<Item = Color>) -> Self {
        Self { blends_colors: true, ..self.colors(colors) }
    }

    /// Takes a share of each item's scale and colour from patches about `size` wide.
    #[must_use]
    pub fn patches(self, size: f32, share: f32) -> Self {
        Self { patch_size: size, patch_share: share, ..self }
    }

    /// Adds a rule of your own: WGSL that defines either or both of
    ///
    /// ```wgsl
    /// fn throng_density(candidate: ThrongCandidate) -> f32
    /// fn throng_place(candidate: ThrongCandidate, item: ThrongItem) -> ThrongItem
    /// ```
    ///
    /// The manual's page on scatter lists what they can use.
    #[must_use]
    pub fn wgsl(self, wgsl: impl Into<String>) -> Self {
        Self { wgsl: Some(wgsl.into()), ..self }
    }

    pub(crate) fn maps(&self) -> impl Iterator<Item = MapId> {
        self.height_map.into_iter().chain(self.density_map)
    }

    pub(crate) fn check(&self, maps: &Maps) -> Result<()> {
        let most = MAX_ITEMS_PER_CANDIDATE as f32;
        require((0.0..=most).contains(&self.density), "the density", "from 0 to 16")?;
        require_share(self.jitter, "the jitter")?;
        require(self.max_slope >= 0.0, "the greatest slope", "0 or more")?;
        let lies_in = |range: &RangeInclusive<f32>, low: f32, high: f32| {
            low <= *range.start() && !range.is_empty() && *range.end() <= high
        };
        require(lies_in(&self.scale, 0.004, 250.0), "the scales", "a range within 0.004 to 250")?;
        require(lies_in(&self.yaw, -1e3, 1e3), "the yaws", "a range within 1,000 of 0")?;
        let fits = (1..=MAX_COLORS as usize).contains(&self.colors.len());
        require(fits, "the number of colours", "from 1 to 8")?;
        require_length(self.patch_size, "the patches' size")?;
        require_share(self.patch_share, "the patches' share")?;
        let fits = self.exclusions.len() <= MAX_EXCLUSIONS as usize;
        require(fits, "the number of excluded areas", "at most 256: a density map takes more")?;
        self.exclusions.iter().try_for_each(Area::check)?;
        self.maps().try_for_each(|map| maps.get(map).map(drop))
    }

    /// The parts of the world in which other rules give other items.
    pub(crate) fn differences(&self, other: &Self) -> Vec<Rect> {
        if *self != (Self { exclusions: self.exclusions.clone(), ..other.clone() }) {
            return vec![Rect::EVERYWHERE];
        }
        let (old, new) = (&self.exclusions, &other.exclusions);
        let changed =
            old.iter().chain(new).filter(|area| !old.contains(area) || !new.contains(area));
        changed.map(Area::bounds).collect()
    }

    pub(crate) fn record(&self, grid: &Grid, maps: &Maps, clip_count: u32) -> RuleSet {
        let start_and_width =
            |range: &RangeInclusive<f32>| [*range.start(), range.end() - range.start()];
        let mut record = RuleSet {
            height_map: maps.record(self.height_map),
            density_map: maps.record(self.density_map),
            area: [grid.area.min.x, grid.area.min.y, grid.area.max.x, grid.area.max.y],
            scale_range: start_and_width(&self.scale),
            yaw_range: start_and_width(&self.yaw),
            spacing: grid.spacing,
            jitter: self.jitter,
            // Flat ground must pass a slope of 0, however its normal is rounded.
            min_normal_y: self.max_slope.min(FRAC_PI_2).cos() - 1e-6,
            side_bits: grid.side_bits,
            patches_per_unit: self.patch_size.recip(),
            patch_share: self.patch_share,
            color_count: self.colors.len() as u32,
            blends_colors: self.blends_colors.into(),
            clip_count,
            exclusion_count: self.exclusions.len() as u32,
            ..RuleSet::default()
        };
        for (stored, color) in record.colors.iter_mut().zip(&self.colors) {
            *stored = Vec3::from(color.to_linear()).extend(1.0).into();
        }
        for (stored, area) in record.exclusions.iter_mut().zip(&self.exclusions) {
            *stored = area.record();
        }
        record
    }
}
