import { createServer } from "node:http";
import { once } from "node:events";
import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

const DUEL = "queues.duel = { teams = { red = 1, blue = 1 }, accept_ms = 0 }";

test("a notice stays across the page until it is dismissed, and takes no focus", async ({
  arrive,
  cluster,
  east,
}) => {
  const ana = await arrive("Ana", east, { viewport: { width: 390, height: 844 } });
  const banner = ana.page.locator("#notices");
  /** @param {string} text */
  const notify = (text) => cluster.post(east, "/channels/system:notices/messages", { text });
  await ana.button("Chat").click();
  await ana.messageBox.fill("half a");

  await notify("<b>Restart</b> at five");
  await expect(banner).toContainText("<b>Restart</b> at five");
  await expect(ana.messageBox).toBeFocused();
  await notify("W".repeat(2000));
  await expect(ana.button("1 more")).toBeVisible();
  await expect(ana.messageBox).toBeInViewport();
  await audit(ana.page);

  await ana.page.reload();
  await ana.button("Dismiss the notice").click();
  await expect(banner).toBeEmpty();
  await ana.page.reload();
  await notify("All done");
  await expect(banner).toContainText("All done");
  await expect(ana.button("Chat 1")).toBeVisible();
});

test("a player is told of a match that is called off, and of a queue that closes", async ({
  arrive,
  cluster,
}) => {
  // It takes every event, and never assigns a server.
  const backend = createServer((_, response) => response.writeHead(204).end()).unref();
  await once(backend.listen(0, "127.0.0.1"), "listening");
  const east = await cluster.startNode(DUEL, {
    LOBBYD_API__WEBHOOK_URL: `http://127.0.0.1:${Object(backend.address()).port}/`,
    LOBBYD_API__WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, 7).toString("base64")}`,
  });
  const [ana, bo] = [await arrive("Ana", east), await guest(east, "Bo")];
  await ana.goTo("Queues");
  await ana.button("Find match: Duel").click();
  await bo.call("queue.join", { queue: "duel" });
  await expect(ana.room).toContainText("Finding a server");
  await bo.call("room.leave", {});
  await expect(ana.toast).toContainText("called off. You are back in the queue");
  await expect(ana.button("Cancel the search")).toBeVisible();

  ana.network.routeTo(await cluster.startNode("queues.trio.teams = { all = 3 }"));
  await east.program.stop("SIGTERM");
  await expect(ana.toast).toHaveText("That queue has closed.", { timeout: 30_000 });
  backend.close();
});

test("a new name and a new host are shown and announced", async ({ arrive, cluster, east }) => {
  const bo = await arrive("Bo", east);
  const ana = await arrive({ token: cluster.token({ sub: "ana", name: "Ana" }) }, east);
  await ana.say("hello");
  await ana.createRoom("Den");
  await bo.joinRoom("Den");
  await bo.startWhisper("Ana");
  await bo.say("hi");

  await guest(east, { token: cluster.token({ sub: "ana", name: "Anna" }) });
  await expect(bo.toast).toHaveText(/Ana. is now called .Anna/);
  await expect(ana.page.locator("#account-name")).toHaveText("Anna");
  await bo.goTo("Social");
  await expect(bo.presenceOf("Anna")).toBeVisible();
  await expect(bo.rowsOf("Channels").last()).toHaveText("Anna");

  await ana.button("Leave").click();
  await expect(bo.toast).toHaveText("You are now the host.");
});
