/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, test, testUnderDev } from "./support/fixtures.js";

test("there are many ways into a room, and its host decides who gets in", async ({
  arrive,
  east,
  west,
}) => {
  const ana = await arrive("Ana", east);
  const bo = await arrive("Bo", west);
  const cy = await arrive("Cy", east);

  await test.step("quick join makes a room or finds one, by keyboard alone", async () => {
    await ana.pressByKeyboard("Quick join");
    await ana.expectRoom("Quick match");
    await bo.pressByKeyboard("Quick join");
    await expect(ana.members).toHaveText([/Ana/, /Bo/]);
    await bo.pressByKeyboard("Ready");
    await expect(ana.member("Bo").getByRole("img")).toHaveAccessibleName("Ready");
    for (const player of [bo, ana]) {
      await player.pressByKeyboard("Leave");
      await expect(player.button("Play now")).toBeFocused();
    }
  });

  await test.step("a recommendation holds the last seat", async () => {
    await ana.createRoom("Duel", { seats: 2 });
    await expect(cy.listings).toHaveText([/1\/2/]);
    await bo.button("Recommend").click();
    await expect(bo.dialog).toContainText("A seat in Duel is held");
    await cy.button("Join Duel").click();
    await expect(cy.toast).toHaveText("That room is full.");
    await bo.button("Take the seat").click();
    await bo.expectRoom("Duel");
    await expect(cy.listings).toHaveCount(0);
  });

  await test.step("a link to a room that has closed says so", async () => {
    const code = await ana.page.locator("#room-code").innerText();
    for (const player of [bo, ana]) {
      await player.button("Leave").click();
      await expect(player.room).toBeHidden();
    }
    await cy.page.goto(`${cy.page.url()}#join=${code}`);
    await expect(cy.toast).toHaveText("That invitation leads to no room any more.");
    await cy.page.close();
  });

  await ana.createRoom("Hideout", { password: "swordfish", ticked: ["Private"] });
  const code = await ana.page.locator("#room-code").innerText();

  await test.step("a private room needs its code and its password", async () => {
    await bo.enterCode(code.toLowerCase(), "trout");
    await expect(bo.page.getByRole("dialog")).toContainText("That password is wrong.");
    await expect(bo.listings).toHaveCount(0);
    await bo.enterPassword("swordfish");
    await bo.expectRoom("Hideout");
  });

  await bo.leaveRoom();
  await expect(ana.members).toHaveCount(1);

  await test.step("a locked room admits nobody", async () => {
    await ana.button("Lock").click();
    await expect(ana.room).toContainText("locked");
    await bo.enterCode(code, "swordfish");
    await expect(bo.page.getByRole("dialog")).toContainText("That room is locked");
    await bo.button("Cancel").click();
    await ana.button("Unlock").click();
    await expect(ana.room).not.toContainText("locked");
  });

  await test.step("an invitation link leads through the login and the password", async () => {
    await ana.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await ana.button("Invite").click();
    await ana.button("Copy").click();
    await expect(ana.button("Copied")).toBeVisible();
    const link = await ana.page.evaluate(() => navigator.clipboard.readText());
    await ana.button("Close").click();

    await bo.signOut();
    await bo.page.goto(link.replace(ana.network.host, bo.network.host));
    await expect(bo.page.getByText("You are invited")).toBeVisible();
    await bo.logIn("Bo");
    await bo.enterPassword("swordfish");
    await bo.expectRoom("Hideout");
    expect(bo.page.url()).not.toContain(code);
    await bo.leaveRoom();
    await expect(ana.members).toHaveCount(1);
  });

  await test.step("made public, it is listed and still asks for the password", async () => {
    await ana.button("Settings").click();
    await ana.page.getByLabel("Private").uncheck();
    await ana.button("Save").click();
    await bo.button("Join Hideout").click();
    await bo.enterPassword("swordfish");
    await bo.expectRoom("Hideout");
  });

  await test.step("a new host removes the old one, and the password", async () => {
    await ana.button("Promote Bo").click();
    await bo.button("Kick Ana").click();
    await expect(ana.toast).toHaveText("The host removed you from the room.");
    await expect(ana.room).toBeHidden();
    await expect(bo.members).toHaveCount(1);
    await bo.button("Settings").click();
    await bo.page.getByLabel("Remove the password").check();
    await bo.button("Save").click();
    await expect(ana.listings).not.toContainText("password");
  });
});

testUnderDev(
  "teams get ready, play, come back after a reload and play again",
  async ({ arrive, east, west }) => {
    const ana = await arrive("Ana", east);
    const bo = await arrive("Bo", west);
    await ana.createRoom("Finals", { ticked: ["Two teams"] });
    await bo.joinRoom("Finals");
    await expect(ana.members).toHaveCount(2);
    const team = (await ana.rowsOf("Team red").getByText("Ana").isVisible()) ? "red" : "blue";
    const rivals = team === "red" ? "blue" : "red";

    await test.step("team chat follows a change of team", async () => {
      await expect(bo.rowsOf(`Team ${rivals}`)).toContainText(["Bo"]);
      await ana.openChat("Team");
      await ana.say("go left");
      await bo.openChat("Team");
      await bo.say("all alone");
      await expect(bo.messages).toHaveText(["all alone"]);

      await ana.button(`Move Bo to ${team}`).click();
      await expect(bo.rowsOf(`Team ${team}`)).toHaveText([/Ana/, /Bo/]);
      await bo.openChat("Team");
      await bo.say("with you");
      await expect(ana.messages).toHaveText(["go left", "with you"]);
      await bo.button(`Join ${rivals}`).click();
      await expect(ana.rowsOf(`Team ${rivals}`)).toContainText(["Bo"]);
      await audit(ana.page);
    });

    async function play() {
      await expect(ana.button("Start")).toBeDisabled();
      await bo.button("Ready").click();
      await expect(ana.member("Bo").getByRole("img")).toHaveAccessibleName("Ready");
      await ana.button("Start").click();
      await expect(bo.room).toContainText("connect to game.example:7777");
      return ticketOf(bo);
    }

    await bo.page.getByLabel("Your character").selectOption("Mage");
    await expect(ana.member("Bo")).toContainText("Mage");
    await ana.chooseGameServer();
    await ana.page.getByLabel("Game address").fill("game.example:7777");
    const first = await play();
    expect(first.team).toBe(rivals);
    expect((await ticketOf(ana)).match).toBe(first.match);

    await bo.page.reload();
    await expect(bo.member("Bo")).toContainText("you");
    expect(await ticketOf(bo)).toMatchObject({ sub: first.sub, match: first.match });
    const { exp } = await ticketOf(bo);
    await expect(async () => {
      await bo.button("Renew ticket").click();
      expect((await ticketOf(bo)).exp).toBeGreaterThan(exp);
    }).toPass();

    await ana.button("Finish match").click();
    await expect(bo.ticket).toBeHidden();
    const second = await play();
    expect(second.match).not.toBe(first.match);
  },
);

/**
 * The claims of the ticket on show.
 *
 * @param {Player} player
 * @returns {Promise<{ sub: string, match: string, team: string, exp: number }>}
 */
async function ticketOf({ ticket }) {
  await expect(ticket).toHaveText(/^[\w-]+\.[\w-]+\.[\w-]+$/);
  const [, claims = ""] = (await ticket.innerText()).split(".");
  return JSON.parse(Buffer.from(claims, "base64url").toString());
}
