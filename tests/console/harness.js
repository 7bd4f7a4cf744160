// Starts queue managers and the browser.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const orchard = join(process.env.ORCHARD_BIN, "orchard");

/** Long enough for a loaded machine. */
export const patience = 90_000;

async function firstMatch(stream, pattern) {
    const lines = [];
    for await (const line of createInterface({ input: stream })) {
        if (pattern.test(line)) {
            return pattern.exec(line)[1];
        }
        lines.push(line);
    }
    throw new Error(`the queue manager did not start:\n${lines.join("\n")}`);
}

/** `orchard serve` on free ports, after it has run the script. */
export async function serve(name, script = "") {
    const folder = mkdtempSync(join(tmpdir(), "orchard-console-"));
    const start = join(folder, "start.mqsc");
    writeFileSync(start, script);
    const options = ["--port", "0", "--http", "0", "--data", join(folder, "data"), "--mqsc", start];
    const child = spawn(orchard, ["serve", name, ...options]);
    const ended = once(child, "exit");
    const [url, server] = await Promise.all([
        firstMatch(child.stderr, /the console is at (\S+)/),
        firstMatch(child.stdout, /^ready \S+ (\S+)/),
    ]);
    child.stderr.resume();
    return {
        url,
        server,
        folder,
        signal: (name) => child.kill(name),
        run: (words, input = "") => execFileSync(orchard, [...words, "--server", server], { input, encoding: "utf8" }),
        async stop() {
            child.kill("SIGCONT");
            child.kill();
            await ended;
            rmSync(folder, { recursive: true, force: true });
        },
    };
}

export async function freePort() {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address();
    await once(server.close(), "close");
    return port;
}

export function launchBrowser() {
    const onPath = process.env.PATH.split(delimiter)
        .map((folder) => join(folder, "chromium"))
        .find(existsSync);
    const executablePath = process.env.CHROMIUM ?? onPath;
    if (!executablePath) {
        throw new Error("there is no chromium on PATH; install it, or name a browser in CHROMIUM");
    }
    const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"];
    const args = ["--no-first-run", ...quiet.map((feature) => `--disable-${feature}`)];
    return chromium.launch({ executablePath, args, timeout: patience });
}
