// The topic tree. Only the levels that are open are loaded, a page of each at a time.

import { call } from "../api.js";
import { searchInput } from "../controls.js";
import { html } from "../dom.js";
import { count, counted } from "../format.js";
import { icon } from "../icons.js";
import { badge, muted } from "../widgets.js";

const limit = 100;
/** What the filter held when the user left the page. */
let lastFilter = "";

/** A topic string, or null for the root. @typedef {string | null} Place */

/**
 * @typedef {object} Item
 * @property {string} key
 * @property {number} depth
 * @property {Content} content
 * @property {() => unknown} choose
 * @property {Place} [place] absent for an item that turns a page
 * @property {boolean} [isOpen] absent for a leaf
 */

/** @param {Place} place */
function keyOf(place) {
    return place === null ? "root" : `topic ${place}`;
}

/** @param {string} topic @returns {Place} */
function parentOf(topic) {
    return topic.includes("/") ? topic.slice(0, topic.lastIndexOf("/")) : null;
}

/** @param {TopicRow} row @param {string} label */
function contentOf({ object, subscriptions, publishers, retained }, label) {
    return [
        html("span", { class: "level", title: label }, label || muted("(empty level)")),
        object && badge(object, "good"),
        retained && badge("retained", "warning"),
        publishers ? badge(counted(publishers, "pub")) : null,
        subscriptions ? badge(counted(subscriptions, "sub")) : null,
    ];
}

export class TopicTree {
    /** The open levels, each with the offset of the children that it shows. @type {Map<Place, number>} */
    #open = new Map([[null, 0]]);
    #matchOffset = 0;
    /** @type {Item[]} */
    #items = [];
    #list = html("ul", { class: "tree", role: "tree", "aria-label": "Topics" });
    #filter = searchInput("Find topics", () => this.#turn(() => (this.#matchOffset = 0)));
    #focused;
    #refresh;
    #onSelect;

    /** @param {import("../view.js").View} view @param {Place} selected @param {(place: Place) => void} onSelect */
    constructor(view, selected, onSelect) {
        this.selected = selected;
        this.#focused = keyOf(selected);
        this.#onSelect = onSelect;
        this.#filter.value = lastFilter;
        view.signal.addEventListener("abort", () => (lastFilter = this.#filter.value));
        for (let place = selected; place !== null; place = parentOf(place)) {
            this.#open.set(place, 0);
        }
        this.#refresh = view.live(() => this.#load(), { element: this.#list }).refresh;
        this.#list.onkeydown = (event) => this.#press(event);
        this.element = html(
            "section",
            { class: "card" },
            html("div", { class: "toolbar row" }, this.#filter),
            this.#list,
        );
    }

    /** @param {() => unknown} change */
    #turn(change) {
        change();
        return this.#refresh();
    }

    /** @param {Place} place */
    #select(place) {
        this.selected = place;
        this.#onSelect(place);
        return this.#refresh();
    }

    /** @param {Place} place */
    #toggle(place) {
        return this.#turn(() => this.#open.delete(place) || this.#open.set(place, 0));
    }

    /**
     * @param {Page<TopicRow>} page @param {Item[]} items @param {string} key @param {number} depth
     * @param {(offset: number) => unknown} setOffset
     */
    #paged({ offset, total }, items, key, depth, setOffset) {
        /** @param {string} name @param {string} text @param {number} to @returns {Item} */
        const turner = (name, text, to) => ({
            key: `${name} ${key}`,
            depth,
            content: html("span", { class: "level more" }, text),
            choose: () => this.#turn(() => setOffset(to)),
        });
        const rest = total - offset - limit;
        return [
            ...(offset > 0 ? [turner("before", `${count(offset)} before these…`, offset - limit)] : []),
            ...items,
            ...(rest > 0 ? [turner("after", `${count(rest)} more…`, offset + limit)] : []),
        ];
    }

    /** @param {Place} place @param {number} depth @param {Content} content @param {boolean} [isOpen] @returns {Item} */
    #item(place, depth, content, isOpen) {
        return { key: keyOf(place), place, depth, content, isOpen, choose: () => this.#select(place) };
    }

    /** @param {Place} parent @param {number} depth @returns {Promise<Item[]>} */
    async #below(parent, depth) {
        if (!this.#open.has(parent)) {
            return [];
        }
        const page = await call("topics", { parent, offset: this.#open.get(parent), limit });
        const branches = await Promise.all(
            page.rows.map(async (row) => [
                this.#item(
                    row.topic,
                    depth,
                    contentOf(row, row.topic.slice(row.topic.lastIndexOf("/") + 1)),
                    row.hasChildren ? this.#open.has(row.topic) : undefined,
                ),
                ...(row.hasChildren ? await this.#below(row.topic, depth + 1) : []),
            ]),
        );
        return this.#paged(page, branches.flat(), keyOf(parent), depth, (offset) => this.#open.set(parent, offset));
    }

    async #matches() {
        const page = await call("topics", { filter: this.#filter.value, offset: this.#matchOffset, limit });
        const items = page.rows.map((row) => this.#item(row.topic, 0, contentOf(row, row.topic)));
        return this.#paged(page, items, "matches", 0, (offset) => (this.#matchOffset = offset));
    }

    async #load() {
        const root = this.#item(null, 0, html("span", { class: "level" }, "All topics"), this.#open.has(null));
        const items = this.#filter.value ? await this.#matches() : [root, ...(await this.#below(null, 1))];
        this.#items = items;
        if (items.length === 0) {
            return html("li", { role: "none" }, muted("No topic matches."));
        }
        const entrance = items.find(({ key }) => key === this.#focused) ?? items[0];
        return items.map((item) => this.#render(item, item === entrance));
    }

    /** @param {Item} item @param {boolean} isEntrance whether Tab leads to it */
    #render({ key, depth, content, choose, place, isOpen }, isEntrance) {
        const onclick = (/** @type {MouseEvent} */ { target }) => {
            this.#focused = key;
            const isOnTwist = target instanceof Element && target.closest(".twist") !== null;
            if (place !== undefined && isOpen !== undefined && (isOnTwist || !isOpen)) {
                this.#toggle(place);
            }
            return isOnTwist || choose();
        };
        return html(
            "li",
            {
                role: "treeitem",
                "data-key": key,
                "aria-level": depth + 1,
                "aria-expanded": isOpen?.toString(),
                "aria-selected": String(place === this.selected),
                tabindex: isEntrance ? 0 : -1,
                onclick,
            },
            Array.from({ length: Math.min(depth, 16) }, () => html("span", { class: "indent" })),
            html("span", { class: "twist" }, isOpen !== undefined && icon("chevron")),
            content,
        );
    }

    /** @param {number} index */
    #focus(index) {
        const elements = /** @type {HTMLElement[]} */ ([...this.#list.children]);
        if (elements[index]) {
            elements.forEach((element, place) => (element.tabIndex = place === index ? 0 : -1));
            elements[index].focus();
            this.#focused = elements[index].dataset.key ?? "";
        }
    }

    /** @param {KeyboardEvent} event */
    async #press(event) {
        const items = this.#items;
        const index = items.findIndex(
            ({ key }) => event.target instanceof HTMLElement && key === event.target.dataset.key,
        );
        if (index < 0 || event.altKey || event.ctrlKey || event.metaKey) {
            return;
        }
        const { place = null, isOpen, depth, choose } = items[index];
        /** @type {Record<string, () => unknown>} */
        const actions = {
            ArrowDown: () => this.#focus(index + 1),
            ArrowUp: () => this.#focus(index - 1),
            Home: () => this.#focus(0),
            End: () => this.#focus(items.length - 1),
            ArrowRight: () => (isOpen === false ? this.#toggle(place) : isOpen && this.#focus(index + 1)),
            ArrowLeft: () =>
                isOpen
                    ? this.#toggle(place)
                    : this.#focus(items.findLastIndex((item, at) => at < index && item.depth < depth)),
            Enter: choose,
            " ": choose,
        };
        if (Object.hasOwn(actions, event.key)) {
            event.preventDefault();
            await actions[event.key]();
            if (document.activeElement === document.body) {
                // The item that turned a page has gone.
                this.#focus(Math.min(index, this.#items.length - 1));
            }
        }
    }
}
