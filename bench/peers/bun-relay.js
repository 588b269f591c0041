// The least a relay can do on Bun's native (uWebSockets) pub/sub: put the sender's id before each move, and pass it
// to the others in the room. No Redis, authentication, limits, audiences or gap detection.
import { argv, serve } from "bun";

// Bun copies what it publishes, so one buffer serves every move.
const frame = new Uint8Array(16 * 1024);

/** @type {import("bun").Serve.Options<{ room: string, header: Buffer }>} */
const options = {
  hostname: "127.0.0.1",
  port: Number(argv[2]),
  fetch(request, server) {
    // As long as the id of a guest in lobbyd, and framed alike.
    const id = `guest:${crypto.randomUUID().replaceAll("-", "").slice(0, 16)}`;
    const header = Buffer.from([0xff, id.length, ...Buffer.from(id)]);
    server.upgrade(request, { data: { room: new URL(request.url).pathname, header } });
    return undefined;
  },
  websocket: {
    maxPayloadLength: 8 * 1024,
    open(socket) {
      socket.subscribe(socket.data.room);
      socket.send(socket.data.header.toString("utf8", 2));
    },
    message(socket, move) {
      if (typeof move === "string") return;
      const { room, header } = socket.data;
      frame.set(header);
      frame.set(move, header.length);
      socket.publishBinary(room, frame.subarray(0, header.length + move.length));
    },
  },
};
serve(options);
