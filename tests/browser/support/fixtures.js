/** @import { BrowserContextOptions, Fixtures, PlaywrightWorkerArgs } from "@playwright/test" */
/** @import { Node } from "./cluster.js" */
import { test as base, expect } from "@playwright/test";
import { Cluster } from "./cluster.js";
import { Network } from "./network.js";
import { Player } from "./player.js";

/**
 * @typedef {object} World Made afresh for each test.
 * @property {Cluster} cluster
 * @property {Node} east
 * @property {Node} west
 * @property {(node: Node, device?: BrowserContextOptions) => Promise<Player>} visit Opens the demo in a new browser.
 * @property {(who: string | { token: string }, node: Node, device?: BrowserContextOptions) => Promise<Player>} arrive
 *   Visits and logs in, with a guest's name or a token.
 * @property {(player: Player) => Promise<Player>} openTab Opens the demo in another tab of their browser.
 */

/** @type {Fixtures<World, {}, {}, PlaywrightWorkerArgs>} */
const fixtures = {
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  async cluster({}, use, testInfo) {
    const cluster = new Cluster();
    try {
      await cluster.startRedis();
      await use(cluster);
    } finally {
      await cluster.stop();
    }
    if (testInfo.status !== "passed") console.log(cluster.log);
  },

  east: async ({ cluster }, use) => use(await cluster.startNode()),
  west: async ({ cluster }, use) => use(await cluster.startNode()),

  async visit({ browser }, use) {
    /** @type {Player[]} */
    const players = [];
    await use(async (node, device) => {
      // Playwright waits for a row to stand still before it clicks.
      const context = await browser.newContext({ reducedMotion: "reduce", ...device });
      const player = new Player(await context.newPage(), new Network());
      players.push(player);
      player.network.routeTo(node);
      await player.page.goto(await player.network.listen());
      return player;
    });
    for (const { page, network } of players) {
      await page.context().close();
      network.close();
    }
    expect(players.flatMap(({ faults }) => faults)).toEqual([]);
  },

  async arrive({ visit }, use) {
    await use(async (who, node, device) => {
      const player = await visit(node, device);
      await player.logIn(who);
      return player;
    });
  },

  // eslint-disable-next-line no-empty-pattern -- As above.
  async openTab({}, use) {
    await use(async ({ page, network, faults }) => {
      const tab = new Player(await page.context().newPage(), network);
      tab.faults = faults;
      await tab.page.goto(`http://${network.host}/`);
      return tab;
    });
  },
};

export const test = base.extend(fixtures);

/** As `test`, with one `lobbyd dev` in the place of both nodes. */
export const testUnderDev = test.extend({
  async east({ cluster }, use) {
    const node = await cluster.startDev();
    await use(node);
    // Gently, so that its Redis has stopped writing when the folder is removed.
    await node.program.stop("SIGTERM");
  },
  west: ({ east }, use) => use(east),
});

export { expect };
