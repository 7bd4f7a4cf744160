// Calls the queue manager.

const tokenKey = "orchard.token";

export class ApiError extends Error {
    /** @param {number} status 0 if there was no answer @param {string} message */
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}

/** Whether the call may have been carried out, or may work if it is tried again. @param {unknown} error */
export function isOutage(error) {
    return error instanceof ApiError && [0, 502, 503, 504].includes(error.status);
}

/** Dispatches "refused" when a call needs a login. */
export const logins = new EventTarget();

/**
 * @template {keyof Results} Name
 * @param {Name} name @param {object} [args] @param {RequestInit} [options]
 * @returns {Promise<Results[Name]>}
 */
export async function call(name, args = {}, options = {}) {
    const token = sessionStorage.getItem(tokenKey);
    const headers = { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}) };
    const noAnswer = () => Promise.reject(new ApiError(0, "The queue manager does not answer."));
    const response = await fetch(`api/${name}`, {
        method: "POST",
        headers,
        body: JSON.stringify(args),
        ...options,
    }).catch(noAnswer);
    const isJson = response.headers.get("Content-Type") === "application/json";
    if (response.ok && isJson) {
        return response.json().catch(noAnswer);
    }
    // A call from before a login must not undo that.
    if (response.status === 401 && name !== "login" && token === sessionStorage.getItem(tokenKey)) {
        sessionStorage.removeItem(tokenKey);
        logins.dispatchEvent(new Event("refused"));
    }
    throw new ApiError(response.status, isJson ? (await response.json()).error : await response.text());
}

/** Runs one MQSC command, and throws if it fails. @param {string} text */
export async function command(text) {
    const reply = await call("command", { command: text });
    if (!reply.ok) {
        throw new Error(reply.text.trim());
    }
    return reply;
}

/** @param {string} user @param {string} password */
export async function logIn(user, password) {
    sessionStorage.setItem(tokenKey, (await call("login", { user, password })).token);
}

export async function logOut() {
    await call("logout").finally(() => sessionStorage.removeItem(tokenKey));
}

export function isLoggedIn() {
    return Boolean(sessionStorage.getItem(tokenKey));
}
