import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

test("a moderator follows up a report", async ({ arrive, cluster, east, west }) => {
  const token = cluster.token({ sub: "ana", name: "Ana" });
  const ana = await arrive({ token }, east);
  const mo = await arrive(
    { token: cluster.token({ sub: "mo", name: "Mo", roles: ["moderator"] }) },
    west,
  );
  await expect(ana.partButton("Moderate")).toBeHidden();

  await test.step("a report keeps its context, and the message is deleted", async () => {
    await mo.say("welcome");
    await ana.say("hello");
    await ana.say("cheap gold");
    await expect(mo.messages).toHaveCount(3);
    await mo.actOn("Ana", "Report message");
    await mo.answer("Report", { Reason: "Spam" });
    await mo.goTo("Moderate");
    const reports = mo.page.getByRole("list", { name: "Open reports" });
    await expect(reports).toHaveText(/Mo reported Ana.*Spam.*welcome.*hello.*cheap gold/);
    await expect(reports.locator("mark")).toHaveText("cheap gold");
    await audit(mo.page);
    await mo.button("Delete message").click();
    await mo.answer("Delete");
    await expect(ana.chatLines).toHaveText([/welcome/, /hello/, /Message removed/]);
    await mo.button("Resolve").click();
    await expect(reports).toBeHidden();
  });

  await test.step("a mute is listed and lifted", async () => {
    await mo.actOn("Ana", "Mute");
    await mo.answer("Mute", { Reason: "Cool off" });
    await mo.goTo("Moderate", "Mutes");
    await expect(mo.rowsOf("Mutes")).toHaveText([/Ana.*#world.*Mo.*Cool off/]);
    await ana.type("let me speak");
    await expect(ana.toast).toContainText(/You are muted.* until .*Cool off/);
    await mo.button("Unmute Ana").click();
    await expect(mo.rowsOf("Mutes")).toHaveCount(0);
  });

  await test.step("slow mode spaces out messages", async () => {
    await mo.button("Slow mode").click();
    await mo.answer("Apply");
    await ana.say("one");
    await ana.type("two");
    await expect(ana.page.locator("#unsent")).toContainText("Too fast");
    await ana.page.locator("#unsent li", { hasText: "two" }).getByText("Discard").click();
  });

  await test.step("a ban ends the session until it is lifted", async () => {
    await mo.actOn("Ana", "Ban");
    await mo.answer("Ban", { "For how long": "Until lifted" });
    await expect(ana.page.locator("#login-refusal")).not.toBeEmpty();
    await mo.goTo("Moderate", "Bans");
    await mo.button("Unban Ana").click();
    await expect(mo.rowsOf("Bans")).toHaveCount(0);
    await ana.logIn({ token });
  });

  await test.step("an erased player's messages go, and the log has it all", async () => {
    await cluster.erase(west, "ana");
    await expect(mo.messages).toHaveText(["welcome"]);
    await mo.goTo("Moderate", "Log");
    await expect(mo.rowsOf("Log")).toContainText([
      "erased ana",
      "Mo unbanned Erased",
      "Mo banned Erased",
      "Mo set slow mode in #world to 30 s",
      "Mo unmuted Erased",
      "Mo muted Erased in #world for 10 min",
      "Mo resolved a report",
      "Mo deleted a message",
    ]);
  });

  await test.step("an expired token is refused, and not tried again", async () => {
    await expect(ana.page.locator("#login-refusal")).not.toBeEmpty();
    await ana.submitLogin({ token: cluster.token({ sub: "cy", name: "Cy", exp: 1 }) });
    await expect(ana.page.locator("#login-refusal")).toContainText("expired");
    await expect(ana.status).toBeEmpty();
    await audit(ana.page);
  });
});
