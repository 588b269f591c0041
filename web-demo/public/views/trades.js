/** @import { Trade, User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { describeAmounts, drawAmounts, nounOf } from "./amounts.js";
import { ask, choice, labelled } from "./ask.js";
import { drawClaim, tell } from "./claim.js";
import { drawActions, mountShowMore } from "./controls.js";
import { find, words } from "./dom.js";
import { asTitle, drawTime } from "./format.js";
import { drawTitle, isBot, isolated } from "./player.js";

/** `PRICES` in src/dev/bots/rewards.rs. */
const BOT_PRICES = "A bot takes a fair offer that it can pay: a gem is 25 gold, and a potion 30.";

/**
 * The offers from and to the player.
 *
 * @param {Lobby} lobby
 */
export function mountTrades({ client, rewards }) {
  const rows = new Rows(find("trades", HTMLElement), drawRow, ({ id }) => id);
  const isOwn = (/** @type {Trade} */ { from }) => from.id === client.me?.id;

  /** @param {Trade} trade */
  function drawAnswers(trade) {
    const cancel = async () => void (await client.trade.cancel({ trade: trade.id }));
    if (isOwn(trade)) return drawActions(drawClaim("Withdraw", {}, cancel));
    async function accept() {
      await client.trade.accept({ trade: trade.id });
      return { reward: trade.give };
    }
    return drawActions(
      drawClaim("Accept", { class: "primary" }, accept),
      drawClaim("Decline", {}, cancel),
    );
  }

  /** @param {Trade} trade */
  function drawRow(trade) {
    const { from, to, give, take, state, ts } = trade;
    const [other, given, got] = isOwn(trade) ? [to, give, take] : [from, take, give];
    return el(
      "li",
      {},
      el(
        "p",
        { class: "whole" },
        isOwn(trade) ? "To " : "From ",
        drawTitle(other),
        " ",
        drawTime(ts),
      ),
      el(
        "div",
        { class: "grow lines" },
        el("p", { class: "side" }, el("span", { class: "note" }, "You give "), drawAmounts(given)),
        el("p", { class: "side" }, el("span", { class: "note" }, "You get "), drawAmounts(got)),
      ),
      state === "open" ? drawAnswers(trade) : el("span", { class: "tag" }, state),
    );
  }

  /** @type {string[]} The player's own offers that were open at the last reading. */
  let awaited = [];
  rewards.trades.changed.listen(() => {
    const trades = rewards.trades.items ?? [];
    trades.filter(({ id }) => awaited.includes(id)).forEach(announceAnswer);
    awaited = trades.filter((trade) => isOwn(trade) && trade.state === "open").map(({ id }) => id);
    rows.show(trades);
  });
  mountShowMore("more-trades", rewards.trades);
}

/** @param {Trade} trade */
function announceAnswer({ to, state }) {
  const news = `${isolated(to)} ${state} your offer.`;
  if (state === "accepted") tell(news);
  else if (state === "declined") tell(news, "bad");
}

/**
 * @param {Lobby} lobby
 * @param {User} user
 */
export function askToTrade({ client, rewards }, user) {
  const items = rewards.catalog.filter(({ tradable }) => tradable).map(({ item }) => item);
  const richest = [...items].sort((a, b) => rewards.count(b) - rewards.count(a));
  const held = richest
    .filter((item) => rewards.count(item) > 0)
    .map((item) => [item, rewards.count(item)]);

  /**
   * @param {"give" | "get"} verb
   * @param {string | undefined} chosen
   */
  function drawSide(verb, chosen) {
    const count = el("input", { type: "number", required: true, min: 0, value: 1 });
    const options = items.map((item) => [asTitle(nounOf(item, 2)), item]);
    const item = choice(Object.fromEntries(options), chosen);
    return {
      fields: el(
        "div",
        { class: "pairs" },
        labelled(`You ${verb}`, count),
        labelled(`Item to ${verb}`, item),
      ),
      amounts: () => ({ [item.value]: count.valueAsNumber }),
    };
  }

  const [give, take] = [drawSide("give", richest[0]), drawSide("get", richest[1])];
  ask({
    title: ["Trade with ", words("name", user.name)],
    fields: [
      el("p", { class: "note" }, `You have ${describeAmounts(Object.fromEntries(held))} to trade.`),
      give.fields,
      take.fields,
      isBot(user.id) && el("p", { class: "note" }, BOT_PRICES),
    ],
    verb: "Offer",
    act: () => client.trade.offer({ user: user.id, give: give.amounts(), take: take.amounts() }),
    done: "Offer sent. It is under Rewards.",
  });
}
