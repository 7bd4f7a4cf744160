#!/usr/bin/env bash
# usage: check.sh lint|browser
# Lints and type-checks the console's scripts, or drives the console in Chromium. Needs Node.js 20 or later.
# ORCHARD_BIN is the folder of the command (build/bin), and CHROMIUM the browser (chromium, on PATH).
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
tools=tests/console

if ! node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
    echo "The console's checks need Node.js 20 or later, with npm." >&2
    exit 1
fi
if [[ ! $tools/node_modules/.package-lock.json -nt $tools/package-lock.json ]]; then
    npm ci --prefix $tools --ignore-scripts --no-audit --no-fund
fi

case ${1:-} in
lint)
    $tools/node_modules/.bin/prettier --config $tools/package.json --check \
        broker-sim/console/types.d.ts 'broker-sim/console/web/**/*.{js,css}' $tools/*.js
    $tools/node_modules/.bin/eslint --config $tools/eslint.config.js --max-warnings 0 broker-sim/console/web $tools/*.js
    $tools/node_modules/.bin/tsc --project $tools
    ;;
browser)
    ORCHARD_BIN=${ORCHARD_BIN:-$PWD/build/bin} node --test --test-reporter=spec "${@:2}" $tools/browser.test.js
    ;;
*)
    echo "usage: check.sh lint|browser" >&2
    exit 2
    ;;
esac
