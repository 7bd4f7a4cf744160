// Makes elements and brings them up to date. A string only ever becomes a text node or an attribute's value.

/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @param {Content} content @returns {Node[]} */
function nodesOf(content) {
    if (Array.isArray(content)) {
        return content.flatMap(nodesOf);
    }
    return !content ? [] : [typeof content === "string" ? document.createTextNode(content) : content];
}

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Content} content
 */
function furnish(element, attributes, content) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") {
            Object.assign(element, { [name]: value });
        } else if (value !== undefined && value !== false) {
            element.setAttribute(name, value === true ? "" : String(value));
        }
    }
    element.append(...nodesOf(content));
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Content[]} content
 */
export function html(tag, attributes = {}, ...content) {
    return furnish(document.createElement(tag), attributes, content);
}

/** @param {string} tag @param {Attributes} attributes @param {Content[]} content */
export function svg(tag, attributes = {}, ...content) {
    return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/** @param {Node} node */
function keyOf(node) {
    return node instanceof Element ? node.getAttribute("data-key") : null;
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
    if (!(old instanceof Element && fresh instanceof Element)) {
        if (old.nodeValue !== fresh.nodeValue) {
            old.nodeValue = fresh.nodeValue;
        }
        return;
    }
    for (const name of old.getAttributeNames()) {
        if (!fresh.hasAttribute(name) && name !== "open") {
            old.removeAttribute(name);
        }
    }
    for (const { name, value } of fresh.attributes) {
        if (old.getAttribute(name) !== value) {
            old.setAttribute(name, value);
        }
    }
    if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
        old.onclick = fresh.onclick;
    }
    patch(old, [...fresh.childNodes]);
}

/**
 * Gives the parent this content, but keeps the nodes that it has where it can, and with them focus, selection and
 * what the user has opened. Nodes are paired by `data-key`, or else by their order.
 * Of handlers, only onclick is renewed.
 * @param {Element} parent @param {Content} content
 */
export function patch(parent, content) {
    const focused = document.activeElement;
    const present = [...parent.childNodes];
    const keyed = new Map(present.map((node) => [keyOf(node), node]));
    const unkeyed = present.filter((node) => keyOf(node) === null);
    const wanted = nodesOf(content).map((fresh) => {
        const old = keyOf(fresh) === null ? unkeyed.shift() : keyed.get(keyOf(fresh));
        if (old?.nodeName !== fresh.nodeName) {
            return fresh;
        }
        update(old, fresh);
        return old;
    });
    const kept = new Set(wanted);
    present.filter((node) => !kept.has(node)).forEach((node) => node.remove());
    let place = parent.firstChild;
    for (const node of wanted) {
        if (node === place) {
            place = place.nextSibling;
        } else {
            parent.insertBefore(node, place);
        }
    }
    if (focused instanceof HTMLElement && focused !== document.activeElement && focused.isConnected) {
        focused.focus({ preventScroll: true });
    }
}
