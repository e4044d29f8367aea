#!/usr/bin/env bash
# Runs the tests. On Debian and Ubuntu it first installs what they need and the machine lacks: a
# software Vulkan adapter, and ffmpeg for the command line's video tests.
#
# Usage: scripts/test.sh [ARGUMENTS FOR cargo test]    Without any, the Python and C tests follow.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

command -v cargo >/dev/null || fail "cargo is not on PATH: install Rust first"
if has_apt; then
    need_python
    install_packages mesa-vulkan-drivers libvulkan1
    command -v ffmpeg >/dev/null || install_packages ffmpeg
else
    command -v ffmpeg >/dev/null ||
        fail "the tests need ffmpeg on PATH: install it with this system's package manager"
    echo "The tests need a GPU or a software adapter, and fail without one. macOS and Windows have"
    echo "one; elsewhere install the Vulkan loader and Mesa's lavapipe driver."
fi
cargo test --workspace --all-features --locked "$@"
if (($# > 0)); then
    exit
elif has_apt; then
    scripts/test-bindings.sh
else
    echo "The Python package and the C examples were NOT tested: scripts/test-bindings.sh needs Debian or Ubuntu."
fi
