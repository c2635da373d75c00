# shellcheck shell=sh
# Sourced by the other scripts: finds what this machine lacks, says so and installs it.

# install WHAT PACKAGE...
install() {
    what=$1
    shift
    echo "Missing: $what. Installing $*." >&2
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install it with your own package manager, then run this again." >&2
        exit 1
    fi
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

need_cargo() {
    if ! command -v cargo >/dev/null; then
        echo "Missing: Rust 1.95 or newer. Install it from https://rustup.rs, then run this again." >&2
        exit 1
    fi
}

target_folder() {
    need_cargo
    cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'
}

set_up_compiler() {
    need_cargo
    command -v "${CXX:-c++}" >/dev/null || install "a C++ compiler, for the baker's simplifier" g++
}

set_up_clippy() {
    for tool in fmt clippy; do
        cargo "$tool" --version >/dev/null 2>&1 || rustup component add rustfmt clippy
    done
}

# For a script that does not build the program, which could say whether it finds an adapter.
set_up_driver() {
    [ "$(uname)" = Linux ] || return 0
    export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
    ls /usr/share/vulkan/icd.d/*.json >/dev/null 2>&1 ||
        install "a Vulkan driver, so Mesa's software one will stand in" mesa-vulkan-drivers libvulkan1
}

# Most of the tests' time goes on compiling shaders, which a recent Mesa does in under half the time
# when it is told not to optimise them.
use_quick_software_driver() {
    set_up_driver
    command -v micromamba >/dev/null || return 0
    mesa=$(target_folder)/mesa
    [ -d "$mesa" ] || micromamba create --quiet --yes --prefix "$mesa" -c conda-forge mesa-lavapipe=26.2
    VK_DRIVER_FILES=$(echo "$mesa"/share/vulkan/icd.d/*.json)
    export VK_DRIVER_FILES GALLIVM_PERF=nopt
}

set_up_python() {
    command -v python3 >/dev/null || install "Python" python3
}

# Installs tools/package.json, unless that is done.
set_up_node() {
    command -v npm >/dev/null || install "Node.js" nodejs npm
    if ! cmp -s tools/package-lock.json tools/node_modules/installed.json; then
        npm --prefix tools ci --no-audit --no-fund
        cp tools/package-lock.json tools/node_modules/installed.json
    fi
}

# Lets cargo build for wasm32-unknown-unknown, the baker's C++ included.
set_up_wasm() {
    set_up_compiler
    for tool in clang llvm-ar; do
        command -v $tool >/dev/null || install "Clang, to build C++ for wasm32" clang llvm
    done
    # The target has no C library to declare these.
    CFLAGS_wasm32_unknown_unknown=$(for name in floorf ceilf log2f frexpf ldexpf cosf; do
        printf -- '-D%s=__builtin_%s ' $name $name
    done)
    export CFLAGS_wasm32_unknown_unknown

    wasm=wasm32-unknown-unknown
    [ ! -d "$(rustc --print target-libdir --target $wasm)" ] || return 0
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$(target_folder)/wasm-std-$version
    if [ ! -d "$sysroot/lib" ]; then
        echo "Missing: Rust's standard library for $wasm. Installing it." >&2
        rustup target add $wasm && return 0
        build_wasm_std
    fi
    export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="--sysroot=$sysroot"
}

# For a machine whose rustup is missing or cannot download.
build_wasm_std() {
    if ! command -v micromamba >/dev/null; then
        echo "Without rustup, it is built from conda-forge's rust-src. Install micromamba, then run this again." >&2
        exit 1
    fi
    echo "Building it from conda-forge's rust-src instead." >&2
    rm -rf "$sysroot"
    micromamba create --quiet --yes --prefix "$sysroot/source" -c conda-forge --no-deps "rust-src=$version"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zforce-unstable-if-unmarked cargo build --quiet --release --target "$wasm" \
        --manifest-path "$sysroot/source/lib/rustlib/src/rust/library/sysroot/Cargo.toml" \
        --target-dir "$sysroot/build" --features compiler-builtins-mem
    mkdir -p "$sysroot/lib/rustlib/$wasm/lib"
    cp "$sysroot/build/$wasm/release/deps/"*.r[lm]* "$sysroot/lib/rustlib/$wasm/lib"
}

# set_up PROFILE_FOLDER CARGO_ARGUMENT...
# Builds the program as $throng, and makes sure that it finds something to draw with.
set_up() {
    profile=$1
    shift
    set_up_compiler

    # Mesa complains without one.
    export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
    cargo --locked "$@"
    throng=$(target_folder)/$profile/throng
    if ! "$throng" adapter >/dev/null 2>&1; then
        install "a GPU adapter, so Mesa's software driver will stand in" mesa-vulkan-drivers libvulkan1
    fi
    "$throng" adapter
}

# The tests open a real window, on a screen of their own.
set_up_test_screen() {
    [ "$(uname)" = Linux ] || return 0
    if ! command -v Xvfb >/dev/null || ! command -v xdotool >/dev/null; then
        install "a screen and a keyboard for the window's tests" xvfb xdotool
    fi
    set_up_window_libraries
}

# A desktop has these already.
set_up_window_libraries() {
    [ "$(uname)" = Linux ] || return 0
    for library in libxkbcommon-x11.so.0 libXcursor.so.1 libXi.so.6 libX11-xcb.so.1; do
        if ! PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -qF "$library"; then
            install "$library, to open a window" libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
        fi
    done
}
