//! Places the point and spot lights, thins their piles, and lists those of each cluster.
//!
//! Clusters are cubes of the world and not of a frustum. So one set serves every view and any
//! projection, and a list is no longer at the horizon than at the eye.

use std::ops::Range;

use glam::Vec4;
use half::f16;
use throng_gpu::internal::{
    Binding, Compiler, GrowingBuffer, Kernel, PrefixSum, Recorder, Stream, create_copyable,
};

use crate::abi::NONE;
use crate::api::{Light, Result};
use crate::resident::{Lights, Resident, range_key};
use crate::views::{ENTRIES_PER_LIGHT, LightData, LightLayout};

throng_gpu::shader_constants! {
    GROUP_SIZE = 64;
    NEIGHBORS = ENTRIES_PER_LIGHT;
}

throng_gpu::shader_records! {
    LightJob {
        light_count: u32, budget: u32, cluster_mask: u32, crowding_mask: u32,
        first_light: u32, first_cluster: u32, first_entry: u32, unused: u32,
    }
    LightSource {
        position: [f32; 3], key: u32, cone: [f32; 4], color_and_radius: [f16; 4], intensity: f32, layers: u32,
        anchor: u32, stamp: u32, unused: [u32; 2],
    }
    PlacedLight { position: [f32; 3], key: u32, intensity: f32, layers: u32, reached: u32, unused: u32 }
    LightTally { shining: u32, thinned: u32 }
}

/// Enough that a lone light hardly ever shares places with a pile in both of its grids.
const MIN_CROWDING_WORDS: u32 = 1 << 18;

pub(crate) struct LightClusters {
    sources: Stream<LightSource>,
    job: wgpu::Buffer,
    tally: wgpu::Buffer,
    placed: GrowingBuffer,
    crowding: GrowingBuffer,
    counts: GrowingBuffer,
    listed: GrowingBuffer,
    place: Kernel,
    count: Kernel,
    sum: PrefixSum,
    list: Kernel,
    sort: Kernel,
    /// The light data's epoch and layout, and the budget, that the lists were last made for.
    made_for: Option<(u64, LightLayout, u32)>,
}

impl LightClusters {
    pub fn new(compiler: &Compiler) -> Self {
        use wgpu::BufferUsages as Usage;
        let device = compiler.device();
        let fixed = |label, size: usize, usage| create_copyable(device, label, size as u64, usage);
        let growing = |label| GrowingBuffer::new(device, label, Usage::empty());
        Self {
            sources: Stream::new(compiler, "LightClusters::sources"),
            job: fixed("LightClusters::job", size_of::<LightJob>(), Usage::UNIFORM),
            tally: fixed("LightClusters::tally", size_of::<LightTally>(), Usage::STORAGE),
            placed: growing("LightClusters::placed"),
            crowding: growing("LightClusters::crowding"),
            counts: growing("LightClusters::counts"),
            listed: growing("LightClusters::listed"),
            place: Kernel::new(compiler, &throng_shaders::PLACE_LIGHTS),
            count: Kernel::new(compiler, &throng_shaders::COUNT_LIGHTS),
            sum: PrefixSum::new(compiler),
            list: Kernel::new(compiler, &throng_shaders::LIST_LIGHTS),
            sort: Kernel::new(compiler, &throng_shaders::SORT_LIGHTS),
            made_for: None,
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        let buffers = [&self.placed, &self.crowding, &self.counts, &self.listed];
        self.sources.gpu_bytes() + buffers.iter().map(|it| it.buffer().size()).sum::<u64>()
    }

    /// Where it counts the lights that shine, and then those that are thinned.
    pub fn counts(&self) -> (&wgpu::Buffer, Range<u64>) {
        (&self.tally, 0..self.tally.size())
    }

    /// Follows the placing of the anchors. While no light changes or follows one, the lists stay.
    pub fn run(
        &mut self,
        recorder: &mut Recorder<'_>,
        lights: &mut Lights,
        resident: &Resident,
        data: &LightData,
    ) -> Result<()> {
        let (layout, count) = (data.layout, lights.place_count());
        let can_pile = lights.count() > lights.budget as usize;
        let crowding_words = if can_pile { layout.list_count().max(MIN_CROWDING_WORDS) } else { 1 };
        self.sources.trim(recorder, count);
        self.placed.fit(recorder, (count * size_of::<PlacedLight>()) as u64)?;
        self.crowding.fit(recorder, 4 * u64::from(crowding_words))?;
        self.counts.fit(recorder, 4 * u64::from(layout.list_count()))?;
        self.listed.fit(recorder, 4 * u64::from(NEIGHBORS * layout.light_count))?;

        let (changes, wanted) = (lights.take_changes(), Some((data.epoch, layout, lights.budget)));
        if changes.is_empty() && !lights.any_follows() && self.made_for == wanted {
            return Ok(());
        }
        let source = |index: usize| {
            lights.at(index).map_or(LightSource { anchor: NONE, ..Default::default() }, |light| {
                light_source(light, index)
            })
        };
        self.sources.update(recorder, count, &changes, source)?;
        let job = LightJob {
            light_count: layout.light_count,
            budget: lights.budget,
            cluster_mask: layout.list_count().saturating_sub(1),
            crowding_mask: crowding_words - 1,
            first_light: layout.first_light(),
            first_cluster: layout.first_cluster(),
            first_entry: layout.first_entry(),
            unused: 0,
        };
        recorder.upload(&self.job, 0, bytemuck::bytes_of(&job));
        for buffer in [&self.tally, self.crowding.buffer(), self.counts.buffer()] {
            recorder.encoder.clear_buffer(buffer, 0, None);
        }
        self.dispatch(recorder, resident, data);
        self.made_for = wanted;
        Ok(())
    }

    fn dispatch(&mut self, recorder: &mut Recorder<'_>, resident: &Resident, data: &LightData) {
        let resources = (resident.anchors.resources())
            .with(Binding::LightData, &data.texture)
            .with(Binding::LightJob, &self.job)
            .with(Binding::LightSources, &self.sources)
            .with(Binding::PlacedLights, &self.placed)
            .with(Binding::Crowding, &self.crowding)
            .with(Binding::LightTally, &self.tally)
            .with(Binding::ClusterCounts, &self.counts)
            .with(Binding::ClusterEnds, &self.counts)
            .with(Binding::ListedLights, &self.listed);
        let (lights, lists) = (data.layout.light_count, data.layout.list_count());
        let groups = |threads: u32| threads.div_ceil(GROUP_SIZE) as usize;
        let device = recorder.device;
        let pass = &mut recorder.compute_pass("lights");
        self.place.run(device, pass, &resources, groups(lights));
        self.count.run(device, pass, &resources, groups(lights));
        self.sum.run(device, pass, self.counts.buffer(), lists as usize);
        self.list.run(device, pass, &resources, groups(NEIGHBORS * lights));
        self.sort.run(device, pass, &resources, groups(lists.max(NEIGHBORS * lights)));
    }
}

fn light_source(light: &Light, index: usize) -> LightSource {
    let cone = light.cone.map_or(Vec4::W, |cone| {
        let [inner, outer] = [cone.inner_angle, cone.outer_angle].map(f32::cos);
        cone.direction.extend(-outer) / (inner - outer).max(1e-5)
    });
    let intensity = light.color.max_element();
    let color = light.color / intensity.max(f32::MIN_POSITIVE);
    let radius = (light.radius / light.range).min(f16::MAX.to_f32());
    LightSource {
        position: light.position.into(),
        key: range_key(light) | index as u32,
        cone: cone.into(),
        color_and_radius: color.extend(radius).to_array().map(f16::from_f32),
        intensity,
        layers: light.layers,
        anchor: light.anchor.map_or(NONE, |anchor| anchor.index().min(NONE - 1)),
        stamp: light.anchor.map_or(0, |anchor| anchor.stamp()),
        unused: [0; 2],
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::COUNT_LIGHTS], LAYOUTS, CONSTANTS);
}
