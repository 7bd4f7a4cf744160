import { call } from "../api.js";
import { ratesOf, timeChart } from "../charts.js";
import { inline, select } from "../controls.js";
import { html } from "../dom.js";
import { count, duration, rate } from "../format.js";
import { alterObject } from "../object_form.js";
import { button, card, heading, link, notice, table, tiles } from "../widgets.js";
import { queueColumns } from "./queues.js";
import { subscriptionColumns } from "./subscriptions.js";

const longestSpan = 1_800_000;

/** @type {[string, (sample: Sample) => number][]} */
const flows = [
    ["Published", (sample) => sample.publications],
    ["Copied", (sample) => sample.copies],
    ["Put", (sample) => sample.puts],
    ["Consumed", (sample) => sample.gets],
];

/** @param {import("../view.js").View} view */
function backlogs(view) {
    const queues = view.live(async () => {
        const { rows } = await call("queues", { sort: "depth", limit: 5 });
        const { name, depth, fill } = queueColumns;
        return table(
            [name, depth, fill],
            rows.filter((row) => row.status?.depth),
            (row) => row.name,
            "No queue has a backlog.",
        );
    });
    const subscriptions = view.live(async () => {
        const { rows } = await call("subscriptions", { sort: "backlog", limit: 5 });
        const { name, backlog, consumers } = subscriptionColumns;
        return table(
            [name, backlog, consumers],
            rows.filter((row) => row.backlog),
            (row) => row.id,
            "No subscription has a backlog.",
        );
    });
    return html(
        "div",
        { class: "columns" },
        card("Deepest queues", queues.element, link("All queues", "queues")),
        card("Largest backlogs", subscriptions.element, link("All subscriptions", "subscriptions")),
    );
}

/** @param {import("../view.js").View} view */
export function overviewPage(view) {
    const span = select(
        [
            ["60000", "1 minute"],
            ["300000", "5 minutes"],
            [String(longestSpan), "30 minutes"],
        ],
        "300000",
    );
    const rates = timeChart(
        view,
        "Messages a second",
        flows.map(([name]) => name),
    );
    const depths = timeChart(view, "Messages on all queues", ["Waiting"], 2);
    /** @type {Sample[]} */
    let samples = [];

    const figures = view.liveStack(async () => {
        const overview = await call("overview", { since: samples.at(-1)?.time ?? 0 });
        const isCurrent = (/** @type {Sample} */ { time }) =>
            time >= Math.max(overview.startedAt, overview.now - longestSpan);
        const newest = samples.at(-1)?.time ?? 0;
        samples = [...samples, ...overview.samples.filter(({ time }) => time > newest)].filter(isCurrent);

        const end = samples.at(-1)?.time ?? overview.now;
        const shown = samples.filter(({ time }) => time >= end - Number(span.value) - 4000);
        const lines = flows.map(([, totalOf]) => ratesOf(shown, totalOf));
        rates.draw(lines, end, Number(span.value));
        depths.draw([shown.map(({ time, depth }) => ({ x: time, y: depth }))], end, Number(span.value));
        const [published, , put, consumed] = lines.map((line) => line.at(-1)?.y ?? 0);
        return [
            overview.isDiskNearlyFull && notice("The disk is nearly full, so persistent messages are refused.", "bad"),
            overview.shortage !== "" &&
                notice(`The largest backlogs are refused, because ${overview.shortage}.`, "bad"),
            tiles([
                ["Coming in", rate(published + put)],
                ["Consumed", rate(consumed)],
                ["Waiting", count(samples.at(-1)?.depth ?? 0)],
                ["Subscriptions", count(overview.subscriptions)],
                ["Connections", count(overview.connections)],
                ["Running for", duration((overview.now - overview.startedAt) / 1000)],
            ]),
        ];
    });
    span.onchange = figures.refresh;

    const name = view.session.queueManager;
    return [
        heading("Overview", `What ${name} is doing`, [
            inline("Charts show", span),
            button("Alter queue manager", () => alterObject({ word: "QMGR", name })),
        ]),
        figures.element,
        html(
            "div",
            { class: "columns" },
            card("Messages a second", rates.element),
            card("Messages waiting", depths.element),
        ),
        backlogs(view),
    ];
}
