import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

test("blocks, status and the inbox agree in all of a player's tabs", async ({
  arrive,
  cluster,
  east,
  west,
}) => {
  const token = cluster.token({ sub: "ana", name: "Ana" });
  const [here, there] = [await arrive({ token }, east), await arrive({ token }, west)];
  const bo = await guest(east, "Bo");
  await there.createRoom("Den");
  await there.openChat("Room");
  await there.goTo("Social", "Blocked");
  await here.goTo("Social");
  const { channel } = await bo.call("chat.dm", { user: "ana" });
  await bo.call("chat.send", { channel, text: "psst" });
  await bo.call("chat.send", { channel: "public:world", text: "cheap gold" });

  /** @param {boolean} blocked */
  async function expectBlocked(blocked) {
    await expect(there.rowsOf("Blocked players")).toHaveCount(blocked ? 1 : 0);
    await expect(there.rowsOf("Channels").first()).toHaveText(blocked ? "World" : "World1");
    await expect(here.chatLines).toHaveText([blocked ? /Hidden/ : /cheap gold/]);
    for (const tab of [here, there]) {
      await expect(tab.tab("Whispers")).toHaveText(blocked ? "Whispers" : "Whispers 1");
    }
  }

  await test.step("a block takes away old messages and their badges", async () => {
    await expectBlocked(false);
    await here.actOn("Bo", "Block");
    await expectBlocked(true);
    await there.button("Unblock Bo").click();
    await expectBlocked(false);
  });

  await test.step("a tab that was offline catches up", async () => {
    await there.loseConnection();
    await here.actOn("Bo", "Block");
    await here.setStatus({ "Appear as": "Away" });
    await there.reconnectTo(west);
    await expectBlocked(true);
    await expect(there.page.locator("#account .dot")).toHaveAccessibleName("away");
    await here.actOn("Bo", "Unblock");
    await expectBlocked(false);
  });

  await test.step("a status shows in both, and an open form does not undo it", async () => {
    await there.page.getByTitle("Status and privacy").click();
    await expect(there.dialog).toBeVisible();
    await here.setStatus({ "Appear as": "Invisible" });
    await expect(there.page.locator("#account .dot")).toHaveClass(/invisible/);
    await there.answer("Save", { "Status text": "Busy" });
    await expect(there.page.locator("#account .dot")).toHaveAccessibleName("invisible");
  });

  await test.step("an answered request leaves both inboxes", async () => {
    await bo.call("friend.request", { user: "ana" });
    await expect(there.tab("Inbox")).toHaveText("Inbox 1");
    await here.goTo("Social", "Inbox");
    await here.rowsOf("Inbox").getByRole("button", { name: "Accept" }).click();
    for (const tab of [here, there]) await expect(tab.tab("Inbox")).toHaveText("Inbox");
  });
});
