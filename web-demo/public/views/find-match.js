/** @import { QueueInfo, Room } from "../lobbyd.js" */
/** @import { Lobby } from "../state/lobby.js" */
import { el } from "../shared/dom.js";
import { ask, choice, labelled } from "./ask.js";
import { asTitle } from "./format.js";
import { roleChoice } from "./role-choice.js";

/**
 * Enters a queue, having asked for the player's roles and for whatever its players must agree on.
 *
 * @param {Lobby} lobby
 * @param {QueueInfo} queue
 */
export async function findMatch({ queues, roles }, queue) {
  const offered = Object.keys(queue.roles);
  if (offered.length + queue.attributes.length === 0) return queues.join(queue.name, {}, []);
  const order = offered.length > 0 ? roleChoice(offered, roles.chosenFor(queue)) : null;
  const boxes = queue.attributes.map((name) => Object.assign(drawBox(queue, name), { name }));
  ask({
    title: [asTitle(queue.name)],
    fields: [...(order?.fields ?? []), ...boxes.map((box) => labelled(asTitle(box.name), box))],
    verb: "Find match",
    async act() {
      if (order) await roles.choose(order.read());
      const values = Object.fromEntries(boxes.map(({ name, value }) => [name, value.trim()]));
      await queues.join(queue.name, values, roles.chosenFor(queue));
    },
  });
}

/**
 * Enters the queue that made this room, as before. The server takes the player and their party out of the room.
 *
 * @param {Lobby} lobby
 * @param {QueueInfo} queue
 * @param {Room} room
 */
export function queueAgain({ queues, roles }, queue, { meta }) {
  const values = queue.attributes.map((name) => [name, String(Object(meta)[name] ?? "")]);
  return queues.join(queue.name, Object.fromEntries(values), roles.chosenFor(queue));
}

/**
 * @param {QueueInfo} queue
 * @param {string} attribute
 */
function drawBox({ values }, attribute) {
  const listed = Object.hasOwn(values, attribute) ? values[attribute] : undefined;
  if (listed) return choice(Object.fromEntries(listed.map((value) => [value, value])));
  return el("input", {
    required: true,
    maxlength: 32,
    autocomplete: "off",
    autocapitalize: "none",
  });
}
