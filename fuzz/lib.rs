//! What the fuzz targets share.

use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::TempDir;
use throng::Model;

/// Where the targets write their inputs.
pub static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Writes a file into [`FOLDER`].
pub fn write(name: &str, contents: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, contents).unwrap();
    path
}

/// A `.glb` file of this JSON and binary data.
pub fn glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let [version, total, json_size, binary_size] =
        [2, 28 + json.len() + binary.len(), json.len(), binary.len()]
            .map(|x| (x as u32).to_le_bytes());
    [&b"glTF"[..], &version, &total, &json_size, b"JSON", json, &binary_size, b"BIN\0", binary]
        .concat()
}

/// Whether an input is one of the few that go on to the slow work of building levels.
pub fn is_chosen(input: &[u8]) -> bool {
    crc32fast::hash(input).is_multiple_of(64)
}

/// Poses a model that has loaded in every way that a program can.
pub fn exercise(model: &Model) {
    let clips = model.clips().take(4);
    for pose in clips.map(|clip| clip.pose(0.6 * clip.duration())).chain([model.rest_pose()]) {
        let blended = pose.blend(model.rest_pose(), 0.3).unwrap();
        let masked = blended.clone().with_mask(0).unwrap_or(blended);
        for (index, level) in model.levels().enumerate() {
            let positions = pose.positions(index).unwrap();
            assert!(level.triangles().flatten().all(|vertex| (vertex as usize) < positions.len()));
        }
        assert!(masked.positions(0).is_some());
        assert!(
            (0..model.sockets().len()).all(|at| pose.socket(at).and(masked.socket(at)).is_some())
        );
    }
}
