// The whole game is in the room's shared state, and the page keeps nothing of its own. So a reloaded page, a late
// joiner and a new host all go on from what they read there.

import { LobbydError } from "lobbyd";
import { $, element } from "./dom.js";
import { ROUNDS, newGame, nextRound, questionOf, scoreOf, showVotes } from "./rules.js";

/**
 * @import { Client, Room } from "lobbyd"
 * @import { Game } from "./rules.js"
 * @typedef {{ match: string, round: number, choice: string }} Vote
 * @typedef {{ game: Game, [vote: `vote:${string}`]: Vote }} State Each voter has a key, so votes never conflict.
 */

/** @param {Promise<unknown>} request */
function attempt(request) {
  $("problem").textContent = "";
  request.catch((error) => {
    // Another write came first. Its change is on its way, and the page goes on from that.
    if (error instanceof LobbydError && error.reason === "shared_changed") return;
    $("problem").textContent = error.message;
  });
}

/** @param {Client} client */
export function play(client) {
  const { seat } = client;
  /** @type {import("lobbyd").SharedState<State>} */
  const shared = client.shared();

  /** The state outlasts a match, so it may still hold the last one's game. */
  function currentGame() {
    const { game } = shared.values;
    return game && game.match === seat.room?.match ? game : undefined;
  }

  /** @type {(room: Room, game: Game) => Record<string, string>} */
  function votesCast(room, game) {
    const cast = room.members.flatMap(({ id }) => {
      const vote = shared.values[`vote:${id}`];
      return vote?.match === game.match && vote.round === game.round ? [[id, vote.choice]] : [];
    });
    return Object.fromEntries(cast);
  }

  /**
   * Writes only over the game that this page has seen. A former host who does not yet know that
   * they were replaced then cannot undo a round, or score one twice.
   * @param {Game} game
   */
  const write = (game) => shared.set({ game }, { game: shared.values.game ?? null });

  /**
   * What the host's button says and does.
   * @type {(room: Room, game: Game | undefined) => [string, () => Promise<unknown>]}
   */
  function nextStep(room, game) {
    if (!game) return ["Start", () => client.room.start({ relay: true })];
    if (!game.votes) return ["Show the votes", () => write(showVotes(game, votesCast(room, game)))];
    if (game.round + 1 < ROUNDS) return ["Next question", () => write(nextRound(game))];
    return ["Finish", () => client.room.finish()];
  }

  /** Does what needs no click. The host can change at any time, so this asks who it is after each change. */
  function act() {
    const { room, me, isHost } = seat;
    if (!room || !me || client.state !== "online") return;
    const game = currentGame();
    if (!room.match) {
      // A match starts only if the members are ready. At a party they always are.
      if (!me.ready) client.room.setMember({ ready: true }).catch(console.warn);
    } else if (isHost && !game) {
      attempt(write(newGame(room.match)));
    } else if (isHost && game && !game.votes) {
      const votes = votesCast(room, game);
      if (room.members.every(({ id }) => id in votes)) attempt(write(showVotes(game, votes)));
    }
  }

  /** @param {Room} room */
  function describeWait(room) {
    const last = shared.values.game;
    const best = Math.max(...room.members.map(({ id }) => scoreOf(last, id)));
    if (room.match || best === 0) return "Waiting for the host to start";
    const winners = room.members.filter(({ id }) => scoreOf(last, id) === best);
    return `${winners.map(({ name }) => name).join(" and ")} won!`;
  }

  /** @param {string} choice */
  function choose(choice) {
    const game = currentGame();
    if (!game) return;
    attempt(
      shared.set({ [`vote:${client.me?.id}`]: { match: game.match, round: game.round, choice } }),
    );
  }

  /** @type {(room: Room, chosen: string | undefined) => void} */
  function drawChoices({ members }, chosen) {
    // A button that is replaced under a finger loses the press, so others' votes must not redraw these.
    const drawn = JSON.stringify([chosen, members.map(({ id }) => id)]);
    if ($("choices").dataset.drawn === drawn) return;
    $("choices").dataset.drawn = drawn;
    const buttons = members.map(({ id, name }) => {
      const button = element("button", name);
      button.ariaPressed = String(id === chosen);
      button.onclick = () => choose(id);
      return button;
    });
    $("choices").replaceChildren(...buttons);
  }

  /** @type {(room: Room, votes: Record<string, string>) => HTMLElement[]} */
  function drawTally({ members }, votes) {
    return members.flatMap(({ id, name }) => {
      const voters = members.filter((voter) => votes[voter.id] === id).map((voter) => voter.name);
      return voters.length > 0 ? [element("li", `${name}, chosen by ${voters.join(", ")}`)] : [];
    });
  }

  function draw() {
    const { room } = seat;
    $("home").hidden = room !== null || client.state !== "online";
    $("party").hidden = room === null;
    if (!room) return;

    const game = currentGame();
    $("headline").textContent = game
      ? `${game.round + 1}/${ROUNDS}: ${questionOf(game)}`
      : describeWait(room);
    const voted = game && !game.votes ? votesCast(room, game) : {};
    $("choices").hidden = !game || game.votes !== null;
    drawChoices(room, voted[client.me?.id ?? ""]);
    $("tally").replaceChildren(...(game?.votes ? drawTally(room, game.votes) : []));

    const [label, step] = nextStep(room, game);
    $("advance").hidden = !seat.isHost || (room.match !== null && !game);
    $("advance").textContent = label;
    $("advance").onclick = () => attempt(step());

    const players = room.members.map(({ id, name, connected }) => {
      const notes = [
        id === room.host && "host",
        !connected && "away",
        id in voted && "voted",
      ].filter(Boolean);
      return element("li", [`${name}: ${scoreOf(shared.values.game, id)}`, ...notes].join(" · "));
    });
    $("players").replaceChildren(...players);
    $("invite").textContent = room.code;
    $("invite").setAttribute("href", `?code=${room.code}`);
  }

  function update() {
    act();
    draw();
  }
  client.on("state", update);
  seat.on("change", update);
  shared.on("change", update);

  $("code").value = new URLSearchParams(location.search).get("code") ?? "";
  $("home").onsubmit = (event) => {
    event.preventDefault();
    attempt(client.room.join({ code: $("code").value }));
  };
  $("create").onclick = () => {
    const rules = { capacity: 12, min_players: 3, late_join: true };
    attempt(
      client.room.create({ bucket: "party", name: "Most Likely", visibility: "private", ...rules }),
    );
  };
  $("leave").onclick = () => attempt(client.room.leave());
}
