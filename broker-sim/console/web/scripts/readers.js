// Who has a queue or subscription open, and what each consumer is doing.

import { call } from "./api.js";
import { html } from "./dom.js";
import { count, duration } from "./format.js";
import { badge, link, muted, table } from "./widgets.js";

/** @param {Facts} handle */
function stateOf({ ASKING, HELD, HELDAGE, OUTPUT, BROWSE }) {
    if (ASKING === undefined) {
        return muted(OUTPUT === "YES" ? "writes" : BROWSE === "YES" ? "browses" : "inquires");
    }
    if (ASKING === "NEVER") {
        return badge("has never asked", "bad");
    }
    if (HELD !== "0") {
        return Number(HELDAGE) < 2 ? badge("at work", "good") : badge("does not acknowledge", "warning");
    }
    return ASKING === "YES" ? badge("asks for messages", "good") : badge("does not ask", "warning");
}

/** @type {import("./widgets.js").Column<Facts>[]} */
const columns = [
    [
        "Application",
        ({ CONN, APPLTAG, PID }) =>
            CONN ? [link(APPLTAG || "Unnamed", "connections", { id: CONN }), muted(` ${PID}`)] : "The queue manager",
        "text",
    ],
    ["State", stateOf],
    ["Holds", ({ HELD }) => HELD && count(Number(HELD)), "number"],
    ["Held for", ({ HELD, HELDAGE }) => Number(HELD) > 0 && duration(Number(HELDAGE)), "number"],
    ["Failures", ({ FAILED }) => FAILED && count(Number(FAILED)), "number"],
    ["Silent for", ({ SILENT }) => SILENT && duration(Number(SILENT)), "number"],
    ["Address", ({ CONNAME }) => html("code", {}, CONNAME)],
];

/** @param {string} display the command that lists them @param {string} ifNone */
export async function readersTable(display, ifNone) {
    const notFound = 2085;
    const { ok, reason, text, objects } = await call("command", { command: display });
    if (!ok && reason !== notFound) {
        throw new Error(text.trim());
    }
    return table(columns, objects, (row) => String(objects.indexOf(row)), ifNone);
}
