#!/usr/bin/env bash
# Builds the C library, and installs it with its header and its pkg-config and CMake files. For Linux and
# macOS; the installed folder may be moved.
#
# Usage: scripts/install-c.sh PREFIX [FOLDER]    FOLDER holds libraries that cargo has built already
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

(($# == 1 || $# == 2)) || fail "usage: scripts/install-c.sh PREFIX [FOLDER]"
(($# == 2)) || cargo build --release --locked -p mvflow-c
version=$(cargo pkgid mvflow-c)
source=$PWD/crates/mvflow-c prefix=$1 built=${2:-$TARGET/release}
cd "$CALLER"

if [[ $(uname) == Darwin ]]; then
    extension=dylib shared=libmvflow.0.dylib
    system="-framework Metal -framework QuartzCore -framework Foundation -framework CoreGraphics -lobjc"
else
    extension=so shared=libmvflow.so.0 system="-lpthread -ldl -lm"
fi

mkdir -p -- "$prefix"/{include,lib/pkgconfig,lib/cmake/mvflow}
install -m 644 -- "$source/include/mvflow.h" "$prefix/include/"
install -m 644 -- "$built/libmvflow_c.a" "$prefix/lib/libmvflow.a"
install -m 755 -- "$built/libmvflow_c.$extension" "$prefix/lib/$shared"
ln -sf -- "$shared" "$prefix/lib/libmvflow.$extension"
for file in pkgconfig/mvflow.pc cmake/mvflow/mvflow-config{,-version}.cmake; do
    sed "s/@VERSION@/${version##*[#@]}/; s/@SHARED@/$shared/; s/@SYSTEM_LIBRARIES@/$system/" \
        "$source/install/${file##*/}" >"$prefix/lib/$file"
done
