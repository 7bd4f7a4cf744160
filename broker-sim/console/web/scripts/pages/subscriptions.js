import { call, command } from "../api.js";
import { Recording, timeChart } from "../charts.js";
import { html } from "../dom.js";
import { count, duration, shortened } from "../format.js";
import { pagedList } from "../list.js";
import { messageBrowser } from "../message_browser.js";
import { createObject } from "../object_form.js";
import { alterAndDelete, attributesCard } from "../object_parts.js";
import { readersTable } from "../readers.js";
import { addButton, badge, card, empty, heading, link, muted, notice, tiles } from "../widgets.js";

/** @param {SubscriptionRow} row */
function titleOf({ name, id }) {
    return shortened(name, 200) || `Unnamed …${id.slice(-8)}`;
}

/** @param {SubscriptionRow} row */
function kindOf({ type, durable }) {
    return { ADMIN: "administrative", PROXY: "proxy" }[type] ?? (durable ? "durable" : "non-durable");
}

/** @satisfies {Record<string, import("../widgets.js").Column<SubscriptionRow>>} */
export const subscriptionColumns = {
    name: ["Subscription", (row) => link(titleOf(row), "subscriptions", { id: row.id }), "text"],
    backlog: ["Backlog", (row) => (row.queue ? count(row.backlog) : muted("–")), "number"],
    consumers: ["Consumers", (row) => count(row.consumers), "number"],
    topic: ["Topic", (row) => html("code", {}, shortened(row.topic, 200)), "text"],
    kind: ["Kind", (row) => badge(kindOf(row))],
    idle: ["Idle for", (row) => (row.consumers > 0 ? badge("in use", "good") : duration(row.idleSeconds)), "number"],
    messages: ["Received", (row) => count(row.messages), "number"],
};

/** @param {string} topic */
export function createSubscription(topic) {
    return createObject("a subscription", ["SUB"], { TOPICSTR: topic, DESTCLAS: "MANAGED" });
}

/** @param {string} id */
async function diagnosis(id) {
    const { objects } = await command(`EXPLAIN SUB SUBID(${id})`);
    return objects.map(({ CAUSE, FINDING, ADVICE }) =>
        notice(ADVICE ? `${FINDING}\n${ADVICE}` : FINDING, CAUSE === "OK" ? "good" : "warning"),
    );
}

/** @param {import("../view.js").View} view @param {string} id */
async function subscriptionPage(view, id) {
    const first = await call("subscription", { id });
    const subject = { word: "SUB", name: first.name, subscriptionId: id };
    const chart = timeChart(view, "The backlog over time", ["Backlog"], 2);
    /** @type {Recording<{time: number, backlog: number}>} */
    const recording = new Recording();
    const figures = view.liveStack(async () => {
        const row = await call("subscription", { id });
        if (row.queue !== first.queue || row.topic !== first.topic) {
            view.redraw();
        }
        recording.add({ time: row.now, backlog: row.backlog });
        chart.draw([recording.samples.map(({ time, backlog }) => ({ x: time, y: backlog }))], row.now, recording.span);
        return tiles([
            ["Backlog", row.queue && count(row.backlog)],
            ["Oldest waiting", row.oldestSeconds > 0 && duration(row.oldestSeconds)],
            ["Consumers", count(row.consumers)],
            ["Idle for", row.consumers === 0 && duration(row.idleSeconds)],
            ["Received", count(row.messages)],
            ["Missed", count(row.missed)],
            ["Dropped", count(row.dropped)],
            ["Expired", count(row.expired)],
            ["Resting", count(row.resting)],
            ["Set aside", count(row.setAside)],
        ]);
    });
    const consumers = first.maySeeConnections
        ? view.live(() =>
              readersTable(
                  `DISPLAY SBSTATUS SUBID(${first.id}) SUBTYPE(ALL) TYPE(CONSUMER)`,
                  "No consumer is attached.",
              ),
          ).element
        : empty("Seeing connections takes DSP authority on the queue manager.");
    const about = [
        badge(kindOf(first)),
        " to ",
        html("code", {}, shortened(first.topic, 300)),
        first.queue && [", on queue ", link(first.queue, "queues", { name: first.queue })],
    ];
    return [
        heading(
            titleOf(first),
            about,
            first.type !== "PROXY" && alterAndDelete(subject, { pageAfter: "subscriptions" }),
            link("Subscriptions", "subscriptions"),
        ),
        view.live(() => diagnosis(first.id), {
            element: html("section", { class: "stack", "aria-label": "Diagnosis" }),
        }).element,
        figures.element,
        card("Consumers", consumers),
        card("Backlog", chart.element),
        first.queue && messageBrowser(view, first.queue),
        attributesCard(view, subject),
    ];
}

/** @param {import("../view.js").View} view */
export function subscriptionsPage(view) {
    const id = view.parameters.get("id");
    return id !== null
        ? subscriptionPage(view, id)
        : [
              heading(
                  "Subscriptions",
                  "Who gets which publications, and how far behind they are",
                  addButton("Create subscription", () => createSubscription("")),
              ),
              pagedList(view, {
                  noun: "subscriptions",
                  load: (query) => call("subscriptions", query),
                  columns: Object.values(subscriptionColumns),
                  keyOf: (row) => row.id,
                  sorts: [
                      ["name", "Name"],
                      ["backlog", "Backlog"],
                      ["consumers", "Consumers"],
                      ["idle", "Idle time"],
                  ],
              }),
          ];
}
