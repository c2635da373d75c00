//! One glTF file in one pose, drawn by Bevy and by Throng.
//!
//! With `THRONG_PICTURES` set to a folder, each pair is written there.

use std::path::PathBuf;
use std::sync::mpsc::channel;

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::RenderLayers;
use bevy::camera::{Hdr, RenderTarget, Viewport};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass};
use bevy::diagnostic::DiagnosticsStore;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap};
use bevy::pbr::{DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion};
use bevy::picking::hover::HoverMap;
use bevy::picking::pointer::{Location, PointerId, PointerLocation};
use bevy::post_process::motion_blur::MotionBlur;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy_throng::prelude::*;
use bevy_throng::throng::Raster;
use bevy_throng::throng::bake::{BakeOptions, bake_bytes_with_recipe};
use bevy_throng::{ThrongDiagnosticsPlugin, ThrongStats};

use crate::support::*;

const SIZE: UVec2 = UVec2::new(256, 320);
const CLIP_SECONDS: f32 = 0.4;
/// Root mean square, of 255.
const MOST_ERROR: f32 = 8.0;

struct Stage {
    app: App,
    image: Handle<Image>,
    /// Bevy's and Throng's.
    characters: [Entity; 2],
    name: String,
}

impl Stage {
    fn new(path: PathBuf, clip: &'static str, scale: f32, raster: Raster) -> Self {
        let assets =
            AssetPlugin { file_path: path.parent().unwrap().display().to_string(), ..default() };
        let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
        let mut plugins = windowless().set(assets).set(render);
        if std::env::var_os("RUST_LOG").is_some() {
            plugins = plugins.enable::<bevy::log::LogPlugin>();
        }
        let mut app = start(plugins, ThrongPlugin::default().raster(raster));
        let name = path.file_name().unwrap().display().to_string();
        let gltf: Handle<Gltf> = app.world().load_asset(name.clone());
        run_until(&mut app, |app| {
            app.world().resource::<AssetServer>().is_loaded_with_dependencies(&gltf)
        });

        let world = app.world_mut();
        let recipe = format!(
            "source = \"-\"\nonly_listed_clips = true\nclip = [{{ name = \"{clip}\" }}]\nlevels.max_levels = 1"
        );
        let model = bake_bytes_with_recipe(
            &name,
            &std::fs::read(&path).unwrap(),
            &recipe,
            &BakeOptions::new().max_error(0.001),
        )
        .unwrap();
        let share = CLIP_SECONDS / model.clip(clip).unwrap().duration();
        let unit = Unit::new(world.add_asset(UnitModel(model))).play(clip).start(share).speed(0.0);
        let loaded = world.resource::<Assets<Gltf>>().get(&gltf).unwrap();
        let (scene, (graph, node)) = (
            loaded.scenes[0].clone(),
            AnimationGraph::from_clip(loaded.named_animations[clip].clone()),
        );
        let place =
            Transform::from_rotation(Quat::from_rotation_y(0.4)).with_scale(Vec3::splat(scale));
        let characters =
            [world.spawn((WorldAssetRoot(scene), place)).id(), world.spawn((unit, place)).id()];
        let graph = AnimationGraphHandle(world.add_asset(graph));
        run_until(&mut app, |app| {
            let mut players = app.world_mut().query::<(Entity, &mut AnimationPlayer)>();
            let Ok((entity, mut player)) = players.single_mut(app.world_mut()) else {
                return false;
            };
            player.play(node).set_seek_time(CLIP_SECONDS).pause();
            app.world_mut().entity_mut(entity).insert(graph.clone());
            true
        });

        let image = Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        let mut stage = Self { image: app.world_mut().add_asset(image), app, characters, name };
        stage.furnish();
        stage
    }

    fn soldier(raster: Raster) -> Self {
        Self::new(
            PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../assets/soldier.glb"),
            "attack",
            1.0,
            raster,
        )
    }

    /// A floor, a post that stands before the character and shades him, and three kinds of light.
    fn furnish(&mut self) {
        let world = self.app.world_mut();
        let grey = MeshMaterial3d(world.add_asset::<StandardMaterial>(Color::srgb(0.5, 0.5, 0.45)));
        for (size, place) in
            [([9.0, 0.2, 9.0], [0.0, -0.1, 0.0]), ([0.1, 2.0, 0.1], [0.25, 1.0, 0.8])]
        {
            let mesh = Mesh3d(world.add_asset(Cuboid::from_size(size.into())));
            world.spawn((mesh, grey.clone(), Transform::from_translation(place.into())));
        }
        world.insert_resource(DirectionalLightShadowMap { size: 512 });
        world.insert_resource(PointLightShadowMap { size: 256 });
        let from = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::Y, Vec3::Y);
        let cascades =
            CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 7.0, ..default() };
        let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
        world.spawn((sun, cascades.build(), from(0.5, 3.0, 2.0)));
        let warm = Color::srgb(1.0, 0.5, 0.2);
        world.spawn((
            PointLight { color: warm, intensity: 1e5, shadow_maps_enabled: true, ..default() },
            from(-1.5, 1.8, 0.5),
        ));
        let cold = Color::srgb(0.2, 0.5, 1.0);
        world.spawn((
            SpotLight { color: cold, intensity: 3e5, shadow_maps_enabled: true, ..default() },
            from(2.0, 2.5, -1.0),
        ));
    }

    fn camera(&mut self, settings: impl Bundle) -> Entity {
        let mut images = self.app.world_mut().resource_mut::<Assets<Image>>();
        let [sky, horizon, ground] =
            [[0.3, 0.5, 1.0], [0.8; 3], [0.3, 0.2, 0.1]].map(Color::srgb_from_array);
        let sky = EnvironmentMapLight::hemispherical_gradient(&mut images, sky, horizon, ground);
        let eye = Transform::from_xyz(0.0, 1.6, 3.2).looking_at(0.85 * Vec3::Y, Vec3::Y);
        let camera = (
            Camera3d::default(),
            RenderTarget::from(self.image.clone()),
            eye,
            EnvironmentMapLight { intensity: 600.0, ..sky },
        );
        self.app.world_mut().spawn(camera).insert(settings).id()
    }

    /// Of one character or neither, which has just come `step` from the left.
    fn picture(&mut self, shown: Option<usize>, frames: usize, step: f32) -> Image {
        for (index, entity) in self.characters.into_iter().enumerate() {
            let visibility =
                if shown == Some(index) { Visibility::Visible } else { Visibility::Hidden };
            self.app.world_mut().entity_mut(entity).insert(visibility);
        }
        for (x, frames) in [(-step, frames), (0.0, 0)] {
            self.characters.into_iter().for_each(|it| {
                self.app.world_mut().get_mut::<Transform>(it).unwrap().translation.x = x
            });
            run(&mut self.app, frames);
        }
        let (sender, receiver) = channel();
        let mut request = self.app.world_mut().spawn(Screenshot::image(self.image.clone()));
        request.observe(move |captured: On<ScreenshotCaptured>| {
            sender.send(captured.image.clone()).unwrap()
        });
        let mut picture = None;
        run_until(&mut self.app, |_| {
            receiver.try_recv().map(|image| picture = Some(image)).is_ok()
        });
        picture.unwrap()
    }

    /// Returns Throng's picture.
    fn compare(&mut self, case: &str, frames: usize, step: f32) -> Image {
        // Bevy makes its pipelines as it meets their meshes.
        self.picture(Some(0), 3, 0.0);
        let [empty, bevy, throng] =
            [None, Some(0), Some(1)].map(|shown| self.picture(shown, frames, step));
        self.app.world_mut().entity_mut(self.characters[1]).insert(Tint(Color::BLACK));
        let black = self.picture(Some(1), frames, step);
        self.app.world_mut().entity_mut(self.characters[1]).remove::<Tint>();
        for (image, name) in [(&bevy, "bevy"), (&throng, "throng")] {
            if let Some(folder) = std::env::var_os("THRONG_PICTURES") {
                let path = PathBuf::from(folder).join(format!("{}-{case}-{name}.png", self.name));
                image.clone().try_into_dynamic().unwrap().to_rgb8().save(path).unwrap();
            }
        }
        let (character, with_shadows) = (differing(&throng, &black), differing(&bevy, &empty));
        assert!(
            character.len() > 2000 && with_shadows.len() > character.len(),
            "{case}: {}",
            character.len()
        );
        let errors = [character, with_shadows].map(|pixels| error(&bevy, &throng, &pixels));
        println!("{}, {case}: {errors:?}", self.name);
        assert!(errors.iter().all(|&error| error < MOST_ERROR), "{case}: {errors:?}");
        throng
    }

    fn compute_units(&self) -> usize {
        self.app.world().resource::<ThrongStats>().views[0].compute_units
    }
}

fn squared_gap([a, b]: [&Image; 2], pixel: usize) -> f32 {
    let channel =
        |image: &Image, index: usize| f32::from(image.data.as_ref().unwrap()[4 * pixel + index]);
    (0..3).map(|index| (channel(a, index) - channel(b, index)).powi(2)).sum::<f32>() / 3.0
}

fn differing(a: &Image, b: &Image) -> Vec<usize> {
    (0..SIZE.element_product() as usize)
        .filter(|&pixel| squared_gap([a, b], pixel) > 36.0)
        .collect()
}

fn error(a: &Image, b: &Image, pixels: &[usize]) -> f32 {
    (pixels.iter().map(|&pixel| squared_gap([a, b], pixel)).sum::<f32>() / pixels.len() as f32)
        .sqrt()
}

fn compare_deferred(stage: &mut Stage) {
    stage.app.insert_resource(DefaultOpaqueRendererMethod::deferred());
    let mut materials = stage.app.world_mut().resource_mut::<Assets<StandardMaterial>>();
    materials.iter_mut().for_each(|(_, material)| {
        material.opaque_render_method = bevy::material::OpaqueRendererMethod::Deferred
    });
    stage.camera((Msaa::Off, DepthPrepass, DeferredPrepass));
    stage.compare("deferred", 2, 0.0);
    assert_eq!(stage.compute_units(), 1);
}

#[test]
fn the_default_camera_a_deferred_one_and_a_split_screen_agree_with_bevy() {
    let mut stage = Stage::soldier(Raster::Compute);
    let camera = stage.camera(());
    stage.compare("forward", 2, 0.0);
    assert_eq!(stage.compute_units(), 1);
    let visible = stage
        .app
        .world()
        .resource::<DiagnosticsStore>()
        .get(&ThrongDiagnosticsPlugin::VISIBLE_UNITS);
    assert_eq!(visible.unwrap().value(), Some(1.0));

    let (pointer, target) =
        (PointerId::Touch(7), RenderTarget::from(stage.image.clone()).normalize(None).unwrap());
    let location = PointerLocation::new(Location { target, position: SIZE.as_vec2() / 2.0 });
    // Bevy casts no ray without a primary window, whatever the target.
    stage.app.world_mut().spawn((pointer, location, bevy::window::PrimaryWindow));
    run(&mut stage.app, 2);
    assert!(stage.app.world().resource::<HoverMap>()[&pointer].keys().eq([&stage.characters[1]]));

    let half = |order: isize| {
        let (physical_position, physical_size) =
            (UVec2::new(0, 160 * order as u32), UVec2::new(SIZE.x, 160));
        Camera {
            order,
            viewport: Some(Viewport { physical_position, physical_size, ..default() }),
            ..default()
        }
    };
    stage.app.world_mut().entity_mut(camera).insert(half(0));
    let second =
        stage.camera((half(1), Transform::from_xyz(2.5, 1.2, 1.0).looking_at(Vec3::Y, Vec3::Y)));
    stage.compare("split", 2, 0.0);
    stage.app.world_mut().entity_mut(second).insert(RenderLayers::layer(3));
    stage.picture(Some(1), 6, 0.0);
    let views = &stage.app.world().resource::<ThrongStats>().views;
    assert_eq!(views[..2].iter().map(|view| view.units.visible).sum::<usize>(), 1);

    [camera, second].into_iter().for_each(|it| _ = stage.app.world_mut().despawn(it));
    compare_deferred(&mut stage);
}

#[test]
fn hdr_fog_ssao_taa_and_motion_blur_agree_with_bevy() {
    let mut stage = Stage::soldier(Raster::Compute);
    let fog = DistanceFog {
        falloff: FogFalloff::Linear { start: 2.0, end: 9.0 },
        color: Color::srgb(0.5, 0.2, 0.6),
        ..default()
    };
    let effects = (
        ScreenSpaceAmbientOcclusion::default(),
        TemporalAntiAliasing::default(),
        MotionBlur { shutter_angle: 1.0, samples: 4 },
    );
    let camera =
        stage.camera((Hdr, Msaa::Off, fog, bevy::camera::Exposure { ev100: 9.0 }, effects));
    stage.compare("effects", 12, 0.0);
    stage
        .app
        .world_mut()
        .entity_mut(camera)
        .remove::<(TemporalAntiAliasing, bevy::render::camera::TemporalJitter)>();
    let (blurred, still) = (stage.compare("moving", 2, 0.2), stage.picture(Some(1), 2, 0.0));
    assert!(differing(&blurred, &still).len() > 3000);
    assert_eq!(stage.compute_units(), 1);
}

#[test]
fn the_hardware_rasteriser_agrees_with_bevy() {
    let mut stage = Stage::soldier(Raster::Hardware);
    stage.camera(());
    stage.compare("hardware", 2, 0.0);
    assert_eq!(stage.compute_units(), 0);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_textured_character_agrees_with_bevy() {
    let corpus = PathBuf::from(std::env::var_os("THRONG_CORPUS").unwrap());
    let mut stage =
        Stage::new(corpus.join("kaykit-knight/Knight.glb"), "Running_A", 0.75, Raster::Compute);
    let camera = stage.camera(());
    stage.compare("forward", 2, 0.0);
    stage.app.world_mut().despawn(camera);
    compare_deferred(&mut stage);
}
