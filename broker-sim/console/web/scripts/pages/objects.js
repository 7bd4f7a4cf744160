// Objects by their type, for those that have no page of their own.

import { call } from "../api.js";
import { inline, select } from "../controls.js";
import { pagedList } from "../list.js";
import { createObject, nameOfType } from "../object_form.js";
import { alterAndDelete, attributesCard } from "../object_parts.js";
import { announceChange } from "../view.js";
import { addButton, addressOf, heading, link, muted } from "../widgets.js";

const shownElsewhere = ["QMGR", "QLOCAL", "QALIAS", "QREMOTE", "QMODEL", "SUB", "CHANNEL"];

/** @param {import("../view.js").View} view @param {ObjectType} type @param {string} name */
function objectPage(view, { word, channelType }, name) {
    const subject = { word, name, channelType };
    const [title, page] = word === "CHANNEL" ? ["Channels", "channels"] : ["Objects", "objects"];
    return [
        heading(name, nameOfType(channelType || word), alterAndDelete(subject, { pageAfter: page }), link(title, page)),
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
    const create = () => createObject(nameOfType(choice.value).toLowerCase(), [choice.value]);
    return [
        heading("Objects", "Topic objects, listeners and the rest", addButton("Create object", create)),
        pagedList(view, {
            noun: "objects",
            load: (query) => call("objects", { ...query, type: choice.value }),
            columns: [
                ["Name", (row) => link(row.name, "objects", { type: row.type, name: row.name }), "text"],
                ["Description", (row) => muted(row.description), "text"],
                ["", (row) => alterAndDelete({ word: row.type, name: row.name }, { look: "small" }), "actions"],
            ],
            keyOf: (row) => row.name,
            showsSystem: true,
            tools: inline("Type", choice),
        }),
    ];
}
