import { ApiError, call, logins } from "./api.js";
import { html } from "./dom.js";
import { showLogin } from "./login.js";
import { showShell } from "./shell.js";
import { applyTheme } from "./theme.js";
import { problem } from "./widgets.js";

let closeShell = () => {};

applyTheme();
logins.addEventListener(
    "refused",
    () => {
        closeShell();
        showLogin();
    },
    { once: true },
);

try {
    closeShell = showShell(await call("session"));
} catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) {
        document.body.replaceChildren(html("main", {}, problem(error)));
    }
}
