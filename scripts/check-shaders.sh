#!/usr/bin/env bash
# Compiles every shader variant with other platforms' compilers: see docs/platforms.md. Written for
# x86-64 Debian 12. It installs what is missing, as root or through sudo, and keeps its tools in
# target/shader-tools. fxc and dxc also need npm, which has Microsoft's libraries.
#
# Usage: scripts/check-shaders.sh [OPTION...] [metal] [radv] [dxc] [fxc]    (default: all)
#   --only TEXT      takes only the variants whose name holds TEXT
#   --from FOLDER    takes the .wgsl files of FOLDER, as another version's write_variants left them
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

readonly TOOLS=$TARGET/shader-tools

# Usage: translate FOLDER FILE...
translate() {
    mkdir "$1"
    cp "${@:2}" "$1"
    "$TARGET/debug/examples/translate" "$1"/*.wgsl
}

compile_with() {
    scripts/shaders/compile.py "$1" "$scratch/variants" "$scratch/faulty" "$TOOLS"
}

# Wine's own compilers are not Microsoft's, hence the override.
compile_under_wine() {
    install_packages wine wine64 gcc-mingw-w64-x86-64-win32
    fetch_microsoft_compilers "$TOOLS"
    x86_64-w64-mingw32-gcc -municode -Wall -Wextra -Werror -o "$TOOLS/hlsl.exe" scripts/shaders/hlsl.c
    local -x WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;d3dcompiler_47=n'
    local status=0
    mkdir -p "$WINEPREFIX"
    # Wine's services start here, once. Started by a compiler, they would keep its pipes open.
    wineserver -p
    wine wineboot &>"$scratch/wineboot" || cat "$scratch/wineboot"
    compile_with "$1" || status=$?
    wineserver -k
    wineserver -w
    return $status
}

# Clang reads the MSL as C++, against a header that declares what naga uses of Metal's library.
check_metal() {
    install_packages clang
    compile_with metal
}

check_radv() {
    install_packages gcc libc6-dev libvulkan-dev mesa-vulkan-drivers
    gcc -Wall -Werror -o "$TOOLS/radv" scripts/shaders/radv.c -lvulkan
    compile_with radv
}

check_dxc() {
    compile_under_wine dxc
}

check_fxc() {
    compile_under_wine fxc
}

only='' from=''
while [[ ${1:-} == --* ]]; do
    (($# > 1)) || fail "$1 needs a value"
    case $1 in
    --only) only=$2 ;;
    --from) from=$(cd "$CALLER" && realpath -e "$2") ;;
    *) fail "the option is '$1', but must be --only or --from" ;;
    esac
    shift 2
done

need_python
mkdir -p "$TOOLS"
cargo build --quiet --locked --workspace --all-features --example write_variants --example translate
if [[ -z $from ]]; then
    from=$scratch/wgsl
    "$TARGET/debug/examples/write_variants" "$from"
fi
chosen=("$from"/*"$only"*.wgsl)
[[ -e ${chosen[0]} ]] || fail "no variant's name holds '$only'"
echo "${#chosen[@]} variants"
translate "$scratch/variants" "${chosen[@]}"
translate "$scratch/faulty" scripts/shaders/faulty/*.wgsl
run_checks "metal radv dxc fxc" "$@"
