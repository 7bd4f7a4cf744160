// Dialogs that show a command before they run it.

import { call, command, isOutage } from "./api.js";
import { checkbox, form, inline, submitButton } from "./controls.js";
import { html, patch } from "./dom.js";
import { counted } from "./format.js";
import { commandOn } from "./mqsc.js";
import { announceChange } from "./view.js";
import { button, notice, problem, row } from "./widgets.js";

export const toasts = html("div", { class: "toasts", role: "status" });

/** @param {HTMLElement} message */
export function toast(message) {
    toasts.append(message);
    setTimeout(() => message.remove(), 3000 + 30 * (message.textContent ?? "").length);
}

// A dialog may open only after a wait, and by then the user may have left the page on which it was asked for.
let hasLeftSinceClick = false;
addEventListener("click", () => (hasLeftSinceClick = false), { capture: true });

/** For when the user leaves the page. */
export function closeDialog() {
    hasLeftSinceClick = true;
    document.querySelector("dialog")?.close();
}

/**
 * @param {object} options
 * @param {string} options.title
 * @param {Content} options.content
 * @param {() => string} options.write gives the command for the content as it is now
 * @param {() => Content} [options.warn] likewise, what the user should know before running it
 * @param {string} options.action the text of the button
 * @param {boolean} [options.isDrastic]
 * @param {boolean} [options.isWide]
 * @returns {Promise<boolean>} whether the command was carried out
 */
export async function commandDialog({ title, content, write, warn, action, isDrastic = false, isWide = false }) {
    if (hasLeftSinceClick || document.querySelector("dialog[open]")) {
        return false;
    }
    const preview = html("pre", { class: "code", role: "group", "aria-label": "MQSC to run" }, write());
    const [warning, outcome] = [html("div", { class: "stack" }), html("div", { class: "stack" })];
    const cancel = button("Cancel", () => dialog.close());
    cancel.autofocus = isDrastic;
    const run = async () => {
        const sayLater = (/** @type {string} */ text) =>
            setTimeout(() => outcome.replaceChildren(notice(text, "warning")), 1000);
        let timer = sayLater("Waiting for the queue manager. The command has not been sent, and Cancel drops it.");
        let isSent = false;
        try {
            const text = write();
            // What is sent to a queue manager that hangs cannot be taken back, so it must answer first.
            await call("session");
            if (!dialog.open) {
                return;
            }
            clearTimeout(timer);
            timer = sayLater("The command has been sent. Closing this dialog does not stop it.");
            cancel.textContent = "Close";
            isSent = true;
            const reply = (await command(text)).text.trim();
            toast(notice(reply, /^\w+W:/m.test(reply) ? "warning" : "good"));
            dialog.close("done");
        } catch (error) {
            const unknown = "No answer came, so the command may or may not have been carried out.";
            const report = isSent && isOutage(error) ? notice(unknown, "warning") : problem(error);
            if (dialog.open) {
                outcome.replaceChildren(report);
            } else if (isSent) {
                toast(report);
            }
        } finally {
            clearTimeout(timer);
            cancel.textContent = "Cancel";
        }
    };
    const dialog = html(
        "dialog",
        { class: isWide && "wide", "aria-label": title },
        form(
            "",
            run,
            html("h2", {}, title),
            html("div", { class: "stack" }, content),
            html(
                "footer",
                {},
                html("h3", {}, "MQSC to run"),
                preview,
                warning,
                outcome,
                row(cancel, submitButton(action, isDrastic ? "danger" : "")),
            ),
        ),
    );
    dialog.oninput = dialog.onchange = () => {
        preview.textContent = write();
        patch(warning, warn?.());
    };
    document.body.append(dialog);
    dialog.showModal();
    return new Promise((resolve) => {
        dialog.onclose = () => {
            dialog.remove();
            announceChange();
            resolve(dialog.returnValue === "done");
        };
    });
}

/** @param {string} title @param {string} consequence @param {string} text of the command @param {string} action */
export function confirmCommand(title, consequence, text, action, isDrastic = true) {
    return commandDialog({ title, content: html("p", {}, consequence), write: () => text, action, isDrastic });
}

/** What deleting the subscription would cost now. @param {string} id */
async function costOfDeleting(id) {
    const { backlog, managed, queue } = await call("subscription", { id });
    if (!managed) {
        return `No messages are deleted${queue && `: queue ${queue} stays as it is`}.`;
    }
    return `Its backlog of ${counted(backlog, "message")} is deleted with it.`;
}

/** @param {Subject} subject */
export async function confirmDeletion(subject) {
    const purge = checkbox();
    let consequence = "This cannot be undone.";
    try {
        consequence = subject.subscriptionId ? await costOfDeleting(subject.subscriptionId) : consequence;
    } catch (error) {
        toast(problem(error));
        return false;
    }
    return commandDialog({
        title: `Delete ${subject.name || "the subscription"}?`,
        content: [html("p", {}, consequence), subject.word === "QLOCAL" && inline("Also delete its messages", purge)],
        write: () => commandOn("DELETE", subject, purge.checked ? "PURGE" : ""),
        action: "Delete",
        isDrastic: true,
    });
}
