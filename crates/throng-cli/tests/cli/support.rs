//! Runs the program in a folder of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_throng");

/// A working folder that is removed when dropped.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The program with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.current_dir(self.path("")).args(arguments.split_whitespace());
        command
    }

    /// The JSON of a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        json_of(&mut self.command(arguments))
    }

    /// Checks that a command exits with `code`, and that stderr has all these parts.
    #[track_caller]
    pub fn fails(&self, arguments: &str, code: i32, parts: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {said}");
        assert!(parts.iter().all(|part| said.contains(part)), "{said:?} lacks one of {parts:?}");
        output
    }
}

/// The JSON of a command that must succeed.
#[track_caller]
pub fn json_of(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A `.gltf` file of one triangle on a node with this name. Its buffer is [`triangle_buffer`].
pub fn triangle(node_name: &str, buffer_uri: &str) -> String {
    let document = serde_json::json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": node_name, "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": buffer_uri, "byteLength": 36}],
    });
    document.to_string()
}

pub fn triangle_buffer(height: f32) -> Vec<u8> {
    [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, height, 0.0].map(f32::to_le_bytes).concat()
}

/// A folder with `NAME.gltf` and `NAME.bin` for each name.
pub fn folder_with_triangles(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        let stem = name.rsplit('/').next().unwrap();
        folder.write(&format!("{name}.gltf"), triangle("sail", &format!("{stem}.bin")));
        folder.write(&format!("{name}.bin"), triangle_buffer(1.0));
    }
    folder
}
