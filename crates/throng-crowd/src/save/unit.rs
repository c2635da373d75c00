//! What a save holds of every unit.

use bytemuck::{Pod, Zeroable};
use glam::Quat;

use crate::flags::UnitBits;
use crate::look::{Look, OPAQUE};
use crate::playback::Playhead;
use crate::{Color, Crowd, RootMotion, Transform};

const SAVED_BITS: UnitBits = UnitBits::HIDDEN.union(UnitBits::INHERITS);
const ROOT_MOTIONS: [RootMotion; 3] = [RootMotion::Apply, RootMotion::Manual, RootMotion::Ignore];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    playhead: [u64; 4],
    timer: u64,
    position: [f32; 3],
    scale: f32,
    rotation: [f32; 4],
    layers: u32,
    tint: [u8; 3],
    opacity: u8,
    team_color: [u8; 3],
    has_team_color: u8,
    bits: u8,
    root_motion: u8,
    jumps: u8,
    unused: u8,
}

impl Crowd {
    #[inline]
    pub(super) fn unit_record(&self, slot: usize) -> Record {
        let (place, look, flags) =
            (self.state.transforms[slot], self.state.looks[slot], self.state.flags[slot]);
        Record {
            playhead: self.state.playheads[slot].to_words(),
            timer: self.cache.timers.get(slot),
            position: place.position.into(),
            scale: place.scale,
            rotation: place.rotation.into(),
            layers: look.layers,
            tint: look.tint.to_srgb(),
            opacity: look.opacity,
            team_color: look.team_color.map_or([0; 3], Color::to_srgb),
            has_team_color: look.team_color.is_some().into(),
            bits: (flags.bits & SAVED_BITS).bits(),
            root_motion: flags.root_motion as u8,
            jumps: flags.jumps,
            unused: 0,
        }
    }

    /// None if the record is not sound.
    #[inline]
    pub(super) fn restore_unit(&mut self, slot: usize, record: Record) -> Option<()> {
        let color = |[red, green, blue]: [u8; 3]| Color::from_srgb(red, green, blue);
        let (position, rotation) = (record.position.into(), Quat::from_array(record.rotation));
        let place = Transform { position, scale: record.scale, rotation };
        self.state.transforms[slot] = place.checked().is_ok().then_some(place)?;
        self.state.looks[slot] = Look {
            layers: record.layers,
            hidden_parts: 0,
            tint: color(record.tint),
            team_color: (record.has_team_color != 0).then_some(color(record.team_color)),
            opacity: record.opacity,
        };
        self.cache.translucent_count += usize::from(record.opacity < OPAQUE);
        let flags = &mut self.state.flags[slot];
        flags.bits = UnitBits::from_bits_truncate(record.bits) & SAVED_BITS;
        (flags.root_motion, flags.jumps) =
            (*ROOT_MOTIONS.get(usize::from(record.root_motion))?, record.jumps);
        self.restore_playhead(slot, Playhead::from_words(record.playhead)?, record.timer)
    }
}
