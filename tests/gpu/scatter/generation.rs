//! What the rules make: against the CPU, at borders, between levels and past a chunk's capacity.

use throng::glam::{Vec2, Vec3Swizzles};
use throng::scatter::{Area, ChunkError, Compaction, Grass, Item, Layout, Map, Rules};

use super::reference::Reference;
use super::{Stage, from_above};
use crate::support::Gpu;

/// Two chunks by two, each 16 units wide, with a cell of 1.
fn small_square() -> Layout {
    Layout::new(1.0, 100.0).chunk_cells(16).area([-16.0; 2], [16.0; 2])
}

fn generate(stage: &mut Stage, layout: Layout, rules: Rules) -> Vec<Item> {
    let field = stage.scatter.add_grass(layout, rules, Grass::new()).unwrap();
    stage.settle(&[from_above([0.0; 2], 50.0)]);
    let items = stage.shown_items(field);
    stage.scatter.remove_field(field).unwrap();
    items
}

fn places(items: &[Item]) -> Vec<[u32; 3]> {
    let mut places =
        Vec::from_iter(items.iter().map(|item| item.position.to_array().map(f32::to_bits)));
    places.sort_unstable();
    places
}

#[test]
fn sixty_four_chunks_equal_the_cpu_in_whatever_order_they_load() {
    let reference = Reference::new();
    for (gpu, budget, eye) in [(Gpu::full(), 64, [0.0; 2]), (Gpu::baseline(), 23, [60.0, -50.0])] {
        let mut stage = Stage::new(gpu);
        stage.scatter.set_budget(budget).unwrap();
        let rules = reference.rules(&mut stage.scatter);
        let field = stage.scatter.add_grass(Reference::layout(), rules, Grass::new()).unwrap();
        stage.settle(&[from_above(eye, 50.0)]);

        let stats = stage.stats(field);
        assert_eq!((stats.resident, stats.candidates, stats.overflow), (64, 64 * 4096, 0));
        assert!((240_000..270_000).contains(&stats.accepted), "{stats:?}");
        for chunk in stage.shown(field) {
            let (expected, found) = (reference.chunk(chunk.id), stage.items(field, chunk.id));
            assert_eq!(
                (chunk.accepted, found.len()),
                (Some(expected.len() as u32), expected.len())
            );
            for (blade, item) in std::iter::zip(&expected, &found) {
                assert!(blade.is_stored_as(item), "{:?}: {item:?}", chunk.id);
            }
        }

        // Times are sent for in the frame after their own.
        stage.step(&[from_above(eye, 50.0)]);
        let passes = stage.scatter.stats().passes;
        for name in ["scatter count", "scatter sum", "scatter compact"] {
            let pass = passes.iter().find(|pass| pass.name == name).unwrap();
            assert_eq!(pass.elements, 4096 * stats.generated as u64);
            assert_eq!(pass.ms.is_some(), budget == 64, "only the full device has timestamps");
        }
    }
}

#[test]
fn chunk_size_and_compaction_change_no_item_and_borders_leave_no_seam() {
    let mut stage = Stage::new(Gpu::baseline());
    let rules = Rules::new().seed(3).density(2.0);
    let items = generate(&mut stage, small_square(), rules.clone());
    let mut per_cell = [[0; 32]; 32];
    for item in &items {
        let cell = (item.position.xz() + 16.0).as_uvec2();
        per_cell[cell.x as usize][cell.y as usize] += 1;
    }
    assert_eq!(per_cell, [[2; 32]; 32]);
    for layout in
        [small_square().chunk_cells(64), small_square().compaction(Compaction::AtomicAppend)]
    {
        assert!(places(&generate(&mut stage, layout, rules.clone())) == places(&items));
    }
    assert!(places(&generate(&mut stage, small_square(), rules.seed(4))) != places(&items));
}

#[test]
fn a_coarse_chunk_holds_the_first_quarter_of_each_finer_one() {
    let mut stage = Stage::new(Gpu::baseline());
    let layout = Layout::new(1.0, 64.0).thin_from(16.0).chunk_cells(16).area([0.0; 2], [32.0; 2]);
    let field = stage.scatter.add_grass(layout, Rules::new(), Grass::new()).unwrap();
    stage.settle(&[from_above([16.0; 2], 5.0)]);
    let chunks = stage.scatter.chunks(field).unwrap();
    assert_eq!(Vec::from_iter(chunks.iter().map(|chunk| chunk.id.level())), [0, 0, 0, 0, 1]);
    let starts =
        chunks[..4].iter().flat_map(|chunk| stage.items(field, chunk.id).into_iter().take(64));
    assert!(places(&Vec::from_iter(starts)) == places(&stage.items(field, chunks[4].id)));
}

#[test]
fn slopes_and_excluded_areas_stay_bare() {
    let mut stage = Stage::new(Gpu::baseline());
    let ramp = Map::from_fn([33, 2], 1.0, |at| (at.x - 8.0).max(0.0)).unwrap();
    let rules = (Rules::new().jitter(0.0).max_slope(0.5))
        .height_map(stage.scatter.add_map(ramp).unwrap())
        .exclude(Area::rect([-4.0, -10.0], [-12.0, -6.0]))
        .exclude(Area::path([-8.0, 0.0], [0.0, 8.0], 3.0));
    let mut expected = Vec::new();
    for at in (0..1024).map(|i| Vec2::new((i % 32) as f32, (i / 32) as f32) - 15.5) {
        let in_yard = (-12.0..-4.0).contains(&at.x) && (-10.0..-6.0).contains(&at.y);
        let along = ((at.x + at.y + 8.0) / 2.0).clamp(0.0, 8.0);
        let on_path = at.distance(Vec2::new(along - 8.0, along)) < 1.5;
        expected.extend(
            (at.x < 8.0 && !in_yard && !on_path).then_some([at.x, 0.0, at.y].map(f32::to_bits)),
        );
    }
    expected.sort_unstable();
    assert!(places(&generate(&mut stage, small_square(), rules)) == expected);
}

#[test]
fn overflow_thins_evenly_is_counted_and_spares_the_neighbours() {
    let mut stage = Stage::new(Gpu::baseline());
    let whole = generate(&mut stage, small_square(), Rules::new().density(2.0));
    for compaction in [Compaction::PrefixSum, Compaction::AtomicAppend] {
        let layout = small_square().capacity(127).compaction(compaction);
        let field =
            stage.scatter.add_grass(layout, Rules::new().density(2.0), Grass::new()).unwrap();
        stage.settle(&[from_above([0.0; 2], 50.0)]);
        assert_eq!(
            (stage.stats(field).accepted, stage.stats(field).overflow),
            (2048, 2048 - 4 * 127)
        );
        for (chunk, whole) in stage.shown(field).iter().zip(whole.chunks(512)) {
            let items = stage.items(field, chunk.id);
            assert!(items.len() == 127 && items.iter().all(|item| whole.contains(item)));
            if compaction == Compaction::PrefixSum {
                let block =
                    |item: &Item| ((item.position.xz() - chunk.origin) / 2.0).as_uvec2().to_array();
                assert_eq!(
                    items.iter().map(block).collect::<std::collections::HashSet<_>>().len(),
                    64
                );
                assert!(items == whole[..127]);
            }
        }
    }
}

#[test]
fn a_rule_shapes_items_and_its_faults_are_reported_by_chunk() {
    // `rules`, `Job` and `pool` are also names in the library's own shader.
    let wgsl = "
        struct Job { rules: f32 }
        fn pool(cell: vec2<i32>, x: i32, z: i32) -> bool { return all(cell == vec2(x, z)); }
        fn not_a_number(cell: vec2<i32>) -> f32 { return bitcast<f32>(0x7fc00000 | (cell.x & 1)); }
        fn throng_density(candidate: ThrongCandidate) -> f32 {
            if pool(candidate.cell, -1, -1) { return not_a_number(candidate.cell); }
            return select(candidate.density, 17.0, pool(candidate.cell, -1, 0));
        }
        fn throng_place(candidate: ThrongCandidate, item: ThrongItem) -> ThrongItem {
            var placed = item;
            placed.position.y = f32(candidate.cell.x);
            placed.position.x += select(0.0, -9.0, pool(candidate.cell, 0, -1));
            placed.yaw = select(0.0, not_a_number(candidate.cell), pool(candidate.cell, 0, 0));
            return placed;
        }";
    let mut stage = Stage::new(Gpu::baseline());
    let field = stage
        .scatter
        .add_grass(small_square().capacity(300), Rules::new().wgsl(wgsl), Grass::new())
        .unwrap();
    stage.settle(&[from_above([0.0; 2], 50.0)]);
    let reports =
        stage.shown(field).into_iter().map(|chunk| (chunk.accepted.unwrap(), chunk.error.unwrap()));
    let expected = [
        (255, ChunkError::DensityNotFinite),
        (271, ChunkError::TooManyItems),
        (255, ChunkError::ItemStrayed),
        (255, ChunkError::ItemNotFinite),
    ];
    assert_eq!((Vec::from_iter(reports), stage.stats(field).errors), (expected.into(), 4));
    assert!(
        stage
            .shown_items(field)
            .iter()
            .all(|item| item.position.y == item.position.x.floor() && item.yaw == 0.0)
    );
}
