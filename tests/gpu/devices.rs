//! What a device can do to a renderer: get lost, lack limits, and be slow to compile.

use throng::glam::Vec3;
use throng::scatter::{Grass, GrassShader, Layout, Props, Rules, Scatter};
use throng::sprite::{
    Atlas, Bitmap, Canvas, GroundHeights, Rgba, Sprite, SpriteOptions, SpriteRenderer, SpriteView,
};
use throng::{
    Environment, Light, Lighting, MaterialDescriptor, Model, Pass, Raster, RenderError, Renderer,
    RendererOptions, Shadows, Transform, View, wgpu,
};
use throng_asset::data::Facing;

use crate::cameras::Camera;
use crate::models::{army, card_data, post};
use crate::support::{COLOR_FORMAT, DEPTH_FORMAT, Gpu, Host, adapter};

const SIZE: [u32; 2] = [64, 64];
const PLAIN: &str = "fn throng_shade(s: ThrongSurface) -> vec4f { return s.base_color; }";

fn view() -> View {
    Camera::new([0.0, 5.0, 12.0], Vec3::ZERO, SIZE).perspective()
}

#[test]
fn every_layer_goes_on_without_a_panic_once_its_device_is_lost() {
    let (mut crowd, mut host) = (army(40, 12.0), Host::new(Gpu::full(), SIZE));
    let Gpu { device, queue } = &host.gpu.clone();
    let options = SpriteOptions::new(COLOR_FORMAT).depth_format(DEPTH_FORMAT);
    let mut sprites = SpriteRenderer::new(device, options).unwrap();
    let (mut scatter, mut atlas) = (Scatter::new(device), Atlas::default());
    host.renderer.set_raster(Raster::Auto);
    for frame in 0..4 {
        if frame == 1 {
            device.destroy();
        }
        let model = crowd.add_model(post());
        for _ in 0..300 {
            let unit = crowd.spawn(model, Transform::IDENTITY).unwrap();
            crowd.set_opacity(unit, 1.0 - 0.1 * frame as f32).unwrap();
        }
        let anchor = host.renderer.anchor(&crowd, crowd.units().next().unwrap()).unwrap();
        for _ in 0..300 * frame {
            host.renderer.add_light(Light::point(Vec3::ONE, 2.0).on(anchor)).unwrap();
        }
        let sky = Environment::from_equirectangular([1, 1], &[1.0; 3]).unwrap();
        host.renderer.set_environment((frame > 0).then_some(&sky));
        let ground = GroundHeights::new(device, queue, [1, 1], 1.0, &[0.0]).unwrap();
        let layout = Layout::new(1.0, 20.0);
        let grass = scatter.add_grass(layout, Rules::meadow(), Grass::new()).unwrap();
        scatter
            .set_grass_shader(&host.renderer, grass, Some(&GrassShader::new("plain", PLAIN)))
            .unwrap();
        scatter.add_props(&crowd, layout, Rules::new(), Props::new(model)).unwrap();
        let image = atlas.add(&frame.to_string(), &Bitmap::from_fn([4, 4], |_, _| Rgba::WHITE));
        let (mut canvas, flat) =
            (Canvas::new(), SpriteView::new(view().id(), SIZE).ground(&ground));
        canvas.draw(Sprite::new(image.unwrap()));

        let mut encoder = device.create_command_encoder(&Default::default());
        let (renderer, views) = (&mut host.renderer, [view()]);
        scatter.prepare(device, queue, &mut encoder, renderer, &crowd, &views).unwrap();
        renderer.prepare(device, queue, &mut encoder, &crowd, &views).unwrap();
        renderer.pick(device, queue, &mut encoder, view().id(), [1, 1]).unwrap();
        let list = canvas.record(&[&flat]);
        sprites.prepare(device, queue, &mut encoder, &atlas, &[(&flat, &list)]).unwrap();
        queue.submit([encoder.finish()]);
        host.pass(&[&host.color], Some(0.0), |pass| {
            host.renderer.draw(pass, view().id()).unwrap();
            scatter.draw(pass, &host.renderer, view().id()).unwrap();
            sprites.draw(pass, view().id()).unwrap();
        });
        assert_eq!(host.renderer.stats().frame, 1);
    }
}

#[test]
fn nothing_is_compiled_after_a_warm_up() {
    let (mut crowd, mut host) = (army(40, 12.0), Host::new(Gpu::full(), SIZE));
    let material = host.renderer.create_material(MaterialDescriptor::new("plain", PLAIN)).unwrap();
    let view = view().occluder_size(20.0);
    host.renderer.warm_up(&crowd, &[view], &[Pass::unit_ids()]).unwrap();
    host.render(&crowd, &[view]);
    let compiled = host.renderer.stats().compiled_pipelines;

    let shadows = Shadows::default().resolution(64).cascades(1);
    host.renderer.set_lighting(Lighting::default().shadows(shadows)).unwrap();
    let unit = crowd.units().next().unwrap();
    crowd.set_opacity(unit, 0.5).unwrap();
    host.renderer.anchor(&crowd, unit).unwrap();
    let leaf = crowd.add_model(Model::from_data(card_data(Facing::Cutout)).unwrap());
    crowd.spawn(leaf, Transform::IDENTITY).unwrap();
    host.renderer.set_material(leaf, Some(&material)).unwrap();
    let gpu = host.gpu.clone();
    host.on_both_paths(|host| {
        host.render(&crowd, &[view.triangle_budget(5000)]);
        gpu.run(|it| host.renderer.pick(&gpu.device, &gpu.queue, it, view.id(), [1, 1])).unwrap();
    });
    host.prepare(&crowd, &[view]);
    assert_eq!(host.renderer.stats().compiled_pipelines, compiled);
}

#[test]
fn the_hosts_pipeline_cache_is_used() {
    let adapter = adapter();
    let required_features = wgpu::Features::PIPELINE_CACHE;
    let wanted = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let devices = [(); 2].map(|()| pollster::block_on(adapter.request_device(&wanted)).unwrap());
    let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: None, fallback: true };
    // SAFETY: it is given no data.
    let [own, foreign] =
        devices.each_ref().map(|it| unsafe { it.0.create_pipeline_cache(&descriptor) });
    let (device, options) = (&devices[0].0, RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT));
    assert!(Renderer::with_pipeline_cache(device, options, &own).is_ok());
    // A software driver stores nothing in a cache, but wgpu refuses that of another device.
    let refusal = Renderer::with_pipeline_cache(device, options, &foreign).unwrap_err();
    assert!(refusal.to_string().contains("PipelineCache"), "{refusal}");
    let options = SpriteOptions::new(COLOR_FORMAT);
    assert!(SpriteRenderer::with_pipeline_cache(device, options, &foreign).is_err());
}

#[test]
fn all_timers_on_a_device_share_one_set_of_queries() {
    // The other device is of another instance, and compares equal to the first.
    let (gpu, other) = (Gpu::full(), Gpu::full());
    let options = SpriteOptions::new(COLOR_FORMAT);
    let mut host = Host::new(gpu.clone(), SIZE);
    let first = host.renderer.time_pass("first").unwrap();
    let mut layers = Vec::from_iter((0..40).map(|_| throng_gpu::internal::Timer::new(&gpu.device)));
    for layer in &mut layers {
        assert_eq!(layer.time("next").unwrap().query_set(), first.query_set());
    }
    let mut sprites = SpriteRenderer::new(&gpu.device, options).unwrap();
    assert_eq!(sprites.time_pass("sprites").unwrap().query_set(), first.query_set());

    let (crowd, mut elsewhere) = (army(4, 4.0), Host::new(other, SIZE));
    (0..3).for_each(|_| elsewhere.prepare(&crowd, &[view()]));
    assert!(elsewhere.renderer.stats().passes.iter().any(|pass| pass.name == "cull"));
}

#[test]
fn a_shader_that_only_the_platforms_compiler_refuses_is_an_error() {
    let gpu = Gpu::baseline();
    // An override that has no value is found only when the back end translates it.
    let wgsl = "override n: f32; fn throng_shade(s: ThrongSurface) -> vec4f { return vec4(n); }";
    let refusal = Host::new(gpu, SIZE).renderer.create_material(MaterialDescriptor::new("n", wgsl));
    assert!(matches!(refusal, Err(RenderError::InvalidMaterial { .. })));
}

#[test]
fn a_device_below_the_default_limits_is_refused_in_words() {
    let gpu = Gpu::open(|adapter| {
        throng::check_adapter(adapter).unwrap();
        assert!(throng::device_descriptor(adapter).required_limits.check_limits(&adapter.limits()));
        wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_defaults(),
            ..Default::default()
        }
    });
    let refusal = Renderer::new(&gpu.device, RendererOptions::new(COLOR_FORMAT, DEPTH_FORMAT));
    assert!(refusal.unwrap_err().to_string().contains("4 storage buffers a stage"));
}
