// Colyseus's LobbyRoom as its documentation sets it up: real-time listing, on the Redis driver and presence.
import { LobbyRoom, Room, Server } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { WebSocketTransport } from "@colyseus/ws-transport";

const port = Number(process.argv[2]);
const redis = { host: "127.0.0.1", port: Number(process.argv[3]) };

class Game extends Room {
  /** @param {{ name: string, capacity: number }} options */
  async onCreate({ name, capacity }) {
    this.maxClients = capacity;
    // There is no state to patch, so the peer is spared a busy timer for each room. Null would start a faster one.
    this.patchRate = 3_600_000;
    await this.setMetadata({ name });
    this.onMessageBytes("rename", (_, bytes) =>
      this.setMetadata({ name: Buffer.from(bytes).toString() }),
    );
  }
}

const server = new Server({
  transport: new WebSocketTransport(),
  driver: new RedisDriver(redis),
  presence: new RedisPresence(redis),
  greet: false,
});
server.define("lobby", LobbyRoom);
server.define("game", Game).enableRealtimeListing();
await server.listen(port, "127.0.0.1");
