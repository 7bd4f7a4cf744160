#!/usr/bin/env bash
# Installs what is missing, builds everything and runs the tests.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"

interop=false
browser=false
ctestOptions=()
for argument in "$@"; do
    case $argument in
    --interop) interop=true ;;
    --browser) browser=true ;;
    -h | --help)
        echo "usage: tests/run.sh [--interop] [--browser] [CTEST-OPTION...]"
        echo "  --interop   also run IBM's Java client 9.4 and 10.0 against the broker, and the AMQP provider against Artemis (needs Maven Central)"
        echo "  --browser   also drive the web console in Chromium (needs npm's registry)"
        echo "  -R PATTERN  run only the suites whose names match; other options go to ctest too"
        exit
        ;;
    *) ctestOptions+=("$argument") ;;
    esac
done

orchard_install build test
orchard_promtool
orchard_build all
ctest --test-dir "$ORCHARD_ROOT/build" --output-on-failure --no-tests=error --parallel "$(nproc)" "${ctestOptions[@]}"

if $browser; then
    [[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null || orchard_install browser
    bash "$ORCHARD_ROOT/tests/console/check.sh" browser
fi

if $interop; then
    { command -v javac && command -v mvn; } >/dev/null || orchard_install java
    bash "$ORCHARD_ROOT/tests/artemis/run.sh" "$ORCHARD_ROOT/build"
    cd "$ORCHARD_ROOT/tests/interop"
    export ORCHARD_BIN=$ORCHARD_ROOT/build/bin
    mvn -B -q test
    mvn -B -q test -Dmq.version=10.0.1.0 -Dbuild.folder=target/10.0
fi
