//! Bad settings get a clear error and change nothing.

use throng::scatter::{Area, Grass, Ground, Layout, Map, Props, Rules, ScatterError};
use throng::{View, ViewId, glam::Mat4};

use super::{SIZE, Stage, along_x};
use crate::models::post;
use crate::support::Gpu;

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, ScatterError>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

fn layout() -> Layout {
    Layout::new(0.5, 10.0).chunk_cells(16)
}

#[test]
fn bad_settings_are_refused() {
    let Stage { mut scatter, mut crowd, .. } = Stage::new(Gpu::baseline());
    for (bad, words) in [
        (layout().capacity(0), "capacity must be from 1"),
        (layout().pool(1), "pool must be from 2"),
        (layout().pool(60_000), "pool, in items, needs 15360000, but the device allows 8388608"),
        (layout().chunk_cells(20), "16, 32 or 64"),
        (layout().thin_from(f32::NAN), "thins from"),
        (layout().thin_from(1e-4), "2,048 times"),
        (layout().area([1.0; 2], [0.0; 2]), "least corner first"),
        (Layout::new(0.0, 10.0), "spacing"),
        (Layout::new(0.01, 1e6), "within 65,535 chunks"),
    ] {
        refused(scatter.add_grass(bad, Rules::new(), Grass::new()), words);
    }
    for (bad, words) in [
        (Rules::new().density(f32::NAN), "density must be from 0 to 16"),
        (Rules::new().scale(2.0..=1.0), "scales"),
        (Rules::new().colors([]), "colours"),
        (Rules::new().exclude(Area::circle([0.0; 2], -1.0)), "excluded area"),
        ((0..257).fold(Rules::new(), |rules, _| rules.exclude(Area::circle([0.0; 2], 1.0))), "256"),
    ] {
        refused(scatter.add_grass(layout(), bad, Grass::new()), words);
    }
    refused(scatter.add_grass(layout(), Rules::new(), Grass::new().wind([f32::NAN, 0.0])), "wind");
    refused(scatter.set_ground(Ground::new(f32::INFINITY)), "ground's distance");
    refused(scatter.set_budget(5000), "budget");

    let [model, other] = [0, 1].map(|_| crowd.add_model(post()));
    let foreign = Props::new(model).clips([crowd.clip(other, "wave").unwrap()]);
    refused(scatter.add_props(&crowd, layout(), Rules::new(), foreign), "its own model's");
    refused(
        scatter.add_props(&crowd, layout().pool(60_000), Rules::new(), Props::new(model)),
        "the device allows",
    );
    assert_eq!((scatter.fields().count(), scatter.budget()), (0, 64));
}

#[test]
fn bad_maps_and_stale_handles_are_refused() {
    let mut stage = Stage::new(Gpu::open(|_| {
        let required_limits =
            throng::wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
        throng::wgpu::DeviceDescriptor { required_limits, ..Default::default() }
    }));
    let scatter = &mut stage.scatter;
    refused(Map::new([2, 2], 1.0, vec![0.0; 3]), "width times its height");
    refused(Map::from_fn([0, 2], 1.0, |_| 0.0), "from 1 to 16,384");
    refused(Map::from_fn([2, 2], 1.0, |_| f32::NAN), "values");
    refused(
        scatter.add_map(Map::from_fn([513, 512], 1.0, |_| 0.0).unwrap()),
        "the device allows 1048576",
    );

    let map = scatter.add_map(Map::from_fn([4, 4], 1.0, |_| 1.0).unwrap()).unwrap();
    refused(scatter.edit_map(map, [3, u32::MAX], [1, 2], &[0.0; 2]), "inside its map");
    refused(scatter.edit_map(map, [0, 0], [2, 1], &[0.0, f32::INFINITY]), "values");
    assert_eq!(scatter.map(map).unwrap().sample([-9.0, -9.0]), 1.0);
    let field = scatter.add_grass(layout(), Rules::new().height_map(map), Grass::new()).unwrap();
    refused(scatter.remove_map(map), "still in use");
    scatter.remove_field(field).unwrap();
    scatter.remove_map(map).unwrap();
    refused(scatter.chunks(field), "not in this scatter");
    refused(
        scatter.add_grass(layout(), Rules::new().density_map(map), Grass::new()),
        "not in this scatter",
    );
}

#[test]
fn bad_rules_and_views_are_refused_and_the_field_lives_on() {
    let mut stage = Stage::new(Gpu::baseline());
    let field = stage.scatter.add_grass(layout(), Rules::meadow(), Grass::new()).unwrap();
    let expected = stage.settled_picture(along_x(0.0));
    let density =
        |body: &str| format!("fn throng_density(c: ThrongCandidate) -> f32 {{\n{body}\n}}");
    for (wgsl, words) in [
        (density("return c.densty;"), "line 2: invalid field accessor `densty`"),
        (density("return dpdx(c.density);"), "the rule's WGSL"),
        (density("return f32(f64(c.density));"), "the rule's WGSL"),
        (density("return 1.0;") + "@group(0) @binding(9) var<uniform> mine: f32;", "no binding"),
        (
            "fn throng_density() -> f32 { return 1.0; }".into(),
            "(candidate: ThrongCandidate) -> f32",
        ),
        ("fn other() {}".into(), "defines neither"),
    ] {
        refused(stage.scatter.set_rules(field, Rules::new().wgsl(wgsl)), words);
    }

    let (gpu, Stage { scatter, host, crowd }) = (stage.host.gpu.clone(), &mut stage);
    let flat = View::new(ViewId(3), Mat4::ZERO, Mat4::IDENTITY, SIZE);
    for (views, words) in
        [([along_x(0.0), flat], "view 3: its view matrix"), ([along_x(0.0); 2], "twice")]
    {
        refused(
            gpu.run(|encoder| {
                scatter.prepare(&gpu.device, &gpu.queue, encoder, &mut host.renderer, crowd, &views)
            }),
            words,
        );
    }
    host.pass(&[&host.color], Some(0.0), |pass| {
        refused(scatter.draw(pass, &host.renderer, ViewId(3)), "did not ready it")
    });
    assert!(
        stage.scatter.is_settled()
            && expected.drawn() > 0
            && stage.render(&[along_x(0.0)]) == expected
    );

    // Past the last cell that 32 bits can number, the field is empty.
    let beyond = crate::cameras::Camera::new([1e30, 1.0, 0.0], [1e30, 0.0, 0.0], SIZE);
    stage.settle(&[beyond.perspective()]);
    assert_eq!(stage.stats(field).shown, 0);
}
