#!/usr/bin/env bash
# Installs what is missing, and runs the C++ suites under ASan with UBSan, and under TSan.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"
cd "$ORCHARD_ROOT"

short=false
presets=()
for argument in "$@"; do
    case $argument in
    --short) short=true ;;
    asan | tsan) presets+=("$argument") ;;
    *)
        echo "usage: tests/sanitize.sh [--short] [asan] [tsan]" >&2
        exit 2
        ;;
    esac
done
((${#presets[@]} > 0)) || presets=(asan tsan)

orchard_install build test clang
$short || orchard_promtool
export CCACHE_BASEDIR=$ORCHARD_ROOT CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_PREFIX=$ORCHARD_ROOT/.ci/precompiled.sh

for preset in "${presets[@]}"; do
    cmake --preset "$preset" --log-level=WARNING
    if $short; then
        preset+=-short
    fi
    cmake --build --preset "$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
    ctest --preset "$preset" --parallel "$(nproc)"
done
