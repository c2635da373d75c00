//! The event loop of an app on a canvas.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use js_sys::{Function, Promise};
use throng_app::{App, AppWindow, Gpu, Pace, Painter, Surface};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlCanvasElement;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowId};

use crate::screen::show_failure;

/// Has `start` make an app, and leaves that running. A module can do so once.
pub async fn run_on_canvas<A: App + 'static>(
    canvas: HtmlCanvasElement,
    msaa: u32,
    start: impl FnOnce(&Gpu) -> Result<A>,
) -> Result<()> {
    let shared = Rc::new(RefCell::new(Shared { window: None, open: None }));
    let mut wake = None;
    let resumed = Promise::new(&mut |resolve, _| wake = Some(resolve));
    let event_loop = EventLoop::new().map_err(|error| anyhow!("{error}"))?;
    event_loop
        .spawn_app(Shell { request: wake.map(|wake| (canvas, wake)), shared: shared.clone() });
    _ = JsFuture::from(resumed).await;

    let window = shared.borrow_mut().window.take();
    let window = Arc::new(window.ok_or_else(|| anyhow!("the canvas cannot be used"))?);
    let (surface, gpu) = Surface::new(Arc::clone(&window), false).await?;
    let painter = Painter::new(gpu, msaa, Pace::RealTime, start)?;
    shared.borrow_mut().open = Some(AppWindow::new(surface, painter));
    window.request_redraw();
    Ok(())
}

struct Shared<A> {
    /// Only the event loop can make it, and only outside that can a device be awaited.
    window: Option<Window>,
    open: Option<AppWindow<A>>,
}

struct Shell<A> {
    /// The canvas to make a window of, and what to call then.
    request: Option<(HtmlCanvasElement, Function)>,
    shared: Rc<RefCell<Shared<A>>>,
}

impl<A: App> ApplicationHandler for Shell<A> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((canvas, wake)) = self.request.take() else { return };
        // The page chooses which keys to keep from the browser.
        let attributes =
            Window::default_attributes().with_canvas(Some(canvas)).with_prevent_default(false);
        self.shared.borrow_mut().window = event_loop.create_window(attributes).ok();
        _ = wake.call0(&JsValue::NULL);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let open = &mut self.shared.borrow_mut().open;
        if let Some(Err(error)) = open.as_mut().map(|open| open.handle(&event)) {
            *open = None;
            show_failure(&format!("{error:#}"));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.shared.borrow().open.iter().for_each(|open| open.schedule(event_loop));
    }
}
