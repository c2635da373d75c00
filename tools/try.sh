#!/bin/sh
# Bakes the built-in soldier and opens a battle of it. With no display, it draws out/demo.png.
# Arguments go to `throng demo`.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up release build --release --bin throng
[ -z "${DISPLAY:-}" ] || set_up_window_libraries

mkdir -p out
"$throng" bake assets/soldier.glb -o out/soldier.throng
"$throng" demo --screenshot "$PWD/out/demo.png" "$@"
