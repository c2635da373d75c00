//! Everything that recording a frame's work needs, in one argument.

use crate::timer::{PassTimer, Timer};
use crate::upload::Uploader;

/// A smaller copy is over before another thread wakes.
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
const SHARED_BYTES: usize = 1 << 20;

/// The host's device and encoder, with a layer's own uploader and timer.
pub struct Recorder<'a> {
    /// The host's.
    pub device: &'a wgpu::Device,
    /// The host's.
    pub queue: &'a wgpu::Queue,
    /// The host's.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// Carries uploads, in order with the encoder's other commands.
    pub uploader: &'a mut Uploader,
    /// Times each pass.
    pub timer: &'a mut Timer,
}

impl Recorder<'_> {
    /// The same, for a shorter time.
    pub fn reborrow(&mut self) -> Recorder<'_> {
        Recorder { encoder: self.encoder, uploader: self.uploader, timer: self.timer, ..*self }
    }

    /// Begins a labelled and timed compute pass.
    pub fn compute_pass(&mut self, label: &'static str) -> wgpu::ComputePass<'_> {
        let timer = self.timer.time(label);
        let timestamp_writes = timer.as_ref().map(PassTimer::compute_writes);
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(label),
            timestamp_writes,
        })
    }

    /// Begins a labelled and timed render pass.
    pub fn render_pass(
        &mut self,
        label: &'static str,
        color: Option<&wgpu::TextureView>,
        depth: &wgpu::TextureView,
        depth_load: wgpu::LoadOp<f32>,
    ) -> wgpu::RenderPass<'_> {
        let timer = self.timer.time(label);
        let color = color.map(|view| {
            let ops = wgpu::Operations::default();
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: color.as_slice(),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations { load: depth_load, store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            timestamp_writes: timer.as_ref().map(PassTimer::render_writes),
            ..Default::default()
        })
    }

    /// Uploads whole words to `target`, from `offset` bytes on.
    pub fn upload(&mut self, target: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        for (index, piece) in bytes.chunks(Uploader::MAX_BYTES).enumerate() {
            let offset = offset + (index * Uploader::MAX_BYTES) as u64;
            if let Some(mut staged) =
                self.uploader.write(self.device, self.encoder, target, offset, piece.len())
            {
                #[cfg(all(feature = "parallel", not(target_family = "wasm")))]
                if piece.len() >= SHARED_BYTES {
                    copy_with_help(&mut staged, piece);
                    continue;
                }
                staged.copy_from_slice(piece);
            }
        }
    }

    /// Uploads rows of texels or of blocks, which fit one staging buffer, to a rectangle of this size.
    pub fn upload_texels(
        &mut self,
        target: wgpu::TexelCopyTextureInfo<'_>,
        [width, height]: [u32; 2],
        bytes: &[u8],
    ) {
        // DirectX 12 copies twice from any other offset.
        const ALIGNMENT: u64 = 512;
        let rows = (height / target.texture.format().block_dimensions().1) as usize;
        let row_bytes = bytes.len() / rows;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let Some((buffer, range)) = self.uploader.stage(self.device, rows * pitch, ALIGNMENT)
        else {
            return;
        };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: range.start,
            bytes_per_row: Some(pitch as u32),
            rows_per_image: None,
        };
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        self.encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            target,
            size,
        );
        if let Ok(mut staged) = buffer.get_mapped_range_mut(range) {
            for (index, row) in bytes.chunks(row_bytes).enumerate() {
                staged.slice(index * pitch..index * pitch + row_bytes).copy_from_slice(row);
            }
        }
    }

    /// The same recorder, with another uploader.
    pub fn with_uploader<'a>(&'a mut self, uploader: &'a mut Uploader) -> Recorder<'a> {
        Recorder {
            device: self.device,
            queue: self.queue,
            encoder: self.encoder,
            uploader,
            timer: self.timer,
        }
    }
}

/// This thread starts at once and others join as they wake, which can take as long as the copy.
#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
fn copy_with_help(target: &mut wgpu::BufferViewMut, bytes: &[u8]) {
    const BLOCK_BYTES: usize = 1 << 16;
    const HELPERS: usize = 2;
    let (targets, mut last_target) = target.slice(..).into_chunks::<BLOCK_BYTES>();
    let (sources, last_source) = bytes.as_chunks::<BLOCK_BYTES>();
    last_target.copy_from_slice(last_source);
    let blocks: Vec<_> = targets.into_iter().zip(sources).collect();
    let blocks = std::sync::Mutex::new(blocks.into_iter());
    let copy = || {
        while let Some((block, source)) = { crate::lock(&blocks).next() } {
            wgpu::WriteOnly::<[u8]>::from(block).copy_from_slice(source);
        }
    };
    rayon::in_place_scope(|scope| {
        (0..HELPERS).for_each(|_| scope.spawn(|_| copy()));
        copy();
    });
}
