//! The CPU's side of `resident/external.wesl`, which packs external instances' records.

use std::sync::Arc;

use throng_crowd::sync::{Dress, looping_formula};
use throng_crowd::{ClipId, Crowd, ModelId};
use throng_gpu::internal::{Binding, Recorder, Resources};

use super::ExternalSlots;
use super::extras::dress_record;
use super::instances::clip_record;
use crate::abi::{self, Word, split};

throng_gpu::shader_constants! {
    MAX_EXTERNAL_CLIPS = 16;
    EXTERNAL_DRESSES = 256;
}

throng_gpu::shader_records! {
    ExternalBatch {
        clips: [abi::Playback; MAX_EXTERNAL_CLIPS as usize],
        dresses: [Word; EXTERNAL_DRESSES as usize],
        first_slot: u32,
        layers: u32,
        colors_team_area: u32,
        is_dressed: u32,
    }
}

/// What all instances of a pool share.
#[derive(Debug)]
pub struct ExternalStyle<'a> {
    /// Up to 16 clips that they loop. With none they hold the rest pose.
    pub clips: &'a [ClipId],
    /// Multiplies the clips' speed.
    pub speed: f32,
    /// The view layers that they are on.
    pub layers: u32,
    /// Their colour goes to the team area, and tints nothing.
    pub colors_team_area: bool,
    /// Their model, if each is to be dressed at random.
    pub dressed: Option<ModelId>,
}

/// Gives a kernel what `write_instance` and `clear_instance` need.
#[derive(Debug)]
pub struct InstanceWriter {
    batch: wgpu::Buffer,
    written_with: Option<(Arc<()>, ExternalBatch)>,
}

impl InstanceWriter {
    /// One for each pool.
    pub fn new(device: &wgpu::Device) -> Self {
        let batch = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("InstanceWriter::batch"),
            size: size_of::<ExternalBatch>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { batch, written_with: None }
    }

    /// Bytes of GPU memory that it holds.
    pub fn gpu_bytes(&self) -> u64 {
        self.batch.size()
    }

    /// Has the next [`Self::begin`] ask for every slot.
    pub fn forget(&mut self) {
        self.written_with = None;
    }

    /// Readies it for the next kernel, and says whether every slot must be written again.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder<'_>,
        crowd: &Crowd,
        slots: &ExternalSlots,
        style: &ExternalStyle<'_>,
    ) -> bool {
        let playback = |index: usize| {
            let formula = looping_formula(crowd, *style.clips.get(index)?, style.speed)?;
            let clip_and_flags = clip_record(formula.clip).into();
            Some(abi::Playback { phase: formula.phase, clip_and_flags, rate: split(formula.rate) })
        };
        let dressed = style.dressed.and_then(|model| crowd.model(model).ok());
        let dress =
            |seed: usize| dressed.map_or([0; 4], |it| dress_record(Dress::random(it, seed as u32)));
        let batch = ExternalBatch {
            clips: std::array::from_fn(|index| playback(index).unwrap_or_default()),
            dresses: std::array::from_fn(dress),
            first_slot: slots.first_slot,
            layers: style.layers,
            colors_team_area: style.colors_team_area.into(),
            is_dressed: dressed.is_some().into(),
        };
        let is_current = self.written_with.as_ref().is_some_and(|(layout, old)| {
            Arc::ptr_eq(layout, &slots.layout)
                && bytemuck::bytes_of(old) == bytemuck::bytes_of(&batch)
        });
        if !is_current {
            recorder.upload(&self.batch, 0, bytemuck::bytes_of(&batch));
            self.written_with = Some((Arc::clone(&slots.layout), batch));
        }
        !is_current
    }

    /// What the kernel must bind.
    pub fn resources<'a>(&'a self, slots: &'a ExternalSlots) -> Resources<'a> {
        let [transforms, playbacks, looks, dresses] = &slots.buffers;
        Resources::default()
            .with(Binding::ExternalBatch, &self.batch)
            .with(Binding::ExternalTransforms, transforms)
            .with(Binding::ExternalPlaybacks, playbacks)
            .with(Binding::ExternalLooks, looks)
            .with(Binding::ExternalDresses, dresses)
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::SCATTER_PLACE], LAYOUTS, CONSTANTS);
}
