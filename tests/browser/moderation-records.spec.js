/** @import { Cluster } from "./support/cluster.js" */
import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

/** @param {Cluster} cluster */
const moderator = (cluster) => ({
  token: cluster.token({ sub: "mo", name: "Mo", roles: ["moderator"] }),
});

test("a guest banned with the defaults cannot come back", async ({ arrive, cluster, east }) => {
  const [gus, mo] = await Promise.all([arrive("Gus", east), arrive(moderator(cluster), east)]);
  await gus.say("cheap gold");

  await mo.actOn("Gus", "Ban");
  await expect(mo.dialog).toContainText("Nobody at their address can become a new guest");
  await audit(mo.page);
  await mo.answer("Ban");

  await expect(gus.page.locator("#login-refusal")).not.toBeEmpty();
  await cluster.post(east, "/mod/ban", { user: "Gus" });
  await gus.page.evaluate("localStorage.clear(); sessionStorage.clear()");
  await gus.page.reload();
  await gus.submitLogin("Gus");
  await expect(gus.page.locator("#login-refusal")).toContainText(/ban/i);
  await mo.goTo("Moderate", "Log");
  await expect(mo.rowsOf("Log")).toContainText([
    "api.key banned Gus until lifted (an unknown id)",
    "Mo banned Gus for 10 min with their address",
  ]);
  await mo.rowsOf("Log").first().getByRole("button").click();
  await expect(mo.dialog).toContainText("No player is known by this id.");
});

test("a mute in force is shown, and shortened only on purpose", async ({
  arrive,
  cluster,
  east,
}) => {
  const ana = await arrive({ token: cluster.token({ sub: "ana", name: "Ana" }) }, east);
  const mo = await arrive(moderator(cluster), east);
  await ana.say("hello");
  await mo.actOn("Ana", "Mute");
  await expect(mo.dialog.getByLabel("Shorten")).toBeHidden();

  await cluster.post(east, "/mod/mute", { user: "ana", channel: "public:world", reason: "Spam" });
  await mo.button("Mute").click();

  await expect(mo.dialog.getByRole("alert")).toContainText("longer");
  await expect(mo.dialog).toContainText("Muted in #world until lifted, by api.key: Spam");
  await audit(mo.page);
  await mo.dialog.getByLabel("Shorten").check();
  await mo.answer("Mute");
  await mo.openCard("Ana");
  await expect(mo.dialog).toContainText(/Muted in #world until .*\d.*, by Mo/);
});

test("a report from a room keeps its deleted message", async ({ arrive, cluster, east }) => {
  const [ana, mo] = await Promise.all([arrive("Ana", east), arrive(moderator(cluster), east)]);
  await ana.createRoom("Den");
  await mo.joinRoom("Den");
  for (const player of [ana, mo]) await player.openChat("Room");
  await ana.say("cheap gold");
  await mo.actOn("Ana", "Report message");
  await mo.answer("Report");
  await mo.goTo("Moderate");
  await mo.button("Delete message").click();
  await mo.answer("Delete");

  await mo.page.reload();

  await mo.goTo("Moderate");
  await expect(mo.rowsOf("Open reports").first()).toContainText("cheap gold deleted");
  await expect(mo.button("Delete message")).toBeHidden();
  await mo.button("Mute").click();
  await mo.answer("Mute");
  await mo.button("Resolve").click();
  await mo.goTo("Moderate", "Log");
  await expect(mo.rowsOf("Log")).toContainText([
    /Mo resolved a report about Ana.*cheap gold/,
    "Mo muted Ana everywhere for 10 min",
    /Mo deleted a message by Ana in a room's chat.*cheap gold/,
  ]);
  await audit(mo.page);
});

test("the log names both sides of a whisper", async ({ arrive, cluster, east }) => {
  const [ana, mo] = await Promise.all([arrive("Ana", east), arrive(moderator(cluster), east)]);
  await ana.say("hello");
  await mo.startWhisper("Ana");
  await mo.say("oops");

  await mo.actOn("Mo", "Delete message");
  await mo.answer("Delete");

  await mo.goTo("Moderate", "Log");
  await expect(mo.rowsOf("Log")).toContainText([/by Mo in a whisper between Ana and Mo.*oops/]);
});
