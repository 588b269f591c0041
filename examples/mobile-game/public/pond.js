// The daily reward, fishing and the shop. Prices and odds are in lobbyd.toml, and lobbyd keeps the items.

import { $, element } from "./dom.js";
import { complain, tell } from "./news.js";

/** @param {Record<string, number>} items */
const describe = (items) =>
  Object.entries(items)
    .sort()
    .map(([item, count]) => `${count} ${item}`)
    .join(", ");

/** @param {import("lobbyd").Client} client */
export async function showPond(client) {
  const inventory = await client.inventory();
  const { offers } = await client.shop.list();

  const shop = offers.map(({ offer, cost, reward }) => {
    const button = element("button", `${describe(cost)} → ${describe(reward)}`);
    button.onclick = () => client.shop.buy({ offer, max_cost: cost }).catch(complain);
    return { button, cost };
  });
  $("shop").replaceChildren(...shop.map(({ button }) => button));

  function drawItems() {
    $("bag").textContent = `Your bag: ${describe(inventory.items) || "empty"}`;
    $("cast").disabled = inventory.count("bait") === 0;
    for (const { button, cost } of shop) {
      const isTooDear = Object.entries(cost).some(([item, count]) => inventory.count(item) < count);
      button.toggleAttribute("disabled", isTooDear);
    }
  }
  inventory.on("change", drawItems);
  drawItems();

  let timer = 0;
  async function drawDaily() {
    const { checkins } = await client.checkin.list();
    const daily = checkins.find(({ checkin }) => checkin === "daily");
    if (!daily) return;
    $("daily").disabled = daily.claimed;
    $("daily").textContent =
      `${daily.claimed ? "Tomorrow" : "Daily reward"}: ${describe(daily.reward)}`;
    // No event tells of a new day, which begins by the server's clock and not the phone's.
    await client.clock.sync();
    clearTimeout(timer);
    timer = setTimeout(
      () => drawDaily().catch(complain),
      Math.max(daily.ends - client.clock.now(), 1000),
    );
  }
  // The player may have slept through the timer, claimed on another device, or linked an account.
  client.on("state", (state) => {
    clearTimeout(timer);
    if (state === "online") drawDaily().catch(complain);
  });

  async function claim() {
    const { streak, reward } = await client.checkin.claim({ checkin: "daily" });
    tell(`Day ${streak}: you got ${describe(reward)}.`);
  }
  $("daily").onclick = () => claim().catch(complain).then(drawDaily).catch(complain);

  async function cast() {
    const { reward, rare } = await client.draw.pull({ draw: "pond" });
    tell(`You caught ${describe(reward)}${rare ? ". What luck!" : "."}`);
    await client.board.submit({ board: "catches", score: 1 });
  }
  $("cast").onclick = () => cast().catch(complain);

  await drawDaily();
}
