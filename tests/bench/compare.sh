#!/usr/bin/env bash
# Runs each workload on Orchard and on other brokers in turn, and prints the figures with Orchard's ratio to each.
#
#   [ORCHARD_PEERS=FOLDER] [ORCHARD_BUILD=FOLDER] tests/bench/compare.sh [WORKLOAD[:PEER,...]]...
#
# The peers' load clients are not part of this project. FOLDER holds a run.sh that takes a workload and a peer's name
# and prints the figure on its last line. Without it, only Orchard is measured.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
orchard=$(realpath -m "${ORCHARD_BUILD:-$root/build}")/bin/orchard
(($# > 0)) || set -- w1-2k w1-128 w2 w3 w4-1 w4-8 w5 w6:activemq w7-start w7-rss

scratch=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$scratch"' EXIT

# Sets `broker` and `address`.
start() {
    local data
    data=$(mktemp -d "$scratch/XXXXXX")
    mkfifo "$data/ready"
    began=${EPOCHREALTIME//[.,]/}
    "$orchard" serve BENCH --port 0 --data "$data/store" >"$data/ready" 2>>"$scratch/log" &
    broker=$!
    read -r _ _ address <"$data/ready"
    milliseconds=$(((${EPOCHREALTIME//[.,]/} - began) / 1000))
}

stop() {
    kill "$broker"
    wait "$broker"
}

# Writes the figure to $scratch/figure. Start-up and idle memory are the median of three.
measure() {
    case $1 in
    w7-*)
        for _ in 1 2 3; do
            start
            if [[ $1 == w7-start ]]; then
                echo "$milliseconds"
            else
                sleep 1
                awk '/^VmRSS/ {printf "%.1f\n", $2 / 1024}' "/proc/$broker/status"
            fi
            stop
        done >"$scratch/runs"
        sort -n "$scratch/runs" | sed -n 2p
        ;;
    *)
        start
        "$orchard" bench "$1" --server "$address" | tail -n 1
        stop
        ;;
    esac >"$scratch/figure"
}

printf '%-9s %-10s %12s %16s\n' workload broker figure "Orchard / peer"
for item in "$@"; do
    workload=${item%%:*}
    peers=nats,activemq,rabbitmq
    [[ $item != *:* ]] || peers=${item#*:}
    measure "$workload"
    ours=$(<"$scratch/figure")
    printf '%-9s %-10s %12s\n' "$workload" orchard "$ours"
    [[ -n ${ORCHARD_PEERS:-} ]] || continue
    for peer in ${peers//,/ }; do
        if theirs=$("$ORCHARD_PEERS/run.sh" "$workload" "$peer" | tail -n 1); then
            awk -v w="$workload" -v p="$peer" -v a="$ours" -v b="$theirs" \
                'BEGIN {printf "%-9s %-10s %12s %16.2f\n", w, p, b, a / b}'
        else
            printf '%-9s %-10s %12s\n' "$workload" "$peer" failed
        fi
    done
done
echo "(w5 is in microseconds, w7-start in milliseconds and w7-rss in MiB; the others are messages received a second)"
