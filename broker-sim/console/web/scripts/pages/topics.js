import { call } from "../api.js";
import { form, submitButton, textInput } from "../controls.js";
import { confirmCommand } from "../dialogs.js";
import { html } from "../dom.js";
import { count, counted, shortened } from "../format.js";
import { pagedList } from "../list.js";
import { messageItem } from "../messages.js";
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
    problem,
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
function summary({ object, publishers, retained, isInUse }, topic) {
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
        [retained && badge("retained", "warning"), badge(isInUse ? counted(publishers, "publisher") : "not in use")],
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

/** @param {string} topic */
async function retainedCard(topic) {
    const content = await call("retained", { topic }).then(
        (rows) => rows.map(messageItem),
        (error) => html("div", { class: "padded" }, problem(error)),
    );
    return card("Retained publication", content);
}

/** @param {import("../view.js").View} view */
function retainedPage(view) {
    return [
        heading("Retained publications", "Choose a topic to read its publication", null, link("Topics", "topics")),
        pagedList(view, {
            noun: "retained publications",
            load: (query) => call("topics", { ...query, retained: true }),
            columns: [
                ["Topic", ({ topic }) => link(shortened(topic, 300), "topics", { topic }), "text"],
                ["", ({ topic }) => button("Clear", () => clearRetained(topic), "small danger"), "actions"],
            ],
            keyOf: ({ topic }) => topic,
        }),
    ];
}

/** Leads to any topic, whether or not it is in the tree. */
function lookUp() {
    const input = textInput({ required: true, placeholder: "Any topic string", "aria-label": "Any topic string" });
    const go = async () => location.assign(addressOf("topics", { topic: input.value }));
    return form("row look-up", go, input, submitButton("Look up"));
}

/** @param {import("../view.js").View} view */
export function topicsPage(view) {
    if (view.parameters.has("retained")) {
        return retainedPage(view);
    }
    const tree = new TopicTree(view, view.parameters.get("topic"), (topic) => {
        history.replaceState(null, "", addressOf("topics", topic === null ? {} : { topic }));
        detail.refresh();
    });
    const detail = view.liveStack(async () => {
        const topic = tree.selected;
        const found = await call("topic", { topic });
        return [
            summary(found, topic),
            topic !== null && [found.retained && (await retainedCard(topic)), audienceCard(found)],
            attributesCard(found),
        ];
    });
    return [
        heading("Topics", "The topic tree as it is now, with the attributes in force at each level", [
            lookUp(),
            linkButton("Retained publications", "topics", { retained: "" }),
            addButton("Create topic", () => createTopic("")),
        ]),
        html("div", { class: "explorer" }, tree.element, detail.element),
    ];
}
