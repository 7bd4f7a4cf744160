import { ApiError, call, isLoggedIn, isOutage, logins } from "./api.js";
import { html } from "./dom.js";
import { showLogin } from "./login.js";
import { showShell } from "./shell.js";
import { applyTheme } from "./theme.js";
import { problem } from "./widgets.js";

let closeShell = () => {};
let isAskingForLogin = false;
/** The user whose drafts and replies the pages have kept. @type {string | undefined} */
let owner;

function askForLogin() {
    if (!isAskingForLogin) {
        isAskingForLogin = true;
        closeShell();
        showLogin(open);
    }
}

async function open() {
    isAskingForLogin = false;
    try {
        const session = await call("session");
        if (owner !== undefined && owner !== session.user) {
            return location.reload();
        }
        owner = isLoggedIn() ? session.user : undefined;
        closeShell = showShell(session, askForLogin);
    } catch (error) {
        if (!(error instanceof ApiError && error.status === 401)) {
            document.body.replaceChildren(html("main", {}, problem(error)));
        }
        if (isOutage(error)) {
            setTimeout(open, 2000);
        }
    }
}

applyTheme();
logins.addEventListener("refused", askForLogin);
await open();
