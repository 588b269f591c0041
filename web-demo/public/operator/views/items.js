// One player's items and ledger.
/** @import { Api, Cursor } from "../api.js" */
/** @import { Amounts, LedgerEntry, User } from "../types.js" */
import { button, el, setText } from "../../shared/dom.js";
import { asApiError, nullIf, path } from "../api.js";
import { amountsField, drawChanges } from "../parts/amounts.js";
import { ask } from "../parts/ask.js";
import { actions, field } from "../parts/form.js";
import { formatCount } from "../parts/format.js";
import { aside, hashOf, relativeTime, written } from "../parts/labels.js";
import { pagedPanel, panel } from "../parts/panel.js";
import { list, table } from "../parts/rows.js";
import { needs } from "../parts/scopes.js";
import { toast } from "../parts/toast.js";
import { readItemNames } from "./catalog.js";
import { findPlayer, identity } from "./moderate.js";
import { sourceName } from "./sources.js";

/**
 * Hidden on a server that has no items.
 *
 * @param {Api} api
 * @param {string} id
 */
export function itemPanels(api, id) {
  /** @type {string[]} */
  let heldItems = [];
  /** Counts requests, so that a late answer does not replace a newer one. */
  let [asked, answered] = [0, 0];
  const counts = list("counts", (/** @type {[string, number]} */ [item]) => item, drawCount);
  const note = el("p", { class: "faint padded" });
  const take = button("Take", () => change(-1), {
    class: "harmful",
    hidden: true,
    ...needs("grant"),
  });
  const buttons = actions(
    el("a", { class: "button", href: hashOf("mail", id), ...needs("grant") }, "Send mail"),
    button("Grant", () => change(1), needs("grant")),
    take,
  );
  const inventory = panel("Items", counts.root, note);
  inventory.root.prepend(el("div", { class: "toolbar titled" }, inventory.heading, buttons));

  const ledger = pagedPanel({
    title: "Ledger",
    rows: table((/** @type {LedgerEntry} */ entry) => entry.id, {
      Change: ({ add }) => drawChanges(add),
      When: ({ ts, number }) => [relativeTime(ts), aside(`Entry ${formatCount(number)}`)],
      Reason: ({ source, reason }) => [sourceName(source), reason && aside(written(reason))],
    }),
    empty: el("p", { class: "faint padded" }, "This player’s items have never changed."),
    async load(cursor) {
      /** @type {{ entries: LedgerEntry[], next: Cursor }} */
      const page = await api.get(path`/users/${id}/ledger`, { cursor, limit: 10 });
      return [page.entries, page.next];
    },
  });
  ledger.root.classList.add("ledger");
  const root = el("div", { class: "stack", hidden: true }, inventory.root, ledger.root);

  async function refresh() {
    const request = ++asked;
    try {
      /** @type {{ items: Amounts } | null} */
      const answer = await nullIf("not_found", api.get(path`/users/${id}/items`));
      if (request < answered) return;
      answered = request;
      root.hidden = !answer;
      if (answer) show(answer.items);
    } catch (error) {
      setText(note, asApiError(error).message);
      note.hidden = false;
    }
    if (!root.hidden) await ledger.refresh();
  }

  /** @param {Amounts} items */
  function show(items) {
    heldItems = Object.keys(items);
    counts.show(Object.entries(items));
    counts.root.hidden = take.hidden = !heldItems.length;
    setText(note, "This player has no items.");
    note.hidden = heldItems.length > 0;
  }

  /** @param {1 | -1} sign */
  async function change(sign) {
    try {
      const player = await findPlayer(api, { id, name: id });
      if (!player) return;
      // An item that has left the settings can still be taken.
      const items = sign > 0 ? await readItemNames(api) : heldItems;
      if (await askToChange(api, player.user, items, sign)) ledger.reset();
    } catch (error) {
      toast([asApiError(error).message], "trouble");
    }
    refresh();
  }

  return { root, refresh };
}

/**
 * @param {Api} api
 * @param {User} user
 * @param {string[]} items
 * @param {1 | -1} sign
 */
function askToChange(api, user, items, sign) {
  const write = api.writer();
  const amounts = amountsField("Items", items);
  const reason = el("input", { required: true, maxlength: 200, pattern: ".*\\S.*", dir: "auto" });
  const [verb, title, done] =
    sign > 0
      ? ["Grant", "Grant items to ", "Granted items to "]
      : ["Take", "Take items from ", "Took items from "];
  return ask({
    title: [title, written(user.name)],
    effect: "Their items change at once. If one count would leave its range, none changes.",
    body: [identity(user), amounts.root, field("Reason", reason, "It stays in the ledger.")],
    verb,
    harmful: sign < 0,
    act: () =>
      write("POST", path`/users/${user.id}/items`, {
        add: amounts.read(sign),
        reason: reason.value.trim(),
      }),
    done: [done, written(user.name)],
  });
}

/** @param {[item: string, count: number]} held */
const drawCount = ([item, count]) => [aside(item), el("b", {}, formatCount(count))];
