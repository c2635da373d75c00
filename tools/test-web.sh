#!/bin/sh
# Lints and builds the web page, and drives it in headless Chromium. Arguments go to `node --test`.
# THRONG_PICTURES may name a folder for screenshots.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up debug test --workspace --tests --no-run
set_up_clippy
set_up_node
set_up_wasm
command -v chromium >/dev/null || install "Chromium" chromium
export THRONG_PROGRAM="$throng"

cargo fmt --manifest-path web/Cargo.toml --check --package throng-web --package game --package bindgen
# Clippy stands in for the compiler, so that nothing is checked first and then built.
RUSTC_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings tools/web.sh --build
tools/node_modules/.bin/tsc --project web
node --test --test-reporter=spec "$@" tools/web-test/page.test.js
