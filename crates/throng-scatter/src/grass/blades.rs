//! Culls one field of grass for each view, and draws it with two indirect calls.

use throng_gpu::ViewId;
use throng_gpu::internal::{Binding, Bindings, Kernel, PrefixSum, Resources, create_filled};
use throng_render::Renderer;

use super::OwnShader;
use crate::chunks::Grid;
use crate::error::Result;
use crate::generate::Pool;
use crate::programs::{Programs, Shape, array_buffer, buffer, uniform_buffer};
use crate::records::{BATCH_BLADES, FIRST_TALLY, GROUP_SIZE, GrassView, Shown};
use crate::scatter::Camera;
use crate::stats::{Frame, Tallies};
use crate::{Compaction, Grass, GrassStats};

const CURVED_CORNERS: [u16; 15] = [0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5, 4, 5, 6];
const CURVED_INDICES: u32 = CURVED_CORNERS.len() as u32 * BATCH_BLADES;
/// With the byte at which its arguments start.
const DRAWS: [(Shape, u64); 2] = [(Shape::CurvedBlade, 0), (Shape::FlatBlade, 20)];
/// Both draws with no instances, and the tallies.
const NO_BLADES: [u32; 13] =
    [CURVED_INDICES, 0, 0, 0, 0, 3 * BATCH_BLADES, 0, CURVED_INDICES, 0, 0, 0, 0, 0];

pub(crate) struct Blades {
    pub grass: Grass,
    pub shader: Option<Box<OwnShader>>,
    grid: Grid,
    is_ordered: bool,
    indices: wgpu::Buffer,
    shown: wgpu::Buffer,
    views: Vec<BladesInView>,
}

struct BladesInView {
    id: ViewId,
    uniform: wgpu::Buffer,
    words: wgpu::Buffer,
    seen: wgpu::Buffer,
    arguments: wgpu::Buffer,
    cull: Kernel,
    sum: PrefixSum,
    list: Kernel,
    bindings: Bindings,
    tallies: Tallies<3>,
}

fn chunk_words(grid: &Grid) -> u32 {
    grid.capacity.div_ceil(u32::BITS)
}

impl BladesInView {
    fn new(device: &wgpu::Device, programs: &Programs, grid: &Grid, id: ViewId) -> Self {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT;
        let word_count = grid.pool_chunks * chunk_words(grid);
        Self {
            id,
            uniform: uniform_buffer::<GrassView>(device, "Blades::uniform"),
            words: array_buffer::<u32>(device, "Blades::words", 4 * word_count + 1),
            seen: array_buffer::<u32>(device, "Blades::seen", 2 + grid.pool_items()),
            arguments: buffer(device, "Blades::arguments", size_of_val(&NO_BLADES) as u64, usage),
            cull: programs.cull_blades.clone(),
            sum: programs.prefix_sum.clone(),
            list: programs.list_blades.clone(),
            bindings: programs.blade_bindings.clone(),
            tallies: Tallies::default(),
        }
    }
}

impl Blades {
    pub fn new(device: &wgpu::Device, grass: Grass, grid: Grid, compaction: Compaction) -> Self {
        let blades = BATCH_BLADES as u16;
        let curved = (0..blades).flat_map(|blade| CURVED_CORNERS.map(|corner| 7 * blade + corner));
        let indices: Vec<u16> = curved.chain(0..3 * blades).collect();
        Self {
            grass,
            shader: None,
            grid,
            is_ordered: compaction == Compaction::PrefixSum,
            indices: create_filled(
                device,
                "Blades::indices",
                bytemuck::cast_slice(&indices),
                wgpu::BufferUsages::INDEX,
            ),
            shown: array_buffer::<Shown>(device, "Blades::shown", grid.pool_chunks),
            views: Vec::new(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let views = self
            .views
            .iter()
            .flat_map(|view| [&view.uniform, &view.words, &view.seen, &view.arguments]);
        views.chain([&self.indices, &self.shown]).map(wgpu::Buffer::size).sum()
    }

    pub fn draws(&self) -> usize {
        DRAWS.len() * self.views.len()
    }

    pub fn stats(&self) -> Vec<GrassStats> {
        let of_view = |view: &BladesInView| {
            let [curved, flat, chunks] = view.tallies.latest()?.map(u64::from);
            Some(GrassStats {
                view: view.id,
                chunks: chunks as usize,
                blades: curved + flat,
                triangles: 5 * curved + flat,
            })
        };
        self.views.iter().filter_map(of_view).collect()
    }

    pub fn cull(
        &mut self,
        frame: &mut Frame<'_>,
        programs: &Programs,
        (pool, shown): (&Pool, &[Shown]),
        cameras: &[&Camera],
        seconds: f64,
    ) {
        let (device, grid) = (frame.recorder.device, &self.grid);
        frame.recorder.upload(&self.shown, 0, bytemuck::cast_slice(shown));
        let mut known = std::mem::take(&mut self.views);
        for camera in cameras {
            let id = camera.view.id();
            let mut view = match known.iter().position(|view| view.id == id) {
                Some(index) => known.swap_remove(index),
                None => BladesInView::new(device, programs, grid, id),
            };
            let record = GrassView {
                max_distance: grid.distance.min(camera.view.settings().draw_distance),
                widening: grid.thin_from.recip(),
                shown_count: shown.len() as u32,
                capacity: grid.capacity,
                chunk_words: chunk_words(grid),
                blade_bits: grid.capacity.next_power_of_two().ilog2(),
                is_ordered: self.is_ordered.into(),
                ..self.grass.record(camera, seconds)
            };
            frame.recorder.upload(&view.uniform, 0, bytemuck::bytes_of(&record));
            frame.recorder.upload(&view.arguments, 0, bytemuck::bytes_of(&NO_BLADES));

            let resources = Resources::default()
                .with(Binding::View, &view.uniform)
                .with(Binding::Pool, &pool.items)
                .with(Binding::Shown, &self.shown)
                .with(Binding::Headers, &pool.headers)
                .with(Binding::Words, &view.words)
                .with(Binding::List, &view.seen)
                .with(Binding::Arguments, &view.arguments);
            let word_count = record.shown_count * record.chunk_words;
            let groups = [word_count.div_ceil(GROUP_SIZE), 1];
            frame.dispatch("grass cull", &mut view.cull, &resources, groups);
            frame.sum("grass sum", &mut view.sum, &view.words, 2 * word_count as usize + 1);
            frame.dispatch("grass list", &mut view.list, &resources, groups);
            view.tallies.read(frame, &view.arguments, FIRST_TALLY);
            view.bindings.bind(device, &resources);
            self.views.push(view);
        }
    }

    /// What it is drawn with.
    pub fn looks(&self) -> [(Shape, Option<&OwnShader>); 2] {
        DRAWS.map(|(shape, _)| (shape, self.shader.as_deref()))
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        programs: &Programs,
        (renderer, camera): (&Renderer, &Camera),
    ) -> Result<()> {
        let Some(view) = self.views.iter().find(|view| view.id == camera.view.id()) else {
            return Ok(());
        };
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        for (shape, offset) in DRAWS {
            programs.set(
                pass,
                (shape, self.shader.as_deref()),
                (renderer, camera),
                &view.bindings,
            )?;
            pass.draw_indexed_indirect(&view.arguments, offset);
        }
        Ok(())
    }
}
