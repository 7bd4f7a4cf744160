// Shows messages, and browses a queue.

import { call } from "./api.js";
import { html } from "./dom.js";
import { counted, duration, hexDump, moment, size } from "./format.js";
import { icon } from "./icons.js";
import { badge, card, empty, facts, muted, notice, pager } from "./widgets.js";

/** @param {MessageRow} message */
function whySetAside({ deadLetter, setAside }) {
    if (!setAside) {
        return null;
    }
    const { reason, origin, at, failures } = setAside;
    const cause = deadLetter ? `Dead letter: ${deadLetter}` : reason;
    return notice(
        `${cause}. Set aside from ${origin} at ${moment(at)}, after ${counted(failures, "failure")}.`,
        "warning",
    );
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
            ["Message id", descriptor.messageId],
            ["Correlation id", /[^0]/.test(correlationId) && correlationId],
            ["Topic", topic],
            ["Format", `${format || "none"}, CCSID ${ccsid}`],
            ["Persistent", descriptor.persistent ? "yes" : "no"],
            ["Priority", String(descriptor.priority)],
            ["Expires", expiry < 0 ? "never" : `in ${duration(expiry / 10)}`],
            ["Backout count", String(descriptor.backouts)],
            ["Reply to", descriptor.replyTo],
            ["Put by", [descriptor.application, descriptor.user].filter(Boolean).join(", as ")],
        ]),
        properties.length > 0 && [
            html("h3", {}, "Properties"),
            facts(properties.map(({ folder, name, value }) => [folder === "usr" ? name : `${folder}.${name}`, value])),
        ],
    ];
}

/** @param {MessageRow} message */
export function messageItem(message) {
    const { key, descriptor, topic, text, format } = message;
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
            topic && badge(topic),
            muted(size(message.size)),
        ),
        html("div", { class: "stack" }, details(message)),
    );
}

/** @param {import("./view.js").View} view @param {string} queue */
export function messageBrowser(view, queue) {
    /** The key of the last message on each page before this one. @type {string[]} */
    const trail = [];
    const turn = (/** @type {string | undefined} */ key) => () => {
        if (key === undefined) {
            trail.pop();
        } else if (key !== trail.at(-1)) {
            trail.push(key);
        }
        return refresh();
    };
    const { element, refresh } = view.live(async () => {
        const { rows, hasMore } = await call("messages", { queue, after: trail.at(-1) });
        return [
            rows.length > 0
                ? rows.map(messageItem)
                : empty("No message is waiting. Those that consumers hold are not shown."),
            (rows.length > 0 || trail.length > 0) &&
                pager(
                    `Page ${trail.length + 1}, with ${counted(rows.length, "message")}`,
                    trail.length > 0 && turn(undefined),
                    hasMore && turn(rows.at(-1)?.key),
                ),
        ];
    });
    return card("Messages", element, muted("Browsing leaves them on the queue"));
}
