// The state of channels and listeners, and the buttons that change it.

import { call } from "./api.js";
import { confirmCommand } from "./dialogs.js";
import { html } from "./dom.js";
import { named } from "./mqsc.js";
import { badge, button, muted } from "./widgets.js";

/** @param {string} status @returns {import("./widgets.js").Tone} */
export function toneOf(status) {
    return status === "RUNNING" ? "good" : status === "STOPPED" ? "bad" : status === "INACTIVE" ? "" : "warning";
}

/** @param {{STATUS: string, CAUSE?: string}} state */
export function statusOf({ STATUS, CAUSE }) {
    return [badge(STATUS.toLowerCase(), toneOf(STATUS)), CAUSE && html("div", {}, html("small", {}, muted(CAUSE)))];
}

/** @param {"Start" | "Stop"} action @param {Subject} subject @param {string} consequence */
function control(action, subject, consequence) {
    const text = `${action.toUpperCase()} ${named(subject)}`;
    return button(
        action,
        () => confirmCommand(`${action} ${subject.name}?`, consequence, text, action, action === "Stop"),
        "small",
    );
}

/** An idle sender can be started, and can be stopped so that no message starts it. @param {ChannelRow} row */
export function channelControls({ CHANNEL: name, CHLTYPE, STATUS }) {
    const subject = { word: "CHANNEL", name };
    const canStart = STATUS === "STOPPED" || (STATUS === "INACTIVE" && CHLTYPE.endsWith("SDR"));
    return (
        CHLTYPE !== "CLNTCONN" && [
            canStart && control("Start", subject, "Messages can then pass over it."),
            STATUS !== "STOPPED" &&
                control("Stop", subject, "Its connections end, and it stays stopped until it is started."),
        ]
    );
}

/** The ports of the listeners that run, by name. */
export async function listenerPorts() {
    const { objects } = await call("command", { command: "DISPLAY LSSTATUS(*)" });
    return new Map(objects.map(({ LISTENER, PORT }) => [LISTENER, PORT]));
}

/** @param {string | undefined} port */
export function listenerStatus(port) {
    return port ? badge(`running on port ${port}`, "good") : badge("not running");
}

/** @param {string} name @param {string | undefined} port */
export function listenerControl(name, port) {
    const subject = { word: "LISTENER", name };
    return port
        ? control("Stop", subject, "Its port then accepts no more connections.")
        : control("Start", subject, "Its port then accepts connections.");
}
