#!/bin/sh
# Builds the web page into web/target/site, and serves it on localhost.
# Usage: tools/web.sh [PORT | --build]
# THRONG_PROGRAM may name a build of the program, which bakes the page's soldiers.
set -eu
cd "$(dirname "$0")/.."
. tools/setup.sh
site=web/target/site
bindings=web/target/bindings

throng=${THRONG_PROGRAM:-}
if [ -z "$throng" ]; then
    set_up_compiler
    cargo build --locked --release --bin throng
    throng=$(target_folder)/release/throng
fi
"$throng" bake builtin:soldier builtin:varied-soldier builtin:sword builtin:shield builtin:torch \
    --force -o web/target/models

set_up_wasm
build() {
    cargo build --locked --manifest-path web/Cargo.toml --target-dir web/target "$@"
}
build --package bindgen
build --release --target "$wasm"
mkdir -p "$bindings"
for module in battle viewer game picture; do
    built=web/target/$wasm/release/$module.wasm
    if [ -z "$(find "$bindings" -name "$module.js" -newer "$built")" ]; then
        web/target/debug/bindgen "$built" "$bindings"
    fi
done

rm -rf "$site"
mkdir -p "$site/example"
cp web/page/* web/target/models/*.throng "$bindings"/battle.js "$bindings"/battle_bg.wasm \
    "$bindings"/viewer.js "$bindings"/viewer_bg.wasm "$site"
cp web/example/index.html web/example/loop.js web/target/models/soldier.throng \
    "$bindings"/game.js "$bindings"/game_bg.wasm "$site/example"

[ "${1:-}" != --build ] || exit 0
set_up_python
echo "The page is at http://localhost:${1:-8000}/, and the small game at /example/."
exec python3 -m http.server --bind 127.0.0.1 --directory "$site" "${1:-8000}"
