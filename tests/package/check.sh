#!/usr/bin/env bash
# usage: check.sh BUILD LIBDIR
# Installs a build, moves the result, and builds and runs a user's programs against it with Qt out of reach.
set -euxo pipefail
build=$1
libdir=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")" "$work/user"
cd "$work/user"

cmake --install "$build" --prefix "$work/installed"
prefix=$work/moved
mv "$work/installed" "$prefix"
"$prefix/bin/orchard" --version

cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON
cmake --build build
[[ $(build/client) == Apples ]]
[[ $(ldd build/client) != *libQt* ]]
if [[ -e $prefix/$libdir/cmake/Orchard/broker.cmake ]]; then
    [[ $(build/embedded) == 1.25 ]]
fi

read -ra flags <<<"${CXXFLAGS:-} $(PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig pkg-config --cflags --libs orchard)"
"${CXX:-c++}" -std=c++20 client.cpp "${flags[@]}" -o client
[[ $(LD_LIBRARY_PATH=$prefix/$libdir ./client) == Apples ]]
