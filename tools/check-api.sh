#!/bin/sh
# Fails if the public API of `throng` breaks against the release.
# With --record, it writes the release's API from git into tools/api/released.json.gz instead.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh

release=1b3cfb29064002556e78b4e12387eb498d4b866e
# Cargo fails if one of these has gone.
released_features=bake,builtin,egui,parallel,render,scatter,sprite
semver_checks_version=0.51.0

root=$PWD
target=$(target_folder)
work=$target/api
mkdir -p "$work"
set_up_compiler
set_up_python

# describe FILE: the API of the checkout in this folder.
describe() {
    crates=$(cargo tree --locked -p throng --all-features --edges normal --prefix none --format '{p}' |
        sed -n 's/^\(throng[a-z-]*\) .*/--package=\1/p' | sort -u)
    # With a crate's HTML still there, cargo would take it as documented.
    rm -rf "$target"/doc/throng*
    # shellcheck disable=SC2086 # One word for each crate.
    RUSTDOC=$root/tools/api/rustdoc-json.sh cargo doc --quiet --locked --no-deps --lib \
        --target-dir "$target" $crates --features "$(echo ",$released_features" | sed 's|,| throng/|g')"
    python3 "$root/tools/api/merge.py" "$target/doc" >"$1"
}

describe_release() {
    if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
        echo "This needs the released commit. Run: git fetch origin $release" >&2
        exit 1
    fi
    rm -rf "$work/release"
    git archive --prefix=release/ "$release" | tar -x -m -C "$work"
    (cd "$work/release" && describe "$work/released.json")
}

format_of() {
    grep -o '"format_version":[0-9]*' "$1"
}

if [ "${1:-}" = --record ]; then
    describe_release
    gzip -9n <"$work/released.json" >tools/api/released.json.gz
    exit
fi

describe "$work/current.json"
# The record serves a checkout without history, but only for the compilers that write its format.
gzip -d <tools/api/released.json.gz >"$work/released.json"
[ "$(format_of "$work/released.json")" = "$(format_of "$work/current.json")" ] || describe_release

python3 tools/api/signatures.py "$work/released.json" "$work/current.json"

PATH=$target/tools/bin:$PATH
if [ "$(cargo-semver-checks --version 2>/dev/null)" != "cargo-semver-checks $semver_checks_version" ]; then
    echo "Missing: cargo-semver-checks. Building it." >&2
    # Unoptimised, it builds in a fraction of the time, and is still quick on one crate.
    cargo install --quiet --locked --debug --root "$target/tools" \
        --config 'profile.dev.debug=false' --config 'profile.dev.package."*".opt-level=0' \
        "cargo-semver-checks@$semver_checks_version"
fi
cargo-semver-checks semver-checks --release-type minor \
    --baseline-rustdoc "$work/released.json" --current-rustdoc "$work/current.json"
