/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };

/**
 * @param {Player} player
 * @param {string} name
 */
function memberOf(player, name) {
  return player.rowsOf("Guild members").filter({ has: player.button(name) });
}

test("a visitor joins the bots' guild, and then runs one", async ({ arrive, cluster }) => {
  const node = await cluster.startDev("--bots", "4");
  try {
    const ana = await arrive("Ana", node);
    const bo = await arrive("Bo", node, PHONE);
    /** @param {string} action A button on Bo's card. */
    async function actOnBo(action) {
      await memberOf(ana, "Bo").getByRole("button", { name: "Bo", exact: true }).click();
      await ana.button(action).click();
    }

    await test.step("a bot accepts an application, and greets the newcomer", async () => {
      await ana.goTo("Guild");
      await expect(ana.rowsOf("Guilds")).toHaveCount(3);
      await ana.page.getByLabel("Find a guild").fill("owl");
      await expect(ana.rowsOf("Guilds")).toHaveText([/Night Owls\s*1\/100/]);
      await ana.button("Apply to Night Owls").click();
      await expect(memberOf(ana, "Ember bot")).toContainText("leader");
      await expect(ana.page.locator("#guild-notice")).toContainText("We play late");
      await expect(ana.button("Invite to your guild")).toBeHidden();
      await ana.button("Guild chat").click();
      await expect(ana.messages.filter({ hasText: "Welcome" })).not.toHaveCount(0);
    });

    await test.step("the ranking has the bots' guilds, and a member can leave", async () => {
      await ana.button("More about the guild").click();
      await expect(ana.rowsOf("Top guilds")).toHaveCount(3);
      await expect(ana.rowsOf("Top guilds").filter({ hasText: "your guild" })).toContainText("OWL");
      await audit(ana.page);
      await ana.button("Leave guild").click();
      await ana.answer("Leave");
      await expect(ana.rowsOf("Channels")).toHaveText(["World"]);
    });

    await test.step("a new guild needs a name of its own, and a bot applies to it", async () => {
      await ana.button("Create a guild").click();
      await ana.dialog.getByLabel("Guild name").fill("NIGHT OWLS");
      await ana.button("Create").click();
      await expect(ana.dialog.getByRole("alert")).toContainText("Another guild has that name");
      await ana.answer("Create", { "Guild name": "<b>Larks</b>", "Who can join": "apply" });
      await ana.button("Accept Juniper (bot)").click();
      await expect(ana.page.locator("#guild-heading")).toHaveText("<b>Larks</b>2 of 2 online");
    });

    await test.step("an application is declined, and an invitation withdrawn", async () => {
      const requests = ana.rowsOf("Applications and invitations");
      const di = await guest(node, "Di");
      const { guilds } = await di.call("guild.search", { name: "<b>Larks" });
      await di.call("guild.join", { guild: guilds[0].id });
      await ana.button("Decline Di").click();
      await expect(requests).toHaveCount(0);

      await ana.button("Invite to your guild").click();
      await ana.dialog.getByLabel("Name or id").fill(di.id);
      await ana.button("Find").click();
      await ana.button("Invite to guild").click();
      await ana.button("Withdraw the invitation to Di").click();
      await expect(requests).toHaveCount(0);
      // With the invitation, this would have let Di in.
      await di.call("guild.join", { guild: guilds[0].id });
      await expect(requests).toContainText("Wants to join");
      await ana.button("Decline Di").click();
      await expect(requests).toHaveCount(0);
      await expect(memberOf(ana, "Di")).toHaveCount(0);
    });

    await test.step("an invitation arrives in the inbox", async () => {
      await ana.button("Invite to your guild").click();
      await ana.dialog.getByLabel("Name or id").fill("Bo");
      await ana.button("Find").click();
      await ana.button("Invite to guild").click();
      await expect(ana.rowsOf("Applications and invitations")).toContainText("Invited");
      await bo.goTo("Social", "Inbox");
      await expect(bo.rowsOf("Inbox")).toContainText("Ana invites you to the guild <b>Larks</b>.");
      await bo.button("Join guild").tap();
      await expect(ana.rowsOf("Applications and invitations")).toHaveCount(0);
      await bo.goTo("Guild");
      await ana.button("More about the guild").click();
      await ana.button("Edit").click();
      await ana.answer("Save", { Notice: "Up at six" });
      await expect(bo.page.locator("#guild-notice")).toHaveText("Up at six");
      await audit(bo.page);
    });

    await test.step("the roster leads to a room that no outsider can join", async () => {
      await ana.button("Room for the guild").click();
      await ana.answer("Create", { "Room name": "Ours" });
      await expect(ana.room).toContainText("guild only");
      const [cy, code] = [
        await guest(node, "Cy"),
        await ana.page.locator("#room-code").innerText(),
      ];
      await expect(cy.call("room.join", { code })).rejects.toThrow("guild");
      await bo.button("Join Ana's room").tap();
      await bo.expectRoom("Ours");
      await ana.goTo("Guild");
    });

    await test.step("an officer deletes a message, and mutes its author", async () => {
      await bo.goTo("Chat");
      await bo.openChat("Guild");
      await bo.type("Buy gold here");
      await ana.openChat("Guild");
      await ana.actOn("Bo", "Delete message");
      await ana.answer("Delete");
      await expect(bo.chatLines.filter({ hasText: "Message removed" })).toHaveCount(1);
      await actOnBo("Mute in guild");
      await ana.answer("Mute", { Reason: "Spam" });
      await expect(bo.toast).toContainText("You are muted in a guild's chat");
      await expect(memberOf(ana, "Bo")).toContainText("muted");
      await actOnBo("Unmute in guild");
      await expect(bo.toast).toContainText("has ended");
    });

    await test.step("the leader hands the guild over, and gets it back", async () => {
      await actOnBo("Make leader");
      await ana.answer("Promote");
      await expect(memberOf(ana, "Bo")).toContainText("leader");
      await expect(memberOf(ana, "Ana")).toContainText("officer");
      await bo.goTo("Guild");
      // A card offers what its own page's roster allows as it opens.
      await expect(memberOf(bo, "Bo")).toContainText("leader");
      await memberOf(bo, "Ana").getByRole("button", { name: "Ana", exact: true }).tap();
      await bo.button("Make leader").tap();
      await bo.answer("Promote");
      await expect(memberOf(ana, "Ana")).toContainText("leader");
      await actOnBo("Make member");
      for (const player of [ana, bo]) {
        await expect(memberOf(player, "Bo")).not.toContainText(/leader|officer/);
      }
      await bo.goTo("Chat");
    });

    await test.step("a promotion and a kick reach the member, and the log", async () => {
      await actOnBo("Make officer");
      await expect(bo.toast).toContainText("You are now an officer");
      await actOnBo("Kick from guild");
      await ana.answer("Kick");
      await expect(bo.toast).toContainText("You are no longer in");
      await expect(bo.rowsOf("Channels").getByText("Guild")).toBeHidden();
      await ana.button("More about the guild").click();
      await ana.tab("Log").click();
      await expect(ana.rowsOf("Guild log")).toContainText([
        "Ana kicked Bo",
        "Ana made Bo an officer",
        "Ana muted BoSpam",
        "Ana deleted a message by Bo",
        "Bo joined",
        "Ana let in Juniper",
        "Ana created the guild",
      ]);
      await ana.button("Disband").click();
      await ana.answer("Disband");
      await expect(ana.button("Create a guild")).toBeVisible();
    });
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});
