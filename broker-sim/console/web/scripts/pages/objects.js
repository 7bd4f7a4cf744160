// Objects by their type, for those that have no page of their own.

import { call } from "../api.js";
import { inline, select } from "../controls.js";
import { html } from "../dom.js";
import { pagedList } from "../list.js";
import { createObject, nameOfType } from "../object_form.js";
import { alterAndDelete, attributesCard } from "../object_parts.js";
import { channelControls, listenerControl, listenerPorts, listenerStatus, statusOf } from "../start_stop.js";
import { announceChange } from "../view.js";
import { addButton, addressOf, card, heading, link, muted, row } from "../widgets.js";

const shownElsewhere = ["QMGR", "QLOCAL", "QALIAS", "QREMOTE", "QMODEL", "SUB", "CHANNEL"];

/** Its status and its buttons. @param {Subject} subject @returns {Promise<Content[]>} */
async function stateOf({ word, name, channelType }) {
    if (word === "LISTENER") {
        const port = (await listenerPorts()).get(name);
        return [listenerStatus(port), listenerControl(name, port)];
    }
    const { rows } = await call("channels", { filter: name, system: true, limit: 200 });
    const channel = rows.find((each) => each.CHANNEL === name && each.CHLTYPE === channelType);
    return channel ? [statusOf(channel), channelControls(channel)] : [];
}

/** @param {import("../view.js").View} view @param {Subject} subject */
function statusCard(view, subject) {
    const load = async () => {
        const [status, controls] = await stateOf(subject);
        return html("div", { class: "padded row spread" }, html("div", {}, status), row(controls));
    };
    return card("Status", view.live(load).element);
}

/** @param {import("../view.js").View} view @param {ObjectType} type @param {string} name */
function objectPage(view, { word, channelType }, name) {
    const subject = { word, name, channelType };
    const [title, page] = word === "CHANNEL" ? ["Channels", "channels"] : ["Objects", "objects"];
    return [
        heading(name, nameOfType(channelType || word), alterAndDelete(subject, { pageAfter: page }), link(title, page)),
        (word === "LISTENER" || (word === "CHANNEL" && channelType !== "CLNTCONN")) && statusCard(view, subject),
        attributesCard(view, subject),
    ];
}

/** @param {import("../view.js").View} view */
export async function objectsPage(view) {
    const { type: word, name, channelType = "" } = Object.fromEntries(view.parameters);
    const types = await call("schema");
    // A link may come from anywhere, so only what the queue manager knows goes into a command.
    const linked = types.find((each) => each.word === word && each.channelType === channelType);
    if (linked && name) {
        return objectPage(view, linked, name);
    }
    const words = types.map((each) => each.word).filter((each) => !shownElsewhere.includes(each));
    const choice = select(
        words.map((each) => [each, nameOfType(each)]),
        words.includes(word) ? word : "TOPIC",
    );
    choice.onchange = () => {
        history.replaceState(null, "", addressOf("objects", { type: choice.value }));
        announceChange();
    };
    /** @type {Map<string, string>} */
    let ports = new Map();
    /** @param {object} query */
    const load = async (query) => {
        const type = choice.value;
        ports = type === "LISTENER" ? await listenerPorts() : ports;
        return call("objects", { ...query, type });
    };
    const create = () => createObject(nameOfType(choice.value).toLowerCase(), [choice.value]);
    return [
        heading("Objects", "Topic objects, listeners and the rest", addButton("Create object", create)),
        pagedList(view, {
            noun: "objects",
            load,
            columns: [
                ["Name", (each) => link(each.name, "objects", { type: each.type, name: each.name }), "text"],
                [
                    "Description",
                    (each) => [
                        each.type === "LISTENER" && [listenerStatus(ports.get(each.name)), " "],
                        muted(each.description),
                    ],
                    "text",
                ],
                [
                    "",
                    (each) => [
                        each.type === "LISTENER" && listenerControl(each.name, ports.get(each.name)),
                        alterAndDelete({ word: each.type, name: each.name }, { look: "small" }),
                    ],
                    "actions",
                ],
            ],
            keyOf: (each) => each.name,
            showsSystem: true,
            tools: inline("Type", choice),
        }),
    ];
}
