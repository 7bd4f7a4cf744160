#!/usr/bin/env bash
# usage: make.sh BUILD
# Makes ../folders/MAJOR.MINOR.tar.gz with a finished build. It needs Java and IBM's client, which
# `tests/run.sh --interop` fetches. The archive of a version that has been released is never made again.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")"
version=$("$build/bin/orchard" --version | grep -oP '\d+\.\d+' | head -n 1)
archive=../folders/$version.tar.gz
[[ ! -e $archive ]] || { echo "$archive exists" >&2 && exit 1; }

CLASSPATH=$(find ~/.m2 -name 'com.ibm.mq.jakarta.client-*.jar' -o -name 'jakarta.jms-api-*.jar' -o -name 'json-2*.jar' |
    sort -rV | paste -sd:)
export CLASSPATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The namespaces keep its multicast on loopback, and this machine's names out of the folders.
# shellcheck disable=SC2016
unshare --map-root-user --net --uts sh -ec 'hostname localhost; ip link set lo up; exec "$@"' sh \
    "$build/tests/bin/upgrade_maker" folders "$work"
"$build/tests/bin/upgrade_maker" database "$work"
sleep 3 # until the message with a short life has expired, and the short delay has passed
tar -C "$work" --owner=0 --group=0 --numeric-owner --mtime=@0 -c QM1 QM2 QM1.mqsc QM1.sql | gzip -9n >"$archive"
