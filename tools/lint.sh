#!/bin/sh
# Formatting, lints and types, in every language here.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
target=$(target_folder)

command -v shellcheck >/dev/null || install "ShellCheck" shellcheck
shellcheck .ci/run tools/*.sh tools/*/*.sh

set_up_python
python3 -c 'import ensurepip' 2>/dev/null || install "Python's virtual environments" python3-venv
python3 -m venv "$target/python"
"$target/python/bin/pip" install --quiet --disable-pip-version-check -r tools/requirements.txt
"$target/python/bin/ruff" format --check --no-cache tools
"$target/python/bin/ruff" check --no-cache tools
"$target/python/bin/mypy" --strict --cache-dir "$target/mypy" tools/api tools/soldier

set_up_node
npm --prefix tools run --silent lint

set_up_clippy
cargo fmt --all --check
rustfmt --check --edition 2024 tools/*/src/main.rs
set_up_compiler
cargo clippy --locked --workspace --all-targets --features rapier3d -- -D warnings
cargo clippy --locked --manifest-path tools/shader-check/Cargo.toml --target-dir "$target/shader-check" \
    -- -D warnings
