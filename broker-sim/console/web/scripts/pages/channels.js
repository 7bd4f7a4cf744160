import { call } from "../api.js";
import { html } from "../dom.js";
import { count } from "../format.js";
import { pagedList } from "../list.js";
import { createObject, nameOfType } from "../object_form.js";
import { alterAndDelete } from "../object_parts.js";
import { channelControls, statusOf } from "../start_stop.js";
import { addButton, card, heading, link, muted } from "../widgets.js";
import { networkPicture } from "./network_picture.js";

/** @param {ChannelRow} row */
function actionsOn(row) {
    const subject = { word: "CHANNEL", name: row.CHANNEL, channelType: row.CHLTYPE };
    return [channelControls(row), row.isDefined && alterAndDelete(subject, { look: "small" })];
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
    ["Status", statusOf, "prose"],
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
