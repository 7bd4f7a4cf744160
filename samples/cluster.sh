#!/usr/bin/env bash
# Starts a cluster on loopback that shares the topic `news`, and sends one publication across it.
#
#   samples/cluster.sh [--members N] [--topic-hosts] [COMMAND...]
#
# QM1 and QM2 are the full repositories, and with --topic-hosts also route the publications. The cluster runs until
# Ctrl-C, or until COMMAND has ended, which finds the members' addresses in $QM1, $QM2 and so on.
# It first installs what is missing and builds. To use an existing build instead, set ORCHARD_BUILD to its folder.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"

members=4
route=DIRECT
while [[ ${1:-} == -* ]]; do
    if [[ $1 == --members && ${2:-} =~ ^([2-9]|[1-9][0-9])$ ]]; then
        members=$2
        shift
    elif [[ $1 == --topic-hosts ]]; then
        route=TOPICHOST
    else
        echo "Usage: $0 [--members 2..99] [--topic-hosts] [COMMAND...]" >&2
        exit 2
    fi
    shift
done

if [[ -z ${ORCHARD_BUILD:-} ]]; then
    orchard_build orchard
fi
orchard=$(realpath "${ORCHARD_BUILD:-$ORCHARD_ROOT/build}")/bin/orchard
work=$(mktemp -d)

clean_up() {
    local running
    mapfile -t running < <(jobs -pr)
    ((${#running[@]} == 0)) || kill "${running[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

give_up() {
    echo "The cluster failed: $1." >&2
    tail -n 5 "$work"/*.log >&2
    exit 1
}

address=()
for ((n = 1; n <= members; n++)); do
    "$orchard" serve "QM$n" --port 0 --data "$work/QM$n" >"$work/QM$n.ready" 2>"$work/QM$n.log" &
    until grep -qs '^ready' "$work/QM$n.ready"; do
        kill -0 $! 2>/dev/null || give_up "QM$n did not start"
        sleep 0.02
    done
    address[n]=$(cut -d' ' -f3 "$work/QM$n.ready")
    export "QM$n=${address[n]}"
done

# definitions N: a member says where it is, and names one full repository. The other channels define themselves.
definitions() {
    local repository=$((1 + $1 % 2))
    echo "DEFINE CHANNEL(DEMO.QM$1) CHLTYPE(CLUSRCVR) CLUSTER(DEMO) CONNAME('${address[$1]}')"
    echo "DEFINE CHANNEL(DEMO.QM$repository) CHLTYPE(CLUSSDR) CLUSTER(DEMO) CONNAME('${address[repository]}')"
    if (($1 <= 2)); then
        echo "ALTER QMGR REPOS(DEMO)"
        echo "DEFINE TOPIC(NEWS) TOPICSTR('news') CLUSTER(DEMO) CLROUTE($route)"
    fi
}
for ((n = 1; n <= members; n++)); do
    definitions $n | "$orchard" mqsc --server "${address[n]}" >"$work/mqsc.log" || give_up "QM$n refused its definitions"
    echo "QM$n is at ${address[n]}"
done

# It is retained, so it arrives however long the subscription takes to reach QM1.
"$orchard" send --server "${address[1]}" --retain topic://news/hello "hello from QM1"
greeting=$("$orchard" receive --server "${address[members]}" --count 1 --wait 60 topic://news/hello 2>"$work/receive.log") ||
    give_up "the publication did not arrive"
echo "QM$members received: $greeting"

if (($# > 0)); then
    "$@"
    exit
fi
cat <<END

Try these in other terminals, and press Ctrl-C here to stop the cluster:
  $orchard receive --server ${address[members]} 'topic://news/#'
  $orchard send --server ${address[2]} topic://news/sport goal
  echo 'DISPLAY CLUSQMGR(*) ALL' | $orchard mqsc --server ${address[members]}
END
wait
