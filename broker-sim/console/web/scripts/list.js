// A table that the queue manager filters, sorts and pages.

import { checkbox, inline, searchInput, select } from "./controls.js";
import { html } from "./dom.js";
import { count } from "./format.js";
import { pager, table } from "./widgets.js";

const limit = 50;

/**
 * How the user has left each list, by its noun.
 * @type {Map<string, {filter: string, sort: string, system: boolean}>}
 */
const choices = new Map();

/**
 * @template Row
 * @param {import("./view.js").View} view
 * @param {object} list
 * @param {string} list.noun in the plural
 * @param {(query: object) => Promise<Page<Row>>} list.load
 * @param {import("./widgets.js").Column<Row>[]} list.columns
 * @param {(row: Row) => string} list.keyOf
 * @param {[string, string][]} [list.sorts]
 * @param {boolean} [list.showsSystem] whether SYSTEM objects are shown at first; absent if there are none
 * @param {Content} [list.tools]
 */
export function pagedList(view, { noun, load, columns, keyOf, sorts, showsSystem, tools }) {
    let offset = 0;
    const turnTo = (/** @type {number} */ place) => () => {
        offset = place;
        return refresh();
    };
    const filter = searchInput(`Filter ${noun}`, turnTo(0));
    filter.value = choices.get(noun)?.filter ?? "";
    const sort = select(sorts ?? [], choices.get(noun)?.sort);
    const system = checkbox(choices.get(noun)?.system ?? showsSystem);
    view.signal.addEventListener("abort", () =>
        choices.set(noun, { filter: filter.value, sort: sort.value, system: system.checked }),
    );
    sort.onchange = system.onchange = turnTo(0);

    const fetchPage = () =>
        load({ filter: filter.value, sort: sort.value || null, system: system.checked, offset, limit });
    const { element, refresh } = view.live(async () => {
        let page = await fetchPage();
        if (page.offset > 0 && page.offset >= page.total) {
            offset = Math.max(Math.ceil(page.total / limit) - 1, 0) * limit;
            page = await fetchPage();
        }
        const end = Math.min(page.offset + limit, page.total);
        return [
            table(columns, page.rows, keyOf, filter.value ? `No ${noun} match the filter.` : `There are no ${noun}.`),
            page.total > 0 &&
                pager(
                    `${count(page.offset + 1)}–${count(end)} of ${count(page.total)}`,
                    page.offset > 0 && turnTo(page.offset - limit),
                    end < page.total && turnTo(end),
                ),
        ];
    });
    return html(
        "section",
        { class: "card", "aria-label": `List of ${noun}` },
        html(
            "div",
            { class: "toolbar row" },
            filter,
            tools,
            sorts && inline("Sort by", sort),
            showsSystem !== undefined && inline("Show SYSTEM objects", system),
        ),
        element,
    );
}
