#!/usr/bin/env bash
# Three clones share one durable subscription while a publisher sends numbered prices. A clone is killed, their anchor
# moves, a poison message comes, the broker is killed, and a wrong deployment is first refused and then forced. The
# report compares what the broker confirmed with what the clones printed and what is set aside.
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

orchard() { "$build/bin/orchard" "$@" --directory directory.json --factory jms/Prices; }
mqsc() { orchard mqsc <<<"$1" | tee -a "$work/mqsc.log"; }

# The name has the queue manager, the factory's CLIENTID, the clones' own name for it, and their anchor.
subscription="'JMS:QM1:pricing:auditFRUIT.ANCHOR'"
status() { mqsc "DISPLAY SBSTATUS($subscription) $1" | sed -n "s/.* $1(\([^)]*\)).*/\1/p"; }
is_drained() { [[ $(status BACKLOG) == 0 ]]; }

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
let_them_work() { await has_handled $(($(handled | wc -l) + 200)) || give_up "the clones stopped receiving"; }
set_aside() { orchard browse queue:///PRICES.BACKOUT | sed -n 's/^  body  *"\(.*\)"$/\1/p'; }
has_set_aside() { [[ -n $(set_aside) ]]; }

start_broker
start_clones 1 2 3
mqsc "DEFINE QLOCAL(PRICES.BACKOUT)
      ALTER SUB($subscription) BOTHRESH(3) BOQNAME(PRICES.BACKOUT)" >/dev/null
start_publisher 1 1000000
echo "A broker on port $MQ_PORT, three clones and a publisher are running."
let_them_work

echo -e "\nKilling clone 2 with SIGKILL, and restarting it."
kill_now "${clones[2]}"
let_them_work
start_clones 2
let_them_work

echo -e "\nMoving the anchor. The subscription is on $(status TOPICSTR),"
mqsc "DELETE TOPIC(FRUIT.ANCHOR)
      DEFINE TOPIC(FRUIT.ANCHOR) TOPICSTR('Market/Fruit')" >/dev/null
echo "and now on $(status TOPICSTR)."
let_them_work

echo -e "\nSending a poison message, on which every clone fails."
poison=unknown
orchard send jms/Apples $poison
await has_set_aside || give_up "the poison message was not set aside"
orchard browse queue:///PRICES.BACKOUT | grep -E 'SetAside(Reason|Subscription|Failures)|^  body'
let_them_work

echo -e "\nKilling the broker with SIGKILL."
kill_now "$broker"
# This factory does not reconnect, so every client ends with an error.
wait "$publisher" "${clones[@]}" || true
before=$(wc -l <"$work/ids")
# The send that the kill interrupted may or may not have taken effect. It is not repeated.
doubtful=$((before + 1))

echo "Restarting the broker and the publisher. The clones stay down."
start_broker
start_publisher $((doubtful + 1)) $((doubtful + 1000))
wait "$publisher" || give_up "the publisher failed"
backlog=$(status BACKLOG)

echo -e "\nDeploying a subscriber with a wrong topic, on a backlog of $backlog."
deploy_wrongly() { orchard receive topic://Aples --durable audit --count 0 "$@"; }
if deploy_wrongly 2>&1 || (($(status BACKLOG) != backlog)); then
    give_up "the wrong deployment was not refused"
fi
echo "The backlog is still $backlog."

echo -e "\nForcing it with --replace."
deploy_wrongly --replace 2>>"$work/deployment.log" || give_up "the replacement failed"
replaced=$(mqsc "DISPLAY QLOCAL(SYSTEM.REPLACED.*)" | grep -o 'SYSTEM\.REPLACED\.[0-9A-F]\+')
echo "The backlog is $(status BACKLOG), and the old one is on $replaced."
echo "Starting the right clones again, and replaying that."
start_clones 1 2 3
orchard replay "queue:///$replaced"
await is_drained || give_up "the clones did not work off the backlog"

{
    seq -f %.0f 1 "$before"
    echo $poison
    seq -f %.0f $((doubtful + 1)) $((doubtful + $(wc -l <"$work/ids")))
} | sort >"$work/confirmed"
lost=$({ handled && set_aside; } | cut -d ' ' -f 1 | sort -u | comm -23 "$work/confirmed" - | wc -l)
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
echo "set aside:             $(set_aside | wc -l)"
echo "lost:                  $lost"
((lost == 0 && unflagged == 0))
