import { call } from "../api.js";
import { confirmCommand } from "../dialogs.js";
import { html } from "../dom.js";
import { count } from "../format.js";
import { pagedList } from "../list.js";
import { named } from "../mqsc.js";
import { createObject, nameOfType } from "../object_form.js";
import { alterAndDelete } from "../object_parts.js";
import { addButton, badge, button, card, heading, link, muted } from "../widgets.js";
import { networkPicture, toneOf } from "./network_picture.js";

/** @param {ChannelRow} row */
function actionsOn({ CHANNEL: name, CHLTYPE: channelType, STATUS, isDefined }) {
    const subject = { word: "CHANNEL", name, channelType };
    const start = () =>
        confirmCommand(`Start ${name}?`, "Messages can then pass over it.", `START ${named(subject)}`, "Start", false);
    const stop = () =>
        confirmCommand(
            `Stop ${name}?`,
            "Its connections end, and it stays stopped until it is started.",
            `STOP ${named(subject)}`,
            "Stop",
        );
    const canStart = STATUS === "STOPPED" || (STATUS === "INACTIVE" && channelType.endsWith("SDR"));
    return [
        channelType !== "CLNTCONN" && (canStart ? button("Start", start, "small") : button("Stop", stop, "small")),
        isDefined && alterAndDelete(subject, { look: "small" }),
    ];
}

/** @param {string | undefined} figure */
function counter(figure) {
    return figure && count(Number(figure));
}

/** @type {import("../widgets.js").Column<ChannelRow>[]} */
const columns = [
    [
        "Channel",
        ({ CHANNEL: name, CHLTYPE: channelType, isDefined }) =>
            isDefined ? link(name, "objects", { type: "CHANNEL", name, channelType }) : name,
    ],
    ["Type", (row) => muted(nameOfType(row.CHLTYPE))],
    [
        "Status",
        ({ STATUS, CAUSE }) => [
            badge(STATUS.toLowerCase(), toneOf(STATUS)),
            CAUSE && html("div", {}, html("small", {}, muted(CAUSE))),
        ],
        "text",
    ],
    [
        "Other end",
        ({ RQMNAME, CONNAME, instances }) => RQMNAME || CONNAME || (instances ? `${count(instances)} connected` : ""),
        "text",
    ],
    ["Messages", (row) => counter(row.MSGS), "number"],
    ["Waiting", (row) => counter(row.XQMSGSA), "number"],
    ["", actionsOn, "actions"],
];

/** @param {import("../view.js").View} view */
export function channelsPage(view) {
    const picture = view.live(async () =>
        html("div", { class: "scroll" }, networkPicture(await call("network"), view.session.queueManager)),
    );
    return [
        heading(
            "Channels",
            "How clients and other queue managers reach this one",
            addButton("Create channel", () => createObject("a channel", ["CHANNEL"])),
        ),
        card("Network", picture.element),
        pagedList(view, {
            noun: "channels",
            load: (query) => call("channels", query),
            columns,
            keyOf: (row) => `${row.CHLTYPE} ${row.CHANNEL}`,
            showsSystem: false,
        }),
    ];
}
