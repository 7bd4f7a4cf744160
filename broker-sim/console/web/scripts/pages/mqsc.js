import { call, isOutage } from "../api.js";
import { afterTyping, field, form, submitButton } from "../controls.js";
import { toast } from "../dialogs.js";
import { html, patch } from "../dom.js";
import { count, counted } from "../format.js";
import { button, card, empty, heading, muted, notice, problem } from "../widgets.js";

const mostResults = 200;
const mostSuggestions = 10;
const mostLinesNamed = 10;

/** What has been run since the console was loaded. It is not stored, because it may hold secrets. @type {string[]} */
const past = [];

/** Offers the words that could follow. @param {HTMLTextAreaElement} input */
function suggestionsFor(input) {
    const element = html("div", { class: "row suggestions", role: "group", "aria-label": "Completions" });
    const lineSoFar = () => input.value.slice(0, input.selectionStart).split("\n").at(-1) ?? "";
    const complete = (/** @type {string} */ word) => {
        const typed = /\w*$/.exec(lineSoFar())?.[0] ?? "";
        input.setRangeText(
            word.endsWith("(") ? word : `${word} `,
            input.selectionStart - typed.length,
            input.selectionStart,
            "end",
        );
        input.focus();
        return offer();
    };
    const offer = async () => {
        const line = lineSoFar();
        const words = line.trim() ? await call("completions", { command: line }).catch(() => []) : [];
        if (line === lineSoFar()) {
            patch(
                element,
                words.slice(0, mostSuggestions).map((word) => button(word, () => complete(word), "small")),
            );
        }
    };
    input.oninput = afterTyping(offer);
    return element;
}

/** Alt with an arrow steps through earlier scripts. @param {HTMLTextAreaElement} input */
function recallWithArrows(input) {
    let back = 0;
    input.form?.addEventListener("submit", () => (back = 0));
    input.onkeydown = (event) => {
        const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
        if (event.altKey && step) {
            event.preventDefault();
            back = Math.min(Math.max(back + step, 0), past.length);
            input.value = past[past.length - back] ?? "";
        }
    };
}

/** @param {Results["script"]} outcome */
function report({ results, total, failed }) {
    const failures = results.filter(({ ok }) => !ok);
    // The commands that failed matter most, so they come first.
    const shown = [...failures, ...results.filter(({ ok }) => ok)].slice(0, mostResults);
    const lines = failures.slice(0, mostLinesNamed).map(({ line }) => line);
    const summary =
        failed === 0
            ? `All ${counted(total, "command")} succeeded.`
            : `${count(failed)} of ${counted(total, "command")} failed, at line${failed > 1 ? "s" : ""} ` +
              `${lines.join(", ")}${failed > lines.length ? " and more" : ""}.`;
    const hidden = total > shown.length ? ` ${count(total - shown.length)} results are not shown.` : "";
    return [
        ...(total > 1 ? [html("div", { class: "padded" }, notice(summary + hidden, failed > 0 ? "bad" : "good"))] : []),
        ...shown.map(({ command, line, ok, text }) =>
            html(
                "div",
                { class: `result ${ok ? "" : "failed"}` },
                html("pre", {}, total > 1 && muted(`Line ${line}: `), command),
                html("pre", {}, text.trimEnd()),
            ),
        ),
    ];
}

function makePage() {
    const input = html("textarea", {
        class: "mono",
        rows: 6,
        spellcheck: "false",
        required: true,
        placeholder: "DISPLAY QSTATUS(*) WHERE(CURDEPTH GT 0)",
    });
    const placeholder = () => empty("Replies appear here, the latest run first.");
    const results = html("div", { role: "log" }, placeholder());
    const run = async () => {
        const script = input.value;
        results.querySelector(".empty")?.remove();
        try {
            const outcome = await call("script", { script });
            results.prepend(...report(outcome));
            // The login page is about to take this one's place.
            const [lockOut] = outcome.results.flatMap(({ text }) => text.match(/^ORC0012W: .*/m) ?? []);
            if (lockOut) {
                toast(notice(lockOut, "bad"));
            }
            past.push(script);
            if (outcome.ok && input.value === script) {
                input.value = "";
                input.dispatchEvent(new Event("input"));
            }
        } catch (error) {
            const unknown = "No answer came, so the commands may or may not have been carried out.";
            results.prepend(
                html("div", { class: "result failed" }, isOutage(error) ? notice(unknown, "warning") : problem(error)),
            );
        }
        [...results.children].slice(2 * mostResults).forEach((old) => old.remove());
    };
    const editor = form(
        "card padded stack",
        run,
        field("Commands", input, "Ctrl+Enter runs them. Alt+↑ and Alt+↓ bring back earlier ones"),
        html("div", { class: "row spread" }, suggestionsFor(input), submitButton("Run")),
    );
    recallWithArrows(input);
    return [
        heading("MQSC", "The same commands as in orchard mqsc, with your authority"),
        editor,
        card(
            "Replies",
            results,
            button("Clear", () => results.replaceChildren(placeholder()), "small"),
        ),
    ];
}

/** Made once, so that the draft and the replies outlast a visit to another page. @type {Content} */
let page;

export function mqscPage() {
    return (page ??= makePage());
}
