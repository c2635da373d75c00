//! The tables on the GPU: the store's records, then those that follow the crowd's layout.

use std::ops::Range;

use throng_asset::data::Facing;
use throng_crowd::Crowd;
use throng_crowd::sync::Update;
use throng_gpu::internal::{GrowingBuffer, Recorder, TooLarge};

use crate::Material;
use crate::error::Result;
use crate::guests::GuestPages;
use crate::material::Assignment;
use crate::records::{self, MAX_LEVELS, Word, push_records};
use crate::store::Store;

/// Draws that share a pipeline.
pub(crate) struct Run {
    /// Index into [`Directory::materials`].
    pub material: usize,
    pub facing: Facing,
    pub draws: Range<u32>,
}

pub(crate) struct Directory {
    pub tables: GrowingBuffer,
    /// The fields that the layout decides.
    pub frame: records::Frame,
    pub runs: Vec<Run>,
    /// The built-in one, and then each other that a model has.
    pub materials: Vec<Material>,
    /// The crowd's, and the materials'.
    layout_version: Option<(u64, u64)>,
    part_sets_version: Option<u64>,
    guest_pages: GuestPages,
    /// What follows the store's words, up to the part sets.
    words: Vec<Word>,
}

impl Directory {
    pub fn new(device: &wgpu::Device, builtin: &Material) -> Self {
        Self {
            tables: GrowingBuffer::new(device, "Directory::tables", wgpu::BufferUsages::empty()),
            frame: records::Frame::default(),
            runs: Vec::new(),
            materials: vec![builtin.clone()],
            layout_version: None,
            part_sets_version: None,
            guest_pages: GuestPages::default(),
            words: Vec::new(),
        }
    }

    /// Has the next update add these pages to the crowd's.
    pub fn set_guest_pages(&mut self, pages: GuestPages) {
        (self.guest_pages, self.layout_version) = (pages, None);
    }

    /// Follows the crowd's models, pages and part sets.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        store: &mut Store,
        (crowd, update): (&Crowd, &Update<'_>),
        assignment: &mut Assignment,
    ) -> Result<()> {
        if update.is_first() {
            store.forget();
            self.layout_version = None;
        }
        let version = (update.layout_version(), assignment.version);
        let mut layout_is_new = self.layout_version.replace(version) != Some(version);
        if layout_is_new {
            store.update(recorder, &update.models().collect::<Vec<_>>())?;
            let settings = self.settings(update, assignment.of_models(crowd));
            TooLarge::check(
                "the crowd, in materials,",
                self.materials.len() as u64,
                records::NO_MATERIAL.into(),
            )?;
            self.lay_out(store, update, &settings);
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

    /// By model index, given the material of each living model in turn.
    fn settings(
        &mut self,
        update: &Update<'_>,
        materials: Vec<Option<Material>>,
    ) -> Vec<records::Settings> {
        self.materials.truncate(1);
        let mut materials = materials.into_iter();
        let of_model = |(index, model): (usize, Option<_>)| {
            let material = model.and_then(|_| materials.next().flatten()).map_or(0, |material| {
                self.materials.iter().position(|known| *known == material).unwrap_or_else(|| {
                    self.materials.push(material);
                    self.materials.len() - 1
                })
            });
            let shadows = update.model_shadows(index);
            records::Settings {
                flags: records::flags([
                    (records::CASTS_SHADOWS, shadows.casts()),
                    (records::RECEIVES_SHADOWS, shadows.receives()),
                    (records::NEEDS_HARDWARE, self.materials[material].needs_hardware()),
                ]),
                coarsest_casting_level: shadows
                    .coarsest_casting_level()
                    .unwrap_or(usize::MAX)
                    .min(MAX_LEVELS as usize) as u32,
                bounds_margin: self.materials[material].bounds_margin(),
                material: material as u32,
            }
        };
        update.models().enumerate().map(of_model).collect()
    }

    fn lay_out(&mut self, store: &Store, update: &Update<'_>, settings: &[records::Settings]) {
        let page_models = self.guest_pages.after(update.page_models());
        let mut models = vec![records::Page::default(); store.models.len()];
        for model in page_models.iter().copied().flatten() {
            models[model].count_stride += 1;
            models[model].model_index = model as u32;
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
        let page_count = page_models
            .iter()
            .copied()
            .rposition(|model| model.is_some())
            .map_or(0, |last| last + 1);
        let mut next_pages = models.clone();
        let pages = page_models.iter().copied().take(page_count).map(|model| {
            model.map_or_else(records::Page::default, |model| {
                let page = next_pages[model];
                next_pages[model].first_count += 1;
                page
            })
        });

        let base = store.tables.len() as u32;
        self.words.clear();
        let pages_address = base + push_records(&mut self.words, pages.map(records::Page::packed));
        let models_address =
            base + push_records(&mut self.words, models.iter().map(|page| page.packed()));
        let settings_address = base + push_records(&mut self.words, settings.iter().copied());
        let first_draw = self.words.len() as u32;
        self.runs.clear();
        for material in 0..self.materials.len() {
            let users = models
                .iter()
                .filter(|page| settings[page.model_index as usize].material as usize == material);
            for facing in Facing::ALL {
                let start = push_records(&mut self.words, draws(store, users.clone(), facing));
                let draws = start - first_draw..self.words.len() as u32 - first_draw;
                self.runs.extend((!draws.is_empty()).then_some(Run { material, facing, draws }));
            }
        }
        self.frame = records::Frame {
            page_count: page_count as u32,
            slot_capacity: page_count as u32 * records::PAGE_SLOTS,
            pages_address,
            settings_address,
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

/// Index count, first index, base vertex, and level id and copies of each draw of the models that have units.
/// Fine levels come first, so that near units hide far ones early.
fn draws<'a>(
    store: &Store,
    first_pages: impl Iterator<Item = &'a records::Page> + Clone,
    facing: Facing,
) -> impl Iterator<Item = Word> {
    let levels =
        (0..MAX_LEVELS).flat_map(move |level| first_pages.clone().map(move |page| (page, level)));
    levels.filter(|&(page, level)| level < page.level_count).filter_map(move |(page, index)| {
        let stored = store.models[page.model_index as usize].as_ref()?;
        let level = &stored.mesh.levels[index as usize];
        let (_, indices) = level.draws.iter().find(|draw| draw.0 == facing)?;
        Some([
            indices.count,
            stored.first_index + indices.first,
            stored.first_vertex + level.first_vertex,
            (page.model_index * MAX_LEVELS + index) | (level.copies - 1) << records::COPIES_SHIFT,
        ])
    })
}
