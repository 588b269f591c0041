/** @import { Node } from "./cluster.js" */
import { on, once } from "node:events";
import { WebSocket } from "ws";

/**
 * A guest on a bare socket, for a test that needs players but not their page.
 *
 * @param {Node} node
 * @param {string | { token: string }} who A guest's name, or an account's token.
 */
export async function guest(node, who) {
  const socket = new WebSocket(`ws://127.0.0.1:${node.port}/ws`);
  /** @type {Record<string, any>[]} */
  const events = [];
  socket.on("message", (frame) => events.push(JSON.parse(String(frame))));
  // Tests kill nodes.
  socket.on("error", () => {});
  /** @type {Promise<number>} */
  const closeCode = new Promise((resolve) => socket.on("close", resolve));
  await once(socket, "open");

  /**
   * @param {string} op
   * @param {object} fields
   */
  async function call(op, fields) {
    socket.send(JSON.stringify({ id: op, op, ...fields }));
    for await (const [frame] of on(socket, "message")) {
      const { id, ok, error } = JSON.parse(String(frame));
      if (id !== op) continue;
      if (error) throw new Error(`${op} gave ${error.code}: ${error.message}`);
      return ok;
    }
  }

  function close() {
    socket.close();
    return closeCode;
  }

  const { user } = await call("hello", typeof who === "string" ? { guest: who } : who);
  return { id: String(user.id), call, close, events, closeCode };
}
