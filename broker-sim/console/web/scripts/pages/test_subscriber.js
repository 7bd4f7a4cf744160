import { ApiError, call, isOutage } from "../api.js";
import { checkbox, field, form, inline, submitButton, textInput } from "../controls.js";
import { html, patch } from "../dom.js";
import { count } from "../format.js";
import { messageItem } from "../messages.js";
import { badge, card, empty, muted, problem } from "../widgets.js";

const mostShown = 100;
const pause = 500;

/** @param {unknown} error */
function mayPass(error) {
    return isOutage(error) || (error instanceof ApiError && error.status === 401);
}

function makeSubscriber() {
    const topic = textInput({ required: true, placeholder: "Price/#" });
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
        for (let received = 0; current === id; await new Promise((resolve) => setTimeout(resolve, pause))) {
            // It goes on after an outage or a new login, for as long as the queue manager has kept the subscription.
            const news = await call("receive", { id }).catch((error) =>
                mayPass(error) ? null : Promise.reject(error),
            );
            if (!news) {
                continue;
            }
            const { rows, skipped } = news;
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
    addEventListener("pagehide", stop);
    const element = card(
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
    return { element, topic };
}

/** Made once, so that it goes on receiving while the user is on other pages. @type {ReturnType<typeof makeSubscriber> | undefined} */
let subscriber;

/** @param {URLSearchParams} parameters */
export function subscriberCard(parameters) {
    const { element, topic } = (subscriber ??= makeSubscriber());
    if (!topic.disabled) {
        topic.value = parameters.get("topic") ?? topic.value;
    }
    return element;
}
