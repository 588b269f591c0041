/** @import { Player } from "../support/player.js" */
import { WebSocket } from "ws";

/**
 * Holds the sockets of the C# driver's `BridgedSocket`, as a page does for a WebGL build.
 *
 * @param {Player} player
 */
export function bridgeSockets(player) {
  /** @type {WebSocket | undefined} */
  let socket;
  /** @param {object} news */
  const tell = (news) => player.tell({ do: "socket", ...news });

  player.onReport = ({ saw, open, send }) => {
    if (saw !== "socket") return;
    if (send) return socket?.send(send);
    socket?.removeAllListeners("message").removeAllListeners("close").terminate();
    if (!open) return;
    socket = new WebSocket(open)
      .on("open", () => tell({ opened: true }))
      .on("message", (bytes) => tell({ text: String(bytes) }))
      .on("close", (closed) => tell({ closed }))
      // A close follows.
      .on("error", () => {});
  };
}
