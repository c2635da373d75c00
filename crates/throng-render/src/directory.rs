//! The tables on the GPU: the store's records, then those that follow the crowd's layout.

use std::ops::Range;

use throng_asset::data::Facing;
use throng_crowd::sync::Update;
use throng_gpu::internal::{GrowingBuffer, Recorder};

use crate::error::Result;
use crate::records::{self, MAX_LEVELS, Word, push_records};
use crate::store::Store;

pub(crate) struct Directory {
    pub tables: GrowingBuffer,
    /// The fields that the layout decides.
    pub frame: records::Frame,
    /// For each of [`Facing::ALL`], its run of the draws.
    pub draws: [Range<u32>; 3],
    layout_version: Option<u64>,
    part_sets_version: Option<u64>,
    /// What follows the store's words, up to the part sets.
    words: Vec<Word>,
}

impl Directory {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            tables: GrowingBuffer::new(device, "Directory::tables", wgpu::BufferUsages::empty()),
            frame: records::Frame::default(),
            draws: Default::default(),
            layout_version: None,
            part_sets_version: None,
            words: Vec::new(),
        }
    }

    /// Follows the crowd's models, pages and part sets.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        store: &mut Store,
        update: &Update<'_>,
    ) -> Result<()> {
        if update.is_first() {
            store.forget();
            self.layout_version = None;
        }
        let mut layout_is_new =
            self.layout_version.replace(update.layout_version()) != Some(update.layout_version());
        if layout_is_new {
            store.update(recorder, &update.models().collect::<Vec<_>>())?;
            self.lay_out(store, update);
        }

        let (part_sets, part_sets_version) = update.part_sets();
        let byte = |address: usize| address as u64 * size_of::<Word>() as u64;
        let part_sets_byte = byte(self.frame.part_sets_address as usize);
        if self
            .tables
            .reserve(recorder.device, part_sets_byte + size_of_val(part_sets) as u64)?
            .is_some()
        {
            store.uploaded_words = 0;
            layout_is_new = true;
        }
        let tables = self.tables.buffer();
        if layout_is_new {
            recorder.upload(
                tables,
                byte(store.uploaded_words),
                bytemuck::cast_slice(&store.tables[store.uploaded_words..]),
            );
            store.uploaded_words = store.tables.len();
            recorder.upload(tables, byte(store.tables.len()), bytemuck::cast_slice(&self.words));
        }
        if self.part_sets_version.replace(part_sets_version) != Some(part_sets_version)
            || layout_is_new
        {
            recorder.upload(tables, part_sets_byte, bytemuck::cast_slice(part_sets));
        }
        Ok(())
    }

    fn lay_out(&mut self, store: &Store, update: &Update<'_>) {
        let mut models = vec![records::Page::default(); store.models.len()];
        for model in update.page_models().flatten() {
            models[model].count_stride += 1;
        }
        let mut counts_per_view = 0;
        for (first_page, stored) in models.iter_mut().zip(&store.models) {
            if let Some(stored) = stored.as_ref().filter(|_| first_page.count_stride > 0) {
                first_page.model_address = stored.address;
                first_page.first_count = counts_per_view;
                first_page.level_count = stored.model.levels().len() as u32;
                counts_per_view += 2 * first_page.level_count * first_page.count_stride;
            }
        }

        // Empty pages at the end are reserved room, which the passes need not visit.
        let page_count =
            update.page_models().rposition(|model| model.is_some()).map_or(0, |last| last + 1);
        let mut next_pages = models.clone();
        let pages = update.page_models().take(page_count).map(|model| {
            model.map_or_else(records::Page::default, |model| {
                let page = next_pages[model];
                next_pages[model].first_count += 1;
                page
            })
        });

        let base = store.tables.len() as u32;
        self.words.clear();
        let pages_address = base + push_records(&mut self.words, pages);
        let models_address = base + push_records(&mut self.words, models.iter().copied());
        let first_draw = self.words.len() as u32;
        self.draws = Facing::ALL.map(|facing| {
            let start = push_records(&mut self.words, draws(store, &models, facing));
            start - first_draw..self.words.len() as u32 - first_draw
        });
        self.frame = records::Frame {
            page_count: page_count as u32,
            slot_capacity: page_count as u32 * records::PAGE_SLOTS,
            pages_address,
            models_address,
            draws_address: base + first_draw,
            part_sets_address: base + self.words.len() as u32,
            level_id_count: models.len() as u32 * MAX_LEVELS,
            draw_count: self.words.len() as u32 - first_draw,
            counts_per_view,
            ..Default::default()
        };
    }
}

/// Index count, first index, base vertex and level id of each draw of the models that have units.
/// Fine levels come first, so that near units hide far ones early.
fn draws(store: &Store, models: &[records::Page], facing: Facing) -> impl Iterator<Item = Word> {
    let levels =
        (0..MAX_LEVELS).flat_map(move |level| (0..models.len()).map(move |model| (model, level)));
    levels.filter(|&(model, level)| level < models[model].level_count).filter_map(
        move |(model, index)| {
            let stored = store.models[model].as_ref()?;
            let level = &stored.model.data().meta.levels[index as usize];
            let indices = level.draws.iter().find(|draw| draw.facing == facing)?.indices;
            Some([
                indices.count,
                stored.first_index + indices.first,
                stored.first_vertex + level.vertices.first,
                model as u32 * MAX_LEVELS + index,
            ])
        },
    )
}
