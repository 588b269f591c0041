import { expect, test } from "./support/fixtures.js";

test("the list follows rooms as they fill, empty and change", async ({ arrive, east, west }) => {
  const ana = await arrive("Ana", east);
  const bo = await arrive("Bo", east);
  const cy = await arrive("Cy", west);
  await ana.createRoom("Duel", { seats: 2 });
  await bo.createRoom("Party", { seats: 8 });
  await expect(cy.listings).toHaveText([/Duel/, /Party/]);

  await cy.page.getByLabel("Search by name").fill("PART");
  await expect(cy.listings).toHaveText([/Party/]);
  await cy.page.getByLabel("Search by name").clear();
  await cy.page.getByLabel("Game mode").selectOption("Ranked");
  await expect(cy.page.getByText("No open rooms")).toBeVisible();
  await cy.page.getByLabel("Game mode").selectOption("Casual");

  await cy.joinRoom("Duel");
  await expect(bo.listings).toHaveText([/Party/]);
  await ana.button("Leave").click();
  await expect(cy.members).toHaveText([/Cy.*host/]);
  await expect(bo.listings).toHaveText([/Duel/, /Party/]);

  await ana.button("Join Party").focus();
  await cy.button("Settings").click();
  await cy.page.getByLabel("Room name").fill("Raid");
  await cy.page.getByLabel("Seats").fill("40");
  await cy.button("Save").click();
  await expect(ana.listings).toHaveText([/Party/, /Raid.*1\/40/]);
  await expect(ana.button("Join Party")).toBeFocused();
});

test("markup and long words stay text, and fit a phone", async ({ arrive, east }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const phone = { viewport: { width: 320, height: 640 } };
  const ana = await arrive(markup, east, phone);
  const bo = await arrive("Bo", east, phone);
  await ana.createRoom(markup + "W".repeat(30));
  await expect(ana.members).toContainText([markup]);
  await expect(bo.listings).toContainText([markup]);
  for (const player of [ana, bo]) {
    await expect(player.page.locator("html")).toHaveJSProperty("scrollWidth", 320);
    await player.button("Chat").click();
  }
  await ana.say(markup);
  await ana.say("\u202e" + "W".repeat(500));

  for (const { page, messages } of [ana, bo]) {
    await expect(messages).toHaveText([markup, /W{500}/]);
    await expect(page.locator("main img")).toHaveCount(0);
    await expect(page.locator("html")).toHaveJSProperty("scrollWidth", 320);
  }

  await bo.say("hi");
  await ana.actOn("Bo", "Whisper");
  await ana.say(markup + "W".repeat(500));
  await bo.button("Social 1").click();
  await bo.tab("Whispers").click();
  await expect(bo.rowsOf("Conversations")).toContainText([markup + markup]);
  await expect(bo.page.locator("main img")).toHaveCount(0);
  await expect(bo.page.locator("html")).toHaveJSProperty("scrollWidth", 320);
});

test("Enter sends nothing while an input method is composing", async ({ arrive, east }) => {
  const ana = await arrive("Ana", east);
  const inputMethod = await ana.page.context().newCDPSession(ana.page);
  await ana.messageBox.focus();

  await inputMethod.send("Input.imeSetComposition", {
    text: "にほん",
    selectionStart: 3,
    selectionEnd: 3,
  });
  await ana.page.keyboard.press("Enter");
  await inputMethod.send("Input.insertText", { text: "日本" });
  await ana.page.keyboard.press("Enter");
  await expect(ana.messages).toHaveText(["日本"]);
});

test("a game server's empty room and the backend's notice show like any other", async ({
  arrive,
  cluster,
  east,
}) => {
  const ana = await arrive("Ana", east);
  const room = { bucket: "casual", name: "Official", capacity: 8, address: "game.example:7777" };
  await cluster.post(east, "/rooms", room);
  await expect(ana.listings).toHaveText([/Official.*0\/8/]);
  await cluster.post(east, "/channels/public:world/messages", { text: "Servers are up" });
  await expect(ana.page.locator("#messages li")).toHaveText([/Server.*Servers are up/]);

  const bo = await arrive("Bo", east);
  await bo.say("hi");
  await expect(ana.presenceOf("Bo")).toHaveAccessibleName("online");
  await expect(ana.toast).toBeEmpty();

  await ana.joinRoom("Official");
  await ana.page.getByLabel("Game address").clear();
  await ana.button("Start").click();
  await expect(ana.room).toContainText("connect to game.example:7777");
});
