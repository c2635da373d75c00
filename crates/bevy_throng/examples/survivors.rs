//! A small survivors game. Run with WASD or the arrows; your hero strikes whoever comes near.
//!
//! It runs on fixed ticks. Blows land at the clip's own event, and swords and the torch sit on sockets.

use bevy::prelude::*;
use bevy_throng::prelude::*;
use bevy_throng::throng::Inherit;

const RUN_SPEED: f32 = 4.0;
const WALK_SPEED: f32 = 1.2;
const HERO_REACH: f32 = 3.0;
const FOE_REACH: f32 = 1.3;
const FLASH_SECONDS: f32 = 0.15;
const LYING_SECONDS: f32 = 4.0;
const MOST_FOES: usize = 3000;

#[derive(Resource)]
struct Game {
    soldier: Handle<UnitModel>,
    sword: Handle<UnitModel>,
    spawned: u32,
    slain: u32,
}

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Foe;

#[derive(Component)]
struct Health(i32);

/// Seconds left.
#[derive(Component)]
struct Flash(f32);

#[derive(Component)]
struct Fallen(f32);

fn main() {
    let assets = AssetPlugin { file_path: "../../assets".into(), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), ThrongPlugin::default().fixed_ticks(true)))
        .insert_resource(Time::<Fixed>::from_hz(30.0))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, (steer_hero, spawn_foe, steer_foes).chain())
        .add_systems(Update, (follow_hero, end_flashes, bury))
        .add_observer(land_blow)
        .run();
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let game = Game {
        soldier: assets.load("varied-soldier.toml"),
        sword: assets.load("sword.glb"),
        spawned: 0,
        slain: 0,
    };
    let flame = PointLight { color: Color::srgb(1.0, 0.7, 0.4), intensity: 150_000.0, ..default() };
    commands.spawn((
        (Hero, Health(100), TeamColor(Color::srgb(0.2, 0.45, 1.0))),
        Unit::new(game.soldier.clone()).play("idle"),
        children![
            (
                Unit::new(game.sword.clone()),
                OnSocket::new("AP_hand_r"),
                Transform::from_scale(Vec3::splat(1.8))
            ),
            (
                Unit::new(assets.load("torch.glb")),
                OnSocket::new("AP_hand_l").inherit(Inherit::NOTHING),
                children![(flame, Transform::from_xyz(0.0, 1.3, 0.0))],
            ),
        ],
    ));
    commands.insert_resource(game);

    let grass = materials
        .add(StandardMaterial { perceptual_roughness: 1.0, ..Color::srgb(0.3, 0.4, 0.2).into() });
    commands.spawn((
        Mesh3d(meshes.add(Circle::new(60.0))),
        MeshMaterial3d(grass),
        Transform::IDENTITY.looking_to(Vec3::NEG_Y, Vec3::Z),
    ));
    let sun = DirectionalLight { illuminance: 1500.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(1.0, 1.5, 0.6).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 11.0, 11.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

/// Starts a clip, unless it is playing.
fn keep_playing(units: &mut Units, entity: Entity, clip: &str) -> Result {
    let mut unit = units.get_mut(entity)?;
    let now = unit.playback()?;
    if now.clip != Some(unit.clip(clip)?) || now.finished {
        unit.crossfade(clip, 0.15)?;
    }
    Ok(())
}

/// Models face +Z, which is Bevy's back.
fn face(transform: &mut Transform, way: Vec3) {
    transform.rotation = transform.rotation.slerp(Quat::from_rotation_y(way.x.atan2(way.z)), 0.4);
}

fn steer_hero(
    hero: Single<(Entity, &mut Transform), With<Hero>>,
    foes: Query<(), With<Foe>>,
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
    mut units: Units,
) -> Result {
    use KeyCode::*;
    let (entity, mut transform) = hero.into_inner();
    if units.id(entity).is_err() {
        return Ok(());
    }
    let held = |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes));
    let right = held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]);
    let way =
        Vec3::new(right, 0.0, held([KeyS, ArrowDown]) - held([KeyW, ArrowUp])).try_normalize();
    if let Some(way) = way {
        transform.translation =
            (transform.translation + way * RUN_SPEED * time.delta_secs()).clamp_length_max(58.0);
        face(&mut transform, way);
    }
    keep_playing(&mut units, entity, if way.is_some() { "run" } else { "idle" })?;

    // His arms strike while his legs run.
    let is_beset =
        units.within(transform.translation, HERO_REACH).into_iter().any(|it| foes.contains(it));
    let mut unit = units.get_mut(entity)?;
    if is_beset && unit.layer_playback(0)?.is_none_or(|blow| blow.finished) {
        unit.play_layer(
            0,
            LayerPlay::new(Play::new("attack").speed(2.0)).below("spine").fade(0.05).fade_out(0.1),
        )?;
    }
    Ok(())
}

fn spawn_foe(
    mut commands: Commands,
    mut game: ResMut<Game>,
    hero: Single<&Transform, With<Hero>>,
    foes: Query<(), With<Foe>>,
    units: Units,
) {
    if units.crowd().is_empty() || foes.count() >= MOST_FOES {
        return;
    }
    game.spawned += 1;
    let offset = Quat::from_rotation_y(2.4 * game.spawned as f32)
        * Vec3::X
        * (10.0 + game.spawned.min(400) as f32 / 40.0);
    commands.spawn((
        (Foe, Health(2), TeamColor(Color::srgb(0.5, 0.1, 0.45)), Dress(game.spawned)),
        Unit::new(game.soldier.clone()).play("walk").start(game.spawned as f32 * 0.618 % 1.0),
        Transform::from_translation(hero.translation + offset),
        children![(Unit::new(game.sword.clone()), OnSocket::new("AP_hand_r"))],
    ));
}

fn steer_foes(
    hero: Single<&Transform, With<Hero>>,
    mut foes: Query<(Entity, &mut Transform), (With<Foe>, Without<Hero>)>,
    places: Query<&GlobalTransform, With<Foe>>,
    (time, mut units): (Res<Time>, Units),
) -> Result {
    for (entity, mut transform) in &mut foes {
        if units.id(entity).is_err() {
            continue;
        }
        let (here, to_hero) = (transform.translation, hero.translation - transform.translation);
        let is_far = to_hero.length() > FOE_REACH;
        let near = units.within(here, 0.9).into_iter().filter(|&other| other != entity);
        let push: Vec3 = near
            .filter_map(|other| (here - places.get(other).ok()?.translation()).try_normalize())
            .sum();
        let step = to_hero.normalize_or_zero() * WALK_SPEED * f32::from(is_far) + push;
        transform.translation += step * time.delta_secs();
        face(&mut transform, to_hero);
        keep_playing(&mut units, entity, if is_far { "walk" } else { "attack" })?;
    }
    Ok(())
}

fn land_blow(
    event: On<UnitEvent>,
    mut commands: Commands,
    mut fighters: Query<(&Transform, &mut Health, Has<Hero>)>,
    (mut game, mut units): (ResMut<Game>, Units),
) -> Result {
    let Some((place, _, is_hero)) =
        fighters.get(event.entity).ok().filter(|_| event.name() == "strike")
    else {
        return Ok(());
    };
    for target in
        units.within(place.translation, if is_hero { HERO_REACH } else { 1.2 * FOE_REACH })
    {
        let Ok((_, mut health, hits_hero)) = fighters.get_mut(target) else { continue };
        if hits_hero == is_hero || health.0 <= 0 {
            continue;
        }
        health.0 -= 1;
        // What he carries takes the tint too.
        commands.entity(target).insert((Flash(FLASH_SECONDS), Tint(Color::srgb(1.0, 0.15, 0.1))));
        if health.0 == 0 && hits_hero {
            (health.0, game.slain) = (100, 0);
        } else if health.0 == 0 {
            game.slain += 1;
            units.get_mut(target)?.crossfade("die", 0.1)?;
            commands.entity(target).remove::<(Foe, Health)>().insert(Fallen(LYING_SECONDS));
        }
    }
    Ok(())
}

fn end_flashes(mut commands: Commands, mut flashes: Query<(Entity, &mut Flash)>, time: Res<Time>) {
    for (entity, mut flash) in &mut flashes {
        flash.0 -= time.delta_secs();
        if flash.0 <= 0.0 {
            commands.entity(entity).remove::<(Flash, Tint)>();
        }
    }
}

fn bury(mut commands: Commands, mut bodies: Query<(Entity, &mut Fallen)>, time: Res<Time>) {
    for (entity, mut fallen) in &mut bodies {
        fallen.0 -= time.delta_secs();
        match fallen.0 {
            ..0.0 => commands.entity(entity).despawn(),
            ..1.0 => _ = commands.entity(entity).insert(Opacity(fallen.0)),
            _ => {}
        }
    }
}

fn follow_hero(
    hero: Single<(&Transform, &Health), With<Hero>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Hero>)>,
    mut window: Single<&mut Window>,
    (game, time): (Res<Game>, Res<Time>),
) {
    camera.translation.smooth_nudge(
        &(hero.0.translation + Vec3::new(0.0, 11.0, 11.0)),
        4.0,
        time.delta_secs(),
    );
    let title = format!("Health {}, slain {}", hero.1.0, game.slain);
    if window.title != title {
        window.title = title;
    }
}
