// The part of the wire protocol that the demo uses. Only the type checker reads this file.

export interface User {
  id: string;
  name: string;
}

export interface Listing {
  id: string;
  bucket: string;
  name: string;
  /** Null while a game server's room is empty. */
  host: string | null;
  players: number;
  capacity: number;
  score: number;
  has_password: boolean;
  meta: Record<string, unknown>;
}

export interface Member extends User {
  connected: boolean;
  team: string | null;
  ready: boolean;
  /** Any JSON that the member chose. */
  data: { character?: unknown } | null;
}

export interface Room extends Listing {
  version: number;
  state: "waiting" | "starting" | "playing";
  visibility: Visibility;
  locked: boolean;
  code: string;
  min_players: number;
  teams: Record<string, number> | null;
  match: string | null;
  members: Member[];
}

export type Visibility = "public" | "private";

export interface Ticket {
  room: string;
  match: string;
  address: string;
  /** A JWT for the game server; null where the node has no ticket secret. */
  ticket: string | null;
}

export interface Filter {
  name?: string;
}

export interface NewRoom {
  bucket: string;
  name: string;
  capacity: number;
  meta?: Record<string, unknown>;
  visibility?: Visibility;
  password?: string;
  min_players?: number;
  teams?: Record<string, number>;
}

export interface RoomChange {
  name?: string;
  capacity?: number;
  meta?: Record<string, unknown>;
  visibility?: Visibility;
  locked?: boolean;
  /** An empty one removes the password. */
  password?: string;
  if_version?: number;
}

export interface MemberChange {
  ready?: boolean;
  data?: Member["data"];
  team?: string;
  /** Another member, whom the host moves to `team`. */
  user?: string;
}

export type JoinTarget = ({ room: string } | { code: string }) & { password?: string };

export type Credentials = { guest: string } | { token: string } | { session: string };

export interface Welcome {
  user: User;
  session: string;
  heartbeat_ms: number;
  room: Room | null;
  ticket: Ticket | null;
  moderator?: boolean;
}

export interface Position {
  channel: string;
  cursor: string;
  seq: number;
}

export interface Message extends Position {
  from: User | null;
  /** Absent from a message that is deleted or hidden. */
  text?: string;
  data?: unknown;
  deleted?: boolean;
  /** The reader has blocked the sender. */
  hidden?: boolean;
  ts: number;
}

export interface Conversation {
  channel: string;
  user: User;
  unread: number;
  /** The cursor of the last message that the player has read. */
  read: string | null;
  last: Message | null;
}

export interface Friend extends User {
  online: boolean;
  last_seen: number | null;
  status: "online" | "away" | "offline";
  text: string | null;
  /** The id of their room, while anybody can join it. */
  room: string | null;
}

export interface FriendRequest extends User {
  expires: number;
}

export type Audience = "everyone" | "friends" | "nobody";

export interface Status {
  status: "online" | "away" | "invisible";
  text: string;
  whispers: Audience;
  invitations: Audience;
  requests: Audience;
  presence: Audience;
}

export type InboxItem = { cursor: string; ts: number } & (
  | { type: "friend.request" | "friend.accepted"; from: User }
  | { type: "room.invite"; from: User; room: { id: string; name: string }; expires: number }
  | { type: "notice"; text?: string; data?: unknown }
);

export interface MessageTarget {
  channel: string;
  /** The message's cursor. */
  target: string;
}

export interface Penalty {
  user: string;
  /** Without one, it lasts for good. */
  duration_ms?: number;
  reason?: string;
}

export interface Sanction {
  user: User;
  channel: string | null;
  by: User;
  reason: string | null;
  since: number;
  until: number | null;
  address: unknown;
}

export interface Report {
  id: string;
  ts: number;
  by: User;
  user: User;
  reason: string | null;
  channel: string | null;
  target: string | null;
  messages: Message[];
}

/** Besides its own fields, an entry has those that the action was given. */
export interface LogEntry {
  ts: number;
  by: User;
  action: string;
  unconfirmed?: boolean;
  user?: string;
  channel?: string;
  reason?: string;
  duration_ms?: number;
  interval_ms?: number;
  address?: boolean;
}

export interface Paging {
  cursor?: string;
  limit?: number;
}

export type Page<Name extends string, Item> = Record<Name, Item[]> & { next: string | null };

type Nothing = Record<never, never>;
type OwnRoom = { room: string };
type OtherUser = { user: string };

/** Each op's fields, then its `ok`. */
export interface Ops {
  hello: [Credentials, Welcome];
  ping: [Nothing, { ts: number }];
  "presence.watch": [{ users: string[] }, { users: { id: string; online: boolean }[] }];
  "presence.count": [Nothing, { online: number }];
  "chat.join": [{ channel: string; after?: string; recent?: number }, { cursor: string }];
  "chat.leave": [{ channel: string }, Nothing];
  "chat.send": [{ channel: string; text: string }, { cursor: string; seq: number }];
  "chat.history": [
    { channel: string; before?: string; limit?: number },
    { messages: Message[]; more: boolean },
  ];
  "chat.signal": [{ channel: string; type: string }, Nothing];
  "chat.members": [{ channel: string } & Paging, Page<"members", User> & { count: number }];
  "chat.trending": [{ limit: number }, { channels: { channel: string; activity: number }[] }];
  "chat.dm": [OtherUser, { channel: string }];
  "dm.list": [Paging, Page<"conversations", Conversation>];
  "dm.read": [{ channel: string; cursor: string }, { conversation: Conversation }];
  "lobby.trending": [{ limit: number }, { buckets: { bucket: string; activity: number }[] }];
  "lobby.watch": [{ bucket: string; filter: Filter }, Nothing];
  "lobby.unwatch": [{ bucket: string }, Nothing];
  "lobby.recommend": [
    { bucket: string; filter: Filter; limit: number; hold: boolean },
    { rooms: Listing[]; held: string | null },
  ];
  "room.create": [NewRoom, { room: Room }];
  "room.join": [JoinTarget, { room: Room }];
  "room.quick_join": [{ bucket: string; create: NewRoom }, { room: Room }];
  "room.get": [OwnRoom, { room: Room | null; ticket: Ticket | null }];
  "room.leave": [OwnRoom, Nothing];
  "room.update": [OwnRoom & RoomChange, { room: Room }];
  "room.set_member": [OwnRoom & MemberChange, { room: Room }];
  "room.kick": [OwnRoom & { user: string }, { room: Room }];
  "room.transfer": [OwnRoom & { user: string }, { room: Room }];
  "room.start": [OwnRoom & { address: string }, { room: Room }];
  "room.finish": [OwnRoom, { room: Room }];
  "room.invite": [OwnRoom & OtherUser, Nothing];
  "friend.watch": [Nothing, Nothing];
  "friend.request": [OtherUser, { friends: boolean }];
  "friend.accept": [OtherUser, Nothing];
  "friend.decline": [OtherUser, Nothing];
  "friend.remove": [OtherUser, Nothing];
  "friend.common": [OtherUser & Paging, Page<"friends", User>];
  "status.get": [Nothing, Status];
  "status.set": [Partial<Status>, Status];
  "user.block": [OtherUser, Nothing];
  "user.unblock": [OtherUser, Nothing];
  "user.blocks": [Paging, Page<"users", User>];
  "user.report": [(OtherUser | MessageTarget) & { reason?: string }, { report: string }];
  "inbox.watch": [Nothing, Nothing];
  "inbox.ack": [{ cursor: string }, Nothing];
  "mod.delete": [MessageTarget & { reason?: string }, Nothing];
  "mod.mute": [Penalty & { channel?: string }, Nothing];
  "mod.unmute": [OtherUser & { channel?: string }, Nothing];
  "mod.ban": [Penalty & { address?: boolean }, Nothing];
  "mod.unban": [OtherUser, Nothing];
  "mod.slow": [{ channel: string; interval_ms: number; duration_ms?: number }, Nothing];
  "mod.resolve": [{ report: string; reason?: string }, Nothing];
  "mod.mutes": [Paging, Page<"sanctions", Sanction>];
  "mod.bans": [Paging, Page<"sanctions", Sanction>];
  "mod.reports": [Paging, Page<"reports", Report>];
  "mod.log": [Paging, Page<"entries", LogEntry>];
}

export interface Events {
  "presence.update": { user: string; online: boolean };
  "chat.message": Message;
  "chat.deleted": Position & { target: string };
  "chat.erased": Position & { user: string };
  "chat.signal": { channel: string; from: User; type: string };
  "chat.gap": { channel: string; cursor: string; reason: "trimmed" | "reset" };
  "chat.left": { channel: string; reason: string };
  "dm.update": { conversation: Conversation };
  "friend.update": { friend: Friend };
  "friend.removed": { user: string };
  "friend.pending": { incoming: FriendRequest[]; outgoing: FriendRequest[] };
  "inbox.item": InboxItem;
  "inbox.gap": { cursor: string; reason: "trimmed" | "reset" };
  "lobby.snapshot": { bucket: string; rooms: Listing[] };
  "lobby.delta": { bucket: string; upsert: Listing[]; remove: string[] };
  "room.state": { room: Room };
  "room.ticket": Ticket;
  "room.left": { room: string; reason: string };
}

export type Op = keyof Ops;
export type Fields<O extends Op> = Ops[O][0];
export type Ok<O extends Op> = Ops[O][1];
export type ServerEvent = { [E in keyof Events]: { ev: E } & Events[E] }[keyof Events];

export interface Failure {
  code: string;
  message: string;
  retry_after_ms?: number;
}

export interface Reply {
  id: number | null;
  ok?: unknown;
  error?: Failure;
}
