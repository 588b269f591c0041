/** @import { ShopOffer } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { describeAmounts, drawAmounts } from "./amounts.js";
import { drawClaim, drawDone } from "./claim.js";
import { find } from "./dom.js";
import { asTitle, duration } from "./format.js";
import { redrawOn } from "./redraw.js";

/** @param {Lobby} lobby */
export function mountShop({ client, rewards }) {
  const rows = new Rows(find("shop", HTMLElement), drawRow, ({ offer }) => offer);

  /** @param {ShopOffer} offer */
  function toRow(offer) {
    const { limit, bought, stock, ends, cost } = offer;
    const notes = [
      limit !== null && `${bought} of ${limit} bought`,
      stock !== null && `${stock} in stock`,
      ends && `Renews in ${duration(ends - Date.now())}`,
    ];
    return { ...offer, note: notes.filter(Boolean).join(" · "), canPay: rewards.canPay(cost) };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawButton({ offer, cost, limit, bought, stock, canPay }) {
    if (limit !== null && bought >= limit) return drawDone("Bought");
    if (stock === 0) return el("span", { class: "tag" }, "sold out");
    const price = describeAmounts(cost);
    const attributes = {
      class: canPay ? "small primary price" : "small price",
      "aria-label": `Buy for ${price}: ${asTitle(offer)}`,
    };
    const buy = () => client.shop.buy({ offer, max_cost: cost });
    return drawClaim(`Buy for ${price}`, attributes, buy, rewards.read.shop);
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow(row) {
    const title = el("strong", {}, asTitle(row.offer));
    return el(
      "li",
      {},
      el("div", { class: "grow lines" }, title, drawAmounts(row.reward)),
      drawButton(row),
      row.note && el("p", { class: "whole note" }, row.note),
    );
  }

  redrawOn([rewards.changed], () => rows.show((rewards.shop.items ?? []).map(toRow)));
}
