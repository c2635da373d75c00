//! The texture that holds the environment, the lights and their clusters, for all views.

use throng_gpu::internal::{Idle, create_target, pixel_count, size_of_target};

use crate::abi::{ENVIRONMENT_TEXELS, THRONG_PRIVATE_ROW_TEXELS};

/// A light reaches at most this many clusters.
pub(crate) const ENTRIES_PER_LIGHT: u32 = 27;

/// What it holds, and so where.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LightLayout {
    pub has_environment: bool,
    /// With the empty places among them.
    pub light_count: u32,
    /// A bit for each level of clusters that has lights.
    pub levels: u32,
}

impl LightLayout {
    /// The lists that clusters are hashed to: a power of two.
    pub fn list_count(&self) -> u32 {
        if self.light_count == 0 { 0 } else { (8 * self.light_count).next_power_of_two().max(1024) }
    }

    pub fn first_light(&self) -> u32 {
        if self.has_environment { ENVIRONMENT_TEXELS } else { 0 }
    }

    pub fn first_cluster(&self) -> u32 {
        self.first_light() + 2 * self.light_count
    }

    pub fn first_entry(&self) -> u32 {
        self.first_cluster() + self.list_count()
    }

    fn rows(&self) -> u32 {
        (self.first_entry() + ENTRIES_PER_LIGHT * self.light_count)
            .div_ceil(THRONG_PRIVATE_ROW_TEXELS)
    }
}

pub(crate) struct LightData {
    pub texture: wgpu::TextureView,
    pub layout: LightLayout,
    /// Changes with the texture, which then starts empty.
    pub epoch: u64,
    rows: u32,
    idle: Idle,
}

impl LightData {
    pub fn new(device: &wgpu::Device) -> Self {
        let (layout, idle) = Default::default();
        Self { texture: create(device, 0), layout, epoch: 0, rows: 0, idle }
    }

    pub fn gpu_bytes(&self) -> u64 {
        16 * pixel_count(size_of_target(&self.texture))
    }

    /// Whether it has given all of its room back.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Called once a frame.
    pub fn fit(&mut self, device: &wgpu::Device, layout: LightLayout) {
        let needed = layout.rows();
        let grown = (needed > self.rows).then_some(needed + needed / 4);
        let shrunk = self.idle.shrunk(needed.into(), 2 * u64::from(self.rows.div_ceil(2)));
        if let Some(rows) = grown.or(shrunk.map(|rows| rows as u32)) {
            (self.texture, self.rows) = (create(device, rows), rows);
            self.epoch += 1;
        }
        self.layout = layout;
    }
}

fn create(device: &wgpu::Device, rows: u32) -> wgpu::TextureView {
    let size = if rows == 0 { [1; 2] } else { [THRONG_PRIVATE_ROW_TEXELS, rows] };
    let (format, usage) = (wgpu::TextureFormat::Rgba32Uint, wgpu::TextureUsages::STORAGE_BINDING);
    create_target(device, "LightData::texture", size, format, usage)
}

#[test]
fn the_most_lights_fit_the_default_limits() {
    let limits = wgpu::Limits::default();
    let light_count = crate::resident::max_lights(&limits) as u32;
    let rows = LightLayout { has_environment: true, light_count, levels: 1 }.rows();
    assert!(light_count == 1 << 18 && rows + rows / 4 <= limits.max_texture_dimension_2d);
}
