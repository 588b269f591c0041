/** @import { Lobby } from "../state/lobby.js" */
import { FIELD, onField } from "../state/rules.js";
import { find } from "./dom.js";

/** By their places on the keyboard, so that W, A, S and D work in any layout. */
const KEYS = {
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  up: ["ArrowUp", "KeyW"],
  down: ["ArrowDown", "KeyS"],
};

/**
 * Keys steer the player's piece, and a finger or the mouse shows it where to go.
 *
 * @param {Lobby} lobby
 */
export function mountSteering({ game }) {
  const field = find("field", HTMLElement);
  /** @type {Set<string>} */
  const held = new Set();

  function steer() {
    const pull = (/** @type {string[]} */ codes) => Number(codes.some((code) => held.has(code)));
    if (!game.piece) return;
    game.piece.advance(performance.now());
    game.piece.heading = {
      x: pull(KEYS.right) - pull(KEYS.left),
      y: pull(KEYS.down) - pull(KEYS.up),
    };
  }

  /** @param {PointerEvent} event */
  function lead({ clientX, clientY }) {
    const { left, top, width } = field.getBoundingClientRect();
    const scale = FIELD.width / width;
    const point = onField({ x: (clientX - left) * scale, y: (clientY - top) * scale });
    if (game.piece) game.piece.destination = point;
  }

  field.onkeydown = (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (!game.piece || isShortcut || !Object.values(KEYS).flat().includes(event.code)) return;
    event.preventDefault();
    held.add(event.code);
    steer();
  };
  field.onkeyup = ({ code }) => {
    held.delete(code);
    steer();
  };
  // The key's release will go elsewhere.
  field.onblur = () => {
    held.clear();
    steer();
  };
  field.onpointerdown = (event) => {
    if (event.button !== 0) return;
    field.setPointerCapture(event.pointerId);
    lead(event);
  };
  field.onpointermove = (event) => field.hasPointerCapture(event.pointerId) && lead(event);
}
