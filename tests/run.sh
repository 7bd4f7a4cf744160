#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"

interop=false
ctestOptions=()
for argument in "$@"; do
    case $argument in
    --interop) interop=true ;;
    -h | --help)
        echo "usage: tests/run.sh [--interop] [CTEST-OPTION...]"
        echo "  --interop   also run IBM's Java client against the broker (needs Maven Central)"
        echo "  -R PATTERN  run only the suites whose names match; other options go to ctest too"
        exit
        ;;
    *) ctestOptions+=("$argument") ;;
    esac
done

orchard_install build test
orchard_build all
ctest --test-dir "$ORCHARD_ROOT/build" --output-on-failure --no-tests=error --parallel "$(nproc)" "${ctestOptions[@]}"

if $interop; then
    { command -v javac && command -v mvn; } >/dev/null || orchard_install java
    cd "$ORCHARD_ROOT/tests/interop"
    ORCHARD_BIN=$ORCHARD_ROOT/build/bin mvn -B -q test
fi
