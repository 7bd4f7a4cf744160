import { call, isOutage } from "../api.js";
import { checkbox, field, form, inline, select, submitButton, textInput } from "../controls.js";
import { html } from "../dom.js";
import { clock } from "../format.js";
import { card, notice, problem, row } from "../widgets.js";

/** @param {string} text */
function valueOf(text) {
    if (/^'.*'$/.test(text)) {
        return text.slice(1, -1);
    }
    if (text === "true" || text === "false") {
        return text === "true";
    }
    // A number that would not arrive as it was written, such as 007 or a long id, stays a string.
    const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) && text.replace(/\D/g, "").length <= 15;
    return isNumber ? Number(text) : text;
}

/** The arguments of a send that have the properties. @param {string} lines */
function propertiesOf(lines) {
    const pairs = lines
        .split("\n")
        .filter((line) => line.trim())
        .map((line) => {
            const equals = line.indexOf("=");
            if (equals < 0) {
                throw new Error(`Write a property as name=value, not as: ${line}`);
            }
            return [line.slice(0, equals).trim(), line.slice(equals + 1).trim()];
        });
    return {
        properties: Object.fromEntries(pairs.map(([name, text]) => [name, valueOf(text)])),
        // JSON writes 1.0 as 1.
        doubles: pairs.filter(([, text]) => text.includes(".")).map(([name]) => name),
    };
}

/** @param {URLSearchParams} parameters */
export function publisherCard(parameters) {
    const kind = select(
        [
            ["topic", "Topic"],
            ["queue", "Queue"],
        ],
        parameters.has("queue") ? "queue" : "topic",
    );
    const destination = textInput({ required: true, value: parameters.get(kind.value) ?? "" });
    const body = html("textarea", { class: "mono", rows: 6, spellcheck: "false" });
    const properties = html("textarea", { class: "mono", rows: 3, spellcheck: "false", placeholder: "color=red" });
    const [persistent, retain] = [checkbox(true), checkbox()];
    const outcome = html("div", { role: "status" });
    const followKind = () => (retain.disabled = kind.value === "queue");
    kind.onchange = followKind;
    followKind();

    const send = async () => {
        try {
            const { matched } = await call("publish", {
                [kind.value]: destination.value,
                body: body.value,
                ...propertiesOf(properties.value),
                persistent: persistent.checked,
                retain: retain.checked && !retain.disabled,
            });
            const sent = `Sent at ${clock(Date.now())}`;
            outcome.replaceChildren(
                matched ? notice(`${sent}.`, "good") : notice(`${sent}, but no subscription matched.`, "warning"),
            );
        } catch (error) {
            const unknown =
                "No answer came, so the message may or may not have been sent. Look before you send it again.";
            outcome.replaceChildren(isOutage(error) ? notice(unknown, "warning") : problem(error));
        }
    };
    return card(
        "Publisher",
        form(
            "padded stack",
            send,
            html(
                "div",
                { class: "fields destination" },
                field("Send to", kind),
                field("Topic string or queue name", destination),
            ),
            field("Body", body),
            field(
                "Properties",
                properties,
                "One name=value a line. Numbers, true and false keep their type, unless in 'quotes'",
            ),
            html(
                "div",
                { class: "row spread" },
                row(inline("Persistent", persistent), inline("Retain", retain)),
                submitButton("Send"),
            ),
            outcome,
        ),
    );
}
