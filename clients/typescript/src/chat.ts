// The entry point `lobbyd/chat`. Nothing that it imports may import the rest of the library.

export { ChatClient, type ChatClientEvents, type State } from "./chat-client.js";
export { LobbydError, type LobbydErrorCode } from "./error.js";

export type { Channel, ChannelEvents, ChannelMessage, JoinOptions, Unsent } from "./channel.js";
export type { Conversations } from "./conversations.js";
export type { Frame, Socket } from "./link.js";
export type { Options } from "./options.js";
export type * from "./wire.js";
