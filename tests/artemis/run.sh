#!/usr/bin/env bash
# Starts one Artemis on loopback, and runs the conformance suite and the AMQP provider's own tests against it.
#
#   tests/artemis/run.sh BUILD-FOLDER [CTEST-OPTION...]
#
# It needs Java 17, Maven and Maven Central. `tests/run.sh --interop` installs them, builds, and calls this.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
build=$(realpath "${1:?usage: $0 BUILD-FOLDER [CTEST-OPTION...]}")
shift
if [[ ! -x $build/tests/bin/artemis.cluster ]]; then
    echo "$build has no tests of the AMQP provider: install libqpid-proton11-dev, and build everything." >&2
    exit 1
fi

export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx256m"
JAVA_TOOL_OPTIONS+=" -Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
if [[ ! $here/target/classpath -nt $here/pom.xml ]]; then
    mvn -B -q -f "$here/pom.xml" dependency:build-classpath
    touch "$here/target/classpath"
fi
CLASSPATH=$here/target/classes:$(<"$here/target/classpath")
export CLASSPATH
javac -proc:none -encoding UTF-8 -d "$here/target/classes" "$here"/src/*.java

work=$(mktemp -d)
(cd "$work" && exec java Server "$here/../../samples/artemis/single.xml") >"$work/log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null; wait "$server" || true; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

limit=$((SECONDS + 180))
until grep -qs '^control ' "$work/log"; do
    if ! kill -0 "$server" 2>/dev/null || ((SECONDS > limit)); then
        echo "Artemis did not start:" >&2
        tail -n 20 "$work/log" >&2
        exit 1
    fi
    sleep 0.1
done

# One at a time, because some restart the server.
ORCHARD_ARTEMIS=$(sed -n 's/^control //p' "$work/log") \
    ctest --test-dir "$build" --output-on-failure --no-tests=error --parallel 1 -R '^(conformance|artemis)\.[^.]+$' "$@"
