#!/usr/bin/env bash
# Prints one publisher's rate of 128-byte messages to 1 to 16 subscribers, through the queue manager and by multicast,
# and the CPU time that each publication costs. It runs in a network namespace of its own: on loopback, and on an
# interface with Ethernet's MTU, both with and without signatures.
#
#   [ORCHARD_BUILD=FOLDER] tests/bench/multicast.sh [SECONDS [SUBSCRIBERS]]
set -euo pipefail
if [[ ${1:-} != --inside ]]; then
    exec unshare --map-root-user --net bash "${BASH_SOURCE[0]}" --inside "$@"
fi
seconds=${2:-5}
counts=${3:-1 2 4 8 16}
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
PATH=$(realpath -m "${ORCHARD_BUILD:-$root/build}")/bin:$PATH:/usr/sbin:/sbin
export MQSERVER='SYSTEM.DEF.SVRCONN/TCP/127.0.0.1(1414)' LC_ALL=C

ip link set lo up
ip link add name ether0 up type veth peer name ether1
ip link set ether1 up
ip address add 10.77.0.1/24 dev ether0

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT
mkfifo "$work/ready"
orchard serve --data "$work/data" >"$work/ready" 2>"$work/log" &
broker=$!
exec 3<"$work/ready"
read -r -t 60 -u 3

broker_ticks() { awk '{ print $14 + $15 }' "/proc/$broker/stat"; }

# measure SUBSCRIBERS MCAST INTERFACE AUTHORITIES: the rate, and microseconds of the publisher, the broker and all
# processes. A group with SUB alone has the datagrams signed.
measure() {
    local before TIMEFORMAT='clients %U %S'
    # The benchmark makes up its topics, so the whole tree is switched.
    orchard mqsc >/dev/null <<END
ALTER TOPIC(SYSTEM.BASE.TOPIC) MCAST($2)
ALTER COMMINFO(SYSTEM.DEFAULT.COMMINFO.MULTICAST) MSGHIST(4096) MCRATE(NOLIMIT) MCINTF('$3')
SET AUTHREC PROFILE(SYSTEM.BASE.TOPIC) OBJTYPE(TOPIC) GROUP('readers') AUTHRMV(ALL)
SET AUTHREC PROFILE(SYSTEM.BASE.TOPIC) OBJTYPE(TOPIC) GROUP('readers') AUTHADD($4)
END
    before=$(broker_ticks)
    if ! { time orchard bench --seconds "$seconds" "subscribers-$1"; } >"$work/out" 2>&1; then
        cat "$work/out" >&2
        return 1
    fi
    awk -v subscribers="$1" -v ticks=$(($(broker_ticks) - before)) -v hertz="$(getconf CLK_TCK)" '
        /^sent/ { each = 1e6 / $2 } /^publisher/ { publisher = $3 } /^[0-9]+$/ { rate = $1 / subscribers }
        /^clients/ { clients = $2 + $3 }
        END { broker = ticks / hertz; printf "%d %.2f %.2f %.2f\n", rate, publisher * each, broker * each, (clients + broker) * each }
    ' "$work/out"
}

echo "| Subscribers | Delivery | Publications a second | Against ordinary | CPU µs each: publisher | Broker | All, with subscribers |"
echo "|---|---|---|---|---|---|---|"
for subscribers in $counts; do
    ordinary=
    for way in "Ordinary:DISABLED:lo" "Multicast, loopback:ONLY:lo" "Multicast, MTU 1500:ONLY:ether0" \
        "Signed, loopback:ONLY:lo:SUB" "Signed, MTU 1500:ONLY:ether0:SUB"; do
        IFS=: read -r name mcast interface authorities <<<"$way"
        figures=$(measure "$subscribers" "$mcast" "$interface" "${authorities:-PUB,SUB}")
        read -r rate publisher served all <<<"$figures"
        ordinary=${ordinary:-$rate}
        ratio=$(awk -v a="$rate" -v b="$ordinary" 'BEGIN { printf "%.1f", a / b }')
        echo "| $subscribers | $name | $rate | $ratio | $publisher | $served | $all |"
    done
done
