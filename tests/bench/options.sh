#!/usr/bin/env bash
# Prints what bystanders and a deep queue cost, and what TLS, read ahead and asynchronous put change. Each figure and
# its baseline are taken in turn, three times, because a shared machine's speed drifts; the table has the medians.
#
#   [ORCHARD_BUILD=FOLDER] tests/bench/options.sh [SECONDS]
set -euo pipefail
seconds=${1:-2}
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
PATH=$(realpath -m "${ORCHARD_BUILD:-$root/build}")/bin:$PATH
ulimit -n "$(ulimit -Hn)"

work=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 \
    -keyout tls.key -out tls.crt 2>log
echo "ALTER QMGR SSLKEYR('$work')" >start.mqsc
mkfifo ready
orchard serve --port 0 --data data --memory 1GiB --mqsc start.mqsc >ready 2>log &
read -r _ _ address <ready
cat >directory.json <<END
{
  "plain": { "type": "ConnectionFactory", "HOSTNAME": "127.0.0.1", "PORT": ${address##*:} },
  "tls": { "type": "ConnectionFactory", "like": "plain", "SSLCAFILE": "tls.crt" }
}
END

# figure FACTORY ARGUMENT...
figure() {
    orchard bench --seconds "$seconds" --directory directory.json --factory "$@" | tail -n 1
}

median() {
    printf '%s\n' "$@" | sort -n | sed -n 2p
}

# compare FACTORY BASELINE ARGUMENT...
compare() {
    local factory=$1 baseline=$2 with=() without=()
    shift 2
    for _ in 1 2 3; do
        without+=("$(figure plain "$baseline")")
        with+=("$(figure "$factory" "$@")")
    done
    awk -v what="$* ($factory)" -v baseline="$baseline" -v a="$(median "${with[@]}")" -v b="$(median "${without[@]}")" \
        'BEGIN { printf "| %s | %s | %s | %s | %.2f |\n", what, a, baseline, b, a / b }'
}

echo "| Arguments | Figure | Baseline | Its figure | Ratio |"
echo "|---|---|---|---|---|"
compare plain round-trip round-trip --idle-connections 2000
compare plain stream-2k stream-2k --other-subscriptions 100000
compare plain correlation-10 correlation-100k
compare tls stream-2k stream-2k
compare plain stream-2k stream-2k --no-read-ahead
compare plain stream-2k stream-2k --no-async-put
