// What the pages of all objects have.

import { command } from "./api.js";
import { confirmDeletion } from "./dialogs.js";
import { html } from "./dom.js";
import { displayOf } from "./mqsc.js";
import { alterObject } from "./object_form.js";
import { addressOf, button, card, facts } from "./widgets.js";

/** @param {Subject} subject @param {{look?: string, pageAfter?: string}} [options] */
export function alterAndDelete(subject, { look = "", pageAfter } = {}) {
    const remove = async () => {
        if ((await confirmDeletion(subject)) && pageAfter) {
            location.hash = addressOf(pageAfter);
        }
    };
    return [button("Alter", () => alterObject(subject), look), button("Delete", remove, `danger ${look}`)];
}

/** Everything that DISPLAY shows. @param {import("./view.js").View} view @param {Subject} subject */
export function attributesCard(view, subject) {
    return card(
        "Attributes",
        view.live(async () => {
            const { objects } = await command(displayOf(subject));
            return html("div", { class: "padded" }, facts(Object.entries(objects[0])));
        }).element,
    );
}
