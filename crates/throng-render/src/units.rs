//! The units on the GPU: their streams, and the passes that pose them and place attachments.

use glam::Vec4;
use throng_crowd::sync::{PhaseFormula, SlotLook, SlotPlayback, Update};
use throng_crowd::{Color, PlayMode, Transform};
use throng_gpu::internal::{Kernel, Recorder, Resource, Stream, dispatch_groups};

use crate::error::Result;
use crate::poses::Poses;
use crate::posing::Posing;
use crate::programs::Programs;
use crate::records;

pub(crate) const BLEND_GROUP_SIZE: usize = 64;

pub(crate) struct Units {
    pub transforms: Stream<records::ThrongTransform>,
    pub playbacks: Stream<records::Playback>,
    pub looks: Stream<records::Look>,
    /// A few zeros until the game gives a unit numbers of its own.
    pub user_data: Stream<[f32; 4]>,
    pub poses: Poses,
    /// Some unit is not opaque.
    pub has_ghosts: bool,
    pub posing: Posing,
    pub link_count: usize,
    links: Stream<records::Link>,
    place_attachments: Kernel,
}

impl Units {
    pub fn new(device: &wgpu::Device, programs: &Programs) -> Self {
        Self {
            transforms: Stream::new(device, "Units::transforms", &programs.patcher),
            playbacks: Stream::new(device, "Units::playbacks", &programs.patcher),
            looks: Stream::new(device, "Units::looks", &programs.patcher),
            user_data: Stream::new(device, "Units::user_data", &programs.patcher),
            poses: Poses::new(device),
            has_ghosts: false,
            posing: Posing::new(device, &programs.posing, &programs.patcher),
            link_count: 0,
            links: Stream::new(device, "Units::links", &programs.patcher),
            place_attachments: programs.place_attachments.clone(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.transforms.gpu_bytes()
            + self.playbacks.gpu_bytes()
            + self.looks.gpu_bytes()
            + self.posing.unit_bytes()
            + self.links.gpu_bytes()
            + self.user_data.gpu_bytes()
            + self.poses.buffer.buffer().size()
    }

    /// Uploads what has changed.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, update: &Update<'_>) -> Result<()> {
        // Slots that a crowd gains later count as empty, so none may keep an earlier crowd's unit.
        if update.is_first() {
            for records in [self.looks.records(), self.user_data.records()] {
                recorder.encoder.clear_buffer(records.buffer(), 0, None);
            }
        }
        let transforms = update.transforms();
        let slots = transforms.len();
        self.transforms.update(recorder, slots, &update.changed_transforms(), |slot| {
            transform_record(&transforms[slot])
        })?;
        self.playbacks.update(recorder, slots, &update.changed_playback(), |slot| {
            update.playback(slot).map(playback_record).unwrap_or_default()
        })?;
        let roots: &[u32; 256] = &COLOR_ROOTS;
        self.looks.update(recorder, slots, &update.changed_looks(), |slot| {
            look_record(update.look(slot), roots)
        })?;
        self.has_ghosts = update.any_translucent();
        if update.any_user_data() {
            self.user_data.update(recorder, slots, &update.changed_user_data(), |slot| {
                update.user_data(slot)
            })?;
        }

        self.link_count = update.link_count();
        self.links.update(recorder, self.link_count, &update.changed_links(), |index| {
            let link = update.link(index);
            let parent_link = link.parent_link.map_or(records::NONE, |parent| parent as u32);
            records::Link {
                slot: link.slot as u32,
                parent_slot: link.parent_slot as u32,
                socket: link.socket as u32,
                parent_link,
            }
        })?;
        self.posing.update(recorder, update)
    }

    /// Poses the blended units and places the attached ones.
    pub fn blend(
        &mut self,
        recorder: &mut Recorder<'_>,
        [frame, views, tables, bones]: [Resource<'_>; 4],
    ) {
        let [transforms, playbacks, looks, poses, links] = [
            self.transforms.records(),
            self.playbacks.records(),
            self.looks.records(),
            &self.poses.buffer,
            self.links.records(),
        ]
        .map(Resource::from);
        let shared = [frame, views, tables, transforms, playbacks, looks, poses, bones, links];
        self.posing.run(recorder, &shared, self.link_count);
        if self.link_count == 0 {
            return self.place_attachments.release();
        }
        let (device, mut pass) = (recorder.device, recorder.compute_pass("attach"));
        let resources = [frame, tables, transforms, playbacks, poses, bones, links];
        self.place_attachments.set(device, &mut pass, &resources);
        dispatch_groups(&mut pass, self.link_count.div_ceil(BLEND_GROUP_SIZE));
    }
}

#[inline]
fn transform_record(transform: &Transform) -> records::ThrongTransform {
    // Adding 1.5 * 2^23 leaves the rounded integer in a float's low bits, four lanes at once.
    let rounded = Vec4::from(transform.rotation) * 32767.0 + 12_582_912.0;
    records::ThrongTransform {
        position_xy: [transform.position.x, transform.position.y],
        position_z_and_scale: [transform.position.z, transform.scale],
        rotation: rounded.to_array().map(|lane| lane.to_bits() as i16),
    }
}

/// The tables hold the rest pose first, which is where its index wraps to.
pub(crate) fn clip_record(clip: u16) -> u16 {
    clip.wrapping_add(1)
}

#[inline]
pub(crate) fn formula_record(formula: PhaseFormula) -> records::Playback {
    let mode = match formula.mode {
        PlayMode::Loop => 0,
        PlayMode::PingPong => records::PLAYS_BACK,
        // Turning back keeps a rounding error at either end from wrapping to the other.
        _ => records::PLAYS_BACK | records::PLAYS_FROM_ZERO,
    };
    records::Playback {
        phase: formula.phase,
        clip_and_flags: u32::from(clip_record(formula.clip)) | mode,
        rate: split(formula.rate),
    }
}

#[inline]
fn playback_record(playback: SlotPlayback) -> records::Playback {
    let mut record = formula_record(playback.formula);
    record.clip_and_flags |= (records::IS_FADING * u32::from(playback.blended))
        | (records::IS_ATTACHED * u32::from(playback.attached))
        | u32::from(playback.jumps % 16) << records::JUMPS_SHIFT
        | playback.generation << records::GENERATION_SHIFT;
    record
}

/// Low word, then high.
pub(crate) fn split(wide: u64) -> [u32; 2] {
    [wide as u32, (wide >> 32) as u32]
}

/// The ten-bit square root of each sRGB value's linear light.
static COLOR_ROOTS: std::sync::LazyLock<[u32; 256]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|srgb| {
        (throng_asset::data::linear_from_srgb8(srgb as u8).sqrt() * 1023.0).round() as u32
    })
});

#[inline]
fn look_record(look: SlotLook, roots: &[u32; 256]) -> records::Look {
    let pack = |color: Color| {
        let [red, green, blue] = color.to_srgb().map(|channel| roots[usize::from(channel)]);
        red | green << 10 | blue << 20
    };
    records::Look {
        layers: look.layers,
        parts_and_transparency: look.hidden_parts
            | u32::from(!look.opacity) << records::TRANSPARENCY_SHIFT,
        tint: pack(look.tint),
        team_color: look.team_color.map_or(0, |color| pack(color) | records::HAS_TEAM_COLOR),
    }
}
