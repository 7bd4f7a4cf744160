#!/usr/bin/env bash
# usage: surface.sh PREFIX LIBDIR
# Checks that the installed libraries export only what the headers mark ORCHARD_API, and that each header compiles alone.
set -euo pipefail
cd "$1"

marked() { grep -rhoP "$1" include/orchard | sort -u | paste -sd'|'; }
classes=$(marked '\b(class|struct) ORCHARD_API \K\w+')
functions=$(marked '^ORCHARD_API [^(]* \K[^ (]+(?=\()')
# A member of a class that is nested in one of them does not match.
public="^orchard::((jms|jndi|qt)::)?(($classes)(::(operator [^(]*|[^:]+))?|$functions)\$"
for library in "$2"/liborchard*.so; do
    # GNU ld leaves some local symbols in the dynamic table, where nothing can bind to them.
    names=$(nm --dynamic --extern-only --defined-only --just-symbols "$library" | c++filt --no-params |
        sed -E 's/\[abi:\w+\]//g; s/^(typeinfo name|typeinfo|vtable) for //; s/(\w)<.*>$/\1/')
    if grep -vE "$public" <<<"$names"; then
        echo "$library exports these, which are not public" >&2
        exit 1
    fi
done

# With relative paths the compiler cache answers for every header that has not changed.
read -ra qt <<<"$(pkg-config --cflags Qt6Core)"
compile=("${CXX:-c++}" -std=c++20 -Wall -Wextra -Werror -fPIC -Iinclude -c)
if command -v ccache >/dev/null; then
    compile=(ccache "${compile[@]}")
fi
mkdir alone
find include -name '*.hpp' -printf '%P\n' | while read -r header; do
    source=alone/${header//\//-}.cpp
    echo "#include <$header>" >"$source"
    if [[ $header == orchard/qt* ]]; then
        "${compile[@]}" "${qt[@]/#-I/-isystem}" "$source" -o alone/object
    else
        "${compile[@]}" "$source" -o alone/object
    fi
done
rm -r alone
