/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { oneAtATime } from "../shared/presses.js";
import { isRefusal } from "../state/refusals.js";
import { ask, labelled } from "./ask.js";
import { find } from "./dom.js";
import { redrawOn } from "./redraw.js";
import { explain } from "./toast.js";

/**
 * Asks first if the join would end a party that the player has shared.
 *
 * @param {Lobby["party"]} party
 * @param {() => Promise<unknown>} join
 */
export function confirmPartyJoin(party, join) {
  if (!party.isWaitingForOthers) return join();
  ask({
    title: ["Join another party?"],
    fields: [drawWarning()],
    verb: "Leave and join",
    act: join,
  });
}

function drawWarning() {
  return el(
    "p",
    {},
    "This ends your own party and any code it has, even if you cannot join the other.",
  );
}

/**
 * The ways into a party that need no invitation: it is open to friends, or it has a code.
 *
 * @param {Lobby} lobby
 */
export function mountPartyAccess({ client, party }) {
  const open = find("party-open", HTMLInputElement);
  const toggleCode = find("toggle-party-code", HTMLButtonElement);
  const refusal = find("invite-refusal", HTMLElement);

  /** @param {{ open?: boolean, code?: boolean }} change */
  async function update(change) {
    refusal.textContent = "";
    try {
      await client.party.update(change);
    } catch (error) {
      refusal.textContent = explain(error);
      render();
    }
  }

  function render() {
    const { myParty } = client;
    if (!myParty) return;
    open.checked = myParty.open;
    open.disabled = toggleCode.hidden = party.follows;
    setText(find("party-code", HTMLElement), myParty.code ?? "");
    const note = myParty.code ? "Anybody can join with " : "The party has no code.";
    setText(find("party-code-note", HTMLElement), note);
    setText(toggleCode, myParty.code ? "Remove the code" : "Make a code");
  }

  function askForCode() {
    const box = el("input", {
      required: true,
      autocomplete: "off",
      autocapitalize: "characters",
    });
    ask({
      title: ["Join a party"],
      fields: [labelled("Party code", box), party.isWaitingForOthers && drawWarning()],
      verb: party.isWaitingForOthers ? "Leave and join" : "Join",
      act: () => party.join({ code: box.value }),
      explainRefusal: (error) =>
        isRefusal(error, "not_found") || isRefusal(error, "bad_request")
          ? "No party has that code. Check it, or ask for a new one."
          : explain(error),
    });
  }

  open.onchange = () => update({ open: open.checked });
  toggleCode.onclick = oneAtATime(() => update({ code: !client.myParty?.code }));
  find("party-join", HTMLElement).onclick = askForCode;
  redrawOn([party.changed], render);
}
