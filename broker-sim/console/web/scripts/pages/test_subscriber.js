import { call } from "../api.js";
import { checkbox, field, form, inline, submitButton, textInput } from "../controls.js";
import { html, patch } from "../dom.js";
import { count } from "../format.js";
import { messageItem } from "../messages.js";
import { badge, card, empty, muted, problem } from "../widgets.js";

const mostShown = 100;
const pause = 500;

/** @param {import("../view.js").View} view */
export function subscriberCard(view) {
    const topic = textInput({ required: true, value: view.parameters.get("topic") ?? "", placeholder: "Price/#" });
    const selector = textInput({ placeholder: "color = 'red'" });
    const byCharacter = checkbox();
    const toggle = submitButton("Subscribe");
    const [state, tally, outcome] = [html("span", { role: "status" }), html("span"), html("div", { class: "stack" })];
    const messages = html("div", { class: "received" });
    const placeholder = empty("Publications appear here, the newest first.");
    /** @type {string | null} */
    let current = null;

    /** @param {string | null} id */
    const become = (id) => {
        current = id;
        topic.disabled = selector.disabled = byCharacter.disabled = id !== null;
        toggle.textContent = id === null ? "Subscribe" : "Unsubscribe";
        patch(state, id === null ? badge("not subscribed") : badge("subscribed", "good"));
    };
    const stop = () => {
        if (current !== null) {
            // If this is lost, the queue manager ends the subscription itself.
            call("unsubscribe", { id: current }, { keepalive: true }).catch(() => {});
            become(null);
        }
    };

    /** @param {string} id */
    const listen = async (id) => {
        for (let received = 0; current === id;) {
            const { rows, skipped } = await call("receive", { id });
            received += rows.length;
            if (rows.length > 0) {
                placeholder.remove();
                messages.prepend(...rows.map(messageItem).reverse());
                [...messages.children].slice(mostShown).forEach((old) => old.remove());
            }
            patch(
                tally,
                muted([`${count(received)} received`, skipped > 0 && `, ${count(skipped)} skipped to keep up`]),
            );
            await new Promise((resolve) => setTimeout(resolve, pause));
        }
    };

    const submit = async () => {
        outcome.replaceChildren();
        if (current !== null) {
            return stop();
        }
        try {
            const { id } = await call("subscribe", {
                topic: topic.value,
                selector: selector.value,
                characterWildcards: byCharacter.checked,
            });
            messages.replaceChildren(placeholder);
            become(id);
            if (view.signal.aborted) {
                return stop();
            }
            listen(id).catch((error) => {
                if (current === id) {
                    outcome.replaceChildren(problem(error));
                    stop();
                }
            });
        } catch (error) {
            outcome.replaceChildren(problem(error));
        }
    };

    become(null);
    messages.append(placeholder);
    view.signal.addEventListener("abort", stop);
    addEventListener("pagehide", stop, { signal: view.signal });
    return card(
        "Subscriber",
        [
            form(
                "padded stack",
                submit,
                field("Topic filter", topic, "# stands for any number of levels, and + for one"),
                inline("Wildcards are * and ? instead", byCharacter),
                field("Selector", selector),
                html("div", { class: "row spread" }, tally, toggle),
                outcome,
            ),
            messages,
        ],
        state,
    );
}
