/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { DEMO_ITEMS, drawAmount } from "./amounts.js";
import { setBadge } from "./controls.js";
import { find } from "./dom.js";
import { redrawOn } from "./redraw.js";
import { mountTabs } from "./tabs.js";

/**
 * The tabs of the rewards, the wallet, and the counts of what waits to be claimed.
 *
 * @param {Lobby} lobby
 */
export function mountRewards({ rewards }) {
  const wallet = new Rows(find("wallet", HTMLElement), drawHolding);
  const clearOutcome = () => (find("rewards-outcome", HTMLElement).textContent = "");

  find("to-rewards", HTMLElement).addEventListener("click", () => {
    rewards.refresh();
    clearOutcome();
  });
  mountTabs("rewards-tabs", clearOutcome);

  redrawOn([rewards.changed], () => {
    const names = rewards.catalog.map(({ item }) => item);
    const usual = [...DEMO_ITEMS.keys()].filter((item) => names.includes(item));
    const shown = new Set([...usual, ...names.filter((item) => rewards.count(item) > 0)]);
    wallet.show([...shown].map((key) => ({ key, count: rewards.count(key) })));

    const { checkins, quests, mail, trades } = rewards.waiting;
    setBadge("rewards-badge", checkins + quests + mail + trades);
    setBadge("checkin-badge", checkins);
    setBadge("quests-badge", quests);
    setBadge("mail-badge", mail);
    setBadge("trades-badge", trades);
  });
}

/** @param {{ key: string, count: number }} holding */
function drawHolding({ key, count }) {
  return el("li", {}, drawAmount(key, count));
}
