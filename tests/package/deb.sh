#!/usr/bin/env bash
# usage: deb.sh BUILD
# Makes the .deb, unpacks it without installing it, and starts a queue manager as its service would.
set -euxo pipefail
work=$(mktemp -d)
trap 'jobs -pr | xargs -r kill; wait; rm -rf "$work"' EXIT
cd "$work"

(umask 077 && cpack --config "$1/CPackConfig.cmake")
dpkg-deb --raw-extract orchard_*.deb root
[[ -z $(dpkg-deb --contents orchard_*.deb | grep -vE '^(drwxr-xr-x|-rw-r--r--|-rwxr-xr-x|lrwxrwxrwx) root/root' || true) ]]

depends=$(dpkg-deb --field orchard_*.deb Depends)
for package in adduser libc6 libedit libfmt libqt6core6 libqt6network6 libsqlite3 libssl; do
    [[ $depends == *$package* ]]
done
[[ $(ldd root/usr/bin/orchard) != *libpq* || $depends == *libpq5* ]]
grep -q ldconfig root/DEBIAN/triggers
grep -q '^liborchard 1 orchard' root/DEBIAN/shlibs
for script in postinst prerm postrm; do
    cmp "root/DEBIAN/$script" "$(dirname "$0")/../../.cmake/debian/$script"
done
for holder in 'Chart.js Contributors' 'Niels Lohmann' 'Victor Zverovich' 'Boost Software License' 'University of Cincinnati'; do
    grep -q "$holder" root/usr/share/doc/orchard/copyright
done
gzip --test root/usr/share/man/man1/orchard.1.gz
[[ -d root/etc/orchard ]]
sed '/^\[Service]/q' root/usr/lib/systemd/system/orchard.service | grep -x StartLimitIntervalSec=0

sed "s#/usr/bin/#$work/root&#; s#/var/lib/#$work/root&#" root/usr/lib/systemd/system/orchard.service >orchard.service
if command -v systemd-analyze >/dev/null; then
    # It reports a misspelt setting without failing.
    report=$(systemd-analyze verify --man=no ./orchard.service 2>&1)
    [[ $report != *orchard* ]]
fi

mkfifo ready
sh -c ". root/etc/default/orchard; ORCHARD_OPTIONS='--port 0'; exec $(sed -n 's/^ExecStart=//p' orchard.service)" >ready &
exec 3<ready
read -r -t 60 -u 3 line
root/usr/bin/orchard ping --qmgr QM1 --server "${line##* }"
[[ -f root/var/lib/orchard/QM1/store.db ]]
