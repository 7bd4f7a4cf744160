import { call } from "../api.js";
import { ratesOf, Recording, timeChart } from "../charts.js";
import { confirmCommand } from "../dialogs.js";
import { html } from "../dom.js";
import { count } from "../format.js";
import { pagedList } from "../list.js";
import { messageBrowser } from "../message_browser.js";
import { commandOn, quoted } from "../mqsc.js";
import { createObject, nameOfType } from "../object_form.js";
import { alterAndDelete, attributesCard } from "../object_parts.js";
import { readersTable } from "../readers.js";
import { addButton, button, card, gauge, heading, link, linkButton, muted, tiles } from "../widgets.js";

/** @typedef {NonNullable<QueueRow["status"]>} Status */

/** @param {string} title @param {keyof Status} figure @returns {import("../widgets.js").Column<QueueRow>} */
function figureColumn(title, figure) {
    return [title, ({ status }) => status && count(status[figure]), "number"];
}

/** @satisfies {Record<string, import("../widgets.js").Column<QueueRow>>} */
export const queueColumns = {
    name: ["Queue", ({ name }) => link(name, "queues", { name }), "text"],
    depth: figureColumn("Depth", "depth"),
    fill: ["Of its limit", ({ status }) => status && gauge(status.depth, status.maxDepth)],
    type: ["Type", ({ type, target }) => muted([nameOfType(type), target && ` → ${target}`]), "text"],
    readers: figureColumn("Readers", "readers"),
    writers: figureColumn("Writers", "writers"),
    puts: figureColumn("Put", "puts"),
    gets: figureColumn("Consumed", "gets"),
};

/** @param {import("../view.js").View} view @param {string} name */
function activity(view, name) {
    const depths = timeChart(view, "The depth over time", ["Depth"], 2);
    const rates = timeChart(view, "Messages a second", ["Put", "Consumed"], 3);
    /** @type {Recording<Status & {time: number}>} */
    const recording = new Recording();
    const figures = view.liveStack(async () => {
        const { status, now } = await call("queue", { name });
        if (!status) {
            return null;
        }
        recording.add({ ...status, time: now });
        const { samples, span } = recording;
        depths.draw([samples.map(({ time, depth }) => ({ x: time, y: depth }))], now, span);
        rates.draw([ratesOf(samples, (each) => each.puts), ratesOf(samples, (each) => each.gets)], now, span);
        return tiles([
            ["Depth", count(status.depth)],
            ["Limit", count(status.maxDepth)],
            ["Held by consumers", count(status.held)],
            ["Readers", count(status.readers)],
            ["Writers", count(status.writers)],
        ]);
    });
    const handles = view.live(() =>
        readersTable(`DISPLAY QSTATUS(${quoted(name)}) TYPE(HANDLE)`, "Nobody has it open."),
    );
    return [
        figures.element,
        card("Who has it open", handles.element),
        html("div", { class: "columns" }, card("Depth", depths.element), card("Messages a second", rates.element)),
        messageBrowser(view, name),
    ];
}

/** @param {import("../view.js").View} view @param {string} name */
async function queuePage(view, name) {
    const { type, status, description } = await call("queue", { name });
    const subject = { word: type, name };
    const clear = () =>
        confirmCommand(`Clear ${name}?`, "All its messages are deleted.", commandOn("CLEAR", subject), "Clear");
    return [
        heading(
            name,
            [nameOfType(type), description && ` · ${description}`],
            [
                type !== "QMODEL" && linkButton("Send a message", "test", { queue: name }),
                status && button("Clear", clear, "danger"),
                alterAndDelete(subject, { pageAfter: "queues" }),
            ],
            link("Queues", "queues"),
        ),
        status && activity(view, name),
        attributesCard(view, subject),
    ];
}

/** @param {import("../view.js").View} view */
export function queuesPage(view) {
    const name = view.parameters.get("name");
    return name !== null
        ? queuePage(view, name)
        : [
              heading(
                  "Queues",
                  "Choose one to browse its messages",
                  addButton("Create queue", () => createObject("a queue", ["QLOCAL", "QALIAS", "QREMOTE", "QMODEL"])),
              ),
              pagedList(view, {
                  noun: "queues",
                  load: (query) => call("queues", query),
                  columns: Object.values(queueColumns),
                  keyOf: (row) => row.name,
                  sorts: [
                      ["name", "Name"],
                      ["depth", "Depth"],
                  ],
                  showsSystem: false,
              }),
          ];
}
