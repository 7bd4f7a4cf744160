// The console as its user meets it, in headless Chromium.

import assert from "node:assert/strict";
import { complete, consoleTest, exactly, fill, goTo, hashOf, press, see, subscriptionId } from "./steps.js";

consoleTest("a publication raises a new subscription's backlog, and markup stays text", "", async (page, broker) => {
    const level = "<img src=x onerror=\"document.title='run'\">";
    const topic = `News/${level}`;
    const quoted = `'${topic.replaceAll("'", "''")}'`;
    const body = "<script>document.title='run'</script><b>bold</b> &amp;";
    const assertInert = async () => {
        assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
        assert.notEqual(await page.title(), "run");
    };

    await goTo(page, "Topics");
    await press(page, "Create topic");
    await complete(page, { Name: "NEWS", TOPICSTR: topic }, `DEFINE TOPIC('NEWS') TOPICSTR(${quoted})`);
    await page.getByRole("treeitem", exactly("News")).click();
    await page.getByRole("treeitem").getByText(level).click();
    await page.getByRole("heading", exactly(topic)).waitFor();
    await assertInert();

    await press(page, "Create subscription");
    await complete(page, { Name: "<b>desk</b>" }, `DEFINE SUB('<b>desk</b>') TOPICSTR(${quoted}) DESTCLAS(MANAGED)`);
    const backlog = page.getByRole("row", { name: "<b>desk</b>" }).getByRole("cell").nth(1);
    await see(backlog, "0");

    await page.getByRole("link", exactly("Publish")).click();
    await press(page, "Subscribe");
    await see(page, "subscribed");
    await fill(page, "Body", body);
    await fill(page, "Properties", "color=<b>red</b>");
    await press(page, "Send");
    await see(page.getByRole("region", exactly("Subscriber")), body);
    await press(page, "Unsubscribe");
    await assertInert();

    await goTo(page, "Subscriptions");
    await page.getByRole("link", exactly("<b>desk</b>")).click();
    const tile = page.locator(".tiles > div", { hasText: "Backlog" });
    await see(tile, "1");
    broker.run(["send", `topic://${topic}`, "second"]);
    await see(tile, "2");
    const messages = page.getByRole("region", exactly("Messages"));
    await messages.locator("summary").first().click();
    assert.equal(await messages.getByLabel("Body").first().innerText(), body);
    await see(messages, "<b>red</b>");
    await assertInert();

    const id = subscriptionId(broker, "<b>desk</b>");
    await press(page, "Alter");
    await complete(page, { IDLETIME: "3600" }, `ALTER SUB SUBID(${id}) IDLETIME(3600)`);
    await press(page, "Delete");
    await see(page.getByRole("dialog"), "Its backlog of 2 messages is deleted with it.");
    await complete(page, {}, `DELETE SUB SUBID(${id})`);
    await see(page, "There are no subscriptions.");
});

consoleTest("Delete spares a subscription that has replaced the one shown", "", async (page, broker) => {
    const name = "JMS:BROWSER:orchard:audit";
    const subscribe = (topic) => broker.run(["receive", topic, "--durable", "audit", "--replace", "--count", "0"]);
    const dialog = page.getByRole("dialog");
    subscribe("topic://old");
    broker.run(["send", "topic://old", "shown"]);
    const shown = subscriptionId(broker, name);
    await goTo(page, "Subscriptions");
    await page.getByRole("link", exactly(name)).click();
    await press(page, "Delete");
    await see(dialog, "Its backlog of 1 message is deleted with it.");
    assert.equal(await dialog.getByLabel("MQSC to run").textContent(), `DELETE SUB SUBID(${shown})`);

    subscribe("topic://new");
    broker.run(["send", "topic://new", "never", "on", "the page"]);
    await press(dialog, "Delete");
    assert.match(await dialog.getByRole("alert").innerText(), /not found/);
    await press(dialog, "Cancel");
    await dialog.waitFor({ state: "detached" });

    // The page is stale by now, so a second try opens no dialog.
    await press(page, "Delete");
    await page.locator(".toasts").getByRole("alert").waitFor();
    assert.equal(await dialog.count(), 0);
    assert.match(broker.run(["browse", "--subscription", name]), /^3 messages$/m);

    await goTo(page, "Subscriptions");
    await page.getByRole("link", exactly(name)).click();
    await press(page, "Delete");
    await see(dialog, "Its backlog of 3 messages is deleted with it.");
    await complete(page, {}, `DELETE SUB SUBID(${subscriptionId(broker, name)})`);
    await page.locator(".toasts").getByText(/\b3\b/).waitFor();

    const [replaced] = /SYSTEM\.REPLACED\.\w+/.exec(broker.run(["mqsc"], "DISPLAY QLOCAL(*)"));
    await page.goto(`${broker.url}#/queues?name=${replaced}`);
    await page.getByRole("region", exactly("Messages")).locator("summary").click();
    await page.getByText(`Set aside from`).filter({ hasText: name }).waitFor();
});

const provided = "DEFINE QLOCAL(Q)\nDEFINE SUB(S) TOPICSTR('a') DEST(Q)";

consoleTest("Delete says that a provided queue keeps its messages", provided, async (page, broker) => {
    broker.run(["send", "topic://a", "kept"]);
    await goTo(page, "Subscriptions");
    await page.getByRole("link", exactly("S")).click();
    await press(page, "Delete");
    await see(page.getByRole("dialog"), "No messages are deleted: queue Q stays as it is.");
    await complete(page, {}, `DELETE SUB SUBID(${subscriptionId(broker, "S")})`);
    assert.match(broker.run(["browse", "Q"]), /^1 message$/m);
});

consoleTest("forms create, alter and delete, and keep a refused command open", "", async (page, broker) => {
    await goTo(page, "Queues");
    await press(page, "Create queue");
    await fill(page, "Name", "Q1");
    await fill(page, "MAXDEPTH", "1) PUT(DISABLED");
    await press(page, "Create");
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /MAXDEPTH/);
    await complete(page, { MAXDEPTH: "7" }, "DEFINE QLOCAL('Q1') MAXDEPTH(7)");

    await page.getByRole("link", exactly("Q1")).click();
    await press(page, "Alter");
    await complete(page, { DESCR: "it's mine" }, "ALTER QLOCAL('Q1') DESCR('it''s mine')");
    assert.match(broker.run(["mqsc"], "DISPLAY QLOCAL(Q1) DESCR MAXDEPTH"), /DESCR\(it's mine\)\s+MAXDEPTH\(7\)/);

    broker.run(["send", "queue:///Q1", "in the way"]);
    await press(page, "Delete");
    await page.getByLabel("Also delete its messages").check();
    await complete(page, {}, "DELETE QLOCAL('Q1') PURGE");
    await see(page, "There are no queues.");

    await goTo(page, "Channels");
    await press(page, "Create channel");
    await page.getByLabel("Type", { exact: true }).selectOption("Receiver");
    await complete(page, { Name: "IN" }, "DEFINE CHANNEL('IN') CHLTYPE(RCVR)");
    await see(page.getByRole("row", { name: /^IN / }), "Receiver");
    await press(page.getByRole("row", { name: /^IN / }), "Alter");
    await complete(page, { DESCR: "in" }, "ALTER CHANNEL('IN') CHLTYPE(RCVR) DESCR('in')");

    await goTo(page, "Overview");
    await press(page, "Alter queue manager");
    await complete(page, { MAXHANDS: "300" }, "ALTER QMGR MAXHANDS(300)");

    for (const title of ["Connections", "Objects"]) {
        await goTo(page, title);
        await page.locator("main :is(table, .empty)").first().waitFor();
        assert.equal(await page.getByRole("alert").count(), 0, title);
    }
    await see(page, "SYSTEM.BASE.TOPIC");
});

consoleTest("the keyboard is enough", "DEFINE TOPIC(APPLES) TOPICSTR('zoo/fed') DEFPRTY(7)", async (page) => {
    const keys = async (...names) => {
        for (const name of names) {
            await page.keyboard.press(name);
        }
    };
    await page.getByRole("heading", exactly("Overview")).waitFor();
    await keys("Tab", "Tab", "Tab", "Enter");
    await page.getByRole("treeitem", exactly("zoo")).waitFor();
    await keys("/", "Tab", "End", "ArrowRight");
    await page.getByRole("treeitem", { name: "fed" }).waitFor();
    await keys("ArrowDown", "Enter");
    await see(page.getByRole("row", { name: "DEFPRTY" }), "set here");
    await page.waitForResponse(/api\/topics$/);
    assert.match(await page.locator(":focus").innerText(), /^fed/);

    await goTo(page, "MQSC");
    await keys("Tab");
    await page.keyboard.type("display topic(apples) defpr");
    await page.getByRole("button", exactly("DEFPRTY")).waitFor();
    await page.keyboard.type("ty");
    await keys("Control+Enter");
    await page.getByRole("log").getByText("DEFPRTY(7)").waitFor();
});

consoleTest("a login is asked for once authentication is on", "", async (page, broker) => {
    await see(page, "Authentication is off");
    broker.run(
        ["mqsc"],
        `SET USER('ann') GROUPS('mqm') PWHASH('${hashOf("secret")}')
        ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)`,
    );
    await fill(page, "User", "ann");
    await fill(page, "Password", "guess");
    await press(page, "Log in");
    assert.match(await page.getByRole("alert").innerText(), /refused/);
    await fill(page, "Password", "secret");
    await press(page, "Log in");
    await see(page, "Running for");
    await press(page, "Log out");
    await page.getByLabel("Password").waitFor();
});

const many = Array.from({ length: 10_000 }, (_, index) => 10_000 + index).map(
    (n) => `DEFINE TOPIC(T${n}) TOPICSTR('many/${n}')\nDEFINE SUB(S${n}) TOPICOBJ(T${n}) DEST(Q)\n`,
);

consoleTest("10,000 topics and subscriptions come in pages", `DEFINE QLOCAL(Q)\n${many.join("")}`, async (page) => {
    await goTo(page, "Subscriptions");
    await see(page, "1–50 of 10,000");
    await press(page, "Next");
    await see(page, "S10050");
    await fill(page, "Filter subscriptions", "many/19999");
    await see(page, "S19999");

    await goTo(page, "Topics");
    await page.getByRole("treeitem", exactly("many")).click();
    await page.getByRole("treeitem", exactly("9,900 more…")).click();
    await see(page, "T10100");
    assert.ok((await page.locator("*").count()) < 2000);
    await fill(page, "Find topics", "17654");
    await page.getByRole("treeitem", { name: "many/17654" }).click();
    await page.getByRole("link", exactly("S17654")).waitFor();
});
