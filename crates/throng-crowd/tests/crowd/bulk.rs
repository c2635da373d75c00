//! Many units at once.

use throng_crowd::sync::Cursor;
use throng_crowd::{CrowdError, Transform};

use crate::support::*;

fn row(count: usize, y: f32) -> Vec<Transform> {
    (0..count).map(|index| Transform::from_xyz(index as f32, y, 0.0)).collect()
}

#[test]
fn slices_and_threads_move_units_and_only_those_moved_are_uploaded() {
    let (mut crowd, model) = posts();
    let units = crowd.spawn_many(model, row(1000, 0.0)).unwrap();
    crowd.set_transforms(&units, &row(1000, 1.0)).unwrap();
    crowd.despawn(units[700]).unwrap();
    let mut cursor = Cursor::default();
    cursor.read(&crowd);
    std::thread::scope(|scope| {
        for mut chunk in crowd.transform_chunks() {
            scope.spawn(move || {
                let lift = |x: f32| f32::from(x >= 250.0);
                chunk.update(|_, place| place.position.y += lift(place.position.x)).unwrap();
            });
        }
    });
    assert_eq!(cursor.read(&crowd).changed_transforms(), [250..700, 701..1000]);
    assert_eq!(crowd.transform(units[249]), Ok(Transform::from_xyz(249.0, 1.0, 0.0)));
    assert_eq!(crowd.transform(units[999]), Ok(Transform::from_xyz(999.0, 2.0, 0.0)));
}

#[test]
fn a_chunk_keeps_the_old_transform_of_a_unit_given_a_bad_one() {
    let (mut crowd, model) = posts();
    let units = crowd.spawn_many(model, row(2, 0.0)).unwrap();
    let result = crowd.transform_chunks()[0]
        .update(|unit, place| place.scale = if unit == units[0] { f32::NAN } else { 2.0 });
    assert!(matches!(result, Err(CrowdError::InvalidTransform(_))));
    assert_eq!([0, 1].map(|index| crowd.transform(units[index]).unwrap().scale), [1.0, 2.0]);
}

#[test]
fn reserved_room_is_used_and_the_limit_is_a_clear_error() {
    let (mut crowd, model) = posts();
    crowd.set_capacity_limit(1000);
    crowd.reserve(1000).unwrap();
    let units = crowd.spawn_many(model, row(1000, 0.0)).unwrap();
    assert_eq!(crowd.capacity(), 1024);
    let error = crowd.spawn(model, Transform::IDENTITY).unwrap_err();
    assert_eq!(error.to_string(), "the crowd cannot grow past its limit of 1000 units");
    assert_eq!(crowd.reserve(usize::MAX), Err(error));
    crowd.despawn(units[5]).unwrap();
    assert_eq!(crowd.spawn(model, Transform::IDENTITY).unwrap().index(), 5);
    assert!(!crowd.contains(units[5]));
}

#[test]
fn clearing_again_and_again_keeps_settings_and_voids_handles() {
    let (mut crowd, mut model) = posts();
    crowd.set_time_scale(0.5).unwrap();
    crowd.set_fades_enabled(false);
    let mut old = Vec::new();
    for _ in 0..3 {
        let units = crowd.spawn_many(model, row(300, 0.0)).unwrap();
        assert!(!old.iter().any(|&unit| crowd.contains(unit)));
        old.extend(units);
        crowd.clear();
        crowd.clear();
        let stale = std::mem::replace(&mut model, crowd.add_model(POST.clone()));
        assert_eq!(crowd.spawn(stale, Transform::IDENTITY), Err(CrowdError::StaleModel(stale)));
        assert_eq!((crowd.len(), crowd.capacity(), crowd.models().count()), (0, 512, 1));
    }
    assert_eq!((crowd.time_scale(), crowd.fades_enabled()), (0.5, false));
}
