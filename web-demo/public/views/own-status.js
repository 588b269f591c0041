/** @import { Status } from "../state/own-status.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { ask, choice, labelled } from "./ask.js";
import { find, make } from "./dom.js";
import { drawAvatar } from "./player.js";
import { redrawOn } from "./redraw.js";
import { showError } from "./toast.js";

const STATUSES = { Online: "online", Away: "away", Invisible: "invisible" };
const AUDIENCES = { Everyone: "everyone", Friends: "friends", Nobody: "nobody" };

/**
 * The player's own avatar, and the form behind it for their status and privacy.
 *
 * @param {Lobby} lobby
 */
export function mountOwnStatus({ client, ownStatus }) {
  /** @param {Status} current */
  function edit(current) {
    const controls = {
      status: choice(STATUSES, current.status),
      text: make("input", {
        value: current.text ?? "",
        maxLength: 100,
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
        make(
          "div",
          { className: "pairs" },
          labelled("Whispers from", controls.whispers),
          labelled("Invitations from", controls.invitations),
          labelled("Friend requests from", controls.requests),
          labelled("Seen online by", controls.presence),
        ),
        make("p", { className: "note" }, "Your id: ", make("code", {}, client.me?.id ?? "")),
      ],
      verb: "Save",
      act: () =>
        ownStatus.set(
          Object.fromEntries(Object.entries(controls).map(([field, { value }]) => [field, value])),
        ),
    });
  }

  function render() {
    const user = client.me;
    if (user)
      find("account-avatar", HTMLElement).replaceChildren(
        drawAvatar(user, ownStatus.current?.status),
      );
  }

  find("edit-status", HTMLElement).onclick = () => ownStatus.refresh().then(edit, showError);
  redrawOn([ownStatus.changed], render);
}
