import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, RUDE_NAME, RUDE_TEXT, test } from "./support/operator.js";

test("an operator finds a rude player, deals with them and tidies up", async ({ page, site }) => {
  const [east, west] = await Promise.all([site.startNode(), site.startNode()]);
  const [ana, eve] = await Promise.all([guest(east, "Ana"), guest(west, RUDE_NAME)]);
  const channel = "public:world";
  await ana.call("room.create", { bucket: "ranked", name: "Dunes", capacity: 4 });
  await eve.call("room.create", { bucket: "casual", name: RUDE_TEXT.slice(0, 64), capacity: 4 });
  await ana.call("chat.join", { channel: "system:notices" });
  await eve.call("inbox.watch", {});
  for (const player of [ana, eve]) await player.call("chat.join", { channel });
  const { cursor: target } = await eve.call("chat.send", { channel, text: RUDE_TEXT });
  await ana.call("user.report", { channel, target, reason: RUDE_TEXT });

  const operator = new Operator(page, site, east);
  const { dialog, region, visit, press, confirm } = operator;
  await operator.open("#rooms/ranked");

  await test.step("buckets, rooms and connections", async () => {
    await expect(region("Rooms in ranked")).toContainText("Dunes");
    await page.getByRole("link", { name: "casual 1 room, 1 joinable" }).press("Enter");
    await expect(region("Rooms in casual")).toContainText(RUDE_TEXT.slice(0, 64));
    await expectSound(page);
    await page.getByRole("link", { name: "<b>Eve</b>" }).press("Enter");
    await expect(region("<b>Eve</b>")).toContainText(`in the room ${RUDE_TEXT.slice(0, 64)}`);
    await expect(region("Online now").getByRole("link")).toHaveText([/<b>Eve<\/b>/, /Ana/]);
    await expect(region("<b>Eve</b>").getByRole("row").last()).toContainText(
      /127\.0\.0\.1.*public:world/,
    );
    await expectSound(page);
  });

  await test.step("a notice to an inbox, and one whose answer is lost", async () => {
    await page.getByRole("link", { name: "Send a notice" }).press("Enter");
    await page.getByLabel("Text").fill(" \n\u200b ");
    await press(region("Send a notice"), "Send notice");
    await expect(page.locator("textarea:invalid")).toBeFocused();
    await expect(dialog).toBeHidden();
    await page.getByLabel("Text").fill("Last warning");
    await press(region("Send a notice"), "Send notice");
    await press(dialog, "Send");
    await expect(dialog).toBeHidden();
    await expect.poll(() => JSON.stringify(eve.events)).toContain("Last warning");

    await page.getByLabel("A system channel").check();
    await page.getByLabel("Text").fill("Restart at five");
    await press(region("Send a notice"), "Send notice");
    await page.route("**/messages", (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await press(dialog, "Send");
    await expect(dialog.getByRole("alert")).toContainText("may or may not have been done");
    await press(dialog, "Send");
    await expect(region("Latest").getByRole("listitem")).toHaveText([/Restart at five/]);
    await expectSound(page);
    await expect
      .poll(() => ana.events.filter(({ text }) => text === "Restart at five"))
      .toHaveLength(1);
  });

  await test.step("a report", async () => {
    await visit("Reports");
    const reports = region("Open reports");
    await expect(reports.getByText(RUDE_TEXT)).toHaveCount(2);
    await expectSound(page);
    await press(reports, "Ban");
    await expectSound(page);
    await page.keyboard.press("Escape");
    await confirm(reports, "Delete");
    await expect
      .poll(() => ana.events)
      .toContainEqual(expect.objectContaining({ ev: "chat.deleted", target }));
    await page.reload();
    await expect(reports.locator(".target")).toContainText("Deleted");
    await expect(reports.locator("del")).toHaveText(RUDE_TEXT);
    await confirm(reports, "Mute");
    await confirm(reports, "Ban");
    expect(await eve.closeCode).toBe(4501);
    await confirm(reports, "Resolve");
    await expect(page.getByText("No open reports")).toBeVisible();
  });

  await test.step("lifting, and the log", async () => {
    await visit("Sanctions");
    await expect(region("Mutes")).toContainText(/Everywhere.*in (1 h|\d+ min)/);
    await expect(region("Bans")).toContainText(eve.id);
    await expectSound(page);
    await confirm(region("Mutes"), "Lift");
    await confirm(region("Bans"), "Lift");
    await expect(page.getByText(/Nobody is (muted|banned)/)).toHaveCount(2);
    await visit("Log");
    await expect(page.locator("td:first-child")).toHaveText([
      /^api.key lifted a ban on <b>Eve/,
      /^api.key lifted a mute on <b>Eve/,
      /^api.key resolved a report about <b>Eve/,
      /^api.key banned <b>Eve.* for 1 d, with their address$/,
      /^api.key muted <b>Eve.* for 1 h$/,
      /^api.key deleted a message by <b>Eve.* in public:world<img src=x/,
    ]);
    await expectSound(page);
  });

  await test.step("a list longer than its page", async () => {
    for (let index = 0; index < 21; index++) {
      await operator.api("/mod/mute", { user: `spammer-${index}` });
    }
    await visit("Sanctions");
    const mutes = region("Mutes").locator("tbody tr");
    await expect(mutes).toHaveCount(20);
    await press(region("Mutes"), "Next");
    await expect(mutes).toHaveCount(1);
    await press(region("Mutes"), "Previous");
    await expect(mutes).toHaveCount(20);
  });
});

test("reports and the log name whispers and rooms", async ({ page, site }) => {
  const node = await site.startNode();
  const operator = new Operator(page, site, node);
  const { dialog, region, visit, press, confirm } = operator;
  const [ana, eve] = await Promise.all([guest(node, "Ana"), guest(node, "Eve")]);
  const { room } = await eve.call("room.create", { bucket: "ranked", name: "Dunes", capacity: 4 });
  const { channel } = await eve.call("chat.dm", { user: ana.id });
  const { cursor } = await eve.call("chat.send", { channel, text: "give me your password" });
  await ana.call("user.report", { channel, target: cursor });
  await operator.api("/mod/slow", { channel: `room:${room.id}`, interval_ms: 5000 });

  await operator.open("#reports");
  const reports = region("Open reports");
  await expect(reports).toContainText("in whispers between Ana and Eve");
  await confirm(reports, "Delete");
  await press(reports, "Mute");
  await dialog.getByLabel("Where").selectOption("Only in whispers between Ana and Eve");
  await press(dialog, "Mute");
  await expect(dialog).toBeHidden();

  await visit("Log");
  await expect(page.locator("td:first-child")).toHaveText([
    /^api.key muted Eve in whispers between (Ana and Eve|Eve and Ana) for 1 h$/,
    /^api.key deleted a message by Eve in whispers between .*give me your password$/,
    "api.key set slow mode in the room Dunes, at one message per 5 s",
  ]);
});
