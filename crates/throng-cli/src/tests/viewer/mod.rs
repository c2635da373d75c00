//! The viewer under egui_kittest, worked as a user would work it.

mod editing;
mod looking;
mod variety;

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::Parser;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use tempfile::TempDir;
use throng::Raster;
use throng_app::scene::SceneSettings;
use throng_app::{App, Gpu, Step, Targets};
use throng_viewer::Viewer;

use crate::desktop::open_document;

const SIZE_PX: [u32; 2] = [1200, 800];
const STEP_SECONDS: f64 = 0.05;
/// Few levels bake quickly.
const RECIPE: &str = "# Ask before changing this.\nsource = \"soldier.glb\" # the export\n\n\
                      [levels]\nmax_levels = 2\n";

static GPU: LazyLock<Gpu> = LazyLock::new(|| crate::gpu::open(false).unwrap());

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    args: crate::commands::view::Args,
}

#[test]
fn a_scene_without_flags_has_the_default_settings() {
    let flags = Line::parse_from(["view", "a.glb", "--size", "1920x1080", "--spacing", "2"]);
    let anti_aliased = SceneSettings { msaa: 4, ..Default::default() };
    assert_eq!(flags.args.scene.settings(Raster::Auto), anti_aliased);
}

/// A viewer on the soldier and its recipe, in a folder of their own.
struct Desk {
    harness: Harness<'static, Viewer>,
    folder: TempDir,
}

impl Desk {
    fn new(flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let source = folder.path().join("soldier.glb");
        std::fs::write(&source, throng::builtin::SOLDIER).unwrap();
        std::fs::write(source.with_extension("toml"), RECIPE).unwrap();
        let words = ["view", source.to_str().unwrap()].into_iter().chain(flags.split_whitespace());
        let scene = Line::parse_from(words).args.scene;
        let document = open_document(&scene.source, Vec::new()).unwrap();
        let frame = |ui: &mut egui::Ui, viewer: &mut Viewer| {
            viewer.advance(Step { seconds: STEP_SECONDS, ..Step::default() }).unwrap();
            viewer.ui(ui).unwrap();
        };
        let harness = Harness::builder()
            .with_size(SIZE_PX.map(|side| side as f32))
            .with_step_dt(STEP_SECONDS as f32)
            .build_ui_state(
                frame,
                Viewer::new(&GPU, &scene.settings(Raster::Auto), document, Vec::new()).unwrap(),
            );
        Self { harness, folder }
    }

    fn viewer(&self) -> &Viewer {
        self.harness.state()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    fn widget<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness.get_by_label(label)
    }

    fn says(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn settle(&mut self) {
        self.harness.run_steps(3);
        self.harness.check_accessibility();
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        let is_label = |node: &Node<'_>| {
            egui_kittest::kittest::NodeT::accesskit_node(node).role() == Role::Label
        };
        let widget = self.harness.query_all_by_label(label).find(|node| !is_label(node));
        widget.unwrap_or_else(|| panic!("nothing to click is named {label:?}")).click();
        self.settle();
    }

    #[track_caller]
    fn type_into(&mut self, label: &str, text: &str) {
        self.click(label);
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// A click, if the points are the same.
    fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        let event = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let [start, middle, end] = [from, from.lerp(to, 0.5), to].map(Event::PointerMoved);
        for event in [start, event(from, true), middle, end, event(to, false)] {
            self.harness.event(event);
        }
        self.settle();
    }

    /// Runs until the files have been looked at twice, and any bake is over.
    fn finish_baking(&mut self) {
        self.harness.run_steps(16);
        while self.viewer().document.baking().is_some() {
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.harness.step();
        }
        self.settle();
    }

    /// Draws a frame, and returns its statistics.
    fn draw(&mut self) -> throng::RenderStats {
        let targets = Targets::for_window(&GPU.device, SIZE_PX, 4).unwrap();
        let (mut encoder, viewer) = (GPU.encoder(), self.harness.state_mut());
        viewer.draw(&GPU, &mut encoder, &targets).unwrap();
        crate::gpu::wait(&GPU, GPU.submit(encoder).unwrap()).unwrap();
        assert!(!matches!(viewer.document.notice, Some(Err(_))), "{:?}", viewer.document.notice);
        self.settle();
        self.viewer().picture.renderer.stats()
    }

    /// The name and time of what the unit in focus plays.
    fn playhead(&self) -> (&str, f32) {
        self.viewer().stage.playhead().map(|(clip, seconds)| (clip.name(), seconds)).unwrap()
    }

    /// The point of the timeline's scale at this share of the clip.
    fn on_timeline(&self, share: f32) -> Pos2 {
        let rect = self.widget("Timeline").rect().shrink(10.0);
        rect.lerp_inside(egui::vec2(share, 0.0))
    }
}
