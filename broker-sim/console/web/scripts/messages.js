// Shows a message.

import { html } from "./dom.js";
import { counted, duration, hexDump, moment, size } from "./format.js";
import { icon } from "./icons.js";
import { badge, facts, muted, notice, table } from "./widgets.js";

/** As JMS shows it, so that selectors and commands take it. @param {string} hex */
export function jmsId(hex) {
    return `ID:${hex.toLowerCase()}`;
}

/** @param {MessageRow} message */
function whySetAside({ deadLetter, setAside }) {
    if (!setAside) {
        return deadLetter && notice(`Dead letter: ${deadLetter}.`, "warning");
    }
    const { reason, origin, at, failures } = setAside;
    const cause = deadLetter ? `Dead letter: ${deadLetter}` : reason;
    const after = failures > 0 ? `, after ${counted(failures, "failure")}` : "";
    return notice(`${cause}. Set aside from ${origin} at ${moment(at)}${after}.`, "warning");
}

/** @param {MessageRow} message */
function propertyTable({ properties = [], hasMoreProperties }) {
    return [
        html("h3", {}, "Properties"),
        table(
            [
                ["Name", ({ folder, name }) => (folder === "usr" ? name : `${folder}.${name}`), "text"],
                ["Type", ({ type }) => muted(type)],
                [
                    "Value",
                    ({ value, isCut, size: whole }) => [
                        html("code", {}, value),
                        isCut && muted(`… (the first 1 KiB of ${size(whole)})`),
                    ],
                    "text",
                ],
            ],
            properties,
            (property) => String(properties.indexOf(property)),
            "",
        ),
        hasMoreProperties && muted(`Only the first ${properties.length} properties are shown.`),
    ];
}

/** @param {MessageRow} message */
function details(message) {
    const { descriptor, topic, properties = [], format, ccsid, text, hex, shown = 0, size: whole } = message;
    if (!descriptor) {
        return notice("This message is too long to read here. Use orchard browse.", "warning");
    }
    const { expiry, correlationId } = descriptor;
    return [
        whySetAside(message),
        whole > 0 && html("pre", { class: "code", role: "group", "aria-label": "Body" }, text ?? hexDump(hex ?? "")),
        shown < whole && muted(`The first ${size(shown)} of ${size(whole)}.`),
        html("h3", {}, "Descriptor"),
        facts([
            ["Message id", jmsId(descriptor.messageId)],
            ["Correlation id", /[^0]/.test(correlationId) && jmsId(correlationId)],
            ["Topic", topic],
            ["Format", `${format || "none"}, CCSID ${ccsid}`],
            ["Persistent", descriptor.persistent ? "yes" : "no"],
            ["Priority", String(descriptor.priority)],
            ["Expires", expiry < 0 ? "never" : `in ${duration(expiry / 10)}`],
            ["Backout count", String(descriptor.backouts)],
            ["Reply to", descriptor.replyTo],
            ["Put by", [descriptor.application, descriptor.user].filter(Boolean).join(", as ")],
        ]),
        properties.length > 0 && propertyTable(message),
    ];
}

/** @param {MessageRow} message */
export function messageItem(message) {
    const { key, descriptor, topic, text, format, setAside } = message;
    const preview = text === undefined ? muted(`${format || "Binary"} data`) : text.slice(0, 200) || muted("Empty");
    return html(
        "details",
        { class: "message", "data-key": key },
        html(
            "summary",
            {},
            icon("chevron"),
            descriptor && descriptor.putAt > 0 && muted(moment(descriptor.putAt)),
            html("span", { class: "preview mono" }, descriptor ? preview : muted("Not read")),
            setAside ? badge(`${setAside.reason}, from ${setAside.origin}`, "warning") : topic && badge(topic),
            muted(size(message.size)),
        ),
        html("div", { class: "stack" }, details(message)),
    );
}
