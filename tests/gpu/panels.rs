//! The egui panels, over real renderers.

use std::time::Duration;

use egui::{Key, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use throng::panels::{Panel, Panels, Sources};
use throng::scatter::{Grass, Heat, Layout, Rules, Scatter};
use throng::sprite::{
    Atlas, AtlasOptions, Bitmap, Canvas, DrawList, Rgba, Sprite, SpriteMaterial, SpriteOptions,
    SpriteRenderer, SpriteView,
};
use throng::{Crowd, Raster, Shadows, Show, Spawn, Transform, View, ViewId};
use throng_asset::test_models::post;

use crate::cameras::Camera;
use crate::support::{COLOR_FORMAT, Gpu, Host};

const SIZE: [u32; 2] = [200, 200];

struct Game {
    host: Host,
    crowd: Crowd,
    panels: Panels,
    sprites: Option<(SpriteRenderer, Atlas, DrawList)>,
    scatter: Option<Scatter>,
}

impl Game {
    /// Waving posts: two before the camera, one far beyond them, and three behind it.
    fn new() -> Self {
        let mut crowd = Crowd::new();
        let model = crowd.add_model(post());
        for z in [0.0, -1.0, -90.0, 20.0, 21.0, 22.0] {
            crowd.spawn(model, Spawn::new(Transform::from_xyz(0.0, 0.0, z)).play("wave")).unwrap();
        }
        Self {
            host: Host::new(Gpu::full(), SIZE),
            crowd,
            panels: Panels::new(),
            sprites: None,
            scatter: None,
        }
    }

    fn into_harness(self) -> Harness<'static, Self> {
        let show = |ui: &mut egui::Ui, game: &mut Self| {
            let mut sources = Sources::new().crowd(&mut game.crowd, &mut game.host.renderer);
            if let Some((renderer, atlas, list)) = &game.sprites {
                sources = sources.sprites(renderer, atlas).draw_list("HUD", list);
            }
            if let Some(scatter) = &mut game.scatter {
                sources = sources.scatter(scatter);
            }
            game.panels.show(ui, sources);
        };
        Harness::builder()
            .with_size([1000.0, 900.0])
            .with_step_dt(0.02)
            .with_max_steps(50)
            .build_ui_state(show, self)
    }

    fn prepare(&mut self, view: View) -> throng::UnitCounts {
        self.host.prepare(&self.crowd, &[self.panels.adjust(view)]);
        self.host.renderer.stats().units
    }
}

/// From 4 along +Z, towards a point on that axis.
fn looking_at(z: f32) -> View {
    Camera::new([0.0, 1.0, 4.0], [0.0, 1.0, z], SIZE).perspective()
}

#[track_caller]
fn assert_says(harness: &mut Harness<'_, Game>, labels: &[&str]) {
    harness.run();
    for label in labels {
        harness.get_by_label(label);
    }
}

fn click(harness: &mut Harness<'_, Game>, label: &str) {
    harness.get_by_label_contains(label).click();
    harness.run();
}

#[test]
fn the_panel_shows_a_triangle_budget_and_warns_when_it_cannot_be_kept() {
    let mut harness = Game::new().into_harness();
    let view = looking_at(0.0).draw_distance(50.0);
    harness.state_mut().prepare(view.triangle_budget(100));
    assert_says(&mut harness, &["Triangle budget: 48 of 100", "Its level bias: 0.00"]);
    harness.state_mut().prepare(view.triangle_budget(1));
    assert_says(&mut harness, &["Over the triangle budget, with every unit at its last level"]);
}

#[test]
fn the_panels_say_what_the_frame_drew() {
    let mut harness = Game::new().into_harness();
    for _ in 0..30 {
        harness.state_mut().crowd.advance(0.1).unwrap();
        // Two passes over one step count its events once.
        harness.run_steps(2);
    }
    let game = harness.state_mut();
    let unit = game.crowd.units().next().unwrap();
    game.crowd.crossfade(unit, "bow", 1.0).unwrap();
    game.panels.set_cpu_time(Duration::from_micros(1250));
    game.prepare(looking_at(0.0).draw_distance(50.0));
    let stats = game.host.renderer.stats();

    assert_says(&mut harness, &["Units: 6", "Visible: 2", "Culled: 3", "Too far: 1", "Fading: 1"]);
    assert_says(&mut harness, &["Level 0: 2", "By hardware: 2", "By compute: 0", "Triangles: 48"]);
    assert_says(&mut harness, &["Rate: 50.0 fps, 20.00 ms", "CPU: 1.25 ms", "Events a second: 24"]);
    assert_says(&mut harness, &[&format!("Draws: {}", stats.draws)]);
    click(&mut harness, "Models: 1");
    click(&mut harness, "Memory: ");
    let unit_kib = stats.memory.unit_bytes as f64 / 1024.0;
    assert_says(&mut harness, &["post: 24 triangles", &format!("Unit buffers: {unit_kib:.1} KiB")]);
}

#[test]
fn the_switches_reach_the_crowd_the_renderer_and_the_views() {
    let mut game = Game::new();
    let shadows = Shadows::default().resolution(256);
    game.host.renderer.set_lighting(game.host.renderer.lighting().shadows(shadows)).unwrap();
    let mut harness = game.into_harness();
    let shadows_of = |game: &Game| game.host.renderer.lighting().shadow_settings();
    click(&mut harness, "Shadows");
    assert_eq!(shadows_of(harness.state()), None);

    click(&mut harness, "Fades");
    for (list, choice) in [("Debug view", "Normals"), ("Raster path", "By rule")] {
        harness.get_by_role_and_label(Role::ComboBox, list).click();
        harness.run();
        click(&mut harness, choice);
    }
    let game = harness.state_mut();
    assert!(!game.crowd.fades_enabled());
    assert_eq!(
        (game.host.renderer.show(), game.host.renderer.raster()),
        (Show::Normals, Raster::Rule)
    );

    assert_eq!(game.prepare(looking_at(0.0)).levels, [2, 0, 1]);
    harness.get_by_role_and_label(Role::Slider, "Level bias").set_value_accesskit(3.0);
    harness.run();
    assert_eq!(harness.state_mut().prepare(looking_at(0.0)).levels, [0, 2, 1]);

    // Turned round, the camera sees three posts of one size, unless its culling is frozen.
    click(&mut harness, "Freeze culling");
    let frozen = harness.state_mut().prepare(looking_at(0.0));
    assert_eq!(harness.state_mut().prepare(looking_at(9.0)), frozen);
    click(&mut harness, "Freeze culling");
    assert_ne!(harness.state_mut().prepare(looking_at(9.0)), frozen);

    click(&mut harness, "Shadows");
    assert_eq!(shadows_of(harness.state()), Some(shadows));
}

#[test]
fn panels_are_dragged_closed_and_toggled() {
    let mut harness = Game::new().into_harness();
    let place =
        |harness: &Harness<'_, Game>| harness.get_by_role_and_label(Role::Window, "Crowd").rect();
    let (before, by) = (place(&harness), egui::vec2(200.0, 100.0));
    let grip = before.center_top() + egui::vec2(0.0, 10.0);
    harness.hover_at(grip);
    harness.drag_at(grip);
    harness.hover_at(grip + by);
    harness.drop_at(grip + by);
    harness.run();
    assert!(place(&harness).min.distance(before.min + by) < 1.0);

    let count = |harness: &mut Harness<'_, Game>| {
        harness.run();
        harness.query_all_by_role(Role::Window).count()
    };
    harness.get_by_role_and_label(Role::Window, "Crowd").get_by_label("Close window").click();
    assert_eq!(count(&mut harness), 2);
    for shown in [0, 2] {
        harness.key_press(Key::F1);
        assert_eq!(count(&mut harness), shown);
    }
    // With all of them closed, the key is the only way back.
    harness.state_mut().panels.set_open(Panel::Frame, false);
    harness.state_mut().panels.set_open(Panel::Switches, false);
    harness.key_press(Key::F1);
    assert_eq!(count(&mut harness), 3);
}

#[test]
fn the_sprites_panel_says_why_a_batch_broke_and_shows_a_page() {
    let mut game = Game::new();
    let mut atlas = Atlas::new(AtlasOptions::new().page_size(1024)).unwrap();
    let bitmap = Bitmap::from_fn([8, 8], |_, _| Rgba::hex(0xff0000));
    let (hero, mut canvas) = (Sprite::new(atlas.add("hero", &bitmap).unwrap()), Canvas::new());
    canvas.draw(hero);
    let shader = "fn shade(fragment: SpriteFragment) -> vec4<f32> { return fragment.color.bgra; }";
    canvas.set_material(&SpriteMaterial::new("swap").shader(shader));
    canvas.draw(hero.depth(1.0));
    let (list, view) = (canvas.record(&[]), SpriteView::new(ViewId(0), SIZE));
    let Gpu { device, queue } = &game.host.gpu;
    let mut renderer = SpriteRenderer::new(device, SpriteOptions::new(COLOR_FORMAT)).unwrap();
    let views = [(&view, &list)];
    game.host.gpu.run(|encoder| renderer.prepare(device, queue, encoder, &atlas, &views)).unwrap();
    let reason = list.batches()[1].broken_by().unwrap().explain(&atlas);
    game.sprites = Some((renderer, atlas, list));

    let mut harness = game.into_harness();
    assert_says(&mut harness, &["Quads: 2", "Batches: 2", "Quads in HUD batch 1: 1", &reason]);
    click(&mut harness, "Atlas pages: 1");
    click(&mut harness, "Show page 0");
    assert_says(&mut harness, &["Page 0"]);
    assert!(
        harness.ctx.tex_manager().read().allocated().any(|(_, meta)| meta.resolution == [512; 2])
    );
}

#[test]
fn the_scatter_panel_counts_chunks_warns_of_overflow_and_sets_the_heat_map() {
    let mut game = Game::new();
    let (Host { gpu, renderer, .. }, views) = (&mut game.host, [looking_at(0.0)]);
    let mut scatter = Scatter::new(&gpu.device);
    // Four chunks of 256 items, each with room for 250.
    let layout = Layout::new(1.0, 50.0).chunk_cells(16).area([0.0; 2], [32.0; 2]).capacity(250);
    let field = scatter.add_grass(layout, Rules::new(), Grass::new()).unwrap();
    for _ in 0..3 {
        gpu.run(|encoder| {
            scatter.prepare(&gpu.device, &gpu.queue, encoder, renderer, &game.crowd, &views)
        })
        .unwrap();
    }
    game.scatter = Some(scatter);

    let mut harness = game.into_harness();
    assert_says(&mut harness, &["Field 0: 1,024 items", "Resident: 4", "Queued: 0"]);
    assert_says(&mut harness, &["24 items found no room in their chunks"]);
    harness.get_by_role_and_label(Role::ComboBox, "Heat map").click();
    harness.run();
    click(&mut harness, "Overflow");
    assert_says(&mut harness, &["Plan of 4 chunks"]);
    let scatter = harness.state().scatter.as_ref().unwrap();
    assert_eq!(scatter.heat_map(), Some((field, Heat::Overflow)));
}
