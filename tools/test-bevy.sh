#!/bin/sh
# Lints the Bevy plug-in, and runs its tests with no window. Arguments go to the tests.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
set_up_compiler
set_up_driver
set_up_clippy
cd crates/bevy_throng

[ -z "${THRONG_CORPUS:-}" ] || set -- --include-ignored "$@"
# Bevy asks for a newer Rust than it needs.
minor=$(rustc --version | cut -d . -f 2)
[ "$minor" -ge 98 ] || set -- --ignore-rust-version -- "$@"
[ "$minor" -lt 98 ] || set -- -- "$@"

cargo fmt --check
# Clippy stands in for the compiler, so that Bevy is built once and not checked again.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
exec cargo test --locked --all-targets "$@"
