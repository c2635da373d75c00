//! Blurs the environment for each step of roughness, once, and keeps it in the light data.

use glam::Vec4;
use throng_gpu::internal::{
    Binding, Compiler, Kernel, Recorder, Resources, Uploader, create_copyable, create_target,
};
use throng_shaders::{
    BLUR_ENVIRONMENT, GATHER_CUBE, GATHER_IMAGE, REDUCE_ENVIRONMENT, STORE_ENVIRONMENT,
};

use crate::abi::{
    ENVIRONMENT_TEXELS, THRONG_PRIVATE_ENVIRONMENT_SIDE as SIDE,
    THRONG_PRIVATE_ENVIRONMENT_STEPS as STEPS,
};
use crate::api::{Environment, EnvironmentSource};
use crate::views::LightData;

throng_gpu::shader_constants! {
    PATCH_SIDE = 64;
    SPARE_CORNERS = 1024;
}

throng_gpu::shader_records! {
    Patch { light: [f32; 4], direction: [f32; 3], unused: u32 }
}

const GROUP_SIDE: u32 = 8;

pub(crate) struct EnvironmentFilter {
    source: Environment,
    /// The light at the corners of each step's texels, once it is blurred.
    corners: Option<wgpu::Buffer>,
    /// The epoch of the light data that holds it.
    stored_in: Option<u64>,
}

impl EnvironmentFilter {
    pub fn new(source: Environment) -> Self {
        Self { source, corners: None, stored_in: None }
    }

    /// Compiles what it otherwise would when first needed.
    pub fn warm_up(compiler: &Compiler) {
        for shader in [
            &GATHER_CUBE,
            &GATHER_IMAGE,
            &REDUCE_ENVIRONMENT,
            &BLUR_ENVIRONMENT,
            &STORE_ENVIRONMENT,
        ] {
            Kernel::new(compiler, shader);
        }
    }

    pub fn source(&self) -> &Environment {
        &self.source
    }

    pub fn gpu_bytes(&self) -> u64 {
        self.corners.as_ref().map_or(0, wgpu::Buffer::size)
    }

    /// Has the next run start again from the source.
    pub fn forget(&mut self) {
        (self.corners, self.stored_in) = (None, None);
    }

    pub fn run(&mut self, recorder: &mut Recorder<'_>, compiler: &Compiler, data: &LightData) {
        if self.stored_in.replace(data.epoch) == Some(data.epoch) {
            return;
        }
        let corners = self.corners.get_or_insert_with(|| blur(recorder, compiler, &self.source));
        let resources = Resources::default()
            .with(Binding::CornerLight, &*corners)
            .with(Binding::LightData, &data.texture);
        dispatch(recorder, Kernel::new(compiler, &STORE_ENVIRONMENT), &resources, (SIDE, STEPS));
    }
}

fn blur(recorder: &mut Recorder<'_>, compiler: &Compiler, source: &Environment) -> wgpu::Buffer {
    let device = recorder.device;
    let buffer = |label, count: u32, bytes: usize| {
        create_copyable(device, label, u64::from(count) * bytes as u64, wgpu::BufferUsages::STORAGE)
    };
    let sharp = buffer("EnvironmentFilter::sharp", SIDE * SIDE, size_of::<Vec4>());
    let patches = buffer("EnvironmentFilter::patches", PATCH_SIDE * PATCH_SIDE, size_of::<Patch>());
    let corners =
        buffer("EnvironmentFilter::corners", ENVIRONMENT_TEXELS + STEPS * SPARE_CORNERS, 4);
    let (gather, binding, texture) = match &source.0 {
        EnvironmentSource::Cube(cube) => (&GATHER_CUBE, Binding::EnvironmentCube, cube_view(cube)),
        EnvironmentSource::Image { size, pixels } => {
            (&GATHER_IMAGE, Binding::EnvironmentImage, upload_image(recorder, *size, pixels))
        }
    };
    let sampler = device.create_sampler(&Default::default());
    let resources = Resources::default()
        .with(binding, &texture)
        .with(Binding::PointSampler, &sampler)
        .with(Binding::SharpLight, &sharp)
        .with(Binding::LightPatches, &patches)
        .with(Binding::CornerLight, &corners);
    for (shader, threads) in [
        (gather, (SIDE, 1)),
        (&REDUCE_ENVIRONMENT, (PATCH_SIDE, 1)),
        (&BLUR_ENVIRONMENT, (SIDE + 1, STEPS)),
    ] {
        dispatch(recorder, Kernel::new(compiler, shader), &resources, threads);
    }
    corners
}

/// Over this many squares of threads.
fn dispatch(
    recorder: &mut Recorder<'_>,
    mut kernel: Kernel,
    resources: &Resources<'_>,
    (side, squares): (u32, u32),
) {
    let device = recorder.device;
    let mut pass = recorder.compute_pass("environment");
    kernel.set(device, &mut pass, resources);
    pass.dispatch_workgroups(side.div_ceil(GROUP_SIDE), side.div_ceil(GROUP_SIDE), squares);
}

fn cube_view(cube: &wgpu::Texture) -> wgpu::TextureView {
    cube.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::Cube),
        usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
        mip_level_count: Some(1),
        ..Default::default()
    })
}

fn upload_image(recorder: &mut Recorder<'_>, size: [u32; 2], pixels: &[Vec4]) -> wgpu::TextureView {
    let format = wgpu::TextureFormat::Rgba32Float;
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let image = create_target(recorder.device, "EnvironmentFilter::image", size, format, usage);
    let width = size[0] as usize;
    let rows_at_once = Uploader::MAX_BYTES / (width * size_of::<Vec4>()).next_multiple_of(256);
    for (index, rows) in pixels.chunks(rows_at_once * width).enumerate() {
        let mut target = image.texture().as_image_copy();
        target.origin.y = (index * rows_at_once) as u32;
        let size = [size[0], (rows.len() / width) as u32];
        recorder.upload_texels(target, size, bytemuck::cast_slice(rows));
    }
    image
}

#[test]
fn records_and_constants_match_the_shaders() {
    throng_gpu::internal::assert_twins(&[&BLUR_ENVIRONMENT], LAYOUTS, CONSTANTS);
}
