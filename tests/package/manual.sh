#!/usr/bin/env bash
# usage: manual.sh ORCHARD PAGE
# Checks that the man page has a section for each command, which names each subcommand and option that --help does.
set -euo pipefail
orchard=$1
page=$(sed -E 's/\\f[BIR]//g; s/\\-/-/g' "$2")

# section HEADING-PATTERN
section() { awk -v heading="$1" '/^\.S[HS] / { within = $0 ~ heading } within' <<<"$page"; }
subcommands() { "$orchard" "$@" --help | sed -n '/^Subcommands:/,/^$/p' | grep -oP '^  \K[a-z]+' || true; }
options() { "$orchard" "$@" --help | grep -oP '^  (-\w,)?\K--[a-z-]+' | grep -vx -e --help || true; }

checked=0
# require TEXT PATTERN WHAT
require() {
    grep -qP -- "$2" <<<"$1" || { echo "The man page lacks $3" >&2 && exit 1; }
    checked=$((checked + 1))
}

for command in $(subcommands); do
    text=$(section "^.SS orchard $command( |\$)")
    require "$text" . "orchard $command"
    for subcommand in "" $(subcommands "$command"); do
        [[ -z $subcommand ]] || require "$text" "^\.B[IR]? ${subcommand}\b" "orchard $command $subcommand"
        for option in $(options "$command" ${subcommand:+"$subcommand"}); do
            require "$text$(section '^.SH CONNECTING')" "$option(?![a-z-])" "orchard $command $subcommand $option"
        done
    done
done
echo "The man page has all $checked commands and options."
# Fewer would mean that the help text is no longer understood.
((checked > 100))
