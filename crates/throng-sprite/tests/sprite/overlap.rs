//! The order of 2.5D layers.

use proptest::prelude::*;
use throng_sprite::glam::vec2;
use throng_sprite::*;

use crate::host::*;

const SPOT: Rect = Rect { min: vec2(10.0, 10.0), max: vec2(30.0, 30.0) };

fn overlap_canvas() -> Canvas {
    let mut canvas = Canvas::new();
    canvas.set_layer(Layer::overlap(0));
    canvas
}

fn put(canvas: &mut Canvas, name: impl ToString, body: Body, rect: Rect) {
    canvas.set_label(name.to_string());
    canvas.draw_body(body, Shape::rect(rect));
}

fn names(list: &DrawList) -> Vec<String> {
    list.quads().filter_map(|quad| Some(quad.label?.into_owned())).collect()
}

#[derive(Clone, Debug)]
struct Thing {
    rect: Rect,
    ground_y: f32,
    bottom: f32,
    top: f32,
    tag: u32,
}

fn any_thing() -> impl Strategy<Value = Thing> {
    let side = || prop_oneof![12 => 4f32..30.0, 1 => 100f32..300.0];
    let whole = |end: u8| (0..end).prop_map(f32::from);
    ([0f32..120.0, 0f32..120.0], [side(), side()], whole(30), whole(3), whole(4), 0..40u32)
        .prop_map(|(min, size, ground_y, bottom, height, tag)| Thing {
            rect: Rect::new(min, size),
            ground_y,
            bottom,
            top: bottom + height,
            tag,
        })
}

/// The documented rule, for things that are drawn in the order of their indices.
fn must_precede(things: &[Thing], rules: &[(u32, u32)], first: usize, second: usize) -> bool {
    let (a, b) = (&things[first], &things[second]);
    if rules.contains(&(a.tag, b.tag)) {
        return true;
    }
    let by_place = match (a.top <= b.bottom, b.top <= a.bottom) {
        (true, true) => first < second,
        (false, false) => (a.ground_y, first) < (b.ground_y, second),
        (is_below, _) => is_below,
    };
    by_place && a.rect.overlaps(b.rect) && !rules.contains(&(b.tag, a.tag))
}

proptest! {
    #[test]
    fn every_rule_outside_a_cycle_is_kept(
        things in prop::collection::vec(any_thing(), 1..64),
        mut rules in prop::collection::vec((0..40u32, 0..40u32), 0..6),
        static_count in 0..64usize,
    ) {
        rules.retain(|rule| rule.0 != rule.1);
        let (count, mut canvas) = (things.len(), overlap_canvas());
        for (index, thing) in things.iter().enumerate() {
            if index == static_count {
                let batch = canvas.build_static();
                canvas.draw_static(&batch);
                canvas.set_layer(Layer::overlap(0));
            }
            let body = if thing.top == thing.bottom {
                Body::flat(Rect::centered([0.0, thing.ground_y], [8.0, 8.0]), thing.top)
            } else {
                Body::upright([0.0, thing.ground_y], thing.bottom..thing.top)
            };
            put(&mut canvas, index, body.tag(thing.tag), thing.rect);
        }
        rules.iter().for_each(|&(first, second)| canvas.order_tags(first, second));
        let list = canvas.record(&[]);
        let order: Vec<usize> = names(&list).iter().map(|name| name.parse().unwrap()).collect();
        prop_assert_eq!(order.len(), count);
        let turn = |index: usize| order.iter().position(|&it| it == index).unwrap();

        let pairs = (0..count).flat_map(|a| (0..count).map(move |b| (a, b)));
        let edges: Vec<_> = pairs.filter(|&(a, b)| must_precede(&things, &rules, a, b)).collect();
        let mut reaches = vec![0u64; count];
        edges.iter().for_each(|&(a, b)| reaches[a] |= 1 << b);
        for (via, from) in (0..count).flat_map(|via| (0..count).map(move |from| (via, from))) {
            reaches[from] |= reaches[via] * (reaches[from] >> via & 1);
        }
        for (a, b) in edges {
            prop_assert!(turn(a) < turn(b) || reaches[b] >> a & 1 == 1, "{a} before {b}");
        }
        let knot = |a: usize| (0..count).find(|&b| (reaches[a] >> b) & (reaches[b] >> a) & 1 == 1);
        prop_assert_eq!(list.overlap_stats().cycles, (0..count).filter(|&a| knot(a) == Some(a)).count());
    }
}

#[test]
fn a_jumper_passes_from_behind_a_block_to_on_top_of_it() {
    let diamond = [vec2(0.0, 20.0), vec2(20.0, 10.0), vec2(80.0, 40.0), vec2(60.0, 50.0)];
    let is_hero_on_top = |ground: [f32; 2], height: f32| {
        let mut canvas = overlap_canvas();
        put(&mut canvas, "hero", Body::upright(ground, height..height + 30.0), SPOT);
        put(&mut canvas, "block", Body::solid(&diamond, 0.0..16.0), SPOT);
        put(&mut canvas, "floor", Body::flat(Rect::new([0.0, 0.0], [500.0, 500.0]), 0.0), SPOT);
        let order = names(&canvas.record(&[]));
        assert_eq!(order[0], "floor");
        order[2] == "hero"
    };
    // The place behind the block is nearer than the one in front of it.
    let (behind, in_front) = ([75.0, 35.0], [5.0, 25.0]);
    assert!(!is_hero_on_top(behind, 0.0) && !is_hero_on_top(behind, 15.0));
    assert!(is_hero_on_top(behind, 16.0) && is_hero_on_top(in_front, 0.0));
}

/// Each of a, b and c must come before the next.
fn put_cycle(canvas: &mut Canvas, order: [usize; 3]) {
    let parts = [("a", 9.0, 0.0..1.0), ("b", 1.0, 2.0..3.0), ("c", 5.0, 0.0..3.0)];
    for (name, y, heights) in order.map(|index| parts[index].clone()) {
        put(canvas, name, Body::upright([0.0, y], heights), SPOT);
    }
}

#[test]
fn a_cycle_is_counted_and_broken_in_one_way_whatever_surrounds_it() {
    for (step, order) in [[0, 1, 2], [2, 1, 0], [1, 2, 0], [1, 0, 2]].into_iter().enumerate() {
        let mut canvas = overlap_canvas();
        put_cycle(&mut canvas, order);
        for other in 0..step {
            let body = Body::upright([0.0, -50.0 * other as f32], -9.0..9.0);
            put(&mut canvas, "", body, Rect::new([25.0, 25.0], [9.0, 9.0]));
        }
        let list = canvas.record(&[&view()]);
        assert_eq!((names(&list).concat(), list.overlap_stats().cycles), ("cab".into(), 1));
    }
}

#[test]
fn an_explicit_rule_outlasts_the_bodies_in_a_cycle() {
    let mut canvas = overlap_canvas();
    for (name, tag) in [("far", 1), ("middle", 2), ("near", 3)] {
        put(&mut canvas, name, Body::upright([0.0, tag as f32], 0.0..1.0).tag(tag), SPOT);
    }
    canvas.order_tags(3, 1);
    let list = canvas.record(&[]);
    assert_eq!(names(&list), ["middle", "near", "far"]);
    assert_eq!(list.overlap_stats().cycles, 1);
}

#[test]
fn a_group_sorts_as_one_and_higher_layers_stay_on_top() {
    let mut canvas = Canvas::new();
    canvas.set_layer(Layer::overlap(1));
    put(&mut canvas, "cloud", Body::flat(SPOT, -99.0), SPOT);
    canvas.set_layer(Layer::overlap(0));
    put(
        &mut canvas,
        "near",
        Body::upright([0.0, 9.0], 0.0..1.0),
        Rect::new([50.0, 10.0], [5.0, 5.0]),
    );
    canvas.group(Body::upright([0.0, 5.0], 0.0..1.0), |canvas| {
        canvas.set_label("horse");
        canvas.draw(Shape::rect(SPOT).depth(5.0));
        canvas.set_label("rider");
        canvas.draw(Shape::rect(SPOT).at([90.0, 20.0]).depth(-5.0));
    });
    put(&mut canvas, "far", Body::upright([0.0, 1.0], 0.0..1.0), SPOT);
    put(&mut canvas, "away", Body::flat(SPOT, 0.0), Rect::new([500.0, 0.0], [9.0, 9.0]));
    let list = canvas.record(&[&view()]);
    assert_eq!(names(&list), ["far", "horse", "rider", "near", "cloud"]);
    let stats = list.overlap_stats();
    assert_eq!((stats.bodies, stats.off_screen, stats.pairs_overlapping), (4, 1, 2));
}

#[test]
fn a_long_chain_needs_no_stack_and_few_tests() {
    let mut canvas = overlap_canvas();
    for step in (0..100_000).rev() {
        canvas.draw(Shape::rect(Rect::new([0.0, 6.0 * step as f32], [8.0, 8.0])));
    }
    canvas.draw_body(Body::flat(SPOT, 0.0), Shape::rect(Rect::new([0.0, -1.0], [9.0, 1e6])));
    let list = canvas.record(&[]);
    assert!(list.quads().map(|quad| quad.bounds.unwrap().min.y).is_sorted());
    let stats = list.overlap_stats();
    assert_eq!((stats.large, stats.pairs_overlapping), (1, 199_999));
    assert!(stats.pairs_tested < 500_000, "{stats:?}");
}

#[test]
fn the_debug_view_lies_on_top_and_shows_cells_groups_and_cycles() {
    let mut host = Host::new();
    let picture = host.paint(&Atlas::default(), |canvas| {
        canvas.set_overlap_debug(true);
        canvas.set_layer(Layer::overlap(0));
        put_cycle(canvas, [0, 1, 2]);
        let part = Shape::rect(SPOT).at([100.0, 100.0]);
        canvas.draw((part, part));
        canvas.set_layer(Layer::screen(255));
        canvas.draw(Shape::circle([0.0, 0.0], 999.0).color(Rgba::BLACK));
    });
    assert_eq!([picture.at(10, 20), picture.at(90, 100)], [0xff2020, 0x30e070].map(Rgba::hex));
    assert!(picture.at(40, 60) != Rgba::BLACK && picture.at(50, 60) == Rgba::BLACK);
    assert_eq!(host.renderer.stats().draws, 1);
}

#[test]
fn a_pile_on_one_spot_is_in_order_for_work_in_proportion_to_it() {
    const COUNT: usize = 30_000;
    let ground_y = |index: usize| index * 7919 % COUNT;
    // In the second, one in five is too large for the grid.
    for large_side in [20.0, 2000.0] {
        let mut canvas = overlap_canvas();
        for index in 0..COUNT {
            let body = Body::upright([20.0, ground_y(index) as f32], 0.0..1.0);
            let rect = Rect::new(SPOT.min, [if index % 5 == 0 { large_side } else { 20.0 }; 2]);
            put(&mut canvas, ground_y(index), body.tag(u32::from(ground_y(index) == 5)), rect);
        }
        canvas.order_tags(1, 0);
        let list = canvas.record(&[]);
        let expected = [5].into_iter().chain((0..COUNT).filter(|&y| y != 5));
        assert!(names(&list).into_iter().eq(expected.map(|y| y.to_string())));
        let stats = list.overlap_stats();
        assert!(
            stats.piles > 0 && stats.cycles == 0 && stats.pairs_tested < 300 * COUNT,
            "{stats:?}"
        );
    }
}

#[test]
fn a_pile_whose_bodies_contradict_one_another_loses_none() {
    let mut canvas = overlap_canvas();
    for index in 0..5000 {
        let [bottom, ground_y] = [index * 37 % 101, index * 53 % 997].map(|it| it as f32);
        put(&mut canvas, index, Body::upright([20.0, ground_y], bottom..bottom + 30.0), SPOT);
    }
    let drawn = std::collections::HashSet::<String>::from_iter(names(&canvas.record(&[])));
    assert_eq!(drawn.len(), 5000);
}
