//! Apps that are stepped by hand.

use std::time::{Duration, Instant};

use bevy::app::{PluginGroupBuilder, PluginsState};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_throng::prelude::*;

pub const FRAME_SECONDS: f32 = 0.05;

pub fn windowless() -> PluginGroupBuilder {
    let window =
        WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() };
    DefaultPlugins.set(window).disable::<WinitPlugin>().disable::<LogPlugin>()
}

pub fn without_gpu() -> PluginGroupBuilder {
    let render_creation = WgpuSettings { backends: None, ..default() }.into();
    windowless().set(RenderPlugin { render_creation, ..default() })
}

pub fn start<M>(plugins: impl bevy::app::Plugins<M>, throng: ThrongPlugin) -> App {
    let mut app = App::new();
    app.add_plugins(plugins).add_plugins(throng);
    finish(app)
}

pub fn finish(mut app: App) -> App {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app.update();
    app
}

pub fn run(app: &mut App, frames: usize) {
    for _ in 0..frames {
        app.update();
        assert_eq!(app.should_exit(), None);
    }
}

#[track_caller]
pub fn run_until(app: &mut App, mut is_done: impl FnMut(&mut App) -> bool) {
    let started = Instant::now();
    while !is_done(app) {
        assert!(started.elapsed() < Duration::from_secs(600), "it never came about");
        run(app, 1);
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn crowd(app: &App) -> &ThrongCrowd {
    app.world().resource()
}

pub fn with_units<T>(app: &mut App, act: impl FnOnce(&mut Units) -> T) -> T {
    let mut state = bevy::ecs::system::SystemState::<Units>::new(app.world_mut());
    act(&mut state.get_mut(app.world_mut()).unwrap())
}
