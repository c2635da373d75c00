//! The event loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use egui::ViewportCommand;
use throng_app::{App, Gpu, Painter};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::surface::Surface;
use super::{NoDisplay, Options};
use crate::output::Report;

/// How soon a window that could not be drawn is tried again.
const RETRY_AFTER: Duration = Duration::from_millis(50);
/// The most of the screen's width and height that a new window takes.
const SCREEN_SHARE: f64 = 0.9;

/// The screen that a window can open on. A program can connect only once.
pub struct Display(EventLoop<()>);

impl Display {
    pub fn connect() -> Result<Self, NoDisplay> {
        #[cfg(target_os = "linux")]
        check_x11()?;
        EventLoop::new().map(Self).map_err(|error| {
            // The cause comes after a place in winit's source.
            let text = error.to_string();
            let cause = text.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
            NoDisplay(cause.map_or(&*text, |(_, cause)| cause).into())
        })
    }

    /// Opens a window, has `start` make the app, and runs it until it closes.
    pub fn run<A: App>(
        self,
        options: &Options,
        start: impl FnOnce(&Gpu) -> Result<A>,
    ) -> Result<Report> {
        let mut shell = Shell { options, start: Some(start), open: None, outcome: None };
        self.0.run_app(&mut shell).context("the display has gone")?;
        shell.outcome.unwrap_or_else(|| Err(anyhow!("the window never opened")))
    }
}

#[cfg(target_os = "linux")]
fn check_x11() -> Result<(), NoDisplay> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let cause = if cfg!(feature = "wayland") && is_set("WAYLAND_DISPLAY") {
        return Ok(());
    } else if !is_set("DISPLAY") {
        "DISPLAY is not set"
    } else if xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        // winit would panic.
        "libxkbcommon-x11 is missing; Debian and Ubuntu have it in libxkbcommon-x11-0"
    } else {
        return Ok(());
    };
    Err(NoDisplay(cause.into()))
}

struct Shell<'a, A, F> {
    options: &'a Options,
    start: Option<F>,
    open: Option<OpenWindow<A>>,
    outcome: Option<Result<Report>>,
}

impl<A: App, F: FnOnce(&Gpu) -> Result<A>> ApplicationHandler for Shell<'_, A, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(start) = self.start.take() else { return };
        match OpenWindow::new(event_loop, self.options, start) {
            Ok(open) => self.open = Some(open),
            Err(error) => {
                self.outcome = Some(Err(error));
                event_loop.exit();
            }
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        if let Some(open) = &mut self.open {
            open.surface.lose();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        let handled = open.handle(&event);
        if handled.is_err() || open.is_closing {
            self.outcome = self
                .open
                .take()
                .map(|open| handled.and_then(|()| self.options.finish(&open.painter)));
            event_loop.exit();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(open) = &self.open else { return };
        if Instant::now() < open.next_frame {
            event_loop.set_control_flow(ControlFlow::WaitUntil(open.next_frame));
        } else {
            event_loop.set_control_flow(ControlFlow::Wait);
            open.window.request_redraw();
        }
    }
}

struct OpenWindow<A> {
    surface: Surface,
    painter: Painter<A>,
    input: egui_winit::State,
    window: Arc<Window>,
    next_frame: Instant,
    /// It closes after this many frames.
    frame_limit: Option<u64>,
    is_closing: bool,
}

impl<A: App> OpenWindow<A> {
    fn new(
        event_loop: &ActiveEventLoop,
        options: &Options,
        start: impl FnOnce(&Gpu) -> Result<A>,
    ) -> Result<Self> {
        let [mut width, mut height] = options.size.map(f64::from);
        let monitor = event_loop.primary_monitor().or(event_loop.available_monitors().next());
        if let Some(monitor) = monitor.filter(|monitor| monitor.size().width > 0) {
            let screen: LogicalSize<f64> = monitor.size().to_logical(monitor.scale_factor());
            width = width.min(SCREEN_SHARE * screen.width);
            height = height.min(SCREEN_SHARE * screen.height);
        }
        let attributes = Window::default_attributes()
            .with_title(&options.title)
            .with_inner_size(LogicalSize::new(width, height));
        let window = event_loop.create_window(attributes).context("cannot open a window")?;
        let window = Arc::new(window);
        let (surface, gpu) = Surface::new(Arc::clone(&window), options.baseline)?;
        let max_side_px = gpu.device.limits().max_texture_dimension_2d as usize;
        let painter = options.painter(gpu, start)?;
        let input = egui_winit::State::new(
            painter.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(max_side_px),
        );
        Ok(Self {
            surface,
            painter,
            input,
            window,
            next_frame: Instant::now(),
            frame_limit: options.args.frames,
            is_closing: false,
        })
    }

    /// A new size or scale factor needs nothing here: each frame asks the window for both.
    fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::CloseRequested => self.is_closing = self.painter.app.may_close(),
            WindowEvent::Destroyed => self.is_closing = true,
            _ => _ = self.input.on_window_event(&self.window, event),
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        let (device, queue) = (self.painter.gpu.device.clone(), self.painter.gpu.queue.clone());
        let max_side_px = device.limits().max_texture_dimension_2d;
        let size_px = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(max_side_px));
        let is_hidden = size_px.contains(&0) || self.window.is_minimized() == Some(true);
        let frame =
            if is_hidden { None } else { self.surface.acquire(&self.painter.gpu, size_px)? };
        let Some(frame) = frame else {
            self.next_frame = Instant::now() + RETRY_AFTER;
            return Ok(());
        };

        let mut input = self.input.take_egui_input(&self.window);
        // The window may have changed its size again while we waited for the surface.
        let pixels_per_point = egui_winit::pixels_per_point(&self.painter.context, &self.window);
        let size = egui::Vec2::from(size_px.map(|side| side as f32)) / pixels_per_point;
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let (requests, _) = self.painter.paint(input, size_px, |encoder, picture| {
            self.surface.copy(&device, encoder, picture, &frame);
        })?;
        self.window.pre_present_notify();
        queue.present(frame);

        self.input.handle_platform_output(&self.window, requests.platform);
        self.is_closing = self.frame_limit.is_some_and(|limit| self.painter.frame_count() >= limit);
        for command in requests.commands {
            match command {
                ViewportCommand::Close => self.is_closing = true,
                ViewportCommand::Title(title) => self.window.set_title(&title),
                _ => {}
            }
        }
        Ok(())
    }
}
