// The life of one page: what it keeps up to date, until the user leaves it.

import { html, patch } from "./dom.js";
import { problem } from "./widgets.js";

const interval = 2000;

/** Has every live part of the page load again now. */
export function announceChange() {
    document.dispatchEvent(new Event("orchard:change"));
}

export class View {
    #life = new AbortController();

    /** @param {SessionInfo} session @param {URLSearchParams} parameters @param {() => unknown} drawAgain */
    constructor(session, parameters, drawAgain) {
        this.session = session;
        this.parameters = parameters;
        /** Makes the page anew, unless the user has left it. */
        this.redraw = () => this.signal.aborted || drawAgain();
    }

    /** Aborted when the user leaves. */
    get signal() {
        return this.#life.signal;
    }

    leave() {
        this.#life.abort();
    }

    /**
     * Shows what `load` gives, or why it failed, and repeats that while the page is seen. The pause starts when a load
     * ends, so a busy queue manager is asked less often.
     * @param {() => Promise<Content>} load
     * @param {{element?: HTMLElement, repeats?: boolean}} [options]
     */
    live(load, { element = html("div"), repeats = true } = {}) {
        let latest = 0;
        let timer = 0;
        const schedule = () => {
            timer = window.setTimeout(() => (document.hidden ? schedule() : refresh()), interval);
        };
        const refresh = async () => {
            const turn = ++latest;
            clearTimeout(timer);
            const content = await load().catch(problem);
            if (turn === latest && !this.signal.aborted) {
                patch(element, content);
                if (repeats) {
                    schedule();
                }
            }
        };
        document.addEventListener("orchard:change", refresh, { signal: this.signal });
        this.signal.addEventListener("abort", () => clearTimeout(timer));
        queueMicrotask(refresh);
        return { element, refresh };
    }

    /** The same, for several cards. @param {() => Promise<Content>} load */
    liveStack(load) {
        return this.live(load, { element: html("div", { class: "stack" }) });
    }
}
