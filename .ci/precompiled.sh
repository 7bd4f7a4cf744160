#!/usr/bin/env bash
# usage: precompiled.sh CLANG ARGUMENT...
# Compiles with precompiled.hpp, which it builds in the current folder once for each set of language options.
# As ccache's prefix command it runs only on a miss, and the header is no part of the cache's keys.
set -euo pipefail

options=()
for argument in "$@"; do
    case $argument in
    -std=* | -O* | -fPI? | -fsanitize=* | -fvisibility* | -pthread) options+=("$argument") ;;
    esac
done
source=${BASH_SOURCE[0]%.sh}.hpp
# Clang refuses a precompiled header once it, or one of the sources, has been replaced.
stamps=$(stat -L -c %Y "$1" "$source" /usr/include/stdlib.h /usr/include/c++/*/string)
header=precompiled-$(cksum <<<"${options[*]} $stamps" | cut -d' ' -f1).pch
{
    flock 9
    # Read from standard input, so that no path of this checkout enters the cached lists of dependencies.
    [[ -f $header ]] || "$1" "${options[@]}" -fpch-instantiate-templates -x c++-header - -o "$header" <"$source"
} 9>"$header.lock"
exec "$@" -include-pch "$header"
