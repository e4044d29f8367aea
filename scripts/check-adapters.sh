#!/usr/bin/env bash
# Runs the library's suite on each software adapter that Debian has, and compiles every shader in
# Chromium: see docs/platforms.md. It installs what is missing, as root or through sudo.
#
# Usage: scripts/check-adapters.sh [validation] [baseline] [swiftshader] [gl] [chromium]
#        WHOLE=1 scripts/check-adapters.sh ...    the whole suite, and not only its self-test and hashes
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

LAVAPIPE=/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json

# Usage: run_suite ADAPTER [VARIABLE=VALUE...]
# Naming the adapter makes a missing one fail, where another might have stood in for it.
run_suite() {
    local suite tests=(self_test:: golden::)
    [[ ${WHOLE:-} != 1 ]] || tests=()
    suite=$(test_program suite)
    env WGPU_ADAPTER_NAME="$1" "${@:2}" "$suite" --quiet "${tests[@]}" 2>&1 | tee "$scratch/log"
}

# lavapipe runs as many threads in step as fit its vectors: here 4, below 16, and by default 8.
check_validation() {
    local -x WGPU_BACKEND=vulkan VK_ICD_FILENAMES=$LAVAPIPE VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    run_suite llvmpipe LP_NATIVE_VECTOR_WIDTH=128 VK_LOADER_DEBUG=layer | grep -v '^LAYER'
    grep -q 'Insert.* device layer.*VK_LAYER_KHRONOS_validation' "$scratch/log" ||
        fail "the validation layers do not load"
    # The layers report to standard output, and fail nothing themselves.
    ! grep -E 'VUID-|Validation (Error|Warning)' "$scratch/log" || fail "the validation layers object"
}

check_baseline() {
    run_suite llvmpipe WGPU_BACKEND=vulkan VK_ICD_FILENAMES="$LAVAPIPE" LP_NATIVE_VECTOR_WIDTH=512 \
        MVFLOW_BASELINE=1
}

check_swiftshader() {
    run_suite SwiftShader WGPU_BACKEND=vulkan VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json
}

# One test at a time: wgpu's GL back end panics if another thread keeps its context for seconds.
check_gl() {
    run_suite llvmpipe WGPU_BACKEND=gl EGL_PLATFORM=surfaceless LIBGL_ALWAYS_SOFTWARE=1 RUST_TEST_THREADS=1
}

# Only Chromium's compiler rejects a barrier in non-uniform control flow.
check_chromium() {
    use_python_tools
    cargo build --locked --workspace --all-features --example write_variants
    "$TARGET/debug/examples/write_variants" "$scratch/variants"
    scripts/browser.py compile "$scratch/variants"
}

install_packages mesa-vulkan-drivers libvulkan1 vulkan-validationlayers libegl1 libgl1-mesa-dri chromium
run_checks "validation baseline swiftshader gl chromium" "$@"
