// What the browser tests are written with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";
import { launchBrowser, orchard, patience, serve } from "./harness.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser?.close());

/** The test also fails if a script throws, breaks the page's policy, or loads something from elsewhere. */
export function consoleTest(title, script, body) {
    test(title, async (context) => {
        const broker = await serve("BROWSER", script);
        context.after(() => broker.stop());
        const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ignoreHTTPSErrors: true });
        const faults = [];
        page.setDefaultTimeout(patience);
        page.on("pageerror", (error) => faults.push(error.stack));
        page.on("console", (line) => /Content.Security.Policy|Trusted/.test(line.text()) && faults.push(line.text()));
        page.on(
            "request",
            (request) => new URL(request.url()).host === new URL(broker.url).host || faults.push(request.url()),
        );
        try {
            await page.goto(broker.url);
            await body(page, broker);
        } finally {
            await page.close();
            assert.deepEqual(faults, []);
        }
    });
}

export const exactly = (name) => ({ name, exact: true });
export const press = (scope, name) => scope.getByRole("button", exactly(name)).click();
export const fill = (scope, label, text) => scope.getByLabel(label, { exact: true }).fill(text);
export const see = (scope, text) => scope.getByText(text, { exact: true }).first().waitFor();
export const subscriptionId = (broker, name) =>
    /SUBID\((\w+)\)/.exec(broker.run(["mqsc"], `DISPLAY SUB('${name}') SUBID`))[1];

export async function goTo(page, title) {
    await page.getByRole("navigation").getByRole("link", exactly(title)).click();
    await page.getByRole("heading", { level: 1, ...exactly(title) }).waitFor();
}

/** Fills in the open dialog, checks the MQSC that it shows, and runs it. */
export async function complete(page, values, mqsc) {
    const dialog = page.getByRole("dialog");
    for (const [label, text] of Object.entries(values)) {
        await fill(dialog, label, text);
    }
    assert.equal(await dialog.getByLabel("MQSC to run").textContent(), mqsc);
    await dialog.locator("[type=submit]").click();
    await dialog.waitFor({ state: "detached" });
}

export const hashOf = (password) =>
    execFileSync(orchard, ["user", "hash"], { input: `${password}\n`, encoding: "utf8" }).trim();
