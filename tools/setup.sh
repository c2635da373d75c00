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

# set_up PROFILE_FOLDER CARGO_ARGUMENT...
# Builds the program as $throng, and makes sure that it finds something to draw with.
set_up() {
    profile=$1
    shift
    if ! command -v cargo >/dev/null; then
        echo "Missing: Rust 1.95 or newer. Install it from https://rustup.rs, then run this again." >&2
        exit 1
    fi
    command -v "${CXX:-c++}" >/dev/null || install "a C++ compiler, for the baker's simplifier" g++

    # Mesa complains without one.
    export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}"
    cargo --locked "$@"
    target=$(cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
    throng=$target/$profile/throng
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
