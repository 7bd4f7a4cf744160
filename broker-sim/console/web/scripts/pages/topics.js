import { call } from "../api.js";
import { confirmCommand } from "../dialogs.js";
import { html } from "../dom.js";
import { count, counted, shortened } from "../format.js";
import { quoted } from "../mqsc.js";
import { createObject } from "../object_form.js";
import { alterAndDelete } from "../object_parts.js";
import {
    addButton,
    addressOf,
    badge,
    button,
    card,
    heading,
    link,
    linkButton,
    muted,
    pager,
    row,
    table,
} from "../widgets.js";
import { createSubscription, subscriptionColumns } from "./subscriptions.js";
import { TopicTree } from "./topic_tree.js";

/** @param {string} topic */
function createTopic(topic) {
    return createObject("a topic object", ["TOPIC"], { TOPICSTR: topic });
}

/** @param {string} topic */
function clearRetained(topic) {
    const consequence = /(^|\/)[#+](\/|$)/.test(topic)
        ? "The string has a wildcard, so this clears every topic that it matches."
        : "New subscribers will no longer get it.";
    return confirmCommand(
        "Clear the retained publication?",
        consequence,
        `CLEAR TOPICSTR(${quoted(topic)}) CLRTYPE(RETAINED)`,
        "Clear",
    );
}

/** @param {TopicDetail} detail @param {string | null} topic */
function summary({ object, publishers, retained }, topic) {
    return card(
        topic === null ? "All topics" : shortened(topic, 300) || "(empty level)",
        html(
            "div",
            { class: "padded stack" },
            html(
                "div",
                { class: "row spread" },
                object
                    ? html("span", {}, "Topic object ", link(object, "objects", { type: "TOPIC", name: object }))
                    : muted("No topic object stands here, so every attribute is inherited."),
                row(
                    object
                        ? alterAndDelete({ word: "TOPIC", name: object }, { look: "small" })
                        : topic && button("Define one", () => createTopic(topic), "small"),
                ),
            ),
            topic &&
                row(
                    linkButton("Publish", "test", { topic }),
                    button("Create subscription", () => createSubscription(topic)),
                    retained && button("Clear retained", () => clearRetained(topic), "danger"),
                ),
        ),
        [retained && badge("retained", "warning"), badge(counted(publishers, "publisher"))],
    );
}

/** @param {TopicDetail} detail */
function audienceCard({ audience, audienceSize }) {
    const { name, backlog, consumers } = subscriptionColumns;
    return card("Matching subscriptions", [
        table([name, backlog, consumers], audience, (each) => each.id, "No subscription matches this topic."),
        audience.length < audienceSize && pager(`${count(audience.length)} of ${count(audienceSize)}`, false, false),
    ]);
}

/** @param {TopicDetail} detail */
function attributesCard({ attributes, object }) {
    /** @param {string} source */
    const origin = (source) =>
        !source
            ? muted("built in")
            : source === object
              ? badge("set here", "good")
              : link(source, "objects", { type: "TOPIC", name: source });
    return card(
        "Resolved attributes",
        table(
            [
                ["Attribute", ({ name, description }) => html("span", { title: description }, name)],
                ["Value", ({ value }) => (value ? html("code", {}, value) : muted("–")), "text"],
                ["Comes from", ({ source }) => origin(source)],
            ],
            attributes,
            (each) => each.name,
            "",
        ),
    );
}

/** @param {import("../view.js").View} view */
export function topicsPage(view) {
    const tree = new TopicTree(view, view.parameters.get("topic"), (topic) => {
        history.replaceState(null, "", addressOf("topics", topic === null ? {} : { topic }));
        detail.refresh();
    });
    const detail = view.liveStack(async () => {
        const topic = tree.selected;
        const found = await call("topic", { topic });
        return [summary(found, topic), topic !== null && audienceCard(found), attributesCard(found)];
    });
    return [
        heading(
            "Topics",
            "The topic tree as it is now, with the attributes in force at each level",
            addButton("Create topic", () => createTopic("")),
        ),
        html("div", { class: "explorer" }, tree.element, detail.element),
    ];
}
