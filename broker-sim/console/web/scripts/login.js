import { logIn } from "./api.js";
import { field, form, submitButton, textInput } from "./controls.js";
import { toasts } from "./dialogs.js";
import { html } from "./dom.js";
import { notice, problem } from "./widgets.js";

/** @param {string} title @param {string} subtitle */
export function brand(title, subtitle) {
    return html(
        "div",
        { class: "brand" },
        html("img", { src: "icon.svg", alt: "", width: 34, height: 34 }),
        html("div", {}, html("strong", {}, title), html("span", {}, subtitle)),
    );
}

/** Takes the place of whatever is shown. @param {() => unknown} afterLogin */
export function showLogin(afterLogin) {
    const user = textInput({ required: true, autocomplete: "username" });
    const password = html("input", { type: "password", required: true, autocomplete: "current-password" });
    const outcome = html(
        "div",
        { class: "stack" },
        !isSecureContext && notice("Without https, the password crosses the network as you type it.", "warning"),
    );
    const submit = () =>
        logIn(user.value, password.value).then(afterLogin, (error) => {
            outcome.replaceChildren(problem(error));
            password.select();
        });
    document.title = "Log in · Orchard";
    document.body.replaceChildren(
        html(
            "main",
            {},
            form(
                "login card stack",
                submit,
                brand("Orchard", "Log in to the queue manager"),
                field("User", user),
                field("Password", password),
                outcome,
                submitButton("Log in"),
            ),
        ),
        toasts,
    );
    user.focus();
}
