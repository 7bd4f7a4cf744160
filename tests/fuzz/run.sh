#!/usr/bin/env bash
# Installs what is missing, builds the fuzzers and runs them one after another.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../.ci/setup.sh"
cd "$ORCHARD_ROOT"

seconds=600
if [[ ${1:-} == --seconds ]]; then
    seconds=${2:?--seconds needs a number}
    shift 2
fi
targets=("$@")
if ((${#targets[@]} == 0)); then
    mapfile -t targets < <(basename -s .cpp tests/fuzz/targets/*.cpp)
fi
for target in "${targets[@]}"; do
    if [[ ! -f tests/fuzz/targets/$target.cpp ]]; then
        echo "usage: tests/fuzz/run.sh [--seconds N] [TARGET...]" >&2
        echo "targets: $(basename -s .cpp tests/fuzz/targets/*.cpp | xargs)" >&2
        exit 2
    fi
done

orchard_install build clang
cmake --preset fuzz --log-level=WARNING >&2
cmake --build build-fuzz --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]/#/fuzz.}" >&2

status=0
for target in "${targets[@]}"; do
    work=build-fuzz/runs/$target
    mkdir -p "$work/corpus"
    options=(-max_total_time="$seconds" -max_len=16384 -timeout=25 -print_final_stats=1 -artifact_prefix="$work/")
    if [[ -d tests/fuzz/seeds/$target ]]; then
        options+=("tests/fuzz/seeds/$target")
    fi
    if "build-fuzz/bin/fuzz.$target" "$work/corpus" "${options[@]}" 2>"$work/log"; then
        echo "$target: no finding in $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") executions"
    else
        echo "$target: FINDING; the input and the log are in $work"
        status=1
    fi
done
exit $status
