// Says when the figures on the page are old, because the queue manager has stopped answering.

import { call, isOutage } from "./api.js";
import { html, patch } from "./dom.js";
import { clock } from "./format.js";
import { notice } from "./widgets.js";

const [interval, patience] = [2000, 3000];

/** @param {AbortSignal} signal ends the watch */
export function outageBanner(signal) {
    const element = html("div", { class: "outage" });
    let answeredAt = Date.now();
    const warn = () =>
        patch(
            element,
            notice(`The queue manager has not answered since ${clock(answeredAt)}. What you see is from then.`, "bad"),
        );
    const ask = async () => {
        const timer = setTimeout(warn, patience);
        const isDown = await call("session", {}, { signal }).then(() => false, isOutage);
        clearTimeout(timer);
        if (isDown) {
            warn();
        } else {
            answeredAt = Date.now();
            patch(element, null);
        }
        if (!signal.aborted) {
            setTimeout(ask, interval);
        }
    };
    setTimeout(ask, interval);
    return element;
}
