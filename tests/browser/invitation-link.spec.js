import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

test("an invitation link lasts until it is used or declined", async ({ arrive, cluster }) => {
  const node = await cluster.startNode("queues.duel = { teams = { red = 1, blue = 1 } }");
  const [ana, host] = await Promise.all([arrive("Ana", node), guest(node, "Bo")]);
  const settings = { bucket: "casual", name: "Hideout", capacity: 4, password: "swordfish" };
  const { room } = await host.call("room.create", settings);
  const link = `http://${ana.network.host}/#join=${room.code}`;
  async function enterAndLeave() {
    await ana.enterPassword("swordfish");
    await arriveAndLeave();
  }
  async function arriveAndLeave() {
    await ana.expectRoom("Hideout");
    await expect(ana.page).not.toHaveURL(/join/);
    await ana.button("Leave").click();
    await expect(ana.room).toBeHidden();
  }

  await test.step("through a queue, and a reload at each question", async () => {
    await ana.goTo("Queues");
    await ana.button("Find match: Duel").click();
    await expect(ana.button("Cancel the search")).toBeVisible();
    await ana.page.goto(link);
    await expect(ana.dialog).toContainText("leave the queue");
    await ana.page.reload();
    await ana.button("Leave and join").click();
    await expect(ana.page.getByLabel("Password, if it has one")).toBeVisible();
    await ana.page.reload();
    await enterAndLeave();
  });

  await test.step("declined in another room, and then followed", async () => {
    await ana.createRoom("Mine");
    await ana.page.goto(link);
    await ana.button("Cancel").click();
    await expect(ana.page).not.toHaveURL(/join/);
    // Nobody is asked to leave their room for one that would turn them away.
    await ana.page.goto(link);
    await ana.enterPassword("trout");
    await expect(ana.dialog).toContainText("password is wrong");
    await ana.enterPassword("swordfish");
    await ana.expectRoom("Mine");
    await ana.button("Leave and join").click();
    await arriveAndLeave();
  });

  await test.step("to a room that is locked for a while", async () => {
    await host.call("room.update", { locked: true, password: "" });
    await ana.page.goto(link);
    await expect(ana.dialog).toContainText("locked");
    await host.call("room.update", { locked: false, password: "swordfish" });
    await ana.button("Try again").click();
    await enterAndLeave();
  });

  await test.step("pasted whole as a code", async () => {
    await ana.enterCode(` ${link} `, "swordfish");
    await ana.expectRoom("Hideout");
  });

  await test.step("to the room that the player is in", async () => {
    await ana.page.goto(link);
    await expect(ana.page).not.toHaveURL(/join/);
    await expect(ana.dialog).toBeHidden();
  });
});
