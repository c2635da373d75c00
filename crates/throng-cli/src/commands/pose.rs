//! `throng pose`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throng::glam::{Mat4, Vec3};
use throng::wgpu::TextureFormat;
use throng::{
    Clip, Crowd, Model, Play, PlayMode, Renderer, RendererOptions, Transform, View, ViewId,
};

use crate::gpu::Gpu;
use crate::output::{Report, number, write_file};
use crate::source::{Source, check_level, find_clip, finite};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The clip, by name or else by index [default: the rest pose]
    #[arg(long)]
    clip: Option<String>,
    /// Clip time in seconds, clamped to the clip
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = finite, allow_hyphen_values = true)]
    time: f32,
    /// The level of detail
    #[arg(long, value_name = "K", default_value_t = 0)]
    lod: usize,
    /// Read the vertices back from the skinning shader
    #[arg(long)]
    gpu: bool,
    /// With --gpu, use WebGPU's default limits and no optional feature
    #[arg(long, requires = "gpu")]
    baseline: bool,
    /// Write the mesh to this file, in the source's space and units
    #[arg(long, value_name = "OUT")]
    obj: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Report> {
    let (model, path) = (args.source.load()?, &args.source.path);
    check_level(&model, path, args.lod)?;
    let clip = args.clip.as_ref().map(|key| find_clip(&model, path, key)).transpose()?;
    let seconds = args.time.clamp(0.0, clip.map_or(0.0, |clip| clip.duration()));
    let pose = clip.map_or(model.rest_pose(), |clip| clip.pose(seconds));
    let (level, mut positions) =
        model.levels().nth(args.lod).zip(pose.positions(args.lod)).context("no such level")?;
    if args.gpu {
        let root = pose.root();
        positions = skin_on_gpu(args, &model, clip, seconds)?
            .into_iter()
            .map(|position| root.transform_point3(position))
            .collect();
    }

    let (min, max) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &position| {
        (min.min(position), max.max(position))
    });
    let sockets: Vec<(&str, Mat4)> = model
        .sockets()
        .enumerate()
        .filter_map(|(index, name)| Some((name, pose.socket(index)?)))
        .collect();
    let mut text = format!(
        "{} vertices and {} triangles, from {min} to {max}\n",
        positions.len(),
        level.triangle_count()
    );
    text.extend(
        sockets
            .iter()
            .map(|(name, matrix)| format!("socket {name} at {}\n", matrix.w_axis.truncate())),
    );
    if let Some(obj) = &args.obj {
        let vertices = positions.iter().map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n"));
        let faces = level.triangles().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        write_file(obj, vertices.chain(faces).collect::<String>().as_bytes())?;
        text += &format!("wrote {}\n", obj.display());
    }
    let json = json!({
        "clip": clip.map(|clip| clip.index()),
        "time": number(seconds),
        "vertices": positions.len(),
        "triangles": level.triangle_count(),
        "bounds": {"min": min.to_array().map(number), "max": max.to_array().map(number)},
        "sockets": sockets.iter().map(|&(name, matrix)| (name, Value::from(matrix.to_cols_array().map(number)))).collect::<Value>(),
    });
    Ok(Report { text, json })
}

/// Poses a unit at the origin as a game would, and captures what would be drawn.
fn skin_on_gpu(
    args: &Args,
    model: &Model,
    clip: Option<Clip<'_>>,
    seconds: f32,
) -> Result<Vec<Vec3>> {
    let mut crowd = Crowd::new();
    let id = crowd.add_model(model.clone());
    let unit = crowd.spawn(id, Transform::IDENTITY)?;
    let clip = match clip {
        Some(clip) => crowd.clips(id)?.nth(clip.index()),
        None => None,
    };
    if let Some(clip) = clip {
        crowd.play(unit, Play::new(clip).mode(PlayMode::Once).speed(0.0))?;
        crowd.seek(unit, seconds)?;
    }

    let gpu = Gpu::new(args.baseline)?;
    let mut renderer = Renderer::new(
        &gpu.device,
        RendererOptions::new(TextureFormat::Rgba8UnormSrgb, TextureFormat::Depth32Float),
    )?;
    renderer.set_raster(throng::Raster::Hardware);
    let mut encoder = gpu.encoder();
    renderer.prepare(
        &gpu.device,
        &gpu.queue,
        &mut encoder,
        &crowd,
        &[View::new(ViewId(0), Mat4::IDENTITY, Mat4::IDENTITY, [1, 1])],
    )?;
    let capture =
        renderer.capture_mesh(&gpu.device, &gpu.queue, &mut encoder, &crowd, unit, args.lod)?;
    gpu.wait(gpu.submit(encoder)?)?;
    Ok(capture.positions().context("the GPU returned no vertices")?.to_vec())
}
