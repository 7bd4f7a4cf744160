#!/usr/bin/env bash
# Prints the throughput through two queue managers beside that through one, and the time in which a subscription takes
# effect in clusters of 4 and of 16. Each queue manager is a process on loopback, with its data in a temporary folder.
#
#   [ORCHARD_BUILD=FOLDER] tests/bench/network.sh [SECONDS]
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
ORCHARD_BUILD=$(realpath -m "${ORCHARD_BUILD:-$root/build}")
orchard=$ORCHARD_BUILD/bin/orchard
seconds=${1:-10}

figure() {
    "$orchard" bench --seconds "$seconds" "$@" | tail -n 1
}

# The benchmark makes up its topics, so the whole tree is shared. With topic hosts, that must replace `news`.
share_everything() {
    local member
    for member in "$QM1" "$QM2"; do
        echo "DELETE TOPIC(NEWS)" | "$orchard" mqsc --server "$member" >/dev/null
    done
    for member in "$QM1" "$QM2"; do
        while echo "DISPLAY TCLUSTER(NEWS)" | "$orchard" mqsc --server "$member" >/dev/null; do sleep 0.1; done
        echo "ALTER TOPIC(SYSTEM.BASE.TOPIC) CLUSTER(DEMO) CLROUTE($1)" | "$orchard" mqsc --server "$member" >/dev/null
    done
}

# These two run inside samples/cluster.sh.
throughput() {
    local workload alone joined
    share_everything DIRECT
    printf '%-20s %14s %14s\n' workload "one broker" "two brokers"
    for workload in stream-2k stream-128 fan-out persistent-by-100 persistent-singly persistent-singly-8 round-trip; do
        alone=$(figure "$workload" --server "$QM1")
        joined=$(figure "$workload" --server "$QM1" --peer "$QM2")
        printf '%-20s %14s %14s\n' "$workload" "$alone" "$joined"
    done
    echo "(round-trip is in microseconds; the others are messages received a second)"
}

subscription() {
    local n name peers=() last=QM$1 time
    share_everything "$2"
    for ((n = 1; n < $1; n++)); do
        name=QM$n
        peers+=("${!name}")
    done
    time=$(figure propagation --server "${!last}" --peer "$(IFS=, && echo "${peers[*]}")")
    echo "propagation, $1 members, $2: a subscription takes effect on all in $time ms"
}

export -f figure share_everything throughput subscription
export ORCHARD_BUILD orchard seconds
in_cluster() {
    "$root/samples/cluster.sh" --members "$1" bash -euo pipefail -c "$2" | grep -v '^QM[0-9]'
}
in_cluster 2 throughput
for members in 4 16; do
    for route in DIRECT TOPICHOST; do
        in_cluster $members "subscription $members $route"
    done
done
