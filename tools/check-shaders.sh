#!/bin/sh
# Sends shaders through Chrome's compiler, naga's HLSL, MSL and SPIR-V writers, and DXC if it is on PATH.
# Usage: tools/check-shaders.sh [FOLDER]
# It checks the folder's .wgsl files, or else every module that the library, the program and the
# examples build.
set -eu
[ $# = 0 ] || shaders=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
. tools/setup.sh
target=$(target_folder)
work=$target/shaders
hlsl=$work/hlsl

# A debug build writes each module that it compiles into THRONG_DUMP_SHADERS.
collect() (
    set_up debug test --workspace --tests --no-run
    export THRONG_DUMP_SHADERS="$shaders"
    cargo test --locked --workspace --test gpu every_shader
    cd "$work"
    "$throng" render builtin:sword --floor --size 64x64 -o picture.png
    "$throng" bench demo --count 2 --time 0 --frames 1 --size 64x64
    # Those with WGSL of their own, in a string of several lines or in a file.
    grep -lE '&str = (r#*)?"\\?$|\.wgsl"' "$OLDPWD"/examples/*.rs | while read -r example; do
        cargo run --quiet --locked --manifest-path "$OLDPWD/Cargo.toml" --example "$(basename "$example" .rs)"
    done
)

rm -rf "$hlsl"
mkdir -p "$hlsl"
if [ $# = 0 ]; then
    shaders=$work/wgsl
    rm -rf "$shaders"
    mkdir "$shaders"
    collect
fi

set_up_node
status=0
node tools/shader-check/chrome.js "$shaders" || status=1
cargo run --quiet --locked --manifest-path tools/shader-check/Cargo.toml --target-dir "$target/shader-check" \
    -- "$shaders" "$hlsl" || status=1

if command -v dxc >/dev/null; then
    # Each is named MODULE.ENTRY.PROFILE.hlsl. The flags are wgpu's.
    for file in "$hlsl"/*.hlsl; do
        rest=${file%.*.hlsl}
        profile=${file#"$rest".}
        dxc -HV 2018 -no-warnings -Ges -E "${rest##*.}" -T "${profile%.hlsl}" "$file" >/dev/null || status=1
    done
else
    echo "DXC: not run, since dxc is not on PATH. The Vulkan SDK has it."
fi
exit $status
