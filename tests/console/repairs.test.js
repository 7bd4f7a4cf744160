// Finding and mending trouble in the console.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { freePort, orchard, serve } from "./harness.js";
import { complete, consoleTest, exactly, fill, goTo, hashOf, press, see, subscriptionId } from "./steps.js";

const region = (page, name) => page.getByRole("region", exactly(name));
const bodiesOn = (broker, queue) =>
    broker
        .run(["browse", queue])
        .match(/(?<=^ {2}body +").*(?=")/gm)
        ?.join(" ") ?? "";

async function confirm(page) {
    await page.getByRole("dialog").locator("[type=submit]").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function logIn(page, user) {
    await fill(page, "User", user);
    await fill(page, "Password", "secret");
    await press(page, "Log in");
}

const loginsOn = "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)";
const userIn = (name, group) => `SET USER('${name}') GROUPS('${group}') PWHASH('${hashOf("secret")}')\n`;

const deadLetters = `DEFINE QLOCAL(DEAD)
ALTER QMGR DEADQ(DEAD)
DEFINE QLOCAL(Q) PUT(DISABLED)
DEFINE QLOCAL(ELSEWHERE)
DEFINE SUB(S) TOPICSTR('a') DEST(Q)`;

consoleTest("chosen dead letters are replayed, moved and deleted", deadLetters, async (page, broker) => {
    broker.run(["send", "topic://a", "one", "two", "three", "four"]);
    broker.run(["mqsc"], "ALTER QLOCAL(Q) PUT(ENABLED)");
    await page.goto(`${broker.url}#/queues?name=DEAD`);
    const messages = region(page, "Messages");
    assert.match(await messages.locator("summary").first().innerText(), /2051.*from S/s);
    for (const [action, left] of [
        ["Replay", "3 messages"],
        ["Move", "2 messages"],
        ["Delete chosen", "1 message"],
    ]) {
        await page.getByLabel("Choose message 2").check();
        await press(messages, action);
        if (action === "Move") {
            await fill(page, "To queue", "ELSEWHERE");
        }
        await confirm(page);
        await see(messages, `Page 1, with ${left}`);
    }
    assert.equal(bodiesOn(broker, "Q"), "two");
    assert.match(broker.run(["browse", "ELSEWHERE"]), /^1 message$/m);

    await messages.locator("summary").click();
    const id = await messages.getByText(/^ID:/).first().innerText();
    assert.match(broker.run(["mqsc"], `REPLAY QLOCAL(DEAD) SELECTOR('JMSMessageID = ''${id}''')`), /REPLAYED\(1\)/);
    assert.equal(bodiesOn(broker, "Q"), "two one");
});

consoleTest("a queue manager that hangs is noticed, and Cancel holds", "DEFINE QLOCAL(Q)", async (page, broker) => {
    await page.goto(`${broker.url}#/queues?name=Q`);
    await press(page, "Delete");
    broker.signal("SIGSTOP");
    await page.getByRole("dialog").locator("[type=submit]").click();
    await page.getByText("The command has not been sent").waitFor();
    await press(page, "Cancel");
    const banner = page.getByText("has not answered since");
    await banner.waitFor();
    broker.signal("SIGCONT");
    await banner.waitFor({ state: "detached" });
    assert.match(broker.run(["mqsc"], "DISPLAY QLOCAL(Q)"), /QUEUE\(Q\)/);
});

consoleTest(
    "pages recover from an outage, and a lost reply is no failure",
    "DEFINE QLOCAL(Q)",
    async (page, broker) => {
        await see(page, "Running for");
        for (const [address, text] of [
            ["objects", "SYSTEM.BASE.TOPIC"],
            ["queues?name=Q", "Held by consumers"],
        ]) {
            await page.route("**/api/*", (route) => route.abort());
            await page.goto(`${broker.url}#/${address}`);
            await see(page, "Back to the list");
            await page.unroute("**/api/*");
            await see(page, text);
        }
        await page.getByRole("link", exactly("Send a message")).click();
        await page.route("**/api/publish", (route) => route.fetch().then(() => route.abort()));
        await fill(page, "Body", "stored");
        await press(page, "Send");
        await page.getByText("may or may not have been sent").waitFor();
        assert.equal(bodiesOn(broker, "Q"), "stored");
    },
);

consoleTest("a script's failure comes first, and work outlasts leaving and a login", "", async (page, broker) => {
    const script = Array.from({ length: 30 }, (_, index) =>
        index === 21 ? "DELETE QLOCAL(NONE)" : `DEFINE QLOCAL(Q${index})`,
    ).join("\n");
    broker.run(["mqsc"], userIn("ann", "mqm") + loginsOn);
    await logIn(page, "ann");
    await goTo(page, "MQSC");
    await fill(page, "Commands", script);
    await press(page, "Run");
    await see(page, "1 of 30 commands failed, at line 22.");
    assert.match(await page.locator(".result").first().innerText(), /^Line 22: DELETE/);
    await goTo(page, "Queues");
    await fill(page, "Filter queues", "Q17");
    await goTo(page, "Test client");
    await fill(page, "Topic filter", "news");
    await press(page, "Subscribe");
    await see(page, "subscribed");

    await goTo(page, "Queues");
    await page.evaluate(() => globalThis.sessionStorage.setItem("orchard.token", "expired"));
    await logIn(page, "ann");
    await see(page, "1–1 of 1");
    await goTo(page, "MQSC");
    assert.equal(await page.getByLabel("Commands", { exact: true }).inputValue(), script);
    await see(page, "1 of 30 commands failed, at line 22.");
    await goTo(page, "Test client");
    await fill(page, "Topic string or queue name", "news");
    await fill(page, "Body", "still here");
    await press(page, "Send");
    await see(region(page, "Subscriber"), "still here");
});

const twoQueues = "DEFINE QLOCAL(OLD)\nDEFINE QLOCAL(NEW)\nDEFINE SUB(S) TOPICSTR('a') DEST(OLD)";

consoleTest("the browser follows an emptied queue and a changed DEST", twoQueues, async (page, broker) => {
    broker.run(["send", "topic://a"], "old\n".repeat(60));
    broker.run(["send", "queue:///NEW", "new"]);
    const id = subscriptionId(broker, "S");
    await page.goto(`${broker.url}#/subscriptions?id=${id}`);
    await region(page, "Diagnosis").getByText("No consumer is attached to its queue OLD").waitFor();
    for (const text of ["Page 2, with 25 messages", "Page 3, with 10 messages"]) {
        await press(page, "Next");
        await see(page, text);
    }
    broker.run(["mqsc"], "CLEAR QLOCAL(OLD)");
    await page.getByText("No message is waiting").waitFor();
    broker.run(["send", "topic://a", "afresh"]);
    await see(page, "Page 1, with 1 message");
    await press(page, "Alter");
    await complete(page, { DEST: "NEW" }, `ALTER SUB SUBID(${id}) DEST('NEW')`);
    await see(region(page, "Messages"), "new");
});

consoleTest("properties keep their types, and a retained publication can be read", "", async (page, broker) => {
    await page.goto(`${broker.url}#/test?topic=Price/Apples`);
    await fill(page, "Body", "1.25");
    await fill(page, "Properties", `ripe=true\nweight=1.0\ncount=1\nnote=${"x".repeat(2048)}`);
    await page.getByLabel("Retain").check();
    await press(page, "Send");
    await page.getByText(/^Sent at/).waitFor();

    await goTo(page, "Topics");
    await page.getByRole("link", exactly("Retained publications")).click();
    await page.getByRole("link", exactly("Price/Apples")).click();
    const retained = region(page, "Retained publication");
    await retained.locator("summary").click();
    for (const row of [
        /^ripe boolean true$/,
        /^weight double 1/,
        /^count int 1$/,
        /^note String x+… \(the first 1 KiB of 2.0 KiB\)$/,
    ]) {
        await retained.getByRole("row", { name: row }).waitFor();
    }

    broker.run(
        ["mqsc"],
        "DEFINE TOPIC(P) TOPICSTR('Price') DEFPRTY(7)\nDEFINE SUB(ALL) TOPICSTR('Price/#') DESTCLAS(MANAGED)",
    );
    await fill(page, "Any topic string", "Price/Never/Used");
    await press(page, "Look up");
    await see(page, "not in use");
    await page.getByRole("row", exactly("DEFPRTY 7 P")).waitFor();
    await region(page, "Matching subscriptions").getByRole("link", exactly("ALL")).waitFor();
});

consoleTest("a queue leads to who has it open", "DEFINE QLOCAL(Q)", async (page, broker) => {
    const reader = spawn(orchard, ["receive", "queue:///Q", "--server", broker.server], { stdio: "ignore" });
    try {
        await page.goto(`${broker.url}#/queues?name=Q`);
        await see(region(page, "Who has it open"), "asks for messages");
        await region(page, "Who has it open").getByRole("link").click();
        await region(page, "What it has open").getByRole("link", exactly("Q")).waitFor();
    } finally {
        reader.kill();
    }
});

consoleTest("listeners and channels start and stop, and a refusing partner is drawn once", "", async (page, broker) => {
    const partner = await serve("PARTNER");
    try {
        const address = `127.0.0.1(${partner.server.split(":").at(-1)})`;
        broker.run(
            ["mqsc"],
            `DEFINE LISTENER(L) TRPTYPE(TCP) PORT(${await freePort()})
            DEFINE QLOCAL(PARTNER) USAGE(XMITQ)
            DEFINE CHANNEL(OUT) CHLTYPE(SDR) CONNAME('${address}') XMITQ(PARTNER)`,
        );
        await page.goto(`${broker.url}#/objects?type=LISTENER`);
        await press(page.getByRole("row", { name: /^L not running/ }), "Start");
        await complete(page, {}, "START LISTENER('L')");
        await page.getByRole("link", exactly("L")).click();
        await press(region(page, "Status"), "Stop");
        await complete(page, {}, "STOP LISTENER('L')");
        await see(region(page, "Status"), "not running");

        await goTo(page, "Channels");
        await page.getByRole("link", exactly("OUT")).click();
        await see(region(page, "Status"), "inactive");
        await press(page, "Stop");
        await complete(page, {}, "STOP CHANNEL('OUT')");
        await see(region(page, "Status"), "stopped");
        await press(page, "Start");
        await complete(page, {}, "START CHANNEL('OUT')");
        broker.run(["mqsc"], "ALTER QMGR PARENT(PARTNER)");
        await goTo(page, "Channels");
        await page
            .getByRole("img", { name: /knows PARTNER$/ })
            .getByText(/^OUT · /)
            .waitFor();
    } finally {
        await partner.stop();
    }
});

consoleTest("dialogs open once, close with Back, and warn before a lock-out", "", async (page) => {
    await goTo(page, "Queues");
    await goTo(page, "Overview");
    await page
        .getByRole("button", exactly("Alter queue manager"))
        .evaluate((button) => [button.click(), button.click()]);
    await fill(page, "CONNAUTH", "SYSTEM.DEFAULT.AUTHINFO.IDPWOS");
    await page.getByRole("dialog").getByText("there is no user").waitFor();
    assert.equal(await page.locator("dialog").count(), 1);
    await page.goBack();
    await page.getByRole("dialog").waitFor({ state: "detached" });

    await goTo(page, "MQSC");
    await fill(page, "Commands", loginsOn);
    await press(page, "Run");
    await page.locator(".toasts").getByText("there is no user who could log in").waitFor();
});

consoleTest("backlogs are on a phone's screen", twoQueues, async (page, broker) => {
    broker.run([
        "receive",
        "topic://a/rather/long/topic/string",
        "--durable",
        "a-subscription-with-a-long-name",
        "--count",
        "0",
    ]);
    await page.setViewportSize({ width: 390, height: 800 });
    for (const [title, column] of [
        ["Subscriptions", "Backlog"],
        ["Queues", "Depth"],
    ]) {
        await goTo(page, title);
        const { x, width } = await page.getByRole("columnheader", exactly(column)).boundingBox();
        assert.ok(x + width <= 390, `${column} ends at ${x + width}`);
    }
});

consoleTest("a restricted user over TLS sees the diagnosis, and may not delete", twoQueues, async (page, broker) => {
    const files = ["-keyout", `${broker.folder}/tls.key`, "-out", `${broker.folder}/tls.crt`];
    execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", ...files], {
        stdio: "ignore",
    });
    broker.run(["send", "topic://a", "kept", "--retain"]);
    const id = subscriptionId(broker, "S");
    const grant = (object, rights) => `SET AUTHREC ${object} GROUP('desk') AUTHADD(${rights})\n`;
    broker.run(
        ["mqsc"],
        `ALTER QMGR SSLKEYR('${broker.folder}')\nDEFINE TOPIC(A) TOPICSTR('a')\n` +
            grant("OBJTYPE(QMGR)", "CONNECT") +
            grant("PROFILE(SYSTEM.ADMIN.COMMAND.QUEUE) OBJTYPE(QUEUE)", "PUT") +
            grant("PROFILE(OLD) OBJTYPE(QUEUE)", "DSP, BROWSE") +
            grant("PROFILE(A) OBJTYPE(TOPIC)", "DSP") +
            userIn("bob", "desk") +
            loginsOn,
    );
    const secure = broker.url.replace("http:", "https:");
    await page.goto(`${secure}#/subscriptions?id=${id}`);
    await logIn(page, "bob");
    await region(page, "Diagnosis").getByText("No consumer is attached").waitFor();
    await see(page, "Seeing connections takes DSP authority on the queue manager.");
    await page.getByLabel("Choose message 1").check();
    await press(page, "Delete chosen");
    await page.getByRole("dialog").locator("[type=submit]").click();
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /may not/);
    await press(page, "Cancel");
    await see(page, "Page 1, with 1 message");

    await page.goto(`${secure}#/topics?topic=a`);
    assert.match(await region(page, "Retained publication").getByRole("alert").innerText(), /may not/);
});
