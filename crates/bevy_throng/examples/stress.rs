//! As many units as you ask for, with the frame's time and Throng's statistics in the log.
//!
//! `cargo run --release --example stress -- 1000000 [direct]`. With `direct`, they have no entities.

use bevy::diagnostic::{FrameTimeDiagnosticsPlugin, LogDiagnosticsPlugin};
use bevy::prelude::*;
use bevy::window::PresentMode;
use bevy_throng::prelude::*;
use bevy_throng::throng::Spawn;

const CLIPS: [&str; 4] = ["idle", "walk", "run", "cheer"];

#[derive(Resource)]
struct Field {
    model: Handle<UnitModel>,
    count: usize,
    is_direct: bool,
}

fn main() -> Result {
    let window = Window { present_mode: PresentMode::AutoNoVsync, ..default() };
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: "../../assets".into(), ..default() })
        .set(WindowPlugin { primary_window: Some(window), ..default() });
    let mut app = App::new();
    app.add_plugins((plugins, ThrongPlugin::default()))
        .add_plugins((FrameTimeDiagnosticsPlugin::default(), LogDiagnosticsPlugin::default()));
    let field = Field {
        model: app.world().load_asset("varied-soldier.toml"),
        count: std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?,
        is_direct: std::env::args().any(|word| word == "direct"),
    };
    app.insert_resource(field)
        .add_systems(Startup, light)
        .add_systems(Update, (spawn, circle))
        .run();
    Ok(())
}

fn light(mut commands: Commands) {
    commands.spawn(Camera3d::default());
    let sun = DirectionalLight { illuminance: 4000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(0.4, 1.0, 0.6).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn spawn(mut commands: Commands, mut crowd: ResMut<ThrongCrowd>, field: Res<Field>) -> Result {
    let Some(model) = crowd.model_id(&field.model).filter(|_| crowd.is_empty()) else {
        return Ok(());
    };
    // Nobody listens for it.
    crowd.unsubscribe(model, "footstep")?;
    let side = field.count.isqrt() + 1;
    for index in 0..field.count {
        let [x, z] = [index % side, index / side].map(|place| 2.0 * place as f32 - side as f32);
        let place =
            Transform::from_xyz(x, 0.0, z).with_rotation(Quat::from_rotation_y(index as f32));
        let (clip, start) = (CLIPS[index % CLIPS.len()], (index as f64 * 0.618).fract() as f32);
        if field.is_direct {
            let spawn = Spawn::new(place.to_throng()).play(Play::new(clip).start(start));
            let unit = crowd.spawn(model, spawn)?;
            crowd.dress(unit, index as u32)?;
        } else {
            let unit = Unit::new(field.model.clone()).play(clip).start(start);
            commands.spawn((unit, place, Dress(index as u32)));
        }
    }
    Ok(())
}

fn circle(mut camera: Single<&mut Transform, With<Camera>>, time: Res<Time>) {
    let around = 30.0 * Vec2::from_angle(0.1 * time.elapsed_secs());
    **camera = Transform::from_xyz(around.x, 12.0, around.y).looking_at(3.0 * Vec3::Y, Vec3::Y);
}
