export * from "./chat.js";
export { Client, type ClientEvents } from "./client.js";
export { type LatencyOptions, measureLatency } from "./latency.js";

export type { Clock } from "./clock.js";
export type { Friends } from "./friends.js";
export type { GuildRoster } from "./guild-roster.js";
export type { Inbox, InboxEvents, InboxItem } from "./inbox.js";
export type { LiveInventory } from "./inventory.js";
export type { BoardOptions, Leaderboard } from "./leaderboard.js";
export type { LiveList } from "./live-list.js";
export type { OnlineUsers } from "./online-users.js";
export type { Relay, RelayAudience, RelayEvents } from "./relay.js";
export type { RoomList, WatchOptions } from "./room-list.js";
export type { Seat, SeatEvents } from "./seat.js";
export type { SharedEvents, SharedState, SharedValues } from "./shared-state.js";
