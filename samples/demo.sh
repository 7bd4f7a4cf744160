#!/usr/bin/env bash
# Three clones share one durable subscription while a publisher sends numbered prices. One clone and then the broker
# are killed part-way, and restarted. The report is counted from what the clones printed.
#
# It first installs what is missing and builds. To use an existing build instead, set ORCHARD_BUILD to its folder.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"

if [[ -z ${ORCHARD_BUILD:-} ]]; then
    orchard_build orchard sample_cloned_subscriber
fi
build=$(realpath "${ORCHARD_BUILD:-$ORCHARD_ROOT/build}")
work=$(mktemp -d)
cd "$ORCHARD_ROOT/samples"

clean_up() {
    local running
    mapfile -t running < <(jobs -pr)
    ((${#running[@]} == 0)) || kill_now "${running[@]}"
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

kill_now() {
    {
        kill -KILL "$@" || true
        wait "$@" || true
    } 2>/dev/null
}

# await COMMAND...: false if the command has not succeeded within a minute.
await() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.05
    done
}

give_up() {
    echo "The demo failed: $1." >&2
    tail -n 5 "$work"/*.log >&2
    exit 1
}

# The first start picks a free port. directory.json reads it from MQ_PORT.
export MQ_PORT=0
start_broker() {
    : >"$work/ready"
    "$build/bin/orchard" serve --port "$MQ_PORT" --data "$work/data" --mqsc objects.mqsc \
        >"$work/ready" 2>>"$work/broker.log" &
    broker=$!
    await grep -q '^ready' "$work/ready" || give_up "the broker did not start"
    MQ_PORT=$(sed -n '1s/.*://p' "$work/ready")
}

clones=()
start_clones() {
    local n
    for n in "$@"; do
        : >"$work/clone$n.log"
        "$build/samples/cloned_subscriber" >>"$work/clone$n.out" 2>"$work/clone$n.log" &
        clones[n]=$!
        await grep -q listening "$work/clone$n.log" || give_up "clone $n did not start"
    done
}

# start_publisher FIRST LAST. It prints one line for each price that the broker has confirmed.
start_publisher() {
    "$build/bin/orchard" send jms/Apples --directory directory.json --factory jms/Prices --print-ids \
        < <(seq -f %.0f "$1" "$2" 2>/dev/null) >"$work/ids" 2>>"$work/publisher.log" &
    publisher=$!
}

handled() { cat "$work"/clone?.out; }
has_handled() { (($(handled | wc -l) >= $1)); }
let_them_work() { await has_handled $(($(handled | wc -l) + 500)) || give_up "the clones stopped receiving"; }
lost() { handled | awk 'NR == FNR { missing[$1]; next } { delete missing[$1] } END { for (p in missing) n++; print n + 0 }' "$work/confirmed" -; }
has_lost_none() { (($(lost) == 0)); }

start_broker
start_clones 1 2 3
start_publisher 1 1000000
echo "A broker on port $MQ_PORT, three clones and a publisher are running."
let_them_work

echo "Killing clone 2 with SIGKILL."
kill_now "${clones[2]}"
let_them_work
echo "Restarting clone 2."
start_clones 2
let_them_work

echo "Killing the broker with SIGKILL."
kill_now "$broker"
# This factory does not reconnect, so every client ends with an error.
wait "$publisher" "${clones[@]}" || true
before=$(wc -l <"$work/ids")
# The send that the kill interrupted may or may not have taken effect. It is not repeated.
doubtful=$((before + 1))

echo "Restarting the broker, the clones and the publisher."
start_broker
start_clones 1 2 3
start_publisher $((doubtful + 1)) $((doubtful + 1000))
wait "$publisher" || give_up "the publisher failed"
{
    seq -f %.0f 1 "$before"
    seq -f %.0f $((doubtful + 1)) $((doubtful + $(wc -l <"$work/ids")))
} >"$work/confirmed"
await has_lost_none || true

repeats=$(handled | awk 'seen[$1]++' | wc -l)
unflagged=$(handled | awk '$2 != "redelivered" && seen[$1]++' | wc -l)
echo
for n in 1 2 3; do
    echo "clone $n handled:       $(wc -l <"$work/clone$n.out")"
done
echo "confirmed:             $(wc -l <"$work/confirmed")"
echo "interrupted send:      price $doubtful, handled $(handled | awk -v p=$doubtful '$1 == p' | wc -l) time(s)"
echo "handled again:         $repeats"
echo "repeats without flag:  $unflagged"
echo "lost:                  $(lost)"
has_lost_none && ((unflagged == 0))
