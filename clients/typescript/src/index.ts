export { Client, type ClientEvents, type State } from "./client.js";
export { LobbydError, type LobbydErrorCode } from "./error.js";
export { type LatencyOptions, measureLatency } from "./latency.js";

export type { Channel, ChannelEvents, ChannelMessage, JoinOptions, Unsent } from "./channel.js";
export type { Clock } from "./clock.js";
export type { Conversations } from "./conversations.js";
export type { Friends } from "./friends.js";
export type { Inbox, InboxEvents, InboxItem } from "./inbox.js";
export type { BoardOptions, Leaderboard } from "./leaderboard.js";
export type { LiveList } from "./live-list.js";
export type { Frame, Socket } from "./link.js";
export type { Options } from "./options.js";
export type { OnlineUsers } from "./online-users.js";
export type { Relay, RelayAudience, RelayEvents } from "./relay.js";
export type { RoomList, WatchOptions } from "./room-list.js";
export type { Seat, SeatEvents } from "./seat.js";
export type { SharedEvents, SharedState, SharedValues } from "./shared-state.js";
export type * from "./wire.js";
