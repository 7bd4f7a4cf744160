# shellcheck shell=bash
# Set-up for tests/run.sh, samples/demo.sh and .ci/run, which source this file. Progress goes to standard error.

ORCHARD_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

# The Debian packages that each job needs.
declare -gA ORCHARD_PACKAGES=(
    [build]="ccache cmake g++ ninja-build pkg-config qt6-base-dev libssl-dev nlohmann-json3-dev libsqlite3-dev
             libcli11-dev zlib1g-dev libicu-dev libedit-dev libboost-dev libjs-chart.js libqpid-proton11-dev
             libfmt-dev libfast-float-dev libpq-dev libasio-dev dpkg-dev file"
    [test]="tshark iproute2 nftables openssl faketime postgresql"
    [browser]="chromium"
    [java]="default-jdk-headless maven"
    [clang]="clang-19 libclang-rt-19-dev llvm-19"
    [lint]="clang-format-19 clang-tidy-19 shellcheck git python3"
    [node]="nodejs npm"
)

# orchard_install JOB...: installs those packages of the jobs that are missing.
orchard_install() {
    local job package wanted=() missing=() root=()
    for job in "$@"; do
        for package in ${ORCHARD_PACKAGES[$job]}; do
            # Any version of Boost will do, and Debian's versions conflict with each other.
            [[ $package == libboost-dev && -e /usr/include/boost/beast.hpp ]] || wanted+=("$package")
        done
    done
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here; going on as if these were installed: ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    local apt=("${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300)
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 </dev/null || true
    # PostgreSQL's package would make a cluster and start it. The tests start servers of their own.
    local no_cluster=/etc/postgresql-common/createcluster.d/orchard.conf status=0
    if [[ " ${missing[*]} " == *" postgresql "* ]]; then
        "${root[@]}" mkdir -p "${no_cluster%/*}" &&
            "${root[@]}" tee "$no_cluster" <<<'create_main_cluster = false' >/dev/null || return
    fi
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 </dev/null || status=$?
    [[ ! -e $no_cluster ]] || "${root[@]}" rm "$no_cluster"
    return $status
}

# orchard_promtool: puts promtool on PATH. Installing Debian's package would start a Prometheus server, so only that
# one program is unpacked from it.
orchard_promtool() {
    local tools=$ORCHARD_ROOT/build/tools
    export PATH=$PATH:$tools
    if command -v promtool >/dev/null || ! command -v apt-get >/dev/null; then
        return
    fi
    echo "Unpacking promtool into $tools" >&2
    mkdir -p "$tools"
    (
        cd "$tools" &&
            { apt-get -q download prometheus || { apt-get -q update && apt-get -q download prometheus; }; } >&2 &&
            dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x --strip-components=3 ./usr/bin/promtool &&
            rm prometheus_*.deb
    )
}

# orchard_build [TARGET...]: installs what the build needs, then builds the targets, or all, into build/.
# ORCHARD_WERROR=ON in the environment makes warnings errors.
orchard_build() {
    orchard_install build || return
    # With paths taken relative to the checkout, every clone shares one compiler cache.
    export CCACHE_BASEDIR=$ORCHARD_ROOT CCACHE_NOHASHDIR=1
    cmake -S "$ORCHARD_ROOT" --preset release --log-level=WARNING \
        ${ORCHARD_WERROR:+"-DORCHARD_WERROR=$ORCHARD_WERROR"} >&2 || return
    cmake --build "$ORCHARD_ROOT/build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" >&2
}
