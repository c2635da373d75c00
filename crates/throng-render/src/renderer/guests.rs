//! How another of Throng's crates gets slots for units of its own.

use std::sync::Arc;

use throng_crowd::Crowd;

use super::Renderer;
use crate::error::Result;
use crate::guests::{Guest, GuestSlots};

impl Renderer {
    /// Finds each guest's slots, for its kernels to write before the next `prepare`.
    #[doc(hidden)]
    pub fn seat_guests(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        guests: &[&Arc<Guest>],
    ) -> Result<Vec<GuestSlots>> {
        if !guests.is_empty() {
            self.state.scene.guests.admit(&device.limits(), crowd, guests)?;
            self.record(device, queue, encoder, |state, recorder| {
                state.scene.upload(recorder, crowd)
            })?;
        }
        let scene = &self.state.scene;
        let slots = guests.iter().map(|guest| scene.guests.slots_of(guest, &scene.crowd.units));
        Ok(slots.map(|slots| slots.expect("an admitted guest has been laid out")).collect())
    }
}
