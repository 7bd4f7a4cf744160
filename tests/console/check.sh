#!/usr/bin/env bash
# usage: check.sh lint|browser
# Lints and type-checks the console's scripts, or drives the console in Chromium. Installs Node.js if it is missing.
# ORCHARD_BIN is the folder of the command (build/bin), and CHROMIUM the browser (chromium, on PATH).
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../.ci/setup.sh"
cd "$ORCHARD_ROOT"
tools=tests/console

# The tools are pinned to versions that run on Debian 12's Node.js 18. With --engine-strict, npm refuses an older one.
{ command -v node && command -v npm; } >/dev/null || orchard_install node
if [[ ! $tools/node_modules/.package-lock.json -nt $tools/package-lock.json ]]; then
    npm ci --prefix $tools --engine-strict --ignore-scripts --no-audit --no-fund
fi

case ${1:-} in
lint)
    $tools/node_modules/.bin/prettier --config $tools/package.json --check \
        broker-sim/console/types.d.ts 'broker-sim/console/web/**/*.{js,css}' $tools/*.js
    $tools/node_modules/.bin/eslint --config $tools/eslint.config.js --max-warnings 0 broker-sim/console/web $tools/*.js
    $tools/node_modules/.bin/tsc --project $tools
    ;;
browser)
    ORCHARD_BIN=${ORCHARD_BIN:-$PWD/build/bin} node --test --test-reporter=spec "${@:2}" $tools/*.test.js
    ;;
*)
    echo "usage: check.sh lint|browser" >&2
    exit 2
    ;;
esac
