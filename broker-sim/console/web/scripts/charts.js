// Lines over time.

import { html } from "./dom.js";
import { clock } from "./format.js";
import { colour } from "./theme.js";

/** @typedef {{x: number, y: number}} Point */

/**
 * How fast a total rose between each sample and the next. One that fell was started again.
 * @template {{time: number}} S
 * @param {S[]} samples @param {(sample: S) => number} totalOf
 * @returns {Point[]}
 */
export function ratesOf(samples, totalOf) {
    return samples.slice(1).map((sample, index) => {
        const rise = Math.max(totalOf(sample) - totalOf(samples[index]), 0);
        return { x: sample.time, y: (1000 * rise) / Math.max(sample.time - samples[index].time, 1) };
    });
}

/** @param {string[]} names @param {number} first the number of the first line's colour */
function styled(names, first) {
    const muted = colour("muted");
    const datasets = names.map((label, index) => {
        const line = colour(`series-${first + index}`);
        const backgroundColor = names.length > 1 ? line : line.replace("rgb", "rgba").replace(")", ", 0.12)");
        return {
            label,
            data: /** @type {Point[]} */ ([]),
            borderColor: line,
            backgroundColor,
            fill: names.length === 1,
        };
    });
    /** @type {import("chart.js").ChartOptions<"line">} */
    const options = {
        animation: false,
        parsing: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        elements: { point: { radius: 0 }, line: { borderWidth: 2, cubicInterpolationMode: "monotone" } },
        scales: {
            x: {
                type: "linear",
                grid: { display: false, borderColor: colour("line") },
                ticks: { color: muted, maxRotation: 0, includeBounds: false, callback: (time) => clock(Number(time)) },
            },
            y: {
                beginAtZero: true,
                suggestedMax: 4,
                grid: { color: colour("line"), drawBorder: false },
                ticks: { color: muted, maxTicksLimit: 5, precision: 0 },
            },
        },
        plugins: {
            legend: { display: names.length > 1, align: "end", labels: { color: muted, boxWidth: 8, boxHeight: 8 } },
            tooltip: { callbacks: { title: ([item]) => clock(item.parsed.x) } },
        },
    };
    return { datasets, options };
}

/** @param {import("./view.js").View} view @param {string} description @param {string[]} names of the lines */
export function timeChart(view, description, names, firstColour = 1) {
    const canvas = html("canvas", { role: "img", "aria-label": description });
    const element = html("div", { class: "chart" }, canvas);
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const chart = new Chart(canvas, { type: "line", data: { datasets: /** @type {{data: Point[]}[]} */ ([]) } });
    let redraw = () => {};

    /** @param {Point[][]} lines @param {number} end @param {number} span in milliseconds */
    function draw(lines, end, span) {
        if (view.signal.aborted) {
            return;
        }
        redraw = () => draw(lines, end, span);
        const { datasets, options } = styled(names, firstColour);
        Object.assign(options.scales?.x ?? {}, { min: end - span, max: end });
        Object.assign(options.scales?.x?.ticks ?? {}, { stepSize: span / 5 });
        chart.options = options;
        // A dataset that stays the same object stays hidden, if the user has switched it off.
        chart.data.datasets = datasets.map((dataset, index) =>
            Object.assign(chart.data.datasets[index] ?? {}, dataset, { data: lines[index] }),
        );
        chart.update();
    }

    draw(
        names.map(() => []),
        Date.now(),
        300_000,
    );
    document.addEventListener("orchard:theme", () => redraw(), { signal: view.signal });
    view.signal.addEventListener("abort", () => chart.destroy());
    return { element, draw };
}

const longestRecording = 300_000;

/** Keeps the samples that a page takes itself, for the last few minutes. @template {{time: number}} S */
export class Recording {
    /** @type {S[]} */
    samples = [];

    /** What a chart should cover: it widens as the samples come. */
    get span() {
        const recorded = (this.samples.at(-1)?.time ?? 0) - (this.samples[0]?.time ?? 0);
        return [30_000, 60_000, 150_000].find((span) => span >= recorded) ?? longestRecording;
    }

    /** @param {S} sample */
    add(sample) {
        // A rate over a very short time says little.
        const isLate = (/** @type {S} */ each) => sample.time - each.time < 1000;
        this.samples = [
            ...this.samples.filter((each) => each.time > sample.time - longestRecording && !isLate(each)),
            sample,
        ];
    }
}
