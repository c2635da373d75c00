//! The units and sockets that markers and lights follow. The animate pass works out where they are.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use throng_crowd::sync::{Update, socket_index, unit_at};
use throng_crowd::{Crowd, CrowdError, UnitId};
use throng_gpu::Anchor;
use throng_gpu::internal::{
    ANCHOR_BYTES, Binding, Compiler, GrowingBuffer, Recorder, Resources, Stream, runs_of,
};

use crate::abi::NONE;
use crate::api::Result;

throng_gpu::shader_records! {
    AnchorSource { slot: u32, generation: u32, socket: u32, stamp: u32 }
    AnchorState { rotation: [u32; 2], opacity: f32, unused: u32 }
}

/// The GPU ends a despawned unit's anchor at once. The CPU looks at this many in each frame, and
/// for each new one, to use their places again.
const SWEPT_PER_FRAME: usize = 16;
const SWEPT_PER_ANCHOR: usize = 4;
/// The anchors of the units that died last keep their places, in case a rollback brings those back:
/// as many as there are of living ones, and this many more.
const KEPT_FOR_ROLLBACK: usize = 256;

/// A unit, and an index into the names of sockets.
type Target = (UnitId, Option<usize>);

pub(crate) struct Anchors {
    pub placed: GrowingBuffer,
    states: GrowingBuffer,
    sources: Stream<AnchorSource>,
    /// Each place's target and stamp.
    places: Vec<Option<(Target, u32)>>,
    known: HashMap<Target, Anchor>,
    socket_names: Vec<String>,
    /// Those that have been swept, oldest first, each with what it held.
    free_places: VecDeque<(usize, (Target, u32))>,
    changed: Vec<usize>,
    last_stamp: u32,
    last_swept: usize,
    /// Changes when a model is replaced, which renumbers its sockets.
    newest_model: Option<u64>,
}

impl Anchors {
    pub fn new(compiler: &Compiler) -> Self {
        Self {
            placed: GrowingBuffer::new(
                compiler.device(),
                "Anchors::placed",
                wgpu::BufferUsages::empty(),
            )
            .holding("the number of anchors"),
            states: GrowingBuffer::new(
                compiler.device(),
                "Anchors::states",
                wgpu::BufferUsages::empty(),
            ),
            sources: Stream::new(compiler, "Anchors::sources"),
            places: Vec::new(),
            known: HashMap::new(),
            socket_names: Vec::new(),
            free_places: VecDeque::new(),
            changed: Vec::new(),
            last_stamp: 0,
            last_swept: 0,
            newest_model: None,
        }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources::default()
            .with(Binding::AnchorSources, &self.sources)
            .with(Binding::Anchors, &self.placed)
            .with(Binding::AnchorStates, &self.states)
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.placed.buffer().size() + self.states.buffer().size() + self.sources.gpu_bytes()
    }

    pub fn add(
        &mut self,
        crowd: &Crowd,
        unit: UnitId,
        socket: Option<&str>,
    ) -> Result<Anchor, CrowdError> {
        crowd.model_of(unit)?;
        socket.map(|name| socket_index(crowd, unit, name)).transpose()?;
        let names = &mut self.socket_names;
        let name_index = socket.map(|name| {
            names.iter().position(|known| known == name).unwrap_or_else(|| {
                names.push(name.into());
                names.len() - 1
            })
        });
        let target = (unit, name_index);
        if let Some(&anchor) = self.known.get(&target) {
            return Ok(anchor);
        }

        self.sweep(crowd, SWEPT_PER_ANCHOR);
        let has_spare =
            self.free_places.len() > self.known.len().min(crowd.len()) + KEPT_FOR_ROLLBACK;
        let free = self.free_places.pop_front_if(|_| has_spare);
        let index = free.map(|(index, _)| index).unwrap_or_else(|| {
            self.places.push(None);
            self.places.len() - 1
        });
        // A stamp of 0 means that there is no anchor.
        self.last_stamp = self.last_stamp.checked_add(1).unwrap_or(1);
        self.places[index] = Some((target, self.last_stamp));
        self.changed.push(index);
        Ok(*self.known.entry(target).or_insert(Anchor::new(index as u32, self.last_stamp)))
    }

    fn sweep(&mut self, crowd: &Crowd, count: usize) {
        for _ in 0..count.min(self.places.len()) {
            let index = (self.last_swept + 1) % self.places.len();
            if let Some(held) = self.places[index].take_if(|(it, _)| !crowd.contains(it.0)) {
                // A rollback may have left one target with two anchors.
                if self.known.get(&held.0) == Some(&Anchor::new(index as u32, held.1)) {
                    self.known.remove(&held.0);
                }
                self.free_places.push_back((index, held));
                self.changed.push(index);
            }
            self.last_swept = index;
        }
    }

    /// Gives back the anchors of units that are alive again.
    fn revive(&mut self, crowd: &Crowd) {
        self.free_places.retain(|&(index, held @ (target, stamp))| {
            let is_back = crowd.contains(target.0);
            if is_back {
                self.places[index] = Some(held);
                self.known.entry(target).or_insert(Anchor::new(index as u32, stamp));
            }
            !is_back
        });
    }

    /// Has this frame work out their rotations and opacities too, or not.
    pub fn keep_states(&mut self, recorder: &mut Recorder<'_>, are_kept: bool) -> Result<()> {
        let count = if are_kept { self.placed.buffer().size() / ANCHOR_BYTES } else { 0 };
        self.states.fit(recorder, count * size_of::<AnchorState>() as u64)?;
        Ok(())
    }

    /// Uploads the anchors that are new or gone.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        crowd: &Crowd,
        update: &Update<'_>,
    ) -> Result<()> {
        if self.places.is_empty() {
            return Ok(());
        }
        if update.is_first() {
            self.revive(crowd);
        }
        // A crowd that has lost most of its anchors' units is swept within a hundred frames.
        let is_outnumbered = self.known.len() > 4 * crowd.len();
        self.sweep(crowd, SWEPT_PER_FRAME + usize::from(is_outnumbered) * self.places.len() / 100);
        let count = self.places.len();
        self.placed.fit(recorder, count as u64 * ANCHOR_BYTES)?;
        self.sources.trim(recorder, count);
        let newest_model = update.models().flatten().map(|(_, revision)| revision).max();
        let is_renumbered = std::mem::replace(&mut self.newest_model, newest_model) != newest_model;
        let mut changed = std::mem::take(&mut self.changed);
        let runs: Vec<Range<usize>> = if update.is_first() || is_renumbered {
            runs_of(0..count)
        } else {
            changed.sort_unstable();
            changed.dedup();
            runs_of(changed)
        };

        let (places, names) = (&self.places, &self.socket_names);
        let source = |index: usize| {
            let ((unit, name), stamp) = places[index]?;
            let (_, generation) =
                unit_at(crowd, unit.index()).filter(|(found, _)| *found == unit)?;
            let socket =
                name.map(|name| socket_index(crowd, unit, &names[name])).transpose().ok()?;
            let socket = socket.map_or(NONE, |socket| socket as u32);
            Some(AnchorSource { slot: unit.index() as u32, generation, socket, stamp })
        };
        Ok(self
            .sources
            .update(recorder, count, &runs, |index| source(index).unwrap_or_default())?)
    }
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&throng_shaders::PLACE_ANCHORS], LAYOUTS, &[]);
}
