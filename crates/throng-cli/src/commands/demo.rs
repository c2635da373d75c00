//! `throng demo`.

use anyhow::Result;
use throng_app::Gpu;
use throng_demo::{Cast, Demo, Quality};

use crate::output::{Report, note};
use crate::source::{Source, not_negative, tick_rate_from};
use crate::window::{Display, Options, WindowArgs, run_offscreen};

/// Where there is no window to watch in, the picture is of the armies' clash.
const PICTURE_SECONDS: f32 = 42.0;
/// Enough for the grass to stream in.
const PICTURE_FRAMES: u64 = 12;
/// In longer ticks, soldiers would run through each other.
const LEAST_TICK_HZ: f32 = 10.0;

/// What `demo` and `bench demo` share.
#[derive(clap::Args)]
pub struct BattleArgs {
    /// Soldiers in both armies, each with a sword and a shield [default: to suit the adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    count: Option<u32>,
    /// Start this many seconds into the battle
    #[arg(long, value_name = "T", value_parser = battle_seconds)]
    time: Option<f32>,
    /// Simulate this many times a second, and draw the moments in between [default: 20]
    #[arg(long, value_name = "HZ", value_parser = tick_rate_from(LEAST_TICK_HZ))]
    tick_rate: Option<f32>,
    /// Start at night, with torches
    #[arg(long)]
    night: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = crate::scene::parse_size)]
    pub size: [u32; 2],
    /// Samples for each pixel
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub msaa: u32,
    /// Use WebGPU's default limits and no optional feature
    #[arg(long)]
    pub baseline: bool,
}

impl BattleArgs {
    pub fn start(&self, gpu: &Gpu, default_seconds: f32) -> Result<Demo> {
        let suiting = Quality::suiting(&gpu.adapter.get_info());
        let count = self.count.map_or(suiting.count, |count| count as usize);
        let tick_rate = self.tick_rate.unwrap_or(suiting.tick_rate);
        let mut demo = Demo::new(
            gpu,
            &Quality { count, tick_rate, msaa: self.msaa, ..suiting },
            self.time.unwrap_or(default_seconds).into(),
            load_cast,
        )?;
        demo.set_night(self.night)?;
        Ok(demo)
    }
}

pub fn load_cast() -> Result<Cast> {
    let load = |name: &str| Source::new(format!("builtin:{name}")).load();
    Ok(Cast {
        soldier: load("varied-soldier")?,
        sword: load("sword")?,
        shield: load("shield")?,
        torch: load("torch")?,
    })
}

fn battle_seconds(text: &str) -> Result<f32, &'static str> {
    not_negative(text)
        .ok()
        .filter(|&seconds| seconds <= 3600.0)
        .ok_or("expected seconds from 0 to 3600")
}

#[derive(clap::Args)]
#[command(mut_arg("msaa", |msaa| msaa.default_value("4")))]
pub struct Args {
    #[command(flatten)]
    battle: BattleArgs,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn run(Args { battle, window }: &Args) -> Result<Report> {
    let BattleArgs { size, msaa, baseline, .. } = *battle;
    let mut options =
        Options { title: "Throng".into(), size, msaa, baseline, args: window.clone() };
    match Display::connect() {
        Ok(display) => display.run(&options, |gpu| battle.start(gpu, 0.0)),
        Err(cause) => {
            note(&format!("{cause}, so the battle is drawn into a file"));
            options.args.screenshot.get_or_insert("demo.png".into());
            options.args.frames.get_or_insert(PICTURE_FRAMES);
            run_offscreen(&options, |gpu| battle.start(gpu, PICTURE_SECONDS))
        }
    }
}
