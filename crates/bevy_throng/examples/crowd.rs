//! Ten thousand soldiers, baked from glTF as they load.

use bevy::prelude::*;
use bevy_throng::prelude::*;

fn main() {
    let assets = AssetPlugin { file_path: "../../assets".into(), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), ThrongPlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let soldier: Handle<UnitModel> = assets.load("soldier.glb");
    for index in 0..10_000 {
        let unit = Unit::new(soldier.clone()).play("walk").start(index as f32 * 0.618 % 1.0);
        let [x, z] = [index % 100 - 50, -index / 100].map(|place| 1.5 * place as f32);
        commands.spawn((unit, Transform::from_xyz(x, 0.0, z)));
    }
    let looking =
        |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::new(0.0, 0.0, -8.0), Vec3::Y);
    commands.spawn((Camera3d::default(), looking(0.0, 6.0, 9.0)));
    commands.spawn((DirectionalLight::default(), looking(9.0, 20.0, 9.0)));
}
