#!/usr/bin/env bash
# Checks the source without running it. It installs what is missing, as root or through sudo.
#
# Usage: scripts/check-source.sh [format] [lint] [features] [python] [api]    (default: all)
#        UPDATE=1 scripts/check-source.sh api                 accepts a change of the public API
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

check_format() {
    cargo fmt --all --check
}

check_lint() {
    cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
    install_packages shellcheck
    shellcheck -x .ci/run scripts/*.sh
}

# Every combination builds, and the library alone stays clear of the program's and VME's crates.
# The lint check has both features, and the program has `image` alone.
check_features() {
    local features
    for features in "" opencl; do
        cargo clippy --locked -p mvflow --no-default-features --features "$features" -- -D warnings
    done
    cargo clippy --locked -p mvflow-cli -- -D warnings
    cargo tree --locked -p mvflow --edges normal --prefix none >"$scratch/crates"
    ! grep -E '^(clap|csv|indicatif|y4m|opencl|cl3|mvflow-opencl)' "$scratch/crates" ||
        fail "the library depends on the crates above"
}

check_python() {
    use_python_tools
    ruff check
    ruff format --check
    mypy
}

# The documentation builds without warnings, and shows the API that is listed.
check_api() {
    local listing=crates/mvflow/public-api.txt
    use_python_tools
    RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --all-features --no-deps
    scripts/public_api.py "$TARGET/doc/mvflow" >"$scratch/api"
    [[ ${UPDATE:-} != 1 ]] || cp "$scratch/api" $listing
    diff -u $listing "$scratch/api" ||
        fail "the public API changed. If that is meant and breaks no program, run this with UPDATE=1"
}

run_checks "format lint features python api" "$@"
