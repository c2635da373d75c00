#!/bin/sh
# Runs every test. Arguments go to `cargo test`.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up debug test --workspace --tests --no-run
set_up_test_screen

cargo test --locked --workspace --tests "$@"
cargo test --locked --workspace --doc "$@"
