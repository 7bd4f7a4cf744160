// Light, dark, or as the system has it.

import { inline, select } from "./controls.js";

const key = "orchard.theme";

export function applyTheme() {
    document.documentElement.dataset.theme = localStorage.getItem(key) ?? "system";
    document.dispatchEvent(new Event("orchard:theme"));
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);

export function themeChoice() {
    const choice = select(
        [
            ["system", "System"],
            ["light", "Light"],
            ["dark", "Dark"],
        ],
        localStorage.getItem(key) ?? "",
    );
    choice.onchange = () => {
        localStorage.setItem(key, choice.value);
        applyTheme();
    };
    return inline("Theme", choice);
}

/** A colour of the style sheets, in a form that a canvas takes. @param {string} name */
export function colour(name) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(--${name})`;
    const resolved = getComputedStyle(probe).color;
    probe.remove();
    return resolved;
}
