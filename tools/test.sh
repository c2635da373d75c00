#!/bin/sh
# Runs every test. Arguments go to `cargo test`.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up

cargo test --locked --workspace "$@"
