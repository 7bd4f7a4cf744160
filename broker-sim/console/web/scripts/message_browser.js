// Browses a queue, and replays, moves or deletes the messages that the user chooses.

import { call } from "./api.js";
import { field, textInput } from "./controls.js";
import { commandDialog, confirmCommand } from "./dialogs.js";
import { html, patch } from "./dom.js";
import { counted } from "./format.js";
import { jmsId, messageItem } from "./messages.js";
import { quoted } from "./mqsc.js";
import { button, card, empty, muted, pager } from "./widgets.js";

/**
 * Two copies of one message have the same id, and after a restart a new message may have an old one's entry. Both
 * together name just what was shown.
 * @param {MessageRow[]} messages
 */
function selectionOf(messages) {
    const entries = `ENTRIES(${messages.map(({ key }) => key).join(", ")})`;
    const ids = messages.flatMap(({ descriptor }) => (descriptor ? [quoted(jmsId(descriptor.messageId))] : []));
    return ids.length < messages.length ? entries : `${entries} SELECTOR(${quoted(`JMSMessageID IN (${ids})`)})`;
}

/** @param {string} queue @param {MessageRow[]} messages */
function actionsOn(queue, messages) {
    const [source, selection, these] = [
        `QLOCAL(${quoted(queue)})`,
        selectionOf(messages),
        counted(messages.length, "message"),
    ];
    const replay = () =>
        confirmCommand(
            `Replay ${these}?`,
            "Each goes back to where it came from.",
            `REPLAY ${source} ${selection}`,
            "Replay",
            false,
        );
    const move = () => {
        const target = textInput({ required: true, autofocus: true });
        return commandDialog({
            title: `Move ${these}?`,
            content: field("To queue", target, "They arrive unchanged. Letter case counts"),
            write: () => `MOVE ${source} TOQLOCAL(${quoted(target.value.trim())}) TYPE(ADD) ${selection}`,
            action: "Move",
        });
    };
    const remove = () =>
        confirmCommand(`Delete ${these}?`, "This cannot be undone.", `CLEAR ${source} ${selection}`, "Delete");
    const isAny = messages.length > 0;
    return [
        muted(isAny ? `${these} chosen` : "Browsing leaves them on the queue"),
        button("Replay", isAny && messages.every(({ setAside }) => setAside) && replay, "small"),
        button("Move", isAny && move, "small"),
        button("Delete chosen", isAny && remove, "small danger"),
    ];
}

/** @param {import("./view.js").View} view @param {string} queue */
export function messageBrowser(view, queue) {
    /** The key of the last message on each page before this one. @type {string[]} */
    const trail = [];
    /** @type {MessageRow[]} */
    let shown = [];
    const actions = html("div", { class: "row" });
    const list = html("div");

    // The page keeps its check boxes when it is refreshed, so they are what knows the choice.
    const boxes = () => [...list.querySelectorAll("input")];
    const offerActions = () => {
        const chosen = new Set(boxes().flatMap((box) => (box.checked ? [box.value] : [])));
        const chooseAll = () => {
            boxes().forEach((box) => (box.checked = chosen.size < shown.length));
            offerActions();
        };
        const all = chosen.size > 0 && chosen.size === shown.length ? "Choose none" : "Choose all";
        patch(actions, [
            actionsOn(
                queue,
                shown.filter(({ key }) => chosen.has(key)),
            ),
            button(all, shown.length > 0 && chooseAll, "small"),
        ]);
    };
    /** @param {MessageRow} message @param {number} index */
    const item = (message, index) =>
        html(
            "div",
            { class: "choice", "data-key": `${message.key} ${message.descriptor?.messageId}` },
            html("input", { type: "checkbox", value: message.key, "aria-label": `Choose message ${index + 1}` }),
            messageItem(message),
        );
    const turn = (/** @type {string | undefined} */ key) => () => {
        if (key === undefined) {
            trail.pop();
        } else if (key !== trail.at(-1)) {
            trail.push(key);
        }
        return refresh();
    };
    const load = async () => {
        let { rows, hasMore } = await call("messages", { queue, after: trail.at(-1) });
        if (rows.length === 0 && trail.length > 0) {
            trail.length = 0;
            ({ rows, hasMore } = await call("messages", { queue }));
        }
        shown = rows;
        if (rows.length === 0) {
            return empty("No message is waiting. Those that consumers hold are not shown.");
        }
        return [
            rows.map(item),
            pager(
                `Page ${trail.length + 1}, with ${counted(rows.length, "message")}`,
                trail.length > 0 && turn(undefined),
                hasMore && turn(rows.at(-1)?.key),
            ),
        ];
    };
    const { refresh } = view.live(load, { element: list });
    list.onchange = offerActions;
    new MutationObserver(offerActions).observe(list, { childList: true });
    return card("Messages", list, actions);
}
