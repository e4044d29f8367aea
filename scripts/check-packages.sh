#!/usr/bin/env bash
# Packages the crates, and uses them outside the checkout as a user would.
#
# Usage: scripts/check-packages.sh [package] [install] [users] [git]    (default: all)
# install and users take what package made. git installs the last commit.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

readonly PUBLISHED=(mvflow mvflow-cli mvflow-core mvflow-cpu mvflow-opencl mvflow-shaders)
# All share one unoptimised build of wgpu, apart from the workspace's own.
export CARGO_TARGET_DIR=$TARGET/outside CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_OPT_LEVEL=0

# Unpacks the packages into the scratch folder, where they stand in for the registry's.
unpack() {
    local name version
    version=$(cargo pkgid mvflow)
    version=${version##*[#@]}
    mkdir -p "$scratch/.cargo"
    echo "[patch.crates-io]" >"$scratch/.cargo/config.toml"
    for name in "${PUBLISHED[@]}"; do
        mkdir -p "$scratch/$name"
        tar -xmzf "$CARGO_TARGET_DIR/package/$name-$version.crate" -C "$scratch/$name" --strip-components=1
        [[ -s $scratch/$name/LICENSE-MIT && -s $scratch/$name/LICENSE-APACHE ]] || fail "$name lacks a licence"
        [[ $name == mvflow-cli ]] || echo "$name.path = \"$name\"" >>"$scratch/.cargo/config.toml"
    done
}

# The program installed in the scratch folder runs the demo, and follows a pan through H.264 video.
try_program() (
    cd "$scratch"
    bin/mvflow demo --out demo
    ffmpeg -v error -y -loop 1 -i demo/a.png -vf 'format=gray,crop=256:160:400+2*n:60' -frames:v 5 \
        -pix_fmt yuv420p pan.mp4
    bin/mvflow analyze pan.mp4 | tee rows
    awk -F, 'NR > 2 && $3 > -2.1 && $3 < -1.9 { right++ } END { exit right != 4 }' rows ||
        fail "the installed program missed the pan"
)

# Verifying would build wgpu again for several of the packages. `install` builds all the published ones.
check_package() {
    cargo package "${PUBLISHED[@]/#/--package=}" --package=mvflow-users --locked --allow-dirty --no-verify
}

check_install() {
    unpack
    env -C "$scratch" cargo install --quiet --debug --force --root "$scratch" --path mvflow-cli \
        --features opencl
    try_program
}

check_users() {
    local program
    unpack
    mkdir "$scratch/users"
    tar -xmzf "$CARGO_TARGET_DIR/package/mvflow-users-0.0.0.crate" -C "$scratch/users" --strip-components=1
    for program in tests/users/src/bin/*.rs; do
        env -C "$scratch/users" cargo run --quiet --bin "$(basename "$program" .rs)"
    done
}

check_git() {
    local url=file://$PWD
    env -C "$scratch" cargo install --quiet --debug --force --locked --root "$scratch" --git "$url" mvflow-cli
    try_program
}

install_packages ffmpeg mesa-vulkan-drivers libvulkan1
run_checks "package install users git" "$@"
