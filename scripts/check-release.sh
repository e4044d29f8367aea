#!/usr/bin/env bash
# Checks that programs written against release 0.1.0 keep working. tests/release holds what that release
# offered, and is never edited.
#
# Usage: scripts/check-release.sh [api] [program] [users]    (default: all)
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

# Usage: require_lines RELEASED CURRENT
require_lines() {
    LC_ALL=C comm -23 <(LC_ALL=C sort -u "$1") <(LC_ALL=C sort -u "$2") >"$scratch/lost"
    cat "$scratch/lost"
    [[ ! -s $scratch/lost ]] || fail "the release offered the above, and this version does not"
    echo "All $(wc -l <"$1") facts of the release hold, among $(wc -l <"$2") now"
}

# scripts/check-source.sh holds today's listing to the source.
check_api() {
    python3 -B -m unittest discover --quiet scripts/release
    scripts/release/api.py tests/release/public-api.txt >"$scratch/released"
    scripts/release/api.py crates/mvflow/public-api.txt >"$scratch/current"
    require_lines "$scratch/released" "$scratch/current"
}

check_program() {
    # Naming a test gives the dependencies the features that scripts/test.sh built them with.
    cargo build --quiet --locked --workspace --all-features --bin mvflow --test variants
    scripts/release/program.py "$TARGET/debug/mvflow" >"$scratch/current"
    require_lines tests/release/program.txt "$scratch/current"
}

# scripts/check-packages.sh builds and runs these.
check_users() {
    sha256sum --check --strict tests/release/users.sha256 ||
        fail "the release's programs must stay as they are; a new one may stand beside them"
}

need_python
run_checks "api program users" "$@"
