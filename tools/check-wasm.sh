#!/bin/sh
# Lints and type-checks, for a browser, the crates that a web page needs. ufbx needs a C library.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up_wasm

cargo clippy --locked --target wasm32-unknown-unknown -p throng -p throng-demo -p throng-viewer \
    --features throng/bake,throng/builtin,throng/egui,throng/parallel,throng/scatter,throng/sprite -- -D warnings
