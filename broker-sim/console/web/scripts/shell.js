// The frame around the pages, and the way between them.

import { isLoggedIn, isOutage, logOut } from "./api.js";
import { closeDialog, toasts } from "./dialogs.js";
import { html } from "./dom.js";
import { icon } from "./icons.js";
import { brand } from "./login.js";
import { outageBanner } from "./outage.js";
import { channelsPage } from "./pages/channels.js";
import { connectionsPage } from "./pages/connections.js";
import { mqscPage } from "./pages/mqsc.js";
import { objectsPage } from "./pages/objects.js";
import { overviewPage } from "./pages/overview.js";
import { queuesPage } from "./pages/queues.js";
import { subscriptionsPage } from "./pages/subscriptions.js";
import { testPage } from "./pages/test.js";
import { topicsPage } from "./pages/topics.js";
import { themeChoice } from "./theme.js";
import { View } from "./view.js";
import { addressOf, button, heading, link, problem } from "./widgets.js";

/** @type {[import("./icons.js").IconName, string, (view: View) => Content | Promise<Content>][]} */
const pages = [
    ["overview", "Overview", overviewPage],
    ["topics", "Topics", topicsPage],
    ["subscriptions", "Subscriptions", subscriptionsPage],
    ["queues", "Queues", queuesPage],
    ["connections", "Connections", connectionsPage],
    ["channels", "Channels", channelsPage],
    ["objects", "Objects", objectsPage],
    ["test", "Test client", testPage],
    ["mqsc", "MQSC", mqscPage],
];

/** @param {KeyboardEvent} event */
function goToSearch(event) {
    const search = document.querySelector("input[type=search]");
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (event.key === "/" && !isTyping && search instanceof HTMLElement) {
        event.preventDefault();
        search.focus();
    }
}

/** @param {SessionInfo} session @param {() => void} logIn */
function account({ user, isUnrestricted }, logIn) {
    const action = isLoggedIn()
        ? button("Log out", () => logOut().finally(() => location.reload()), "small")
        : !isUnrestricted && button("Log in", logIn, "small");
    return html("div", {}, html("span", {}, isUnrestricted ? "Authentication is off" : user), action);
}

/**
 * @param {SessionInfo} session @param {() => void} askForLogin
 * @returns {() => void} stops all that the console is doing
 */
export function showShell(session, askForLogin) {
    const life = new AbortController();
    const page = html("div");
    const main = html("main", {}, outageBanner(life.signal), page);
    const links = pages.map(([name, title]) => html("a", { href: addressOf(name) }, icon(name), title));
    /** @type {View | undefined} */
    let current;

    /** @param {boolean} isNewPage false if the same one is drawn again */
    const draw = async (isNewPage) => {
        const [, name, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
        const index = Math.max(
            pages.findIndex(([each]) => each === name),
            0,
        );
        const [pageName, title, show] = pages[index];
        const isFirst = current === undefined;
        current?.leave();
        const view = (current = new View(session, new URLSearchParams(query), () => draw(false)));
        links.forEach((each, place) => (each.ariaCurrent = place === index ? "page" : null));
        document.title = `${title} · ${session.queueManager} · Orchard`;
        const content = await Promise.resolve(show(view)).catch((error) => {
            if (isOutage(error)) {
                setTimeout(() => view.redraw(), 2000);
            }
            return [heading(title, link("Back to the list", pageName)), problem(error)];
        });
        if (view.signal.aborted) {
            return;
        }
        page.replaceChildren(html("div", { class: "stack" }, content));
        if (isNewPage) {
            scrollTo(0, 0);
            if (!isFirst) {
                main.querySelector("h1")?.focus({ preventScroll: true });
            }
        }
    };
    const navigate = () => {
        closeDialog();
        draw(true);
    };
    const close = () => {
        closeDialog();
        current?.leave();
        life.abort();
    };

    document.body.replaceChildren(
        button("Skip to the page", () => main.querySelector("h1")?.focus(), "skip"),
        html(
            "div",
            { class: "shell" },
            html(
                "aside",
                { class: "side" },
                brand(session.queueManager, `${session.isInDatabase ? "Active · " : ""}Orchard ${session.version}`),
                html("nav", { "aria-label": "Pages" }, links),
                html("footer", {}, themeChoice(), account(session, askForLogin)),
            ),
            main,
        ),
        toasts,
    );
    addEventListener("hashchange", navigate, { signal: life.signal });
    addEventListener("keydown", goToSearch);
    navigate();
    return close;
}
