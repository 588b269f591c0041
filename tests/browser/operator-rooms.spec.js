import { guest } from "./support/guest.js";
import { expect, expectSound, Operator, test } from "./support/operator.js";

test("an operator goes from a room to a player and their reports, and closes it", async ({
  page,
  site,
}) => {
  const node = await site.startNode();
  const operator = new Operator(page, site, node);
  const { dialog, region, press, confirm } = operator;
  const [ana, eve] = await Promise.all([guest(node, "Ana"), guest(node, "Eve")]);
  await operator.api("/rooms", { bucket: "casual", name: "Reef", capacity: 4 });
  await operator.api("/rooms", { bucket: "casual", name: "Dune buggies", capacity: 4 });
  const { room } = await eve.call("room.create", {
    bucket: "ranked",
    name: "Red Dunes",
    capacity: 4,
    late_join: true,
    spectators: 3,
  });
  await eve.call("room.start", { relay: true });
  await eve.call("shared.set", { values: { turn: 7, note: "<b>\u202e" } });
  await ana.call("room.join", { room: room.id });
  await (await guest(node, "Cy")).call("room.join", { room: room.id, spectate: true });
  const channel = `room:${room.id}`;
  const { cursor: target } = await eve.call("chat.send", { channel, text: "cheap gold" });
  await ana.call("user.report", { channel, target });
  await eve.call("user.report", { user: ana.id });

  const follow = (/** @type {string} */ name) =>
    page.getByRole("link", { name, exact: true }).first().press("Enter");
  const heading = (/** @type {string} */ name) =>
    page.getByRole("heading", { name, exact: true, level: 2 });
  const found = region("Rooms named").locator("td:first-child b");
  await operator.open("#rooms");

  await test.step("searching every bucket", async () => {
    await page.getByLabel("Room name").fill("tundra");
    await page.keyboard.press("Enter");
    await expect(page.getByText("No room has that name")).toBeVisible();
    await operator.api("/rooms", { bucket: "casual", name: "Tundra", capacity: 4 });
    await page.getByRole("button", { name: "Search" }).click();
    await expect(found).toHaveText(["Tundra"]);
    await page.getByLabel("Room name").fill("dune");
    await page.keyboard.press("Enter");
    await expect(found).toHaveText(["Dune buggies", "Red Dunes"]);
    await expectSound(page);
  });

  await test.step("following links, with the focus on what they open", async () => {
    await follow("Red Dunes");
    await expect(heading("Red Dunes")).toBeFocused();
    await expect(region("Red Dunes").locator("td b")).toHaveText(["Eve", "Ana", "Cy"]);
    await expect(page.getByRole("row", { name: "Cy" })).toContainText("Spectator");
    await expect(region("Red Dunes")).toContainText(/Relayed.*Late join.*1 of 3 spectators/);
    const state = ["note", '"<b>\\u202e"', "turn", "7"];
    await expect(region("Shared state").locator("td")).toHaveText(state);
    await expectSound(page);
    await follow("Eve");
    await expect(heading("Eve")).toBeFocused();
    await expect(page.getByRole("link", { name: "Red Dunes" })).toBeVisible();
    await follow("Their reports");
    await expect(heading("Open reports about Eve")).toBeFocused();
    await page.reload();
    await expect(region("Open reports about Eve").getByRole("heading", { level: 3 })).toHaveText([
      "Eve",
    ]);
    await expect(page.getByRole("link", { name: /^Reports/ })).toHaveText("Reports2");
    await expectSound(page);
    await follow("Red Dunes");
  });

  await test.step("going back", async () => {
    for (const name of ["Open reports about Eve", "Eve", "Red Dunes", "Rooms named “dune”"]) {
      await page.goBack();
      await expect(heading(name)).toBeVisible();
    }
    await expect(page.getByLabel("Room name")).toHaveValue("dune");
    await page.goForward();
  });

  await test.step("closing the room", async () => {
    await press(region("Red Dunes"), "Close room");
    await expect(dialog).toContainText("It ends for its 2 players");
    await press(dialog, "Cancel");
    await operator.api(`/rooms/${room.id}`);
    await confirm(region("Red Dunes"), "Close room");
    await expect(page.getByText("This room has ended")).toBeVisible();
    await expect(heading("Red Dunes")).toBeFocused();
    await expect
      .poll(() => ana.events)
      .toContainEqual(expect.objectContaining({ ev: "room.left", reason: "closed" }));
  });
});
