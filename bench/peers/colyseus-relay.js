// A Colyseus room that puts the sender's id before each move, and broadcasts it to the others. No Redis.
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const MOVE = 0;

class Match extends Room {
  onCreate() {
    this.maxClients = 8;
    // There is no state to patch, so the peer is spared a busy timer for each room. Null would start a faster one.
    this.patchRate = 3_600_000;
    this.onMessageBytes(MOVE, (client, move) => {
      const id = client.sessionId;
      const frame = Buffer.allocUnsafe(1 + id.length + move.length);
      frame[0] = frame.write(id, 1, "latin1");
      frame.set(move, 1 + id.length);
      this.broadcastBytes(MOVE, frame, { except: client });
    });
  }
}

// Its pings to every client, each 3 s, would take the core in the other servers' turns.
const server = new Server({ transport: new WebSocketTransport({ pingInterval: 0 }), greet: false });
server.define("match", Match);
await server.listen(Number(process.argv[2]), "127.0.0.1");
