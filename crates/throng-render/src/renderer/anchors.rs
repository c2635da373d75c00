//! What lights and the 2D layer's markers follow.

use throng_crowd::{Crowd, CrowdError, UnitId};
use throng_gpu::Anchor;

use super::Renderer;

impl Renderer {
    /// A point that follows a unit's origin, for lights and the 2D layer's markers. It ends with
    /// the unit, and asking again gives the same one.
    pub fn anchor(&mut self, crowd: &Crowd, unit: UnitId) -> Result<Anchor, CrowdError> {
        self.state.scene.resident.anchors.add(crowd, unit, None)
    }

    /// As [`anchor`](Self::anchor), for a socket. It has the unit's scale.
    pub fn socket_anchor(
        &mut self,
        crowd: &Crowd,
        unit: UnitId,
        socket: &str,
    ) -> Result<Anchor, CrowdError> {
        self.state.scene.resident.anchors.add(crowd, unit, Some(socket))
    }

    /// Where the last [`prepare`](Self::prepare) put the anchors. The next may use another buffer.
    pub fn anchors(&self) -> &wgpu::Buffer {
        self.state.scene.resident.anchor_buffer()
    }
}
