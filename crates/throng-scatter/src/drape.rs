//! Sheets laid over a height map: the ground, and the heat map's tiles.

use std::ops::Range;

use glam::{Mat4, Vec3, Vec4Swizzles};
use throng_crowd::Color;
use throng_gpu::internal::{Binding, Bindings, GrowingBuffer, Recorder, Resources};
use throng_render::Renderer;

use crate::MapId;
use crate::error::{Result, require_length};
use crate::map::Maps;
use crate::programs::{Programs, Shape, uniform_buffer};
use crate::records::{DrapeView, RING_LINES, TILE_CELLS, Tile};
use crate::scatter::Camera;

/// A plain, matt ground under the fields, for a host that has no terrain of its own.
///
/// It receives shadows and casts none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub(crate) height_map: Option<MapId>,
    distance: f32,
    colors: [Color; 2],
    patch_size: f32,
}

impl Ground {
    /// Flat at Y = 0 out to at least this distance from each camera, in colours that suit
    /// [`Rules::meadow`](crate::Rules::meadow).
    pub fn new(distance: f32) -> Self {
        let colors = [Color::from_srgb(58, 88, 34), Color::from_srgb(104, 118, 48)];
        Self { height_map: None, distance, colors, patch_size: 14.0 }
    }

    /// Gives it the heights of a map.
    #[must_use]
    pub fn height_map(self, map: MapId) -> Self {
        Self { height_map: Some(map), ..self }
    }

    /// Colours it in patches about `size` wide, which match those of rules with the same size.
    #[must_use]
    pub fn colors(self, colors: [Color; 2], size: f32) -> Self {
        Self { colors, patch_size: size, ..self }
    }

    pub(crate) fn check(&self, maps: &Maps) -> Result<()> {
        require_length(self.distance, "the ground's distance")?;
        require_length(self.patch_size, "the size of the ground's patches")?;
        self.height_map.map_or(Ok(()), |map| maps.get(map).map(drop))
    }

    fn record(&self, maps: &Maps) -> DrapeView {
        let map = maps.record(self.height_map);
        // Lines follow the map's texels, or every second or fourth of them if the ground is vast.
        let texel = self.height_map.map_or(self.patch_size / 8.0, |_| map.texels_per_unit.recip());
        let doublings = |ratio: f32| ratio.log2().ceil().max(0.0);
        let spacing = texel * doublings(self.distance / texel / 4096.0).exp2();
        let rings = doublings(self.distance / spacing / (2 * RING_LINES - 2) as f32) as u32;
        DrapeView {
            map,
            spacing,
            half_lines: RING_LINES * (2 + rings),
            first_color: self.colors[0].to_linear(),
            second_color: self.colors[1].to_linear(),
            patches_per_unit: self.patch_size.recip(),
            ..DrapeView::default()
        }
    }
}

/// One shape's strips, for each camera.
pub(crate) struct Drape {
    pub shape: Shape,
    tiles: GrowingBuffer,
    cameras: Vec<(wgpu::Buffer, Bindings)>,
    /// Each strip's cells, and the number of strips.
    size: [u32; 2],
}

impl Drape {
    pub fn new(device: &wgpu::Device, shape: Shape) -> Self {
        let tiles = GrowingBuffer::new(device, "Drape::tiles", wgpu::BufferUsages::empty());
        Self { shape, tiles, cameras: Vec::new(), size: [0; 2] }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.tiles.buffer().size()
            + self.cameras.iter().map(|(uniform, _)| uniform.size()).sum::<u64>()
    }

    pub fn is_empty(&self) -> bool {
        self.cameras.is_empty()
    }

    pub fn draws(&self) -> usize {
        self.cameras.len()
    }

    pub fn clear(&mut self) {
        self.cameras.clear();
    }

    pub fn lay_ground(
        &mut self,
        recorder: &mut Recorder<'_>,
        shared: (&Programs, &Maps, &[Camera]),
        ground: &Ground,
    ) {
        let record = ground.record(shared.1);
        self.size = [2 * record.half_lines; 2];
        self.lay(recorder, shared, ground.height_map, record);
    }

    pub fn lay_tiles(
        &mut self,
        recorder: &mut Recorder<'_>,
        shared: (&Programs, &Maps, &[Camera]),
        height_map: Option<MapId>,
        tiles: &[Tile],
    ) -> Result<()> {
        self.tiles.fit(recorder, size_of_val(tiles) as u64)?;
        recorder.upload(self.tiles.buffer(), 0, bytemuck::cast_slice(tiles));
        self.size = [TILE_CELLS, TILE_CELLS * tiles.len() as u32];
        let record = DrapeView { map: shared.1.record(height_map), ..DrapeView::default() };
        self.lay(recorder, shared, height_map, record);
        Ok(())
    }

    fn lay(
        &mut self,
        recorder: &mut Recorder<'_>,
        (programs, maps, cameras): (&Programs, &Maps, &[Camera]),
        height_map: Option<MapId>,
        record: DrapeView,
    ) {
        let device = recorder.device;
        self.cameras.resize_with(cameras.len(), || {
            (uniform_buffer::<DrapeView>(device, "Drape::uniform"), programs.drape_bindings.clone())
        });
        for ((uniform, bindings), Camera { geometry, .. }) in self.cameras.iter_mut().zip(cameras) {
            let clip_from_relative = geometry.clip_from_relative.to_cols_array_2d();
            let record = DrapeView { clip_from_relative, eye: geometry.eye.into(), ..record };
            recorder.upload(uniform, 0, bytemuck::bytes_of(&record));
            let resources = Resources::default()
                .with(Binding::View, &*uniform)
                .with(Binding::Heights, maps.buffer(height_map))
                .with(Binding::Tiles, &self.tiles);
            bindings.bind(device, &resources);
        }
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        programs: &Programs,
        index: usize,
        (renderer, camera): (&Renderer, &Camera),
    ) -> Result<()> {
        if let Some((_, bindings)) = self.cameras.get(index) {
            programs.set(pass, (self.shape, None), (renderer, camera), bindings)?;
            let [cells, strips] = match self.shape {
                Shape::Ground => cells_ahead(camera.geometry.clip_from_relative, self.size[0] / 2),
                _ => self.size.map(|count| 0..count),
            };
            pass.draw(2 * cells.start..2 * (cells.end + 1), strips);
        }
        Ok(())
    }
}

/// The ground's cells along X and Z, without the halves that a perspective camera faces away from.
fn cells_ahead(clip_from_relative: Mat4, half_lines: u32) -> [Range<u32>; 2] {
    let starts_at_eye = clip_from_relative.w_axis.xyw().abs().max_element() < 1e-4;
    let relative_from_clip = clip_from_relative.inverse();
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        // Not divided by W, which an oblique near plane can make negative.
        .map(|(x, y)| relative_from_clip * Vec3::new(x, y, 0.5).extend(1.0));
    [0, 2].map(|axis| {
        let faces = |sign: f32| starts_at_eye && corners.iter().all(|ray| ray[axis] * sign > 0.0);
        let start = if faces(1.0) { half_lines - 1 } else { 0 };
        start..if faces(-1.0) { half_lines + 2 } else { 2 * half_lines }
    })
}

#[cfg(test)]
mod tests {
    use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
    use glam::camera::rh::view::look_at_mat4;

    use super::*;

    #[test]
    fn only_ground_behind_a_perspective_camera_is_left_out() {
        let cells = |projection: Mat4, heading: [f32; 3]| {
            cells_ahead(projection * look_at_mat4(Vec3::ZERO, heading.into(), Vec3::Y), 64)
        };
        let lens = perspective_infinite_reverse(0.7, 1.5, 0.1);
        assert_eq!(cells(lens, [0.0, -0.2, -1.0]), [0..128, 0..66]);
        assert_eq!(cells(lens, [-1.0, 0.0, 1.0]), [0..66, 63..128]);
        assert_eq!(cells(lens, [0.0, -1.0, 0.1]), [0..128, 0..128]);
        let flat = orthographic(-9.0, 9.0, -9.0, 9.0, -50.0, 500.0);
        assert_eq!(cells(flat, [1.0, -0.2, 1.0]), [0..128, 0..128]);
    }
}
