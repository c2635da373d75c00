//! Builds small glTF files, and bakes them.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use base64::Engine;
use glam::{Mat4, Quat, Vec3};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;
use throng_asset::{Model, Pose};
use throng_bake::{BakeError, BakeOptions, bake, bake_bytes};

pub const HIPS: usize = 1;
pub const ARM: usize = 2;
pub const HAND: usize = 3;
pub const BODY: usize = 4;

/// A glTF document and its one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// A strip facing +Z, 2 units tall, whose foot follows `hips` and whose top follows `arm`.
    pub fn figure() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0, BODY]}],
            "nodes": [
                {"name": "armature", "children": [HIPS]},
                {"name": "hips", "children": [ARM]},
                {"name": "arm", "translation": [0, 1, 0], "children": [HAND]},
                {"name": "AP_hand", "translation": [0, 1, 0]},
                {"name": "body", "mesh": 0, "skin": 0},
            ],
            "materials": [{"name": "cloth"}],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        let corners = [0.0, 1.0, 2.0].map(|y| [[-0.25, y, 0.0], [0.25, y, 0.0]]);
        let weights = [0.0, 0.0, 0.4, 0.4, 1.0, 1.0].map(|arm| [1.0 - arm, arm, 0.0, 0.0]);
        let attributes = json!({
            "POSITION": gltf.floats(corners.as_flattened()),
            "TEXCOORD_0": gltf.floats(&[0.0, 0.5, 1.0].map(|v| [[0.0, v], [1.0, v]]).concat()),
            "JOINTS_0": gltf.accessor(&[0, 1, 0, 0].repeat(6), 5121, 6, "VEC4"),
            "WEIGHTS_0": gltf.floats(&weights),
        });
        gltf.push(
            "meshes",
            json!({"primitives": [{"attributes": attributes, "mode": 5, "material": 0}]}),
        );
        let binds =
            gltf.floats(&[0.0, -1.0].map(|y| Mat4::from_translation(Vec3::Y * y).to_cols_array()));
        gltf.push("skins", json!({"joints": [HIPS, ARM], "inverseBindMatrices": binds}));
        gltf
    }

    /// The figure with one clip, `wave`, in which the arm turns at a radian a second for 2 s.
    pub fn waving() -> Self {
        let mut gltf = Self::figure();
        let clip = gltf.clip("wave");
        gltf.turn(clip, ARM, Vec3::Z, &[(0.0, 0.0), (2.0, 2.0)]);
        gltf
    }

    /// Appends to a top-level array, and returns the index.
    pub fn push(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    /// Adds a node under another, or to the scene.
    pub fn node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.push("nodes", node);
        match parent {
            Some(parent) => push(&mut self.json["nodes"][parent]["children"], index.into()),
            None => push(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, count: usize, shape: &str) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        )
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        self.accessor(bytemuck::cast_slice(rows.as_flattened()), 5126, rows.len(), &shape)
    }

    pub fn clip(&mut self, name: &str) -> usize {
        self.push("animations", json!({"name": name, "channels": [], "samplers": []}))
    }

    /// Adds a linear channel, and returns its sampler.
    pub fn key<const N: usize>(
        &mut self,
        clip: usize,
        node: usize,
        path: &str,
        keys: &[(f32, [f32; N])],
    ) -> &mut Value {
        let (times, values): (Vec<_>, Vec<_>) =
            keys.iter().map(|&(time, value)| ([time], value)).unzip();
        let sampler = json!({"input": self.floats(&times), "output": self.floats(&values)});
        let animation = &mut self.json["animations"][clip];
        let index = push(&mut animation["samplers"], sampler);
        push(
            &mut animation["channels"],
            json!({"sampler": index, "target": {"node": node, "path": path}}),
        );
        &mut animation["samplers"][index]
    }

    /// Adds a rotation channel from times and angles.
    pub fn turn(
        &mut self,
        clip: usize,
        node: usize,
        axis: Vec3,
        keys: &[(f32, f32)],
    ) -> &mut Value {
        let key =
            |&(time, angle): &(f32, f32)| (time, Quat::from_axis_angle(axis, angle).to_array());
        self.key(clip, node, "rotation", &Vec::from_iter(keys.iter().map(key)))
    }

    /// Gives the first material a texture from this image object.
    pub fn texture(&mut self, image: Value) {
        let image = self.push("images", image);
        let texture = self.push("textures", json!({"source": image}));
        self.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
            json!({"index": texture});
    }

    pub fn embed_texture(&mut self, bytes: &[u8]) {
        let view = self.view(bytes);
        self.texture(json!({"bufferView": view}));
    }

    /// The JSON of a `.gltf` file whose buffer is at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": uri, "byteLength": self.binary.len()}]);
        json.to_string()
    }

    pub fn embedded_text(&self) -> String {
        let payload = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        self.text(&format!("data:application/octet-stream;base64,{payload}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, total, text_size, binary_size] =
            [2, 28 + text.len() + self.binary.len(), text.len(), self.binary.len()]
                .map(|x| (x as u32).to_le_bytes());
        [
            &b"glTF"[..],
            &version,
            &total,
            &text_size,
            b"JSON",
            &text,
            &binary_size,
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    pub fn try_bake(&self, options: &BakeOptions) -> Result<Model, BakeError> {
        bake_bytes("figure.glb", &self.glb(), options)
    }

    pub fn bake(&self) -> Model {
        self.try_bake(&BakeOptions::new()).unwrap()
    }

    /// Bakes by a recipe whose first line names the source and whose second starts `recipe`.
    pub fn try_recipe(&self, recipe: &str) -> Result<Model, BakeError> {
        let folder = Folder::new();
        folder.write("figure.glb", self.glb());
        bake(
            folder.write("figure.toml", format!("source = 'figure.glb'\n{recipe}")),
            &BakeOptions::new(),
        )
    }

    pub fn bake_recipe(&self, recipe: &str) -> Model {
        self.try_recipe(recipe).unwrap()
    }
}

/// A file baked with no options, once for all tests.
pub fn baked(path: &Path) -> Model {
    static MODELS: Mutex<BTreeMap<PathBuf, Arc<OnceLock<Model>>>> = Mutex::new(BTreeMap::new());
    let model = Arc::clone(MODELS.lock().unwrap().entry(path.into()).or_default());
    model.get_or_init(|| bake(path, &BakeOptions::new()).unwrap()).clone()
}

fn push(array: &mut Value, item: Value) -> usize {
    if array.is_null() {
        *array = json!([]);
    }
    let items = array.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

/// A folder that is removed when dropped.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}

pub fn png(side: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(side, side, |x, y| color(x, y).into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Full detail in the clip with this index.
pub fn positions(model: &Model, clip: usize, seconds: f32) -> Vec<Vec3> {
    model.clip_at(clip).unwrap().pose(seconds).positions(0).unwrap()
}

pub fn socket_position(pose: Pose<'_>, socket: usize) -> Vec3 {
    pose.socket(socket).unwrap().w_axis.truncate()
}

/// How far the worst of `points` is from the nearest of `others`.
pub fn furthest(points: &[Vec3], others: &[Vec3]) -> f32 {
    let nearest =
        |point: &Vec3| others.iter().map(|other| other.distance(*point)).fold(f32::MAX, f32::min);
    points.iter().map(nearest).fold(0.0, f32::max)
}

/// Times from 0 to `end` that are in step with no frame rate.
pub fn odd_times(end: f32, count: usize) -> impl Iterator<Item = f32> {
    (0..count).map(move |i| (i as f32 * 0.618_034).fract() * end).chain([end])
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(actual.distance(expected.into()) <= tolerance, "{actual} is not {expected:?}");
}

#[track_caller]
pub fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(!message.contains('\n'), "{message:?} is not one paragraph");
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

#[track_caller]
pub fn assert_warns(model: &Model, parts: &[&str]) {
    assert_says(Vec::from_iter(model.warnings()).join(" | "), parts);
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
