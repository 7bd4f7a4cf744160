#!/usr/bin/env bash
# Two processes keep one queue manager in PostgreSQL, while a publisher sends numbered prices to three clones. The
# active one is destroyed with its folder. The report compares what was confirmed with what the clones printed.
#
# It first installs what is missing and builds. To use an existing build instead, set ORCHARD_BUILD to its folder.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../.ci/setup.sh"

if [[ -z ${ORCHARD_BUILD:-} ]]; then
    compgen -G '/usr/lib/postgresql/*/bin/postgres' >/dev/null || orchard_install test
    orchard_build orchard sample_cloned_subscriber
fi
build=$(realpath "${ORCHARD_BUILD:-$ORCHARD_ROOT/build}")
# Debian keeps the server's programs off PATH.
PATH=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1):$PATH
work=$(mktemp -d)
cd "$work"

database=
clean_up() {
    local running
    mapfile -t running < <(jobs -pr | grep -vx "$database")
    ((${#running[@]} == 0)) || kill_now "${running[@]}"
    # SIGKILL would leave its shared memory behind.
    [[ -z $database ]] || kill -QUIT "$database" 2>/dev/null || true
    wait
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
    tail -n 5 ./*.log >&2
    exit 1
}

# PostgreSQL refuses to run as root. It has no port here, only a socket in its own folder.
mkdir -m 700 database
as_owner=()
if ((EUID == 0)); then
    chmod o+x .
    chown nobody database
    as_owner=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
"${as_owner[@]}" initdb -D database --username=orchard --auth=trust --locale=C --no-sync >database.log 2>&1 ||
    give_up "initdb failed"
"${as_owner[@]}" postgres -D database -k "$work/database" -h '' -p 5432 >database.log 2>&1 &
database=$!
await grep -q 'ready to accept' database.log || give_up "PostgreSQL did not start"
store="postgresql:///postgres?user=orchard&port=5432&host=$work/database"

# start_manager NAME PORT
start_manager() {
    mkdir "$1"
    env -C "$1" "$build/bin/orchard" serve --store "$store" --port "$2" --mqsc "$ORCHARD_ROOT/samples/objects.mqsc" \
        >"$1.ready" 2>"$1.log" &
}
start_manager first 0
active=$!
await grep -qs '^ready' first.ready || give_up "the first process did not start"
first_port=$(sed 's/.*://' first.ready)
# Clients must know the standby's port before it listens there. The system gives none of these out by itself.
until second_port=$((20000 + RANDOM % 10000)) && ! grep -qs "$(printf ':%04X ' $second_port)" /proc/net/tcp{,6}; do :; done
start_manager second $second_port
await grep -qs 'stands by' second.log || give_up "the second process does not stand by"
echo "QM1 is active on port $first_port, and has a standby for port $second_port."

cat >directory.json <<END
{
  "jms/Prices": {
    "type": "ConnectionFactory",
    "CONNECTIONNAMELIST": "127.0.0.1($first_port),127.0.0.1($second_port)", "CLIENTRECONNECTOPTIONS": "QMGR",
    "CLIENTID": "pricing", "CLONESUP": "ENABLED", "BROKERPUBQ": "FRUIT.ANCHOR"
  },
  "jms/Apples": { "type": "Topic", "TOPIC": "Apples", "READAHEADALLOWED": "YES" }
}
END
for n in 1 2 3; do
    "$build/samples/cloned_subscriber" >"clone$n.out" 2>"clone$n.log" &
    await grep -qs listening "clone$n.log" || give_up "clone $n did not start"
done
# It prints one line for each price that the queue manager has confirmed.
"$build/bin/orchard" send jms/Apples --directory directory.json --factory jms/Prices --print-ids \
    < <(seq -f %.0f 1 10000000 2>/dev/null) >ids 2>publisher.log &
publisher=$!

handled() { cat clone?.out; }
has_confirmed() { (($(wc -l <ids) >= $1)); }
let_them_work() { await has_confirmed $(($(wc -l <ids) + 300)) || give_up "the publisher has stopped"; }
is_drained() {
    "$build/bin/orchard" mqsc --directory directory.json --factory jms/Prices <<<"DISPLAY SBSTATUS('JMS:*') BACKLOG" |
        grep 'BACKLOG(0)' >/dev/null
}

await test -s ids || give_up "the publisher did not start"
let_them_work
echo "Three clones and a publisher are working. Killing the active process with SIGKILL, and deleting its folder."
kill_now "$active"
rm -r first
await grep -q '^ready' second.ready || give_up "the standby did not take over"
before=$(wc -l <ids)
echo "The standby has taken over: $(<second.ready). No client is restarted."
let_them_work
kill_now "$publisher"
await is_drained || give_up "the clones did not work off the backlog"

confirmed=$(wc -l <ids)
lost=$(handled | cut -d ' ' -f 1 | sort -u | comm -23 <(seq -f %.0f 1 "$confirmed" | sort) - | wc -l)
unflagged=$(handled | awk '$2 != "redelivered" && seen[$1]++' | wc -l)
echo
echo "confirmed:             $confirmed, about $before of them before the takeover"
echo "handled again:         $(handled | awk 'seen[$1]++' | wc -l)"
echo "repeats without flag:  $unflagged"
echo "lost:                  $lost"
((lost == 0 && unflagged == 0))
