//! The event loop.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use throng_app::{App, AppWindow, Gpu, Surface};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use super::{NoDisplay, Options};
use crate::output::Report;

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
    open: Option<AppWindow<A>>,
    outcome: Option<Result<Report>>,
}

impl<A: App, F: FnOnce(&Gpu) -> Result<A>> ApplicationHandler for Shell<'_, A, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(start) = self.start.take() else { return };
        match open_window(event_loop, self.options, start) {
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
        let is_done = self.options.args.frames.is_some_and(|all| open.painter.frame_count() >= all);
        if handled.is_err() || open.is_closing || is_done {
            self.outcome = self
                .open
                .take()
                .map(|open| handled.and_then(|()| self.options.finish(&open.painter)));
            event_loop.exit();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.open.iter().for_each(|open| open.schedule(event_loop));
    }
}

fn open_window<A: App>(
    event_loop: &ActiveEventLoop,
    options: &Options,
    start: impl FnOnce(&Gpu) -> Result<A>,
) -> Result<AppWindow<A>> {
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
    let (surface, gpu) = pollster::block_on(Surface::new(Arc::new(window), options.baseline))?;
    Ok(AppWindow::new(surface, options.painter(gpu, start)?))
}
