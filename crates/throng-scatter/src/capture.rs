//! Reading one chunk's items back.

use std::sync::{Arc, OnceLock};

use glam::{U16Vec2, Vec2, Vec3};
use throng_gpu::internal::Readback;

use crate::chunks::{ChunkId, Grid};
use crate::generate::Pool;
use crate::records::{self, Header, MAX_CLIPS, Shown};

/// One blade or model, as the GPU stores it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// Of its foot. X and Z come in steps of 1/32,768 of its chunk's side.
    pub position: Vec3,
    /// Radians about +Y, in 1,024 steps.
    pub yaw: f32,
    /// In steps of about 1%.
    pub scale: f32,
    /// Linear, in 64 steps a channel.
    pub color: Vec3,
    /// Of the ground under it.
    pub normal: Vec3,
    /// A model's index into its field's clips.
    pub clip: usize,
    /// The share of that clip which a model has played at time 0.
    pub phase: f32,
    /// A blade is thinned out at this distance from the eye. For a model it is its field's.
    pub distance: f32,
}

/// One chunk's items, on their way back from the GPU.
#[derive(Clone, Debug)]
pub struct ChunkCapture {
    items: Arc<OnceLock<Vec<Item>>>,
}

impl ChunkCapture {
    /// The items in their stored order, once the GPU has run the encoder and the device has been
    /// polled since.
    pub fn items(&self) -> Option<&[Item]> {
        self.items.get().map(Vec::as_slice)
    }

    pub(crate) fn new(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        (grid, pool, is_grass): (&Grid, &Pool, bool),
        (id, slot): (ChunkId, u32),
    ) -> Self {
        let part =
            |bytes: usize| u64::from(slot) * bytes as u64..u64::from(slot + 1) * bytes as u64;
        let items_bytes = grid.capacity as usize * size_of::<records::Item>();
        let sources =
            [(&pool.headers, part(size_of::<Header>())), (&pool.items, part(items_bytes))];
        let (capture, chunk, distance) =
            (Self { items: Arc::default() }, grid.shown(id, slot), grid.distance);
        let items = Arc::clone(&capture.items);
        Readback::default().read(device, encoder, &sources, move |bytes| {
            let (header, records) = bytes.split_at(size_of::<Header>());
            let count = bytemuck::pod_read_unaligned::<Header>(header).count as usize;
            let records =
                records.chunks_exact(size_of::<records::Item>()).map(bytemuck::pod_read_unaligned);
            items.get_or_init(|| {
                records
                    .take(count)
                    .map(|record| unpack(record, &chunk, is_grass, distance))
                    .collect()
            });
        });
        capture
    }
}

fn unpack(record: records::Item, chunk: &Shown, is_grass: bool, distance: f32) -> Item {
    let xz = Vec2::from(chunk.corner) + U16Vec2::from(record.xz).as_vec2() * chunk.step;
    let share = |shift: u32, mask: u32| (record.color_and_normal >> shift & mask) as f32 / 63.0;
    let roots = Vec3::from([0, 6, 12].map(|shift| share(shift, 63)));
    let tilt = Vec2::new(share(18, 127), share(25, 127)) - 1.0;
    let detail = record.pose >> 20;
    let (candidate, clip_and_phase) = if is_grass { (Some(detail), 0) } else { (None, detail) };
    Item {
        position: Vec3::new(xz.x, record.y, xz.y),
        yaw: (record.pose & 1023) as f32 * (std::f32::consts::TAU / 1024.0),
        scale: ((record.pose >> 10 & 1023) as f32 / 64.0 - 8.0).exp2(),
        color: roots * roots,
        normal: Vec3::new(tilt.x, (1.0 - tilt.length_squared()).max(0.0).sqrt(), tilt.y),
        clip: (clip_and_phase % MAX_CLIPS) as usize,
        phase: (clip_and_phase / MAX_CLIPS) as f32 / 256.0,
        distance: candidate
            .map_or(distance, |index| distance.min(chunk.reach / (index as f32 + 1.0).sqrt())),
    }
}
