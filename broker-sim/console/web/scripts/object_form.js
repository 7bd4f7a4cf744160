// The forms that create and alter objects. Their fields follow from the queue manager's table of attributes.

import { call, command } from "./api.js";
import { field, select, textInput } from "./controls.js";
import { commandDialog, toast } from "./dialogs.js";
import { html } from "./dom.js";
import { commandOn, displayOf, parameter } from "./mqsc.js";
import { notice, problem } from "./widgets.js";

/** @type {Record<string, string>} */
const typeNames = {
    QLOCAL: "Local queue",
    QALIAS: "Alias",
    QREMOTE: "Remote queue",
    QMODEL: "Model queue",
    SVRCONN: "Server connection",
    CLNTCONN: "Client connection",
    SDR: "Sender",
    RCVR: "Receiver",
    CLUSSDR: "Cluster sender",
    CLUSRCVR: "Cluster receiver",
    TOPIC: "Topic object",
    LISTENER: "Listener",
    NAMELIST: "Namelist",
    SERVICE: "Service",
    PROCESS: "Process",
    AUTHINFO: "Authentication information",
    COMMINFO: "Communication information",
};

/** @param {string} word a type of object or of channel */
export function nameOfType(word) {
    return typeNames[word] ?? word;
}

/** @param {Attribute} attribute @param {string} value */
function controlFor({ input, keywords }, value) {
    if (input !== "keyword" && input !== "flag") {
        return textInput({ value });
    }
    const words = new Set([...(input === "flag" ? ["YES", "NO"] : keywords.split(" ")), value]);
    return select(
        [...words].map((word) => [word, word]),
        value,
    );
}

/** @param {Attribute} attribute */
function hintFor({ description, input, values }) {
    const takes = { word: `Takes ${values}`, list: "Separate them with commas", text: "", keyword: "", flag: "" }[
        input
    ];
    return [description, takes].filter(Boolean).join(". ");
}

/**
 * @param {ObjectType} type @param {Facts} present what a command need not state
 * @param {Facts} suggested @param {boolean} isNew
 */
function attributeFields(type, present, suggested, isNew) {
    const entries = type.attributes
        .filter(({ name, isFixed }) => name !== "CHLTYPE" && (isNew || !isFixed))
        .map((attribute) => {
            const { name } = attribute;
            const before = present[name] ?? attribute.initial;
            const control = controlFor(attribute, suggested[name] ?? before);
            const isRequired = isNew && name === type.required;
            const rank = isRequired || name in suggested ? 0 : 1;
            return { attribute, before, control, isRequired, rank, element: field(name, control, hintFor(attribute)) };
        })
        .sort((left, right) => left.rank - right.rank);
    const grid = (/** @type {boolean} */ acts) =>
        html(
            "div",
            { class: "fields" },
            entries.filter((each) => each.attribute.acts === acts).map((each) => each.element),
        );
    const inert = grid(false);
    return {
        elements: [
            grid(true),
            ...(inert.childElementCount === 0
                ? []
                : [html("details", {}, html("summary", {}, "Attributes that are stored without effect"), inert)]),
        ],
        parameters: () =>
            entries
                .filter(({ control, before, isRequired }) => isRequired || control.value !== before)
                .map(({ attribute, control }) => parameter(attribute, control.value)),
    };
}

/**
 * The values that DEFINE starts from; none if the user may not display the default object.
 * @param {ObjectType} type
 */
async function defaultsOf({ word, channelType, defaultObject }) {
    const { objects } = await call("command", { command: displayOf({ word, channelType, name: defaultObject }) });
    return objects[0] ?? {};
}

/** @param {string} noun @param {string[]} words the types to choose from @param {Facts} [suggested] */
export async function createObject(noun, words, suggested = {}) {
    try {
        const types = (await call("schema")).filter((type) => words.includes(type.word));
        const defaults = await Promise.all(types.map(defaultsOf));
        const forms = types.map((type, index) => attributeFields(type, defaults[index], suggested, true));
        const name = textInput({ required: true, autofocus: true });
        const choice = select(types.map((type, index) => [String(index), nameOfType(type.channelType || type.word)]));
        const attributes = html("div", { class: "stack" }, forms[0].elements);
        choice.onchange = () => attributes.replaceChildren(...forms[choice.selectedIndex].elements);
        await commandDialog({
            title: `Create ${noun}`,
            content: [
                html(
                    "div",
                    { class: "fields" },
                    field("Name", name, "Letter case counts"),
                    types.length > 1 && field("Type", choice),
                ),
                attributes,
            ],
            write: () =>
                commandOn(
                    "DEFINE",
                    { ...types[choice.selectedIndex], name: name.value },
                    ...forms[choice.selectedIndex].parameters(),
                ),
            action: "Create",
            isWide: true,
        });
    } catch (error) {
        toast(problem(error));
    }
}

async function hasNoUser() {
    const notAuthorized = 2035;
    const { objects, reason } = await call("command", { command: "DISPLAY USER(*)" });
    return objects.length === 0 && reason !== notAuthorized;
}

/** @param {Subject} subject */
export async function alterObject(subject) {
    try {
        const [types, { objects }] = await Promise.all([call("schema"), command(displayOf(subject))]);
        const [type] = types.filter(
            (each) => each.word === subject.word && each.channelType === (subject.channelType ?? ""),
        );
        const { elements, parameters } = attributeFields(type, objects[0], {}, false);
        const isLockOut = subject.word === "QMGR" && !objects[0].CONNAUTH && (await hasNoUser());
        await commandDialog({
            title: `Alter ${subject.name || "the subscription"}`,
            content: elements,
            write: () => commandOn("ALTER", subject, ...parameters()),
            warn: () =>
                isLockOut &&
                parameters().some((each) => each.startsWith("CONNAUTH(")) &&
                notice("This turns logins on, but there is no user. Run SET USER first, or nobody can log in.", "bad"),
            action: "Alter",
            isWide: true,
        });
    } catch (error) {
        toast(problem(error));
    }
}
