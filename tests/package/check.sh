#!/usr/bin/env bash
# usage: check.sh BUILD LIBDIR
# Installs a build, moves the result, and builds and runs a user's programs against it, first with Qt out of reach.
set -euxo pipefail
build=$1
libdir=$2
work=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$work"' EXIT
cp -r "$(dirname "$0")" "$work/user"
cp "$(dirname "$0")"/../../samples/{objects.mqsc,qt_consumer.cpp} "$work/user"
cd "$work/user"

cmake --install "$build" --prefix "$work/installed"
prefix=$work/moved
mv "$work/installed" "$prefix"

bash surface.sh "$prefix" "$libdir"
bash manual.sh "$prefix/bin/orchard" "$prefix/share/man/man1/orchard.1"

mkfifo ready
"$prefix/bin/orchard" serve --port 0 --mqsc objects.mqsc >ready &
exec 3<ready
read -r -t 60 -u 3 line
export MQ_PORT=${line##*:}

cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON
cmake --build build
[[ $(build/client) == 1.25 ]]
[[ $(ldd build/client) != *libQt* ]]
[[ $(build/embedded) == 1.25 ]]

# As when /bin comes before /usr/bin in PATH, and CMake finds the package through /lib.
mkdir "$work/linked"
ln -s "$prefix/${libdir%%/*}" "$work/linked"
cmake -S . -B through-link -G Ninja -DOrchard_DIR="$work/linked/$libdir/cmake/Orchard" -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON

read -ra flags <<<"${CXXFLAGS:-} $(PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig pkg-config --cflags --libs orchard)"
"${CXX:-c++}" -std=c++20 client.cpp "${flags[@]}" -o client
[[ $(LD_LIBRARY_PATH=$prefix/$libdir ./client) == 1.25 ]]

cmake -S . -B build -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=OFF
cmake --build build --target qt_consumer
"$prefix/bin/orchard" send jms/Apples end --retain --directory directory.json --factory jms/Prices
timeout 60 build/qt_consumer
