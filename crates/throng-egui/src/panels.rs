//! The windows, and which of them are open.

use std::time::Duration;

use egui::{Align2, Id, Key, Modifiers, Ui, Window};
use throng_crowd::Crowd;
use throng_gpu::View;

use crate::Sources;
use crate::crowd::CrowdPanel;
use crate::frame::{FramePanel, Load};
use crate::switches::Switches;

const WIDTH: f32 = 240.0;
const MARGIN: f32 = 8.0;

/// One of the windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Panel {
    /// Times, draws, uploads and memory.
    Frame,
    /// What became of the units in each view.
    Crowd,
    /// Settings to try while the game runs.
    Switches,
    /// The 2D layer's batches and atlas pages.
    Sprites,
    /// The chunks of grass and props, and their heat map.
    Scatter,
}

impl Panel {
    fn title(self) -> &'static str {
        match self {
            Self::Frame => "Frame",
            Self::Crowd => "Crowd",
            Self::Switches => "Switches",
            Self::Sprites => "Sprites",
            Self::Scatter => "Scatter",
        }
    }

    fn first_place(self) -> Align2 {
        match self {
            Self::Frame => Align2::RIGHT_TOP,
            Self::Crowd => Align2::LEFT_TOP,
            Self::Switches => Align2::RIGHT_BOTTOM,
            Self::Sprites => Align2::LEFT_BOTTOM,
            Self::Scatter => Align2::CENTER_BOTTOM,
        }
    }
}

/// Windows of statistics and switches. Keep one for as long as the game runs.
pub struct Panels {
    visible: bool,
    toggle_key: Option<Key>,
    closed: Vec<Panel>,
    /// Those that the last sources had something for.
    offered: Vec<Panel>,
    frame: FramePanel,
    crowd: CrowdPanel,
    switches: Switches,
    #[cfg(feature = "sprite")]
    sprites: crate::sprites::SpritePanel,
}

impl std::fmt::Debug for Panels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Panels")
            .field("visible", &self.visible)
            .field("closed", &self.closed)
            .finish_non_exhaustive()
    }
}

impl Default for Panels {
    fn default() -> Self {
        Self::new()
    }
}

impl Panels {
    /// All open, with F1 to hide and show them.
    pub fn new() -> Self {
        Self {
            visible: true,
            toggle_key: Some(Key::F1),
            closed: Vec::new(),
            offered: Vec::new(),
            frame: FramePanel::default(),
            crowd: CrowdPanel::default(),
            switches: Switches::default(),
            #[cfg(feature = "sprite")]
            sprites: Default::default(),
        }
    }

    /// Names the adapter in the frame panel.
    #[must_use]
    pub fn adapter(mut self, info: &wgpu::AdapterInfo) -> Self {
        self.frame.adapter = Some(format!("{} on {:?}", info.name, info.backend));
        self
    }

    /// Has another key than F1, or none, hide and show the panels.
    #[must_use]
    pub fn toggle_key(mut self, key: impl Into<Option<Key>>) -> Self {
        self.toggle_key = key.into();
        self
    }

    /// Whether the open panels are shown.
    pub fn is_visible(&self) -> bool {
        self.visible
    }

    /// Hides or shows all the open panels. The switches hold either way.
    pub fn set_visible(&mut self, visible: bool) {
        self.visible = visible;
    }

    /// Whether a panel is open.
    pub fn is_open(&self, panel: Panel) -> bool {
        !self.closed.contains(&panel)
    }

    /// Opens or closes one panel.
    pub fn set_open(&mut self, panel: Panel, open: bool) {
        self.closed.retain(|&closed| closed != panel);
        self.closed.extend((!open).then_some(panel));
    }

    /// Says how long the CPU worked on the last frame, which only the game can measure.
    pub fn set_cpu_time(&mut self, time: Duration) {
        self.frame.cpu_ms = Some(1e3 * time.as_secs_f32());
    }

    /// Counts the events of the crowd's last step, once. [`show`](Self::show) does this too, so
    /// it is needed only after each step of a game that takes several in a frame.
    pub fn count_events(&mut self, crowd: &Crowd) {
        self.crowd.count_events(crowd);
    }

    /// Gives a view the level bias and the frozen culling camera of the switches.
    #[must_use]
    pub fn adjust(&mut self, view: View) -> View {
        self.switches.adjust(view)
    }

    /// Shows the panels over the room that `ui` has left. Call it every frame, hidden or not.
    pub fn show(&mut self, ui: &Ui, sources: Sources<'_>) {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if self.toggle_key.is_some_and(pressed) {
            self.toggle();
        }
        self.frame.record(ui);
        self.offered = vec![Panel::Frame];
        if let Some((crowd, _)) = &sources.crowd {
            self.count_events(crowd);
            self.offered.extend([Panel::Crowd, Panel::Switches]);
        }
        #[cfg(feature = "sprite")]
        self.offered.extend(sources.sprites.map(|_| Panel::Sprites));
        #[cfg(feature = "scatter")]
        self.offered.extend(sources.scatter.as_ref().map(|_| Panel::Scatter));
        if self.visible {
            self.show_windows(ui, sources);
        }
    }

    /// A tick box for each panel, to put in a menu of the game's own.
    pub fn menu(&mut self, ui: &mut Ui) {
        for panel in self.offered.clone() {
            let mut shown = self.visible && self.is_open(panel);
            if ui.checkbox(&mut shown, panel.title()).changed() {
                if !std::mem::replace(&mut self.visible, true) {
                    self.closed.clone_from(&self.offered);
                }
                self.set_open(panel, shown);
            }
        }
    }

    fn toggle(&mut self) {
        let all_closed = !self.offered.iter().any(|&panel| self.is_open(panel));
        self.visible = !self.visible || all_closed;
        if all_closed {
            self.closed.clear();
        }
    }

    fn show_windows(&mut self, ui: &Ui, sources: Sources<'_>) {
        let mut load = Load::default();
        if let Some((crowd, renderer)) = sources.crowd {
            let stats = renderer.stats();
            load.add_crowd(&stats);
            self.window(ui, Panel::Crowd, |panels, ui| panels.crowd.show(ui, crowd, &stats));
            self.window(ui, Panel::Switches, |panels, ui| {
                panels.switches.show(ui, crowd, renderer);
                ui.menu_button("Panels", |ui| panels.menu(ui));
            });
        }
        #[cfg(feature = "sprite")]
        if let Some((renderer, atlas)) = sources.sprites {
            let stats = renderer.stats();
            load.add_sprites(&stats);
            self.window(ui, Panel::Sprites, |panels, ui| {
                panels.sprites.show(ui, &stats, atlas, &sources.draw_lists);
            });
        }
        #[cfg(feature = "scatter")]
        if let Some(scatter) = sources.scatter {
            let stats = scatter.stats();
            load.add_scatter(&stats);
            self.window(ui, Panel::Scatter, |_, ui| crate::scatter::show(ui, scatter, &stats));
        }
        self.window(ui, Panel::Frame, |panels, ui| panels.frame.show(ui, &load));
    }

    fn window(&mut self, ui: &Ui, panel: Panel, contents: impl FnOnce(&mut Self, &mut Ui)) {
        let (room, place) = (ui.available_rect_before_wrap(), panel.first_place());
        let was_open = self.is_open(panel);
        let mut open = was_open;
        Window::new(egui::RichText::new(panel.title()).text_style(egui::TextStyle::Body).strong())
            .id(Id::unique(("throng_egui", panel)))
            .open(&mut open)
            .pivot(place)
            .default_pos(place.pos_in_rect(&room.shrink(MARGIN)))
            .constrain_to(room)
            .default_width(WIDTH)
            .resizable(false)
            .show(ui.ctx(), |ui| {
                ui.set_width(WIDTH);
                contents(self, ui);
            });
        if open != was_open {
            self.set_open(panel, open);
        }
    }
}
