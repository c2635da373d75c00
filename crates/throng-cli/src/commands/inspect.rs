//! `throng inspect`.

use anyhow::Result;
use serde_json::{Value, json};
use throng::{Clip, Level, Model, ModelMemory, ModelSizes, wgpu};
use throng_app::bytes_in_words;

use crate::output::{Report, number, one_line};
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  throng inspect Knight.throng
  throng inspect Knight.glb --max-error 0.002   What a bake would give, without writing it
  throng inspect builtin:soldier --json";

/// The JSON key, the label and the features of each kind of GPU.
const DEVICES: [(&str, &str, wgpu::Features); 3] = [
    ("bc", "GPU with BC", wgpu::Features::TEXTURE_COMPRESSION_BC),
    ("etc2", "GPU with ETC2", wgpu::Features::TEXTURE_COMPRESSION_ETC2),
    ("rgba8", "other GPU", wgpu::Features::empty()),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

pub fn run(args: &Args) -> Result<Report> {
    Ok(describe(&args.source.load()?, args.source.is_baked()))
}

/// A bake has printed its warnings already, so they are left out of the text unless asked for.
pub fn describe(model: &Model, list_warnings: bool) -> Report {
    let (file, bounds) = (model.file_info(), model.bounds());
    let on_gpu = DEVICES.map(|(_, _, features)| ModelMemory::of(model, features));
    let mut lines = vec![
        format!(
            "{}: {}, format version {}",
            model.name(),
            bytes_in_words(file.total_bytes),
            file.format_version
        ),
        format!(
            "{} joints in {} frames; error {:.2}% of the diagonal of {:.4}",
            model.joint_count(),
            model.frame_count(),
            100.0 * model.max_error(),
            bounds.diagonal()
        ),
        format!("parts: {}", list(model.parts())),
        format!("sockets: {}", list(model.sockets())),
        format!("masks: {}", list(model.masks())),
        format!("settable morphs: {}", list(model.settable_morphs())),
        format!("materials: {}", list(model.materials())),
        format!("regions: {}", list(model.regions())),
        format!("skins: {}", list(model.skins())),
    ];
    let outfits =
        || model.outfits().enumerate().map(|(index, name)| (name, model.outfit_options(index)));
    lines.extend(outfits().map(|(name, options)| format!("outfit {name}: {}", list(options))));
    lines.push(String::new());
    lines.extend(size_table(file.sizes, model.sizes(), &on_gpu));
    lines.extend([
        String::new(),
        "level  triangles  vertices  weights   error    area  colour".into(),
    ]);
    lines.extend(model.levels().enumerate().map(level_line));
    if model.clips().len() > 0 {
        lines.extend([String::new(), " clip   seconds  frames  error  plays  name".into()]);
        lines.extend(model.clips().map(clip_line));
    }
    lines.extend(
        model.warnings().filter(|_| list_warnings).map(|warning| format!("warning: {warning}")),
    );

    lines.extend(model.notes().filter(|_| list_warnings).map(|note| format!("note: {note}")));

    let json = json!({
        "name": model.name(),
        "format_version": file.format_version,
        "bytes": file.total_bytes,
        "sizes": sizes_json(model.sizes()),
        "file_sizes": sizes_json(file.sizes),
        "gpu_sizes": DEVICES.iter().zip(on_gpu).map(|((key, ..), memory)| (*key, memory_json(memory))).collect::<Value>(),
        "joints": model.joint_count(),
        "frames": model.frame_count(),
        "max_error": number(model.max_error()),
        "bounds": {"min": bounds.min.to_array().map(number), "max": bounds.max.to_array().map(number)},
        "clips": model.clips().map(clip_json).collect::<Value>(),
        "sockets": model.sockets().collect::<Value>(),
        "masks": model.masks().collect::<Value>(),
        "settable_morphs": model.settable_morphs().collect::<Value>(),
        "joint_names": model.joints().filter(|name| !name.is_empty()).collect::<Value>(),
        "parts": model.parts().collect::<Value>(),
        "materials": model.materials().collect::<Value>(),
        "regions": model.regions().collect::<Value>(),
        "skins": model.skins().collect::<Value>(),
        "outfits": outfits().map(|(name, options)| json!({"name": name, "options": options.collect::<Value>()})).collect::<Value>(),
        "lods": model.levels().map(level_json).collect::<Value>(),
        "warnings": model.warnings().collect::<Value>(),
        "notes": model.notes().collect::<Value>(),
    });
    Report { text: lines.iter().map(|line| one_line(line) + "\n").collect::<String>() + "\n", json }
}

fn size_table(file: ModelSizes, loaded: ModelSizes, on_gpu: &[ModelMemory]) -> Vec<String> {
    let row = |label: &str, [meshes, bones, textures, tracks]: [String; 4]| {
        format!("{label:13} {meshes:>10} {bones:>13} {textures:>10} {tracks:>10}").trim_end().into()
    };
    let cells = |sizes: ModelSizes| {
        [sizes.mesh_bytes, sizes.bone_texture_bytes, sizes.texture_bytes, sizes.track_bytes]
            .map(bytes_in_words)
    };
    let gpu_row = |((_, label, _), memory): (&(_, &str, _), &ModelMemory)| {
        let [meshes, bones, textures] =
            [memory.mesh_bytes, memory.bone_texture_bytes, memory.texture_bytes]
                .map(bytes_in_words);
        row(label, [meshes, bones, textures, String::new()])
    };
    let heading = row("", ["meshes", "bone texture", "textures", "tracks"].map(String::from));
    let rows = [heading, row("on disk", cells(file)), row("loaded", cells(loaded))];
    rows.into_iter().chain(DEVICES.iter().zip(on_gpu).map(gpu_row)).collect()
}

fn sizes_json(sizes: ModelSizes) -> Value {
    json!({"meshes": sizes.mesh_bytes, "bone_texture": sizes.bone_texture_bytes, "tracks": sizes.track_bytes, "textures": sizes.texture_bytes})
}

fn memory_json(memory: ModelMemory) -> Value {
    json!({"meshes": memory.mesh_bytes, "bone_texture": memory.bone_texture_bytes, "textures": memory.texture_bytes})
}

fn list<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    if names.len() == 0 { "none".into() } else { names.collect::<Vec<&str>>().join(", ") }
}

fn level_line((index, level): (usize, Level<'_>)) -> String {
    let [red, green, blue] = level.color();
    let start =
        level.screen_share().map(|share| format!("  from {:.1}% of the screen", 100.0 * share));
    format!(
        "{index:5} {:10} {:9} {:8} {:6.2}% {:6.1}%  {red:.3} {green:.3} {blue:.3}{}",
        level.triangle_count(),
        level.vertex_count(),
        level.weight_count(),
        100.0 * level.error(),
        100.0 * level.area(),
        start.unwrap_or_default()
    )
}

fn level_json(level: Level<'_>) -> Value {
    json!({
        "triangles": level.triangle_count(),
        "vertices": level.vertex_count(),
        "weights": level.weight_count(),
        "error": number(level.error()),
        "area": number(level.area()),
        "color": level.color().map(number),
        "screen_share": level.screen_share().map(number),
    })
}

fn clip_line(clip: Clip<'_>) -> String {
    let plays = if clip.is_looping() { "loop" } else { "once" };
    let travel = if clip.has_root_motion() { "root motion" } else { "on the spot" };
    let travels = clip.has_root_motion() || clip.ground_speed() > 0.0;
    let speed = travels.then(|| format!("{travel} at {:.3} a second", clip.ground_speed()));
    let events = clip.events().map(|event| format!("{} at {:.3}", event.name(), event.time()));
    let notes: String = speed.into_iter().chain(events).map(|note| format!("; {note}")).collect();
    let name = if clip.name().is_empty() { "(unnamed)" } else { clip.name() };
    format!(
        "{:5} {:9.3} {:7} {:5.2}%   {plays}  {name}{notes}",
        clip.index(),
        clip.duration(),
        clip.frame_count(),
        100.0 * clip.error()
    )
}

fn clip_json(clip: Clip<'_>) -> Value {
    let events = clip.events().map(|event| {
        let payload = event.payload();
        json!({"name": event.name(), "time": number(event.time()), "int": payload.int, "float": number(payload.float), "string": payload.string})
    });
    json!({
        "name": clip.name(),
        "start": number(clip.first_key_time()),
        "duration": number(clip.duration()),
        "looping": clip.is_looping(),
        "frames": clip.frame_count(),
        "error": number(clip.error()),
        "root_motion": clip.has_root_motion(),
        "ground_speed": number(clip.ground_speed()),
        "events": events.collect::<Value>(),
    })
}
