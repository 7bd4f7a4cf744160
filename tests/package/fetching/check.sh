#!/usr/bin/env bash
# Configures a project that takes Orchard by FetchContent, and reads what would be built and installed.
set -euxo pipefail
project=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

configure() { cmake -S "$project" -B "$work" -G Ninja "$@"; }
commands() { ninja -C "$work" -t commands "$@"; }
installs() { grep -rq --include=cmake_install.cmake 'file(INSTALL' "$work"; }

# As on a machine that has only what the client needs.
configure -DCMAKE_DISABLE_FIND_PACKAGE_{Qt6,SQLite3,CLI11}=ON -DORCHARD_AMQP=OFF
[[ $(commands) == *provider/mq/src* ]]
commands | grep -E 'broker-sim|/provider/amqp/|[Qq]t6|sqlite|libqpid|boost' && exit 1
installs && exit 1
configure -DORCHARD_BROKER=ON && exit 1

# With everything there, still only what the project links to is built.
configure -DCMAKE_DISABLE_FIND_PACKAGE_{Qt6,SQLite3,CLI11}=OFF -DORCHARD_{AMQP,BROKER}=AUTO
commands | grep broker-sim && exit 1
[[ $(commands embedded) == *broker-sim/core/src* ]]
[[ $(commands orchard) == *broker-sim/cli/src* ]]
installs && exit 1

# Without libpq, only the store in PostgreSQL is left out.
configure -DCMAKE_DISABLE_FIND_PACKAGE_PostgreSQL=ON
[[ $(commands orchard) == *broker-sim/store/src* ]]
commands orchard | grep -E 'src_postgres|libpq' && exit 1

# A Proton whose transaction states are typed is refused by name.
mkdir -p "$work/newer/proton"
echo 'pn_transactional_disposition_t *pn_transactional_disposition(pn_disposition_t *);' >"$work/newer/proton/disposition.h"
refusal=$(configure -DORCHARD_AMQP=ON -DORCHARD_PROTON_INCLUDE_DIR="$work/newer" 2>&1) && exit 1
[[ $(tr -s ' \n' ' ' <<<"$refusal") == *'Qpid Proton 0.40 or older'* ]]

configure -DORCHARD_AMQP=OFF -DORCHARD_INSTALL=ON
installs
[[ ! -e $work/CPackConfig.cmake && ! -e $work/compile_commands.json ]]
