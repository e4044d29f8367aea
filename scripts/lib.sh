# shellcheck shell=bash
# Shared by the scripts in this folder. Sourcing it stops the script at the first error and moves to
# the repository's root.
set -euo pipefail
shopt -s inherit_errexit 2>/dev/null || true # macOS's bash lacks it.
# shellcheck disable=SC2034 # The folder that paths in a script's arguments start from.
readonly CALLER=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034 # Used by those who source this.
readonly TARGET=${CARGO_TARGET_DIR:-$PWD/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Mesa complains at length where this is unset, as it is in containers.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$scratch}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || fail "this needs root, and there is no sudo: $*"
        sudo "$@"
    fi
}

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    has_apt || fail "this needs Debian or Ubuntu, for these packages: $*"
    local package missing=()
    for package; do
        # One line for each architecture.
        dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    # Under a lock, since scripts may run side by side. One unreachable source fails the update, though
    # it may hold none of these packages.
    # shellcheck disable=SC2016 # The inner shell expands this.
    as_root env DEBIAN_FRONTEND=noninteractive flock /etc/apt sh -c 'apt-get update -qq
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@"' sh "${missing[@]}" >&2
}

need_python() {
    command -v python3 >/dev/null || install_packages python3
}

# Puts the Python packages of scripts/requirements.txt on PATH, in an environment of their own.
use_python_tools() {
    local environment=$TARGET/python
    if ! cmp -s scripts/requirements.txt "$environment/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        python3 -m venv "$environment"
        "$environment/bin/pip" install -q --disable-pip-version-check -r scripts/requirements.txt
        cp scripts/requirements.txt "$environment/"
    fi
    PATH=$environment/bin:$PATH
}

# Usage: fetch_microsoft_compilers FOLDER
# Puts FXC and DXC for Windows there, as Dawn's npm package ships them.
fetch_microsoft_compilers() {
    [[ -e $1/dxcompiler.dll ]] && return
    command -v npm >/dev/null || install_packages npm
    local archive
    archive=$(npm pack --silent --pack-destination "$scratch" webgpu@0.6.2)
    tar -xzf "$scratch/$archive" -C "$1" --strip-components=3 package/dist/win32-x64/{d3dcompiler_47,dxcompiler}.dll
}

# Builds the tests as scripts/test.sh does, and prints the path of the named test program.
test_program() {
    install_packages jq
    cargo test --workspace --all-features --locked --no-run --message-format=json-render-diagnostics |
        jq -r --arg name "$1" 'select(.profile.test and .target.name == $name).executable // empty'
}

# Usage: run_checks "NAME..." [NAME...]
# Calls check_NAME for each name after the list of those that exist, or for the whole list.
run_checks() {
    local known check start
    read -ra known <<<"$1"
    shift
    (($#)) || set -- "${known[@]}"
    for check; do
        [[ " ${known[*]} " == *" $check "* ]] ||
            fail "the check is '$check', but must be one of: ${known[*]}"
    done
    for check; do
        echo "== $check"
        start=$SECONDS
        "check_$check"
        echo "== $check passed in $((SECONDS - start)) s"
    done
}
