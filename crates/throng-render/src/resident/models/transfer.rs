//! Uploads that stop where a frame's budget ends, and go on in the next.

use std::borrow::Cow;
use std::ops::Range;

use throng_gpu::internal::Recorder;

/// Holds the largest piece that cannot be split, a row of the bone texture.
pub(super) const MIN_BUDGET_BYTES: u64 = 64 << 10;
/// Texels are converted and staged this much at a time.
const BATCH_BYTES: u64 = 1 << 20;

pub(super) struct Transfer<'a> {
    pub recorder: Recorder<'a>,
    pub bytes_left: u64,
}

/// A rectangle of a texture, which is sent in strips of whole rows.
pub(super) struct Region<'a> {
    pub texture: &'a wgpu::Texture,
    pub origin: wgpu::Origin3d,
    pub size: [u32; 2],
    pub strip_rows: u32,
    /// What a strip takes of the budget.
    pub strip_bytes: u64,
}

impl Transfer<'_> {
    /// Goes on from byte `sent`, and says whether all have now gone.
    pub fn buffer(
        &mut self,
        target: &wgpu::Buffer,
        offset: u64,
        bytes: &[u8],
        sent: &mut usize,
    ) -> bool {
        let affordable = self.bytes_left - self.bytes_left % wgpu::COPY_BUFFER_ALIGNMENT;
        let length = ((bytes.len() - *sent) as u64).min(affordable) as usize;
        self.recorder.upload(target, offset + *sent as u64, &bytes[*sent..][..length]);
        self.bytes_left -= length as u64;
        *sent += length;
        *sent == bytes.len()
    }

    /// The same from row `sent`, given the bytes of any run of strips.
    pub fn texture<'b>(
        &mut self,
        region: &Region<'_>,
        sent: &mut u32,
        bytes_of_rows: impl Fn(Range<u32>) -> Cow<'b, [u8]>,
    ) -> bool {
        let Region { texture, origin, size: [width, height], strip_rows, strip_bytes } = *region;
        while *sent < height {
            let affordable = self.bytes_left.min(BATCH_BYTES) / strip_bytes;
            let strips = (height - *sent).div_ceil(strip_rows).min(affordable as u32);
            if strips == 0 {
                return false;
            }
            let rows = *sent..height.min(*sent + strips * strip_rows);
            let origin = wgpu::Origin3d { y: origin.y + rows.start, ..origin };
            let target = wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() };
            let size = [width, rows.len() as u32];
            *sent = rows.end;
            self.recorder.upload_texels(target, size, &bytes_of_rows(rows));
            self.bytes_left -= u64::from(strips) * strip_bytes;
        }
        true
    }
}
