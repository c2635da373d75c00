//! One field: its settings, its chunks and what it makes of them.

use crate::chunks::{Chunk, ChunkId, Grid, Residency, Wanted};
use crate::generate::Generator;
use crate::grass::Blades;
use crate::map::Maps;
use crate::props::Units;
use crate::scatter::Camera;
use crate::stats::Frame;
use crate::{ChunkError, ChunkState, ChunkStats, FieldStats, Layout, Rules};

/// A field in a [`Scatter`](crate::Scatter).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldId(pub(crate) u64);

pub(crate) enum Output {
    Blades(Blades),
    Units(Box<Units>),
}

pub(crate) struct Field {
    pub layout: Layout,
    pub grid: Grid,
    pub rules: Rules,
    pub residency: Residency,
    pub generator: Generator,
    pub output: Output,
    /// In the last frame.
    pub generated: usize,
    pub held_back: usize,
}

impl Field {
    pub fn shows_in(&self, camera: &Camera) -> bool {
        camera.view.settings().layers & self.layout.layers != 0
    }

    pub fn wanted(&self, maps: &Maps, cameras: &[Camera]) -> Wanted {
        let cameras = cameras.iter().filter(|camera| self.shows_in(camera));
        let heights = maps.find(self.rules.height_map).map_or([0.0; 2], |map| map.range);
        Wanted::new(&self.grid, &Vec::from_iter(cameras.map(|camera| &camera.geometry)), heights)
    }

    pub fn generate(&mut self, frame: &mut Frame<'_>, maps: &Maps, chunks: &[(ChunkId, u32)]) {
        self.generated = chunks.len();
        if !chunks.is_empty() {
            let clip_count = match &self.output {
                Output::Blades(_) => 0,
                Output::Units(units) => units.clip_count(),
            };
            let record = self.rules.record(&self.grid, maps, clip_count);
            self.generator.run(frame, (&self.grid, &self.rules, &record), maps, chunks);
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.generator.gpu_bytes()
            + match &self.output {
                Output::Blades(blades) => blades.gpu_bytes(),
                Output::Units(units) => units.gpu_bytes(),
            }
    }

    /// In no order.
    pub fn chunks(&self, finished_frame: u64) -> impl Iterator<Item = ChunkStats> {
        self.residency.chunks.iter().map(move |(&id, chunk): (&ChunkId, &Chunk)| {
            let report = self.generator.report(chunk);
            ChunkStats {
                id,
                origin: self.grid.rect(id).min,
                side: self.grid.side(id.level()),
                state: self.residency.state(chunk, finished_frame),
                shown: self.residency.is_shown(chunk),
                candidates: self.grid.candidates(),
                capacity: self.grid.capacity,
                accepted: report.map(|report| report.accepted),
                overflow: report
                    .map_or(0, |report| report.accepted.saturating_sub(self.grid.capacity)),
                error: report.and_then(|report| ChunkError::from_code(report.error_code)),
            }
        })
    }

    pub fn stats(&self, id: FieldId, finished_frame: u64) -> FieldStats {
        let chunks: Vec<ChunkStats> = self.chunks(finished_frame).collect();
        let count = |state: ChunkState| chunks.iter().filter(|chunk| chunk.state == state).count();
        let shown = chunks.iter().filter(|chunk| chunk.shown);
        let sum = |of: fn(&ChunkStats) -> u32| shown.clone().map(of).map(u64::from).sum();
        FieldStats {
            id,
            ready: count(ChunkState::Ready),
            queued: count(ChunkState::Queued),
            resident: count(ChunkState::Resident),
            dirty: count(ChunkState::Dirty),
            leaving: count(ChunkState::Leaving),
            shown: shown.clone().count(),
            generated: self.generated,
            pool: self.grid.pool_chunks as usize,
            held_back: self.held_back,
            candidates: sum(|chunk| chunk.candidates),
            accepted: sum(|chunk| chunk.accepted.unwrap_or(0)),
            overflow: sum(|chunk| chunk.overflow),
            errors: shown.clone().filter(|chunk| chunk.error.is_some()).count(),
            views: match &self.output {
                Output::Blades(blades) => blades.stats(),
                Output::Units(_) => Vec::new(),
            },
        }
    }
}
