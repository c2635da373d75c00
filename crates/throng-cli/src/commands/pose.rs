//! `throng pose`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throng::glam::{Mat4, Vec3};
use throng::wgpu::TextureFormat;
use throng::{
    Clip, Crowd, LayerPlay, Model, Play, PlayMode, Renderer, RendererOptions, Transform, UnitId,
    View, ViewId,
};
use throng_app::{check_level, find_clip, masked};

use crate::guard::{Kind, check_output, write_output};
use crate::output::{Report, number, one_line};
use crate::source::{Source, finite, share};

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
    /// Blend towards this second clip, joint by joint
    #[arg(long, value_name = "CLIP")]
    blend: Option<String>,
    /// The second clip's time in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = finite, allow_hyphen_values = true, requires = "blend")]
    blend_time: f32,
    /// The second clip's weight, from 0 to 1
    #[arg(long, value_name = "W", default_value_t = 0.5, value_parser = share, requires = "blend")]
    weight: f32,
    /// Let the second clip act only on this joint and those below it, or through the recipe's mask of this name
    #[arg(long, value_name = "NODE", requires = "blend")]
    mask: Option<String>,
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

/// A clip and a time within it.
#[derive(Clone, Copy)]
struct Moment<'a> {
    clip: Clip<'a>,
    seconds: f32,
}

impl<'a> Moment<'a> {
    fn find(
        model: &'a Model,
        path: &Path,
        key: Option<&str>,
        seconds: f32,
    ) -> Result<Option<Self>> {
        let clip = key.map(|key| find_clip(model, path, key)).transpose()?;
        Ok(clip.map(|clip| Self { clip, seconds: seconds.clamp(0.0, clip.duration()) }))
    }

    /// The travel and turn that were baked out of the pose.
    fn root(self) -> Mat4 {
        self.clip.pose(self.seconds).root()
    }
}

pub fn run(args: &Args) -> Result<Report> {
    if let Some(obj) = &args.obj {
        check_output(obj, Kind::Obj, &args.source.input_files())?;
    }
    let (model, path) = (args.source.load()?, &args.source.path);
    check_level(&model, path, args.lod)?;
    let level = model.levels().nth(args.lod).context("no such level")?;
    let first = Moment::find(&model, path, args.clip.as_deref(), args.time)?;
    let second = Moment::find(&model, path, args.blend.as_deref(), args.blend_time)?;
    let (crowd, unit) =
        pose_unit(args, &model, first, second).with_context(|| path.display().to_string())?;

    let mut root = first.map_or(Mat4::IDENTITY, Moment::root);
    if let Some(second) = second.filter(|_| args.mask.is_none()) {
        let [(_, turn, travel), (_, other_turn, other_travel)] =
            [root, second.root()].map(|root| root.to_scale_rotation_translation());
        root = Mat4::from_rotation_translation(
            turn.slerp(other_turn, args.weight),
            travel.lerp(other_travel, args.weight),
        );
    }
    let positions = if args.gpu {
        skin_on_gpu(args, &crowd, unit)?
    } else {
        crowd.posed_vertices(unit, args.lod)?
    };
    let positions: Vec<Vec3> =
        positions.into_iter().map(|point| root.transform_point3(point)).collect();

    let (min, max) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &position| {
        (min.min(position), max.max(position))
    });
    let sockets =
        model.sockets().map(|name| Ok((name, root * crowd.socket_transform(unit, name)?)));
    let sockets = sockets.collect::<Result<Vec<(&str, Mat4)>>>()?;
    let mut text = format!(
        "{} vertices and {} triangles, from {min} to {max}\n",
        positions.len(),
        level.triangle_count()
    );
    text.extend(sockets.iter().map(|(name, matrix)| {
        format!("socket {} at {}\n", one_line(name), matrix.w_axis.truncate())
    }));
    if let Some(obj) = &args.obj {
        let vertices = positions.iter().map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n"));
        let faces = level.triangles().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
        write_output(obj, Kind::Obj, vertices.chain(faces).collect::<String>().as_bytes())?;
        text += &format!("wrote {}\n", obj.display());
    }
    let json = json!({
        "clip": first.map(|first| first.clip.index()),
        "time": number(first.map_or(0.0, |first| first.seconds)),
        "vertices": positions.len(),
        "triangles": level.triangle_count(),
        "bounds": {"min": min.to_array().map(number), "max": max.to_array().map(number)},
        "sockets": sockets.iter().map(|&(name, matrix)| (name, Value::from(matrix.to_cols_array().map(number)))).collect::<Value>(),
    });
    Ok(Report { text, json })
}

/// Poses a unit at the origin as a game would.
fn pose_unit(
    args: &Args,
    model: &Model,
    first: Option<Moment<'_>>,
    second: Option<Moment<'_>>,
) -> Result<(Crowd, UnitId)> {
    let mut crowd = Crowd::new();
    let id = crowd.add_model(model.clone());
    let unit = crowd.spawn(id, Transform::IDENTITY)?;
    let clips: Vec<_> = crowd.clips(id)?.collect();
    let hold =
        |moment: Moment<'_>| Play::new(clips[moment.clip.index()]).mode(PlayMode::Once).speed(0.0);
    if let Some(first) = first {
        crowd.play(unit, hold(first))?;
        crowd.seek(unit, first.seconds)?;
    }
    match (second, &args.mask) {
        (Some(second), Some(name)) => {
            let layer = LayerPlay::new(hold(second)).weight(args.weight);
            crowd.play_layer(unit, 0, masked(layer, model, name))?;
            crowd.seek_layer(unit, 0, second.seconds)?;
        }
        (Some(second), None) => {
            crowd.crossfade(unit, hold(second), 1.0)?;
            crowd.seek(unit, second.seconds)?;
            crowd.advance(args.weight)?;
        }
        (None, _) => {}
    }
    Ok((crowd, unit))
}

/// Captures what would be drawn of a unit from close by.
fn skin_on_gpu(args: &Args, crowd: &Crowd, unit: UnitId) -> Result<Vec<Vec3>> {
    let gpu = crate::gpu::open(args.baseline)?;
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
        crowd,
        &[View::new(ViewId(0), Mat4::IDENTITY, Mat4::IDENTITY, [1, 1])
            .culling(false)
            .max_error(0.0)],
    )?;
    let capture =
        renderer.capture_mesh(&gpu.device, &gpu.queue, &mut encoder, crowd, unit, args.lod)?;
    crate::gpu::wait(&gpu, gpu.submit(encoder)?)?;
    Ok(capture.positions().context("the GPU returned no vertices")?.to_vec())
}
