import { svg } from "./dom.js";

const paths = {
    overview: "M3 12h4l3-8 4 16 3-8h4",
    topics: "M4 3h7v5H4zM13 10h7v4h-7zM13 17h7v4h-7zM7 8v11h6M7 12h6",
    subscriptions: "M5 11a8 8 0 0 1 8 8M5 4a15 15 0 0 1 15 15M5.5 18.5h.01",
    queues: "M3 6v12h18V6M8 9v5M12 9v5M16 9v5",
    connections: "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3",
    channels: "M4 8h16l-4-4M20 16H4l4 4",
    objects: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    test: "M21 3 3 10l7 4 4 7zM21 3 10 14",
    mqsc: "M5 7l5 5-5 5M13 18h6",
    add: "M12 5v14M5 12h14",
    chevron: "M9 6l6 6-6 6",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export function icon(name) {
    return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: paths[name] }));
}
