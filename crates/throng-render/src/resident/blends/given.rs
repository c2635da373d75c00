//! The joints that a game gives its units, in runs of one array.

use std::ops::Range;

use throng_crowd::sync::GivenJoint;
use throng_gpu::internal::{Recorder, Stream, TooLarge};

use super::super::models::Ranges;
use crate::abi;

/// The index of a blend, and its joints as the crowd holds them.
pub(super) type Unsent<'a> = (usize, &'a [GivenJoint]);

#[derive(Default)]
pub(super) struct GivenJoints {
    /// By the index of their blend.
    runs: Vec<Option<Range<u64>>>,
    run_count: usize,
    ranges: Option<Ranges>,
    /// The run that was last released. A blend that is read again mostly wants it back.
    spare: Option<Range<u64>>,
}

impl GivenJoints {
    pub fn release(&mut self, blend: usize) {
        if let Some(run) = self.runs.get_mut(blend).and_then(Option::take) {
            self.run_count -= 1;
            if let (Some(older), Some(ranges)) = (self.spare.replace(run), &mut self.ranges) {
                ranges.free(older);
            }
        }
    }

    /// Whether a blend has room for just so many joints.
    pub fn fits(&self, blend: usize, joint_count: usize) -> bool {
        let run = self.runs.get(blend).and_then(Option::as_ref);
        run.is_some_and(|run| joint_count > 0 && run.end - run.start == joint_count as u64)
    }

    /// Makes room for a blend's joints.
    pub fn add(&mut self, blend: usize, joint_count: usize) -> Range<u32> {
        let (ranges, length) =
            (self.ranges.get_or_insert_with(|| Ranges::new("", u64::MAX)), joint_count as u64);
        let spare = self.spare.take_if(|run| run.end - run.start == length);
        let run = spare.unwrap_or_else(|| ranges.allocate(length).expect("it has no limit"));
        let start = run.start as u32;
        self.runs.resize(self.runs.len().max(blend + 1), None);
        self.runs[blend] = Some(run);
        self.run_count += 1;
        start..start + joint_count as u32
    }

    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        stream: &mut Stream<abi::GivenJoint>,
        unsent: &[Unsent<'_>],
    ) -> Result<(), TooLarge> {
        if self.run_count == 0 {
            *self = Self::default();
        }
        let placed = unsent.iter().filter(|(_, joints)| !joints.is_empty()).filter_map(
            |&(blend, joints)| {
                Some((self.runs[blend].as_ref()?.start as usize, bytemuck::cast_slice(joints)))
            },
        );
        let mut placed = Vec::from_iter(placed);
        placed.sort_unstable_by_key(|&(start, _)| start);
        // A blend may have been read twice.
        placed.dedup_by_key(|&mut (start, _)| start);
        let len = self.ranges.as_ref().map_or(0, Ranges::capacity) as usize;
        stream.trim(recorder, len);
        stream.update_from_slices(recorder, len, &placed)
    }
}
