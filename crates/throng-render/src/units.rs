//! The units on the GPU: their streams, and the pass that blends fades and places attachments.

use glam::Vec4;
use throng_crowd::sync::{SlotLook, SlotPlayback, Update};
use throng_crowd::{Color, PlayMode, Transform};
use throng_gpu::internal::{Kernel, Recorder, Resource, Stream, dispatch_groups};

use crate::error::Result;
use crate::poses::Poses;
use crate::programs::Programs;
use crate::records;

const BLEND_GROUP_SIZE: usize = 64;

pub(crate) struct Units {
    pub transforms: Stream<records::ThrongTransform>,
    pub playbacks: Stream<records::Playback>,
    pub looks: Stream<records::Look>,
    /// A few zeros until the game gives a unit numbers of its own.
    pub user_data: Stream<[f32; 4]>,
    pub poses: Poses,
    /// Some unit is not opaque.
    pub has_ghosts: bool,
    pub fade_count: usize,
    pub link_count: usize,
    fades: Stream<records::Fade>,
    links: Stream<records::Link>,
    blend_fades: Kernel,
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
            fade_count: 0,
            link_count: 0,
            fades: Stream::new(device, "Units::fades", &programs.patcher),
            links: Stream::new(device, "Units::links", &programs.patcher),
            blend_fades: programs.blend_fades.clone(),
            place_attachments: programs.place_attachments.clone(),
        }
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.transforms.gpu_bytes()
            + self.playbacks.gpu_bytes()
            + self.looks.gpu_bytes()
            + self.fades.gpu_bytes()
            + self.links.gpu_bytes()
            + self.user_data.gpu_bytes()
            + self.poses.buffer.buffer().size()
    }

    /// Uploads what has changed.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, update: &Update<'_>) -> Result<()> {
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
        if update.is_first() {
            recorder.encoder.clear_buffer(self.user_data.records().buffer(), 0, None);
        }
        if update.any_user_data() {
            self.user_data.update(recorder, slots, &update.changed_user_data(), |slot| {
                update.user_data(slot)
            })?;
        }

        (self.fade_count, self.link_count) = (update.blend_count(), update.link_count());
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
        // Every weight changes every frame.
        self.fades.update(
            recorder,
            self.fade_count,
            std::slice::from_ref(&(0..self.fade_count)),
            |index| {
                let throng_crowd::sync::SlotBlend { slot, base, .. } = update.blend(index);
                let mut fade = records::Fade { slot: slot as u32, ..Default::default() };
                for (place, sample) in base.iter().enumerate() {
                    (fade.clips[place], fade.seconds[place], fade.weights[place]) =
                        (clip_record(sample.clip), sample.seconds, sample.weight);
                }
                fade
            },
        )?;
        Ok(())
    }

    /// Poses the fading units and places the attached ones, given the frame, tables and bones.
    pub fn blend(
        &mut self,
        recorder: &mut Recorder<'_>,
        [frame, tables, bones]: [Resource<'_>; 3],
    ) {
        let device = recorder.device;
        let resources = [
            frame,
            tables,
            self.transforms.records().into(),
            self.playbacks.records().into(),
            (&self.poses.buffer).into(),
            bones,
            self.fades.records().into(),
            self.links.records().into(),
        ];
        let mut pass =
            (self.fade_count + self.link_count > 0).then(|| recorder.compute_pass("blend"));
        for (kernel, count) in [
            (&mut self.blend_fades, self.fade_count),
            (&mut self.place_attachments, self.link_count),
        ] {
            match pass.as_mut().filter(|_| count > 0) {
                Some(pass) => {
                    kernel.set(device, pass, &resources);
                    dispatch_groups(pass, count.div_ceil(BLEND_GROUP_SIZE));
                }
                None => kernel.release(),
            }
        }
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
fn clip_record(clip: u16) -> u16 {
    clip.wrapping_add(1)
}

#[inline]
fn playback_record(
    SlotPlayback { formula, blended: fading, attached, jumps, generation, .. }: SlotPlayback,
) -> records::Playback {
    let mode = match formula.mode {
        PlayMode::Loop => 0,
        PlayMode::PingPong => records::PLAYS_BACK,
        // Turning back keeps a rounding error at either end from wrapping to the other.
        _ => records::PLAYS_BACK | records::PLAYS_FROM_ZERO,
    };
    let flags = mode
        | (records::IS_FADING * u32::from(fading))
        | (records::IS_ATTACHED * u32::from(attached))
        | u32::from(jumps % 16) << records::JUMPS_SHIFT
        | generation << records::GENERATION_SHIFT;
    records::Playback {
        phase: formula.phase,
        clip_and_flags: u32::from(clip_record(formula.clip)) | flags,
        rate: split(formula.rate),
    }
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
