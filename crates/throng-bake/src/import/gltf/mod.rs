//! Reads glTF 2.0 into a [`Source`], checking every index and number on the way.

mod accessor;
mod animation;
mod container;
mod document;
mod draco;
mod extras;
mod material;
mod meshopt;
mod morphs;
mod primitive;
mod scene;
mod specular;

use std::cell::Cell;
use std::path::PathBuf;

use super::Wanted;
use super::files::{Files, is_data_uri};
use crate::error::{Checked, ensure, list_names};
use crate::limits::{Budget, MAX_MESH_ELEMENTS, MAX_PRIMITIVES, MAX_VARIANTS};
use crate::parts::unique_names;
use crate::source::{Material, Mesh, Morph, Source};
use accessor::Reader;
use document::{Document, lookup};
use scene::{Hierarchy, SceneNode};

/// Extensions that are baked, or that leave nothing out when ignored.
const KNOWN_EXTENSIONS: [&str; 14] = [
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
    "MSFT_lod",
];

/// Extensions that change neither shape nor motion, and so can be ignored even where required.
const SHAPELESS_PREFIXES: [&str; 3] = ["KHR_materials_", "KHR_lights_punctual", "VRM"];

/// The buffers and images that a file refers to, whether they exist or not.
pub(super) fn referred_files(bytes: &[u8], files: Files<'_>) -> Vec<PathBuf> {
    let Ok((document, _)) = container::open(bytes) else { return Vec::new() };
    let buffers = document.buffers.iter().map(|buffer| &buffer.uri);
    let uris = buffers.chain(document.images.iter().map(|image| &image.uri)).flatten();
    uris.filter(|uri| !is_data_uri(uri)).filter_map(|uri| files.locate(uri).ok()).collect()
}

/// Reads a `.glb` or `.gltf` file.
pub(super) fn import(bytes: &[u8], files: Files<'_>, wanted: Wanted) -> Checked<Source> {
    let (document, binary_chunk) = container::open(bytes)?;
    let reader = Reader::new(&document, binary_chunk, files);
    let mut source =
        Source { faces_back: document.extensions.vrm_0.is_some(), ..Source::default() };
    let ignored = ignored_extensions(&document)?;
    let hierarchy = Hierarchy::read(&document)?;
    let with_pointers = animation::read_all(&reader, &hierarchy.new_index, &mut source)?;
    if !with_pointers.is_empty() {
        source.warnings.push(format!(
            "the channels of KHR_animation_pointer are not baked, in {}",
            with_pointers.join(", ")
        ));
    }
    let skins = document.skins.iter().enumerate().map(|(index, skin)| {
        hierarchy
            .read_skin(&reader, skin)
            .map_err(|error| error.within(format_args!("skin {index}")))
    });
    if wanted == Wanted::Clips {
        // They only give the bind pose, and a clip file may have been stripped of their data.
        source.skins = skins.flatten().collect();
    } else {
        source.skins = skins.collect::<Checked<_>>()?;
        if !ignored.is_empty() {
            source
                .warnings
                .push(format!("these glTF extensions are not baked: {}", list_names(ignored)));
        }
        read_meshes(&reader, &hierarchy, wanted, &mut source)?;
    }
    source.nodes = hierarchy.nodes;
    Ok(source)
}

/// The extensions that the bake goes without. Fails if the file needs one for its shape.
fn ignored_extensions(document: &Document) -> Checked<Vec<&str>> {
    let is_unknown = |name: &&str| !KNOWN_EXTENSIONS.contains(name);
    let required = document.extensions_required.iter().map(String::as_str).filter(is_unknown);
    let keeps_shape = |name: &str| SHAPELESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let needed: Vec<_> = required.clone().filter(|name| !keeps_shape(name)).collect();
    ensure!(
        needed.is_empty(),
        Unsupported,
        "it requires glTF extensions that the baker does not read: {}",
        list_names(needed)
    );
    let used = document.extensions_used.iter().map(String::as_str).filter(is_unknown);
    let mut ignored: Vec<_> = used.chain(required).collect();
    ignored.sort_unstable();
    ignored.dedup();
    Ok(ignored)
}

fn read_meshes(
    reader: &Reader<'_>,
    hierarchy: &Hierarchy,
    wanted: Wanted,
    source: &mut Source,
) -> Checked<()> {
    let document = reader.document;
    material::read_all(reader, source)?;
    let variants = document.extensions.variants.variants.iter().take(MAX_VARIANTS).enumerate();
    source.variants = unique_names(variants.map(|(index, variant)| match variant.name.as_str() {
        "" => format!("variant{index}"),
        name => name.into(),
    }));
    let importer = MeshImporter {
        reader,
        hierarchy,
        materials: &source.materials,
        morphs: &source.morphs,
        needs_morph: wanted.morphs(source),
        has_nan_weights: Cell::new(false),
        primitives: Budget::new(MAX_PRIMITIVES, "primitives and morph targets"),
        vertices: Budget::new(MAX_MESH_ELEMENTS, "vertices"),
        triangles: Budget::new(MAX_MESH_ELEMENTS, "triangles"),
    };
    let mut with_lines = Vec::new();
    for &scene_node in &hierarchy.scene_nodes {
        let node = &document.nodes[scene_node.file_index];
        if source.screen_shares.is_empty() && !node.extensions.alternatives.ids.is_empty() {
            let shares = serde_json::from_value(extras::field(&node.extras, "MSFT_screencoverage"));
            source.screen_shares = shares.unwrap_or_default();
            source.screen_shares.retain(|share| share.is_finite() && *share >= 0.0);
        }
        let Some(index) = node.mesh else { continue };
        let given = lookup(&document.meshes, index, "mesh")?;
        let name = [&node.name, &given.name].into_iter().find(|name| !name.is_empty());
        let name = name.cloned().unwrap_or_else(|| format!("mesh{index}"));
        let mesh = importer.read(scene_node, given, name.clone());
        let mesh = mesh.map_err(|error| error.within(format_args!("mesh {name:?}")))?;
        if importer.has_nan_weights.take() {
            source.warnings.push(format!(
                "mesh {name:?} has skin weights that are NaN, which count as no weight"
            ));
        }
        if given.primitives.iter().any(primitive::is_points_or_lines) {
            with_lines.push(name);
        }
        source.meshes.extend((!mesh.primitives.is_empty()).then_some(mesh));
    }
    let lines = list_names(with_lines.iter().map(String::as_str));
    ensure!(
        !source.meshes.is_empty(),
        Invalid,
        "its default scene has no triangles{}",
        match (with_lines.is_empty(), document.animations.is_empty()) {
            (false, _) => ", only points or lines",
            (true, false) => "; to use its animations, give it as a clip file of another model",
            (true, true) => "",
        }
    );
    if !with_lines.is_empty() {
        source.warnings.push(format!("points and lines are not baked; they are in {lines}"));
    }
    Ok(())
}

struct MeshImporter<'a> {
    reader: &'a Reader<'a>,
    hierarchy: &'a Hierarchy,
    materials: &'a [Material],
    morphs: &'a [Morph],
    needs_morph: Vec<bool>,
    has_nan_weights: Cell<bool>,
    primitives: Budget,
    vertices: Budget,
    triangles: Budget,
}

impl MeshImporter<'_> {
    fn read(&self, scene_node: SceneNode, mesh: &document::Mesh, name: String) -> Checked<Mesh> {
        let document = self.reader.document;
        let node = &document.nodes[scene_node.file_index];
        let skin = match node.skin {
            Some(skin) => Some((skin, lookup(&document.skins, skin, "skin")?.joints.len())),
            None => None,
        };
        self.primitives.spend(mesh.primitives.iter().map(|given| 1 + given.targets.len()).sum())?;
        let morphs = morphs::of_node(self.morphs, self.hierarchy.new_index[scene_node.file_index]);
        let morphs =
            Vec::from_iter(morphs.enumerate().filter(|&(_, morph)| self.needs_morph[morph]));
        let mut primitives = Vec::new();
        for given in mesh.primitives.iter().filter(|given| !primitive::is_points_or_lines(given)) {
            let material = match given.material {
                Some(index) => lookup(&document.materials, index, "material").map(|_| index)?,
                None => document.materials.len(),
            };
            let context = primitive::Context {
                skin,
                morph_weights: node.weights.as_ref().unwrap_or(&mesh.weights),
                morphs: &morphs,
                has_nan_weights: &self.has_nan_weights,
                material_index: material,
                materials: self.materials,
            };
            if let Some(read) = primitive::read(self.reader, given, &context)? {
                self.vertices.spend(read.positions.len())?;
                self.triangles.spend(read.triangles.len())?;
                primitives.push(read);
            }
        }
        let node = self.hierarchy.new_index[scene_node.file_index];
        Ok(Mesh { node, name, alternative: scene_node.alternative, primitives })
    }
}
