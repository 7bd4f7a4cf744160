// Writes MQSC. Whatever a value holds, it stays one value.

/** @param {string} text */
export function quoted(text) {
    return `'${text.replaceAll("'", "''")}'`;
}

/** @param {Attribute} attribute @param {string} value */
export function parameter({ name, input }, value) {
    if (input === "flag") {
        return value === "YES" ? name : `NO${name}`;
    }
    if (input === "list") {
        return `${name}(${value
            .split(",")
            .map((item) => quoted(item.trim()))
            .join(", ")})`;
    }
    return `${name}(${input !== "text" && /^[\w-]+$/.test(value.trim()) ? value.trim() : quoted(value)})`;
}

/** @param {Subject} subject */
export function named({ word, name, subscriptionId }) {
    // Its name may have passed to a replacement since the page was drawn.
    if (subscriptionId) {
        return `SUB SUBID(${subscriptionId})`;
    }
    return word === "QMGR" ? word : `${word}(${quoted(name)})`;
}

/** @param {string} verb @param {Subject} subject @param {string[]} parameters */
export function commandOn(verb, subject, ...parameters) {
    const { channelType } = subject;
    const type =
        verb === "DELETE"
            ? channelType === "CLNTCONN" && "CHLTABLE(CLNTTBL)"
            : channelType && `CHLTYPE(${channelType})`;
    return [verb, named(subject), type, ...parameters].filter(Boolean).join(" ");
}

/** @param {Subject} subject */
export function displayOf(subject) {
    const isSubscription = subject.subscriptionId !== undefined;
    return commandOn("DISPLAY", subject, isSubscription ? "SUBTYPE(ALL) DISTYPE(DEFINED)" : "", "ALL");
}
