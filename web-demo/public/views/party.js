/** @import { PartyMember } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { Rows } from "../shared/rows.js";
import { ask } from "./ask.js";
import { action, drawAction, drawActions, drawTool } from "./controls.js";
import { find } from "./dom.js";
import { drawMember } from "./member.js";
import { redrawOn } from "./redraw.js";
import { describeRoles, roleChoice } from "./role-choice.js";
import { toast } from "./toast.js";

/** @type {Record<string, string | undefined>} */
const WHY_PARTY_ENDED = {
  kicked: "You were removed from the party.",
  timeout: "You were away too long and left the party.",
  away: "You left the party while you were away.",
};

/**
 * The player's party, with what its leader may do to each member.
 *
 * @param {Lobby} lobby
 */
export function mountParty({ client, seat, party, careers, queues, roles }) {
  const panel = find("party", HTMLElement);
  const leave = find("party-leave", HTMLElement);
  const rows = new Rows(find("party-members", HTMLElement), drawRow);

  /** @param {PartyMember} member */
  function toRow({ id, name, connected, roles: chosen }) {
    const isMe = id === client.me?.id;
    return {
      key: id,
      user: { id, name },
      career: careers.of(id),
      tags: [isMe && "you", id === client.myParty?.leader && "leader", !connected && "away"],
      character: chosen ? describeRoles(chosen) : "",
      manageable: !isMe && !party.follows,
      choosesRoles: isMe && queues.roles.length > 0,
    };
  }

  /** @param {ReturnType<typeof toRow>} row */
  function drawRow({ key: user, manageable, choosesRoles, ...member }) {
    const { name } = member.user;
    return drawMember(
      member,
      manageable &&
        drawActions(
          drawTool("crown", `Make ${name} the leader`, () => client.party.transfer({ user })),
          drawTool("close", `Remove ${name} from the party`, () => client.party.kick({ user })),
        ),
      choosesRoles &&
        drawAction("Roles", askForRoles, { class: "small", "aria-label": "Choose your roles" }),
    );
  }

  function askForRoles() {
    const { fields, read } = roleChoice(queues.roles, roles.chosen);
    ask({ title: ["Your roles"], fields, verb: "Save", act: () => roles.choose(read()) });
  }

  leave.onclick = action(() => client.party.leave());
  client.on("partyLeft", (reason) => {
    const why = WHY_PARTY_ENDED[reason];
    if (why) toast(why);
  });

  let lastRoom = seat.room?.id;
  seat.on("change", () => {
    const { room } = seat;
    const hasLeader = room?.members.some(({ id }) => id === client.myParty?.leader);
    if (room && room.id !== lastRoom && party.follows && !hasLeader) {
      toast("You went alone. Your party cannot play together until you leave this room.");
    }
    lastRoom = room?.id;
  });

  redrawOn([party.changed, careers.changed, queues.changed], () => {
    const { myParty } = client;
    const size = party.members.length;
    panel.hidden = !party.enabled;
    find("no-party", HTMLElement).hidden = myParty !== null;
    find("party-members", HTMLElement).hidden = leave.hidden = myParty === null;
    find("party-invite", HTMLElement).hidden = !myParty || size >= myParty.capacity;
    find("party-size", HTMLElement).textContent =
      myParty && `${size}/${myParty.capacity}${myParty.open ? " · open" : ""}`;
    find("party-note", HTMLElement).hidden = !party.follows;
    rows.show(party.members.map(toRow));
  });
}
