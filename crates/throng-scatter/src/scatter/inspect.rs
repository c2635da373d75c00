//! What a host can ask of a scatter: statistics, chunks, items and a heat map.

use throng_gpu::lock;

use super::Scatter;
use crate::error::{Result, ScatterError};
use crate::field::{Field, Output};
use crate::{ChunkCapture, ChunkId, ChunkStats, FieldId, Heat, ScatterStats};

impl Scatter {
    /// Whether the last [`prepare`](Self::prepare) left no chunk waiting, and none has become
    /// dirty since. A loading screen or a screenshot prepares frames until this holds.
    pub fn is_settled(&self) -> bool {
        self.state.fields.values().all(|field| field.residency.is_settled())
    }

    /// The figures of every field and pass.
    pub fn stats(&self) -> ScatterStats {
        let (state, finished) = (&self.state, lock(&self.state.finished).clone());
        let drape_bytes = state.ground_drape.gpu_bytes() + state.heat_drape.gpu_bytes();
        let field_bytes: u64 = state.fields.values().map(Field::gpu_bytes).sum();
        let draws = |field: &Field| match &field.output {
            Output::Blades(blades) => blades.draws(),
            Output::Units(_) => 0,
        };
        let blade_draws: usize = state.fields.values().map(draws).sum();
        ScatterStats {
            frame: finished.frame,
            fields: state
                .fields
                .iter()
                .map(|(&id, field)| field.stats(id, finished.frame))
                .collect(),
            passes: finished.passes,
            draws: blade_draws + state.ground_drape.draws() + state.heat_drape.draws(),
            gpu_bytes: state.maps.gpu_bytes() + drape_bytes + field_bytes,
            compiled_pipelines: state.programs.compiler.compiled_count(),
            upload_bytes: self.upload_bytes,
        }
    }

    /// Every chunk that a field wants or holds, finest first.
    pub fn chunks(&self, field: FieldId) -> Result<Vec<ChunkStats>> {
        let finished_frame = lock(&self.state.finished).frame;
        let mut chunks: Vec<ChunkStats> = self.field(field)?.chunks(finished_frame).collect();
        chunks.sort_unstable_by_key(|chunk| chunk.id);
        Ok(chunks)
    }

    /// Reads one chunk's items back, for instance to give trees colliders.
    pub fn capture_chunk(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        field: FieldId,
        chunk: ChunkId,
    ) -> Result<ChunkCapture> {
        let field = self.field(field)?;
        let slot = field.residency.chunks.get(&chunk).and_then(|chunk| chunk.slot);
        let slot = slot.ok_or(ScatterError::MissingChunk(chunk))?;
        let is_grass = matches!(field.output, Output::Blades(_));
        Ok(ChunkCapture::new(
            device,
            encoder,
            (&field.grid, &field.generator.pool, is_grass),
            (chunk, slot),
        ))
    }

    /// The field that has a heat map, and what that shows.
    pub fn heat_map(&self) -> Option<(FieldId, Heat)> {
        self.state.heat_map
    }

    /// From the next [`prepare`](Self::prepare) on, lays a coloured tile on each of one field's
    /// chunks, and gives its blades the same colour.
    pub fn set_heat_map(&mut self, heat_map: Option<(FieldId, Heat)>) -> Result<()> {
        heat_map.map_or(Ok(()), |(field, _)| self.field(field).map(drop))?;
        self.state.heat_map = heat_map;
        Ok(())
    }
}
