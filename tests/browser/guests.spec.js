/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";

/** @param {Player} player */
async function idOf(player) {
  await player.page.getByTitle("Status and privacy").click();
  const id = await player.dialog.locator("code").innerText();
  await player.button("Cancel").click();
  return id;
}

/** @param {Player} player */
const refusalOf = ({ page }) => page.locator("#login-refusal");

test("a guest outlives their tab, and another tab can be a second player", async ({
  arrive,
  east,
  openTab,
}) => {
  const first = await arrive("Ana", east);
  const id = await idOf(first);
  await first.page.close();
  const ana = await openTab(first);
  await expect(ana.status).toHaveText("Connected");
  expect(await idOf(ana)).toBe(id);

  const bo = await openTab(ana);
  await expect(bo.button("Continue as Ana")).toBeVisible();
  await audit(bo.page);
  await bo.logIn("Bo");
  await ana.page.reload();
  await ana.say("still me");
  await expect(bo.chatLines).toHaveText([/Ana.*still me/]);

  await test.step("Sign out keeps the guest, and holds in all of their tabs", async () => {
    const twin = await openTab(ana);
    await twin.continueAs("Ana");
    await ana.signOut();
    await expect(twin.button("Continue as Ana")).toBeVisible();
    await expect(bo.status).toHaveText("Connected");
    await ana.continueAs("Ana");
    expect(await idOf(ana)).toBe(id);
  });

  await test.step("a guest is forgotten only on request", async () => {
    await ana.button("Sign out").click();
    await expect(ana.dialog).toContainText("lost for good");
    await ana.dialog.getByLabel("Forget this guest").check();
    await ana.answer("Sign out");
    await expect(ana.rowsOf("Your guests")).toHaveText(["Continue as Bo"]);
    await ana.button("Forget Bo").click();
    await ana.answer("Forget");
    await expect(bo.page.getByLabel("Your name")).toBeVisible();
    await expect(bo.rowsOf("Your guests")).toHaveCount(0);
  });
});

test("a ban keeps the saved guest, and a lost session is told", async ({
  arrive,
  cluster,
  east,
}) => {
  const ana = await arrive("Ana", east);
  const id = await idOf(ana);

  await test.step("the guest is back after a ban", async () => {
    await cluster.post(east, "/mod/ban", { user: id, address: true });
    await expect(refusalOf(ana)).toContainText("banned");
    await ana.submitLogin("Somebody else");
    await expect(refusalOf(ana)).toContainText("banned");
    await cluster.post(east, "/mod/unban", { user: id });
    await ana.continueAs("Ana");
    expect(await idOf(ana)).toBe(id);
  });

  await test.step("no new guest takes a lost one's place unasked", async () => {
    await ana.loseConnection();
    await ana.type("hello?");
    await cluster.stopRedis();
    cluster.loseRedisData();
    await cluster.startRedis();
    ana.network.routeTo(east);
    await expect(refusalOf(ana)).toContainText("no longer knows the guest Ana");
    await expect(ana.outage).toBeEmpty();
    await audit(ana.page);

    await ana.button("Enter the lobby").click();
    await expect(ana.unsent).toHaveText(["hello?"]);
    await ana.button("Retry").click();
    await expect(ana.messages).toHaveText(["hello?"]);
  });
});

test("Sign out leaves the queue and the party", async ({ arrive, cluster }) => {
  const east = await cluster.startNode(`
    parties.enabled = true
    queues.pairs.teams = { red = 2, blue = 2 }`);
  const [ana, bo] = [await arrive("Ana", east), await arrive("Bo", east)];
  await bo.say("take me");
  await ana.goTo("Queues");
  // A card offers a party only once the page knows that the server has them.
  await expect(ana.button("Create a party")).toBeVisible();
  await ana.actOn("Bo", "Invite to party");
  await bo.goTo("Social", "Inbox");
  await bo.button("Join party").click();
  await bo.goTo("Queues");
  await expect(ana.rowsOf("Party members")).toHaveCount(2);
  await ana.button("Find match: Pairs").click();
  await expect(bo.button("Cancel the search")).toBeVisible();

  await ana.signOut();
  await expect(bo.rowsOf("Party members")).toHaveText([/Bo.*leader/]);
  await expect(bo.toast).toHaveText("You are now the party's leader.");

  await bo.button("Find match: Pairs").click();
  await expect(bo.button("Cancel the search")).toBeVisible();
});
