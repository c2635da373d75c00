//! Reads FBX into a [`Source`] through ufbx, in metres with Y up.

mod animation;
mod material;
mod mesh;
mod morphs;

use std::path::PathBuf;

use glam::{DAffine3, DQuat, DVec3};

use super::Wanted;
use super::files::Files;
use crate::BakeErrorKind;
use crate::error::{Checked, ensure};
use crate::limits::{MAX_FBX_MEMORY_BYTES, MAX_NODES};
use crate::source::{Node, ROOT_NODE, SCALE_HELPER, Source};
use crate::transform::Trs;
use morphs::Shapes;

/// A file's scene, and how its nodes become the source's.
struct Scene<'a> {
    file: &'a ufbx::Scene,
    /// By the file's node: what its lengths are multiplied by.
    ///
    /// A file's unit of length would otherwise be a scale on its top nodes, which a prop on a socket
    /// would inherit.
    units: Vec<f64>,
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

pub(super) fn is_fbx(bytes: &[u8]) -> bool {
    let text = without_mark(bytes).trim_ascii_start();
    [&b"Kaydara FBX"[..], b"; FBX", b"FBXHeaderExtension"]
        .iter()
        .any(|start| text.starts_with(start))
}

/// The places where a file's images may be.
pub(super) fn referred_files(bytes: &[u8], files: Files<'_>) -> Vec<PathBuf> {
    let Ok(file) = load(bytes, ufbx::LoadOpts { ignore_all_content: true, ..options() }) else {
        return Vec::new();
    };
    let names = file.textures.iter().flat_map(|texture| material::image_names(texture));
    names.filter_map(|name| files.locate(&name).ok()).collect()
}

pub(super) fn import(bytes: &[u8], files: Files<'_>, wanted: Wanted) -> Checked<Source> {
    let file =
        load(bytes, ufbx::LoadOpts { ignore_embedded: wanted == Wanted::Clips, ..options() })?;
    let scene = Scene::new(&file)?;
    let mut source = Source { nodes: scene.nodes()?, ..Source::default() };
    let shapes = Shapes::new(&file)?;
    source.morphs = shapes.morphs();
    source.clips = animation::read_all(&scene, &shapes)?;
    if wanted == Wanted::Clips {
        let skinned = file.nodes.iter().filter_map(|node| mesh::skin(&scene, node).transpose());
        source.skins = skinned.flatten().collect();
    } else {
        material::read_all(&file, files, &mut source)?;
        mesh::read_all(&scene, &shapes, wanted, &mut source)?;
    }
    let damages = file.metadata.warnings.iter().filter(|warning| {
        use ufbx::WarningType::{
            BadBase64Content, MissingGeometryData, TruncatedArray, UnsupportedVersion,
        };
        matches!(
            warning.type_,
            BadBase64Content | MissingGeometryData | TruncatedArray | UnsupportedVersion
        )
    });
    source
        .warnings
        .extend(damages.map(|it| format!("the FBX file is faulty: {:?}", &*it.description)));
    Ok(source)
}

fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: MAX_FBX_MEMORY_BYTES, ..Default::default() }
}

fn options() -> ufbx::LoadOpts<'static> {
    ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..Default::default()
    }
}

fn load(bytes: &[u8], options: ufbx::LoadOpts<'_>) -> Checked<ufbx::SceneRoot> {
    ufbx::load_memory(without_mark(bytes), options).map_err(refusal)
}

fn refusal(error: ufbx::Error) -> BakeErrorKind {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => BakeErrorKind::TooLarge(format!(
            "reading it takes over the limit of {} MiB",
            MAX_FBX_MEMORY_BYTES >> 20
        )),
        ufbx::ErrorType::TruncatedFile => BakeErrorKind::Invalid("the file is cut short".into()),
        _ => BakeErrorKind::Invalid(format!(
            "it is not valid FBX: {}",
            error.description.to_lowercase()
        )),
    }
}

impl<'a> Scene<'a> {
    fn new(file: &'a ufbx::Scene) -> Checked<Self> {
        let count = file.nodes.len();
        ensure!(count <= MAX_NODES, TooLarge, "it has {count} nodes; the limit is {MAX_NODES}");
        let mut scene = Self { file, units: Vec::with_capacity(count) };
        for node in &file.nodes {
            let scale = vector(node.local_transform.scale).abs();
            let is_unit = node.node_depth <= 1 && scale.min_element() > 0.999 * scale.max_element();
            scene.units.push(scene.parent_unit(node) * if is_unit { scale.x } else { 1.0 });
        }
        Ok(scene)
    }

    fn unit(&self, node: &ufbx::Node) -> f64 {
        self.units[node.element.typed_id as usize]
    }

    /// ufbx lists parents first.
    fn parent_unit(&self, node: &ufbx::Node) -> f64 {
        node.parent.as_ref().map_or(1.0, |parent| self.unit(parent))
    }

    fn translation(&self, node: &ufbx::Node, given: ufbx::Vec3) -> DVec3 {
        vector(given) * self.parent_unit(node)
    }

    fn scale(&self, node: &ufbx::Node, given: ufbx::Vec3) -> DVec3 {
        vector(given) * (self.parent_unit(node) / self.unit(node))
    }

    /// A matrix into one of the file's nodes, as one into the source's node.
    fn node_from(&self, node: &ufbx::Node, given: &ufbx::Matrix) -> Checked<DAffine3> {
        let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *given;
        let matrix = [m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23]
            .map(|x| x * self.unit(node));
        ensure!(
            in_range(matrix),
            Invalid,
            "a matrix of node {:?} is out of range",
            &*node.element.name
        );
        Ok(DAffine3::from_cols_array(&matrix))
    }

    fn nodes(&self) -> Checked<Vec<Node>> {
        let mut nodes =
            vec![Node { name: String::new(), parent: None, rest: Trs::IDENTITY, in_scene: false }];
        for node in &self.file.nodes {
            let name = match node.parent.as_ref().filter(|_| node.is_scale_helper) {
                Some(joint) => format!("{}{SCALE_HELPER}", joint.element.name),
                None => node.element.name.to_string(),
            };
            let given = &node.local_transform;
            let rest = Trs {
                translation: self.translation(node, given.translation),
                rotation: rotation(given.rotation),
                scale: self.scale(node, given.scale),
            };
            ensure!(
                in_range(rest.to_affine().to_cols_array()),
                Invalid,
                "the transform of node {name:?} is out of range"
            );
            let parent = Some(node.parent.as_ref().map_or(ROOT_NODE, |parent| index_of(parent)));
            nodes.push(Node { name, parent, rest, in_scene: true });
        }
        Ok(nodes)
    }
}

/// Among the source's nodes.
fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize + 1
}

fn vector(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> DQuat {
    DQuat::from_xyzw(x, y, z, w).normalize()
}

fn in_range(numbers: impl IntoIterator<Item = f64>) -> bool {
    numbers.into_iter().all(|x| (x as f32).is_finite())
}
