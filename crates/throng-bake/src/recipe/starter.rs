//! Writes a commented recipe that changes nothing, for a user to edit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use throng_asset::data::{AlphaMode, ClipData, MAX_MORPH_CONTROLS, MaterialData, Metadata};

use super::{Recipe, is_recipe};
use crate::source::{Morph, Source};
use crate::storage::Storage;
use crate::{BakeError, BakeErrorKind, BakeOptions};

/// A commented recipe for a `.glb`, `.gltf` or `.fbx` file, to be saved in the same folder.
///
/// It lists the source's clips, parts and materials, and holds the options. Unedited, it bakes the
/// same model as the source does with those options, but turns a VRM 0 avatar to face +Z.
/// A recipe that is already there is not read.
pub fn starter_recipe(
    source_path: impl AsRef<Path>,
    options: &BakeOptions,
) -> Result<String, BakeError> {
    let path = source_path.as_ref();
    if is_recipe(path) {
        let cause = "it is a recipe already; a starter is written from a .glb, .gltf or .fbx file";
        return Err(BakeErrorKind::Setting(cause.into()).in_file(path));
    }
    let (recipe, progress) = (Recipe::plain(path, &options.storage), options.start_progress());
    let inputs = recipe.import(options)?;
    let (general, morphs) = (general(&recipe, &inputs.source, options)?, morphs(&inputs.source));
    let job = recipe.job(inputs, options)?;
    let artist_levels = job.layout.levels.len();
    let meta = job.bake_source_levels(&progress).map_err(|error| error.in_file(path))?.0.meta;

    let mut sections = vec![general + &morphs, parts(&meta), levels(&recipe, artist_levels)];
    sections.push(sockets(&meta, options));
    sections.push(masks(&meta));
    sections.extend(materials(&meta));
    sections.push(variety(&meta));
    sections.extend((!meta.clips.is_empty()).then(|| CLIP_HELP.to_string()));
    sections.extend((0..meta.clips.len()).map(|index| clip(&meta.clips, index)));
    Ok(sections.join("\n"))
}

const CLIP_HELP: &str = r#"# Clips. Each [[clip]] may also have:
#   from = "Take 001"        the source's clip, by name or index; `name` then renames it.
#                            Several may be cut from one.
#   start = 0.5              trims it, in the source's seconds. It then plays from 0.
#   end = 1.5
#   skip = true              leaves it out.
#   fps = 30
#   mirror = true            swaps left and right.
#   ground_speed = 1.4       of a clip that walks on the spot, in place of the measured one.
#   root_motion = true       takes its horizontal travel out and hands it to the game.
#   root_motion = { turn = true, vertical = true, node = "Hips" }
#   events = [{ name = "footstep", time = 0.25, int = 0, float = 1.0, string = "left" }]
"#;

fn general(recipe: &Recipe, source: &Source, options: &BakeOptions) -> Result<String, BakeError> {
    let path = recipe.source_path();
    let clip_files = options
        .clip_files
        .iter()
        .map(|file| Ok(quoted(&written_path(file, path, &recipe.storage)?)));
    let clip_files = clip_files.collect::<Result<Vec<_>, BakeError>>()?.join(", ");
    let setting = |key: &str, given: Option<String>, example: String| match given {
        Some(value) => format!("{key} = {value}"),
        None => format!("# {key} = {example}"),
    };
    let number = |x: f32| format!("{x:?}");
    Ok(format!(
        r#"# A Throng recipe. Paths are relative to this file. Uncomment a line to change a setting.
source = {source}

# More clips, from files, folders or patterns such as "clips/*.fbx".
{clips_from}
{name_clips_after_files}
# Whether those are fitted to this skeleton: "auto", "always" or "never".
{retarget}
# Joints that the bake has paired wrongly or not at all: this model's, and the one that it follows.
#   joint_pairs = {{ head = "mixamorig:Head" }}
# More parts, from other files on the same rig.
#   parts_from = ["helmets.glb"]

# Bake only the clips listed below, in their order here.
# only_listed_clips = true

# How far a vertex may stray from the source, as a share of the model's diagonal.
{max_error}
# A fixed frame rate, in place of frames chosen by that error.
{fps}

# scale = 1.0
# Where the source faces: "+z", "-z", "+x", "-x" or degrees about +Y. It is turned to face +Z.
{facing}
# vertex_colors = true
# Larger textures are scaled down to this side.
{texture_size}
# Nodes whose names start with this become sockets.
# socket_prefix = {prefix}
# Nodes that the game turns, if they are not joints of a skin and no clip moves them.
# turnable = []
"#,
        source = quoted(&path.file_name().unwrap_or_default().to_string_lossy()),
        clips_from = setting(
            "clips_from",
            (!clip_files.is_empty()).then(|| format!("[{clip_files}]")),
            r#"["more-clips.glb"]"#.into()
        ),
        name_clips_after_files = setting(
            "name_clips_after_files",
            options.names_clips_after_files.then(|| "true".into()),
            "true".into()
        ),
        retarget = setting(
            "retarget",
            options.retarget.map(|when| quoted(&when.to_string())),
            quoted("auto")
        ),
        facing = setting("facing", source.faces_back.then(|| quoted("-z")), quoted("+z")),
        max_error = setting(
            "max_error",
            options.max_error.map(number),
            number(BakeOptions::DEFAULT_MAX_ERROR)
        ),
        fps = setting("fps", options.fps.map(number), "30".into()),
        texture_size = setting(
            "texture_size",
            options.texture_side.map(|side| side.to_string()),
            throng_asset::data::MAX_TEXTURE_SIDE.to_string()
        ),
        prefix = quoted(&recipe.socket_prefix),
    ))
}

fn morphs(source: &Source) -> String {
    let names = BTreeSet::from_iter(source.morphs.iter().map(Morph::label));
    if names.is_empty() {
        return String::new();
    }
    let names: String = names.iter().map(|name| format!("    # {},\n", quoted(name))).collect();
    format!(
        "\n# Morph targets that the game sets for each unit: up to {MAX_MORPH_CONTROLS}.\nsettable_morphs = [\n{names}]\n"
    )
}

fn parts(meta: &Metadata) -> String {
    let names: String =
        meta.parts.iter().map(|name| format!("    # {},\n", quoted(name))).collect();
    format!("# Parts to leave out of the bake.\nleave_out = [\n{names}]\n")
}

fn levels(recipe: &Recipe, artist_levels: usize) -> String {
    let settings = recipe.levels.settings;
    let mut text = format!(
        "[levels]\n\
         # The automatic chain: each level keeps `ratio` of the triangles of the one before.\n\
         # automatic = true\n# max_levels = {}\n# min_triangles = {}\n# ratio = {:?}\n",
        settings.max_levels, settings.min_triangles, settings.ratio
    );
    if artist_levels > 1 {
        let shares: Vec<f32> = (1..artist_levels.min(settings.max_levels))
            .map(|level| 0.5_f32.powi(level as i32 + 1))
            .collect();
        text += &format!(
            "# The source's own coarser meshes, and the share of the view's height at which each starts.\n\
             # artist = true\n# screen_shares = {shares:?}\n"
        );
    }
    text
}

fn sockets(meta: &Metadata, options: &BakeOptions) -> String {
    let mut text = String::from("# Sockets, for attachments. Any node can be one.\n");
    text += &format!(
        "# [[socket]]\n# node = {}\n# name = \"weapon\"\n\
         # translation = [0.0, 0.0, 0.0]  # along the node's axes, in the baked model's units\n\
         # rotation = [0.0, 0.0, 0.0]  # degrees about X, then Y, then Z\n\
         # axes = \"model\"  # upright and facing forward at rest, in place of the node's axes\n",
        example_joint(meta)
    );
    for socket in &meta.sockets {
        let is_a_node = meta.nodes[socket.node as usize].name == socket.name;
        text += &if options.sockets.contains(&socket.name) && is_a_node {
            format!("\n[[socket]]\nnode = {}\n", quoted(&socket.name))
        } else {
            format!("# By its prefix, {} is one already.\n", quoted(&socket.name))
        };
    }
    text
}

fn example_joint(meta: &Metadata) -> String {
    let mut names = meta.bones.iter().rev().map(|bone| &*meta.nodes[bone.node as usize].name);
    quoted(names.find(|name| !name.is_empty()).unwrap_or("Hand"))
}

fn masks(meta: &Metadata) -> String {
    let mut text = format!(
        "# Masks, for layers. Each joint stands for all below it too. A mask may also have:\n\
         #   except = [\"Head\"]            leaves joints out again.\n\
         #   weights = {{ Spine = 0.5 }}    takes a share of the layer.\n\
         # [[mask]]\n# name = \"upper_body\"\n# joints = [{}]\n# The joints are:\n",
        example_joint(meta)
    );
    let mut carries = vec![false; meta.nodes.len()];
    meta.bones.iter().for_each(|bone| carries[bone.node as usize] = true);
    for (index, node) in meta.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            carries[parent as usize] |= carries[index];
        }
    }
    let mut depths: Vec<usize> = Vec::with_capacity(meta.nodes.len());
    for (node, carries) in meta.nodes.iter().zip(carries) {
        let depth = node.parent.map_or(0, |parent| depths[parent as usize]);
        depths.push(depth + usize::from(!node.name.is_empty()));
        if carries && !node.name.is_empty() {
            text += &format!("#   {}{}\n", " ".repeat(depth.min(40)), quoted(&node.name));
        }
    }
    text
}

fn materials(meta: &Metadata) -> impl Iterator<Item = String> {
    let is_first = |own: &&MaterialData| {
        meta.materials
            .iter()
            .find(|it| it.name == own.name)
            .is_some_and(|first| std::ptr::eq(first, *own))
    };
    meta.materials.iter().filter(is_first).enumerate().map(
        |(index, MaterialData { name, metallic, roughness, alpha_mode, double_sided, .. })| {
            let entry = format!("[[material]]\nname = {}\n", quoted(name));
            if index > 0 {
                return entry;
            }
            let alpha = match alpha_mode {
                AlphaMode::Opaque => "opaque",
                AlphaMode::Mask(_) => "mask",
                AlphaMode::Blend => "blend",
            };
            format!(
                "# Materials. What is not set here stays as the source has it.\n{entry}\
             # color = \"#ffffff\"\n# texture = \"other.png\"\n\
             # team_color = 1.0  # how strongly a unit's team colour shows on it\n\
             # metallic = {metallic:?}\n# roughness = {roughness:?}\n\
             # emissive = \"#000000\"\n# unlit = false\n\
             # alpha = \"{alpha}\"\n# double_sided = {double_sided}\n"
            )
        },
    )
}

fn variety(meta: &Metadata) -> String {
    let (part, material) =
        (quoted(&meta.parts[meta.parts.len() - 1]), quoted(&meta.materials[0].name));
    let variants = meta
        .skins
        .iter()
        .map(|skin| format!("# The source has the skin {}.\n", quoted(&skin.name)));
    let variants: String = variants.collect();
    format!(
        r##"# Regions, up to four, which each unit can colour. "team" takes its team's colour.
# Each of these keys narrows the choice, and entries of one name add up.
# [[region]]
# name = "team"
# parts = [{part}]
# materials = [{material}]
# near = "#c83038"  # only what is painted in about this colour
#   mask = "mask.png"  # only where this image is white
# colors = ["#802020", "#204080"]  # for units that are dressed at random

# Skins: other materials for the same meshes, with the keys of [[material]].
{variants}# [[skin]]
# name = "night"
# material = [{{ name = {material}, color = "#404060" }}]

# Outfits: parts that are alternatives, of which a unit shows one.
# [[outfit]]
# name = "gear"
# options = [{part}, {{ name = "none" }}]
"##
    )
}

fn clip(clips: &[ClipData], index: usize) -> String {
    let ClipData { name, looping, duration, events, .. } = &clips[index];
    let mut text = format!("[[clip]]  # {duration:.3} s\n");
    if name.is_empty() || clips[..index].iter().any(|earlier| earlier.name == *name) {
        text += &format!("from = {index}\n");
    }
    text += &format!("name = {}\nloop = {looping}\n", quoted(name));
    for event in events {
        text += &format!(
            "# The source gives it the event {} at {} s.\n",
            quoted(&event.name),
            event.time
        );
    }
    text
}

/// A TOML string on one line, which is safe in a comment too.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// How a recipe in the same folder as `neighbor` names `file`.
pub(super) fn written_path(
    file: &Path,
    neighbor: &Path,
    storage: &Storage,
) -> Result<String, BakeError> {
    let relative = relative_path(file, neighbor, storage)
        .map_err(|error| BakeErrorKind::Io(error).in_file(file))?;
    let written = relative.to_string_lossy().replace('\\', "/");
    Ok(if written.is_empty() { ".".into() } else { written })
}

/// The way to `file` from the folder that holds `neighbor`.
fn relative_path(file: &Path, neighbor: &Path, storage: &Storage) -> std::io::Result<PathBuf> {
    let folder = storage.canonical(&neighbor.parent().unwrap_or(Path::new("")).join("."))?;
    let file = storage.resolved(file)?;
    let found = folder
        .ancestors()
        .enumerate()
        .find_map(|(ups, above)| Some((ups, file.strip_prefix(above).ok()?)));
    Ok(match found {
        Some((ups, rest)) => std::iter::repeat_n(Path::new(".."), ups).chain([rest]).collect(),
        None => file,
    })
}
