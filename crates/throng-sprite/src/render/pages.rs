//! An atlas on the GPU: its pages as one array texture, and a table of its images.

use bytemuck::Zeroable;
use throng_gpu::internal::{Compiler, Recorder, Stream, TooLarge, create_filled, runs_of};

use crate::identity::Watch;
use crate::records::ImageRecord;
use crate::{Atlas, Bitmap};

/// Texels are staged until there are about this many bytes.
const STAGING_BYTES: usize = 8 << 20;

pub(super) struct Pages {
    pub view: wgpu::TextureView,
    pub images: Stream<ImageRecord>,
    atlas: Watch,
    revision: u64,
    row_count: usize,
}

impl Pages {
    pub fn new(compiler: &Compiler) -> Self {
        let device = compiler.device();
        Self {
            view: create_pages(device, 1, 1, 1),
            images: Stream::new(compiler, "Sprites::images").holding("the number of images"),
            atlas: Watch::default(),
            revision: 0,
            row_count: 0,
        }
    }

    pub fn forget(&mut self) {
        self.atlas = Watch::default();
    }

    pub fn gpu_bytes(&self) -> u64 {
        let texture = self.view.texture();
        let side = |level: u32| u64::from(texture.width() >> level);
        let texels: u64 = (0..texture.mip_level_count()).map(|level| side(level).pow(2)).sum();
        4 * texels * u64::from(texture.depth_or_array_layers()) + self.images.gpu_bytes()
    }

    /// Uploads what has changed, and returns the bytes of texels that this took.
    pub fn update(&mut self, recorder: &mut Recorder<'_>, atlas: &Atlas) -> Result<u64, TooLarge> {
        let is_known = self.atlas.is_of(&atlas.identity);
        if is_known && self.revision == atlas.revision {
            return Ok(0);
        }
        self.fit(recorder, atlas, is_known)?;
        // Rows that another atlas left are overwritten too.
        let row_count =
            if is_known { atlas.rows.len() } else { atlas.rows.len().max(self.row_count) };
        let is_changed = |&index: &usize| !is_known || atlas.rows[index].changed_at > self.revision;
        let changed = runs_of((0..row_count).filter(is_changed));
        let entry = |index: usize| {
            atlas.rows.get(index).and_then(|row| Some((row.id, row.entry.as_ref()?)))
        };
        self.images.update(recorder, row_count, &changed, |index| {
            entry(index)
                .map_or(ImageRecord::zeroed(), |(id, entry)| entry.record(id, atlas.options))
        })?;

        let mut staging =
            Staging { pages: self.view.texture(), bytes: vec![], copies: vec![], total: 0 };
        for (_, entry) in changed.into_iter().flatten().filter_map(entry) {
            for (texels, level) in entry.cell_levels(atlas.options).zip(0u32..) {
                let corner = entry.cell_corner >> level;
                let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: entry.page };
                staging.push(recorder, &texels, level, origin);
            }
        }
        staging.flush(recorder);
        (self.atlas, self.revision) = (atlas.identity.watch(), atlas.revision);
        self.row_count = row_count;
        Ok(staging.total)
    }

    fn fit(
        &mut self,
        recorder: &mut Recorder<'_>,
        atlas: &Atlas,
        keep: bool,
    ) -> Result<(), TooLarge> {
        let (old, limits) = (self.view.texture().clone(), recorder.device.limits());
        let (side, levels, layers) = match atlas.page_count() as u32 {
            0 => (1, 1, 1),
            pages => (atlas.options.page_size, atlas.options.mip_levels, pages),
        };
        let is_alike = (old.width(), old.mip_level_count()) == (side, levels);
        let held = old.depth_or_array_layers();
        if is_alike && (held == layers || (keep && held > layers)) {
            return Ok(());
        }
        TooLarge::check(
            "the atlas's page size",
            side.into(),
            limits.max_texture_dimension_2d.into(),
        )?;
        TooLarge::check(
            "the atlas, in pages,",
            layers.into(),
            limits.max_texture_array_layers.into(),
        )?;
        self.view = create_pages(recorder.device, side, levels, layers);
        for mip_level in (0..levels).filter(|_| keep && is_alike) {
            let [from, to] = [&old, self.view.texture()]
                .map(|texture| wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() });
            let size = old.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
            recorder.encoder.copy_texture_to_texture(from, to, size);
        }
        Ok(())
    }
}

/// Goes through the encoder, to stay in order with the copy that growing makes.
struct Staging<'a> {
    pages: &'a wgpu::Texture,
    bytes: Vec<u8>,
    copies: Vec<(wgpu::TexelCopyBufferLayout, wgpu::TexelCopyTextureInfo<'a>, wgpu::Extent3d)>,
    total: u64,
}

impl Staging<'_> {
    fn push(
        &mut self,
        recorder: &mut Recorder<'_>,
        texels: &Bitmap,
        mip_level: u32,
        origin: wgpu::Origin3d,
    ) {
        let [width, height] = texels.size();
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        if self.bytes.len() + (pitch * height) as usize > STAGING_BYTES {
            self.flush(recorder);
        }
        let offset = self.bytes.len() as u64;
        for row in texels.bytes().chunks(4 * width as usize) {
            self.bytes.extend(row);
            self.bytes.resize(self.bytes.len() + pitch as usize - row.len(), 0);
        }
        self.copies.push((
            wgpu::TexelCopyBufferLayout {
                offset,
                bytes_per_row: Some(pitch),
                rows_per_image: None,
            },
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..self.pages.as_image_copy() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        ));
    }

    fn flush(&mut self, recorder: &mut Recorder<'_>) {
        if self.copies.is_empty() {
            return;
        }
        let usage = wgpu::BufferUsages::COPY_SRC;
        let buffer = &create_filled(recorder.device, "Sprites::staged_texels", &self.bytes, usage);
        for (layout, to, size) in self.copies.drain(..) {
            recorder.encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer, layout },
                to,
                size,
            );
        }
        self.total += self.bytes.len() as u64;
        self.bytes.clear();
    }
}

fn create_pages(device: &wgpu::Device, side: u32, levels: u32, layers: u32) -> wgpu::TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    create_texture(device, "Sprites::pages", side, levels, layers)
        .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

pub(super) fn create_texture(
    device: &wgpu::Device,
    label: &str,
    side: u32,
    mip_level_count: u32,
    layers: u32,
) -> wgpu::Texture {
    use wgpu::TextureUsages as Usage;
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layers },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: Usage::TEXTURE_BINDING | Usage::COPY_DST | Usage::COPY_SRC,
        view_formats: &[],
    })
}
