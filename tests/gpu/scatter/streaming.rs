//! Chunks' states, order, budget and memory as cameras move and maps change.

use throng::scatter::{Area, ChunkState, FieldId, Grass, Ground, Layout, Map, Rules};
use throng::{View, ViewId};

use super::{Stage, along_x, from_above};
use crate::support::Gpu;

/// Three levels, of chunks from 2 to 8 units wide.
fn meadow() -> Layout {
    Layout::new(0.125, 24.0).thin_from(3.0).chunk_cells(16)
}

fn stage_with(layout: Layout) -> (Stage, FieldId) {
    let mut stage = Stage::new(Gpu::baseline());
    let hills = Map::from_fn([16, 16], 2.0, |at| 0.3 * (at.x + 2.0 * at.y).sin()).unwrap();
    let hills = stage.scatter.add_map(hills.repeat(true)).unwrap();
    stage.scatter.set_ground(Ground::new(30.0).height_map(hills)).unwrap();
    let field = stage.scatter.add_grass(layout, Rules::meadow().height_map(hills), Grass::new());
    (stage, field.unwrap())
}

fn places_in(stage: &Stage, field: FieldId, state: ChunkState) -> Vec<[i32; 2]> {
    let chunks = stage.scatter.chunks(field).unwrap().into_iter();
    chunks.filter(|chunk| chunk.state == state).map(|chunk| chunk.id.place()).collect()
}

#[test]
fn a_long_flight_away_and_back_gives_the_same_picture_in_the_same_memory() {
    // The second pool is too small for all that the camera wants.
    for (layout, is_short) in [(meadow(), false), (meadow().pool(70), true)] {
        let (mut stage, field) = stage_with(layout);
        let home = stage.settled_picture(along_x(0.0));
        let (bytes, at_home) = (stage.scatter.stats().gpu_bytes, stage.stats(field));
        assert_eq!((at_home.generated, at_home.held_back > 0), (0, is_short));
        let mut generated = 0;
        for step in (1..=25).chain((0..25).rev()) {
            stage.step(&[along_x(8.3 * step as f32)]);
            let stats = stage.stats(field);
            generated += stats.generated;
            assert!(stats.resident + stats.leaving <= stats.pool && stats.generated <= 64);
            assert_eq!(stage.scatter.stats().gpu_bytes, bytes);
        }
        assert!(generated > 5 * at_home.pool, "{generated} chunks");
        assert!(home.drawn() > 10_000 && stage.settled_picture(along_x(0.0)) == home);
    }
}

#[test]
fn the_nearest_chunks_come_first_within_a_budget_that_fields_share() {
    let (mut stage, field) = stage_with(Layout::new(0.125, 9.0).chunk_cells(16));
    let twin = stage
        .scatter
        .add_grass(Layout::new(0.125, 9.0).chunk_cells(16), Rules::new(), Grass::new())
        .unwrap();
    stage.scatter.set_budget(14).unwrap();
    for frame in 1..=4 {
        stage.step(&[from_above([0.0; 2], 40.0)]);
        assert_eq!([field, twin].map(|field| stage.stats(field).resident), [7 * frame; 2]);
        // Measured to a chunk's nearest point.
        let distances = |state| {
            let places = places_in(&stage, field, state).into_iter();
            places.map(|place| place.map(|i| i.max(-1 - i).pow(2)).iter().sum::<i32>())
        };
        assert!(distances(ChunkState::Resident).max() <= distances(ChunkState::Ready).min());
    }
}

#[test]
fn a_coarser_chunk_shows_until_all_the_finer_ones_are_there() {
    let (mut stage, field) = stage_with(meadow().area([0.0; 2], [8.0; 2]));
    stage.scatter.set_budget(1).unwrap();
    let mut counts = Vec::new();
    while !stage.scatter.is_settled() {
        stage.step(&[from_above([4.0; 2], 30.0)]);
        let shown = stage.shown(field);
        assert_eq!(shown.iter().map(|chunk| chunk.side.powi(2)).sum::<f32>(), 64.0);
        counts.push(shown.len());
    }
    assert_eq!(counts.len(), 1 + 4 + 16);
    counts.dedup();
    assert_eq!(counts, [1, 4, 7, 10, 13, 16]);
}

#[test]
fn chunks_stream_round_every_camera_on_the_fields_layers_and_wait_for_a_return() {
    let (mut stage, field) = stage_with(meadow().pool(500).view_layers(2));
    let camera = |id: u32, x: f32| {
        let view = along_x(x);
        View::new(ViewId(id), view.view_from_world(), view.clip_from_view(), view.size())
    };
    stage.settle(&[camera(0, 0.0)]);
    let alone = stage.stats(field).resident;
    let views = [camera(0, 0.0), camera(1, 800.0), camera(2, -800.0).layers(1)];
    stage.settle(&views);
    let stats = stage.stats(field);
    assert_eq!((stats.resident, stats.views.len()), (2 * alone, 2));
    assert!(stats.views.iter().all(|view| view.blades > 500 && view.chunks < alone / 3));

    stage.step(&views[1..]);
    assert_eq!((stage.stats(field).resident, stage.stats(field).leaving), (alone, alone));
    stage.step(&views);
    assert_eq!((stage.stats(field).resident, stage.stats(field).generated), (2 * alone, 0));
}

#[test]
fn memory_waits_for_the_frames_in_flight_that_use_it() {
    // The camera wants four chunks, and there is room for five.
    let (mut stage, field) = stage_with(Layout::new(0.125, 1.0).chunk_cells(16).pool(5));
    let (gpu, [here, there]) =
        (stage.host.gpu.clone(), [0.0, 100.0].map(|x| [from_above([x, 0.0], 9.0)]));
    stage.settle(&here);
    // No frame in this encoder can have finished before it is submitted.
    gpu.run(|encoder| {
        for views in [&here, &there, &there, &there] {
            stage.record(encoder, views);
        }
        let stats = stage.stats(field);
        assert_eq!((stats.queued, stats.ready, stats.leaving), (1, 3, 4));
    });
    stage.step(&there);
    let stats = stage.stats(field);
    assert_eq!((stats.resident, stats.ready, stats.leaving), (4, 0, 1));
}

#[test]
fn edits_make_only_the_chunks_that_they_touch_dirty() {
    let mut stage = Stage::new(Gpu::baseline());
    // It repeats every two chunks, and the field is four chunks by two.
    let map = Map::new([32, 32], 1.0, vec![1.0; 1024]).unwrap().origin([0.0; 2]).repeat(true);
    let map = stage.scatter.add_map(map).unwrap();
    let layout = Layout::new(1.0, 100.0).chunk_cells(16).area([0.0; 2], [64.0, 32.0]);
    let rules = Rules::new().jitter(0.0).density_map(map);
    let field = stage.scatter.add_grass(layout, rules.clone(), Grass::new()).unwrap();
    let view = [from_above([32.0, 16.0], 60.0)];
    stage.settle(&view);

    stage.scatter.edit_map(map, [4, 20], [3, 2], &[0.0; 6]).unwrap();
    assert_eq!(places_in(&stage, field, ChunkState::Dirty), [[0, 1], [2, 1]]);
    assert_eq!(
        (stage.stats(field).shown, stage.scatter.map(map).unwrap().sample([37.0, 20.5])),
        (8, 0.0)
    );
    stage.settle(&view);
    assert!((2048 - 24..2048 - 4).contains(&stage.stats(field).accepted));

    // A texel on a border is read from both sides, here across the map's own edge.
    stage.scatter.edit_map(map, [0, 5], [1, 1], &[0.5]).unwrap();
    assert_eq!(places_in(&stage, field, ChunkState::Dirty), [[0, 0], [1, 0], [2, 0], [3, 0]]);
    stage.settle(&view);
    let rules = rules.exclude(Area::circle([56.0, 24.0], 3.0));
    stage.scatter.set_rules(field, rules.clone()).unwrap();
    assert_eq!(places_in(&stage, field, ChunkState::Dirty), [[3, 1]]);
    stage.settle(&view);

    let fresh = stage.scatter.add_grass(layout, rules.clone(), Grass::new()).unwrap();
    stage.settle(&view);
    assert!(stage.shown_items(field) == stage.shown_items(fresh));
    stage.scatter.set_rules(field, rules.seed(1)).unwrap();
    assert_eq!(stage.stats(field).dirty, 8);
}

#[test]
fn a_resync_makes_up_for_a_dropped_encoder() {
    let expected = stage_with(meadow()).0.settled_picture(along_x(0.0));
    let (mut stage, _) = stage_with(meadow());
    let mut dropped = stage.host.gpu.device.create_command_encoder(&Default::default());
    stage.record(&mut dropped, &[along_x(0.0)]);
    drop(dropped);
    stage.scatter.resync();
    assert!(stage.settled_picture(along_x(0.0)) == expected);
}
