#!/usr/bin/env bash
# Shows that multicast does not pass through the queue manager: that is killed, and price/fruit goes on while price/fish
# pauses. It all runs in a network namespace of its own, so no datagram reaches this machine's network.
# It first installs what is missing and builds. To use an existing build instead, set ORCHARD_BUILD to its folder.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    # shellcheck source=.ci/setup.sh
    source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"
    if [[ -z ${ORCHARD_BUILD:-} ]]; then
        command -v ip >/dev/null || orchard_install test
        orchard_build orchard sample_ticker
    fi
    export ORCHARD_BUILD=${ORCHARD_BUILD:-$ORCHARD_ROOT/build}
    exec unshare --map-root-user --net bash "${BASH_SOURCE[0]}" --inside
fi
PATH=$ORCHARD_BUILD/bin:$ORCHARD_BUILD/samples:$PATH:/usr/sbin:/sbin
ip link set lo up
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$work"' EXIT
cd "$work"

await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "Gave up waiting for: $*" >&2 && exit 1; }
        sleep 0.05
    done
}
count() { wc -l <"$1"; }
has() { (($(count "$1") >= $2)); }
serve() {
    orchard serve --data data --mqsc objects.mqsc >ready 2>>broker.log &
    broker=$!
}
# Waits for twenty more on each of the given topics, and says what both got meanwhile.
phase() {
    local title=$1 topic
    local -A before=([fruit]=$(count fruit) [fish]=$(count fish))
    shift
    for topic in "$@"; do
        await has "$topic" $((before[$topic] + 20))
    done
    echo "$title: price/fruit got $(($(count fruit) - before[fruit])), price/fish got $(($(count fish) - before[fish]))"
}

cat >objects.mqsc <<'END'
DEFINE COMMINFO(MC1) TYPE(MULTICAST) GRPADDR(239.0.0.1) PORT(1430) COMMEV(ENABLED)
DEFINE TOPIC(FRUIT) TOPICSTR('price/fruit') MCAST(ONLY) COMMINFO(MC1)
DEFINE TOPIC(FISH) TOPICSTR('price/fish') MCAST(DISABLED)
END
serve
await test -s ready
for topic in fruit fish; do
    ticker subscribe price/$topic >$topic 2>$topic.log &
    await grep -qs listening $topic.log
    ticker publish price/$topic 2>/dev/null &
done
orchard receive --server 'localhost(1414)' topic://price/fruit >/dev/null 2>plain.log &
await grep -qs listening plain.log
phase "With the queue manager" fruit fish

disown "$broker"
kill -KILL "$broker"
await grep -q lost fish.log
await grep -q 2009 plain.log
phase "With it killed" fruit
echo "A client without reconnection: $(tail -n 1 plain.log)"

serve
await grep -q restored fruit.log
await grep -q restored fish.log
phase "With it back" fruit fish
awk 'END { print "Of " $1 " messages, price/fruit missed " $1 - NR }' fruit
