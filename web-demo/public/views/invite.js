/** @import { Room, User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { Rows } from "../shared/rows.js";
import { action, drawActions } from "./controls.js";
import { find } from "./dom.js";
import { linkTo } from "./invitation-link.js";
import { drawAvatar, drawTitle, isBot } from "./player.js";
import { redrawOn } from "./redraw.js";
import { explain } from "./toast.js";

const MOST_OFFERED = 30;

/**
 * The dialog with the friends and players who could be asked into the room or the party.
 *
 * @param {Lobby} lobby
 */
export function mountInvite({ client, seat, friends, presence, blocks, party }) {
  const dialog = find("invite-dialog", HTMLDialogElement);
  const link = find("invite-link", HTMLInputElement);
  const copy = find("copy-link", HTMLButtonElement);
  const refusal = find("invite-refusal", HTMLElement);
  const note = find("invite-note", HTMLElement);
  const rows = new Rows(find("invitees", HTMLElement), drawRow);
  /** @type {Set<string>} */
  const invited = new Set();
  let toParty = false;
  const group = () => (toParty ? client.myParty : seat.room);

  /** @param {string} user */
  async function invite(user) {
    refusal.textContent = "";
    try {
      await (toParty ? client.party : client.room).invite({ user });
      invited.add(user);
      render();
    } catch (error) {
      refusal.textContent = explain(error);
    }
  }

  /** @param {{ key: string, user: User, asked: boolean }} row */
  function drawRow({ user, asked }) {
    const verb = asked ? "Invited" : "Invite";
    const onclick = action(() => asked || invite(user.id));
    return el(
      "li",
      {},
      drawAvatar(user),
      el("div", { class: "grow lines" }, drawTitle(user)),
      drawActions(
        el(
          "button",
          { onclick, "aria-label": `${verb} ${user.name}`, "aria-disabled": `${asked}` },
          verb,
        ),
      ),
    );
  }

  function render() {
    note.textContent = (!toParty && seat.room && obstacleToJoining(seat.room)) || "";
    note.hidden = note.textContent === "";
    const seated = new Set(group()?.members.map(({ id }) => id));
    const strangers = presence.people.filter(({ id }) => !friends.get(id));
    // People before bots, of whom there can be hundreds.
    strangers.sort((a, b) => Number(isBot(a.id)) - Number(isBot(b.id)));
    const around = [...friends.all, ...strangers];
    rows.show(
      around
        .filter(({ id, online }) => online && !seated.has(id) && !blocks.has(id))
        .slice(0, MOST_OFFERED)
        .map(({ id, name }) => ({ key: id, user: { id, name }, asked: invited.has(id) })),
    );
  }

  /** @param {"room" | "party"} to */
  function open(to) {
    toParty = to === "party";
    find("invite-title", HTMLElement).textContent = toParty
      ? "Invite to your party"
      : "Invite players";
    find("invite-link-row", HTMLElement).hidden = toParty;
    find("party-access", HTMLElement).hidden = !toParty;
    link.value = linkTo(seat.room?.code ?? "");
    copy.textContent = "Copy";
    refusal.textContent = "";
    invited.clear();
    render();
    dialog.showModal();
  }

  find("invite", HTMLElement).onclick = () => open("room");
  find("party-invite", HTMLElement).onclick = () => open("party");
  find("party-create", HTMLElement).onclick = action(() =>
    client.party.create().then(() => open("party")),
  );
  find("invite-close", HTMLElement).onclick = () => dialog.close();
  link.onfocus = () => link.select();
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(link.value);
      copy.textContent = "Copied";
    } catch {
      // There is no clipboard on plain HTTP, as when a phone opens a laptop's demo.
      link.focus();
      if (document.execCommand("copy")) copy.textContent = "Copied";
    }
  };

  presence.changed.listen(() => dialog.open && render());
  redrawOn([seat, party.changed], () => dialog.open && (group() ? render() : dialog.close()));
}

/**
 * Why an invitation to this room has to wait, if it does.
 *
 * @param {Room} room
 */
export function obstacleToJoining({ locked, state, late_join, players, capacity }) {
  if (locked) return "Nobody can join until the room is unlocked.";
  if (state !== "waiting" && !late_join) return "Nobody can join until the match is over.";
  return players >= capacity ? "Nobody can join until a seat is free." : null;
}
