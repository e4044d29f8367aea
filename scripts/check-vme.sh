#!/usr/bin/env bash
# Checks the VME back end without VME hardware: see docs/intel-vme.md. Written for Debian 12, whose
# Intel driver still has VME; it installs what is missing, as root or through sudo.
#
# Usage: scripts/check-vme.sh [compile] [driver] [model] [conformance]    (default: all four)
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"
unset OPENCL_DYLIB_PATH

readonly BUILT_IN=cl_intel_motion_estimation
readonly DEVICE_SIDE=cl_intel_device_side_avc_motion_estimation
readonly CRATE=$PWD/opencl-fallback

# Usage: run_tests PROGRAM FILTER [VARIABLE=VALUE...]
# Runs in the scratch folder, because Intel's driver writes its capture to the current one.
run_tests() {
    local program=$1 filter=$2
    shift 2
    env -C "$scratch" "$@" "$program" --ignored "$filter" | tee "$scratch/log"
    grep -q '^test result: ok\. [1-9]' "$scratch/log" || fail "no test matches '$filter'"
}

# Usage: run_on_intel_driver PROGRAM FILTER GPU
run_on_intel_driver() {
    echo "Intel's driver as $3"
    run_tests "$1" "$2" OCL_ICD_VENDORS=intel.icd NEOReadDebugKeys=1 SetCommandStreamReceiver=1 \
        ProductFamilyOverride="$3"
}

# Usage: run_on_model PROGRAM FILTER EXTENSIONS
run_on_model() {
    echo "The model, with $3"
    [[ -e $scratch/layer.so ]] || gcc -shared -fPIC -Wall -Wextra -Werror \
        -DMODEL_DIR="\"$CRATE/model\"" -o "$scratch/layer.so" "$CRATE/model/layer.c"
    run_tests "$1" "$2" OCL_ICD_VENDORS=pocl.icd OPENCL_LAYERS="$scratch/layer.so" \
        POCL_CACHE_DIR="$scratch/pocl" VME_MODEL_EXTENSIONS="$3"
}

# Intel's compiler builds the kernel, and the machine code sends messages to both units: vme for
# the integer search, cre for the refinement.
check_compile() {
    local target gpu generation window unit out
    for target in skl:9 icllp:11; do
        gpu=${target%:*} generation=${target#*:}
        for window in EXHAUSTIVE SMALL TINY EXTRA_TINY; do
            out=$scratch/$gpu-$window
            mkdir "$out"
            ocloc compile -q -file "$CRATE/src/engine/device_side.cl" -device "$gpu" \
                -options "-Werror -D WINDOW=CLK_AVC_ME_SEARCH_WINDOW_${window}_INTEL" \
                -out_dir "$out" -output_no_suffix
            ocloc disasm -file "$out/device_side" -device "$gpu" -dump "$out" >/dev/null
            iga64 -d -p="$generation" "$out/search_KernelHeap.dat" &>"$out/assembly"
            for unit in vme cre; do
                grep -q "send.*; $unit;" "$out/assembly" ||
                    fail "no $unit message for $gpu with the window $window"
            done
            echo "$gpu, $window: vme and cre messages"
        done
    done
}

# Intel's driver accepts both interfaces, and whatever lacks VME is refused.
check_driver() {
    local tests
    tests=$(test_program mvflow_opencl)
    run_on_intel_driver "$tests" tests::capture skl
    run_on_intel_driver "$tests" tests::capture icllp
    run_on_intel_driver "$tests" on_tiger_lake tgllp

    # An empty folder of drivers, and an empty file that hides the system's loader.
    mkdir "$scratch/no-drivers" "$scratch/no-loader"
    touch "$scratch/no-loader/libOpenCL.so.1"
    run_tests "$tests" without_a_platform OCL_ICD_VENDORS="$scratch/no-drivers"
    run_tests "$tests" without_a_loader LD_LIBRARY_PATH="$scratch/no-loader"
}

# The hardware tests pass on the model, which stays out of the package.
check_model() {
    local tests packaged
    tests=$(test_program mvflow_opencl)
    run_on_model "$tests" tests::hardware "$BUILT_IN $DEVICE_SIDE"
    packaged=$(cargo package -p mvflow-opencl --list --allow-dirty)
    [[ $packaged == *device_side.cl* && $packaged != *model/* ]] ||
        fail "the package must hold the kernel and not the model"
}

# The suite that every back end passes, through the public API, on each interface.
check_conformance() {
    local tests
    tests=$(test_program suite)
    run_on_model "$tests" vme:: "$BUILT_IN $DEVICE_SIDE"
    run_on_model "$tests" vme:: "$BUILT_IN"
}

install_packages gcc libc6-dev jq intel-opencl-icd libigc-tools pocl-opencl-icd \
    ocl-icd-libopencl1 opencl-c-headers
run_checks "compile driver model conformance" "$@"
echo "None of this ran on VME hardware."
