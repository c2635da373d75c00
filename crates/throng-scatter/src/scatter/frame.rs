//! The work of one frame, in its order.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use throng_crowd::Crowd;
use throng_gpu::internal::Recorder;
use throng_gpu::{View, lock};
use throng_render::Renderer;
use throng_render::internal::{ExternalPool, ExternalSlots, HostPass};

use super::{Camera, State};
use crate::chunks::{Chunk, ChunkId, Wanted};
use crate::error::{Result, ScatterError};
use crate::field::Output;
use crate::grass::Blades;
use crate::programs::Shape;
use crate::records::{Shown, Tile};
use crate::stats::Frame;
use crate::{ChunkState, ChunkStats, heat};

/// Lights' views are left out: grass casts no shadows, and models stay where cameras are.
pub(super) fn check_views(
    device: &wgpu::Device,
    renderer: &Renderer,
    views: &[View],
) -> Result<Vec<Camera>> {
    let cameras = views.iter().enumerate().filter(|(_, view)| !view.settings().depth_only);
    let check = |(index, view): (usize, &View)| {
        let is_new = views[..index].iter().all(|other| other.id() != view.id());
        let (pass, is_empty, view) =
            (HostPass::of(renderer.options(), view), view.is_empty(), view.or_blind());
        let geometry =
            if is_new { view.geometry(pass.depth_mode) } else { Err("its id is used twice") };
        let geometry =
            geometry.map_err(|cause| ScatterError::InvalidView { view: view.id(), cause })?;
        pass.check(device)?;
        Ok(Camera { view, is_empty, geometry, pass })
    };
    cameras.map(check).collect()
}

impl State {
    /// One for each field of models, in order.
    pub(super) fn external_pools(&self) -> Vec<&Arc<ExternalPool>> {
        let outputs = self.fields.values().map(|field| &field.output);
        outputs
            .filter_map(|output| {
                if let Output::Units(units) = output { Some(&units.external) } else { None }
            })
            .collect()
    }

    pub(super) fn grass(&self) -> impl Iterator<Item = &Blades> {
        let outputs = self.fields.values().map(|field| &field.output);
        outputs.filter_map(
            |output| if let Output::Blades(blades) = output { Some(blades) } else { None },
        )
    }

    /// Compiles these shapes and every field's blades for the cameras' passes, unless that is done.
    pub(super) fn ready(
        &self,
        renderer: &Renderer,
        shapes: &[Shape],
        cameras: &[Camera],
        has_lights: bool,
    ) -> Result<()> {
        let plain = shapes.iter().map(|&shape| (shape, None));
        for look in self.grass().flat_map(Blades::looks).chain(plain) {
            for camera in cameras {
                self.programs.pipeline(renderer, look, camera.pass, has_lights)?;
            }
        }
        Ok(())
    }

    /// Takes all that the next frames need of the crowd.
    pub(super) fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        crowd: &Crowd,
        slots: Vec<ExternalSlots>,
    ) {
        (self.seconds, self.tick_seconds) =
            (crowd.time(), throng_crowd::sync::interpolated_seconds(crowd));
        let mut slots = slots.into_iter();
        for field in self.fields.values_mut() {
            if let Output::Units(units) = &mut field.output {
                let slots = slots.next().expect("each field of models has slots");
                units.upload(recorder, crowd, slots, field.layout.layers);
            }
        }
    }

    pub(super) fn record(
        &mut self,
        frame: &mut Frame<'_>,
        renderer: &Renderer,
        cameras: Vec<Camera>,
    ) -> Result<()> {
        let seconds = self.seconds - self.tick_seconds * f64::from(1.0 - renderer.tick_share());
        let finished_frame = lock(&self.finished).frame;
        for field in self.fields.values_mut() {
            field.generator.reserve(&mut frame.recorder, &field.grid, self.budget)?;
        }
        self.maps.upload(&mut frame.recorder);
        let shown = self.stream(frame, &cameras, finished_frame);
        let heat = self.lay_heat_map(frame, &cameras, finished_frame)?;

        for ((&id, field), shown) in self.fields.iter_mut().zip(shown) {
            let cameras = Vec::from_iter(cameras.iter().filter(|camera| field.shows_in(camera)));
            let (grid, pool) = (&field.grid, &field.generator.pool);
            match &mut field.output {
                Output::Blades(blades) => {
                    let heat = self.heat_map.filter(|(hot, _)| *hot == id).map(|_| &heat);
                    let record = |(id, chunk): &(ChunkId, Chunk)| {
                        let heat = heat.and_then(|heat| heat.get(id)).copied().unwrap_or(0);
                        Some(Shown { heat, ..grid.shown(*id, chunk.slot?) })
                    };
                    let shown: Vec<Shown> = shown.iter().filter_map(record).collect();
                    blades.cull(frame, &self.programs, (pool, &shown), &cameras, seconds);
                }
                Output::Units(units) => units.place(frame, (grid, pool), &shown),
            }
        }
        match &self.ground {
            Some(ground) => self.ground_drape.lay_ground(
                &mut frame.recorder,
                (&self.programs, &self.maps, &cameras),
                ground,
            ),
            None => self.ground_drape.clear(),
        }

        let drapes = [&self.ground_drape, &self.heat_drape];
        let shapes = Vec::from_iter(
            drapes.iter().filter(|drape| !drape.is_empty()).map(|drape| drape.shape),
        );
        self.ready(renderer, &shapes, &cameras, renderer.has_lights())?;
        (self.programs.options, self.cameras) = (Some(renderer.options()), cameras);
        Ok(())
    }

    /// Spends the budget on the most urgent chunks of all fields. Returns each field's shown chunks.
    fn stream(
        &mut self,
        frame: &mut Frame<'_>,
        cameras: &[Camera],
        finished_frame: u64,
    ) -> Vec<Vec<(ChunkId, Chunk)>> {
        let wanted: Vec<Wanted> =
            self.fields.values().map(|field| field.wanted(&self.maps, cameras)).collect();
        let requests = Vec::from_iter(
            std::iter::zip(self.fields.values_mut(), &wanted)
                .map(|(field, wanted)| field.residency.begin(frame.number, finished_frame, wanted)),
        );
        let mut queue = Vec::new();
        for (index, requests) in requests.iter().enumerate() {
            queue.extend(
                requests.iter().take(self.budget as usize).map(|node| (node.rank(), index)),
            );
        }
        queue.sort_unstable();
        queue.truncate(self.budget as usize);

        let mut shown = Vec::new();
        for (index, (field, wanted)) in self.fields.values_mut().zip(&wanted).enumerate() {
            let share = queue.iter().filter(|(_, field)| *field == index).count();
            let admitted = field.residency.admit(&requests[index][..share]);
            field.generate(frame, &self.maps, &admitted);
            field.held_back = wanted.held_back;
            shown.push(field.residency.show(wanted));
        }
        shown
    }

    /// Returns the colour of each chunk that has a tile.
    fn lay_heat_map(
        &mut self,
        frame: &mut Frame<'_>,
        cameras: &[Camera],
        finished_frame: u64,
    ) -> Result<FxHashMap<ChunkId, u32>> {
        let mut colors = FxHashMap::default();
        let Some((id, measure)) = self.heat_map else {
            self.heat_drape.clear();
            return Ok(colors);
        };
        let field = &self.fields[&id];
        // Coarser tiles lie higher, so these two show only where no coarser chunk stands in.
        let has_tile = |chunk: &ChunkStats| {
            chunk.shown
                || (measure == heat::Heat::State
                    && matches!(chunk.state, ChunkState::Ready | ChunkState::Leaving))
        };
        let mut chunks: Vec<ChunkStats> = field.chunks(finished_frame).filter(has_tile).collect();
        chunks.sort_unstable_by_key(|chunk| chunk.id);
        let mut tiles = Vec::new();
        for (chunk, color) in chunks.iter().zip(measure.colors(&chunks)) {
            let heat = heat::packed(color);
            colors.insert(chunk.id, heat);
            tiles.push(Tile { origin: chunk.origin.into(), side: chunk.side, heat });
        }
        let shared = (&self.programs, &self.maps, cameras);
        self.heat_drape.lay_tiles(&mut frame.recorder, shared, field.rules.height_map, &tiles)?;
        Ok(colors)
    }
}
