#!/bin/sh
# Runs the ignored tests, which need THRONG_CORPUS, but not those ignored because they take minutes.
set -eu
THRONG_CORPUS=$(cd "${THRONG_CORPUS:?must name the folder of third-party characters}" && pwd)
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up debug test --workspace --tests --no-run

slow=$(grep -rh -A2 --include='*.rs' '#\[ignore = "takes minutes' crates tests |
    sed -n 's/^ *fn \([a-z0-9_]*\).*/--skip=\1/p')
# shellcheck disable=SC2086 # One word for each test.
cargo test --locked --workspace --tests -- --ignored $slow
