//! An app in a window or on a canvas, with its input and its frames.

mod surface;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use egui::ViewportCommand;
use web_time::Instant;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::Window;

use crate::{App, InFlight, Painter};
pub use surface::Surface;

/// How soon a window that could not be drawn is tried again.
const RETRY_AFTER: Duration = Duration::from_millis(50);
/// A browser would let a slow GPU fall further and further behind.
const MOST_FRAMES_IN_FLIGHT: usize = 2;

pub struct AppWindow<A> {
    pub surface: Surface,
    pub painter: Painter<A>,
    pub is_closing: bool,
    input: egui_winit::State,
    window: Arc<Window>,
    next_frame: Instant,
    in_flight: VecDeque<InFlight>,
}

impl<A: App> AppWindow<A> {
    pub fn new(surface: Surface, painter: Painter<A>) -> Self {
        let window = Arc::clone(&surface.window);
        let input = egui_winit::State::new(
            painter.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(painter.gpu.device.limits().max_texture_dimension_2d as usize),
        );
        let (next_frame, in_flight) = (Instant::now(), VecDeque::new());
        Self { surface, painter, is_closing: false, input, window, next_frame, in_flight }
    }

    /// Asks for the next frame, or for a wake-up when that is due.
    pub fn schedule(&self, event_loop: &ActiveEventLoop) {
        if Instant::now() < self.next_frame {
            event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
        } else {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.window.request_redraw();
        }
    }

    /// A new size or scale factor needs nothing here: each frame asks the window for both.
    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::CloseRequested => self.is_closing = self.painter.app.may_close(),
            WindowEvent::Destroyed => self.is_closing = true,
            _ => _ = self.input.on_window_event(&self.window, event),
        }
        Ok(())
    }

    fn redraw(&mut self) -> Result<()> {
        self.painter.gpu.check()?;
        self.in_flight.retain_mut(InFlight::is_awaited);
        if self.in_flight.len() >= MOST_FRAMES_IN_FLIGHT {
            return Ok(());
        }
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
        let (requests, submission) = self.painter.paint(input, size_px, |encoder, picture| {
            self.surface.copy(&device, encoder, picture, &frame);
        })?;
        self.in_flight.push_back(InFlight::new(submission, &self.painter.gpu));
        self.window.pre_present_notify();
        queue.present(frame);

        self.input.handle_platform_output(&self.window, requests.platform);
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
