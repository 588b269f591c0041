/** @import { Node } from "./support/cluster.js" */
/** @import { Player } from "./support/player.js" */
import { audit } from "./support/audit.js";
import { expect, testUnderDev as test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };
const LONG_NAME = "A rather long name for a friendly evening match";

/**
 * @param {Player} host
 * @param {Node} node
 */
async function gather(host, node) {
  await host.createRoom(LONG_NAME, { seats: 8, ticked: ["Two teams", "Private"] });
  const code = await host.page.locator("#room-code").innerText();
  for (const name of ["Bartholomew the Bold", "Cy", "Delphine"]) {
    const member = await guest(node, name);
    await member.call("room.join", { code });
    await member.call("room.set_member", { ready: true, data: { character: "Ranger" } });
  }
  await expect(host.members.getByText("Ranger")).toHaveCount(3);
}

/** @param {Player} player */
async function expectWordsOffThePicture({ page }) {
  const overlap = await page.locator("#room-banner").evaluate((banner) => {
    const picture =
      banner.getBoundingClientRect().left +
      parseFloat(globalThis.getComputedStyle(banner, "::before").left);
    return (banner.querySelector(".lines")?.getBoundingClientRect().right ?? NaN) - picture;
  });
  expect(overlap).toBeLessThanOrEqual(0);
}

test("a phone shows a room at first, and the ticket after Start", async ({ arrive, cluster }) => {
  const node = await cluster.startDev("--bots", "12");
  try {
    const ana = await arrive("Ana", node, PHONE);
    await expect(ana.button("Play now")).toBeInViewport({ ratio: 1 });
    await expect(ana.listings.first()).toBeInViewport({ ratio: 1 });

    await gather(ana, node);
    await expectWordsOffThePicture(ana);
    await ana.chooseGameServer();
    await ana.page.getByText("Open seat").last().scrollIntoViewIfNeeded();
    await ana.button("Start").tap();
    await expect(ana.ticket).toContainText("ey");
    await expect(ana.ticket).toBeInViewport({ ratio: 1 });
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});

test("on a phone a refusal is on the screen, and covers no chat", async ({ arrive, cluster }) => {
  const node = await cluster.startNode();
  const ana = await arrive("Ana", node, PHONE);
  const bo = await guest(node, "Bo");
  const [{ id: user }] = (await bo.call("user.find", { name: "Ana" })).users;
  await ana.button("Chat").tap();

  await cluster.post(node, "/mod/mute", { user, reason: "Spam" });
  await ana.type("hello");
  await expect(ana.button("Retry")).toBeVisible();
  await expect(ana.toast).toContainText("muted");
  const toast = await ana.toast.boundingBox();
  const log = await ana.page.getByRole("log").boundingBox();
  expect(toast && toast.y + toast.height).toBeLessThan(log?.y ?? NaN);

  await cluster.post(node, "/mod/ban", { user, reason: "More spam" });
  await expect(ana.page.getByText("You are banned")).toBeInViewport({ ratio: 0.95 });
});

test("the host's tools cut no member's line short", async ({ arrive, east }) => {
  const ana = await arrive("Ana", east, { viewport: { width: 1280, height: 800 } });
  await gather(ana, east);
  const cutShort = await ana.members
    .locator(".name")
    .evaluateAll((names) =>
      names.filter((name) => name.scrollWidth > name.clientWidth).map((name) => name.textContent),
    );
  expect(cutShort).toEqual([]);
  await expectWordsOffThePicture(ana);
  await audit(ana.page);
});
