#!/usr/bin/env bash
# Draws the rates that compare.sh has measured, as SVG. It needs gnuplot, which Debian has as gnuplot-nox.
#
#   tests/bench/chart.sh <docs/reference/performance.tsv >docs/reference/performance.svg
set -euo pipefail

# For each bar: its place, its share of the row's longest, its colour, its label, and the title if it is the row's first.
bars=$(awk -F '\t' -v OFS='\t' '
    function grouped(number,   text) {
        text = sprintf("%.0f", sprintf("%.3g", number))
        while (match(text, /[0-9][0-9][0-9][0-9](,|$)/)) text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
        return text
    }
    function describe(key, label, rgb) { name[key] = label; colour[key] = rgb }
    BEGIN {
        describe("orchard", "Orchard", "0x2da44e")
        describe("plain", "Orchard without TLS", "0x86c99a")
        describe("nats", "NATS", "0x4c8fd9")
        describe("nats-sync", "NATS with a sync", "0x4c8fd9")
        describe("activemq", "ActiveMQ", "0xd98b3a")
    }
    $3 ~ /\/s$/ {
        if (!($4 in name)) describe($4, $4, "0x999999")
        row[++count] = $1; title[count] = $2; who[count] = $4; figure[count] = $5
        if ($5 > longest[$1]) longest[$1] = $5
    }
    END {
        for (i = 1; i <= count; i++) {
            isFirst = row[i] != row[i - 1]
            place += isFirst ? 1.7 : 1
            label = name[who[i]] (who[i] == "nats" && row[i] ~ /^persistent/ ? " without a sync" : "")
            print place, figure[i] / longest[row[i]], colour[who[i]], grouped(figure[i]) "  " label, isFirst ? title[i] : " "
        }
    }')
[[ -n $bars ]] || { echo "there are no rates on standard input" >&2 && exit 1; }
last=$(tail -n 1 <<<"$bars" | cut -f 1)

# There is no background, and the grey of the text can be read on both white and black.
gnuplot <<END
\$bars << BARS
$bars
BARS
set terminal svg size 860, 50 + 18 * $last font "sans-serif,13" noenhanced name "Throughput"
set datafile separator tab
grey = "#777777"
set title "Messages received a second. Each group has its own scale. The streams below the first use asynchronous put." textcolor rgb grey
unset border; unset tics; unset key
set margins 0, 0, 0, 2
set xrange [-0.62:1.58]
set yrange [$last + 1:0.8]
plot \$bars using 2:1:(0):2:(\$1 - 0.4):(\$1 + 0.4):3 with boxxyerror fill solid noborder linecolor rgb variable, \
    \$bars using (\$2 + 0.015):1:4 with labels left textcolor rgb grey, \
    \$bars using (-0.02):1:5 with labels right textcolor rgb grey
END
