/** @import { User } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
/** @import { Point } from "../state/rules.js" */
import { el } from "../shared/dom.js";
import { find, words } from "./dom.js";
import { drawAvatar, shortName } from "./player.js";
import { redrawOn } from "./redraw.js";

/**
 * The pieces and coins of Coin Rush, drawn on every frame while a round is on.
 *
 * @param {Lobby} lobby
 */
export function mountField({ client, seat, game }) {
  /** @type {Map<string, HTMLElement>} */
  const pieces = new Map();
  /** @type {Map<string, HTMLElement>} */
  const coins = new Map();
  let frame = 0;

  function drawFrame() {
    const now = performance.now();
    game.piece?.advance(now);
    const players = game.standings.flatMap(({ member, points }) => {
      const point = game.pointOf(member.id, now);
      return point ? [{ ...point, key: `${member.id} ${member.name}`, member, points }] : [];
    });
    place(pieces, "pieces", players, ({ member }) => drawPiece(member));
    for (const { key, member, points } of players) {
      const piece = pieces.get(key);
      if (!piece) continue;
      piece.classList.toggle("own", member.id === client.me?.id);
      piece.classList.toggle("away", !member.connected);
      if (member.team && !piece.dataset.team) piece.dataset.team = member.team;
      if (piece.dataset.points === String(points)) continue;
      if (piece.dataset.points) celebrate(piece);
      piece.dataset.points = String(points);
    }
    // A coin in a new place is a new element, and so pops up.
    const lying = game.coins.map(({ key, x, y }) => ({ key: `${key} ${x} ${y}`, x, y }));
    place(coins, "coins", lying, () => el("div", { class: "coin" }));
    frame = game.match ? requestAnimationFrame(drawFrame) : 0;
  }

  redrawOn([seat, game.changed], () => {
    if (game.match) frame ||= requestAnimationFrame(drawFrame);
  });
}

/**
 * Keeps one element at the point of each thing.
 *
 * @template {Point & { key: string }} Thing
 * @param {Map<string, HTMLElement>} elements
 * @param {string} layer
 * @param {Thing[]} things
 * @param {(thing: Thing) => HTMLElement} draw
 */
function place(elements, layer, things, draw) {
  for (const [key, element] of elements) {
    if (things.some((thing) => thing.key === key)) continue;
    element.remove();
    elements.delete(key);
  }
  for (const thing of things) {
    const element = elements.get(thing.key) ?? find(layer, HTMLElement).appendChild(draw(thing));
    elements.set(thing.key, element);
    // The field is 100 wide, as its container's units are.
    element.style.translate = `${thing.x.toFixed(2)}cqw ${thing.y.toFixed(2)}cqw`;
  }
}

/** @param {User} user */
function drawPiece(user) {
  return el("div", { class: "piece" }, drawAvatar(user), words("name", shortName(user)));
}

/** @param {HTMLElement} piece */
function celebrate(piece) {
  piece.querySelector(".gain")?.remove();
  piece.append(el("i", { class: "gain" }));
}
