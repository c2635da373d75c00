//! Each view's light, shadows and last camera: bind group 1, which the host's shaders use too.

use glam::{DMat4, Mat3, Vec3, Vec4};
use throng_gpu::ViewId;
use throng_gpu::internal::{Binding, Bindings, Recorder, Resource, Resources};

use super::cameras::Camera;
use super::cascades::light_axes;
use super::jitter::{jitter_matrix, unjittered};
use super::light_data::{LightData, LightLayout};
use super::shadow_maps::{MapArray, ShadowMaps};
use crate::abi::{self, MAX_VIEWS, ThrongPrivateLighting};
use crate::api::{Lighting, Show, ToneMapping, encodes_srgb};
use crate::context::Context;

const STRIDE_BYTES: usize = size_of::<ThrongPrivateLighting>().next_multiple_of(256);

pub(crate) struct LightBindings {
    uniforms: wgpu::Buffer,
    sampler: wgpu::Sampler,
    point_sampler: wgpu::Sampler,
    /// Of depth, and of the software rasteriser.
    no_maps: [wgpu::TextureView; 2],
    /// For each camera: with the shadow maps, and without them for drawing into them.
    bindings: Vec<[Bindings; 2]>,
    /// The last frame's `clip_from_world` of each view, without its jitter.
    previous: Vec<(ViewId, DMat4)>,
}

impl LightBindings {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            uniforms: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("LightBindings::uniforms"),
                size: STRIDE_BYTES as u64 * u64::from(MAX_VIEWS),
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("LightBindings::sampler"),
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..Default::default()
            }),
            point_sampler: device.create_sampler(&Default::default()),
            no_maps: [MapArray::of_depth, MapArray::of_raster]
                .map(|create| create(device, (1, 1)).array),
            bindings: Vec::new(),
            previous: Vec::new(),
        }
    }

    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        context: &Context,
        show: Show,
        cameras: &[Camera],
        (shadow_maps, data): (&ShadowMaps, &LightData),
    ) {
        let mut bytes = vec![0_u8; STRIDE_BYTES * cameras.len()];
        for (camera, bytes) in cameras.iter().zip(bytes.chunks_mut(STRIDE_BYTES)) {
            let previous = self.previous.iter().find(|(id, _)| *id == camera.view.id());
            let record = camera_record(
                light_record(&camera.lighting, data.layout, show, camera.target.color_format),
                camera,
                previous.map(|(_, matrix)| *matrix),
            );
            bytes[..size_of_val(&record)].copy_from_slice(bytemuck::bytes_of(&record));
        }
        recorder.upload(&self.uniforms, 0, &bytes);
        self.previous.clear();
        self.previous.extend(cameras.iter().filter(|camera| !camera.is_empty).map(
            |Camera { view, .. }| {
                let projection = unjittered(view, view.clip_from_view().as_dmat4());
                (view.id(), projection * view.view_from_world().as_dmat4())
            },
        ));

        self.bindings
            .resize_with(cameras.len(), || std::array::from_fn(|_| context.light_bindings.clone()));
        for (index, pair) in self.bindings.iter_mut().enumerate() {
            let uniform =
                Resource::Range(&self.uniforms, (index * STRIDE_BYTES) as u64, STRIDE_BYTES as u64);
            let ([no_depth, no_raster], own) = (&self.no_maps, shadow_maps.of_camera(index));
            let depth = own.map_or(no_depth, |own| &own.depth.array);
            let raster = own.and_then(|own| own.raster.as_ref()).map_or(no_raster, |it| &it.array);
            for (bindings, [depth, raster]) in
                pair.iter_mut().zip([[depth, raster], [no_depth, no_raster]])
            {
                let resources = Resources::default()
                    .with(Binding::Lighting, uniform)
                    .with(Binding::LightData, &data.texture)
                    .with(Binding::ShadowMaps, depth)
                    .with(Binding::RasterMaps, raster)
                    .with(Binding::PointSampler, &self.point_sampler)
                    .with(Binding::ShadowSampler, &self.sampler);
                bindings.bind(recorder.device, &resources);
            }
        }
    }

    /// Tells lighting which map holds a cascade's shadows, from a word of the GPU's.
    pub fn copy_shadow_source(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (camera, cascade): (usize, usize),
        (source, offset): (&wgpu::Buffer, u64),
    ) {
        let field = std::mem::offset_of!(ThrongPrivateLighting, shadow_sources);
        let place = camera * STRIDE_BYTES + field + 4 * cascade;
        encoder.copy_buffer_to_buffer(source, offset, &self.uniforms, place as u64, 4);
    }

    pub fn bind_group(&self, camera: usize) -> &wgpu::BindGroup {
        self.bindings[camera][0].bound().expect("each camera is bound")
    }

    pub fn bind_group_without_maps(&self, camera: usize) -> &wgpu::BindGroup {
        self.bindings[camera][1].bound().expect("each camera is bound")
    }
}

fn light_record(
    lighting: &Lighting,
    layout: LightLayout,
    show: Show,
    format: Option<wgpu::TextureFormat>,
) -> ThrongPrivateLighting {
    let mut record = ThrongPrivateLighting {
        flags: abi::flags([
            (abi::THRONG_PRIVATE_ENCODES_SRGB, format.is_some_and(encodes_srgb)),
            (abi::THRONG_PRIVATE_MAPS_TONES, lighting.tone_mapping == ToneMapping::Soft),
            (
                abi::THRONG_PRIVATE_HAS_ENVIRONMENT,
                layout.has_environment && lighting.uses_environment,
            ),
        ]),
        to_sun: lighting.to_sun.into(),
        sun_color: lighting.sun_color.into(),
        sky_color: lighting.sky_color.into(),
        ground_color: lighting.ground_color.into(),
        up: lighting.up.into(),
        exposure: lighting.exposure,
        environment_axes: padded(Mat3::from_quat(lighting.environment_rotation)),
        environment_scale: lighting.environment_scale,
        light_scale: lighting.light_scale,
        light_levels: if lighting.light_scale > 0.0 { layout.levels } else { 0 },
        cluster_mask: layout.list_count().saturating_sub(1),
        first_light: layout.first_light(),
        first_cluster: layout.first_cluster(),
        show: match show {
            Show::Lit | Show::Bounds => 0,
            Show::Level => abi::SHOW_LEVEL,
            Show::Raster => abi::SHOW_RASTER,
            Show::Normals => abi::SHOW_NORMALS,
            Show::UnitId => abi::SHOW_UNIT_ID,
        },
        ..Default::default()
    };
    if let Some(fog) = lighting.fog {
        (record.fog_color, record.fog_start) = (fog.color.into(), fog.start);
        record.fog_halvings_per_unit = fog.half_distance.recip();
    }
    if let Some(shadows) = lighting.shadows {
        record.light_axes = padded(light_axes(lighting.to_sun).as_mat3());
        (record.shadow_distance, record.shadow_bias_texels) =
            (shadows.distance, shadows.bias_texels);
    }
    record
}

fn padded(axes: Mat3) -> [[f32; 4]; 3] {
    axes.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0])
}

fn camera_record(
    mut record: ThrongPrivateLighting,
    camera: &Camera,
    previous: Option<DMat4>,
) -> ThrongPrivateLighting {
    let (geometry, eye) = (&camera.geometry, camera.geometry.eye);
    // Both frames take this one's jitter, which so drops out of their difference.
    let previous = previous.map_or(geometry.clip_from_relative, |clip_from_world| {
        (jitter_matrix(&camera.view) * clip_from_world * DMat4::from_translation(eye.as_dvec3()))
            .as_mat4()
    });
    let forward = geometry.forward;
    let world_from_view = camera.view.view_from_world().as_dmat4().inverse();
    let place: Vec4 = if camera.view.clip_from_view().row(3).truncate() == Vec3::ZERO {
        (-forward).extend(0.0)
    } else {
        (world_from_view.w_axis.truncate().as_vec3() - eye).extend(1.0)
    };
    for (stored, cascade) in record.cascades.iter_mut().zip(&camera.cascades) {
        *stored = cascade.place(eye).extend(cascade.scale().x).into();
        record.shadow_depth_per_unit = cascade.scale().z;
    }
    ThrongPrivateLighting {
        previous_clip_from_relative: previous.to_cols_array_2d(),
        camera: place.into(),
        eye: eye.into(),
        forward: forward.into(),
        layers: camera.view.settings().layers,
        cascade_count: camera.cascades.len() as u32,
        ..record
    }
}
