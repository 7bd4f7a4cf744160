import { call, command } from "../api.js";
import { confirmCommand } from "../dialogs.js";
import { html } from "../dom.js";
import { count, moment } from "../format.js";
import { pagedList } from "../list.js";
import { quoted } from "../mqsc.js";
import { addressOf, badge, button, card, facts, heading, link, muted, table } from "../widgets.js";

/** @param {string} id */
function stop(id) {
    return confirmCommand(
        "Stop this connection?",
        "Its uncommitted work is rolled back.",
        `STOP CONN(${quoted(id)})`,
        "Stop",
    );
}

/** @satisfies {Record<string, import("../widgets.js").Column<ConnectionRow>>} */
const connectionColumns = {
    application: [
        "Application",
        ({ id, application, process }) => [
            link(application || "Unnamed", "connections", { id }),
            process > 0 && muted(` ${process}`),
        ],
        "text",
    ],
    user: ["User", (row) => row.user || muted("–")],
    clientId: ["Client id", (row) => row.clientId || muted("–"), "text"],
    channel: ["Channel", (row) => row.channel],
    address: ["Address", (row) => html("code", {}, row.address)],
    handles: [
        "Handles",
        (row) => [row.hasUncommittedWork && [badge("uncommitted", "warning"), " "], count(row.handles)],
        "number",
    ],
    since: ["Since", (row) => moment(row.startedAt), "number"],
};

/** @param {Facts} handle */
function objectOf({ OBJTYPE, OBJNAME, SUBID, SUBNAME, TOPICSTR }) {
    if (SUBID) {
        return link(SUBNAME || "Unnamed", "subscriptions", { id: SUBID });
    }
    if (OBJTYPE === "TOPIC") {
        return link(TOPICSTR, "topics", { topic: TOPICSTR });
    }
    return OBJTYPE === "QUEUE" ? link(OBJNAME, "queues", { name: OBJNAME }) : OBJNAME;
}

/** @param {import("../view.js").View} view @param {string} id */
async function connectionPage(view, id) {
    const display = async (/** @type {string} */ type) =>
        (await command(`DISPLAY CONN(${quoted(id)}) TYPE(${type}) ALL`)).objects;
    const [first] = await display("CONN");
    const content = view.liveStack(async () => {
        const [[connection], rows] = await Promise.all([display("CONN"), display("ALL")]);
        const handles = rows.filter((row) => row.TYPE === "HANDLE");
        return [
            card(
                "What it has open",
                table(
                    [
                        ["Object", objectOf, "text"],
                        ["Type", (row) => badge(row.SUBID ? "subscription" : row.OBJTYPE.toLowerCase())],
                        ["Options", (row) => muted(row.OPENOPTS.replaceAll("MQOO_", "").replaceAll(",", ", ")), "text"],
                    ],
                    handles,
                    (row) => String(handles.indexOf(row)),
                    "It has nothing open.",
                ),
            ),
            card("Attributes", html("div", { class: "padded" }, facts(Object.entries(connection)))),
        ];
    });
    const stopAndLeave = async () => (await stop(id)) && location.assign(addressOf("connections"));
    return [
        heading(
            first.APPLTAG || "Connection",
            `From ${first.CONNAME}`,
            button("Stop", stopAndLeave, "danger"),
            link("Connections", "connections"),
        ),
        content.element,
    ];
}

/** @param {import("../view.js").View} view */
export function connectionsPage(view) {
    const id = view.parameters.get("id");
    return id !== null
        ? connectionPage(view, id)
        : [
              heading("Connections", "A JMS connection has one for itself, and one for each of its sessions"),
              pagedList(view, {
                  noun: "connections",
                  load: (query) => call("connections", query),
                  columns: [
                      ...Object.values(connectionColumns),
                      ["", (row) => button("Stop", () => stop(row.id), "small danger"), "actions"],
                  ],
                  keyOf: (row) => row.id,
              }),
          ];
}
