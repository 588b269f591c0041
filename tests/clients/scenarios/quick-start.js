/** @import { Scenario } from "../support/world.js" */
import { socketUrl } from "../support/peer.js";
import { BUCKET, CHANNEL } from "../support/world.js";

/** @type {Record<string, Scenario>} */
export default {
  async "the README's quick start shows rooms and chat, and sends a message"(world) {
    const bo = await world.peer();
    await bo.call("chat.join", { channel: CHANNEL });

    const game = world.launch(await world.library.quickStart(socketUrl(world.node)));
    const { text } = await bo.received.find("its message", ({ ev }) => ev === "chat.message");
    // Once it has heard itself, it has joined.
    await game.prints(text);
    await bo.call("room.create", { bucket: BUCKET, name: "Dunes at dusk", capacity: 4 });
    await bo.say(CHANNEL, "well met");

    await game.prints("Dunes at dusk");
    await game.prints("well met");
  },
};
