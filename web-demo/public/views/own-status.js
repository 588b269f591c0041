/** @import { Status } from "../../protocol.js" */
/** @import { Client } from "../client/client.js" */
import { ask, choice, labelled } from "./ask.js";
import { find, make } from "./dom.js";
import { drawAvatar } from "./player.js";
import { showError } from "./toast.js";

const STATUSES = { Online: "online", Away: "away", Invisible: "invisible" };
const AUDIENCES = { Everyone: "everyone", Friends: "friends", Nobody: "nobody" };

/**
 * The player's own avatar, and the form behind it for their status and privacy.
 *
 * @param {Client} client
 */
export function mountOwnStatus({ connection, ownStatus }) {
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
        make("p", { className: "note" }, "Your id: ", make("code", {}, connection.user?.id ?? "")),
      ],
      verb: "Save",
      act: () =>
        ownStatus.set(
          Object.fromEntries(Object.entries(controls).map(([field, { value }]) => [field, value])),
        ),
    });
  }

  function render() {
    const { user } = connection;
    if (user)
      find("account-avatar", HTMLElement).replaceChildren(
        drawAvatar(user, ownStatus.current?.status),
      );
  }

  find("edit-status", HTMLElement).onclick = () => ownStatus.refresh().then(edit, showError);
  ownStatus.failed.listen(showError);
  for (const { changed } of [connection, ownStatus]) changed.listen(render);
}
