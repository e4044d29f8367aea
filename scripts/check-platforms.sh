#!/usr/bin/env bash
# Checks, from x86-64 Debian, the targets that take too long for every CI run: see docs/platforms.md.
# It needs root (for Wine's chroot) and micromamba, and keeps its tools in target/platforms.
#
# Usage: scripts/check-platforms.sh [dx12] [macos] [neon] [browser] [msrv] [workflow]    (default: all)
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

readonly TOOLS=$TARGET/platforms
readonly CROSS_RUST=1.96.0
readonly WINDOWS=x86_64-pc-windows-gnu
export CARGO_TARGET_DIR=$TOOLS/target

# Usage: conda_tools NAME PACKAGE...
# Prints the folder that holds their programs.
conda_tools() {
    local prefix=$TOOLS/$1
    command -v micromamba >/dev/null || fail "micromamba is not on PATH"
    [[ -d $prefix/bin ]] || micromamba create -qy -p "$prefix" -c conda-forge --no-deps "${@:2}" >&2
    echo "$prefix/bin"
}

# Runs a command with a toolchain that has the other targets' standard libraries, or their source.
cross() {
    local bin
    bin=$(conda_tools rust rust{,-src}=$CROSS_RUST \
        rust-std-{x86_64-unknown-linux-gnu,aarch64-apple-darwin,wasm32-unknown-unknown}=$CROSS_RUST)
    PATH=$bin:$PATH "$@"
}

# Debian 12's Wine 8 computes wrong results, so Wine comes from Debian 13. Wine's own FXC lacks
# barriers, so that is Microsoft's.
prepare_wine() {
    [[ -e $TOOLS/wine/app/d3dcompiler_47.dll ]] && return
    rm -rf "$TOOLS/wine"
    mmdebstrap --quiet --variant=apt --include=wine,wine64,mesa-vulkan-drivers,libvulkan1,xvfb,xauth \
        trixie "$TOOLS/wine"
    mkdir "$TOOLS/wine/app"
    fetch_microsoft_compilers "$TOOLS/wine/app"
}

# Usage: on_dx12 PROGRAM [ARGUMENT...]
on_dx12() {
    cp "$1" "$TOOLS/wine/app/program.exe"
    # shellcheck disable=SC2016 # The inner shells expand these.
    unshare -m sh -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; exec chroot "$0" "$@"' \
        "$TOOLS/wine" env -i -C /app HOME=/root PATH=/usr/bin WINEDEBUG=-all \
        WINEDLLOVERRIDES='mscoree,mshtml=;d3dcompiler_47=n' WGPU_BACKEND=dx12 WGPU_DX12_COMPILER=fxc \
        xvfb-run -a sh -c 'wine program.exe "$@"; status=$?; wineserver -w; exit $status' wine "${@:2}"
}

# The suite on wgpu's DX12 back end, compiled by FXC. First comes each preset's compile time.
check_dx12() {
    ((EUID == 0)) || fail "the dx12 check needs root, for a chroot"
    install_packages gcc-mingw-w64-x86-64-win32 mmdebstrap jq
    cross true
    prepare_wine
    # conda-forge has no standard library for this target, so it is built from source.
    local -x RUSTC_BOOTSTRAP=1
    local rustlib=$TOOLS/rust/lib/rustlib object program
    mkdir -p "$rustlib/$WINDOWS/lib"
    for object in rsbegin rsend; do
        [[ -e $rustlib/$WINDOWS/lib/$object.o ]] || cross rustc --target $WINDOWS --emit=obj \
            -o "$rustlib/$WINDOWS/lib/$object.o" "$rustlib/src/rust/library/rtstartup/$object.rs"
    done
    cross cargo build --locked -Zbuild-std=std,panic_unwind --target $WINDOWS -p mvflow-tests \
        --example compile_times --test suite --message-format=json-render-diagnostics >"$scratch/built"
    for program in compile_times suite; do
        on_dx12 "$(jq -r --arg name $program 'select(.target.name == $name).executable' "$scratch/built")"
    done
}

check_macos() {
    cross cargo check --locked --workspace --all-features --target aarch64-apple-darwin
}

# The CPU back end's own tests, which hold its tuned code equal to the plain, on an emulated Arm.
check_neon() {
    install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    local -x CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    local -x CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
    # The standard library is built from source, as for DX12.
    RUSTC_BOOTSTRAP=1 cross cargo test --locked -Zbuild-std=std,panic_unwind -p mvflow-cpu --lib \
        --target aarch64-unknown-linux-gnu
}

check_browser() {
    install_packages chromium
    use_python_tools
    local version
    version=$(cargo pkgid wasm-bindgen)
    cargo install --quiet --debug --root "$TOOLS" --bin wasm-bindgen "wasm-bindgen-cli@${version##*@}"
    cross cargo build --locked -p mvflow-web-check --target wasm32-unknown-unknown
    "$TOOLS/bin/wasm-bindgen" --target web --out-dir "$scratch/web" \
        "$CARGO_TARGET_DIR/wasm32-unknown-unknown/debug/mvflow_web_check.wasm"
    scripts/browser.py run "$scratch/web"
}

# The oldest Rust that Cargo.toml promises.
check_msrv() {
    local version bin
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    bin=$(conda_tools "rust-$version" rust{,-std-x86_64-unknown-linux-gnu}="$version")
    PATH=$bin:$PATH cargo check --locked --workspace --all-features
}

check_workflow() {
    install_packages shellcheck
    "$(conda_tools actionlint actionlint)/actionlint"
}

mkdir -p "$TOOLS"
run_checks "dx12 macos neon browser msrv workflow" "$@"
