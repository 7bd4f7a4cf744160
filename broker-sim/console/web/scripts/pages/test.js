import { html } from "../dom.js";
import { heading } from "../widgets.js";
import { publisherCard } from "./test_publisher.js";
import { subscriberCard } from "./test_subscriber.js";

/** @param {import("../view.js").View} view */
export function testPage(view) {
    return [
        heading("Test client", "Send a JMS text message, and watch what is published"),
        html("div", { class: "columns" }, publisherCard(view.parameters), subscriberCard(view.parameters)),
    ];
}
