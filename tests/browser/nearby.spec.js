import { audit } from "./support/audit.js";
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { pressEnter } from "./support/player.js";

const PHONE = { viewport: { width: 390, height: 664 }, hasTouch: true, isMobile: true };
/** Where the first bot is. */
const CENTRE = { map: "island", x: 600, y: 450 };

test("a visitor drops a pin, and sees what is around it", async ({ arrive, cluster }) => {
  const node = await cluster.startDev("--bots", "1");
  try {
    const ana = await arrive("Ana", node, PHONE);
    const { page } = ana;
    const map = page.getByRole("application", { name: "Island" });
    /** @param {string} text */
    const row = (text) => ana.rowsOf("Around your pin").filter({ hasText: text });
    const bo = await guest(node, "Bo");
    const location = { ...CENTRE, x: 900 };
    await bo.call("location.set", { location });
    await bo.call("room.create", { bucket: "casual", name: "Picnic", capacity: 2, location });
    async function distanceFromBo() {
      /** @type {{ users: { name: string, distance: number }[] }} */
      const { users } = await bo.call("user.nearby", { radius: 2000 });
      return users.find(({ name }) => name === "Ana")?.distance;
    }

    await test.step("the keyboard drops and moves the pin", async () => {
      await ana.goTo("Nearby");
      await expect(page.locator("#nearby")).toContainText(
        "Nobody can find you until you drop a pin.",
      );
      await pressEnter(page);
      await expect(row("Ember")).toContainText("0 m · player");
      await page.keyboard.press("ArrowRight");
      await expect(row("Ember")).toContainText("50 m · player");
      await expect(row("Picnic")).toContainText("250 m · room, 1/2");
      expect(await distanceFromBo()).toBe(250);
      await audit(page);
    });

    await test.step("a player is a ring around the pin, and a place is where it is", async () => {
      const box = await map.boundingBox();
      const ring = await map.locator(`[data-key="user ${bo.id}"]`).boundingBox();
      const market = await map.locator(".landmark", { hasText: "Market" }).boundingBox();
      if (!box || !ring || !market) throw new Error("The map is not on show");
      const metres = 1200 / box.width;
      expect((ring.width / 2) * metres).toBeCloseTo(250, -1);
      expect((ring.x + ring.width / 2 - box.x) * metres).toBeCloseTo(650, -1);
      expect((market.x + market.width / 2 - box.x) * metres).toBeCloseTo(560, -1);
      expect((market.y + market.height / 2 - box.y) * metres).toBeCloseTo(520, -1);
    });

    await test.step("a tap moves the pin out of range, and a wider search reaches Bo", async () => {
      const { width = 0, height = 0 } = (await map.boundingBox()) ?? {};
      await map.tap({ position: { x: width / 4, y: height / 2 } });
      await expect(row("Alchemist")).toBeVisible();
      await expect(row("Picnic")).toBeHidden();
      expect(await distanceFromBo()).toBeCloseTo(600, -1);
      await page.getByLabel("How far to look").selectOption("800 m");
      await row("Picnic").getByRole("button", { name: "Join" }).tap();
      await ana.expectRoom("Picnic");
      await ana.leaveRoom();
    });

    await test.step("a new room is at the pin, which stays until it is cleared", async () => {
      await ana.createRoom("Camp");
      const { rooms } = await bo.call("lobby.nearby", { bucket: "casual", radius: 2000 });
      const camp = { name: "Camp", distance: await distanceFromBo() };
      expect(rooms).toContainEqual(expect.objectContaining(camp));
      await ana.goTo("Nearby");
      await ana.button("Clear pin").tap();
      await expect(ana.rowsOf("Around your pin")).toHaveCount(0);
      await expect.poll(distanceFromBo).toBeUndefined();
    });
  } finally {
    // Gently, so that its Redis stops too.
    await node.program.stop("SIGTERM");
  }
});
