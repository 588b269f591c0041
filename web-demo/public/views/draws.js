/** @import { DrawOdds, PrizeOdds } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { describeAmounts, drawAmounts } from "./amounts.js";
import { drawClaim } from "./claim.js";
import { find, icon } from "./dom.js";
import { asTitle } from "./format.js";
import { redrawOn } from "./redraw.js";

const percent = new Intl.NumberFormat(undefined, { style: "percent", maximumSignificantDigits: 3 });

/**
 * Each draw as a chest, with the odds that the server gives.
 *
 * @param {Lobby} lobby
 */
export function mountDraws({ client, rewards }) {
  const rows = new Rows(find("draws", HTMLElement), drawRow, ({ draw }) => draw);

  /** @param {DrawOdds & { canPay: boolean }} odds */
  function drawRow({ draw, cost, pity, since_rare, prizes, canPay }) {
    const [text, pull] = [`Open for ${describeAmounts(cost)}`, () => client.draw.pull({ draw })];
    const heads = ["Prize", "Next chest", "On average"];
    return el(
      "li",
      { class: "stack" },
      el(
        "div",
        { class: "bar" },
        el("span", { class: "chest" }, icon("chest")),
        el("strong", { class: "grow" }, asTitle(draw)),
        drawClaim(text, { class: canPay && "primary" }, pull, rewards.read.draws),
      ),
      pity !== null && drawPity(pity, since_rare),
      el(
        "table",
        { class: "odds", "aria-label": `Odds: ${asTitle(draw)}` },
        el("thead", {}, el("tr", {}, ...heads.map((head) => el("th", { scope: "col" }, head)))),
        el("tbody", {}, ...prizes.map(drawPrize)),
      ),
      pity !== null && el("p", { class: "note" }, "The average includes that guarantee."),
    );
  }

  redrawOn([rewards.changed], () =>
    rows.show(rewards.draws.map((odds) => ({ ...odds, canPay: rewards.canPay(odds.cost) }))),
  );
}

/**
 * @param {number} pity
 * @param {number} sinceRare
 */
function drawPity(pity, sinceRare) {
  const left = pity - sinceRare;
  const promise = left > 1 ? `A rare prize within ${left} chests` : "The next prize is rare";
  const bar = { value: sinceRare, max: pity, "aria-label": "Chests since a rare prize" };
  return el("div", { class: "pity" }, el("p", {}, promise), el("progress", bar));
}

/** @param {PrizeOdds} prize */
function drawPrize({ reward, rare, chance }) {
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, drawAmounts(reward), rare && el("span", { class: "tag" }, "rare")),
    el("td", {}, percent.format(chance.next_pull)),
    el("td", {}, percent.format(chance.overall)),
  );
}
