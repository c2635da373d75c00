//! The tables on the GPU: the models' records, then those that follow the crowd's layout.

use std::ops::Range;

use throng_asset::data::Facing;
use throng_crowd::Crowd;
use throng_crowd::sync::Update;
use throng_gpu::internal::Recorder;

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
    /// The model of each visit whose slots are listed, in a sparse crowd.
    listed_visits: Option<Vec<usize>>,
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
            listed_visits: None,
            words: Vec::new(),
        }
    }

    /// Has the next update add these pages to the crowd's.
    pub fn set_external_pages(&mut self, pages: ExternalPages) {
        (self.external_pages, self.layout_version) = (pages, None);
    }

    /// Has the next update make these visits in place of the crowd's pages.
    pub fn set_listed_visits(&mut self, models: &Option<Vec<usize>>) {
        if self.listed_visits != *models {
            (self.listed_visits, self.layout_version) = (models.clone(), None);
        }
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
                material: self.materials[material].id(),
            }
        };
        update.models().enumerate().map(of_model).collect()
    }

    fn lay_out(&mut self, models: &Models, update: &Update<'_>, settings: &[abi::Settings]) {
        let page_models = self.external_pages.after(update.page_models());
        let first_whole_page = match self.listed_visits {
            Some(_) => self.external_pages.first_page().unwrap_or(page_models.len()),
            None => 0,
        };
        let listed = self.listed_visits.as_deref().unwrap_or_default();
        let visit_models =
            listed.iter().copied().map(Some).chain(page_models[first_whole_page..].iter().copied());
        let mut first_pages = vec![abi::Page::default(); models.wanted.len()];
        for model in visit_models.clone().flatten() {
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

        let mut next_visits = first_pages.clone();
        let visits = visit_models.map(|model| {
            model.map_or_else(abi::Page::default, |model| {
                let visit = next_visits[model];
                next_visits[model].first_count += 1;
                visit
            })
        });

        let base = models.pools().layout_address();
        self.words.clear();
        let visits_address = base + push_records(&mut self.words, visits.map(abi::Page::packed));
        let visit_count = self.words.len() as u32;
        let page = |model: &Option<usize>| model.map_or([0; 4], |it| first_pages[it].packed());
        let pages_address = match self.listed_visits {
            Some(_) => base + push_records(&mut self.words, page_models.iter().map(page)),
            None => visits_address,
        };
        let models_address =
            base + push_records(&mut self.words, first_pages.iter().map(|page| page.packed()));
        let settings_address = base + push_records(&mut self.words, settings.iter().copied());
        let first_draw = self.words.len() as u32;
        self.runs.clear();
        for material in 0..self.materials.len() {
            let id = self.materials[material].id();
            let users =
                first_pages.iter().filter(|it| settings[it.model_index as usize].material == id);
            for facing in Facing::ALL {
                let start = push_records(&mut self.words, draws(models, users.clone(), facing));
                let draws = start - first_draw..self.words.len() as u32 - first_draw;
                self.runs.extend((!draws.is_empty()).then_some(Run { material, facing, draws }));
            }
        }
        self.frame = abi::Frame {
            slot_capacity: page_models.len() as u32 * abi::PAGE_SLOTS,
            visit_count,
            visits_address,
            listed_visit_count: listed.len() as u32,
            first_whole_page: first_whole_page as u32,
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
