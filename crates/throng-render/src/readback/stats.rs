//! What a renderer drew, read back a few frames late.

use std::sync::{Arc, Mutex, PoisonError};

use throng_asset::Model;
use throng_gpu::ViewId;
use throng_gpu::internal::{Readback, Recorder};

use crate::abi::{
    self, COUNT_OCCLUDED, COUNT_OVERFLOW, COUNT_SAVING, COUNT_TOO_FAR, COUNTERS, LodList, MAX_LODS,
};
use crate::api::{RenderStats, Sighting, UnitCounts, ViewStats};
use crate::frame::Scene;
use crate::views::counter_words;

/// A frame's figures before they are worked out, which only [`StatsReader::latest`] pays for.
struct Raw {
    known: RenderStats,
    /// Each camera, with its number of cascades and its triangle budget.
    cameras: Vec<(ViewId, usize, Option<u32>)>,
    models: Arc<[Option<Model>]>,
    /// The steps of the cameras' budgets, the level lists, the counters, and the watched unit's states.
    words: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct StatsReader {
    readback: Readback,
    latest: Arc<Mutex<Option<Raw>>>,
}

impl StatsReader {
    /// Sends for the counts of the frame just prepared. `known` has what the CPU can tell.
    pub fn read(&self, recorder: &mut Recorder<'_>, scene: &Scene, mut known: RenderStats) {
        let views = &scene.views;
        let budgeted = views.budgets().take_while(|&(view, _)| view < views.cameras.len());
        let mut sources = Vec::from_iter(
            budgeted.filter_map(|(view, _)| Some(scene.budgets.as_ref()?.step_of(view))),
        );
        sources.extend(views.lists.figures(known.watched.map(|unit| unit.index())));
        let has_poses = views.lists.frame().blend_count > 0;
        sources.extend(has_poses.then(|| scene.animate.counts()));
        let light_counts = scene.light_clusters.as_ref().filter(|_| known.lights > 0);
        let has_lights = light_counts.is_some();
        sources.extend(light_counts.map(|clusters| clusters.counts()));
        let own_bytes: u64 = sources.iter().map(|(_, range)| range.end - range.start).sum();
        let pools = scene.resident.external.drawable();
        sources.extend(pools.iter().map(|pool| (&pool.unit_counts, 0..pool.unit_counts.size())));
        let (latest, cameras, models) = (
            Arc::clone(&self.latest),
            scene
                .views
                .cameras
                .iter()
                .map(|camera| (camera.view.id(), camera.cascades.len(), camera.triangle_budget()))
                .collect(),
            Arc::clone(&scene.resident.models.wanted),
        );
        self.readback.read(recorder.device, recorder.encoder, &sources, move |bytes| {
            let (bytes, pool_counts) = bytes.split_at(own_bytes as usize);
            let pool_counts = pool_counts.chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>);
            known.units.total += pool_counts.map(|count| count as usize).sum::<usize>();
            let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
            // Frames that finish together may be handed over in any order.
            if latest.as_ref().is_none_or(|latest| latest.known.frame < known.frame) {
                let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(bytes);
                let mut pop_count =
                    |is_there: bool| words.pop_if(|_| is_there).unwrap_or(0) as usize;
                let known = RenderStats {
                    thinned_lights: pop_count(has_lights),
                    shining_lights: pop_count(has_lights),
                    pose_overflow: pop_count(has_poses),
                    posed_units: pop_count(has_poses),
                    ..known
                };
                *latest = Some(Raw { known, cameras, models, words });
            }
        });
    }

    /// What culling last found that compute would save the view with this index, as far as it counted.
    pub fn last_saving_ns(&self, view: usize) -> f32 {
        let latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let raw = latest.as_ref().filter(|raw| view < raw.view_ids().len());
        let Some([_, _, counters, _]) = raw.map(Raw::sections) else { return 0.0 };
        counters[view * COUNTERS as usize + COUNT_SAVING as usize] as f32
            * abi::SAVING_UNIT_NS as f32
    }

    pub fn latest(&self) -> RenderStats {
        self.latest
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map(Raw::work_out)
            .unwrap_or_default()
    }
}

impl Raw {
    /// The cameras', and then their cascades'.
    fn view_ids(&self) -> Vec<ViewId> {
        let cascade_ids =
            self.cameras.iter().flat_map(|&(id, cascades, _)| std::iter::repeat_n(id, cascades));
        self.cameras.iter().map(|&(id, ..)| id).chain(cascade_ids).collect()
    }

    fn lists_per_view(&self) -> usize {
        self.models.len() * MAX_LODS as usize + 1
    }

    /// The four parts of its words.
    fn sections(&self) -> [&[u32]; 4] {
        let view_count = self.view_ids().len();
        let budget_count = self.cameras.iter().filter(|(.., budget)| budget.is_some()).count();
        let (steps, rest) = self.words.split_at(budget_count);
        let (lists, rest) =
            rest.split_at(abi::LIST_WORDS as usize * self.lists_per_view() * view_count);
        let (counters, states) = rest.split_at(counter_words(view_count) as usize);
        [steps, lists, counters, states]
    }

    fn work_out(&self) -> RenderStats {
        let (view_ids, lists_per_view) = (self.view_ids(), self.lists_per_view());
        let (view_count, [steps, lists, counters, states]) = (view_ids.len(), self.sections());
        let mut steps = steps.iter().copied();
        let lod_count =
            self.models.iter().flatten().map(|model| model.levels().len()).max().unwrap_or(0);
        let counters_of = |view: usize| &counters[view * COUNTERS as usize..];

        let lists_by_view = bytemuck::cast_slice::<u32, LodList>(lists).chunks(lists_per_view);
        let mut views: Vec<ViewStats> = std::iter::zip(&view_ids, lists_by_view)
            .enumerate()
            .map(|(index, (&id, lists))| {
                let (mut levels, mut triangles, mut vertices, mut compute_units) =
                    (vec![0; lod_count], 0, 0, 0);
                for (model, lists) in self.models.iter().zip(lists.chunks(MAX_LODS as usize)) {
                    for ((level, list), units) in
                        model.iter().flat_map(Model::levels).zip(lists).zip(&mut levels)
                    {
                        *units += list.instance_count as usize;
                        triangles += u64::from(list.instance_count) * level.triangle_count() as u64;
                        vertices += u64::from(list.instance_count) * level.vertex_count() as u64;
                        compute_units += list.compute_count as usize;
                    }
                }
                let compute_overflow = counters_of(index)[COUNT_OVERFLOW as usize] as usize;
                let (units, sighting) = (
                    self.unit_counts(levels, counters_of(index)),
                    states.get(index).copied().map(sighting),
                );
                let triangle_budget = self.cameras.get(index).and_then(|&(.., budget)| budget);
                ViewStats {
                    id,
                    units,
                    triangles,
                    vertices,
                    compute_units,
                    compute_overflow,
                    shadow_casters: 0,
                    shadow_compute_units: 0,
                    shadow_triangles: 0,
                    sighting,
                    triangle_budget,
                    budget_steps: triangle_budget.and_then(|_| steps.next()).unwrap_or(0),
                }
            })
            .collect();

        let units = match &views[..] {
            [only] => only.units.clone(),
            _ => {
                let levels = &counters_of(view_count + 1)[..lod_count];
                self.unit_counts(
                    levels.iter().map(|&units| units as usize).collect(),
                    counters_of(view_count),
                )
            }
        };
        for cascade in views.split_off(self.cameras.len()) {
            if let Some(camera) = views.iter_mut().find(|camera| camera.id == cascade.id) {
                camera.shadow_casters += cascade.units.visible;
                camera.shadow_compute_units += cascade.compute_units;
                camera.shadow_triangles += cascade.triangles;
                camera.compute_overflow += cascade.compute_overflow;
            }
        }
        RenderStats { units, views, ..self.known.clone() }
    }

    fn unit_counts(&self, levels: Vec<usize>, counters: &[u32]) -> UnitCounts {
        let (total, visible) = (self.known.units.total, levels.iter().sum());
        let [too_far, occluded] =
            [COUNT_TOO_FAR, COUNT_OCCLUDED].map(|counter| counters[counter as usize] as usize);
        UnitCounts {
            total,
            visible,
            culled: total.saturating_sub(visible + too_far),
            occluded,
            too_far,
            levels,
        }
    }
}

fn sighting(state: u32) -> Sighting {
    match state >> abi::STATUS_SHIFT {
        abi::VISIBLE => Sighting::Visible(((state >> 9) % MAX_LODS) as usize),
        abi::TOO_FAR => Sighting::TooFar,
        abi::OCCLUDED => Sighting::Occluded,
        _ => Sighting::Culled,
    }
}
