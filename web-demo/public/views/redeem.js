/** @import { Lobby } from "../state/lobby.js" */
import { onSubmit } from "../shared/presses.js";
import { hasDevAccounts } from "../state/dev-accounts.js";
import { DEMO_ITEMS } from "./amounts.js";
import { claim } from "./claim.js";
import { find } from "./dom.js";

/**
 * The box for a gift code.
 *
 * @param {Lobby} lobby
 */
export function mountRedeem({ client, rewards }) {
  const form = find("redeem-form", HTMLFormElement);
  const box = find("redeem-code", HTMLInputElement);

  onSubmit(form, () =>
    claim(async () => {
      const redeemed = await client.code.redeem({ code: box.value });
      form.reset();
      return redeemed;
    }),
  );

  // Only `lobbyd dev --bots` makes the code of the hint.
  const stop = rewards.changed.listen(async () => {
    stop();
    const has = (/** @type {string} */ name) => rewards.catalog.some(({ item }) => item === name);
    const isDemo = [...DEMO_ITEMS.keys()].every(has) && (await hasDevAccounts());
    find("redeem-hint", HTMLElement).hidden = !isDemo;
  });
}
