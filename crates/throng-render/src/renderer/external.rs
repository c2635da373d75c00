//! How another of Throng's crates gets slots for instances of its own.

use std::sync::Arc;

use throng_crowd::Crowd;

use super::Renderer;
use crate::api::Result;
use crate::resident::{ExternalPool, ExternalSlots};

impl Renderer {
    /// Finds each pool's slots, for its kernels to write before the next `prepare`.
    #[doc(hidden)]
    pub fn external_slots(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        pools: &[&Arc<ExternalPool>],
    ) -> Result<Vec<ExternalSlots>> {
        if !pools.is_empty() {
            let (resident, limits) = (&mut self.state.scene.resident, device.limits());
            let crowd_slots = resident.instances.slots_for(crowd, &limits);
            resident.external.admit(&limits, (crowd, crowd_slots), pools)?;
            self.upload(device, queue, encoder, crowd)?;
        }
        let resident = &self.state.scene.resident;
        let slots = pools.iter().map(|pool| resident.external_slots(pool));
        Ok(slots.map(|slots| slots.expect("an admitted pool has been laid out")).collect())
    }
}
