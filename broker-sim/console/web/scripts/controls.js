// The parts of forms.

import { html } from "./dom.js";

let lastId = 0;

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
    control.id = `field-${++lastId}`;
    if (hint) {
        control.setAttribute("aria-describedby", `${control.id}-hint`);
    }
    return html(
        "div",
        { class: "field" },
        html("label", { for: control.id }, label),
        control,
        hint && html("small", { id: `${control.id}-hint` }, hint),
    );
}

/** @param {import("./dom.js").Attributes} [attributes] */
export function textInput(attributes) {
    return html("input", {
        type: "text",
        spellcheck: "false",
        autocomplete: "off",
        autocapitalize: "off",
        ...attributes,
    });
}

/** @param {[value: string, text: string][]} choices @param {string} [chosen] */
export function select(choices, chosen) {
    return html(
        "select",
        {},
        choices.map(([value, text]) => html("option", { value, selected: value === chosen }, text)),
    );
}

export function checkbox(checked = false) {
    return html("input", { type: "checkbox", checked });
}

/** A control with its label beside it. @param {string} label @param {HTMLInputElement | HTMLSelectElement} control */
export function inline(label, control) {
    control.setAttribute("aria-label", label);
    return html("label", { class: "inline" }, control.type === "checkbox" ? [control, label] : [label, control]);
}

/** Calls the action once typing has paused. @param {() => unknown} action */
export function afterTyping(action) {
    let timer = 0;
    return () => {
        clearTimeout(timer);
        timer = window.setTimeout(action, 200);
    };
}

/** The key `/` leads to it. @param {string} label @param {() => unknown} onChange */
export function searchInput(label, onChange) {
    const oninput = afterTyping(onChange);
    return textInput({ type: "search", placeholder: label, "aria-label": label, "aria-keyshortcuts": "/", oninput });
}

/**
 * A form that Ctrl+Enter submits too, and that is not submitted twice at once.
 * @param {string} look @param {() => Promise<unknown>} submit @param {Content[]} content
 */
export function form(look, submit, ...content) {
    const element = html("form", { class: look }, content);
    element.onsubmit = async (event) => {
        event.preventDefault();
        if (element.ariaBusy !== "true") {
            element.ariaBusy = "true";
            await submit().finally(() => (element.ariaBusy = "false"));
        }
    };
    element.onkeydown = (event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            element.requestSubmit();
        }
    };
    return element;
}

/** @param {string} text */
export function submitButton(text, look = "") {
    return html("button", { type: "submit", class: `primary ${look}` }, text);
}
