import { readFile } from "node:fs/promises";
import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, RUDE_TEXT, test } from "./support/operator.js";

const ITEMS = { LOBBYD_ITEMS__GOLD__MAX: "1000000", LOBBYD_ITEMS__POTION__MAX: "9" };

test("an operator grants items, gives out codes and mail, and sees where gold went", async ({
  page,
  site,
}) => {
  const node = await site.startNodeWithDatabase(ITEMS);
  const operator = new Operator(page, site, node);
  const { dialog, region, press } = operator;
  const eve = await guest(node, "Eve");
  const itemsOfEve = async () => (await operator.api(`/users/${eve.id}/items`)).items;
  const entries = region("Ledger").locator("tbody tr");
  for (let gift = 1; gift <= 9; gift++) {
    await operator.api(`/users/${eve.id}/items`, { add: { gold: 10 }, reason: `gift ${gift}` });
  }
  await operator.open(`#players/${eve.id}`);
  await expect(region("Items").getByRole("listitem")).toHaveText(["gold90"]);

  await test.step("a grant happens once, despite a lost answer and a double click", async () => {
    await press(region("Items"), "Grant");
    await dialog.getByLabel("Amount").fill("1000");
    await press(dialog, "Add an item");
    await dialog.getByLabel("Amount").last().fill("2");
    await dialog.getByLabel("Reason").fill(RUDE_TEXT);
    await page.route("**/users/*/items", async (route) => {
      if (route.request().method() !== "POST") return route.continue();
      await route.fetch();
      await route.abort();
    });
    await press(dialog, "Grant");
    await expect(dialog.getByRole("alert")).toContainText("may or may not have been done");
    await page.unrouteAll({ behavior: "wait" });
    await dialog.getByRole("button", { name: "Grant" }).dblclick();
    // A poll can show the first grant while the dialog still waits for the second answer.
    await expect(dialog).toBeHidden();

    await expect(entries.first()).toContainText(/\+1,000 gold\+2 potion.*Entry 10.*<img src=x/);
    expect(await itemsOfEve()).toEqual({ gold: 1090, potion: 2 });
  });

  await test.step("taking more than she has is refused", async () => {
    await press(region("Items"), "Take");
    await dialog.getByLabel("Amount").fill("2000");
    await dialog.getByLabel("Reason").fill("Refund");
    await press(dialog, "Take");
    await expect(dialog.getByRole("alert")).toContainText("has 1090 of gold, and needs 2000");
    await dialog.getByLabel("Amount").fill("90");
    await press(dialog, "Take");

    await expect(entries.first()).toContainText(/−90 gold.*Refund/);
    await expect(region("Items").getByRole("listitem")).toHaveText(["gold1,000", "potion2"]);
    await expectSound(page);
    await press(region("Ledger"), "Next");
    await expect(entries).toHaveText([/\+10 gold.*Entry 1Backendgift 1/]);
  });

  await test.step("mail goes to her, and to everybody only once that is confirmed", async () => {
    await region("Items").getByRole("link", { name: "Send mail" }).press("Enter");
    const form = region("Send mail");
    await form.getByLabel("Text").fill("Sorry for the outage");
    await press(form, "Add an item");
    await form.getByLabel("Amount").fill("50");
    await press(form, "Send mail");
    await expect(dialog).toContainText(/Send this to Eve\?.*50 gold/);
    await press(dialog, "Send");
    await expect(region("mailbox")).toContainText("Sorry for the outage50 gold");
    await eve.call("mail.claim", { mail: (await eve.call("mail.list", {})).mail[0].id });
    await expect(region("mailbox")).toContainText("Claimed");

    await form.getByLabel("Everybody").check();
    await form.getByLabel("Text").fill(RUDE_TEXT);
    await press(form, "Send mail");
    await expect(dialog).toContainText("Send this to everybody?");
    expect(await operator.api("/mail")).toMatchObject({ mail: [] });
    await press(dialog, "Send to everybody");
    await expect(region("Mail to everybody")).toContainText("<img src=x");
    const { mail } = await eve.call("mail.list", {});
    expect([mail[0].text, mail[0].reward]).toEqual([RUDE_TEXT, {}]);
    await expectSound(page);
    await operator.confirm(region("Mail to everybody"), "Withdraw");
    await expect(region("Mail to everybody")).toContainText("No mail here");
  });

  await test.step("a batch of codes is made, redeemed and downloaded", async () => {
    await operator.visit("Codes");
    await press(region("Batches"), "Make codes");
    await dialog.getByLabel("How many").fill("3");
    await dialog.getByLabel("Amount").fill("25");
    await press(dialog, "Make codes");
    await expect(region("3 codes for one use")).toContainText(/25 gold.*0 of 3.*Active/);
    const listed = page.locator(".code-list li");
    await expect(listed).toHaveCount(3);
    const codes = await listed.allTextContents();
    await eve.call("code.redeem", { code: codes[1] });
    await expect(region("Who redeemed")).toContainText(`${eve.id}${codes[1]}`);

    const download = page.waitForEvent("download");
    await press(region("3 codes for one use"), "Download CSV");
    const csv = await readFile(await (await download).path(), "utf8");
    expect(csv.split("\r\n").map((row) => row.split(",", 2).join())).toEqual([
      "\ufeffcode,user",
      `${codes[0]},`,
      `${codes[1]},${eve.id}`,
      `${codes[2]},`,
      "",
    ]);
  });

  await test.step("a shared code stops working when it is withdrawn", async () => {
    await page.getByRole("link", { name: "All batches" }).press("Enter");
    await press(region("Batches"), "Make codes");
    await dialog.getByLabel("One shared code").check();
    await dialog.getByLabel("Code", { exact: true }).fill("SPRING");
    await dialog.getByLabel("Most uses").fill("500");
    await dialog.getByLabel("Item").selectOption("potion");
    await dialog.getByLabel("Amount").fill("1");
    await dialog.getByLabel("Expires").fill("2999-01-01T00:00");
    await expectSound(page);
    await press(dialog, "Make codes");
    await expect(region("SPRING")).toContainText(/1 potion.*0 of 500.*Active.*Expires in/);
    await operator.confirm(region("SPRING"), "Withdraw");

    await expect(eve.call("code.redeem", { code: "spring" })).rejects.toThrow("withdrawn");
    await operator.visit("Codes");
    await expect(region("Batches").locator("tbody tr")).toHaveText([
      /SPRING.*Withdrawn/,
      /3 codes.*1 of 3.*Active/,
    ]);
  });

  await test.step("the economy adds up to what she holds", async () => {
    await operator.visit("Economy");
    const totals = region("By source").locator("tbody tr");
    await expect(totals.getByRole("cell")).toHaveText(
      [
        ["Backend", "1,090", "90", "+1,000"],
        ["Mail", "50", "0", "+50"],
        ["Codes", "25", "0", "+25"],
        ["All", "1,165", "90", "+1,075"],
      ].flat(),
    );
    expect(await itemsOfEve()).toEqual({ gold: 1075, potion: 2 });
    await expect(region("Sources")).toContainText("1,165 gold in 30 days");
    await expect(region("Sources").locator(".source-mail")).toBeVisible();
    await expect(region("Sinks").locator(".source-backend")).toBeVisible();
    await expectSound(page);

    await page.getByLabel("Item").selectOption("potion");
    await page.reload();
    await expect(region("Sources")).toContainText("2 potion in 30 days");
  });
});

test("without items, the views say which setting to add", async ({ page, site }) => {
  const operator = new Operator(page, site, await site.startNode());
  await operator.open("#overview");

  for (const view of ["Economy", "Codes", "Mail"]) {
    await operator.visit(view);
    await expect(page.getByRole("main")).toContainText(
      new RegExp(String.raw`^${view}.*Items are off.*\[items\.gold\].*database\.url`),
    );
  }
});
