/** @import { Locator } from "@playwright/test" */
import { expect, test } from "./support/fixtures.js";
import { guest } from "./support/guest.js";
import { pressEnter } from "./support/player.js";

/** @param {Locator} control */
async function middleOf(control) {
  const box = await control.boundingBox();
  if (!box) throw new Error("The control is not on show");
  return /** @type {const} */ ([box.x + box.width / 2, box.y + box.height / 2]);
}

test("a press stays with its row while the list changes", async ({ arrive, east }) => {
  const ana = await arrive("Ana", east);
  const { mouse, keyboard } = ana.page;
  /** @param {string} name */
  async function open(name) {
    const host = await guest(east, `Host of ${name}`);
    const { room } = await host.call("room.create", { bucket: "casual", name, capacity: 8 });
    await expect(ana.button(`Join ${name}`)).toBeVisible();
    return { host, id: room.id };
  }
  /** @param {{ id: string }} room */
  const fill = async ({ id }) => (await guest(east, "Bo")).call("room.join", { room: id });
  const rooms = { Dunes: await open("Dunes"), Harbour: await open("Harbour") };
  const [top, bottom] = /** @type {["Dunes", "Harbour"]} */ (
    await ana.listings.locator(".lines > .name").allInnerTexts()
  );

  await test.step("its count changes under the space bar", async () => {
    await ana.button(`Join ${top}`).focus();
    await keyboard.down("Space");
    await fill(rooms[top]);
    await expect(ana.listings.filter({ hasText: top })).toContainText("2/8");
    await keyboard.up("Space");
    await ana.expectRoom(top);
    await ana.leaveRoom();
    await expect(ana.listings.filter({ hasText: top })).toContainText("2/8");
  });

  await test.step("its count and its place change under the mouse", async () => {
    const before = await ana.listings.locator(".lines > .name").allInnerTexts();
    const last = before[1] === top ? top : bottom;
    await ana.button(`Join ${last}`).hover();
    await mouse.down();
    for (let joined = 0; joined < 3; joined++) await fill(rooms[last]);
    await expect(ana.listings.first()).toContainText(last);
    await mouse.up();
    await ana.expectRoom(last);
    await ana.leaveRoom();
  });

  await test.step("a press that is dragged away, or whose row goes, does nothing", async () => {
    await ana.button(`Join ${top}`).hover();
    await mouse.down();
    await mouse.move(5, 5);
    await mouse.up();

    await ana.listings.first().getByRole("button").hover();
    const first = await ana.listings.first().locator(".lines > .name").innerText();
    await mouse.down();
    await rooms[first === top ? top : bottom].host.call("room.update", { locked: true });
    await expect(ana.listings).toHaveCount(1);
    await mouse.up();
    await ana.say("still in the lobby");
    await expect(ana.room).toBeHidden();
    await expect(ana.toast).toBeEmpty();
  });
});

test("a double press acts once", async ({ arrive, cluster, east }) => {
  const token = cluster.token({ sub: "mo", name: "Mo", roles: ["moderator"] });
  const mo = await arrive({ token }, east);
  const { mouse, keyboard } = mo.page;
  /** @type {string[]} */
  const ops = [];
  mo.page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => ops.push(JSON.parse(String(payload)).op)),
  );
  await mo.page.reload();
  /** @param {string} op */
  async function expectOnce(op) {
    // The echo of a message comes after whatever the page sent before it.
    await mo.say(`after ${op}`);
    expect(ops.splice(0).filter((sent) => sent === op)).toHaveLength(1);
    await expect(mo.toast).toBeEmpty();
  }

  await test.step("the second click is over the next report", async () => {
    for (const name of ["Ana", "Bo", "Cy"]) {
      await (await guest(east, name)).call("user.report", { user: "mo", reason: "rude" });
    }
    await mo.goTo("Moderate", "Reports");
    const reports = mo.rowsOf("Open reports");
    await expect(reports).toHaveCount(3);
    await mouse.click(...(await middleOf(mo.button("Resolve").first())));
    await expect(reports).toHaveCount(2);
    await mouse.down({ clickCount: 2 });
    await mouse.up({ clickCount: 2 });
    await expectOnce("mod.resolve");

    await mo.button("Resolve").first().focus();
    await pressEnter(mo.page);
    await expect(reports).toHaveCount(1);
    await expect(reports).toBeFocused();
    await keyboard.press("Enter");
    await expectOnce("mod.resolve");
  });

  await test.step("Quick join and Leave", async () => {
    await mo.goTo("Play");
    await mo.button("Quick join").dblclick();
    await expectOnce("room.quick_join");
    await mo.button("Leave").dblclick();
    await expectOnce("room.leave");
  });

  await test.step("a held Enter does not go on from Start to Finish", async () => {
    await mo.createRoom("Alone");
    await mo.chooseGameServer();
    await mo.button("Start").press("Shift");
    await keyboard.down("Enter");
    await expect(mo.button("Finish match")).toBeFocused();
    await keyboard.down("Enter");
    await keyboard.up("Enter");
    await expectOnce("room.start");
    await expect(mo.ticket).toBeVisible();
  });

  await test.step("presses while the answer is awaited count for nothing", async () => {
    await mo.loseConnection();
    await mo.button("Leave").click();
    await mo.button("Leave").click();
    await mo.reconnectTo(east);
    await expect(mo.room).toBeHidden();
    await expectOnce("room.leave");
  });
});
