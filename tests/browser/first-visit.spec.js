import { audit, expectToFit } from "./support/audit.js";
import { DESKTOP, PHONE } from "./support/devices.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { pressEnter } from "./support/player.js";

const WHOLE = { ratio: 0.99 };

for (const [size, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  test(`a first visit on a ${size} finds rooms, a game and chat`, async ({ visit, cluster }) => {
    const node = await cluster.startDev("--bots", "8");
    try {
      // Bots may all be in queues, or in full rooms.
      const bo = await guest(node, "Bo");
      const picnic = { bucket: "casual", name: "Picnic", capacity: 2, password: "no bots" };
      await bo.call("room.create", picnic);
      const ana = await visit(node, device);
      const { page } = ana;
      const isPhone = device === PHONE;
      /** @param {import("@playwright/test").Locator} control Must need no scrolling. */
      async function press(control) {
        await expect(control).toBeInViewport(WHOLE);
        await (isPhone ? control.tap() : control.click());
      }

      await test.step("the first press shows rooms and chat, with no name typed", async () => {
        const name = page.getByLabel("Your name");
        await expect(name).toHaveAttribute("placeholder", /^\w+ \w+$/);
        const suggested = await name.getAttribute("placeholder");
        await press(ana.button("Enter the lobby"));
        await expect(page.locator("#account-name")).toHaveText(String(suggested));
        await expect(ana.listings.first()).toBeInViewport(WHOLE);
        await expect(page.locator(isPhone ? "#chat-preview" : "#chat")).toBeInViewport(WHOLE);
        await expect(page.locator("#stage .primary:visible")).toHaveText(["Play now"]);
        await expectToFit(page);
      });

      await test.step("the second is into a running game, which bots join", async () => {
        await press(ana.button("Play now"));
        const field = page.getByRole("application", { name: "Coin Rush" });
        await expect(field).toBeFocused();
        await expect(field).toBeInViewport(WHOLE);
        await expect(ana.members.nth(1)).toContainText("bot", {
          timeout: 60_000,
        });
        await expectToFit(page);
      });

      await test.step("the third is into the chat", async () => {
        await press(isPhone ? page.locator("#chat-preview") : ana.messageBox);
        await expect(ana.messageBox).toBeInViewport(WHOLE);
        await ana.type("Hello, all");
        await expect(ana.messages.filter({ hasText: "Hello, all" })).toBeInViewport();
      });

      await test.step("the navigation leads to everything else", async () => {
        await ana.leaveRoom();
        // So that no row changes under the audit.
        await ana.loseConnection();
        await audit(page);
        for (const [part, heading] of /** @type {const} */ ([
          ["Queues", "Matchmaking"],
          ["Social", "Social"],
          ["Guild", "Guild"],
          ["Ranks", "Leaderboard"],
          ["Rewards", "Rewards"],
          ["Play", "Coin Rush"],
        ])) {
          await ana.goTo(part);
          await expect(page.getByRole("heading", { name: heading, exact: true })).toBeFocused();
          await expectToFit(page);
        }
      });
    } finally {
      // Gently, so that its Redis stops too.
      await node.program.stop("SIGTERM");
    }
  });
}

test("Play now waits for a party, and takes a later visitor in", async ({ arrive, cluster }) => {
  const node = await cluster.startNode("parties.enabled = true");
  const [ana, cy] = await Promise.all([arrive("Ana", node), arrive("Cy", node, PHONE)]);
  const bo = await guest(node, "Bo");
  await ana.goTo("Queues");
  await ana.button("Create a party").click();
  await ana.button("Make a code").click();
  await expect(ana.button("Remove the code")).toBeVisible();
  await bo.call("party.join", { code: await ana.page.locator("#party-code").innerText() });
  await ana.button("Close").click();

  await ana.goTo("Play");
  await ana.pressByKeyboard("Play now");
  await expect(ana.room).toContainText("Waiting for everybody to be ready.");
  await bo.call("room.set_member", { ready: true });
  await expect(ana.rowsOf("Scores")).toHaveCount(2);

  await test.step("a phone's More opens and closes by keyboard", async () => {
    await cy.pressByKeyboard("More");
    await expect(cy.button("Wire")).toBeVisible();
    await cy.page.keyboard.press("Escape");
    await expect(cy.button("Wire")).toBeHidden();
  });

  await test.step("a phone previews the latest line", async () => {
    await bo.call("chat.send", { channel: "public:world", text: "<b>Come</b> in" });
    await expect(cy.page.locator("#chat-preview")).toContainText("Bo <b>Come</b> in");
  });

  await cy.button("Play now").focus();
  await pressEnter(cy.page);
  await expect(cy.rowsOf("Scores")).toContainText(["Ana", "Bo", "Cy"]);
});
