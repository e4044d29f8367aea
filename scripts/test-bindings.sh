#!/usr/bin/env bash
# Tests the Python package and the installed C library, on the build that the other tests use.
#
# Usage: scripts/test-bindings.sh [python] [c]    (default: both)
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

check_python() {
    use_python_tools
    cp -R crates/mvflow-python/python/mvflow "$scratch/"
    cp "$TARGET/debug/libmvflow_python.so" "$scratch/mvflow/_native.abi3.so"
    PYTHONPATH=$scratch PYTHONDONTWRITEBYTECODE=1 python -m pytest -q
}

# Both examples, through both build systems and against both libraries, under AddressSanitizer.
check_c() {
    local examples=$PWD/crates/mvflow-c/examples flags="-Wall -Wextra -Werror -fsanitize=address" folder library
    install_packages g++ make cmake pkg-config ffmpeg
    scripts/install-c.sh "$scratch/installed" "$TARGET/debug"
    mv "$scratch/installed" "$scratch/moved"

    mkdir "$scratch/pkg-config"
    library=$(PKG_CONFIG_PATH=$scratch/moved/lib/pkgconfig pkg-config --cflags --libs mvflow)
    # shellcheck disable=SC2086 # Each holds several flags.
    gcc -std=c99 -pedantic $flags "$examples/lookahead.c" $library -o "$scratch/pkg-config/lookahead"
    # shellcheck disable=SC2086
    g++ -std=c++17 -pedantic $flags "$examples/stereo.cpp" $library -o "$scratch/pkg-config/stereo"
    CFLAGS=$flags CXXFLAGS=$flags cmake -S "$examples" -B "$scratch/cmake" -DCMAKE_PREFIX_PATH="$scratch/moved" >/dev/null
    cmake --build "$scratch/cmake" >/dev/null

    ffmpeg -v error -loop 1 -i tests/frames/a.png -vf 'crop=128:96:2*n:0' -frames:v 4 -pix_fmt yuv420p "$scratch/pan.yuv"
    # No driver is loaded, since the leaks of Mesa's are not ours.
    local -x LD_LIBRARY_PATH=$scratch/moved/lib WGPU_BACKEND=noop
    for folder in pkg-config cmake; do
        "$scratch/$folder/lookahead" 128 96 <"$scratch/pan.yuv" | tee "$scratch/costs"
        awk -F '[ ,]+' '$7 == "B" && $8 <= $6 && 2 * $6 < $4 { right++ } END { exit right != 2 }' "$scratch/costs" ||
            fail "a pan must be cheap to predict"
        "$scratch/$folder/stereo" | tee "$scratch/depths"
        (($(grep -c 'disparity 14.0$' "$scratch/depths") == 10)) || fail "the disparity must be 14"
    done
}

# Naming a test gives the dependencies the features that the tests were built with.
cargo build --quiet --locked --workspace --all-features --lib --test variants
run_checks "python c" "$@"
