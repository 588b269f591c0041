/** @import { Lobby } from "../state/lobby.js" */
import { MAPS } from "../state/game.js";
import { company } from "../state/own-party.js";
import { ignoreRefusal } from "../state/refusals.js";
import { GAME, MOST_PLAYERS } from "../state/rules.js";
import { action } from "./controls.js";
import { find } from "./dom.js";
import { isBot } from "./player.js";
import { redrawOn } from "./redraw.js";

const SPECTATORS = 4;
const INVITED_BOTS = 2;
/** The bots' own rounds lack this, so that a visitor does not arrive for the last seconds of one. */
const DROP_IN = { game: GAME, kind: "drop-in" };

/**
 * The banner whose Play now joins another visitor's round of Coin Rush, or else starts one.
 *
 * @param {Lobby} lobby
 */
export function mountWelcome({ client, seat, browser, queues }) {
  /** @type {string | undefined} The room that Play now made, until its round begins. */
  let toStart;
  let isStarting = false;

  async function playNow() {
    const { room } = await client.room.quickJoin({
      bucket: browser.list.bucket,
      filter: { state: "playing", meta: DROP_IN },
      create: {
        name: "Drop-in round",
        // Idle bots leave the last seat to a later visitor.
        capacity: MOST_PLAYERS,
        spectators: SPECTATORS,
        late_join: true,
        meta: { ...DROP_IN, map: MAPS[0] },
      },
      ...company(client),
    });
    if (!room || room.host !== client.me?.id) return;
    toStart = room.id;
    await startWhenReady();
  }

  /** The player's party, or somebody who came in at once, has to get ready first. */
  async function startWhenReady() {
    const { room, isHost } = seat;
    if (!room || room.id !== toStart || isStarting) return;
    if (room.state !== "waiting" || !isHost) return void (toStart = undefined);
    if (room.members.some(({ id, ready }) => !ready && id !== room.host)) return;
    isStarting = true;
    try {
      await client.room.start({ relay: true });
      toStart = undefined;
      inviteBots();
    } catch (error) {
      ignoreRefusal(error);
    } finally {
      isStarting = false;
    }
  }

  /** Idle bots come by themselves, but few are idle. These are in no queue's match. */
  function inviteBots() {
    const emptiestFirst = [...browser.list.rooms].sort((a, b) => a.players - b.players);
    const hosts = emptiestFirst.flatMap(({ host }) => (host && isBot(host) ? [host] : []));
    for (const user of hosts.slice(0, INVITED_BOTS)) {
      client.room.invite({ user }).catch(ignoreRefusal);
    }
  }

  find("play-now", HTMLElement).onclick = action(playNow);
  seat.on("change", startWhenReady);
  redrawOn([seat, queues.changed], () => {
    find("welcome", HTMLElement).hidden = seat.room !== null || client.entry !== null;
  });
}
