#!/usr/bin/env bash
# Measures Orchard and other brokers in turn, three times over, and prints the medians as tab-separated values.
# All the rows take about a quarter of an hour. Progress goes to standard error.
#
#   [ORCHARD_PEERS=FOLDER] [ORCHARD_BUILD=FOLDER] tests/bench/compare.sh [ROW[:PEER,...]]... >docs/reference/performance.tsv
#
# The peers' load clients are not part of this project. FOLDER holds a run.sh that takes a workload and a peer's name,
# warms that peer up, and prints the figure on its last line. Without it, only Orchard is measured.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
orchard=$(realpath -m "${ORCHARD_BUILD:-$root/build}")/bin/orchard
export LC_ALL=C

# The row, the arguments of `orchard bench`, the peers' workload, the peers, the unit, and a title.
# The peer `plain` is Orchard without TLS. The peers have no workload with fresh messages, and resend a bare one.
table="\
stream-2k-default|stream-2k --no-async-put|w1-2k|nats,activemq|messages/s|2 KiB stream, default settings
stream-2k|stream-2k|w1-2k|nats,activemq|messages/s|2 KiB stream
stream-2k-tls|stream-2k||plain|messages/s|2 KiB stream over TLS
fresh-2k|fresh-2k|w1-2k|nats,activemq|messages/s|2 KiB, fresh with properties
stream-128|stream-128|w1-128|nats,activemq|messages/s|128-byte stream
fresh-128|fresh-128|w1-128|nats,activemq|messages/s|128 bytes, fresh with properties
fan-out|fan-out|w2|nats,activemq|deliveries/s|Fan-out to 20
persistent-by-100|persistent-by-100|w3|nats,nats-sync,activemq|messages/s|Persistent, by 100
persistent-singly|persistent-singly|w4-1|nats-sync,activemq|messages/s|Persistent, singly
persistent-singly-8|persistent-singly-8|w4-8|nats-sync,activemq|messages/s|Persistent, singly, 8 publishers
selectors|selectors|w6|activemq|messages/s|1,000 selectors
round-trip|round-trip|w5|nats,activemq|µs|Median round trip
start-up||w7-start|nats|ms|Start-up
idle-memory||w7-rss|nats|MiB|Idle memory"

mapfile -t names < <(cut -d '|' -f 1 <<<"$table")
(($# > 0)) || set -- "${names[@]}"
for item in "$@"; do
    if [[ " ${names[*]} " != *" ${item%%:*} "* ]]; then
        echo "there is no row ${item%%:*}; use some of: ${names[*]}" >&2
        exit 2
    fi
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

median() {
    sort -g | awk '{ each[NR] = $1 } END { if (NR == 0) exit 1; print each[int((NR + 1) / 2)] }'
}

# on_new_broker WHAT: prints the figure of a new queue manager for start-up, idle-memory, tls or plain.
on_new_broker() (
    cd "$(mktemp -d "$scratch/XXXXXX")" || exit
    trap 'jobs -pr | xargs -r kill; wait; rm -rf data' EXIT
    options=()
    if [[ $1 == tls ]]; then
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench \
            -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt 2>log
        echo "ALTER QMGR SSLKEYR('$PWD')" >start.mqsc
        options=(--mqsc start.mqsc)
    fi
    mkfifo ready
    began=${EPOCHREALTIME/./}
    "$orchard" serve BENCH --port 0 --data data "${options[@]}" >ready 2>log &
    read -r _ _ address <ready || { cat log >&2 && exit 1; }
    case $1 in
    start-up) echo $(((${EPOCHREALTIME/./} - began) / 1000)) ;;
    idle-memory) sleep 5 && awk '/^VmRSS/ { printf "%.1f\n", $2 / 1024 }' "/proc/$!/status" ;;
    *)
        cat >directory.json <<END
{
  "plain": { "type": "ConnectionFactory", "HOSTNAME": "127.0.0.1", "PORT": ${address##*:} },
  "tls": { "type": "ConnectionFactory", "like": "plain", "SSLCAFILE": "tls.crt" }
}
END
        "$orchard" bench "${arguments[@]}" --seconds $((3 * period + 1)) --directory directory.json --factory "$1" | tail -n 1
        ;;
    esac
)

# Sets the variables of one row, and `peers` to those that are to be measured.
select_row() {
    IFS='|' read -r row words theirs peers unit title < <(grep "^${1%%:*}|" <<<"$table")
    [[ $1 != *:* ]] || peers=${1#*:}
    [[ -n ${ORCHARD_PEERS:-} || $peers == plain ]] || peers=
    read -ra arguments <<<"$words"
    # Each figure is the median of three periods. A store needs longer ones, to include its work in the background.
    period=1
    [[ $row != persistent* ]] || period=2
}

# measure SYSTEM: prints the figure for the selected row.
measure() {
    case $1/$row in
    orchard/start-up) for _ in 1 2 3; do on_new_broker start-up; done | median ;;
    orchard/idle-memory) on_new_broker idle-memory ;;
    orchard/*-tls) on_new_broker tls ;;
    orchard/* | plain/*) on_new_broker plain ;;
    *) SECS=$period RUNS=3 "$ORCHARD_PEERS/run.sh" "$theirs" "$1" | tail -n 1 ;;
    esac
}

# The file with a system's figures for the selected row, a line for each round. Rows with the same load share it.
figures_of() {
    case $1 in
    orchard) echo "$scratch/orchard $row" ;;
    plain) echo "$scratch/orchard ${row%-tls}" ;;
    *) echo "$scratch/$1 $theirs" ;;
    esac
}

status=0
for round in 1 2 3; do
    for item in "$@"; do
        select_row "$item"
        for system in orchard ${peers//,/ }; do
            file=$(figures_of "$system")
            touch "$file"
            (($(wc -l <"$file") < round)) || continue
            figure=$(measure "$system") || figure=failed status=1
            echo "$figure" >>"$file"
            echo "round $round of 3, after $SECONDS s: $row, $system: $figure" >&2
        done
    done
done

echo "# From tests/bench/compare.sh on $(date +%F), with $(nproc) cores of $(sed -n 's/^model name\s*: //p;T;q' /proc/cpuinfo)."
echo "# A ratio is Orchard's figure divided by that of the line's system, in the same round."
printf 'row\ttitle\tunit\tsystem\tmedian\trounds\tmedian ratio\tratios\n'
for item in "$@"; do
    select_row "$item"
    ours=$(figures_of orchard)
    for system in orchard ${peers//,/ }; do
        file=$(figures_of "$system")
        if grep -q failed "$ours" "$file"; then
            echo "$row, $system: left out, because a run failed" >&2
            continue
        fi
        ratios=$(paste "$ours" "$file" | awk '{ printf "%.2f\n", $1 / $2 }')
        printf '%s\t' "$row" "$title" "$unit" "$system" "$(median <"$file")" "$(paste -sd ' ' "$file")" "$(median <<<"$ratios")"
        paste -sd ' ' <<<"$ratios"
    done
done
exit $status
