//! The tables on the GPU: the models' records, then those that follow the crowd's layout.

use std::ops::Range;

use throng_asset::data::Facing;
use throng_crowd::Crowd;
use throng_crowd::sync::Update;
use throng_gpu::internal::{Recorder, TooLarge};

use super::external::ExternalPages;
use super::models::Models;
use crate::abi::{self, MAX_LODS, Word, push_records};
use crate::api::Result;
use crate::material::{Assignment, Material};

/// Draws that share a pipeline.
pub(crate) struct Run {
    /// Index into [`Tables::materials`].
    pub material: usize,
    pub facing: Facing,
    pub draws: Range<u32>,
}

pub(crate) struct Tables {
    /// The fields that the layout decides.
    pub frame: abi::Frame,
    pub runs: Vec<Run>,
    /// The built-in one, and then each other that a model has.
    pub materials: Vec<Material>,
    /// The crowd's, the materials' and the models'; and where the layout starts.
    layout_version: Option<([u64; 3], u32)>,
    part_sets_version: Option<u64>,
    external_pages: ExternalPages,
    /// What follows the models' words, up to the part sets.
    words: Vec<Word>,
}

impl Tables {
    pub fn new(builtin: &Material) -> Self {
        Self {
            frame: abi::Frame::default(),
            runs: Vec::new(),
            materials: vec![builtin.clone()],
            layout_version: None,
            part_sets_version: None,
            external_pages: ExternalPages::default(),
            words: Vec::new(),
        }
    }

    /// Has the next update add these pages to the crowd's.
    pub fn set_external_pages(&mut self, pages: ExternalPages) {
        (self.external_pages, self.layout_version) = (pages, None);
    }

    /// Follows the crowd's models, pages and part sets.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        models: &mut Models,
        (crowd, update): (&Crowd, &Update<'_>),
        assignment: &mut Assignment,
    ) -> Result<()> {
        models.update(recorder, update)?;
        assignment.follow(crowd);
        let base = models.pools().layout_address();
        let version = ([update.layout_version(), assignment.version, models.version], base);
        let layout_is_new =
            self.layout_version.replace(version) != Some(version) || update.is_first();
        if layout_is_new {
            let settings = self.settings(update, assignment.of_models(crowd));
            TooLarge::check(
                "the crowd, in materials,",
                self.materials.len() as u64,
                abi::NO_MATERIAL.into(),
            )?;
            self.lay_out(models, update, &settings);
        }

        let (part_sets, part_sets_version) = update.part_sets();
        let byte = |address: usize| address as u64 * size_of::<Word>() as u64;
        let part_sets_byte = byte(self.frame.part_sets_address as usize);
        let end = part_sets_byte + size_of_val(part_sets) as u64;
        models.pools_mut().reserve_layout(recorder, end.div_ceil(byte(1)))?;
        let tables = &models.pools().tables;
        if layout_is_new {
            recorder.upload(tables, byte(base as usize), bytemuck::cast_slice(&self.words));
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
    ) -> Vec<abi::Settings> {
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
            abi::Settings {
                flags: abi::flags([
                    (abi::CASTS_SHADOWS, shadows.casts()),
                    (abi::RECEIVES_SHADOWS, shadows.receives()),
                    (abi::NEEDS_HARDWARE, self.materials[material].needs_hardware()),
                ]),
                coarsest_casting_lod: shadows
                    .coarsest_casting_level()
                    .unwrap_or(usize::MAX)
                    .min(MAX_LODS as usize) as u32,
                bounds_margin: self.materials[material].bounds_margin(),
                material: material as u32,
            }
        };
        update.models().enumerate().map(of_model).collect()
    }

    fn lay_out(&mut self, models: &Models, update: &Update<'_>, settings: &[abi::Settings]) {
        let page_models = self.external_pages.after(update.page_models());
        let mut first_pages = vec![abi::Page::default(); models.wanted.len()];
        for model in page_models.iter().copied().flatten() {
            first_pages[model].count_stride += 1;
            first_pages[model].model_index = model as u32;
        }
        let mut counts_per_view = 0;
        for (index, first_page) in first_pages.iter_mut().enumerate() {
            if let Some(resident) = models.whole(index).filter(|_| first_page.count_stride > 0) {
                first_page.model_address = resident.address();
                first_page.first_count = counts_per_view;
                first_page.lod_count = resident.model.levels().len() as u32;
                counts_per_view += 2 * first_page.lod_count * first_page.count_stride;
            }
        }

        // Empty pages at the end are reserved room, which the passes need not visit.
        let page_count = page_models
            .iter()
            .copied()
            .rposition(|model| model.is_some())
            .map_or(0, |last| last + 1);
        let mut next_pages = first_pages.clone();
        let pages = page_models.iter().copied().take(page_count).map(|model| {
            model.map_or_else(abi::Page::default, |model| {
                let page = next_pages[model];
                next_pages[model].first_count += 1;
                page
            })
        });

        let base = models.pools().layout_address();
        self.words.clear();
        let pages_address = base + push_records(&mut self.words, pages.map(abi::Page::packed));
        let models_address =
            base + push_records(&mut self.words, first_pages.iter().map(|page| page.packed()));
        let settings_address = base + push_records(&mut self.words, settings.iter().copied());
        let first_draw = self.words.len() as u32;
        self.runs.clear();
        for material in 0..self.materials.len() {
            let users = first_pages
                .iter()
                .filter(|page| settings[page.model_index as usize].material as usize == material);
            for facing in Facing::ALL {
                let start = push_records(&mut self.words, draws(models, users.clone(), facing));
                let draws = start - first_draw..self.words.len() as u32 - first_draw;
                self.runs.extend((!draws.is_empty()).then_some(Run { material, facing, draws }));
            }
        }
        self.frame = abi::Frame {
            page_count: page_count as u32,
            slot_capacity: page_count as u32 * abi::PAGE_SLOTS,
            pages_address,
            settings_address,
            models_address,
            draws_address: base + first_draw,
            part_sets_address: base + self.words.len() as u32,
            lod_id_count: first_pages.len() as u32 * MAX_LODS,
            draw_count: self.words.len() as u32 - first_draw,
            counts_per_view,
            ..Default::default()
        };
    }
}

/// Index count, first index, base vertex, and LOD id and copies of each draw of the models that have units.
/// Fine LODs come first, so that near units hide far ones early.
fn draws<'a>(
    models: &Models,
    first_pages: impl Iterator<Item = &'a abi::Page> + Clone,
    facing: Facing,
) -> impl Iterator<Item = Word> {
    let levels =
        (0..MAX_LODS).flat_map(move |level| first_pages.clone().map(move |page| (page, level)));
    levels.filter(|&(page, level)| level < page.lod_count).filter_map(move |(page, index)| {
        let resident = models.whole(page.model_index as usize)?;
        let level = &resident.mesh.levels[index as usize];
        let (_, indices) = level.draws.iter().find(|draw| draw.0 == facing)?;
        Some([
            indices.count,
            resident.first_index() + indices.first,
            resident.first_vertex() + level.first_vertex,
            (page.model_index * MAX_LODS + index) | (level.copies - 1) << abi::COPIES_SHIFT,
        ])
    })
}
