// The small parts that pages are made of.

import { html, svg } from "./dom.js";
import { icon } from "./icons.js";

/** @typedef {"good" | "warning" | "bad" | ""} Tone */

/**
 * @template Row
 * @typedef {[title: string, cell: (row: Row) => Content, kind?: "text" | "prose" | "number" | "actions"]} Column
 */

/** @param {string} page @param {Record<string, string>} [parameters] */
export function addressOf(page, parameters = {}) {
    const query = String(new URLSearchParams(parameters));
    return `#/${page}${query ? "?" : ""}${query}`;
}

/** @param {Content} text @param {string} page @param {Record<string, string>} [parameters] */
export function link(text, page, parameters) {
    return html("a", { href: addressOf(page, parameters) }, text);
}

/** @param {string} text @param {string} page @param {Record<string, string>} parameters */
export function linkButton(text, page, parameters) {
    return html("a", { class: "button", href: addressOf(page, parameters) }, text);
}

/**
 * One without an action is disabled, but keeps the focus.
 * @param {Content} text @param {(() => unknown) | false} action
 */
export function button(text, action, look = "") {
    return html("button", { type: "button", class: look, onclick: action, "aria-disabled": !action && "true" }, text);
}

/** @param {string} text @param {() => unknown} action */
export function addButton(text, action) {
    return button([icon("add"), text], action, "primary");
}

/** @param {Content} text @param {Tone} [tone] */
export function badge(text, tone = "") {
    return html("span", { class: `badge ${tone}` }, text);
}

/** @param {Content} text */
export function muted(text) {
    return html("span", { class: "muted" }, text);
}

/** @param {string} text @param {Tone} tone */
export function notice(text, tone) {
    return html("p", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, text);
}

/** @param {unknown} error */
export function problem(error) {
    const text = error instanceof Error ? error.message : String(error);
    return notice(text.charAt(0).toUpperCase() + text.slice(1), "bad");
}

/** @param {string} text */
export function empty(text) {
    return html("p", { class: "empty" }, text);
}

/** @param {Content[]} content */
export function row(...content) {
    return html("div", { class: "row" }, content);
}

/** @param {string} title @param {Content} about @param {Content} [actions] @param {Content} [back] a link upwards */
export function heading(title, about, actions, back) {
    return html(
        "header",
        { class: "heading row spread" },
        html(
            "div",
            {},
            back && html("div", { class: "back" }, back),
            html("h1", { tabindex: -1 }, title),
            html("p", {}, about),
        ),
        row(actions),
    );
}

/** @param {string} title @param {Content} content @param {Content} [actions] */
export function card(title, content, actions) {
    return html(
        "section",
        { class: "card", "aria-label": title },
        html("header", { class: "row spread" }, html("h2", {}, title), row(actions)),
        content,
    );
}

/** @param {[string, Content][]} pairs @param {string} look @param {string} [itemLook] */
function terms(pairs, look, itemLook) {
    return html(
        "dl",
        { class: look },
        pairs.map(([name, value]) =>
            html("div", { class: itemLook }, html("dt", {}, name), html("dd", {}, value || muted("–"))),
        ),
    );
}

/** @param {[string, Content][]} pairs */
export function tiles(pairs) {
    return terms(pairs, "tiles", "card");
}

/** @param {[string, Content][]} pairs */
export function facts(pairs) {
    return terms(pairs, "facts");
}

/** @param {number} value @param {number} most */
export function gauge(value, most) {
    const percent = most > 0 ? Math.min((100 * value) / most, 100) : 100;
    const tone = percent >= 100 ? "bad" : percent >= 80 ? "warning" : "";
    return svg(
        "svg",
        { class: `gauge ${tone}`, role: "img", "aria-label": `${Math.round(percent)}% full` },
        svg("rect", { width: `${value > 0 ? Math.max(percent, 2) : 0}%`, height: "100%" }),
    );
}

/**
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows @param {(row: Row) => string} keyOf @param {string} ifEmpty
 */
export function table(columns, rows, keyOf, ifEmpty) {
    if (rows.length === 0) {
        return empty(ifEmpty);
    }
    const titles = columns.map(([title, , kind]) =>
        html("th", { scope: "col", class: kind, "aria-label": !title && "Actions" }, title),
    );
    const lines = rows.map((each) =>
        html(
            "tr",
            { "data-key": keyOf(each) },
            columns.map(([, cell, kind]) => html("td", { class: kind }, cell(each))),
        ),
    );
    return html(
        "div",
        { class: "scroll" },
        html("table", {}, html("thead", {}, html("tr", {}, titles)), html("tbody", {}, lines)),
    );
}

/** @param {string} text @param {(() => unknown) | false} previous @param {(() => unknown) | false} next */
export function pager(text, previous, next) {
    return html(
        "div",
        { class: "pager row spread", "data-key": "pager" },
        html("span", {}, text),
        (previous || next) && row(button("Previous", previous, "small"), button("Next", next, "small")),
    );
}
