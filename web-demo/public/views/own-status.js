/** @import { Status } from "../state/own-status.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el, setText } from "../shared/dom.js";
import { patchChildren } from "../shared/patch.js";
import { ask, choice, labelled } from "./ask.js";
import { action } from "./controls.js";
import { find } from "./dom.js";
import { drawAvatar } from "./player.js";
import { redrawOn } from "./redraw.js";

const STATUSES = { Online: "online", Away: "away", Invisible: "invisible" };
const AUDIENCES = { Everyone: "everyone", Friends: "friends", Nobody: "nobody" };

/**
 * The player's own avatar, and the form behind it for their status and privacy.
 *
 * @param {Lobby} lobby
 */
export function mountOwnStatus({ client, ownStatus, presence }) {
  /** @param {Status} current */
  function edit(current) {
    const controls = {
      status: choice(STATUSES, current.status),
      text: el("input", {
        value: current.text ?? "",
        maxlength: 100,
        autocomplete: "off",
        dir: "auto",
      }),
      whispers: choice(AUDIENCES, current.whispers),
      invitations: choice(AUDIENCES, current.invitations),
      requests: choice(AUDIENCES, current.requests),
      presence: choice(AUDIENCES, current.presence),
    };
    ask({
      title: ["Status and privacy"],
      fields: [
        labelled("Appear as", controls.status),
        labelled("Status text", controls.text),
        el(
          "div",
          { class: "pairs" },
          labelled("Whispers from", controls.whispers),
          labelled("Invitations from", controls.invitations),
          labelled("Friend requests from", controls.requests),
          labelled("Seen online by", controls.presence),
        ),
        el("p", { class: "note" }, "Your id: ", el("code", {}, client.me?.id ?? "")),
      ],
      verb: "Save",
      // Only what was changed here, or a change made meanwhile in another tab would be undone.
      act() {
        const changes = Object.entries(controls)
          .filter(([field, { value }]) => value !== (Reflect.get(current, field) ?? ""))
          .map(([field, { value }]) => [field, value]);
        return changes.length > 0 && ownStatus.set(Object.fromEntries(changes));
      },
    });
  }

  function render() {
    if (!client.me) return;
    const { id } = client.me;
    const name = presence.nameOf(id) ?? client.me.name;
    setText(find("account-name", HTMLElement), name);
    const avatar = drawAvatar({ id, name }, ownStatus.current?.status);
    patchChildren(find("account-avatar", HTMLElement), [avatar]);
  }

  find("edit-status", HTMLElement).onclick = action(() => ownStatus.refresh().then(edit));
  redrawOn([ownStatus.changed, presence.changed], render);
}
