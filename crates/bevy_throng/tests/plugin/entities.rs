//! What becomes of an entity's components.

use bevy::camera::visibility::RenderLayers;
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy_throng::prelude::*;
use bevy_throng::throng::{self, RootMotion, UnitId};
use bevy_throng::{NotReady, ThrongDiagnosticsPlugin};
use throng_asset::test_models::post;

use crate::support::*;

fn with_post(mut app: App) -> (App, Unit) {
    let model = app.world_mut().add_asset(UnitModel(post()));
    (app, Unit::new(model))
}

fn game() -> (App, Unit) {
    with_post(start(without_gpu(), default()))
}

fn id(app: &mut App, entity: Entity) -> UnitId {
    with_units(app, |units| units.id(entity)).unwrap()
}

fn place(app: &mut App, entity: Entity) -> Transform {
    with_units(app, |units| units.get_mut(entity).unwrap().world_transform()).unwrap()
}

#[track_caller]
fn assert_at(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.distance(expected) < 2e-3, "{found} is not {expected}");
}

#[test]
fn a_unit_follows_its_transform_parent_visibility_layers_and_looks() {
    let (mut app, post) = game();
    let parent = app
        .world_mut()
        .spawn((
            Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)),
            Visibility::Hidden,
        ))
        .id();
    let looks =
        (Tint(Color::srgb_u8(255, 0, 9)), Opacity(0.0), RenderLayers::from_layers(&[1, 40]));
    let entity = app
        .world_mut()
        .spawn((post, Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(parent), looks))
        .id();
    run(&mut app, 1);
    let unit = id(&mut app, entity);
    let seen = |app: &App| {
        let it = crowd(app);
        (
            it.is_hidden(unit).unwrap(),
            it.tint(unit).unwrap().to_srgb(),
            it.opacity(unit).unwrap(),
            it.view_layers(unit).unwrap(),
        )
    };
    assert_eq!(
        place(&mut app, entity),
        Transform::from_xyz(5.0, 0.0, 2.0).with_scale(Vec3::splat(2.0))
    );
    assert_eq!(seen(&app), (true, [255, 0, 9], 0.0, 2 | 1 << 31));

    app.world_mut().entity_mut(entity).remove::<(Tint, Opacity, RenderLayers)>();
    app.world_mut()
        .entity_mut(parent)
        .insert((Visibility::Visible, Transform::from_xyz(-1.0, 0.0, 0.0)));
    run(&mut app, 2);
    assert_at(place(&mut app, entity).translation, [-1.0, 0.0, 1.0]);
    assert_eq!(seen(&app), (false, [255; 3], 1.0, 1));
    assert_eq!(with_units(&mut app, |units| units.within(Vec3::NEG_X, 1.5)), [entity]);
    let counted = app.world().resource::<DiagnosticsStore>().get(&ThrongDiagnosticsPlugin::UNITS);
    assert_eq!(counted.unwrap().value(), Some(1.0));

    app.world_mut().despawn(parent);
    assert!(crowd(&app).is_empty());
}

#[test]
fn a_unit_waits_for_its_model_and_survives_bad_values_and_being_replaced() {
    let (mut app, other) = game();
    let handle: Handle<UnitModel> = app.world().resource::<Assets<UnitModel>>().reserve_handle();
    let [waiting, gone] = [(); 2]
        .map(|()| app.world_mut().spawn(Unit::new(handle.clone()).play("no such clip")).id());
    app.world_mut().entity_mut(waiting).observe(|ready: On<UnitReady>, mut units: Units| {
        units.get_mut(ready.entity).unwrap().play("wave").unwrap();
    });
    run(&mut app, 2);
    assert_eq!(with_units(&mut app, |units| units.id(waiting)), Err(NotReady(waiting)));

    app.world_mut().despawn(gone);
    app.world_mut().entity_mut(waiting).insert(Transform::from_xyz(f32::NAN, 0.0, 0.0));
    app.world_mut().resource_mut::<Assets<UnitModel>>().insert(&handle, UnitModel(post())).unwrap();
    run(&mut app, 3);
    let first = id(&mut app, waiting);
    assert!(
        crowd(&app).len() == 1
            && (crowd(&app).playback(first).unwrap().clip_time - 0.1).abs() < 1e-3
    );

    app.world_mut().entity_mut(waiting).insert((other, Transform::from_xyz(1.0, 0.0, 0.0)));
    drop(handle);
    run(&mut app, 4);
    assert!(
        id(&mut app, waiting) != first
            && crowd(&app).len() == 1
            && crowd(&app).models().count() == 1
    );
    let copy = app.world_mut().entity_mut(waiting).clone_and_spawn();
    run(&mut app, 1);
    assert_ne!(id(&mut app, copy), id(&mut app, waiting));
    assert_at(place(&mut app, copy).translation, Vec3::X);
}

#[test]
fn units_and_lights_sit_on_sockets() {
    let (mut app, post) = game();
    let on_tip = |app: &mut App, parent| {
        app.world_mut()
            .spawn((OnSocket::new("tip"), ChildOf(parent), Transform::from_xyz(0.0, 0.5, 0.0)))
            .id()
    };
    let carrier =
        app.world_mut().spawn((post.clone().play("wave"), Transform::from_xyz(3.0, 0.0, 0.0))).id();
    let [held, light] = [(); 2].map(|()| on_tip(&mut app, carrier));
    app.world_mut().entity_mut(held).insert(post.clone());
    let below = app.world_mut().spawn((post.clone(), ChildOf(held))).id();
    for _ in 0..4 {
        run(&mut app, 1);
        let tip =
            with_units(&mut app, |units| units.get_mut(carrier).unwrap().socket_transform("tip"))
                .unwrap();
        let expected = tip.transform_point(0.5 * Vec3::Y);
        assert_at(app.world().get::<GlobalTransform>(light).unwrap().translation(), expected);
        [held, below]
            .into_iter()
            .for_each(|unit| assert_at(place(&mut app, unit).translation, expected));
    }
    assert!(place(&mut app, held).translation.x < 2.5);

    app.world_mut().entity_mut(carrier).insert(post);
    run(&mut app, 1);
    let [carrier_id, held_id] = [carrier, held].map(|entity| id(&mut app, entity));
    assert_eq!(crowd(&app).parent(held_id), Ok(Some((carrier_id, "tip"))));
    app.world_mut().entity_mut(held).remove::<OnSocket>();
    run(&mut app, 2);
    [held, below]
        .into_iter()
        .for_each(|unit| assert_at(place(&mut app, unit).translation, [3.0, 0.5, 0.0]));
    app.world_mut().despawn(carrier);
    assert!(crowd(&app).is_empty());
}

#[derive(Resource, Default)]
struct Heard([Vec<Entity>; 2]);

#[test]
fn on_a_server_events_arrive_and_root_motion_moves_the_transform_in_virtual_time() {
    let (mut app, post) =
        with_post(start((MinimalPlugins, AssetPlugin::default(), TransformPlugin), default()));
    app.init_resource::<Heard>()
        .add_observer(|event: On<UnitEvent>, mut heard: ResMut<Heard>| {
            heard.0[0].extend(event.is_finished().then_some(event.entity))
        })
        .add_systems(Last, |mut events: MessageReader<UnitEvent>, mut heard: ResMut<Heard>| {
            heard.0[1].extend(events.read().filter(|it| it.is_finished()).map(|it| it.entity));
        });
    let turned = Transform::from_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let bowing =
        app.world_mut().spawn(post.clone().play("bow").mode(PlayMode::Once).speed(9.0)).id();
    let marching = app.world_mut().spawn((post.clone().play("march"), turned)).id();
    let on_the_spot =
        app.world_mut().spawn(post.play("march").root_motion(RootMotion::Ignore)).id();
    run(&mut app, 11);
    app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    run(&mut app, 10);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    run(&mut app, 5);

    assert_eq!(app.world().resource::<Heard>().0, [[bowing], [bowing]]);
    let walked = 2.0 * 15.0 * FRAME_SECONDS * Vec3::X;
    assert_at(app.world().get::<Transform>(marching).unwrap().translation, walked);
    assert_at(place(&mut app, marching).translation, walked);
    assert_at(place(&mut app, on_the_spot).translation, Vec3::ZERO);
    assert_eq!(with_units(&mut app, |units| units.within(walked, 0.1)), [marching]);
}

#[test]
fn on_fixed_ticks_a_light_on_a_socket_moves_evenly() {
    let (mut app, post) =
        with_post(start(without_gpu(), ThrongPlugin::default().fixed_ticks(true)));
    app.insert_resource(Time::<Fixed>::from_hz(5.0)).add_systems(
        FixedUpdate,
        |mut unit: Single<&mut Transform, With<Unit>>| {
            unit.translation.x += 1.0;
        },
    );
    let carrier = app.world_mut().spawn(post).id();
    let light = app.world_mut().spawn((OnSocket::new("tip"), ChildOf(carrier))).id();
    run(&mut app, 9);
    let xs = [(); 9].map(|()| {
        run(&mut app, 1);
        app.world().get::<GlobalTransform>(light).unwrap().translation().x
    });
    assert!(xs.windows(2).all(|pair| (pair[1] - pair[0] - 0.25).abs() < 1e-3), "{xs:?}");
    assert!(crowd(&app).is_interpolated() && (crowd(&app).time() - 0.8).abs() < 1e-6);
}

#[test]
fn units_with_no_entity_advance_and_go_with_their_asset() {
    let (mut app, post) = game();
    run(&mut app, 2);
    let model = crowd(&app).model_id(post.model()).unwrap();
    let marching = throng::Spawn::new(default()).play("march");
    let unit = app.world_mut().resource_mut::<ThrongCrowd>().spawn(model, marching).unwrap();
    run(&mut app, 10);
    assert_at(crowd(&app).transform(unit).unwrap().position.to_bevy(), Vec3::Z);
    assert_eq!(crowd(&app).entity(unit), None);
    drop(post);
    run(&mut app, 3);
    assert!(crowd(&app).is_empty());
}
