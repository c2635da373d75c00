//! The joints that a game gives its units, in runs of one array.

use std::collections::HashMap;
use std::ops::Range;

use throng_crowd::sync::GivenJoint;
use throng_gpu::internal::{Recorder, Stream, TooLarge};

use super::super::models::Ranges;
use crate::abi;

#[derive(Default)]
pub(super) struct GivenJoints {
    records: Vec<abi::GivenJoint>,
    /// By the index of their blend.
    runs: HashMap<usize, Range<u64>>,
    ranges: Option<Ranges>,
    written: Vec<Range<usize>>,
}

impl GivenJoints {
    pub fn release(&mut self, blend: usize) {
        if let Some(ranges) = &mut self.ranges
            && let Some(run) = self.runs.remove(&blend)
        {
            ranges.free(run);
        }
    }

    /// Stores a blend's joints, given each node's place, and says where they are.
    pub fn add(&mut self, blend: usize, joints: &[GivenJoint], places: &[u32]) -> Range<u32> {
        let ranges = self.ranges.get_or_insert_with(|| Ranges::new("", u64::MAX));
        let run = ranges.allocate(joints.len() as u64).expect("it has no limit");
        self.records.resize(ranges.capacity() as usize, Default::default());
        let written = run.start as usize..run.start as usize + joints.len();
        for (record, GivenJoint { node, pose }) in
            self.records[written.clone()].iter_mut().zip(joints)
        {
            *record = abi::GivenJoint {
                translation: pose.translation.into(),
                place: places[*node as usize],
                rotation: pose.rotation.into(),
                scale: pose.scale.into(),
                unused: 0,
            };
        }
        self.runs.insert(blend, run);
        self.written.push(written.clone());
        written.start as u32..written.end as u32
    }

    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        stream: &mut Stream<abi::GivenJoint>,
    ) -> Result<(), TooLarge> {
        if self.runs.is_empty() {
            *self = Self::default();
        }
        let mut written = std::mem::take(&mut self.written);
        written.sort_unstable_by_key(|run| run.start);
        written.dedup_by(|next, run| {
            let touches = next.start <= run.end;
            run.end = if touches { run.end.max(next.end) } else { run.end };
            touches
        });
        stream.trim(recorder, self.records.len());
        stream.update(recorder, self.records.len(), &written, |at| self.records[at])
    }
}
