/** @import { Player } from "./support/player.js" */
import { Trail } from "../../web-demo/public/state/trail.js";
import { audit } from "./support/audit.js";
import { SHORT_LEASES } from "./support/cluster.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };
const PAST_A_LEASE = { timeout: 30_000 };
const NO_COINS = Object.fromEntries([0, 1, 2, 3, 4].map((n) => [`coin:${n}`, null]));

const fieldOf = (/** @type {Player} */ { page }) =>
  page.getByRole("application", { name: "Coin Rush" });

/**
 * Where a player sees somebody's piece, in the field's units.
 *
 * @param {Player} player
 * @param {string} name
 */
async function seen({ page }, name) {
  const piece = page.locator(".piece", { hasText: name });
  const place = await piece.evaluate(({ style }) => style.translate);
  return place.split(" ").map((length) => Math.round(parseFloat(length)));
}

test("a round is played on two nodes, watched, joined late, and outlives its host's node", async ({
  arrive,
  cluster,
  west,
}) => {
  test.slow();
  const east = await cluster.startNode("", SHORT_LEASES);
  const [ana, bo, cy] = await Promise.all([
    arrive("Ana", east, { viewport: { width: 900, height: 800 } }),
    arrive("Bo", west, PHONE),
    arrive("Cy", west),
  ]);
  await ana.button("On the wire").click();
  await ana.createRoom("Rush", { seats: 3 });
  await bo.joinRoom("Rush");
  await bo.button("Ready").tap();
  await ana.expectReady("Bo");
  await ana.button("Start").click();
  await expect(fieldOf(ana)).toBeFocused();
  await expect(fieldOf(bo)).toBeInViewport({ ratio: 0.99 });
  await expect(ana.page.locator("#round-call")).not.toHaveText("Get ready");

  await test.step("the list has the running match, and can leave it out", async () => {
    await expect(cy.listings).toHaveText([/Rush.*live.*2\/3/]);
    await expect(cy.button("Join Rush")).toBeVisible();
    await cy.button("Filters").click();
    await cy.page.getByLabel("Filter by state").selectOption("Not begun");
    await expect(cy.page.getByText("No room fits")).toBeVisible();
  });

  // Any member can write the state, so this one lays the coins and sets the clock for the test.
  const di = await guest(west, "Di");
  /** @param {object} values */
  async function arrange(values) {
    const { ts } = await di.call("ping", {});
    await di.call("shared.set", { values: { ...NO_COINS, ends: ts + 45_000, ...values } });
  }

  await test.step("a late joiner fills it, and a spectator still finds it", async () => {
    const { room } = await di.call("room.quick_join", { bucket: "casual" });
    await arrange(
      Object.fromEntries(
        room.members.map((/** @type {{ id: string }} */ { id }) => [`score:${id}`, null]),
      ),
    );
    await cy.page.getByLabel("Filter by state").selectOption("To watch");
    await expect(cy.listings).toHaveText([/Rush.*3\/3/]);
    await cy.button("Watch Rush").click();
    await expect(cy.rowsOf("Scores")).toHaveText(["Ana0", "Bo0", "Di0"]);
    await expect(ana.rowsOf("Watching")).toHaveText(["Cy"]);
  });

  /**
   * Lays one coin, and waits until it has been taken.
   *
   * @param {number[]} coin
   * @param {() => Promise<unknown>} go
   */
  async function race(coin, go) {
    await arrange({ "coin:0": coin });
    await go();
    await expect
      .poll(async () => (await di.call("shared.get", {})).values["coin:0"])
      .not.toEqual(coin);
    await arrange({});
  }
  /** @param {number[]} point */
  async function touch([x = 0, y = 0]) {
    const scale = ((await fieldOf(bo).boundingBox())?.width ?? 0) / 100;
    await fieldOf(bo).tap({ position: { x: x * scale, y: y * scale } });
  }

  await test.step("keys and a finger steer, and take coins", async () => {
    await race([4, 35], () => ana.page.keyboard.down("ArrowLeft"));
    await expect.poll(() => seen(bo, "Ana")).toEqual([4, 35]);
    await ana.page.keyboard.up("ArrowLeft");
    await race([90, 10], () => touch([90, 10]));
    await expect.poll(() => seen(cy, "Bo")).toEqual([90, 10]);
    await expect(cy.rowsOf("Scores")).toHaveText([/Ana[1-9]/, /Bo[1-9]/, "Di0"]);
    await expect(ana.frames).toContainText("shared.set");
    await expect(ana.frames).not.toContainText(/relay\.(send|message)/);
  });

  await test.step("what another player sends is not trusted", async () => {
    for (const data of [null, "<b>", ["1", {}], [1e9, -5]]) await di.call("relay.send", { data });
    await arrange({ "coin:1": "x", "coin:2": [null], [`score:${di.id}`]: "<b>9" });
    await expect.poll(() => seen(cy, "Di")).toEqual([96, 4]);
    await expect(cy.page.locator(".coin")).toHaveCount(0);
    await expect(cy.rowsOf("Scores").last()).toHaveText("Di0");
  });

  await test.step("a reload comes back into the round", async () => {
    await bo.page.reload();
    await expect(bo.rowsOf("Scores")).toHaveText([/Ana[1-9]/, /Bo[1-9]/, "Di0"]);
    await expect.poll(() => seen(bo, "Ana")).toEqual([4, 35]);
    await audit(bo.page);
  });

  await test.step("the host's node dies, and the round goes on to its result", async () => {
    await east.program.stop("SIGKILL");
    await race([50, 60], () => touch([50, 60]));
    await expect(cy.rowsOf("Scores").nth(1)).toHaveText(/Bo[2-9]/);
    await arrange({ ends: 0, [`score:${di.id}`]: 50 });
    await expect(cy.page.locator("#round-verdict")).toContainText(/Di.* wins/, PAST_A_LEASE);
    await expect(bo.button("Start")).toBeFocused();
    await ana.reconnectTo(west);
    for (const player of [ana, bo, cy]) {
      await expect(player.rowsOf("Last round")).toHaveText(["Di50", /Ana|Bo/, /Ana|Bo/]);
    }
    await audit(cy.page);
  });
});

test("another player's piece glides between its moves, and then rests", () => {
  const trail = new Trail();
  trail.add({ x: 0, y: 0 }, 0);
  trail.add({ x: 10, y: 0 }, 1000);
  trail.add({ x: 20, y: 0 }, 1050);
  const xAt = (/** @type {number} */ now) => trail.pointAt(now)?.x;
  expect([1050, 1100, 1125, 1150, 9000].map(xAt)).toEqual([5, 10, 15, 20, 20]);
});
