//! Third-party characters, which are not part of the checkout.

use std::path::PathBuf;

/// The first three differ most: four legs, many loose parts, and wings.
pub const CHARACTERS: [&str; 15] = [
    "fox/Fox.glb",
    "kaykit-knight/Knight.glb",
    "mesh2motion-dragon/dragon-animations.glb",
    "cesium-man/CesiumMan.glb",
    "kenney-soldier/character-soldier.glb",
    "kenney-platformer/character.glb",
    "greenman/greenman.glb",
    "robot-expressive/RobotExpressive.glb",
    "quaternius-cyberpunk/Character.glb",
    "quaternius-demon-meshopt/demon.glb",
    "quaternius-goblin-meshopt/goblin.glb",
    "quaternius-mannequin/AnimationLibrary_Godot_Standard.gltf",
    "gdquest-mannequiny/mannequiny-0.3.0.glb",
    "lumberjack/lumberjack.glb",
    "mesh2motion-bird/bird-animations.glb",
];

/// The folder that `THRONG_CORPUS` names. Tests that call this are marked `#[ignore]`.
pub fn corpus() -> PathBuf {
    let folder = std::env::var_os("THRONG_CORPUS").filter(|folder| !folder.is_empty());
    folder.expect("THRONG_CORPUS must name the folder of third-party characters").into()
}
